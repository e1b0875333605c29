cimport cython

from tiptap_actors cimport _arguments, _arrays, _kernel
from tiptap_actors._kernel cimport i64
from tiptap_actors.roster cimport arguments, cloning, results, storage, ticking, vocabulary
from tiptap_actors.roster cimport batch as batches

cdef _arguments.Range _CAPACITIES, _ALLIES, _ABSENCES
cdef object _Instance
cdef tuple _RELATIONS

@cython.locals(number=i64)
cdef inline i64 _within(_arguments.Range allowed, value, name) except -2
cdef inline i64 _optional(_arguments.Range allowed, value, name) except -2


cdef class Roster:
    cdef _kernel.Rows _rows
    cdef _arguments.Ids _ids
    cdef vocabulary.Vocabulary _vocabulary
    cdef storage.Storage _row_storage
    cdef readonly object _rules

    @cython.final
    cdef inline i64 _id(self, actor)
    @cython.final
    cdef inline i64 _resource(self, resource)
    @cython.final
    cdef inline i64 _effect(self, effect)
    @cython.final
    cdef inline i64 _stat(self, stat)
    @cython.final
    @cython.locals(number=i64)
    cdef inline i64 _amount(self, value, name)
    @cython.final
    cdef i64 _length(self, ticks) except -2
    @cython.final
    @cython.locals(value=i64)
    cdef inline i64 _spawned(self, int field, actor)
    @cython.final
    @cython.locals(number=i64, is_id=bint)
    cdef inline i64 _id_as(self, actor, name)


cpdef storage.Storage storage_of(Roster roster)

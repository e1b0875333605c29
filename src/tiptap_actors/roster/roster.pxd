cimport cython

from tiptap_actors cimport _arguments, _arrays, _kernel
from tiptap_actors._kernel cimport i64
from tiptap_actors.roster cimport arguments, cloning, numba_access, results, ticking
from tiptap_actors.roster.memory cimport storage
from tiptap_actors.roster.tables cimport vocabulary
from tiptap_actors.roster cimport batch as batches

cdef _arguments.Range _CAPACITIES, _ALLIED_TEAMS, _OFFLINE_TICKS
cdef object _Instance
cdef tuple _RELATIONS

@cython.locals(number=i64)
cdef inline i64 _within(_arguments.Range allowed, value, name) except -2
cdef inline i64 _within_or_none(_arguments.Range allowed, value, name) except -2


cdef class Roster:
    cdef _kernel.Rows _rows
    cdef _arguments.Ids _ids
    cdef vocabulary.Vocabulary _vocabulary
    cdef storage.Storage _row_storage
    cdef readonly object _rules

    # Without an `except` value, each call asks Python whether it raised. No id is 1, and for a
    # negative value of 64 bits, Cython 3.3 writes invalid C here.
    @cython.final
    cdef inline i64 _id(self, actor) except 1
    @cython.final
    cdef inline int _resource(self, resource) except -1
    @cython.final
    cdef inline int _effect(self, effect) except -1
    @cython.final
    cdef inline int _stat(self, stat) except -1
    @cython.final
    @cython.locals(number=i64)
    cdef inline int _amount(self, value, name) except -1
    @cython.final
    cdef i64 _duration(self, ticks, Py_ssize_t effect) except -2
    @cython.final
    @cython.locals(value=i64)
    cdef inline int _read_spawned(self, int field, actor) except -1
    @cython.final
    @cython.locals(number=i64, is_id=bint)
    cdef inline i64 _id_as(self, actor, name) except 1


cpdef storage.Storage storage_of(Roster roster)

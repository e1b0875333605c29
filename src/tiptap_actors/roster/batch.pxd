cimport cython

from tiptap_actors cimport _arguments, _arrays, _kernel
from tiptap_actors._kernel cimport i64
from tiptap_actors.roster cimport arguments, batch_queries, results, ticking
from tiptap_actors.roster.tables cimport vocabulary as vocabularies

cdef object _BOOL, _INT32, _INT64


@cython.freelist(4)
cdef class Batch:
    cdef object _roster
    cdef _kernel.Rows _rows
    cdef _arguments.Ids _ids
    cdef vocabularies.Vocabulary _vocabulary

    @cython.final
    cdef _kind_numbers(self, actor)
    @cython.final
    cdef i64 _resource(self, resource) except -2
    @cython.final
    cdef _read(self, int field, actor, i64 number, dtype, out)
    @cython.final
    cdef _read_effect(self, int field, actor, effect, out)


@cython.locals(batch=Batch)
cdef Batch new_batch(
    roster, _kernel.Rows rows, _arguments.Ids ids, vocabularies.Vocabulary vocabulary
)
cpdef roster_of(Batch batch)

cimport cython

from tiptap_actors cimport _arguments, _kernel
from tiptap_actors._kernel cimport i64
from tiptap_actors.roster cimport columns, results

cdef object _empty, _BOOL, _INT32, _INT64


@cython.freelist(4)
cdef class Batch:
    cdef object _roster
    cdef _kernel.Rows _rows
    cdef _arguments.Ids _ids
    cdef _arguments.Names _resources, _kinds, _damage_types

    cdef _kernel.Column _actors(self, actor)


@cython.locals(batch=Batch)
cdef Batch new_batch(
    roster, _kernel.Rows rows, _arguments.Ids ids, _arguments.Names resources,
    _arguments.Names kinds, _arguments.Names damage_types,
)
cdef _output(i64 length, dtype)

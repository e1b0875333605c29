cimport cython

from tiptap_actors cimport _arguments, _kernel
from tiptap_actors._kernel cimport i64
from tiptap_actors.roster cimport batch as batches
from tiptap_actors.roster cimport results

cdef _arguments.Range _CAPACITIES


cdef class Roster:
    cdef _kernel.Rows _rows
    cdef _arguments.Ids _ids
    cdef _arguments.Names _resources, _kinds, _damage_types
    cdef readonly object _rules, _layout, _block

    @cython.final
    cdef inline i64 _id(self, actor)
    @cython.final
    cdef inline i64 _resource(self, resource)
    @cython.final
    cdef i64 _row(self, actor)

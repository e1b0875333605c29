cimport cython

from tiptap_actors.rollback.objects.capture cimport nodes as frames
from tiptap_actors.rollback.objects.capture cimport walker


@cython.final
cdef class RestorePlan:
    cdef readonly object game, saved, migration, registry, assets, matches, patches
    cdef public object starting_values, changed_assets
    cdef readonly bint is_replay
    cdef readonly list lives
    cdef readonly dict nodes, values, attributes, items
    cdef list _entries, _reached
    cdef dict _own, _shared, _checked_infos
    cdef object _arrays, _only_catalog
    cdef Py_ssize_t _first_value

    @cython.locals(own=frames.Node, node=frames.Node, info=frames.TypeInfo, items=list)
    cpdef _plan(self, at)
    cdef frames.Node _object(self, list items, frames.Node own, frames.TypeInfo info)

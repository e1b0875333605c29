cimport cython

from tiptap_actors.rollback.objects.capture cimport nodes as capture_nodes
from tiptap_actors.rollback.objects.capture cimport walker


@cython.final
cdef class RestorePlan:
    cdef readonly object game, saved, registry, matches, assets, migration, attribute_fitter
    cdef readonly bint is_replay
    cdef readonly list objects
    cdef readonly dict nodes, values, attributes, replaced_items
    cdef public object starting_values, changed_assets, after_writing
    cdef list _entries, _reached
    cdef dict _in_place, _reused, _checked_infos
    cdef object _array_planner, _roster_maker, _only_catalog
    cdef Py_ssize_t _first_value

    @cython.locals(
        matched=capture_nodes.Node,
        node=capture_nodes.Node,
        info=capture_nodes.TypeInfo,
        items=list,
        is_saved_as_value=bint,
    )
    cpdef _plan_entry(self, entry_number)
    cdef capture_nodes.Node _choose_node(
        self,
        entry_number,
        shape,
        list items,
        capture_nodes.Node matched,
        capture_nodes.TypeInfo info,
    )

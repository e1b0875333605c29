cimport cython

from tiptap_actors cimport _arrays
from tiptap_actors.rollback.objects.capture cimport changes, nodes

cdef object MISSING


@cython.locals(
    values=list, dicts_and_sets=list, position=Py_ssize_t, attributes=list,
    node=nodes.Node, info=nodes.TypeInfo, table=nodes.KeyTable,
)
cpdef load(nodes.Capture capture, list with_own_hashes)
@cython.locals(containers=list, node=nodes.Node)
cpdef list containers_with_own_hashes(nodes.Capture capture)
@cython.locals(start=Py_ssize_t, end=Py_ssize_t, position=Py_ssize_t, entry_size=Py_ssize_t)
cdef bint _has_key_with_own_hash(list values, nodes.Node node) except -1
@cython.locals(table=nodes.KeyTable, count_position=Py_ssize_t, start=Py_ssize_t)
cdef (Py_ssize_t, Py_ssize_t) _bounds_of_items(list values, nodes.Node node)
cdef list _live_values(list captured_values)
cdef bint _is_local(nodes.TypeInfo info, value) except -1
cdef bint _should_replace(nodes.TypeInfo info, saved, now) except -1

@cython.locals(
    info=nodes.TypeInfo, position=Py_ssize_t, index=Py_ssize_t, attributes=dict, keys=tuple,
    slot=_arrays.Borrowed, entry=_arrays.DictCursor,
)
cdef bint _load_attributes_quickly(list values, nodes.Node node, nodes.KeyTable table) except -1
@cython.locals(wanted=dict, attributes=dict)
cpdef put_attributes(nodes.TypeInfo info, live, keys, list values)
cdef int _put_slot(nodes.TypeInfo info, live, slot, saved) except -1
@cython.locals(deleted=set)
cdef int _refill_attributes(nodes.TypeInfo info, dict attributes, dict wanted) except -1

@cython.locals(start=Py_ssize_t, end=Py_ssize_t)
cdef _load_items(list values, nodes.Node node)
cpdef put_items(nodes.TypeInfo info, handle, list items)
cdef bint _has_local(nodes.TypeInfo info, items) except -1
@cython.locals(
    first_entry=Py_ssize_t, entry_size=Py_ssize_t, start=Py_ssize_t, merged=list, entry=list
)
cdef list _with_live_locals(nodes.TypeInfo info, list saved, list now)

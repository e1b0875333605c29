cimport cython

from tiptap_actors cimport _arrays
from tiptap_actors.rollback.objects.capture cimport nodes

cdef object MISSING


@cython.locals(
    values=list, hashing=list, at=Py_ssize_t,
    node=nodes.Node, info=nodes.TypeInfo, table=nodes.KeyTable,
)
cpdef load(nodes.Frame frame)
cdef list _lives(list values)
cdef bint _is_local(nodes.TypeInfo info, value) except -1
cdef bint _replaces(nodes.TypeInfo info, saved, now) except -1
@cython.locals(
    info=nodes.TypeInfo, at=Py_ssize_t, place=Py_ssize_t, attributes=dict, keys=tuple,
    slot=_arrays.Borrowed, entry=_arrays.DictCursor,
)
cdef bint _load_same_keys(list values, nodes.Node node, nodes.KeyTable table) except -1
cdef int _put_slot(nodes.TypeInfo info, live, slot, saved) except -1
cdef _slot_value(slot, live)
@cython.locals(wanted=dict, attributes=dict)
cpdef put_attributes(nodes.TypeInfo info, live, keys, list values)
@cython.locals(table=nodes.KeyTable, start=Py_ssize_t, end=Py_ssize_t)
cdef _load_items(list values, nodes.Node node)
cpdef put_items(nodes.TypeInfo info, handle, list items)
cdef bint _has_local(nodes.TypeInfo info, items) except -1
@cython.locals(first=Py_ssize_t, width=Py_ssize_t, at=Py_ssize_t, merged=list)
cdef list _with_live_locals(nodes.TypeInfo info, list saved, list now)

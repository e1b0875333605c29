cimport cython

from tiptap_actors cimport _arrays
from tiptap_actors.rollback.objects cimport nodes

cdef object MISSING


@cython.locals(
    values=list, hashing=list, at=Py_ssize_t, count=Py_ssize_t,
    node=nodes.Node, kind=nodes.Kind, layout=nodes.Layout,
)
cpdef load(nodes.Frame frame)
cdef list _lives(list values)
cdef bint _is_local(nodes.Kind kind, value) except -1
cdef bint _replaces(nodes.Kind kind, saved, now) except -1
@cython.locals(
    kind=nodes.Kind, at=Py_ssize_t, place=Py_ssize_t, attributes=dict, keys=tuple,
    slot=_arrays.Borrowed, entry=_arrays.DictCursor,
)
cdef bint _load_same_keys(list values, nodes.Node node, nodes.Layout layout) except -1
cdef int _put_slot(nodes.Kind kind, live, slot, saved) except -1
cdef _slot_value(slot, live)
@cython.locals(wanted=dict, attributes=dict)
cpdef put_attributes(nodes.Kind kind, live, keys, list values)
@cython.locals(layout=nodes.Layout, start=Py_ssize_t, end=Py_ssize_t)
cdef _load_items(list values, nodes.Node node)
cpdef put_items(nodes.Kind kind, handle, list items)
cdef bint _has_local(nodes.Kind kind, items) except -1
@cython.locals(first=Py_ssize_t, width=Py_ssize_t, at=Py_ssize_t, merged=list)
cdef list _with_live_locals(nodes.Kind kind, list saved, list now)

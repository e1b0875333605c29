cimport cython

from tiptap_actors cimport _arrays
from tiptap_actors.rollback.objects.capture cimport nodes

cdef dict _NO_ATTRIBUTES
cdef object MISSING, Inputs, Opaque
cdef bint _SHARED_KEYS_ARE_SLOW
cdef Py_ssize_t _WALKS_BETWEEN_PURGES


@cython.final
cdef class Walker:
    cdef readonly list roots
    cdef readonly bint has_refused
    cdef dict _nodes_by_id
    cdef list _values, _nodes, _waiting_weak
    cdef Py_ssize_t _walk_number, _value_count, _node_count, _child_count, _child_shift

    @cython.locals(node=nodes.Node, unreached=Py_ssize_t, is_purge_due=bint)
    cpdef walk(self, nodes.Capture capture, bint tidy)
    @cython.locals(node=nodes.Node)
    cdef int _read_queue(self, Py_ssize_t position, bint tidy) except -1
    @cython.locals(node=nodes.Node, first_unread=Py_ssize_t)
    cdef int _read_weak_references(self, bint tidy) except -1
    @cython.locals(info=nodes.TypeInfo, start=Py_ssize_t, attributes=dict)
    cdef inline int _read_node(self, nodes.Node node, bint tidy) except -1
    @cython.locals(
        keys=tuple, slots=tuple, values=list, position=Py_ssize_t, index=Py_ssize_t,
        is_same_key=bint, value=_arrays.Borrowed, entry=_arrays.DictCursor,
    )
    cdef inline bint _read_attributes(
        self, nodes.Node node, nodes.KeyTable table, dict attributes
    ) except -1
    cdef int _read_items(self, nodes.Node node) except -1
    @cython.locals(
        values=list, count=Py_ssize_t, position=Py_ssize_t, end=Py_ssize_t,
        entry=_arrays.DictCursor,
    )
    cdef inline int _read_dictionary(self, nodes.Node node, dict entries, bint with_values) except -1
    @cython.locals(values=list, first_item=Py_ssize_t, index=Py_ssize_t)
    cdef inline int _read_tuple(self, nodes.Node node, tuple items) except -1
    @cython.locals(position=Py_ssize_t, count_as_object=object)
    cdef inline Py_ssize_t _reserve_items(self, Py_ssize_t count) except -1
    @cython.locals(start=Py_ssize_t)
    cdef inline Py_ssize_t _reserve(self, Py_ssize_t count) except -1
    cdef int _grow(self, Py_ssize_t count) except -1
    cdef inline int _write_value(
        self, nodes.Node parent, list values, Py_ssize_t position, _arrays.Borrowed value
    ) except -1
    @cython.locals(child=nodes.Node, is_next_child=bint)
    cdef int _write_object(
        self, nodes.Node parent, list values, Py_ssize_t position, _arrays.Borrowed value
    ) except -1
    @cython.locals(may_be_atom=bint, is_atom=bint, child=nodes.Node)
    cdef int _write_unexpected(
        self, nodes.Node parent, list values, Py_ssize_t position, live
    ) except -1
    @cython.locals(children=list, child=nodes.Node)
    cdef nodes.Node _replace_next_child(self, nodes.Node parent, live)
    @cython.locals(shifted=Py_ssize_t, child=nodes.Node, known=nodes.Node, info=nodes.TypeInfo)
    cdef nodes.Node _find_node(self, nodes.Node parent, list children, live)
    cdef inline int _link(self, nodes.Node child, list values, Py_ssize_t position) except -1
    cdef inline int _enqueue(self, nodes.Node node) except -1
    cdef inline int _append_node(self, nodes.Node node) except -1
    @cython.locals(unreached_ids=list, node=nodes.Node)
    cdef _forget_unreached(self)


@cython.locals(is_instance=bint)
cpdef nodes.Node new_node(live, nodes.TypeInfo info)
@cython.locals(is_same=bint)
cdef inline bint _stands_for(nodes.Node node, _arrays.Borrowed value) except -1
cdef void _put(list target, Py_ssize_t position, _arrays.Borrowed value) noexcept
@cython.locals(entries=dict)
cdef _unshare_keys(dict attributes)

cimport cython

from tiptap_actors cimport _arrays
from tiptap_actors.rollback.objects.capture cimport nodes

cdef dict _NO_ATTRIBUTES
cdef object MISSING, Inputs, Opaque
cdef bint _SHARED_KEYS_ARE_SLOW


@cython.final
cdef class Walker:
    cdef readonly list roots
    cdef readonly bint has_refused
    cdef dict _by_id
    cdef list _values, _nodes, _weak
    cdef Py_ssize_t _walk_number, _value_count, _node_count, _child_count, _shift

    @cython.locals(node=nodes.Node, done=Py_ssize_t, unreached=Py_ssize_t, weak=list)
    cpdef walk(self, nodes.Frame frame, bint tidy)
    @cython.locals(node=nodes.Node)
    cdef int _read_from(self, Py_ssize_t done, bint tidy) except -1
    @cython.locals(info=nodes.TypeInfo, start=Py_ssize_t, attributes=dict)
    cdef inline int _read(self, nodes.Node node, bint tidy) except -1
    @cython.locals(
        keys=tuple, slots=tuple, values=list, at=Py_ssize_t, place=Py_ssize_t,
        is_same=bint, value=_arrays.Borrowed, entry=_arrays.DictCursor,
    )
    cdef inline bint _read_attributes(
        self, nodes.Node node, nodes.KeyTable table, dict attributes
    ) except -1
    @cython.locals(
        values=list, entries=dict, items=tuple, count=Py_ssize_t, at=Py_ssize_t, place=Py_ssize_t,
        width=Py_ssize_t, entry=_arrays.DictCursor, counted=object,
    )
    cdef int _read_items(self, nodes.Node node) except -1
    @cython.locals(start=Py_ssize_t)
    cdef inline Py_ssize_t _reserve(self, Py_ssize_t count) except -1
    cdef inline int _take(
        self, nodes.Node parent, list values, Py_ssize_t at, _arrays.Borrowed value
    ) except -1
    @cython.locals(
        may_be_atom=bint, children=list, at=Py_ssize_t, child=nodes.Node, info=nodes.TypeInfo
    )
    cdef _saved_as(self, nodes.Node parent, live)
    @cython.locals(child=nodes.Node, is_same=bint)
    cdef int _take_object(
        self, nodes.Node parent, list values, Py_ssize_t at, _arrays.Borrowed value
    ) except -1
    cdef int _take_other(self, nodes.Node parent, list values, Py_ssize_t at, live) except -1
    cdef inline int _link(self, nodes.Node child, list values, Py_ssize_t at) except -1
    cdef int _grow(self, Py_ssize_t count) except -1
    cdef inline int _enqueue(self, nodes.Node node) except -1
    cdef inline int _append(self, nodes.Node node) except -1
    @cython.locals(unreached=list, node=nodes.Node)
    cdef _forget_the_unreached(self)


@cython.locals(is_same=bint)
cdef inline bint _stands_for(nodes.Node node, _arrays.Borrowed value) except -1
cdef void _put(list values, Py_ssize_t at, _arrays.Borrowed value) noexcept
@cython.locals(entries=dict)
cdef _give_own_keys(dict attributes)
@cython.locals(is_instance=bint)
cpdef nodes.Node new_node(live, nodes.TypeInfo info)

cimport cython

from tiptap_actors cimport _arrays
from tiptap_actors.rollback.objects.capture cimport nodes

cdef object MISSING, Opaque


@cython.locals(
    values=list, position=Py_ssize_t, start=Py_ssize_t, end=Py_ssize_t, node=nodes.Node,
    table=nodes.KeyTable, is_same=bint, needs_check=bint, changed=list,
)
cpdef list changed_nodes(nodes.Capture capture)

@cython.locals(
    info=nodes.TypeInfo, position=Py_ssize_t, index=Py_ssize_t, attributes=dict, keys=tuple,
    slot=_arrays.Borrowed, entry=_arrays.DictCursor,
)
cdef bint _has_attributes(
    nodes.Node node, nodes.KeyTable table, list values, Py_ssize_t start
) except -1

@cython.locals(numbers=tuple, index=Py_ssize_t)
cdef bint has_identical_items(
    nodes.Node node, list values, Py_ssize_t start, Py_ssize_t end
) except -1
cdef bint is_plain_container_of(live, list values, Py_ssize_t start, Py_ssize_t end) except -1
@cython.locals(index=Py_ssize_t)
cdef bint _has_members(list members, list values, Py_ssize_t start) except -1
@cython.locals(position=Py_ssize_t, entry=_arrays.DictCursor)
cdef bint _has_entries(
    dict entries, list values, Py_ssize_t start, Py_ssize_t end, bint with_values
) except -1
@cython.locals(index=Py_ssize_t)
cdef bint _has_equal_items(nodes.Node node, list captured) except -1

@cython.locals(node=nodes.Node)
cdef bint _is_identical_at(_arrays.Borrowed live, list values, Py_ssize_t position) except -1
cdef inline bint _matches_at(_arrays.Borrowed live, list values, Py_ssize_t position) except -1
cpdef bint matches_captured(live, captured) except -1
cpdef bint _is_same_atom(live, saved) except -1

cimport cython

from tiptap_actors cimport _arrays
from tiptap_actors.rollback.objects.capture cimport nodes

cdef object MISSING, Opaque


@cython.locals(
    values=list, at=Py_ssize_t, start=Py_ssize_t, node=nodes.Node, table=nodes.KeyTable,
    is_same=bint, changed=list,
)
cpdef list changed_nodes(nodes.Frame frame)
@cython.locals(place=Py_ssize_t)
cdef bint _has_equal_items(nodes.Node node, list saved) except -1
@cython.locals(
    info=nodes.TypeInfo, start=Py_ssize_t, is_whole=bint, place=Py_ssize_t, attributes=dict, keys=tuple,
    slot=_arrays.Borrowed, entry=_arrays.DictCursor,
)
cdef bint _has_attributes(nodes.Node node, nodes.KeyTable table, list values, Py_ssize_t at) except -1
cdef inline bint _holds(_arrays.Borrowed value, list values, Py_ssize_t at) except -1
cpdef bint is_as_saved(live, value) except -1
cpdef bint _is_same_atom(live, saved) except -1

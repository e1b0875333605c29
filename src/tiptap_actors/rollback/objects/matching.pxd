cimport cython

from tiptap_actors cimport _arrays
from tiptap_actors.rollback.objects cimport nodes

cdef object MISSING, Opaque


@cython.locals(
    values=list, at=Py_ssize_t, start=Py_ssize_t, place=Py_ssize_t,
    node=nodes.Node, layout=nodes.Layout,
)
cpdef bint is_unchanged(nodes.Frame frame) except -1
@cython.locals(
    kind=nodes.Kind, place=Py_ssize_t, attributes=dict, keys=tuple,
    slot=_arrays.Borrowed, entry=_arrays.DictCursor,
)
cdef bint _has_attributes(nodes.Node node, nodes.Layout layout, list values, Py_ssize_t at) except -1
cdef bint _holds(_arrays.Borrowed value, list values, Py_ssize_t at) except -1
cdef bint _is_as_saved(live, value) except -1
cpdef bint _is_same_atom(live, saved) except -1

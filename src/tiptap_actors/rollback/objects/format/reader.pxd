cimport cython

from tiptap_actors cimport _arrays
from tiptap_actors.rollback.objects.capture cimport nodes

cdef object _decode_array, _new_tuple, Entry, Ext, MISSING, Ref
cdef dict _NO_ATTRIBUTES
cdef int ABSENT, OBJECT, VALUE

@cython.locals(reachable=list, is_listed=list, attributes=dict, items=list, tokens=list)
cpdef list reachable_entries(list entries, list roots, ends)

cpdef list resolve_tokens(list tokens, list objects)

@cython.locals(position=Py_ssize_t, entry_count=Py_ssize_t, is_shape=bint, is_count=bint)
cdef Py_ssize_t _count_entries(list shapes, list tokens, Py_ssize_t limit) except -1

@cython.locals(
    position=Py_ssize_t, is_object=bint, link_limit=Py_ssize_t, item_count=Py_ssize_t, i=Py_ssize_t,
    attributes=dict, items=list, names=tuple,
)
cdef _append_entries(list shapes, list tokens, list refs, Py_ssize_t first_value, list entries)

@cython.locals(code=int, data=bytes, number=Py_ssize_t)
cdef _read_token(decoded, list refs, Py_ssize_t first_value, Py_ssize_t link_limit)

@cython.locals(label_count=Py_ssize_t, member_count=Py_ssize_t, style=str)
cdef _check_items(shape, list items)

cdef inline int _require(bint condition, problem) except -1

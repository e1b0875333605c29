cimport cython

from tiptap_actors cimport _arrays
from tiptap_actors.rollback.objects.capture cimport nodes

cdef object _decode, _new_tuple, Entry, Ext, MISSING, Ref
cdef dict _NO_ATTRIBUTES
cdef int ABSENT, OBJECT, VALUE

@cython.locals(found=list, is_met=list, attributes=dict, items=list)
cpdef list reached(list entries, list roots, ends)
cpdef list resolved(list tokens, list lives)
@cython.locals(at=Py_ssize_t, entries=Py_ssize_t)
cdef Py_ssize_t _count(list shapes, list tokens, Py_ssize_t most) except -1
@cython.locals(
    at=Py_ssize_t, limit=Py_ssize_t, count=Py_ssize_t, place=Py_ssize_t, attributes=dict, items=list,
    names=tuple,
)
cdef _read(list shapes, list tokens, list refs, Py_ssize_t first_value, list out)
@cython.locals(code=int, data=bytes, at=Py_ssize_t)
cdef _token(token, list refs, Py_ssize_t first_value, Py_ssize_t limit)
@cython.locals(members=Py_ssize_t, style=str)
cdef _check_items(shape, list items)
cdef inline int _require(bint condition, problem) except -1

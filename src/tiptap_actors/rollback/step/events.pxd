cimport cython

cpdef tuple run(step, inputs)
cdef bint _is_one_event(emitted)
cpdef bint same(event, other)
@cython.locals(at=Py_ssize_t)
cdef bint _same_types(event, equal)
cdef report_all(tick, tuple events, list out)
@cython.locals(shared=Py_ssize_t, shorter=Py_ssize_t)
cdef report_changes(tick, tuple before, tuple after, list cancelled, list new)
@cython.locals(unmatched=dict, of_value=list, alike=list)
cdef _report_surplus(tick, tuple events, tuple others, list out)
@cython.locals(alike=list)
cdef list _of_its_types(event, list of_value)

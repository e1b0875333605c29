cimport cython

cpdef tuple run_step(step, inputs)
cdef bint _is_single_event(returned)
cpdef bint are_same(event, other)
@cython.locals(index=Py_ssize_t)
cdef bint _have_same_types(event, equal_event)
cdef report_all(tick, tuple events, list reported)
@cython.locals(common=Py_ssize_t, shorter_length=Py_ssize_t)
cdef report_changes(tick, tuple before, tuple after, list cancelled, list new)
@cython.locals(unmatched=dict, groups=list, group=list)
cdef _report_unmatched(tick, tuple events, tuple others, list reported)
@cython.locals(group=list)
cdef list _find_group(event, list groups)

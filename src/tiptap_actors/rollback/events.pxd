cimport cython

cpdef tuple run(step, tuple inputs)
@cython.locals(unmatched=dict)
cdef report_surplus(tick, tuple events, tuple others, list out)

cimport cython

from tiptap_actors cimport _kernel
from tiptap_actors._kernel cimport i64

cdef object _ndarray, _index
cdef tuple _NOT_INTEGERS

cpdef integer(value, name)
@cython.locals(number=i64)
cdef i64 _narrow(value, name) except? -1


cdef class Range:
    cdef i64 low, high
    cdef object error, advice

    @cython.locals(number=i64)
    cdef i64 number(self, value, name) except -2
    cdef refusal(self, value, name)
    cdef bint holds(self, _kernel.Column column) except -1


cdef class RangeOrNone(Range):
    cdef i64 number(self, value, name) except -2


cdef class Ids(Range):
    @cython.locals(number=i64)
    cdef i64 number(self, value, name) except -2
    cdef refusal(self, value, name)
    cdef bint holds(self, _kernel.Column column) except -1


cdef class Names(Range):
    cdef tuple names
    cdef dict numbers

    @cython.locals(number=Py_ssize_t)
    cdef i64 number(self, value, name) except -2


cdef Range AMOUNTS, TEAMS, MAXIMUMS, AMOUNTS_OR_NONE, TEAMS_OR_NONE

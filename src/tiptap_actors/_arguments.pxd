cimport cython

from tiptap_actors cimport _arrays, _kernel
from tiptap_actors._kernel cimport i64

cdef object _ndarray, _index, _INT64_DTYPE, _int64, _NO_NAME
cdef tuple _NOT_INTEGERS, _NUMPY_TYPES

cpdef check_integer(value, name)
cdef i64 _to_c_integer(value, name) except -2


cdef class Range:
    cdef i64 low, high
    cdef object error, advice

    @cython.locals(number=i64)
    cdef i64 number(self, value, name) except? -2
    cdef range_error(self, value, name)
    cdef check_type(self, dtype, name)
    cdef bint allows_all(self, _kernel.Argument argument) except -1


cdef class RangeOrNone(Range):
    cdef i64 number(self, value, name) except? -2


cdef class Values(Range):
    cdef range_error(self, value, name)


cdef class ValuesOrNone(Values):
    cdef i64 number(self, value, name) except? -2


cdef class StatOrNone(Range):
    @cython.locals(number=i64)
    cdef i64 number(self, value, name) except? -2


cdef class Ids(Range):
    @cython.locals(number=i64)
    cdef i64 number(self, value, name) except? -2
    cdef range_error(self, value, name)
    cdef check_type(self, dtype, name)
    cdef bint allows_all(self, _kernel.Argument argument) except -1


cdef class IdsOrNone(Ids):
    cdef i64 number(self, value, name) except? -2


cdef class Choice(Range):
    cdef tuple names
    cdef dict numbers
    cdef object first, second, third

    cdef i64 number(self, value, name) except? -2
    cdef i64 _look_up(self, value, name) except -2


cdef class ChoiceOrNone(Choice):
    cdef i64 number(self, value, name) except? -2


cdef Range AMOUNTS, TEAMS, HITS, STACKS, STACKS_OR_NONE, BASES, TEAMS_OR_NONE

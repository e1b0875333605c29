@cython.final
@cython.no_gc
@cython.freelist(8)
cdef class Argument:
    cdef object array, name
    cdef Argument previous
    cdef bint is_checked
    cdef const i64* values
    cdef i64 number[1]
    cdef Py_ssize_t length, position_mask

    cdef void hold_number(self, i64 number) noexcept
    cdef void hold_array(self, array) noexcept
    cdef inline bint is_number(self) noexcept nogil
    cdef inline bint is_always(self, i64 number) noexcept nogil
    cdef inline i64 at(self, i64 position) noexcept nogil
    @cython.locals(faults=i64)
    cdef bint all_within(self, i64 low, i64 high) noexcept


@cython.final
cdef class ReportBuffer:
    cdef object array
    cdef i64* values
    cdef Py_ssize_t length, room

    cdef inline int reserve(self, i64 more) except -1 nogil
    cdef contents(self)
    cdef int _move_to(self, i64 room) except -1 with gil
    @cython.locals(values=cython.p_longlong)
    cdef _copy(self, i64 size)

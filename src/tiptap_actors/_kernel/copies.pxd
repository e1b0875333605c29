cdef i64 numbers_per_actor(Rows rows) noexcept
@cython.locals(positions=dict, at=i64, actor=i64, member=i64)
cdef int take_rows(Rows rows, const i64* group, i64 count, i64* out) except -1
@cython.locals(at=i64, actor=i64, all_bits=i64)
cdef void put_rows(
    Rows rows, const i64* group, i64 count, const i64* numbers, bint is_same_roster
) noexcept
cdef void _take_remainders(Rows rows, i64 row, i64* out, i64 first_stack) noexcept
cdef void _put_remainders(Rows rows, i64 row, const i64* numbers, i64 first_stack) noexcept
@cython.locals(count=i32, start=i64, stop=i64)
cpdef void derive(Rows rows) noexcept
cpdef void derive_row(Rows rows, i64 row) noexcept
cdef void _derive_rows(Rows rows, i64 start, i64 stop) noexcept

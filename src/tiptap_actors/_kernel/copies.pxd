cdef i64 numbers_per_actor(Rows rows) noexcept

@cython.locals(actor=i64, stored_ids=dict, offset=i64, other_position=i64)
cdef int take_rows(Rows rows, const i64* listed, i64 count, i64* out) except -1

@cython.locals(actor=i64, all_bits=i64, offset=i64)
cdef void put_rows(
    Rows rows, const i64* listed, i64 count, const i64* numbers, bint is_same_roster
) noexcept

cdef void _take_remainders(Rows rows, i64 row, i64* out, i64 stacks_offset) noexcept

cdef void _put_remainders(Rows rows, i64 row, const i64* numbers, i64 stacks_offset) noexcept

@cython.locals(start=i64, stop=i64, spawned_count=i32)
cpdef void derive_columns(Rows rows) noexcept

cpdef void derive_row(Rows rows, i64 row) noexcept

cdef void _derive_rows(Rows rows, i64 start, i64 stop) noexcept

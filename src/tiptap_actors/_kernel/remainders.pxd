cdef inline bint has_remainders(Rows rows) noexcept

cdef inline i64 instance_remainder(
    Rows rows, i64 row, const EffectRule* rule, i64 instance
) noexcept

@cython.locals(old=i64)
cdef void put_remainder(Rows rows, i64 slot, i64 row, i64 remainder) noexcept

cdef inline void clear_remainders(Rows rows, i64 row) noexcept

@cython.locals(count=i32)
cdef inline void count_remainders(Rows rows, i64 start, i64 stop) noexcept

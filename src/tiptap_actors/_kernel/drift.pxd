cdef void drift_levels(Rows rows, i64 start, i64 stop) noexcept
cdef inline void _drift(Rows rows, i64 resource, int direction, i64 start, i64 stop) noexcept
@cython.locals(is_due=cython.bint)
cdef inline Value _due(Rows rows, Pace pace) noexcept
@cython.locals(any_due=cython.bint)
cdef bint _list_steps(Rows rows, i64 first_pace, i64 start, i64 stop) noexcept
@cython.locals(
    has_delays=cython.bint, has_maximums=cython.bint, delay_mask=Value, maximum_mask=Value,
    shared=Value, amount=Value, numerator=Value, denominator=Value,
    maximum=Value, applies=Value, delay=Value, step=Value, carry=u32, is_whole=Value,
)
cdef inline void _drift_rows(
    Rows rows, i64 resource, int direction, Pace pace, bint steps_listed, bint has_carry,
    i64 start, i64 stop,
) noexcept

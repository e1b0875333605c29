cdef inline bint has_wide_carries(Rows rows) noexcept

cdef inline void put_carry(Rows rows, i64 cell, bint is_wide, Value carry) noexcept

cdef inline void update_rates(Rows rows, i64 row) noexcept

cdef void run_regen_and_decay(Rows rows, i64 start, i64 stop) noexcept

@cython.locals(by_kind=cython.bint, has_carry=cython.bint, index=i64, is_wide=cython.bint)
cdef inline void _run_regen_rule(
    Rows rows, i64 resource, int direction, i64 start, i64 stop
) noexcept

@cython.locals(
    has_delays=cython.bint, has_maximums=cython.bint, delay_mask=Value, maximum_mask=Value,
    has_carry=cython.bint, period_mask=Value, period_differs=Value, amount=Value, numerator=Value,
    complement=Value, maximum=Value, applies=Value, delay=Value, step=Value, carry=Value,
    shared_maximum=Value, carry_change=Value, pays_point=Value, has_gap_left=cython.bint,
)
cdef inline void _move_levels(
    Rows rows, i64 resource, int direction, Value period, bint by_kind, int carry_width,
    bint may_have_maximums, i64 start, i64 stop,
) noexcept

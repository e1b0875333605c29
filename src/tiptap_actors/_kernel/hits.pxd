cdef PackedOutcome hit(
    Rows rows, i64 source, i64 target, i64 amount, i64 damage_type, i64 team
) noexcept
cdef inline i64 find_plan(
    Rows rows, i64 source, i64 source_team, i64 target, i64 row, i64 damage_type
) noexcept
cdef inline Outcome resolve_hit(
    Rows rows, i64 number, i64 source, i64 credited, i64 row, i64 amount
) noexcept
cdef inline bint is_plain_between(Rows rows, const Plan* plan, i64 source, i64 row) noexcept
cdef inline Outcome resolve_by_plan(
    Rows rows, const Plan* plan, bint plain, i64 source, i64 credited, i64 row, i64 amount
) noexcept
@cython.locals(had=u64, used_up=u64)
cdef inline Outcome _resolve_full_hit(
    Rows rows, const Plan* plan, i64 source, i64 credited, i64 row, i64 amount
) noexcept
@cython.locals(left=u64)
cdef u64 _resources_left(Rows rows, i64 row) noexcept
@cython.locals(life=i64, timer=i64, factors=i64, damage=i64, rest=i64, flat=i64, lost=i64, at=i64)
cdef inline Outcome deal_damage(
    Rows rows, const Plan* plan, bint plain, bint dry, i64 source, i64 credited, i64 row,
    i64 amount,
) noexcept
@cython.locals(damage=i64)
cdef inline i64 _multiplied(Rows rows, const Plan* plan, i64 amount, i64 factors) noexcept
cdef inline i64 _share(Rows rows, i64 layer, i64 multiplier, i64 bias, i64 damage) noexcept
@cython.locals(absorbed=i64)
cdef inline i64 _absorb(
    Rows rows, bint dry, i64 row, i64 resource, i64 share, i64 leak, i64 damage
) noexcept
cdef inline bint has_no_timer(Rows rows, i64 row) noexcept
@cython.locals(source_row=i64)
cdef inline int stop_reason(Rows rows, const Plan* plan, bint plain, i64 source, i64 row) noexcept
cdef inline void _after_loss(Rows rows, const Plan* plan, i64 credited, i64 row) noexcept

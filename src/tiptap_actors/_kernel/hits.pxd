@cython.locals(low=i64, high=i64)
cdef PackedOutcome hit(
    Rows rows, i64 source, i64 target, i64 amount, i64 damage_type, i64 source_team
) noexcept

@cython.locals(current_id_mask=i32)
cdef inline i64 find_plan(
    Rows rows, i64 source, i64 source_team, i64 target, i64 row, i64 damage_type
) noexcept

cdef inline Outcome resolve_hit(
    Rows rows, i64 plan_number, i64 source, i64 credited, i64 row, i64 amount
) noexcept

cdef inline bint is_plain_between(Rows rows, const HitPlan* plan, i64 source, i64 row) noexcept

@cython.locals(_dealt=i64, _absorbed=i64, _overkill=i64, killed=i64)
cdef inline Outcome resolve_by_plan(
    Rows rows, const HitPlan* plan, bint plain, i64 source, i64 credited, i64 row, i64 amount
) noexcept

@cython.locals(
    resources_before=u64, emptied=u64, _dealt=i64, _absorbed=i64, _overkill=i64, killed=i64
)
cdef inline Outcome _resolve_full_hit(
    Rows rows, const HitPlan* plan, i64 source, i64 credited, i64 row, i64 amount
) noexcept

@cython.locals(resources=u64)
cdef u64 _resources_above_zero(Rows rows, i64 row) noexcept

@cython.locals(
    life=i64, timer=i64, damage=i64, rest=i64, factor_count=i64, armour=i64, leaked=i64,
    life_lost=i64, overkill=i64, layer_number=i64,
)
cdef inline Outcome deal_damage(
    Rows rows, const HitPlan* plan, bint plain, bint dry_run, i64 source, i64 credited, i64 row,
    i64 amount,
) noexcept

@cython.locals(damage=i64, numerator=i64)
cdef inline i64 _multiply_amount(Rows rows, const HitPlan* plan, i64 amount, i64 factor_count) noexcept

cdef inline i64 _layer_share(
    Rows rows, i64 layer_number, i64 multiplier, i64 bias, i64 damage
) noexcept

@cython.locals(absorbed=i64, most_absorbed=i64)
cdef inline i64 _absorb(
    Rows rows, bint dry_run, i64 row, i64 resource, i64 share, i64 leak, i64 damage
) noexcept

cdef inline bint has_no_timer(Rows rows, i64 row) noexcept

@cython.locals(source_row=i64)
cdef inline int stop_reason(Rows rows, const HitPlan* plan, bint plain, i64 source, i64 row) noexcept

cdef inline void _react_to_loss(Rows rows, const HitPlan* plan, i64 credited, i64 row) noexcept

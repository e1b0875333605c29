cdef i64 hit(Rows rows, i64 source, i64 target, i64 amount, i64 damage_type, i64 team) noexcept
cdef inline i64 find_plan(Rows rows, i64 source, i64 source_team, i64 target, i64 row, i64 damage_type) noexcept
cdef inline i64 resolve_hit(Rows rows, i64 number, i64 source, i64 credited, i64 row, i64 amount) noexcept
@cython.locals(life=i64, timer=i64, damage=i64, rest=i64, lost=i64)
cdef inline i64 deal_damage(
    Rows rows, const Plan* plan, bint plain, i64 source, i64 credited, i64 row, i64 amount
) noexcept
@cython.locals(absorbed=i64)
cdef inline i64 _absorb(Rows rows, i64 row, i64 resource, i64 share, i64 leak, i64 damage) noexcept
cdef inline bint has_no_timer(Rows rows, i64 row) noexcept
cdef inline bint is_stopped(Rows rows, const Plan* plan, bint plain, i64 source, i64 row) noexcept
cdef inline bint _has_multipliers(Rows rows, const Plan* plan, i64 source, i64 row) noexcept
cdef inline bint _any_of(Rows rows, i64 source, u64 of_source, i64 row, u64 of_target) noexcept
cdef inline u64 _running_on_source(Rows rows, i64 source, u64 effects) noexcept
cdef inline u64 _running_at(Rows rows, i64 row, u64 effects) noexcept
cdef i64 _multiplied(Rows rows, const Plan* plan, i64 source, i64 row, i64 amount) noexcept
cdef inline void _multiply_by(Rows rows, u64 effects, i64 factors_start) noexcept
cdef inline void _after_loss(Rows rows, const Plan* plan, i64 credited, i64 row) noexcept
cdef inline i64 outcome_of(i64 dealt, i64 absorbed, i64 overkill, i64 killed) noexcept
cdef inline int amount_in(u64 outcome, int shift) noexcept
cdef inline bint killed_in(u64 outcome) noexcept

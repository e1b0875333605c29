cdef inline void index_effect(Rows rows, i64 row, i64 effect, int change) noexcept

cdef inline void end_effect(Rows rows, i64 row, i64 effect) noexcept

@cython.locals(instance=i64)
cdef void _clear_younger_instances(Rows rows, i64 row, const EffectRule* rule) noexcept

cdef void end_effects(Rows rows, i64 row, i64 effect_set) noexcept

cdef bint settle_lost_stacks(Rows rows, i64 row, i64 effect) noexcept

@cython.locals(fill=i64)
cdef void update_maximums_for_effect(Rows rows, i64 row, i64 effect, int event) noexcept

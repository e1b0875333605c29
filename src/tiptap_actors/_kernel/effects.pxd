@cython.locals(
    begins=cython.bint, instance=i64, source_team=i64, is_contest=cython.bint,
    needs_team=cython.bint, renewed=i64,
)
cdef inline bint apply(
    Rows rows, i64 source, i64 target, i64 effect, i64 ticks, i64 amount, i64 source_team,
    i64 stacks,
) noexcept

cdef inline bint _is_immune(Rows rows, i64 row, const EffectRule* rule, i64 effect) noexcept

@cython.locals(instance=i64)
cdef i64 _instance_from_source(Rows rows, i64 row, const EffectRule* rule, i64 source) noexcept

@cython.locals(can_be_contested=cython.bint)
cdef inline bint _is_contested(
    Rows rows, i64 row, const EffectRule* rule, i64 instance, i64 amount
) noexcept

cdef bint _new_application_wins(
    Rows rows, i64 row, const EffectRule* rule, i64 instance, i64 ticks, i64 amount
) noexcept

cdef inline void _set_instance(
    Rows rows, i64 row, const EffectRule* rule, i64 instance, i64 ticks, i64 amount, i64 stacks
) noexcept

@cython.locals(is_forever=cython.bint, old_ticks=i64)
cdef inline void _add_to_instance(
    Rows rows, i64 row, const EffectRule* rule, i64 instance, i64 ticks, i64 amount, i64 stacks
) noexcept

@cython.locals(bonus=i64)
cdef void _fill_again(Rows rows, i64 row, i64 effect, i64 amount, i64 stacks) noexcept

cdef inline bint remove(Rows rows, i64 actor, i64 effect, i64 source, i64 stacks) noexcept

cdef inline bint remove_whole(Rows rows, i64 actor, i64 effect) noexcept

@cython.locals(instance=i64)
cdef inline bint set_remaining(Rows rows, i64 actor, i64 effect, Value ticks) noexcept

cdef inline i64 _holder_row(Rows rows, i64 actor, i64 effect) noexcept

@cython.locals(instance=i64, left_to_take=i64)
cdef bint _remove_some(Rows rows, i64 row, i64 effect, i64 source, i64 most_stacks) noexcept

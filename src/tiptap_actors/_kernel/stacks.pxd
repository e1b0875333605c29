@cython.locals(stacks=i64, is_alike=cython.bint)
cdef inline void add_stacks(
    Rows rows, i64 row, const EffectRule* rule, i64 instance, i64 new_stacks, i64 amount
) noexcept

@cython.locals(total=i64)
cdef void take_stacks(
    Rows rows, i64 row, const EffectRule* rule, i64 instance, i64 lost_stacks
) noexcept

@cython.locals(is_weaker=cython.bint)
cdef i64 _total_kept(
    Rows rows, i64 row, const EffectRule* rule, i64 instance, i64 kept_stacks, i64 new_amount
) noexcept

@cython.locals(amount=i64)
cdef void _put_total(
    Rows rows, i64 row, const EffectRule* rule, i64 instance, i64 stacks, i64 total
) noexcept

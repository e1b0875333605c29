cdef inline i64 instance_ticks(Rows rows, i64 row, const EffectRule* rule, i64 instance) noexcept

cdef inline i64 instance_stacks(Rows rows, i64 row, const EffectRule* rule, i64 instance) noexcept

cdef inline i64 instance_amount(Rows rows, i64 row, const EffectRule* rule, i64 instance) noexcept

cdef inline i64 instance_total(Rows rows, i64 row, const EffectRule* rule, i64 instance) noexcept

cdef inline i64 instance_source(Rows rows, i64 row, const EffectRule* rule, i64 instance) noexcept

@cython.locals(count=i64)
cdef inline i64 count_instances(Rows rows, i64 row, const EffectRule* rule) noexcept

@cython.locals(longest=i64, instance=i64)
cdef inline i64 remaining_at(Rows rows, i64 row, const EffectRule* rule) noexcept

@cython.locals(total=i64, instance=i64)
cdef inline i64 stacks_at(Rows rows, i64 row, const EffectRule* rule) noexcept

cdef inline void clear_instance(Rows rows, i64 row, const EffectRule* rule, i64 instance) noexcept

cdef void drop_instance(Rows rows, i64 row, const EffectRule* rule, i64 instance) noexcept

@cython.locals(shortest=i64, instance=i64)
cdef i64 make_room_for_instance(Rows rows, i64 row, const EffectRule* rule) noexcept

cdef inline Value maximum_at(Rows rows, i64 row, i64 resource) noexcept

@cython.locals(own_maximum=i64)
cdef inline i64 base_maximum_at(Rows rows, i64 row, i64 resource) noexcept

@cython.locals(maximum=i64)
cdef inline void update_maximum(Rows rows, i64 row, i64 resource) noexcept

@cython.locals(total=i64)
cdef i64 _sum_bonuses(Rows rows, i64 row, i64 resource) noexcept

cdef inline void update_kind_columns(Rows rows, i64 row) noexcept

cdef inline i64 bonus_of(Rows rows, i64 row, i64 effect, i64 resource) noexcept

cdef inline i64 bonus_of_stacks(
    Rows rows, i64 row, i64 effect, i64 resource, i64 stacks, i64 total
) noexcept

cdef inline bint can_change(Rows rows, i64 row, ResourceRule rule) noexcept

@cython.locals(level=i64, new_maximum=i64)
cpdef inline void adjust_level_to_maximum(
    Rows rows, i64 row, i64 resource, i64 old_maximum, i64 fill
) noexcept

cdef inline void drop_spent_carries(Rows rows, i64 row, i64 resource) noexcept

cdef void _drop_carries(Rows rows, i64 row, i64 resource) noexcept

cdef inline void clear_carries(Rows rows, i64 row) noexcept

@cython.locals(old_maximum=i64)
cdef inline bint set_maximum(Rows rows, i64 actor, i64 resource, i64 maximum) noexcept

cdef inline bint set_kind(Rows rows, i64 actor, i64 kind) noexcept

cdef inline i64 base_stat_at(Rows rows, i64 row, i64 stat) noexcept

cdef i64 stat_at(Rows rows, i64 row, i64 stat) noexcept

cdef i64 _stat_among_rivals(Rows rows, i64 row, i64 stat) noexcept

@cython.locals(total=i64, percent=i64, change=i64)
cdef inline i64 _work_out_stat(Rows rows, i64 row, i64 stat, bint may_have_rivals) noexcept

@cython.locals(change=i64, instance=i64, change_per_stack=i64)
cdef inline i64 _change_by_effect(Rows rows, i64 row, i64 effect, Modifier modifier) noexcept

@cython.locals(largest=i64)
cdef i64 _change_by_rivals(Rows rows, i64 row, i64 effect, i64 stat) noexcept

cdef inline Modifier modifier_of(Rows rows, i64 effect, i64 target) noexcept

@cython.locals(size=i64, largest_size=i64, could_overflow=cython.bint)
cdef inline i64 _floor_of_percent(i64 number, i64 percent) noexcept

@cython.locals(is_own=cython.bint)
cdef inline bint set_stat(Rows rows, i64 actor, i64 stat, i64 base) noexcept

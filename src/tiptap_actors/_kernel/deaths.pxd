cdef void die(Rows rows, i64 row) noexcept

cdef inline void end_effects_at_death(Rows rows, i64 row) noexcept

cdef inline void start_life(Rows rows, i64 row, bint is_returning) noexcept

cdef inline bint revive(Rows rows, i64 actor) noexcept

cdef inline bint begin_respawn(Rows rows, i64 actor, Value ticks) noexcept

cdef inline bint protect(Rows rows, i64 actor, Value ticks) noexcept

cdef inline bint unprotect(Rows rows, i64 actor) noexcept

@cython.locals(changed=cython.bint)
cdef inline bint _set_timer(Rows rows, i64 row, Value ticks) noexcept

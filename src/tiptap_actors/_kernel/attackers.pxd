@cython.locals(attacker=i64, ticks=Value)
cdef void credit_attacker(Rows rows, i64 row, i64 source) noexcept

cdef inline void clear_attackers(Rows rows, i64 row, i64 first_slot) noexcept

@cython.locals(kept=i64, is_new=cython.bint)
cdef void tidy_attackers(Rows rows, i64 row) noexcept

@cython.locals(count=i64, attackers=list)
cdef list attackers_of(Rows rows, i64 actor)

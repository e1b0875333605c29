cdef int tick(Rows rows, i64 clock) except -1 nogil

cdef inline int _tick_pages(Rows rows) except -1 nogil

cdef inline void clear_reports(Rows rows) noexcept

@cython.locals(row=i64)
cdef int tick_rows(Rows rows, i64 start, i64 stop) except -1 nogil

@cython.locals(cell=i64, any_running=Value, first_group_stop=i64)
cdef bint _any_running(const Value* countdowns, i64 start, i64 stop) noexcept

cdef void _count_down_cells(Value* countdowns, i64 start, i64 stop) noexcept

@cython.locals(ticks_left=Value, was_running=Value)
cdef void _run_timers(Value* timers, const Value* life, u8* flags, i64 start, i64 stop) noexcept

@cython.locals(any_forgotten=u8, is_alive=u8, is_forgotten=u8, counts_down=u8)
cdef void _forget_attackers(Rows rows, i64 slot, i64 start, i64 stop) noexcept

@cython.locals(count=i64, word=i64, words_stop=i64)
cdef i64 _list_flagged(Rows rows, i64 start, i64 stop) noexcept

@cython.locals(_=i64)
cpdef int run_ticks(Rows rows, i64 count) except -1

cdef int tick(Rows rows, i64 clock) except -1 nogil
cdef inline int _tick_pages(Rows rows) except -1 nogil
cdef inline void clear_logs(Rows rows) noexcept
cdef int tick_rows(Rows rows, i64 start, i64 stop) except -1 nogil
@cython.locals(seen=Value, early=i64, cell=i64)
cdef bint _any_running(const Value* timers, i64 start, i64 stop) noexcept
cdef void _count_down(Value* cells, i64 start, i64 stop) noexcept
@cython.locals(left=Value)
cdef void _run_timers(Value* timers, const Value* life, u8* flags, i64 start, i64 stop) noexcept
@cython.locals(any_forgotten=u8, forgotten=u8, is_alive=u8)
cdef void _forget_attackers(Rows rows, i64 place, i64 start, i64 stop) noexcept
@cython.locals(count=i64, word=i64, end=i64)
cdef i64 _list_flagged(Rows rows, i64 start, i64 stop) noexcept
@cython.locals(_=i64)
cpdef int run_ticks(Rows rows, i64 count) except -1

cdef inline void wait_for(Rows rows) noexcept

cdef void _sleep_until_idle(Rows rows) noexcept

cdef void keep_gil(Rows rows, int change) noexcept

cdef inline bint begin_batch(Rows rows, i64 count) noexcept

cdef inline bint begin_tick(Rows rows) noexcept

cdef inline void end_busy(Rows rows) noexcept

cdef bint begin_reserved(Rows rows) noexcept

cdef void end_reserved(Rows rows) noexcept

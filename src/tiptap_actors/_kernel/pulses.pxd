cdef int run_effects(Rows rows, i64 clock) except -1 nogil

cdef inline int run_effect(Rows rows, i64 effect, i64 count) except -1 nogil

@cython.locals(count=i64, group=i64, _=i64, group_count=i64)
cdef i64 _list_holders(Rows rows, i64 effect, i64 page) noexcept

@cython.locals(stands_still=cython.bint)
cdef int _count_down_effect(Rows rows, i64 effect, i64 count) except -1 nogil

@cython.locals(due_count=i64)
cdef int _run_pulses(Rows rows, i64 effect, i64 count) except -1 nogil

@cython.locals(instance=i64)
cdef int _run_instances(Rows rows, i64 effect, i64 count) except -1 nogil

cdef inline bint _count_down_pulse(
    Rows rows, i64 row, const EffectRule* rule, i64 instance
) noexcept

@cython.locals(
    amount=i64, outcome=Outcome, killed=cython.bint, dealt=i64, _absorbed=i64, _overkill=i64,
    _killed=i64,
)
cdef void _pulse(Rows rows, i64 row, i64 effect, i64 instance) noexcept

@cython.locals(kept_length=i64, start=i64)
cdef void end_expired_effects(Rows rows) noexcept

@cython.locals(instance=i64, any_expired=cython.bint)
cdef bint _count_down_instances(Rows rows, i64 row, i64 effect) noexcept

cdef inline void _expire(Rows rows, i64 row, const EffectRule* rule, i64 instance) noexcept

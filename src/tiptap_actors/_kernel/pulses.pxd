cdef int run_effects(Rows rows, i64 clock) except -1 nogil
cdef inline int run_effect(Rows rows, i64 effect, i64 count) except -1 nogil
@cython.locals(count=i64, groups=i64, group=i64, _=i64)
cdef i64 _list_holders(Rows rows, i64 effect, i64 page) noexcept
cdef int _count_down_effect(Rows rows, i64 effect, i64 count) except -1 nogil
@cython.locals(due=i64)
cdef int _run_pulses(Rows rows, i64 effect, i64 count) except -1 nogil
@cython.locals(instance=i64)
cdef int _run_instances(Rows rows, i64 effect, i64 count) except -1 nogil
cdef inline bint _count_down_pulse(
    Rows rows, i64 row, const EffectRule* rule, i64 instance
) noexcept
@cython.locals(amount=i64, outcome=Outcome)
cdef void _pulse(Rows rows, i64 row, i64 effect, i64 instance) noexcept
@cython.locals(length=i64, entry=i64)
cdef void end_those_run_out(Rows rows) noexcept
@cython.locals(instance=i64, any_expired=cython.bint)
cdef bint _count_down_instances(Rows rows, i64 row, i64 effect) noexcept
cdef inline void _expire(Rows rows, i64 row, const EffectRule* rule, i64 instance) noexcept

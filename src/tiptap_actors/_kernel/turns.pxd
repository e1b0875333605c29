@cython.locals(count=i64)
cdef int tick_actor(Rows rows, i64 actor, i64 clock) except -1

cdef int tick_listed(Rows rows, i64 count, i64* listed, i64 clock) except -1 nogil

@cython.locals(running=u64, word=i64, position=i64, effect=i64)
cdef inline int run_effects_of_listed(
    Rows rows, const i64* listed, i64 count, i64 clock
) except -1 nogil

@cython.locals(kept=i64, previous=i64)
cdef inline i64 _keep_distinct_rows(i64* listed, i64 count) noexcept

@cython.locals(position=i64, longest=i64, length=i64)
cdef inline int _tick_neighbouring_rows(Rows rows, const i64* listed, i64 count) except -1 nogil

@cython.locals(chunk=i64, position=i64, holder_count=i64)
cdef int _run_effect_on_listed(Rows rows, i64 effect, const i64* listed, i64 count) except -1 nogil

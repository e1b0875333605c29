@cython.locals(
    last_row=i64, source=i64, target=i64, id_bits=i64, rows_to_spare=i64, amount_bits=i64
)
cdef void quick_check_hits(Rows rows, Argument sources, Argument targets, Argument amounts) noexcept

@cython.locals(start=i64, stop=i64, has_defaults=cython.bint, timers_suffice=cython.bint)
cdef void hit_each(
    Rows rows, i64 count, Argument sources, Argument targets, Argument amounts, Argument types,
    Argument teams, i64* lows, i64* highs, i64 chunk_length, u64* entries, u64* spare_entries,
) noexcept nogil

@cython.locals(low=i64, high=i64)
cdef void _hit_singly(
    Rows rows, i64 count, Argument sources, Argument targets, Argument amounts, Argument types,
    Argument teams, i64* lows, i64* highs,
) noexcept

@cython.locals(kept=i64)
cdef inline i64 _list_exposed(
    Rows rows, u64* entries, i64 start, i64 stop, Argument targets, bint by_timer
) noexcept

@cython.locals(kept=i64, damage_type=i64, i=i64, row=i64, given_team=i64)
cdef inline i64 _find_plans(
    Rows rows, u64* entries, i64 start, i64 count, Argument sources, Argument targets,
    Argument types, Argument teams, bint has_defaults,
) noexcept

@cython.locals(shift=i32, region=i64)
cdef void _sort_by_region(Rows rows, u64* entries, i64 count, u64* out) noexcept

@cython.locals(i=i64)
cdef void _deal_plain_hits(
    Rows rows, u64* entries, i64 start, i64 count, Argument amounts, i64* lows, i64* highs
) noexcept

@cython.locals(i=i64, first=i64, stop=i64, is_plain=cython.bint)
cdef void _resolve_hits(
    Rows rows, u64* entries, i64 start, i64 count, Argument sources, Argument amounts, i64* lows,
    i64* highs,
) noexcept

cdef inline u64 _position_in(u64 entry) noexcept

cdef inline i64 _row_in(u64 entry) noexcept

cdef inline i64 _plan_in(u64 entry) noexcept

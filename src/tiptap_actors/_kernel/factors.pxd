@cython.locals(count=i64, source_row=i64, numerator=i64, resistance=i64, denominator=i64)
cdef inline i64 list_hit_factors(Rows rows, const HitPlan* plan, i64 source, i64 row) noexcept

cdef i64 multiply_healing(Rows rows, i64 row, i64 amount) noexcept

cdef inline i64 _add_effect_factors(
    Rows rows, i64 first_rival, i64 count, i64 row, i64 effect_set, i64 table_start
) noexcept

@cython.locals(entry=i64)
cdef inline i64 _add_factor(
    Rows rows, i64 first_rival, i64 count, Factor factor, i64 origin
) noexcept

@cython.locals(entry=i64)
cdef i64 _find_group(Rows rows, i64 first_entry, i64 count, i64 group) noexcept

@cython.locals(new_strength=i64, old_strength=i64)
cdef bint _is_stronger(Rows rows, i64 numerator, i64 denominator, i64 entry) noexcept

cdef inline void _put_factor(
    Rows rows, i64 entry, i64 numerator, i64 denominator, i64 origin, i64 group
) noexcept

@cython.locals(count=i64, source_row=i64, value=i64, numerator=i64)
cdef inline i64 list_hit_factors(Rows rows, const Plan* plan, i64 source, i64 row) noexcept
cdef i64 healed(Rows rows, i64 row, i64 amount) noexcept
cdef inline i64 _add_effects(
    Rows rows, i64 rivals, i64 count, i64 row, i64 effects, i64 start
) noexcept
@cython.locals(place=i64)
cdef inline i64 _add_factor(Rows rows, i64 rivals, i64 count, Factor factor, i64 origin) noexcept
cdef i64 _place_of_group(Rows rows, i64 place, i64 count, i64 group) noexcept
@cython.locals(ours=i64, theirs=i64)
cdef bint _is_stronger(Rows rows, i64 numerator, i64 denominator, i64 place) noexcept
cdef inline void _put_factor(
    Rows rows, i64 place, i64 numerator, i64 denominator, i64 origin, i64 group
) noexcept

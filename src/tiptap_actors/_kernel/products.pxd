@cython.locals(above=i64, below=i64, room=i32, whole=i64)
cdef inline i64 product(Rows rows, i64 numerator, i64 denominator, i64 count, bint up) noexcept
@cython.locals(low=i64, high=i64, middle=i64, has_rest=cython.bint)
cdef i64 _long_product(
    Rows rows, i64 numerator, i64 denominator, i64 count, bint up, i64 limit
) noexcept
@cython.locals(carry=i64, digit=i64)
cdef void _multiply_out(Rows rows, i64 start, i64 digits, i64 first, i64 field, i64 count) noexcept
@cython.locals(carry=i64, rest=i64)
cdef int _compare_multiple(Rows rows, i64 above, i64 below, i64 digits, i64 times) noexcept

@cython.locals(dividend=i64, divisor=i64, result=i64, is_long_factor=i64, most_term_bits=i32)
cdef inline i64 exact_product(
    Rows rows, i64 numerator, i64 denominator, i64 count, bint rounds_up
) noexcept

@cython.locals(low=i64, high=i64, middle=i64, has_fraction=cython.bint)
cdef i64 _long_product(
    Rows rows, i64 numerator, i64 denominator, i64 count, bint rounds_up, i64 limit
) noexcept

@cython.locals(carry=i64, digit=i64)
cdef void _multiply_out(
    Rows rows, i64 start, i64 digits, i64 first_term, i64 field, i64 count
) noexcept

@cython.locals(carry=i64, difference_bits=i64, subtracted=i64)
cdef int _compare_multiple(
    Rows rows, i64 dividend_start, i64 divisor_start, i64 digits, i64 multiple
) noexcept

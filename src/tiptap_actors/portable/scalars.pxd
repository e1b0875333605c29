cimport cython

from tiptap_actors.portable cimport _libm

ctypedef long long i64

cdef double _INF, _NAN
cdef double[8] _SIN, _COS, _ATAN, _EXP, _LOG
cdef double _HALF_PI_HEAD, _HALF_PI_TAIL, _LOG_2_HEAD, _LOG_2_TAIL
cdef double[4] _HALF_PI_PARTS
cdef double[33] _ATAN_HEADS, _ATAN_TAILS
cdef double[65] _LOG_HEADS, _LOG_TAILS
cdef double[8] _ROOT_HEADS, _ROOT_TAILS
cdef double[1201] _POWERS_OF_2
cdef int _MAX_EXPONENT
cdef double _TWO_PI, _TWO_OVER_PI, _EIGHT_OVER_LOG_2, _SPLITTER, _ROUNDER_TO_64THS
cdef double _LARGEST_QUICK_ANGLE, _EXP_UNDERFLOWS_BELOW, _EXP_OVERFLOWS_FROM, _FAR_OUTSIDE_EXP_RANGE

cdef double canonical(double x) noexcept
@cython.locals(
    square=double, first_pair=double, second_pair=double, third_pair=double, fourth_pair=double,
    low=double, high=double,
)
cdef double _polynomial(const double* coefficients, double x) noexcept
@cython.locals(product=double)
cdef double _round_to_26_bits(double x) noexcept
@cython.locals(half=int)
cdef double _times_power_of_2(double x, int exponent) noexcept

@cython.locals(
    quarters=int, after_first_part=double, after_second_part=double, head=double, tail=double,
)
cdef (int, double, double) _reduce_angle(double angle) except *
@cython.locals(square=double, sine=double)
cdef double sine_of_reduced(int quarters, double head, double tail) noexcept
@cython.locals(quarters=int, head=double, tail=double)
cdef double _sin(double x, int extra_quarters) except? -2
@cython.locals(quarters=int, head=double, tail=double, sine=double, cosine=double, tangent=double)
cdef double _tan(double x) except? -2

cdef double _other_leg(double leg) except? -2
@cython.locals(
    quarters=int, sign=double, slope=double, entry=int, table_slope=double, rest=double,
    square=double, atan_tail=double, head=double, tail=double,
)
cdef double angle_of_point(double x, double y) noexcept

@cython.locals(
    eighths=int, rest=double, exp_minus_1=double, root=double, unscaled=double, result=double,
)
cdef double _exp(double head, double tail) except? -2
@cython.locals(
    own_exponent=int, exponent=i64, mantissa=double, nearest=double, entry=int, rest=double,
    rest_head=double, rest_tail=double, half_square=double, from_tables=double, first_terms=double,
    head=double, tail=double, first_terms_tail=double, later_terms=double,
)
cdef (double, double) _precise_log(double x, i64 extra_exponent) noexcept
@cython.locals(head=double, tail=double)
cdef double _log(double x, i64 extra_exponent) except? -2
@cython.locals(bits=object)
cdef double _log_of_object(x) except? -2
@cython.locals(size=double, sign=double, parity=double)
cdef double _pow(double x, double y) except? -2
@cython.locals(head=double, tail=double, log_head=double, log_tail=double, y_head=double)
cdef double _pow_of_positive(double x, double y) except? -2

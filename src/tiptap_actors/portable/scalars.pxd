cimport cython

from tiptap_actors.portable cimport _libm

ctypedef long long i64

cdef double _INF, _NAN
cdef double[8] _SIN, _COS, _ATAN, _EXP, _LOG, _ROOT_HEADS, _ROOT_TAILS
cdef double[2] _HALF_PI, _LOG_2
cdef double[4] _HALF_PI_IN_FOUR
cdef double[33] _ATAN_HEADS, _ATAN_TAILS
cdef double[65] _LOG_HEADS, _LOG_TAILS
cdef double[1201] _POWERS_OF_2

cdef double canonical(double x) noexcept
cdef double _series(const double* c, double x) noexcept
cdef double _head(double x) noexcept
@cython.locals(half=int)
cdef double _scaled(double x, int exponent) noexcept

@cython.locals(quarters=int, first=double, second=double, head=double, tail=double)
cdef (int, double, double) _reduced(double angle) except *
cdef double sine_of(int quarters, double head, double tail) noexcept
@cython.locals(quarters=int, head=double, tail=double)
cdef double _sin(double x, int more_quarters) except? -2
@cython.locals(quarters=int, head=double, tail=double, sine=double, cosine=double)
cdef double _tan(double x) except? -2

cdef double _other_leg(double leg) except? -2
@cython.locals(quarters=int, row=int, sign=double, slope=double)
cdef double angle_of(double x, double y) noexcept

@cython.locals(eighths=int)
cdef double _exp(double head, double tail) except? -2
@cython.locals(exponent=int, row=int, twos=i64, fraction=double, listed=double, large=double, small=double)
cdef (double, double) _wide_log(double x, i64 doublings) noexcept
@cython.locals(head=double, tail=double)
cdef double _log(double x, i64 doublings) except? -2
cdef double _log_of_any(x) except? -2
@cython.locals(size=double, sign=double, head=double, tail=double, log_head=double, y_head=double)
cdef double _pow(double x, double y) except? -2

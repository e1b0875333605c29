# cython: cdivision=True
"""These are the portable functions of one or two numbers.

A Taylor series is accurate only near 0. So each function first *reduces* its argument: with an
identity or a table, it takes away a part whose result is known, and leaves a small *rest*. It then
sums eight terms of the series for the rest, and puts the two results together. For example, sin(x)
takes whole quarter turns from x, and is then the sine or cosine of the rest, perhaps negated.

Where rounding would cost too much, a value is carried as the sum of a *head* and a much smaller
*tail*. An expression such as `(a - (a + b)) + b` is therefore not zero: it recovers what rounding
lost from `a + b`, for the tail.

Each function raises the same types of error as its namesake in `math`. The tests pin those types,
and not the messages, which are written out at each `raise`.

Processors disagree on the bits of a NaN that they compute, so every NaN that is returned is
`math.nan`. The test `x != x` is true only for a NaN.
"""

from math import inf, nan
from typing import Protocol, SupportsFloat

from tiptap_actors.portable import _libm, constants

# The .pxd makes a C variable or a C array of each of these names.
_INF = inf
_NAN = nan
_SIN = constants.SIN
_COS = constants.COS
_ATAN = constants.ATAN
_EXP = constants.EXP
_LOG = constants.LOG
_HALF_PI_HEAD = constants.HALF_PI_HEAD
_HALF_PI_TAIL = constants.HALF_PI_TAIL
_HALF_PI_PARTS = constants.HALF_PI_PARTS
_LOG_2_HEAD = constants.LOG_2_HEAD
_LOG_2_TAIL = constants.LOG_2_TAIL
_ATAN_HEADS = constants.ATAN_HEADS
_ATAN_TAILS = constants.ATAN_TAILS
_LOG_HEADS = constants.LOG_HEADS
_LOG_TAILS = constants.LOG_TAILS
_ROOT_HEADS = constants.ROOT_HEADS
_ROOT_TAILS = constants.ROOT_TAILS
_POWERS_OF_2 = constants.POWERS_OF_2
_MAX_EXPONENT = constants.MAX_EXPONENT

_TWO_PI = 6.283185307179586
_TWO_OVER_PI = 0.6366197723675814
_EIGHT_OVER_LOG_2 = 11.541560327111707
_SPLITTER = 134217729.0  # 2**27 + 1
_ROUNDER_TO_64THS = 70368744177664.0  # 2**46, from which floats step by 1/64
_LARGEST_QUICK_ANGLE = 3e6  # under 2**21 quarter turns
_EXP_UNDERFLOWS_BELOW = -746.0
_EXP_OVERFLOWS_FROM = 710.0
_FAR_OUTSIDE_EXP_RANGE = 800.0


class RandomSource(Protocol):
    """Anything with the `random` method of `random.Random`."""

    def random(self) -> float: ...


def sin(x: SupportsFloat, /) -> float:
    """Return the sine of x, which is in radians."""
    return _sin(_libm.to_float(x), 0)


def cos(x: SupportsFloat, /) -> float:
    """Return the cosine of x, which is in radians."""
    return _sin(abs(_libm.to_float(x)), 1)


def tan(x: SupportsFloat, /) -> float:
    """Return the tangent of x, which is in radians."""
    return _tan(_libm.to_float(x))


def asin(x: SupportsFloat, /) -> float:
    """Return the angle whose sine is x, from -pi/2 to pi/2."""
    sine = _libm.to_float(x)
    return angle_of_point(_other_leg(sine), sine)


def acos(x: SupportsFloat, /) -> float:
    """Return the angle whose cosine is x, from 0 to pi."""
    cosine = _libm.to_float(x)
    return angle_of_point(cosine, _other_leg(cosine))


def atan(x: SupportsFloat, /) -> float:
    """Return the angle whose tangent is x, from -pi/2 to pi/2."""
    return angle_of_point(1.0, _libm.to_float(x))


def atan2(y: SupportsFloat, x: SupportsFloat, /) -> float:
    """Return the angle of the point (x, y), from -pi to pi."""
    rise = _libm.to_float(y)
    return angle_of_point(_libm.to_float(x), rise)


def exp(x: SupportsFloat, /) -> float:
    """Return e to the power of x."""
    power = _libm.to_float(x)
    if power != power or power == _INF:
        return canonical(power)
    return _exp(power, 0.0)


def log(x: SupportsFloat, base: SupportsFloat = 2.718281828459045, /) -> float:
    """Return the logarithm of x, by default the natural one.

    Raises ValueError if x or the base is 0 or less, and ZeroDivisionError if the base is 1.
    """
    log_of_x = _log_of_object(x)
    if base == 2.718281828459045:  # this is e, whose logarithm is exactly 1, so skip the division
        return log_of_x
    log_of_base = _log_of_object(base)
    if log_of_base == 0:
        raise ZeroDivisionError("float division by zero")
    return canonical(log_of_x / log_of_base)


def pow(x: SupportsFloat, y: SupportsFloat, /) -> float:
    """Return x to the power of y."""
    base = _libm.to_float(x)
    return _pow(base, _libm.to_float(y))


def gauss(rng: RandomSource, mu: SupportsFloat = 0.0, sigma: SupportsFloat = 1.0) -> float:
    """Return a draw from the normal distribution. This calls `rng.random()` exactly twice."""
    mean = _libm.to_float(mu)
    deviation = _libm.to_float(sigma)
    # The Box-Muller transform: the x of a point at a random angle and a random radius.
    # `random()` may be 0 but is never 1, so `1.0 - random()` always has a logarithm.
    cosine = _sin(_TWO_PI * _libm.to_float(rng.random()), 1)
    radius = _libm.sqrt(-2.0 * _log(1.0 - _libm.to_float(rng.random()), 0))
    return canonical(mean + cosine * radius * deviation)


# Steps that several functions share


def canonical(x: float) -> float:
    """Return x, or `math.nan` in place of any NaN."""
    return x if x == x else _NAN


def _polynomial(coefficients: list[float], x: float) -> float:
    """Return the polynomial in x with these eight coefficients, the lowest power first.

    The terms are summed in pairs, on which a processor can work at the same time (Estrin's scheme).
    """
    square = x * x
    first_pair = coefficients[0] + coefficients[1] * x
    second_pair = coefficients[2] + coefficients[3] * x
    third_pair = coefficients[4] + coefficients[5] * x
    fourth_pair = coefficients[6] + coefficients[7] * x
    low = first_pair + second_pair * square
    high = third_pair + fourth_pair * square
    return low + high * (square * square)


def _round_to_26_bits(x: float) -> float:
    """Return x rounded to 26 bits, so that the product of two such numbers is exact.

    This is Veltkamp's splitting. The product is so large that subtracting x loses x's low bits.
    """
    product = x * _SPLITTER
    return product - (product - x)


def _times_power_of_2(x: float, exponent: int) -> float:
    """Return `x * 2**exponent`, in two steps since that power may not fit in a float by itself.

    `ldexp` would not do, because Windows rounds its tiny results differently.
    """
    half = exponent >> 1
    return x * _POWERS_OF_2[_MAX_EXPONENT + half] * _POWERS_OF_2[_MAX_EXPONENT + exponent - half]


# Sine, cosine and tangent


def _reduce_angle(angle: float) -> tuple[int, float, float]:
    """Return the nearest number of quarter turns to an angle, and the rest as a head and a tail.

    The angle must not be negative. Raises ValueError if it is infinite.
    """
    if angle > _LARGEST_QUICK_ANGLE:  # the products below are exact only for 21 bits of quarters
        if angle == _INF:
            raise ValueError("math domain error")
        quarters, head = constants.reduce_angle_exactly(angle)
        return quarters, head, 0.0

    # Take away `quarters * pi/2`, one part of pi/2 at a time.
    quarters = int(angle * _TWO_OVER_PI + 0.5)
    after_first_part = angle - quarters * _HALF_PI_PARTS[0]
    after_second_part = after_first_part - quarters * _HALF_PI_PARTS[1]
    head = after_second_part - quarters * _HALF_PI_PARTS[2]

    # The tail is what the last two subtractions lost to rounding, less the fourth part.
    tail = (after_first_part - after_second_part) - quarters * _HALF_PI_PARTS[1]
    tail += (after_second_part - head) - quarters * _HALF_PI_PARTS[2]
    return quarters, head, tail - quarters * _HALF_PI_PARTS[3]


def sine_of_reduced(quarters: int, head: float, tail: float) -> float:
    """Return the sine of so many quarter turns plus `head + tail` radians.

    That rest must be at most an eighth of a turn either way. Adding 1 to `quarters` gives the
    cosine.

    The series are summed for the head alone. The tail is so small that it only adds itself times
    the function's slope, which is taken as 1 for the sine and as `-head` for the cosine.
    """
    square = head * head
    if quarters & 1:  # a quarter turn further on, the sine is the cosine of the rest
        sine = 1.0 + (square * _polynomial(_COS, square) - head * tail)
    else:
        sine = head + (head * square * _polynomial(_SIN, square) + tail)
    return -sine if quarters & 2 else sine  # half a turn changes the sign


def _sin(x: float, extra_quarters: int) -> float:
    """Return sin(x) if `extra_quarters` is 0. If it is 1, return cos(x), for an x of 0 or more."""
    if x != x:
        return _NAN
    quarters, head, tail = _reduce_angle(abs(x))
    return _libm.copysign(1.0, x) * sine_of_reduced(quarters + extra_quarters, head, tail)


def _tan(x: float) -> float:
    """Return tan(x), from the sine and the cosine of the reduced angle."""
    if x != x:
        return _NAN
    quarters, head, tail = _reduce_angle(abs(x))
    sine = sine_of_reduced(0, head, tail)
    cosine = sine_of_reduced(1, head, tail)
    tangent = -cosine / sine if quarters & 1 else sine / cosine
    return _libm.copysign(1.0, x) * tangent


# Their inverses


def _other_leg(leg: float) -> float:
    """Return `sqrt(1 - leg**2)`, the other leg of a right triangle whose hypotenuse is 1.

    Raises ValueError if the leg is longer than 1.
    """
    if abs(leg) > 1:
        raise ValueError("math domain error")
    if abs(leg) < 0.5:
        return _libm.sqrt(1.0 - leg * leg)
    return _libm.sqrt((1.0 - leg) * (1.0 + leg))  # near 1, this form loses less to rounding


def angle_of_point(x: float, y: float) -> float:
    """Return the angle of the point (x, y), from -pi to pi.

    By symmetry, its size is `quarters * pi/2 + sign * atan(slope)`, with a slope from 0 to 1. A
    table has the arctangent of the nearest 32nd to the slope, and a series gives the remainder.
    """
    if x != x or y != y:
        return _NAN

    quarters = 0
    sign = 1.0
    if abs(y) > abs(x):  # measure back from the y axis
        quarters = 1
        sign = -1.0
        slope = abs(x / y)
    elif abs(y) < abs(x):
        slope = abs(y / x)
    else:  # two zeros or two infinities cannot be divided
        slope = 0.0 if y == 0 else 1.0
    if _libm.copysign(1.0, x) < 0:  # mirror the angle in the y axis
        quarters = 2 - quarters
        sign = -sign

    # A small slope skips the table, where the rest would be as large as the result.
    entry = int(slope * 32.0 + 0.5) if slope > 0.125 else 0
    table_slope = entry * 0.03125  # 1/32
    # atan(slope) = atan(table_slope) + atan(rest)
    rest = (slope - table_slope) / (1.0 + slope * table_slope)
    square = rest * rest
    atan_tail = rest + (rest * square * _polynomial(_ATAN, square) + _ATAN_TAILS[entry])

    head = quarters * _HALF_PI_HEAD + sign * _ATAN_HEADS[entry]
    tail = quarters * _HALF_PI_TAIL + sign * atan_tail
    return _libm.copysign(head + tail, y)


# Powers and logarithms


def _exp(head: float, tail: float) -> float:
    """Return e to the power of `head + tail`. Raises OverflowError if that is too large.

    The result is `2 ** (eighths / 8) * exp(rest)`. The whole part of `eighths / 8` only changes the
    float's exponent, and a table has the eight roots of 2 for the part that is left.
    """
    if head < _EXP_UNDERFLOWS_BELOW:
        return 0.0
    if head < _EXP_OVERFLOWS_FROM:
        eighths = int(head * _EIGHT_OVER_LOG_2 + _libm.copysign(0.5, head))
        rest = (head - eighths * 0.125 * _LOG_2_HEAD) + (tail - eighths * 0.125 * _LOG_2_TAIL)
        exp_minus_1 = rest + rest * rest * _polynomial(_EXP, rest)

        root = _ROOT_HEADS[eighths & 7]
        unscaled = root + (root * exp_minus_1 + _ROOT_TAILS[eighths & 7])
        result = _times_power_of_2(unscaled, eighths >> 3)
        if result != _INF:
            return result
    raise OverflowError("math range error")


def _precise_log(x: float, extra_exponent: int) -> tuple[float, float]:
    """Return `log(x * 2**extra_exponent)` as a head and a tail, to about 66 bits.

    x must be positive and finite. The number is written as `2**exponent * nearest * (1 + rest)`,
    where `nearest` is a whole number of 64ths from 1 to 2. Its logarithm is then the sum of
    `exponent * log(2)`, an entry of a table, and the series `rest - rest**2/2 + rest**3/3 ...`.

    `_pow_of_positive` needs the bits beyond a float's 53. `extra_exponent` is 0, except for an
    integer that `_log_of_object` has shifted to fit in a float.
    """
    own_exponent = _libm.ilogb(x)
    exponent = own_exponent + extra_exponent
    mantissa = _times_power_of_2(x, -own_exponent)  # from 1 to 2
    nearest = (mantissa + _ROUNDER_TO_64THS) - _ROUNDER_TO_64THS
    entry = int(nearest * 64.0) - 64

    rest = (mantissa - nearest) / nearest
    rest_head = _round_to_26_bits(rest)
    rest_tail = ((mantissa - nearest) - rest_head * nearest) / nearest

    # The head has the tables' heads, and the first two terms of the series for `rest_head`.
    half_square = 0.5 * rest_head * rest_head
    from_tables = exponent * _LOG_2_HEAD + _LOG_HEADS[entry]
    first_terms = rest_head - half_square
    head = from_tables + first_terms

    # The tail has what those last two steps lost to rounding, and then all the small parts.
    tail = ((from_tables - head) + first_terms) + ((rest_head - first_terms) - half_square)
    tail += exponent * _LOG_2_TAIL + _LOG_TAILS[entry]
    # This is how much `r - r*r/2` grows as r goes from `rest_head` to the whole rest.
    first_terms_tail = rest_tail * (1.0 - 0.5 * (rest_head + rest))
    later_terms = rest * rest * rest * _polynomial(_LOG, rest)
    return head, tail + (first_terms_tail + later_terms)


def _log(x: float, extra_exponent: int) -> float:
    """Return `log(x * 2**extra_exponent)`. Raises ValueError if x is 0 or less."""
    if x <= 0:
        raise ValueError("math domain error")
    if x != x or x == _INF:
        return canonical(x)
    head, tail = _precise_log(x, extra_exponent)
    return head + tail


def _log_of_object(x: SupportsFloat) -> float:
    """Return the logarithm of any number. As in `math`, an integer may be too large for a float."""
    if isinstance(x, int):
        bits = x.bit_length()
        if bits > 1000:  # a float overflows at 1,024, so keep only the top 64
            return _log(_libm.to_float(x >> (bits - 64)), bits - 64)
    return _log(_libm.to_float(x), 0)


def _pow(x: float, y: float) -> float:
    """Return x to the power of y. The special cases, and the errors, are those of `math.pow`."""
    if y == 0 or x == 1:
        return 1.0
    if x != x or y != y:
        return _NAN

    size = abs(x)
    if abs(y) == _INF:
        if size == 1:
            return 1.0
        return _INF if (size > 1) == (y > 0) else 0.0

    sign = 1.0
    if _libm.copysign(1.0, x) < 0:
        parity = _libm.fmod(abs(y), 2.0)  # 1 if y is odd, and 0 if it is even
        if parity == 1:
            sign = -1.0
        elif parity != 0 and 0 < size < _INF:  # a fractional power of a negative number
            raise ValueError("math domain error")

    if size == 0 and y < 0:
        raise ValueError("math domain error")
    if size == 0 or size == _INF:
        return sign * (size if y > 0 else 0.0)
    if size == 1:
        return sign
    return sign * _pow_of_positive(size, y)


def _pow_of_positive(x: float, y: float) -> float:
    """Return `exp(y * log(x))`, for a positive x and a y that are both finite.

    `exp` magnifies any error in that product, so the product is carried as a head and a tail.
    """
    head, tail = _precise_log(x, 0)
    if abs(y * head) > _FAR_OUTSIDE_EXP_RANGE:  # and y may then be too large to split
        return _exp(y * head, 0.0)

    log_head = _round_to_26_bits(head)
    log_tail = (head - log_head) + tail
    y_head = _round_to_26_bits(y)
    return _exp(y_head * log_head, (y - y_head) * log_head + y * log_tail)

# cython: cdivision=True
"""These are the portable functions of one or two numbers.

Each brings its argument near 0, with an identity or a table, and then sums eight terms of a Taylor
series. Where rounding would cost too much, a value is carried as a head and a much smaller tail.
Processors disagree on the bits of a NaN that they compute, so every NaN returned is `math.nan`.
"""

from math import inf, nan
from typing import Protocol, SupportsFloat

from tiptap_actors.portable import _libm, constants

_INF, _NAN = inf, nan
_SIN, _COS, _ATAN = constants.SIN, constants.COS, constants.ATAN
_EXP, _LOG, _POWERS_OF_2 = constants.EXP, constants.LOG, constants.POWERS_OF_2
_HALF_PI, _HALF_PI_IN_FOUR, _LOG_2 = constants.HALF_PI, constants.HALF_PI_IN_FOUR, constants.LOG_2
_ATAN_HEADS, _ATAN_TAILS = constants.ATANS[0], constants.ATANS[1]
_LOG_HEADS, _LOG_TAILS = constants.LOGS[0], constants.LOGS[1]
_ROOT_HEADS, _ROOT_TAILS = constants.EIGHTH_ROOTS[0], constants.EIGHTH_ROOTS[1]


class Dice(Protocol):
    def random(self) -> float: ...


def sin(x: SupportsFloat, /) -> float:
    """The sine of x, in radians."""
    return _sin(_libm.real(x), 0)


def cos(x: SupportsFloat, /) -> float:
    """The cosine of x, in radians."""
    return _sin(abs(_libm.real(x)), 1)


def tan(x: SupportsFloat, /) -> float:
    """The tangent of x, in radians."""
    return _tan(_libm.real(x))


def asin(x: SupportsFloat, /) -> float:
    """The angle whose sine is x, from -pi/2 to pi/2."""
    sine = _libm.real(x)
    return angle_of(_other_leg(sine), sine)


def acos(x: SupportsFloat, /) -> float:
    """The angle whose cosine is x, from 0 to pi."""
    cosine = _libm.real(x)
    return angle_of(cosine, _other_leg(cosine))


def atan(x: SupportsFloat, /) -> float:
    """The angle whose tangent is x, from -pi/2 to pi/2."""
    return angle_of(1.0, _libm.real(x))


def atan2(y: SupportsFloat, x: SupportsFloat, /) -> float:
    """The angle of the point (x, y), from -pi to pi."""
    rise = _libm.real(y)
    return angle_of(_libm.real(x), rise)


def exp(x: SupportsFloat, /) -> float:
    """e to the power of x."""
    power = _libm.real(x)
    if power != power or power == _INF:
        return canonical(power)
    return _exp(power, 0.0)


def log(x: SupportsFloat, base: SupportsFloat = 2.718281828459045, /) -> float:
    """The logarithm of x, by default the natural one."""
    top = _log_of_any(x)
    if base == 2.718281828459045:
        return top
    bottom = _log_of_any(base)
    if bottom == 0:
        raise ZeroDivisionError("float division by zero")
    return canonical(top / bottom)


def pow(x: SupportsFloat, y: SupportsFloat, /) -> float:
    """x to the power of y."""
    base = _libm.real(x)
    return _pow(base, _libm.real(y))


def gauss(rng: Dice, mu: SupportsFloat = 0.0, sigma: SupportsFloat = 1.0) -> float:
    """A draw from the normal distribution. It calls `rng.random()` exactly twice."""
    mean, deviation = _libm.real(mu), _libm.real(sigma)
    cosine = _sin(6.283185307179586 * _libm.real(rng.random()), 1)  # the Box-Muller transform
    radius = _libm.sqrt(-2.0 * _log(1.0 - _libm.real(rng.random()), 0))
    return canonical(mean + cosine * radius * deviation)


def canonical(x: float) -> float:
    return x if x == x else _NAN


def _series(c: list[float], x: float) -> float:
    """The polynomial with these eight coefficients, in pairs that a processor can overlap."""
    square = x * x
    low = (c[0] + c[1] * x) + (c[2] + c[3] * x) * square
    high = (c[4] + c[5] * x) + (c[6] + c[7] * x) * square
    return low + high * (square * square)


def _head(x: float) -> float:
    """x rounded to 26 bits, so that the product of two such is exact."""
    spread = x * 134217729.0
    return spread - (spread - x)


def _scaled(x: float, exponent: int) -> float:
    """x times 2 to that power. `ldexp` would not do: Windows rounds its tiny results otherwise."""
    half = exponent >> 1
    return x * _POWERS_OF_2[600 + half] * _POWERS_OF_2[600 + exponent - half]


def _reduced(angle: float) -> tuple[int, float, float]:
    """A positive angle as the nearest number of quarter turns, and the rest as head and tail."""
    if angle > 3e6:  # the products below are exact only for 21 bits of quarter turns
        if angle == _INF:
            raise ValueError("math domain error")
        quarters, head = constants.reduced_exactly(angle)
        return quarters, head, 0.0
    quarters = int(angle * 0.6366197723675814 + 0.5)  # 2 / pi
    first = angle - quarters * _HALF_PI_IN_FOUR[0]
    second = first - quarters * _HALF_PI_IN_FOUR[1]
    head = second - quarters * _HALF_PI_IN_FOUR[2]
    tail = (first - second) - quarters * _HALF_PI_IN_FOUR[1]
    tail += (second - head) - quarters * _HALF_PI_IN_FOUR[2]
    return quarters, head, tail - quarters * _HALF_PI_IN_FOUR[3]


def sine_of(quarters: int, head: float, tail: float) -> float:
    """The sine of so many quarter turns and a rest of at most an eighth of a turn, in radians."""
    square = head * head
    if quarters & 1:
        sine = 1.0 + (square * _series(_COS, square) - head * tail)
    else:
        sine = head + (head * square * _series(_SIN, square) + tail)
    return -sine if quarters & 2 else sine


def _sin(x: float, more_quarters: int) -> float:
    if x != x:
        return _NAN
    quarters, head, tail = _reduced(abs(x))
    return _libm.copysign(1.0, x) * sine_of(quarters + more_quarters, head, tail)


def _tan(x: float) -> float:
    if x != x:
        return _NAN
    quarters, head, tail = _reduced(abs(x))
    sine, cosine = sine_of(0, head, tail), sine_of(1, head, tail)
    return _libm.copysign(1.0, x) * (-cosine / sine if quarters & 1 else sine / cosine)


def _other_leg(leg: float) -> float:
    """Of a right triangle whose hypotenuse is 1."""
    if abs(leg) > 1:
        raise ValueError("math domain error")
    return _libm.sqrt(1.0 - leg * leg if abs(leg) < 0.5 else (1.0 - leg) * (1.0 + leg))


def angle_of(x: float, y: float) -> float:
    if x != x or y != y:
        return _NAN
    if abs(y) > abs(x):
        quarters, sign, slope = 1, -1.0, abs(x / y)
    elif abs(y) < abs(x):
        quarters, sign, slope = 0, 1.0, abs(y / x)
    else:  # zeros and infinities do not divide
        quarters, sign, slope = 0, 1.0, 0.0 if y == 0 else 1.0
    if _libm.copysign(1.0, x) < 0:
        quarters, sign = 2 - quarters, -sign
    # A small slope skips the table, where the rest would be as large as the result.
    row = int(slope * 32.0 + 0.5) if slope > 0.125 else 0
    listed = row * 0.03125
    rest = (slope - listed) / (1.0 + slope * listed)
    square = rest * rest
    tail = rest + (rest * square * _series(_ATAN, square) + _ATAN_TAILS[row])
    head = quarters * _HALF_PI[0] + sign * _ATAN_HEADS[row]
    return _libm.copysign(head + (quarters * _HALF_PI[1] + sign * tail), y)


def _exp(head: float, tail: float) -> float:
    """It is 2 to the power of some eighths, times e to the power of a small rest."""
    if head < -746:
        return 0.0
    if head < 710:
        eighths = int(head * 11.541560327111707 + _libm.copysign(0.5, head))  # 8 / log(2)
        rest = (head - eighths * 0.125 * _LOG_2[0]) + (tail - eighths * 0.125 * _LOG_2[1])
        growth = rest + rest * rest * _series(_EXP, rest)
        root = _ROOT_HEADS[eighths & 7]
        result = _scaled(root + (root * growth + _ROOT_TAILS[eighths & 7]), eighths >> 3)
        if result != _INF:
            return result
    raise OverflowError("math range error")


def _wide_log(x: float, doublings: int) -> tuple[float, float]:
    """The logarithm of a positive, finite x that is doubled so many times, to about 66 bits.

    That number is a power of 2, times some 64ths from 1 to 2, times 1 plus a small rest.
    """
    exponent = _libm.ilogb(x)
    fraction = _scaled(x, -exponent)
    listed = (fraction + 70368744177664.0) - 70368744177664.0  # floats from 2**46 step by 1/64
    row, twos = int(listed * 64.0) - 64, exponent + doublings
    rest = (fraction - listed) / listed
    rest_head = _head(rest)
    rest_tail = ((fraction - listed) - rest_head * listed) / listed
    half_square = 0.5 * rest_head * rest_head
    large, small = twos * _LOG_2[0] + _LOG_HEADS[row], rest_head - half_square
    head = large + small
    tail = ((large - head) + small) + ((rest_head - small) - half_square)
    tail += twos * _LOG_2[1] + _LOG_TAILS[row]
    higher = rest * rest * rest * _series(_LOG, rest)
    return head, tail + (rest_tail * (1.0 - 0.5 * (rest_head + rest)) + higher)


def _log(x: float, doublings: int) -> float:
    if x <= 0:
        raise ValueError("math domain error")
    if x != x or x == _INF:
        return canonical(x)
    head, tail = _wide_log(x, doublings)
    return head + tail


def _log_of_any(x: SupportsFloat) -> float:
    """As in `math`, an integer may be too large for a float."""
    if isinstance(x, int) and (bits := x.bit_length()) > 1000:
        return _log(_libm.real(x >> (bits - 64)), bits - 64)
    return _log(_libm.real(x), 0)


def _pow(x: float, y: float) -> float:
    if y == 0 or x == 1:
        return 1.0
    if x != x or y != y:
        return _NAN
    size, sign = abs(x), 1.0
    if abs(y) == _INF:
        return 1.0 if size == 1 else _INF if (size > 1) == (y > 0) else 0.0
    if _libm.copysign(1.0, x) < 0:
        parity = _libm.fmod(abs(y), 2.0)
        if parity == 1:
            sign = -1.0
        elif parity != 0 and 0 < size < _INF:
            raise ValueError("math domain error")
    if size == 0 and y < 0:
        raise ValueError("math domain error")
    if size == 0 or size == _INF:
        return sign * (size if y > 0 else 0.0)
    if size == 1:
        return sign
    head, tail = _wide_log(size, 0)
    if abs(y * head) > 800:  # out of range either way, and y may be too large to split
        return sign * _exp(y * head, 0.0)
    log_head, y_head = _head(head), _head(y)
    return sign * _exp(y_head * log_head, (y - y_head) * log_head + y * ((head - log_head) + tail))

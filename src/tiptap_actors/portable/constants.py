"""This module derives the coefficients and the tables of `scalars` when it is imported.

It works with integers, which are exact on every platform. The coefficients are those of the Taylor
series, each rounded to the nearest float. The tables come from the same series, summed in *fixed
point*: a number x is held as the integer `x * one`, where `one` is a large power of 2.

A constant that needs more than a float's 53 bits is split into a *head* and a *tail*, whose sum it
is. The heads stop at the same bit after the point, well short of a float's precision, so that their
sums and their small multiples are exact.
"""

from math import factorial, isqrt, ldexp

_HEAD_BITS = 36
_ONE = 1 << 128
# Reducing an angle multiplies the error in pi/2 by the number of quarter turns, which can be nearly
# 2**1024. With 1,200 bits after the point, the rest still has far more good bits than a float has.
_WIDE_ONE = 1 << 1200


def _odd_power_series(numerator: int, denominator: int, sign: int, one: int) -> int:
    """Return x + sign * x**3/3 + x**5/5 + sign * x**7/7 ... in fixed point.

    x is the fraction, which must be from 0 up to but not including 1. With a `sign` of 1 the sum is
    atanh(x), and with -1 it is atan(x).
    """
    total = 0
    power = one * numerator // denominator
    term = 0
    while power:
        total += sign**term * (power // (2 * term + 1))
        power = power * numerator * numerator // (denominator * denominator)
        term += 1
    return total


def _small_atan(numerator: int, denominator: int, one: int = _ONE) -> int:
    """Return the arctangent of a fraction in fixed point. This is slow for a fraction near 1."""
    return _odd_power_series(numerator, denominator, -1, one)


def _atan(numerator: int, denominator: int) -> int:
    """Return the arctangent of a fraction from 0 to 1, in fixed point."""
    if 2 * numerator > denominator:  # atan(x) = pi/4 - atan((1 - x) / (1 + x))
        return _HALF_PI // 2 - _small_atan(denominator - numerator, denominator + numerator)
    return _small_atan(numerator, denominator)


def _log(numerator: int, denominator: int) -> int:
    """Return the logarithm of a fraction of at least 1, in fixed point."""
    # log(x) = 2 * atanh((x - 1) / (x + 1))
    return 2 * _odd_power_series(numerator - denominator, numerator + denominator, 1, _ONE)


def _power_of_2_in_eighths(eighths: int) -> int:
    """Return 2 ** (eighths / 8) in fixed point. Three square roots make an eighth root."""
    return isqrt(isqrt(isqrt(_ONE**8 << eighths)))


def _split(fixed: int, *last_bits: int, one: int = _ONE) -> list[float]:
    """Return floats whose sum is a number in fixed point, with the largest first.

    There is a float for each of `last_bits`, which stops that many bits after the point. One more
    float has the remainder.
    """
    parts = []
    remainder = fixed
    for bits in last_bits:
        part, remainder = divmod(remainder, one >> bits)
        parts.append(ldexp(part, -bits))
    return [*parts, remainder / one]


def _heads_and_tails(
    numbers: list[int], head_bits: int = _HEAD_BITS
) -> tuple[list[float], list[float]]:
    """Split each of some numbers in fixed point. Return the list of heads and that of tails."""
    pairs = [_split(number, head_bits) for number in numbers]
    return [head for head, _ in pairs], [tail for _, tail in pairs]


# Machin's formula: pi/4 = 4 * atan(1/5) - atan(1/239)
_WIDE_HALF_PI = 8 * _small_atan(1, 5, _WIDE_ONE) - 2 * _small_atan(1, 239, _WIDE_ONE)
_HALF_PI = _WIDE_HALF_PI * _ONE // _WIDE_ONE

# Eight coefficients of each series. The comment says which powers of the argument they belong to.
# `scalars` adds the lower powers by itself.
SIN = [(-1) ** n / factorial(2 * n + 1) for n in range(1, 9)]  # 3, 5 ... 17
COS = [(-1) ** n / factorial(2 * n) for n in range(1, 9)]  # 2, 4 ... 16
ATAN = [(-1) ** n / (2 * n + 1) for n in range(1, 9)]  # 3, 5 ... 17
EXP = [1 / factorial(n) for n in range(2, 10)]  # 2, 3 ... 9
LOG = [(-1) ** (n + 1) / n for n in range(3, 11)]  # 3, 4 ... 10, for log(1 + x)

HALF_PI_HEAD, HALF_PI_TAIL = _split(_HALF_PI, _HEAD_BITS)
LOG_2_HEAD, LOG_2_TAIL = _split(_log(128, 64), _HEAD_BITS)
HALF_PI_PARTS = _split(_WIDE_HALF_PI, 31, 63, 95, one=_WIDE_ONE)
"""pi/2 as four floats. The first three have at most 32 bits each."""

# Entry n of these tables is atan(n / 32), log(1 + n / 64) and 2 ** (n / 8).
ATAN_HEADS, ATAN_TAILS = _heads_and_tails([_atan(n, 32) for n in range(33)])
LOG_HEADS, LOG_TAILS = _heads_and_tails([_log(64 + n, 64) for n in range(65)])
ROOT_HEADS, ROOT_TAILS = _heads_and_tails(
    [_power_of_2_in_eighths(n) for n in range(8)],
    head_bits=52,  # these heads are not added to each other, so they can fill a float
)

MAX_EXPONENT = 600
POWERS_OF_2 = [ldexp(1, n) for n in range(-MAX_EXPONENT, MAX_EXPONENT + 1)]
"""Entry `MAX_EXPONENT + n` is 2 ** n."""


def reduce_angle_exactly(angle: float) -> tuple[int, float]:
    """Return the nearest number of quarter turns to a finite angle, modulo 4, and the rest.

    The angle and the rest are in radians, and the rest is from -pi/4 to pi/4. `scalars` calls this
    for an angle that is too large to reduce accurately with floats. It is slow, because it works
    with long integers.
    """
    numerator, denominator = angle.as_integer_ratio()
    fixed_angle = numerator * _WIDE_ONE // denominator
    eighth_turn = _WIDE_HALF_PI // 2  # adding this makes the division round to the nearest
    quarters, remainder = divmod(fixed_angle + eighth_turn, _WIDE_HALF_PI)
    return quarters % 4, (remainder - eighth_turn) / _WIDE_ONE

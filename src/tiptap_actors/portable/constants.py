"""This module derives every constant of `scalars` at import, with integers, which are exact.

The coefficients are those of the Taylor series, each rounded to the nearest float. The tables come
from the same series, summed in fixed point. A constant that needs more than a float's 53 bits is a
head and a tail. Heads end at one bit, so that their sums and small multiples are exact.
"""

from math import factorial, isqrt, ldexp

_HEAD_BITS = 36
_ONE = 1 << 128
_WIDE_ONE = 1 << 1200  # the largest float still leaves 176 bits of a quarter turn


def _odd_series(top: int, bottom: int, sign: int, one: int = _ONE) -> int:
    """atanh(top / bottom) if `sign` is 1, and atan if it is -1. `top` is 0 or more."""
    total, power, n = 0, one * top // bottom, 0
    while power:
        total += sign**n * (power // (2 * n + 1))
        power, n = power * top * top // (bottom * bottom), n + 1
    return total


def _log(top: int, bottom: int) -> int:
    return 2 * _odd_series(top - bottom, top + bottom, 1)


def _atan(top: int, bottom: int) -> int:
    if 2 * top > bottom:  # the series is slow near 1
        return _HALF_PI // 2 - _odd_series(bottom - top, bottom + top, -1)
    return _odd_series(top, bottom, -1)


def _split(fixed: int, *ends: int, one: int = _ONE) -> list[float]:
    """Floats that sum to the number. Each but the last stops so many bits after the point."""
    parts = []
    for bits in ends:
        part, fixed = divmod(fixed, one >> bits)
        parts.append(ldexp(part, -bits))
    return [*parts, fixed / one]


def _heads_and_tails(numbers: list[int], bits: int = _HEAD_BITS) -> tuple[list[float], list[float]]:
    pairs = [_split(each, bits) for each in numbers]
    return [head for head, _ in pairs], [tail for _, tail in pairs]


# Machin's formula.
_WIDE_HALF_PI = 8 * _odd_series(1, 5, -1, _WIDE_ONE) - 2 * _odd_series(1, 239, -1, _WIDE_ONE)
_HALF_PI = _WIDE_HALF_PI * _ONE // _WIDE_ONE

# Eight terms of each series. The comment says which powers of the argument they belong to.
SIN = [(-1) ** n / factorial(2 * n + 1) for n in range(1, 9)]  # 3, 5 ... 17
COS = [(-1) ** n / factorial(2 * n) for n in range(1, 9)]  # 2, 4 ... 16
ATAN = [(-1) ** n / (2 * n + 1) for n in range(1, 9)]  # 3, 5 ... 17
EXP = [1 / factorial(n) for n in range(2, 10)]  # 2, 3 ... 9
LOG = [(-1) ** (n + 1) / n for n in range(3, 11)]  # 3, 4 ... 10, for log(1 + x)

HALF_PI = _split(_HALF_PI, _HEAD_BITS)
HALF_PI_IN_FOUR = _split(_WIDE_HALF_PI, 31, 63, 95, one=_WIDE_ONE)
LOG_2 = _split(_log(128, 64), _HEAD_BITS)
ATANS = _heads_and_tails([_atan(n, 32) for n in range(33)])
LOGS = _heads_and_tails([_log(n, 64) for n in range(64, 129)])
EIGHTH_ROOTS = _heads_and_tails([isqrt(isqrt(isqrt(_ONE**8 << n))) for n in range(8)], bits=52)
POWERS_OF_2 = [ldexp(1, n) for n in range(-600, 601)]


def reduced_exactly(angle: float) -> tuple[int, float]:
    """The nearest number of quarter turns, modulo 4, and the rest, for any finite angle."""
    top, bottom = angle.as_integer_ratio()
    quarters, rest = divmod(top * _WIDE_ONE // bottom + _WIDE_HALF_PI // 2, _WIDE_HALF_PI)
    return quarters % 4, (rest - _WIDE_HALF_PI // 2) / _WIDE_ONE

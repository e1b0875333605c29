"""These are the few functions of the C library that give the same result everywhere.

Compiled modules call the C library itself, through `_libm.pxd`.
"""

from math import copysign, fmod, frexp, ldexp, sqrt
from typing import SupportsFloat

__all__ = ["copysign", "fmod", "ilogb", "sqrt", "to_float"]


def to_float(number: SupportsFloat) -> float:
    """Convert a number to a float as the functions of `math` do. `float` would also take text."""
    return ldexp(number, 0)


def ilogb(x: float) -> int:
    """Return the exponent of the highest bit of a finite number other than 0."""
    return frexp(x)[1] - 1

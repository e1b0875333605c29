# cython: cdivision=True
"""These are portable forms of the methods of pygame's `Vector2`, for any pair of numbers.

A *pair* is any object with `len` and indexing that holds two numbers. A function that returns a
pair gives it the type of its first argument: a tuple, a list, a NumPy array of floats, or a class
that is called with `x, y`. No function changes its arguments.
"""

from collections.abc import Callable
from math import inf, nan
from typing import Protocol, SupportsFloat, TypeVar, cast

from numpy import array, ndarray

from tiptap_actors.errors import short_repr
from tiptap_actors.portable import _libm, scalars


class Pair(Protocol):
    """Two numbers, such as a tuple or a `Vector2`."""

    def __len__(self) -> int: ...
    def __getitem__(self, index: int, /) -> SupportsFloat: ...


P = TypeVar("P", bound=Pair)

# The .pxd makes a C variable of each of these names.
_INF = inf
_NAN = nan
_PI = 3.141592653589793
_RADIANS_IN_DEGREE = 0.017453292519943295
_ndarray = ndarray


def length(vector: Pair) -> float:
    """Return the vector's length."""
    x, y = _read_pair(vector)
    return scalars.canonical(_length(x, y))


def distance(point: Pair, other: Pair) -> float:
    """Return the distance between two points."""
    x, y = _read_pair(point)
    to_x, to_y = _read_pair(other)
    return scalars.canonical(_length(to_x - x, to_y - y))


def normalize(vector: P) -> P:
    """Return the vector scaled to a length of 1. Raises ValueError if its length is 0."""
    x, y = _read_pair(vector)
    size = _length(x, y)
    if size == 0:
        raise ValueError("cannot normalize a vector of length 0")
    return _pair_like(vector, x / size, y / size)


def rotate(vector: P, degrees: SupportsFloat) -> P:
    """Return the vector turned from the x axis towards the y axis. Right angles are exact."""
    x, y = _read_pair(vector)
    angle = _libm.to_float(degrees)
    if not abs(angle) < _INF:  # it is infinite, or NaN
        return _pair_like(vector, _NAN, _NAN)

    # Reducing the angle in degrees is exact, and leaves a rest of 0 for a right angle.
    size = _libm.fmod(abs(angle), 360.0)
    quarters = int(size / 90.0 + 0.5)
    rest = (size - quarters * 90.0) * _RADIANS_IN_DEGREE
    sine = _libm.copysign(1.0, angle) * scalars.sine_of_reduced(quarters, rest, 0.0)
    cosine = scalars.sine_of_reduced(quarters + 1, rest, 0.0)

    # Adding 0 turns -0.0 into 0.0, whose angle is the one that a reader expects.
    return _pair_like(vector, x * cosine - y * sine + 0.0, x * sine + y * cosine + 0.0)


def angle_to(vector: Pair, other: Pair) -> float:
    """Return the degrees, from -360 to 360, that `rotate` needs to align vector with other."""
    x, y = _read_pair(vector)
    to_x, to_y = _read_pair(other)
    radians = scalars.angle_of_point(to_x, to_y) - scalars.angle_of_point(x, y)
    return scalars.canonical(radians * 180.0 / _PI)


def lerp(point: P, other: Pair, share: SupportsFloat) -> P:
    """Return the point that lies `share` of the way from `point` to `other`.

    Raises ValueError if the share is outside 0 to 1.
    """
    x, y = _read_pair(point)
    to_x, to_y = _read_pair(other)
    part = _libm.to_float(share)
    if part < 0 or part > 1:
        raise ValueError(f"share must be from 0 to 1, not {part}")
    # A share of 1 gives exactly `other` in this form. `x + (to_x - x) * part` might not.
    return _pair_like(point, x * (1.0 - part) + to_x * part, y * (1.0 - part) + to_y * part)


def move_towards(point: P, target: Pair, max_distance: SupportsFloat) -> P:
    """Return the point moved by `max_distance` towards the target, but not past the target.

    A negative distance moves it away.
    """
    x, y = _read_pair(point)
    to_x, to_y = _read_pair(target)
    step = _libm.to_float(max_distance)
    gap = _length(to_x - x, to_y - y)
    # A step of 0 must stay put even if the target is infinite, where the last line gives NaN.
    if step == 0 or gap == 0:
        return _pair_like(point, x, y)
    if gap <= step:
        return _pair_like(point, to_x, to_y)
    return _pair_like(point, x + (to_x - x) * (step / gap), y + (to_y - y) * (step / gap))


def dot(vector: Pair, other: Pair) -> float:
    """Return the dot product of two vectors."""
    x, y = _read_pair(vector)
    other_x, other_y = _read_pair(other)
    return scalars.canonical(x * other_x + y * other_y)


def scale_to_length(vector: P, new_length: SupportsFloat) -> P:
    """Return the vector scaled to `new_length`. Raises ValueError if its own length is 0."""
    x, y = _read_pair(vector)
    wanted = _libm.to_float(new_length)
    size = _length(x, y)
    if size == 0:
        raise ValueError("cannot scale a vector of length 0")
    return _pair_like(vector, x / size * wanted, y / size * wanted)


def clamp_magnitude(vector: P, limit: SupportsFloat, upper_limit: SupportsFloat | None = None) -> P:
    """Return the vector, scaled if its length is out of bounds.

    With one limit, that is the greatest length. With two, they are the least and the greatest.
    Raises ValueError if a limit is negative, if the two are out of order, or if a vector of length
    0 would have to grow.
    """
    x, y = _read_pair(vector)
    if upper_limit is None:
        least = 0.0
        most = _libm.to_float(limit)
    else:
        least = _libm.to_float(limit)
        most = _libm.to_float(upper_limit)
    if least < 0 or most < least:
        raise ValueError(f"cannot clamp a length between {least} and {most}")

    size = _length(x, y)
    if size > most:
        return scale_to_length(vector, most)
    if size < least:
        return scale_to_length(vector, least)
    return _pair_like(vector, x, y)


def reflect(vector: P, normal: Pair) -> P:
    """Return the vector after it bounces off a surface with this normal.

    The normal may have any length but 0, which raises ValueError.
    """
    x, y = _read_pair(vector)
    normal_x, normal_y = _read_pair(normal)
    size = _length(normal_x, normal_y)
    if size == 0:
        raise ValueError("cannot reflect on a normal of length 0")

    unit_x = normal_x / size
    unit_y = normal_y / size
    twice_along = 2.0 * (x * unit_x + y * unit_y)  # twice the vector's part along the normal
    return _pair_like(vector, x - twice_along * unit_x, y - twice_along * unit_y)


def as_polar(vector: Pair) -> tuple[float, float]:
    """Return the vector's length, and its angle from the x axis in degrees, from -180 to 180."""
    return length(vector), angle_to((1.0, 0.0), vector)


def from_polar(polar: P) -> P:
    """Return the vector that has this `(length, degrees)`. Right angles are exact."""
    size, degrees = _read_pair(polar)
    x, y = rotate((size, 0.0), degrees)
    return _pair_like(polar, x, y)


def _length(x: float, y: float) -> float:
    return _libm.sqrt(x * x + y * y)


def _read_pair(pair: Pair) -> tuple[float, float]:
    """Return a pair's two numbers as floats. Raises ValueError if it has more or fewer."""
    if len(pair) != 2:
        raise ValueError(f"expected a pair of numbers, not {short_repr(pair)}")
    return _libm.to_float(pair[0]), _libm.to_float(pair[1])


def _pair_like(example: P, x: float, y: float) -> P:
    """Return x and y in a new pair of the same type as the example."""
    pair = (scalars.canonical(x), scalars.canonical(y))
    pair_type: Callable[..., P] = type(example)
    # A list or a tuple is made from a sequence, unless it is a named tuple.
    if isinstance(example, (list, tuple)) and (
        pair_type is tuple or not hasattr(example, "_fields")
    ):
        return pair_type(pair)
    if isinstance(example, _ndarray):
        dtype = example.dtype if example.dtype.kind == "f" else float  # integers would truncate
        return cast(P, array(pair, dtype))
    return pair_type(*pair)

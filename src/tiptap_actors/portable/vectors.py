# cython: cdivision=True
"""These are portable forms of the methods of pygame's `Vector2`, for any pair of numbers.

A pair is any two numbers with `len` and indexing. One that they return has the type of their first
argument: a tuple, a list, a NumPy array of floats, or a class that is called with `x, y`.
"""

from collections.abc import Callable
from math import inf, nan
from typing import Protocol, SupportsFloat, TypeVar, cast

from numpy import array, ndarray

from tiptap_actors.errors import short_repr
from tiptap_actors.portable import _libm, scalars


class Pair(Protocol):
    def __len__(self) -> int: ...
    def __getitem__(self, index: int, /) -> SupportsFloat: ...


P = TypeVar("P", bound=Pair)
_INF, _NAN, _ndarray = inf, nan, ndarray


def length(vector: Pair) -> float:
    """The vector's length."""
    x, y = _numbers(vector)
    return scalars.canonical(_length(x, y))


def distance(point: Pair, other: Pair) -> float:
    """The distance between two points."""
    x, y = _numbers(point)
    to_x, to_y = _numbers(other)
    return scalars.canonical(_length(to_x - x, to_y - y))


def normalize(vector: P) -> P:
    """The vector of length 1 with the same direction. Raises ValueError if the length is 0."""
    x, y = _numbers(vector)
    size = _length(x, y)
    if size == 0:
        raise ValueError("cannot normalize a vector of length 0")
    return _like(vector, x / size, y / size)


def rotate(vector: P, degrees: SupportsFloat) -> P:
    """The vector turned from the x axis towards the y axis. Right angles are exact."""
    x, y = _numbers(vector)
    angle = _libm.real(degrees)
    if not abs(angle) < _INF:
        return _like(vector, _NAN, _NAN)
    size = _libm.fmod(abs(angle), 360.0)
    quarters = int(size / 90.0 + 0.5)
    rest = (size - quarters * 90.0) * 0.017453292519943295  # pi / 180
    sine = _libm.copysign(1.0, angle) * scalars.sine_of(quarters, rest, 0.0)
    cosine = scalars.sine_of(quarters + 1, rest, 0.0)
    # Adding 0 turns -0.0 into 0.0, whose angle is the one that a reader expects.
    return _like(vector, x * cosine - y * sine + 0.0, x * sine + y * cosine + 0.0)


def angle_to(vector: Pair, other: Pair) -> float:
    """The degrees that `rotate` needs to point the vector along the other, from -360 to 360."""
    x, y = _numbers(vector)
    to_x, to_y = _numbers(other)
    radians = scalars.angle_of(to_x, to_y) - scalars.angle_of(x, y)
    return scalars.canonical(radians * 180.0 / 3.141592653589793)


def lerp(point: P, other: Pair, share: SupportsFloat) -> P:
    """The point that share of the way to the other. Raises ValueError outside 0 to 1."""
    x, y = _numbers(point)
    to_x, to_y = _numbers(other)
    part = _libm.real(share)
    if part < 0 or part > 1:
        raise ValueError(f"share must be from 0 to 1, not {part}")
    return _like(point, x * (1.0 - part) + to_x * part, y * (1.0 - part) + to_y * part)


def move_towards(point: P, target: Pair, max_distance: SupportsFloat) -> P:
    """The point moved that far towards the target, and not past it. A negative one moves away."""
    x, y = _numbers(point)
    to_x, to_y = _numbers(target)
    step, gap = _libm.real(max_distance), _length(to_x - x, to_y - y)
    if step == 0 or gap == 0:
        return _like(point, x, y)
    if gap <= step:
        return _like(point, to_x, to_y)
    return _like(point, x + (to_x - x) * (step / gap), y + (to_y - y) * (step / gap))


def dot(vector: Pair, other: Pair) -> float:
    """The dot product of two vectors."""
    x, y = _numbers(vector)
    other_x, other_y = _numbers(other)
    return scalars.canonical(x * other_x + y * other_y)


def scale_to_length(vector: P, new_length: SupportsFloat) -> P:
    """A new vector of that length with the same direction. Raises ValueError if it has none."""
    x, y = _numbers(vector)
    wanted = _libm.real(new_length)
    size = _length(x, y)
    if size == 0:
        raise ValueError("cannot scale a vector of length 0")
    return _like(vector, x / size * wanted, y / size * wanted)


def clamp_magnitude(vector: P, limit: SupportsFloat, upper_limit: SupportsFloat | None = None) -> P:
    """The vector, scaled if its length is out of bounds. Give the most, or the least and the most.

    Raises ValueError unless 0 <= least <= most, and if a vector of length 0 would have to grow.
    """
    x, y = _numbers(vector)
    least = 0.0 if upper_limit is None else _libm.real(limit)
    most = _libm.real(limit if upper_limit is None else upper_limit)
    if least < 0 or most < least:
        raise ValueError(f"cannot clamp a length between {least} and {most}")
    size = _length(x, y)
    if size > most:
        return scale_to_length(vector, most)
    if size < least:
        return scale_to_length(vector, least)
    return _like(vector, x, y)


def reflect(vector: P, normal: Pair) -> P:
    """The vector after it bounces off a surface with this normal, which may have any length.

    Raises ValueError if the normal's length is 0.
    """
    x, y = _numbers(vector)
    normal_x, normal_y = _numbers(normal)
    size = _length(normal_x, normal_y)
    if size == 0:
        raise ValueError("cannot reflect on a normal of length 0")
    unit_x = normal_x / size
    unit_y = normal_y / size
    twice_along = 2.0 * (x * unit_x + y * unit_y)
    return _like(vector, x - twice_along * unit_x, y - twice_along * unit_y)


def as_polar(vector: Pair) -> tuple[float, float]:
    """The vector's length, and its angle from the x axis in degrees, from -180 to 180."""
    return length(vector), angle_to((1.0, 0.0), vector)


def from_polar(polar: P) -> P:
    """The vector that has this `(length, degrees)`. Right angles are exact."""
    size, degrees = _numbers(polar)
    x, y = rotate((size, 0.0), degrees)
    return _like(polar, x, y)


def _length(x: float, y: float) -> float:
    return _libm.sqrt(x * x + y * y)


def _numbers(pair: Pair) -> tuple[float, float]:
    if len(pair) != 2:
        raise ValueError(f"expected a pair of numbers, not {short_repr(pair)}")
    return _libm.real(pair[0]), _libm.real(pair[1])


def _like(given: P, x: float, y: float) -> P:
    pair = scalars.canonical(x), scalars.canonical(y)
    make: Callable[..., P] = type(given)
    if isinstance(given, (list, tuple)) and (make is tuple or not hasattr(given, "_fields")):
        return make(pair)
    if isinstance(given, _ndarray):
        return cast(P, array(pair, given.dtype if given.dtype.kind == "f" else float))
    return make(*pair)

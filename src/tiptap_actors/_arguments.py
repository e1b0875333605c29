"""These classes say what each argument of a call may be, and raise when it is something else.

An instance of `Range`, or of a subclass, stands for one sort of argument, such as a team or the
name of a resource. It turns what the caller gave into the integer that the kernel takes. For a
batch, it also tests whole arrays. Every `name` parameter is what a message calls the argument.
The kernel takes only integers, so an argument of None becomes its constant NONE, which is -1.

Arguments arrive as Python objects and become C integers only here. A C parameter would take 1.5 as
1, and the compiled and uncompiled builds would differ.
"""

import operator
import sys
from typing import Any

import numpy as np

from tiptap_actors import _arrays, _kernel
from tiptap_actors._names import describe_choices, normalize_name
from tiptap_actors.errors import short_repr

# The .pxd makes these C globals, which spares each call a look-up in a module.
_ndarray = np.ndarray
_int64 = np.int64
_index = operator.index
_INT64_DTYPE = np.dtype(np.int64)
_NUMPY_TYPES = np.generic, np.ndarray
_NO_NAME = object()  # no argument is this object
# These are refused even if they have an `__index__`. `type` is here because a class, such as `int`
# itself, has the `__index__` of its instances as an attribute.
_NOT_INTEGERS = bool, np.bool_, np.ndarray, type


def check_integer(value: Any, name: str) -> int:
    """Return a Python integer, a NumPy integer or anything else with `__index__` as a Python int.

    The integer may be of any size, or be held in an array of no dimensions. Raise TypeError for
    anything else, which includes a bool and an array of one or more dimensions.
    """
    if type(value) is int:
        return value
    if type(value) is _int64:  # as ids are when they come out of an array
        return _index(value)
    if isinstance(value, _ndarray) and value.ndim == 0:
        value = value[()]  # the array's only element
    if isinstance(value, _NOT_INTEGERS) or not hasattr(value, "__index__"):
        raise TypeError(
            f"{name} is {short_repr(value)}; it must be an integer, not {type(value).__name__}"
        )
    return _index(value)


def _to_c_integer(value: Any, name: str) -> int:
    """Return an integer argument as a C integer, or -1 if it is negative or too large for that.

    No range that uses this allows -1. It never returns -2, by which compiled code signals an error.
    """
    exact = value if type(value) is int else check_integer(value, name)
    return max(_arrays.as_c_integer(exact), -1)


class Range:
    """The integers from `low` to `high`.

    A number outside them raises `error`, with `advice` at the end of the message.
    """

    def __init__(
        self, low: int, high: int, error: type[Exception] = ValueError, advice: str = ""
    ) -> None:
        self.low = low
        self.high = high
        self.error = error
        self.advice = advice

    def number(self, value: object, name: str) -> int:
        """Return a single argument as the kernel takes it, or raise if it is not allowed."""
        number = _to_c_integer(value, name)
        if self.low <= number <= self.high:
            return number
        raise self.range_error(value, name)

    def range_error(self, value: object, name: str) -> Exception:
        """Return the exception to raise for a value that is out of range."""
        allowed = f"it must be {self.low} to {self.high}{self.advice}"
        return self.error(f"{name} is {short_repr(value)}; {allowed}")

    def check_type(self, dtype: "np.dtype[Any]", name: str) -> None:
        """Raise if NumPy integers of this type will not do, whatever their values."""

    def allows_all(self, argument: _kernel.Argument) -> bool:
        """Return whether every element of a batch's argument is allowed."""
        return argument.all_within(self.low, self.high)


class RangeOrNone(Range):
    """A range that also allows None, which becomes the kernel's NONE."""

    def number(self, value: object, name: str) -> int:
        return _kernel.NONE if value is None else Range.number(self, value, name)


class Values(Range):
    """Levels, amounts or tick counts, up to the rules' limit."""

    def range_error(self, value: object, name: str) -> Exception:
        """Return the exception, with advice if 32-bit rules would allow the value."""
        error = Range.range_error(self, value, name)
        if self.high < _to_c_integer(value, name) <= _kernel.WIDE_LIMIT:
            return ValueError(f"{error}; for larger numbers, put bits = 32 in the rules")
        return error


class ValuesOrNone(Values):
    """Values that also allow None, which becomes the kernel's NONE."""

    def number(self, value: object, name: str) -> int:
        return _kernel.NONE if value is None else Range.number(self, value, name)


class StatOrNone(Range):
    """A stat's base, or None. A base may be -1, so None becomes the number just below `low`."""

    def number(self, value: object, name: str) -> int:
        if value is None:
            return self.low - 1

        # `as_c_integer` gives -1 for whatever it cannot convert, so a real -1 is checked below too.
        number = _arrays.as_c_integer(value)
        if number != -1 and self.low <= number <= self.high:
            return number

        exact = check_integer(value, name)
        if self.low <= exact <= self.high:
            return exact
        raise self.range_error(value, name)


class Ids(Range):
    """WORLD, and whatever could be an id in a roster whose last row is `high`.

    A stale id is allowed, since a game cannot always know that an actor has gone.
    """

    def number(self, value: object, name: str) -> int:
        if type(value) is not int and isinstance(value, _NUMPY_TYPES):
            self.check_type(value.dtype, name)
        number = _to_c_integer(value, name)
        if _kernel.id_fault(number, self.high + 1) >= 0:
            return number
        raise self.range_error(value, name)

    def check_type(self, dtype: "np.dtype[Any]", name: str) -> None:
        """Raise TypeError for integers of fewer than 64 bits.

        An id has its row in the low 24 bits. Above them, it counts the actors that the row has
        held. So the first ids fit in 32 bits, and the game would seem to work until a row's 128th
        actor with int32, or its 256th with uint32.
        """
        if dtype is _INT64_DTYPE:
            return
        if dtype.kind in "iu" and dtype.itemsize < _INT64_DTYPE.itemsize:
            raise TypeError(f"{name} is of type {dtype}; ids need 64 bits, so keep them as int64")

    def range_error(self, value: object, name: str) -> Exception:
        return IndexError(
            f"{name} is {short_repr(value)}, which cannot be an id in a roster of "
            f"{self.high + 1} rows; pass what spawn() returned, not a row"
        )

    def allows_all(self, argument: _kernel.Argument) -> bool:
        return _kernel.all_ids(argument, self.high + 1)


class IdsOrNone(Ids):
    """Ids that also allow None, which becomes the kernel's NONE."""

    def number(self, value: object, name: str) -> int:
        return _kernel.NONE if value is None else Ids.number(self, value, name)


class Choice(Range):
    """One of some names, such as a game's resources, given as the name or as its position.

    `numbers` has each name's position. `first`, `second` and `third` repeat the first three names,
    for a quicker test.
    """

    def __init__(self, names: tuple[str, ...]) -> None:
        Range.__init__(self, 0, len(names) - 1, IndexError, ", or a name")
        self.names = tuple([sys.intern(name) for name in names])
        self.numbers = {name: number for number, name in enumerate(self.names)}
        padded_names = (*self.names, _NO_NAME, _NO_NAME, _NO_NAME)
        self.first, self.second, self.third = padded_names[:3]

    def number(self, value: object, name: str) -> int:
        # The names are interned, so a literal in the caller's code is the very same object. Testing
        # for that, in place of a look-up, takes a quarter off a call such as `roster.level`.
        if value is self.first:
            return 0
        if value is self.second:
            return 1
        if value is self.third:
            return 2
        return self._look_up(value, name)

    def _look_up(self, value: object, name: str) -> int:
        """Return the position of any name, or check a position that was given as a number.

        Raise KeyError for an unknown name, IndexError for a bad position, or else TypeError.
        """
        if not self.names:
            error = KeyError if isinstance(value, str) else IndexError
            raise error(f"{name} is {short_repr(value)}, but the rules have none")

        if not isinstance(value, str):
            if not hasattr(value, "__index__"):
                raise TypeError(f"{name} is {short_repr(value)}; it must be an integer or a name")
            return Range.number(self, value, name)

        position = self.numbers.get(value)
        if position is None:
            position = self.numbers.get(normalize_name(value))
        if position is None:
            raise KeyError(f"{name} is {short_repr(value)}; {describe_choices(value, self.names)}")
        return position


class ChoiceOrNone(Choice):
    """A choice that also allows None, which becomes the kernel's NONE."""

    def number(self, value: object, name: str) -> int:
        return _kernel.NONE if value is None else Choice.number(self, value, name)


# The ranges that are the same under all rules.
AMOUNTS = Range(0, 65535)  # a level or an amount of the counters
TEAMS = Range(0, _kernel.TEAM_MASK)
TEAMS_OR_NONE = RangeOrNone(0, _kernel.TEAM_MASK)
HITS = Range(0, _kernel.MAX_HIT)  # the amount of a hit
STACKS = Range(1, _kernel.MAX_STACKS)  # how many stacks to apply
# How many stacks to remove, from any number of instances
STACKS_OR_NONE = RangeOrNone(1, _kernel.MAX_STACKS_TO_REMOVE)
BASES = StatOrNone(-_kernel.MAX_STAT - 1, _kernel.MAX_STAT)  # the base of a stat

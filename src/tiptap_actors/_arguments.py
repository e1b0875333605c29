"""These classes say what each argument of a call may be, and raise when it is something else.

Arguments arrive as Python objects and become C integers only here: a C parameter would take 1.5
as 1, and the two builds would differ.
"""

import operator
import sys
from typing import Any

import numpy as np

from tiptap_actors import _arrays, _kernel
from tiptap_actors._names import choices, composed
from tiptap_actors.errors import short_repr

_ndarray, _index = np.ndarray, operator.index
_NUMPY, _INT64, _int64 = (np.generic, np.ndarray), np.dtype(np.int64), np.int64
_NO_NAME = object()
_NOT_INTEGERS = bool, np.bool_, np.ndarray, type  # though they have an __index__


def integer(value: Any, name: str) -> int:
    """The value as a Python int, of any size."""
    if type(value) is int:
        return value
    if type(value) is _int64:  # as ids are when they come out of an array
        return _index(value)
    if isinstance(value, _ndarray) and value.ndim == 0:
        value = value[()]
    if isinstance(value, _NOT_INTEGERS) or not hasattr(value, "__index__"):
        raise TypeError(
            f"{name} is {short_repr(value)}; it must be an integer, not {type(value).__name__}"
        )
    return _index(value)


def _narrow(value: Any, name: str) -> int:
    """The value as a C integer. One too large for that becomes -1, which no argument may be."""
    return max(_arrays.narrowed(value if type(value) is int else integer(value, name)), -1)


class Range:
    """The integers from `low` to `high`."""

    def __init__(
        self, low: int, high: int, error: type[Exception] = ValueError, advice: str = ""
    ) -> None:
        self.low, self.high, self.error, self.advice = low, high, error, advice

    def number(self, value: object, name: str) -> int:
        """The value, checked. `name` is what a message calls it."""
        number = _narrow(value, name)
        if self.low <= number <= self.high:
            return number
        raise self.refusal(value, name)

    def refusal(self, value: object, name: str) -> Exception:
        limit = f"it must be {self.low} to {self.high}{self.advice}"
        return self.error(f"{name} is {short_repr(value)}; {limit}")

    def check_type(self, dtype: "np.dtype[Any]", name: str) -> None:
        """Raises if NumPy integers of this type will not do, whatever their values."""

    def holds(self, argument: _kernel.Argument) -> bool:
        return argument.all_within(self.low, self.high)


class RangeOrNone(Range):
    """A range, or None, which the kernel knows as NONE."""

    def number(self, value: object, name: str) -> int:
        return _kernel.NONE if value is None else Range.number(self, value, name)


class Values(Range):
    """Levels, amounts or tick counts, up to the rules' limit."""

    def refusal(self, value: object, name: str) -> Exception:
        error = Range.refusal(self, value, name)
        if self.high < _narrow(value, name) <= _kernel.WIDE_LIMIT:
            return ValueError(f"{error}; for larger numbers, put bits = 32 in the rules")
        return error


class ValuesOrNone(Values):
    def number(self, value: object, name: str) -> int:
        return _kernel.NONE if value is None else Range.number(self, value, name)


class StatOrNone(Range):
    """A stat's base, which may be negative. The kernel knows None as a number below them all."""

    def number(self, value: object, name: str) -> int:
        if value is None:
            return self.low - 1
        number = _arrays.narrowed(value)
        if number != -1 and self.low <= number <= self.high:
            return number
        exact = integer(value, name)
        if self.low <= exact <= self.high:
            return exact
        raise self.refusal(value, name)


class Ids(Range):
    """Whatever could be an id in a roster whose rows are `low` to `high`, and WORLD."""

    def number(self, value: object, name: str) -> int:
        if type(value) is not int and isinstance(value, _NUMPY):
            self.check_type(value.dtype, name)
        number = _narrow(value, name)
        if _kernel.id_fault(number, self.high + 1) >= 0:
            return number
        raise self.refusal(value, name)

    def check_type(self, dtype: "np.dtype[Any]", name: str) -> None:
        # The first ids fit in 32 bits, so the game would seem to work until a row's 256th actor.
        if dtype is not _INT64 and dtype.kind in "iu" and dtype.itemsize < _INT64.itemsize:
            raise TypeError(f"{name} is of type {dtype}; ids need 64 bits, so keep them as int64")

    def refusal(self, value: object, name: str) -> Exception:
        return IndexError(
            f"{name} is {short_repr(value)}, which cannot be an id in a roster of "
            f"{self.high + 1} rows; pass what spawn() returned, not a row"
        )

    def holds(self, argument: _kernel.Argument) -> bool:
        return _kernel.all_ids(argument, self.high + 1)


class IdsOrNone(Ids):
    def number(self, value: object, name: str) -> int:
        return _kernel.NONE if value is None else Ids.number(self, value, name)


class Choice(Range):
    """One of some names, given as the name or as its position."""

    def __init__(self, names: tuple[str, ...]) -> None:
        Range.__init__(self, 0, len(names) - 1, IndexError, ", or a name")
        self.names = tuple([sys.intern(name) for name in names])
        self.numbers = {name: number for number, name in enumerate(self.names)}
        self.first, self.second, self.third = (*self.names, _NO_NAME, _NO_NAME, _NO_NAME)[:3]

    def number(self, value: object, name: str) -> int:
        # A literal in the caller's code is this very string, and comparing beats hashing.
        if value is self.first:
            return 0
        if value is self.second:
            return 1
        if value is self.third:
            return 2
        return self._looked_up(value, name)

    def _looked_up(self, value: object, name: str) -> int:
        if not self.names:
            error = KeyError if isinstance(value, str) else IndexError
            raise error(f"{name} is {short_repr(value)}, but the rules have none")
        if not isinstance(value, str):
            if not hasattr(value, "__index__"):
                raise TypeError(f"{name} is {short_repr(value)}; it must be an integer or a name")
            return Range.number(self, value, name)
        found = self.numbers.get(value)
        if found is None:
            found = self.numbers.get(composed(value))
        if found is None:
            raise KeyError(f"{name} is {short_repr(value)}; {choices(value, self.names)}")
        return found


class ChoiceOrNone(Choice):
    def number(self, value: object, name: str) -> int:
        return _kernel.NONE if value is None else Choice.number(self, value, name)


AMOUNTS = Range(0, 65535)  # of the counters
TEAMS = Range(0, 255)
HITS = Range(0, _kernel.MAX_HIT)
STACKS = Range(1, 255)
STACKS_OR_NONE = RangeOrNone(1, 65535)
BASES = StatOrNone(-(2**31), 2**31 - 1)
TEAMS_OR_NONE = RangeOrNone(0, 255)

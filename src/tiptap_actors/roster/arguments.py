"""This module checks a batch's arguments, and turns them into flat int64 arrays of one shape."""

import enum
from array import array
from collections.abc import Iterable, Sequence
from typing import Any, Final

import numpy as np
from numpy.typing import NDArray

from tiptap_actors import _arguments, _arrays, _kernel
from tiptap_actors.errors import short_repr

_arrays.import_numpy()


class EveryRow(enum.Enum):
    EVERY_ROW = 0

    def __repr__(self) -> str:
        return self.name


EVERY_ROW: Final = EveryRow.EVERY_ROW
"""Stands for `roster.ids()` in any batch form, with no ids to check or look up."""

_every_row = EVERY_ROW
_ndarray, _INT64 = np.ndarray, np.dtype(np.int64)
_empty, _NO_BYTES = np.empty, np.dtype([])
_ONE = np.zeros(1)  # scalars alone make a batch of one


class Call:
    """The arguments of one batch, given in order. Once all are added, it is settled."""

    rows: _kernel.Rows
    _last: "_kernel.Argument | None"  # of the arrays
    count: int  # how many single calls the batch stands for
    shaped: Any  # an array of the results' shape; None while all arguments are scalars

    def add(self, allowed: _arguments.Range, value: Any, name: str) -> _kernel.Argument:
        argument = self.add_unchecked(allowed, value, name)
        check(allowed, argument)
        return argument

    def add_unchecked(self, allowed: _arguments.Range, value: Any, name: str) -> _kernel.Argument:
        """A plain int64 array is used as it is, and its numbers may still be out of range."""
        if value is None or type(value) is int or type(value) is str:
            return of_number(allowed.number(value, name))
        if _arrays.is_plain(value) and _arrays.is_int64(value) and _arrays.dimensions(value):
            return self._add_array(value, name, False)
        if value is _every_row and isinstance(allowed, _arguments.Ids):
            return self._add_array(every_id(self.rows), name, True)
        value = _numbers(allowed, value, name)
        if type(value) is int:
            return of_number(value)
        return self._add_array(value, name, True)

    def _add_array(self, value: NDArray[Any], name: str, is_checked: bool) -> _kernel.Argument:
        self.add_shape(value, name)
        argument = _kernel.Argument.__new__(_kernel.Argument)
        argument.name, argument.is_checked, argument.previous = name, is_checked, self._last
        argument.hold_array(value)
        self._last = argument
        return argument

    def add_every_row(self, name: str) -> None:
        """Counts an argument of one id a row, without making it."""
        self.add_shape(self.rows.row_shaped, name)

    def add_shape(self, value: NDArray[Any], name: str) -> None:
        """Takes an array's shape into account."""
        if self.shaped is None:
            self.shaped = value
        elif not _arrays.same_shape(self.shaped, value):
            self.shaped = _empty(_broadcast(self.shaped.shape, value.shape, name), _NO_BYTES)

    def settle(self) -> None:
        """Sets `shaped` and `count`, and gives every array that many numbers."""
        if self.shaped is None:
            self.shaped = _ONE
        self.count = _arrays.size(self.shaped)
        argument = self._last
        while argument is not None:
            if argument.length != self.count:
                spread = _arrays.new_like(self.shaped, _INT64)
                _arrays.copy_into(spread, argument.array)
                argument.hold_array(spread)
            argument = argument.previous

    def new_result(self, dtype: "np.dtype[Any]") -> NDArray[Any]:
        """Settles the call, and gives an array to fill."""
        self.settle()
        return _arrays.new_like(self.shaped, dtype)


def new_call(rows: _kernel.Rows) -> Call:
    if rows is None:  # compiled, after `__new__` alone
        raise AttributeError("this Roster's __init__ has not run")
    call = Call.__new__(Call)
    call.rows, call._last, call.shaped = rows, None, None
    return call


def of_number(number: int) -> _kernel.Argument:
    """A checked number for every position."""
    if number == _kernel.NONE:
        return _NONE
    return _ZERO if number == 0 else _new_number(number)


def _new_number(number: int) -> _kernel.Argument:
    argument = _kernel.Argument.__new__(_kernel.Argument)
    argument.is_checked = True
    argument.hold_number(number)
    return argument


_NONE, _ZERO = _new_number(_kernel.NONE), _new_number(0)  # what most defaults come to


def every_id(rows: _kernel.Rows) -> NDArray[np.int64]:
    _kernel.wait_for(rows)  # before the capacity is read
    ids = _arrays.new_int64(rows.capacity)
    _kernel.id_of_each_row(rows, _arrays.i64s(ids))
    return ids


def check(allowed: _arguments.Range, argument: _kernel.Argument) -> None:
    """Raises what a single call would for the first bad element."""
    if not argument.is_checked and not allowed.holds(argument):
        shape = argument.array.shape
        _each(allowed, argument.array.reshape(-1).tolist(), shape, argument.name)
    argument.is_checked = True


def place(position: int, shape: tuple[int, ...]) -> str:
    """A flat position as the caller would index it."""
    return str([int(index) for index in np.unravel_index(position, shape)])


def _broadcast(so_far: tuple[int, ...], shape: tuple[int, ...], name: str) -> tuple[int, ...]:
    if len(so_far) == len(shape) == 1:
        raise ValueError(
            f"{name} has length {shape[0]}; it must be {so_far[0]}, like the arguments before it"
        )
    pairs = list(zip(shape, so_far, strict=False))
    if len(so_far) != len(shape):
        problem = "; it must have as many dimensions as"
    elif any(1 != ours != theirs != 1 for ours, theirs in pairs):
        problem = ", which does not broadcast with"
    else:
        return tuple([theirs if ours == 1 else ours for ours, theirs in pairs])
    raise ValueError(f"{name} has shape {shape}{problem} those before it, {so_far}")


def _numbers(allowed: _arguments.Range, value: Any, name: str) -> Any:
    """An int or a plain array of int64, checked."""
    if isinstance(value, (str, np.generic)):
        return allowed.number(value, name)
    if not (isinstance(value, (memoryview, array)) or hasattr(value, "__array__")):
        if isinstance(value, Sequence):
            return _of_sequence(allowed, value, name)
        if isinstance(value, Iterable):
            kinds = f"an integer, a sequence or an array, not {type(value).__name__}"
            raise TypeError(f"{name} is {short_repr(value)}; it must be {kinds}")
        return allowed.number(value, name)
    value = np.asanyarray(value)
    if value.ndim == 0:
        return allowed.number(value[()], name)
    if value.dtype.kind not in "iu" or (type(value) is not _ndarray and np.ma.is_masked(value)):
        return _each(allowed, value.flat, value.shape, name)
    allowed.check_type(value.dtype, name)
    numbers = np.array(value, _INT64, order="C")
    argument = _kernel.Argument.__new__(_kernel.Argument)
    argument.hold_array(numbers)
    has_wrapped = allowed.low < 0 and value.dtype.kind == "u" and numbers.min(initial=0) < 0
    if has_wrapped or not allowed.holds(argument):  # as given, since a large uint64 wraps round
        _each(allowed, value.reshape(-1).tolist(), value.shape, name)
    return numbers


def _of_sequence(allowed: _arguments.Range, values: Any, name: str) -> NDArray[np.int64]:
    items = tuple(values)  # an element's __index__ could resize a list
    if not items or type(items[0]) is int or not _is_nested(items[0]):
        return _each(allowed, items, (len(items),), name)
    for item in items:
        if isinstance(item, _ndarray):
            allowed.check_type(item.dtype, name)
    nested = np.array(items, object)
    return _each(allowed, nested.flat, nested.shape, name)


def _is_nested(item: object) -> bool:
    return isinstance(item, (list, tuple)) or (isinstance(item, _ndarray) and item.ndim > 0)


def _each(
    allowed: _arguments.Range, values: Any, shape: tuple[int, ...], name: str
) -> NDArray[np.int64]:
    items = tuple(values)
    converted = _arrays.new_int64(len(items))
    numbers = _arrays.i64s(converted)
    position = 0
    try:
        for position in range(len(items)):
            numbers[position] = allowed.number(items[position], name)
    except (TypeError, ValueError, LookupError) as error:
        message = error.args[0] if error.args else None
        if isinstance(message, str) and message.startswith(f"{name} is "):
            error.args = (f"{name}{place(position, shape)}{message.removeprefix(name)}",)
        raise
    return converted if len(shape) == 1 else converted.reshape(shape)

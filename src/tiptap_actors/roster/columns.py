"""Turns a batch's arguments into checked columns of one length."""

from array import array
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from tiptap_actors import _arguments, _kernel
from tiptap_actors.errors import shown

_ndarray, _INT64 = np.ndarray, np.dtype(np.int64)
_ONE_ZERO = array("q", [0])


def zeros(length: int) -> "array[int]":
    return _ONE_ZERO * length


def checked(allowed: _arguments.Range, value: Any, name: str) -> _kernel.Column:
    numbers = _numbers(allowed, value, name)
    column = _column(numbers)
    if type(numbers) is _ndarray:
        check(allowed, column, name)
    return column


def unchecked(allowed: _arguments.Range, value: Any, name: str) -> _kernel.Column:
    """A column whose numbers may still be out of range."""
    return _column(_numbers(allowed, value, name))


def check(allowed: _arguments.Range, column: _kernel.Column, name: str) -> None:
    """Raises what a single call would for the first bad element."""
    if not allowed.holds(column):
        _each(allowed, [column.at(position) for position in range(column.length)], name)


def agreed(length: int, column: _kernel.Column, name: str) -> int:
    """The batch's length once this column is counted, or -1 while all so far are scalars."""
    if length >= 0 and column.length >= 0 and column.length != length:
        raise ValueError(
            f"{name} has length {column.length}; it must be {length}, like the arguments before it"
        )
    return max(length, column.length)


def _column(numbers: Any) -> _kernel.Column:
    column = _kernel.Column.__new__(_kernel.Column)
    if type(numbers) is int:
        column.scalar, column.length = numbers, -1
    else:
        column.values = numbers
        column.length = len(column.values)
    return column


def _numbers(allowed: _arguments.Range, value: Any, name: str) -> Any:
    """An int or an `array.array`, both checked, or an unchecked NumPy array of contiguous int64."""
    if type(value) is _ndarray and value.dtype is _INT64 and value.ndim == 1:
        return value if value.flags.carray else value.copy()  # strided or unaligned
    if value is None or type(value) is int or isinstance(value, (str, np.generic)):
        return allowed.number(value, name)
    if isinstance(value, (list, tuple)):
        return _each(allowed, value, name)
    if not (isinstance(value, (memoryview, array)) or hasattr(value, "__array__")):
        if isinstance(value, Sequence):
            return _each(allowed, value, name)
        if isinstance(value, Iterable):
            kinds = f"an integer, a sequence or an array, not {type(value).__name__}"
            raise TypeError(f"{name} is {shown(value)}; it must be {kinds}")
        return allowed.number(value, name)
    value = np.asanyarray(value)
    if value.ndim == 0:
        return allowed.number(value[()], name)
    if value.ndim != 1:
        raise ValueError(f"{name} has shape {value.shape}; it must be a scalar or 1-D")
    if value.dtype.kind not in "iu" or (type(value) is not _ndarray and np.ma.is_masked(value)):
        return _each(allowed, value, name)
    numbers = np.array(value, _INT64)
    if value.itemsize == 8 and value.dtype.kind == "u" and numbers.min(initial=0) < 0:
        return _each(allowed, value.tolist(), name)  # so that the message has the true value
    return numbers


def _each(allowed: _arguments.Range, values: Any, name: str) -> "array[int]":
    items = tuple(values)  # an element's __index__ could resize a list
    converted = zeros(len(items))
    numbers = converted
    position = 0
    try:
        for position in range(len(items)):
            numbers[position] = allowed.number(items[position], name)
    except (TypeError, ValueError, LookupError) as error:
        if (
            error.args
            and isinstance(error.args[0], str)
            and error.args[0].startswith(f"{name} is ")
        ):
            error.args = (f"{name}[{position}]{error.args[0].removeprefix(name)}",)
        raise
    return converted

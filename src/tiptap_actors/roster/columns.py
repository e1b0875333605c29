"""Turns a batch's arguments into checked columns of one length."""

from array import array
from collections.abc import Sequence
from typing import Any

import numpy as np

from tiptap_actors import _arguments, _kernel

_ndarray = np.ndarray
# How the buffer protocol spells int64 that is aligned and in this machine's byte order.
_INT64_FORMAT = np.zeros(1, np.int64).data.format
_ONE_ZERO = array("q", [0])


def zeros(length: int) -> "array[int]":
    return _ONE_ZERO * length


def checked(allowed: _arguments.Range, value: Any, name: str) -> _kernel.Column:
    column = _kernel.Column.__new__(_kernel.Column)
    if type(value) is not _ndarray:
        if value is None or type(value) is int or isinstance(value, str):
            return _fill(column, allowed, value, name)
        if isinstance(value, (list, tuple, Sequence, np.ma.MaskedArray)):
            return _convert_each(column, allowed, value, name)
        if not hasattr(value, "__array__"):
            return _fill(column, allowed, value, name)
        value = np.asarray(value)
    if value.ndim == 0:
        return _fill(column, allowed, value.item(), name)
    if value.ndim != 1:
        raise ValueError(f"{name} has shape {value.shape}; it must be a scalar or 1-D")
    if value.dtype.kind not in "iu":
        return _convert_each(column, allowed, value, name)
    view = memoryview(value)
    if view.format != _INT64_FORMAT or not view.c_contiguous:
        view = memoryview(value.astype(np.int64))
    column.values = view
    column.length = len(view)
    # One at a time finds the bad element, and raises what a single call would.
    return column if allowed.holds(column) else _convert_each(column, allowed, value.tolist(), name)


def _fill(
    column: _kernel.Column, allowed: _arguments.Range, value: object, name: str
) -> _kernel.Column:
    column.scalar = allowed.number(value, name)
    column.length = -1
    return column


def _convert_each(
    column: _kernel.Column, allowed: _arguments.Range, values: Any, name: str
) -> _kernel.Column:
    items = tuple(values)  # an element's __index__ could resize a list
    numbers = zeros(len(items))
    position = 0
    try:
        for position in range(len(items)):
            numbers[position] = allowed.number(items[position], name)
    except (TypeError, ValueError, LookupError) as error:
        if error.args and isinstance(error.args[0], str):
            error.args = (f"{name}[{position}]{error.args[0].removeprefix(name)}",)
        raise
    column.values = numbers
    column.length = len(items)
    return column


def agreed(length: int, column: _kernel.Column, name: str) -> int:
    """The batch's length once this column is counted, or -1 while all so far are scalars."""
    if length >= 0 and column.length >= 0 and column.length != length:
        raise ValueError(
            f"{name} has length {column.length}; it must be {length}, like the arguments before it"
        )
    return max(length, column.length)

"""An array is stored with the same bytes on every machine: in C order, little-endian and unpadded.

A dtype that can be stored that way is called *portable*. Numbers, bools, text of a fixed width and
times are portable, and so are structures of those. Python objects and `longdouble` are not.

These rules serve both the arrays that are parts, and the arrays among a game's objects. The latter
are stored as a `PackedArray`.

To accept another dtype of a fixed width:

1. Add its `dtype.str` to `PORTABLE_DTYPE`. That is the only list, and the writers and the readers
   of both sorts of array use it. So an earlier release will refuse a snapshot that has the dtype.
2. If some bytes are no valid element, refuse those wherever `check_text` is called.
3. `diff` shows an element as `tolist` gives it. If that would mislead, as it does for times, add a
   case to `differences._values_to_show`.
4. List the dtype above, and in docs/formats.md.
"""

import functools
import math
import re
import sys
from collections.abc import Sequence
from typing import Any, NamedTuple, TypeAlias

import msgspec
import numpy as np
from numpy.typing import NDArray

from tiptap_actors.errors import SnapshotError

Array: TypeAlias = NDArray[Any]
DType: TypeAlias = np.dtype[Any]

PORTABLE_DTYPE = re.compile(
    r"""
    ^(
        \|[biu]1                        # a bool, or an integer of one byte
      | <[iuf][248]                     # a wider integer, or a float
      | <c8 | <c16                      # a complex number
      | (\|[SV]|<U) [1-9][0-9]{0,7}     # bytes or text, with its length
        # A date or a duration needs its unit, since NumPy cannot print a date that has none.
      | <[mM]8 \[ ([1-9][0-9]{0,5})? ([YMWDhm]|[munpfa]?s) \]
    )\Z
    """,
    re.VERBOSE,
)
"""Matches the `dtype.str` of each portable dtype that is not a structure."""

MAX_LENGTH = 1 << 40
"""The greatest length of one dimension of a stored array."""


class PackedArray(NamedTuple):
    """An array as three plain values.

    `dtype` is NumPy's `dtype.str`, or for a structure its `dtype.descr` as JSON.
    """

    dtype: str
    shape: tuple[int, ...]
    data: bytes


_PACKED_ITEMS = len(PackedArray._fields)


def portable_dtype(dtype: DType) -> DType:
    """Return the little-endian, unpadded form of a dtype. Raises TypeError if it has none."""
    if dtype.names:  # a structure, which NumPy builds from a list of fields without padding
        return np.dtype([(name, portable_dtype(dtype[name])) for name in dtype.names])
    if dtype.subdtype:  # a field that is itself an array
        return np.dtype((portable_dtype(dtype.base), dtype.shape))
    is_variable_width_text = dtype.kind == "T"  # `newbyteorder` would raise for it
    if is_variable_width_text or not PORTABLE_DTYPE.match(dtype.newbyteorder("<").str):
        raise TypeError(f"an array of {dtype} has no bytes that are the same on every machine")
    return dtype.newbyteorder("<")


def innermost_fields(array: Array, path: tuple[str, ...] = ()) -> list[tuple[str, Array]]:
    """Return a view of each innermost field of an array, with its dotted name, such as "at.x".

    An array that is not structured is its own only field, and is named "".
    """
    if not array.dtype.names:
        return [(".".join(path), array)]
    named_views = []
    for name in array.dtype.names:
        named_views += innermost_fields(array[name], (*path, name))
    return named_views


def check_text(array: Array, owner: str) -> None:
    """Raise SnapshotError if an array of text has a code point beyond Unicode.

    NumPy would crash on printing it. `owner` is the subject of the message.
    """
    if array.dtype.kind == "U":
        code_points = array.ravel().view(np.uint32)
        if code_points.max(initial=0) > sys.maxunicode:
            raise SnapshotError(f"{owner} has text that is not Unicode")


def pack(array: Array) -> PackedArray:
    """Return an array as plain values. Raises TypeError if its dtype is not portable."""
    dtype, dtype_text = stored_dtype_and_text(array.dtype)
    return PackedArray(dtype_text, array.shape, np.asarray(array, dtype).tobytes())


def unpack(packed: Sequence[Any]) -> Array:
    """Return a read-only array over the data that `pack` gave. Any further item is ignored."""
    dtype_text, shape, data = packed[:_PACKED_ITEMS]
    return np.ndarray(shape, _parse_dtype(dtype_text), data)


def check_packed(packed: Sequence[Any]) -> None:
    """Raise an exception unless items from a snapshot are an array as `pack` gives it.

    One further item may follow, which is left for the caller to check.
    """
    dtype_text, shape, data, *further_items = packed
    has_right_types = type(dtype_text) is str and type(shape) is tuple and type(data) is bytes
    if not has_right_types or len(further_items) > 1:
        raise ValueError("it is not an array")
    if any(type(length) is not int or not 0 <= length <= MAX_LENGTH for length in shape):
        raise ValueError("it has an impossible shape")

    itemsize = _parse_dtype(dtype_text).itemsize
    if not itemsize or math.prod(shape) * itemsize != len(data):
        raise ValueError("its bytes do not fit its shape")

    for _, field in innermost_fields(unpack(packed)):
        check_text(field, "it")


@functools.lru_cache(256)
def stored_dtype_and_text(dtype: DType) -> tuple[DType, str]:
    """Return the portable form of a dtype, and the text by which a `PackedArray` names it."""
    stored = portable_dtype(dtype)
    if dtype.names:
        return stored, msgspec.json.encode(stored.descr).decode()
    return stored, stored.str


@functools.lru_cache(256)
def _parse_dtype(text: str) -> DType:
    """Return the dtype that a `PackedArray` names."""
    is_structure = text.startswith("[")
    return _build_dtype(msgspec.json.decode(text) if is_structure else text)


def _build_dtype(description: str | list[Any]) -> DType:
    """Return the dtype of a `dtype.str` or a `dtype.descr`. Raises ValueError if not portable."""
    if isinstance(description, list):
        fields = []
        # Only a field that is itself an array has a shape. JSON has made that a list.
        for name, inner_description, *optional_shape in description:
            fields.append((name, _build_dtype(inner_description), *map(tuple, optional_shape)))
        return np.dtype(fields)
    if not PORTABLE_DTYPE.match(description):
        raise ValueError("its type is unknown")
    return np.dtype(description)

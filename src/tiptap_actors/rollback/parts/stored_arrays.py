"""An array is stored with the same bytes on every machine: in C order, little-endian and unpadded.

This module has those rules for arrays that are parts, and for arrays among a game's objects.
"""

import functools
import math
import re
from collections.abc import Sequence
from typing import Any, NamedTuple, TypeAlias

import msgspec
import numpy as np
from numpy.typing import NDArray

from tiptap_actors.errors import SnapshotError

Array: TypeAlias = NDArray[Any]
DType: TypeAlias = np.dtype[Any]

# NumPy's types that have the same bytes on every machine, spelt as `dtype.str` spells them.
# A time needs its unit: NumPy cannot print a date that has none.
PORTABLE_DTYPE = re.compile(
    r"^(\|[biu]1|<[iuf][248]|<c8|<c16|(\|[SV]|<U)[1-9][0-9]{0,7}"
    r"|<[mM]8\[([1-9][0-9]{0,5})?([YMWDhm]|[munpfa]?s)\])\Z"
)
MAX_LENGTH = 1 << 40


class PackedArray(NamedTuple):
    """An array as three plain values."""

    dtype: str
    shape: tuple[int, ...]
    data: bytes


def portable(dtype: DType) -> DType:
    """The type in which an array is stored. Raises TypeError if there is none."""
    if dtype.names:
        return np.dtype([(name, portable(dtype[name])) for name in dtype.names])
    if dtype.subdtype:
        return np.dtype((portable(dtype.base), dtype.shape))
    if dtype.kind == "T" or not PORTABLE_DTYPE.match(dtype.newbyteorder("<").str):
        raise TypeError(f"an array of {dtype} has no bytes that are the same on every machine")
    return dtype.newbyteorder("<")


def leaves(array: Array, path: tuple[str, ...] = ()) -> list[tuple[str, Array]]:
    """Views of the innermost fields, by their dotted names. A plain array is one, named ""."""
    if not array.dtype.names:
        return [(".".join(path), array)]
    return [leaf for name in array.dtype.names for leaf in leaves(array[name], (*path, name))]


def check_text(array: Array, owner: str) -> None:
    """NumPy would crash on printing a code point that Unicode lacks."""
    if array.dtype.kind == "U" and array.ravel().view(np.uint32).max(initial=0) > 0x10FFFF:
        raise SnapshotError(f"{owner} has text that is not Unicode")


def pack(array: Array) -> PackedArray:
    dtype, text = stored_as(array.dtype)
    return PackedArray(text, array.shape, np.asarray(array, dtype).tobytes())


def unpack(packed: Sequence[Any]) -> Array:
    """A read-only view of what `pack` gave."""
    text, shape, data = packed[:3]
    return np.ndarray(shape, _dtype_of(text), data)


def check_packed(packed: Sequence[Any]) -> None:
    """Raises unless values from outside are what `pack` gives, with at most one more."""
    text, shape, data, *_ = packed
    if (type(text), type(shape), type(data)) != (str, tuple, bytes) or len(packed) > 4:
        raise ValueError("it is not an array")
    if any(type(length) is not int or not 0 <= length <= MAX_LENGTH for length in shape):
        raise ValueError("it has an impossible shape")
    size = _dtype_of(text).itemsize
    if not size or math.prod(shape) * size != len(data):
        raise ValueError("its bytes do not fit its shape")
    for _, leaf in leaves(unpack(packed)):
        check_text(leaf, "it")


@functools.lru_cache(256)
def stored_as(dtype: DType) -> tuple[DType, str]:
    """The portable type, and its text."""
    stored = portable(dtype)
    return stored, msgspec.json.encode(stored.descr).decode() if dtype.names else stored.str


@functools.lru_cache(256)
def _dtype_of(text: str) -> DType:
    return _described(msgspec.json.decode(text) if text.startswith("[") else text)


def _described(description: str | list[Any]) -> DType:
    if isinstance(description, list):
        fields = [
            (name, _described(inner), *map(tuple, rest)) for name, inner, *rest in description
        ]
        return np.dtype(fields)
    if not PORTABLE_DTYPE.match(description):
        raise ValueError("its type is unknown")
    return np.dtype(description)

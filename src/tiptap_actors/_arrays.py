"""The uncompiled versions of the wrappers in `_arrays.pxd`, which the compiled build inlines."""

import ctypes
import operator
import struct
import threading
from collections import namedtuple
from collections.abc import Callable, Iterator
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray


class Cells(Protocol):
    """A flat run of numbers: a pointer when compiled, and a memoryview or a list when not."""

    def __getitem__(self, index: int, /) -> int: ...
    def __setitem__(self, index: int, value: Any, /) -> None: ...


def thread_id() -> int:
    return threading.get_ident()


def narrowed(value: object) -> int:
    """An int as a C integer. One too large for that, or any other object, gives -1."""
    return value if type(value) is int and -(1 << 63) <= value < 1 << 63 else -1


def import_numpy() -> None:
    """Only C has anything to do."""


def _cells(array: NDArray[Any]) -> Cells:
    """The elements of a plain array, which must outlive them."""
    return array.reshape(-1).view(array.dtype.char).data


def records(array: NDArray[Any]) -> list[Any]:
    """The elements of a structured array, with their fields as attributes."""
    record: Any = namedtuple("record", array.dtype.names or ())  # type: ignore[misc]
    return list(map(record._make, array.tolist()))


def _cells_in(block: NDArray[np.uint8], span: tuple[Any, ...]) -> Cells:
    """A part of a block. The span begins with its first byte, its end and its type's code."""
    part: Cells = block.data[span[0] : span[1]].cast(span[2])
    return part


# C has one of these for each type.
u8s = u64s = i32s = i64s = floats = flags = _cells
u8s_in = u16s_in = u32s_in = u64s_in = i32s_in = i64s_in = _cells_in


def size(array: NDArray[Any]) -> int:
    return array.size


def dimensions(array: NDArray[Any]) -> int:
    return array.ndim


def same_shape(one: NDArray[Any], other: NDArray[Any]) -> bool:
    return bool(one.shape == other.shape)


def is_plain(value: Any) -> bool:
    """Whether it is an ndarray and no subclass, in C order, aligned and not byte-swapped."""
    if type(value) is not np.ndarray:
        return False
    return bool(value.flags.c_contiguous and value.flags.aligned and value.dtype.isnative)


def is_writable(array: NDArray[Any]) -> bool:
    return array.flags.writeable


def is_int64(array: NDArray[Any]) -> bool:
    return bool(array.dtype == np.int64)


def is_int32(array: NDArray[Any]) -> bool:
    return bool(array.dtype == np.int32)


def is_float32(array: NDArray[Any]) -> bool:
    return bool(array.dtype == np.float32)


def new_int64(length: int) -> NDArray[np.int64]:
    return np.empty(length, np.int64)


def new_flat(length: int, dtype: "np.dtype[Any]") -> NDArray[Any]:
    return np.empty(length, dtype)


def new_like(array: NDArray[Any], dtype: "np.dtype[Any]") -> NDArray[Any]:
    """An array of that one's shape, not yet filled."""
    return np.empty(array.shape, dtype)


def copy_into(target: NDArray[Any], source: NDArray[Any]) -> None:
    target[...] = source


def new_words(count: int) -> bytearray:
    """Room for so many int64, not yet filled."""
    return bytearray(8 * count)


def words(memory: bytearray) -> Cells:
    return memoryview(memory).cast("q")


def copy_view(target: memoryview, source: memoryview) -> None:
    """Unlike NumPy's copies it keeps the GIL, so no other thread sees it half done."""
    target[:] = source


def same_view(one: memoryview, other: memoryview) -> bool:
    return one.tobytes() == other.tobytes()


def borrowed(value: Any) -> Any:
    return value


owned, in_list, in_tuple, store = borrowed, operator.getitem, operator.getitem, operator.setitem
count_in: Callable[[list[Any], int], int] = operator.getitem
_SIMPLE = frozenset({float, int, str, bool, type(None)})


def is_simple(value: Any) -> bool:
    return type(value) in _SIMPLE


class DictCursor:
    """A place in a dictionary. Past its end, the key and the value are None."""

    __slots__ = ("key", "rest", "value")
    key: Any
    value: Any
    rest: Iterator[tuple[Any, Any]]


def before_entries(entries: dict[Any, Any]) -> DictCursor:
    entry = DictCursor()
    entry.rest = iter(dict.items(entries))
    return entry


def next_entry(entries: dict[Any, Any], entry: DictCursor) -> DictCursor:
    entry.key, entry.value = next(entry.rest, (None, None))
    return entry


def instance_dict(instance: Any) -> dict[Any, Any]:
    """Its own, whatever its class's `__getattribute__` would say."""
    attributes: dict[Any, Any] = object.__getattribute__(instance, "__dict__")
    return attributes


def in_slot(slot: Any, instance: Any, unset: Any) -> Any:
    """`slot` is the descriptor of one of the `__slots__` of the instance's class."""
    try:
        return slot.__get__(instance)
    except AttributeError:
        return unset


def store_in_slot(slot: Any, instance: Any, value: Any) -> None:
    """The slot must be set already."""
    slot.__set__(instance, value)


def blank_tuple(cls: type, length: int) -> Any:
    """Only for `fill_tuple`, once at each place, and then `filled_tuple`.

    `cls` is a subclass of tuple with a `__hash__` of its own: from Python 3.14 on, a tuple caches
    its hash in a field that this does not set.
    """
    return [None] * length


def fill_tuple(blank: Any, at: int, value: Any) -> None:
    blank[at] = value


def filled_tuple(cls: Any, blank: Any) -> Any:
    return tuple.__new__(cls, blank)


def untrack(instance: object) -> None:
    """Hide a tuple that can be in no cycle from the garbage collector. Only C can do that."""


item_of: Callable[[tuple[Any, ...], int], Any] = operator.getitem


def is_nan(value: Any) -> bool:
    return type(value) is float and value != value


def memory_of(instance: object, size: int) -> bytes:
    """The bytes that follow the header of an instance of a C type, which must have that many."""
    return ctypes.string_at(id(instance) + object.__basicsize__, size)


def set_memory(instance: object, memory: bytes) -> None:
    ctypes.memmove(id(instance) + object.__basicsize__, memory, len(memory))


def has_memory(instance: object, memory: bytes) -> bool:
    return memory_of(instance, len(memory)) == memory


def store_float(cells: Any, at: int, number: float) -> None:
    """As eight bytes, big-endian."""
    struct.pack_into(">d", cells, at, number)


def store_bytes(cells: Any, at: int, data: bytes) -> None:
    cells[at : at + len(data)] = data

"""These are thin wrappers of NumPy's and CPython's C interfaces, in their uncompiled versions.

Logic is written once, in Python, and must run both compiled and uncompiled. Where C has a much
quicker way to do something, such as reading an array through a pointer, the logic calls a function
of this module. A compiled module gets the version in `_arrays.pxd`, which is inlined. Any other
gets the version here, which does the same in plain Python. This file itself is never compiled.

The C versions check next to nothing, so a caller must keep to what each docstring asks for.
"""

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


def as_c_integer(value: object) -> int:
    """Return an int that fits in 64 bits as it is. Return -1 for any other int or object."""
    if type(value) is int and -(1 << 63) <= value < 1 << 63:
        return value
    return -1


# Arrays as cells


def import_numpy() -> None:
    """Set up NumPy's C interface. A compiled module that uses it must call this, or it crashes."""


def _cells(array: NDArray[Any]) -> Cells:
    """Return the elements of an array that `is_plain`. The array must outlive the result."""
    return array.reshape(-1).view(array.dtype.char).data


def records(array: NDArray[Any]) -> list[Any]:
    """Return the elements of a structured array, with their fields as attributes."""
    record_type: Any = namedtuple("record", array.dtype.names or ())  # type: ignore[misc]
    return list(map(record_type._make, array.tolist()))


def _cells_in(block: NDArray[np.uint8], span: tuple[Any, ...]) -> Cells:
    """Return part of a block. The span begins with its first byte, its end and its type's code."""
    start, stop, type_code = span[:3]
    cells: Cells = block.data[start:stop].cast(type_code)
    return cells


# C needs a function for each type of pointer: `u8s` gives unsigned bytes, `i64s` signed 64-bit
# integers, and so on. A memoryview knows its own type, so here they are all the same.
u8s = u64s = i32s = i64s = floats = flags = _cells
u8s_in = u16s_in = u32s_in = u64s_in = i32s_in = i64s_in = _cells_in


# Asking about arrays, and making them


def size(array: NDArray[Any]) -> int:
    return array.size


def dimensions(array: NDArray[Any]) -> int:
    return array.ndim


def same_shape(first: NDArray[Any], second: NDArray[Any]) -> bool:
    return bool(first.shape == second.shape)


def is_plain(value: Any) -> bool:
    """Return whether this is exactly an ndarray, in C order, aligned and in native byte order."""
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
    """Return a new array of int64, not yet filled."""
    return np.empty(length, np.int64)


def new_flat(length: int, dtype: "np.dtype[Any]") -> NDArray[Any]:
    """Return a new array of one dimension, not yet filled."""
    return np.empty(length, dtype)


def new_like(array: NDArray[Any], dtype: "np.dtype[Any]") -> NDArray[Any]:
    """Return a new array in the shape of another, not yet filled."""
    return np.empty(array.shape, dtype)


def copy_into(target: NDArray[Any], source: NDArray[Any]) -> None:
    target[...] = source


# Raw memory


def new_words(count: int) -> bytearray:
    """Return room for so many int64, not yet filled."""
    return bytearray(8 * count)


def words(memory: bytearray) -> Cells:
    """Return memory from `new_words` as cells of int64."""
    return memoryview(memory).cast("q")


def copy_view(target: memoryview, source: memoryview) -> None:
    """Copy one contiguous view into another of the same size.

    Unlike NumPy's copies this keeps the GIL, so no other thread sees it half done.
    """
    target[:] = source


def same_view(first: memoryview, second: memoryview) -> bool:
    """Return whether two contiguous views hold the same bytes."""
    return first.tobytes() == second.tobytes()


# Borrowed references. Compiled, a borrowed reference is a bare pointer to an object, which costs no
# reference counting. It is good only until Python code runs, because that could free the object.


def borrowed(value: Any) -> Any:
    """Return a borrowed reference to an object."""
    return value


# Compiled, those of these that take an index do not check it.
owned = borrowed  # turns a borrowed reference back into an ordinary one
in_list = operator.getitem  # borrows an item of a list
in_tuple = operator.getitem  # borrows an item of a tuple
store = operator.setitem  # puts a borrowed reference into a list
count_in: Callable[[list[Any], int], int] = operator.getitem  # reads a small int from a list

_SIMPLE = frozenset({float, int, str, bool, type(None)})


def is_simple(value: Any) -> bool:
    """Return whether a borrowed object is None, or exactly a float, int, str or bool."""
    return type(value) in _SIMPLE


def is_nan(value: Any) -> bool:
    return type(value) is float and value != value


class DictCursor:
    """A place in a dictionary, with its borrowed key and value. Past the end, both are None."""

    __slots__ = ("key", "rest", "value")
    key: Any
    value: Any
    rest: Iterator[tuple[Any, Any]]


def before_entries(entries: dict[Any, Any]) -> DictCursor:
    """Return a cursor that is just before a dictionary's first entry."""
    entry = DictCursor()
    entry.rest = iter(dict.items(entries))
    return entry


def next_entry(entries: dict[Any, Any], entry: DictCursor) -> DictCursor:
    """Return the cursor moved on to the next entry. Use the result, since C passes a copy."""
    entry.key, entry.value = next(entry.rest, (None, None))
    return entry


def instance_dict(instance: Any) -> dict[Any, Any]:
    """Return an instance's own `__dict__`, whatever its class's `__getattribute__` would say."""
    attributes: dict[Any, Any] = object.__getattribute__(instance, "__dict__")
    return attributes


def in_slot(slot: Any, instance: Any, unset: Any) -> Any:
    """Borrow the value in one of an instance's `__slots__`, or `unset` if it has none.

    `slot` is that slot's descriptor, from the instance's class.
    """
    try:
        return slot.__get__(instance)
    except AttributeError:
        return unset


def store_in_slot(slot: Any, instance: Any, value: Any) -> None:
    """Replace the value in one of an instance's `__slots__`, which must be set already."""
    slot.__set__(instance, value)


# Instances of subclasses of tuple. Compiled, they are filled in place, because calling the class
# takes four times as long.


def blank_tuple(cls: type, length: int) -> Any:
    """Begin an instance of `cls`. Call `fill_tuple` once for each index, and then `filled_tuple`.

    `cls` must be a subclass of tuple with a `__hash__` of its own. From Python 3.14 on, a tuple
    caches its hash in a field that this does not set.
    """
    return [None] * length


def fill_tuple(blank: Any, index: int, value: Any) -> None:
    blank[index] = value


def filled_tuple(cls: Any, blank: Any) -> Any:
    """Return the finished instance that `blank_tuple` began."""
    return tuple.__new__(cls, blank)


def untrack(instance: object) -> None:
    """Hide a tuple that can be in no cycle from the garbage collector. Only C can do that."""


# Returns an item of a tuple, or of a subclass of tuple, and does check the index.
item_of: Callable[[tuple[Any, ...], int], Any] = operator.getitem


# The memory of instances of C types, such as an engine's vectors


def memory_of(instance: object, size: int) -> bytes:
    """Return the `size` bytes that follow an instance's header. It must have that many."""
    return ctypes.string_at(id(instance) + object.__basicsize__, size)


def set_memory(instance: object, memory: bytes) -> None:
    """Write back bytes that `memory_of` gave for an instance of the same type."""
    ctypes.memmove(id(instance) + object.__basicsize__, memory, len(memory))


def has_memory(instance: object, memory: bytes) -> bool:
    """Return whether `memory_of` would give these bytes."""
    return memory_of(instance, len(memory)) == memory


# Writing into a buffer of bytes, which must have room


def store_float(cells: Any, offset: int, number: float) -> None:
    """Write a float as eight bytes, big-endian."""
    struct.pack_into(">d", cells, offset, number)


def store_bytes(cells: Any, offset: int, data: bytes) -> None:
    cells[offset : offset + len(data)] = data

"""These adapters are for arrays.

An array of numbers has the three items of a `PackedArray`: its type as text, its shape, and its
bytes. Those are the same on every machine. The module `restore.arrays` looks after arrays that
share their memory.
"""

import array
from collections.abc import Mapping, Sequence
from typing import TypeAlias

import numpy as np

from tiptap_actors.rollback.objects.adapters.base import Adapter, Items, Style, new_bare
from tiptap_actors.rollback.parts.stored_arrays import (
    Array,
    DType,
    pack,
    stored_dtype_and_text,
    unpack,
)
from tiptap_actors.roster.memory.in_use import is_column

MAX_DIMENSIONS = 16  # a shape must be short enough to be an atom

# The positions of the items that follow the type. Only an `array.array` has the last.
_SHAPE = 1
_DATA = 2
_TYPE_CODE = 3

_STORED_WIDTHS = {"l": 8, "L": 8, "u": 4}
"""The type codes of `array.array` that are narrower on Windows, with the bytes that they are stored
in on every machine."""

_StdlibArray: TypeAlias = "array.array[int]"


class ArrayAdapter(Adapter[Array]):
    """For a NumPy array that holds numbers, text or records, and not Python objects."""

    style: Style = "array"

    def handle(self, live: Array) -> Array:
        stored_dtype_and_text(live.dtype)  # raises TypeError for a type with no portable bytes
        if live.ndim > MAX_DIMENSIONS:
            raise TypeError(f"an array has more than {MAX_DIMENSIONS} dimensions")
        if is_column(live):
            raise TypeError("it is a view from roster.column(), so take it where you read it")
        return live

    def items(self, live: Array) -> Sequence[object]:
        return pack(live)

    def fill(self, live: Array, items: Items) -> None:
        if live.shape != items[_SHAPE]:
            live.resize(items[_SHAPE])  # it was reshaped in place
        if live.flags.writeable:  # otherwise it can only change with the array that it views
            np.ndarray.__setitem__(live, ..., unpack(items))

    def fits(self, live: Array, items: Items) -> bool:
        """Return whether the type and the shape agree. A read-only array's data must agree too."""
        if not live.flags.writeable:
            return list(pack(live)) == items[: _DATA + 1]
        _, dtype_text = stored_dtype_and_text(live.dtype)
        return [dtype_text, live.shape] == items[:_DATA]

    def make(self, cls: type, items: Items) -> object:
        return self.view_as(unpack(items).copy(), cls)

    def view_as(self, array: Array, cls: type) -> object:
        """Return an instance of `cls` that shares the array's memory."""
        return array.view(cls)


class NumpyScalarAdapter(ArrayAdapter):
    """For a NumPy scalar, such as a `np.float32`. It is stored as an array with no dimensions."""

    immutable = True
    has_attributes = False

    def handle(self, live: object) -> Array:
        return super().handle(np.asarray(live))

    def make(self, cls: type, items: Items) -> object:
        return unpack(items).copy().reshape(())[()]  # `[()]` takes the only element


class RowAdapter(ArrayAdapter):
    """For an element of a structured array, which unlike other scalars is a view of that array."""

    has_attributes = False

    def handle(self, live: object) -> Array:
        return super().handle(np.asarray(live))

    def fits(self, live: Array, items: Items) -> bool:
        return bool(live.dtype.names) and super().fits(live, items)

    def view_as(self, array: Array, cls: type) -> object:
        return array.reshape(()).view((cls, array.dtype))[()]


class ObjectArrayAdapter(Adapter[Array]):
    """For a NumPy array of Python objects. Its items are its shape and then its elements."""

    style = "list"
    labels = ("shape",)

    def items(self, live: Array) -> Sequence[object]:
        return [live.shape, *live.flat]

    def fill(self, live: Array, items: Items) -> None:
        shape = items[0]
        elements = items[1:]
        # Unlike `np.array`, `np.fromiter` does not look inside an element that is a sequence.
        live[...] = np.fromiter(elements, object, len(elements)).reshape(shape)

    def fits(self, live: Array, items: Items) -> bool:
        return bool(live.shape == items[0])

    def make(self, cls: type, items: Items) -> object:
        element_count = len(items) - 1
        return np.empty(element_count, object).reshape(items[0]).view(cls)


class ByteArrayAdapter(Adapter[bytearray]):
    """For a `bytearray`, which is stored as a flat array of unsigned bytes."""

    style = "array"

    def items(self, live: bytearray) -> Sequence[object]:
        return "|u1", (len(live),), bytes(memoryview(live))

    def fill(self, live: bytearray, items: Items) -> None:
        bytearray.__setitem__(live, slice(None), items[_DATA])


class StdlibArrayAdapter(Adapter[_StdlibArray]):
    """For an `array.array`, whose type code is a fourth item."""

    style = "array"

    def __init__(self, widths: Mapping[str, int] = _STORED_WIDTHS) -> None:
        """`widths` gives the stored bytes of a number by type code. Others keep this machine's."""
        self.widths = widths

    def items(self, live: _StdlibArray) -> Sequence[object]:
        stored_dtype = _dtype_of(live, self.widths.get(live.typecode, live.itemsize))
        numbers = np.frombuffer(live.tobytes(), _dtype_of(live, live.itemsize))
        data = numbers.astype(stored_dtype, copy=False).tobytes()
        return stored_dtype.str, (len(live),), data, live.typecode

    def fill(self, live: _StdlibArray, items: Items) -> None:
        numbers = unpack(items).astype(_dtype_of(live, live.itemsize), copy=False)
        array.array.__setitem__(live, slice(None), array.array(live.typecode, numbers.tobytes()))

    def fits(self, live: _StdlibArray, items: Items) -> bool:
        """Return whether the type codes agree, and the saved numbers fit this machine's width.

        The lengths need not agree, since `fill` resizes the array.
        """
        saved = unpack(items)
        native_dtype = _dtype_of(live, live.itemsize)
        if live.typecode != items[_TYPE_CODE]:
            return False
        if saved.dtype.kind != native_dtype.kind:  # the snapshot contradicts its own type code
            return False
        if saved.dtype == native_dtype:
            return True
        width_may_differ = live.typecode in _STORED_WIDTHS
        return width_may_differ and np.array_equal(saved.astype(native_dtype), saved)

    def make(self, cls: type[_StdlibArray], items: Items) -> object:
        type_code = items[_TYPE_CODE]
        made = new_bare(cls, type_code)
        if not self.fits(made, items):
            raise ValueError(
                f"its items are not of the size that {type_code!r} has on this machine"
            )
        return made


def _dtype_of(live: _StdlibArray, width: int) -> DType:
    """Return NumPy's little-endian type for this array's kind of number, at `width` bytes."""
    if live.typecode in "fd":
        kind = "f"
    elif live.typecode in "bhilq":
        kind = "i"
    else:
        kind = "u"
    return np.dtype(f"<{kind}{width}")

"""These adapters are for arrays. The items of one that holds numbers are a `PackedArray`'s."""

import array
from collections.abc import Mapping, Sequence
from typing import TypeAlias

import numpy as np

from tiptap_actors.rollback.objects.adapters.base import Adapter, Items, Style, blank
from tiptap_actors.rollback.parts.stored_arrays import Array, DType, pack, stored_as, unpack
from tiptap_actors.roster.memory.views import is_column

MAX_DIMENSIONS = 16  # a shape must be short enough to be one token

_WIDEST = {"l": 8, "L": 8, "u": 4}
"""The type codes that are narrower on Windows. They are stored alike everywhere."""

_StdlibArray: TypeAlias = "array.array[int]"


class ArrayAdapter(Adapter[Array]):
    style: Style = "array"

    def handle(self, live: Array) -> Array:
        stored_as(live.dtype)  # so that an array that has no portable bytes is refused
        if live.ndim > MAX_DIMENSIONS:
            raise TypeError(f"an array has more than {MAX_DIMENSIONS} dimensions")
        if is_column(live):
            raise TypeError("it is a view from roster.column(), so take it where you read it")
        return live

    def items(self, live: Array) -> Sequence[object]:
        return pack(live)

    def fill(self, live: Array, items: Items) -> None:
        if live.shape != items[1]:
            live.resize(items[1])  # it was reshaped in place
        if live.flags.writeable:  # otherwise it can only change with the array that it views
            np.ndarray.__setitem__(live, ..., unpack(items))

    def fits(self, live: Array, items: Items) -> bool:
        if live.flags.writeable:
            return [stored_as(live.dtype)[1], live.shape] == items[:2]
        return list(pack(live)) == items[:3]

    def make(self, cls: type, items: Items) -> object:
        return self.of_class(unpack(items).copy(), cls)

    def of_class(self, array: Array, cls: type) -> object:
        return array.view(cls)


class NumpyScalarAdapter(ArrayAdapter):
    immutable, has_attributes = True, False

    def handle(self, live: object) -> Array:
        return super().handle(np.asarray(live))

    def make(self, cls: type, items: Items) -> object:
        return unpack(items).copy().reshape(())[()]


class RowAdapter(ArrayAdapter):
    """For an element of a structured array, which unlike other scalars is a view of it."""

    has_attributes = False

    def handle(self, live: object) -> Array:
        return super().handle(np.asarray(live))

    def fits(self, live: Array, items: Items) -> bool:
        return bool(live.dtype.names) and super().fits(live, items)

    def of_class(self, array: Array, cls: type) -> object:
        return array.reshape(()).view((cls, array.dtype))[()]


class ObjectArrayAdapter(Adapter[Array]):
    style, labels = "list", ("shape",)

    def items(self, live: Array) -> Sequence[object]:
        return [live.shape, *live.flat]

    def fill(self, live: Array, items: Items) -> None:
        live[...] = np.fromiter(items[1:], object, len(items) - 1).reshape(items[0])

    def fits(self, live: Array, items: Items) -> bool:
        return bool(live.shape == items[0])

    def make(self, cls: type, items: Items) -> object:
        return np.empty(len(items) - 1, object).reshape(items[0]).view(cls)


class ByteArrayAdapter(Adapter[bytearray]):
    style = "array"

    def items(self, live: bytearray) -> Sequence[object]:
        return "|u1", (len(live),), bytes(memoryview(live))

    def fill(self, live: bytearray, items: Items) -> None:
        bytearray.__setitem__(live, slice(None), items[2])


class StdlibArrayAdapter(Adapter[_StdlibArray]):
    """For an `array.array`, whose type code is a fourth item."""

    style = "array"

    def __init__(self, widths: Mapping[str, int] = _WIDEST) -> None:
        self.widths = widths

    def items(self, live: _StdlibArray) -> Sequence[object]:
        stored = _dtype_of(live, self.widths.get(live.typecode, live.itemsize))
        numbers = np.frombuffer(live.tobytes(), _dtype_of(live, live.itemsize))
        return stored.str, (len(live),), numbers.astype(stored, copy=False).tobytes(), live.typecode

    def fill(self, live: _StdlibArray, items: Items) -> None:
        numbers = unpack(items).astype(_dtype_of(live, live.itemsize), copy=False)
        array.array.__setitem__(live, slice(None), array.array(live.typecode, numbers.tobytes()))

    def fits(self, live: _StdlibArray, items: Items) -> bool:
        saved, native = unpack(items), _dtype_of(live, live.itemsize)
        if live.typecode != items[3] or saved.dtype.kind != native.kind:
            return False
        may_differ = live.typecode in _WIDEST
        return saved.dtype == native or (may_differ and np.array_equal(saved.astype(native), saved))

    def make(self, cls: type[_StdlibArray], items: Items) -> object:
        made = blank(cls, items[3])
        if not self.fits(made, items):
            raise ValueError(f"its items are not of the size that {items[3]!r} has on this machine")
        return made


def _dtype_of(live: _StdlibArray, width: int) -> DType:
    kind = "f" if live.typecode in "fd" else "i" if live.typecode in "bhilq" else "u"
    return np.dtype(f"<{kind}{width}")

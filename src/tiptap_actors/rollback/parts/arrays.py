"""This part saves a NumPy array that is given to a State."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest

from tiptap_actors.rollback.parts.part import Migration, Part, check_alike
from tiptap_actors.rollback.parts.records import MAX_DIMENSIONS, Fields
from tiptap_actors.rollback.parts.stored_arrays import leaves, portable


class ArrayPart(Part):
    """A value is the array in C order, little-endian and without padding."""

    def __init__(self, array: NDArray[Any]) -> None:
        if isinstance(array, np.ma.MaskedArray):
            raise TypeError("a masked array cannot be a part; give its data and its mask as two")
        self.array, self.dtype = array, portable(array.dtype)
        self._check_writable()
        if any(field.ndim > MAX_DIMENSIONS for field in self.fields(self.current()).values()):
            raise ValueError(f"the array has more than {MAX_DIMENSIONS} dimensions")

    def _check_writable(self) -> None:
        if not self.array.flags.writeable:
            raise ValueError("the array is read-only, so it cannot be restored")

    def current(self) -> Any:
        return np.asarray(self.array, self.dtype, order="C")

    def buffers(self, count: int) -> list[Any]:
        memory = np.zeros((count, self.array.size), self.dtype)
        return [buffer.reshape(self.array.shape) for buffer in memory]

    def save(self, buffer: Any) -> Any:
        if buffer is None:
            return np.array(self.array, self.dtype, order="C")
        buffer[...] = self.array
        return buffer

    def load(self, value: Any) -> None:
        self.array[...] = value

    def matches(self, value: Any) -> bool:
        return bool(self.current().tobytes() == value.tobytes())

    def digest(self, value: Any, seed: int) -> int:
        return xxh3_64_intdigest(value, seed)

    def fields(self, value: Any) -> Fields:
        found = leaves(value)
        if len(dict(found)) < len(found):
            raise ValueError("two of the array's fields have the same dotted name")
        return dict(found)

    def parse(self, fields: Fields, migration: Migration | None) -> Any:
        self._check_writable()
        value = filled = self.save(None)
        if migration and value.ndim:  # the array may have grown with its roster
            filled = value[: max((len(f) for f in fields.values() if f.ndim), default=0)]
        wanted = self.fields(filled)
        if migration and fields and fields.keys() < wanted.keys():  # the others keep their values
            wanted = {name: wanted[name] for name in fields}
        check_alike(fields, wanted)
        for name, leaf in self.fields(value).items():
            if name in wanted:
                leaf[...] = np.zeros((), leaf.dtype)
                wanted[name][...] = fields[name]
        return value

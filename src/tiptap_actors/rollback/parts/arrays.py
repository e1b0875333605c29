"""This module has the part that saves a NumPy array which is given directly to a `State`."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest

from tiptap_actors.rollback.parts.part import Migration, Part, check_fields_alike
from tiptap_actors.rollback.parts.records import MAX_DIMENSIONS, Fields
from tiptap_actors.rollback.parts.stored_arrays import innermost_fields, portable_dtype


class ArrayPart(Part):
    """Saves a NumPy array. A value is a copy in C order, little-endian and without padding.

    `array` is the live array, which may have any layout, and `dtype` is the dtype of the values.
    """

    def __init__(self, array: NDArray[Any]) -> None:
        if isinstance(array, np.ma.MaskedArray):
            raise TypeError("a masked array cannot be a part; give its data and its mask as two")
        self.array = array
        self.dtype = portable_dtype(array.dtype)
        self._check_writable()

        fields = self.fields(self.current())
        if any(field.ndim > MAX_DIMENSIONS for field in fields.values()):
            raise ValueError(f"the array has more than {MAX_DIMENSIONS} dimensions")

    def _check_writable(self) -> None:
        if not self.array.flags.writeable:
            raise ValueError("the array is read-only, so it cannot be restored")

    def current(self) -> Any:
        return np.asarray(self.array, self.dtype, order="C")

    def buffers(self, count: int) -> list[Any]:
        """Return `count` arrays of the live array's shape, cut from a single allocation."""
        memory = np.zeros((count, self.array.size), self.dtype)
        return [buffer.reshape(self.array.shape) for buffer in memory]

    def save(self, buffer: Any) -> Any:
        """Return a copy of the live array, written into `buffer` if there is one."""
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
        """Return views of the value's innermost fields, by their dotted names."""
        named_views = innermost_fields(value)
        fields = dict(named_views)
        if len(fields) < len(named_views):
            raise ValueError("two of the array's fields have the same dotted name")
        return fields

    def parse(self, fields: Fields, migration: Migration | None) -> Any:
        """Return a copy of the live array with the snapshot's fields written over it.

        In a migration the snapshot may have fewer rows, because an array grows with its roster, and
        the new rows are zero. It may also lack some fields, and those keep their live values.
        """
        self._check_writable()
        value = self.save(None)

        saved_rows = value  # a view of the rows of `value` that the snapshot has
        if migration and value.ndim:
            row_count = max((len(field) for field in fields.values() if field.ndim), default=0)
            saved_rows = value[:row_count]

        targets = self.fields(saved_rows)
        lacks_some_fields = bool(fields) and fields.keys() < targets.keys()
        if migration and lacks_some_fields:
            targets = {name: targets[name] for name in fields}
        check_fields_alike(fields, targets)

        for name, whole_field in self.fields(value).items():
            if name in targets:
                whole_field[...] = np.zeros((), whole_field.dtype)
                targets[name][...] = fields[name]
        return value

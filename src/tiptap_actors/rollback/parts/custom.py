"""These parts save objects that have `snapshot()` and `restore(data)`.

`CountersPart` is for the library's `Resources` and `Respawn`. `CustomPart` is for any class of the
game's own.
"""

from typing import Any, NamedTuple

import numpy as np
from xxhash import xxh3_64_intdigest

from tiptap_actors import _container
from tiptap_actors.errors import short_repr
from tiptap_actors.rollback.parts.part import Migration, Part, check_fields_alike
from tiptap_actors.rollback.parts.records import Fields, as_field
from tiptap_actors.roster.roster import Roster


class CountersPart(Part):
    """Saves a `Resources` or a `Respawn`. A value is the bytes that its `snapshot()` gives.

    Those bytes are stored as an array of `dtype` and `shape`, so that `diff` can name the slot.
    """

    def __init__(self, counters: Any, dtype: str, shape: tuple[int, ...]) -> None:
        self.counters = counters
        self.dtype = dtype
        self.shape = shape

    def save(self, buffer: Any) -> Any:
        return self.counters.snapshot()

    def load(self, value: Any) -> None:
        self.counters.restore(value)

    def digest(self, value: Any, seed: int) -> int:
        return xxh3_64_intdigest(value, seed)

    def fields(self, value: Any) -> Fields:
        return {"": np.ndarray(self.shape, self.dtype, value)}

    def parse(self, fields: Fields, migration: Migration | None) -> Any:
        check_fields_alike(fields, self.fields(self.current()))
        return fields[""].tobytes()


class _DataToMigrate(NamedTuple):
    """A value that tells `CustomPart.load` to pass `migrate=True` to the owner's `restore`."""

    data: Any
    migration: Migration


class CustomPart(Part):
    """Saves `owner`, an object with `snapshot()` and `restore(data)`.

    A value is that data: bytes, or a dictionary of bytes. Only the owner knows whether data is
    valid, so `load` may still refuse a value that `parse` has accepted.
    """

    type = "custom"

    def __init__(self, owner: Any) -> None:
        self.owner = owner

    def save(self, buffer: Any) -> Any:
        """Return the owner's data as immutable bytes, with a dictionary's keys in sorted order."""
        data = self.owner.snapshot()
        try:
            if isinstance(data, dict):
                keys = sorted(data, key=str.encode)  # raises TypeError for a key that is not text
                return {key: _container.freeze_bytes(data[key]) for key in keys}
            return _container.freeze_bytes(data)
        except TypeError:
            raise TypeError(
                f"{type(self.owner).__name__}.snapshot() gave {short_repr(data)}; "
                "it must give bytes or a dict of str to bytes"
            ) from None

    def load(self, value: Any) -> None:
        """Pass the data to the owner's `restore`, which may raise anything."""
        if isinstance(value, _DataToMigrate):
            # A subclass's own restore() need not take `renamed` until a game gives it.
            renamed = value.migration.renamed
            options = {} if renamed is None else {"renamed": renamed}
            self.owner.restore(value.data, migrate=True, **options)
        elif isinstance(value, dict):
            self.owner.restore(dict(value))  # a copy, since the owner may keep it or change it
        else:
            self.owner.restore(value)

    def fields(self, value: Any) -> Fields:
        """Return one field for plain bytes, or one for each key of a dictionary."""
        # A dictionary's fields have a second dimension, to tell {"": data} from plain bytes.
        if isinstance(value, dict):
            return {key: as_field(data)[np.newaxis] for key, data in value.items()}
        return {"": as_field(value)}

    def parse(self, fields: Fields, migration: Migration | None) -> Any:
        """Return the data in the fields. Only a subclass of `Roster` is told of a migration."""
        data: bytes | dict[str, bytes]
        is_plain_bytes = list(fields) == [""] and fields[""].ndim == 1
        if is_plain_bytes:
            data = fields[""].tobytes()
        else:
            data = {key: field.tobytes() for key, field in fields.items()}
        check_fields_alike(fields, self.fields(data))

        if migration and isinstance(self.owner, Roster):
            return _DataToMigrate(data, migration)
        return data

"""These parts save objects with `snapshot()` and `restore(data)`: counters, and a game's own."""

from typing import Any, NamedTuple

import numpy as np
from xxhash import xxh3_64_intdigest

from tiptap_actors import _container
from tiptap_actors.errors import short_repr
from tiptap_actors.rollback.parts.part import Migration, Part, check_alike
from tiptap_actors.rollback.parts.records import Fields, as_field
from tiptap_actors.roster.roster import Roster


class CountersPart(Part):
    """A `Resources` or `Respawn`, written down as an array so that `diff` names the slot."""

    def __init__(self, counters: Any, dtype: str, shape: tuple[int, ...]) -> None:
        self.counters, self.dtype, self.shape = counters, dtype, shape

    def save(self, buffer: Any) -> Any:
        return self.counters.snapshot()

    def load(self, value: Any) -> None:
        self.counters.restore(value)

    def digest(self, value: Any, seed: int) -> int:
        return xxh3_64_intdigest(value, seed)

    def fields(self, value: Any) -> Fields:
        return {"": np.ndarray(self.shape, self.dtype, value)}

    def parse(self, fields: Fields, migration: Migration | None) -> Any:
        check_alike(fields, self.fields(self.current()))
        return fields[""].tobytes()


class _ToMigrate(NamedTuple):
    data: Any
    migration: Migration


class CustomPart(Part):
    """An object with `snapshot()` and `restore(data)`. A value is that data."""

    type = "custom"

    def __init__(self, owner: Any) -> None:
        self.owner = owner

    def save(self, buffer: Any) -> Any:
        data = self.owner.snapshot()
        try:
            if isinstance(data, dict):
                return {key: _container.frozen(data[key]) for key in sorted(data, key=str.encode)}
            return _container.frozen(data)
        except TypeError:
            method = f"{type(self.owner).__name__}.snapshot()"
            allowed = "it must give bytes or a dict of str to bytes"
            raise TypeError(f"{method} gave {short_repr(data)}; {allowed}") from None

    def load(self, value: Any) -> None:
        if isinstance(value, _ToMigrate):
            # A subclass's own restore() need not know of `renamed` until a game gives it.
            renamed = value.migration.renamed
            given = {} if renamed is None else {"renamed": renamed}
            self.owner.restore(value.data, migrate=True, **given)
        else:
            self.owner.restore(dict(value) if isinstance(value, dict) else value)

    def fields(self, value: Any) -> Fields:
        # A dictionary's fields have a second dimension, so that {"": data} is not plain bytes.
        if isinstance(value, dict):
            return {key: as_field(data)[np.newaxis] for key, data in value.items()}
        return {"": as_field(value)}

    def parse(self, fields: Fields, migration: Migration | None) -> Any:
        value: Any = {key: field.tobytes() for key, field in fields.items()}
        if list(fields) == [""] and fields[""].ndim == 1:
            value = value[""]
        check_alike(fields, self.fields(value))
        migrates = isinstance(self.owner, Roster)
        return _ToMigrate(value, migration) if migration and migrates else value

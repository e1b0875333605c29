"""How rosters, arrays and a game's own objects are saved, hashed and written down."""

from abc import ABC, abstractmethod
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest

from tiptap_actors import _container
from tiptap_actors.errors import SnapshotError, shown
from tiptap_actors.rollback.records import (
    MAX_DIMENSIONS,
    PORTABLE_DTYPE,
    Fields,
    PartType,
    as_field,
    described,
)
from tiptap_actors.roster import snapshots
from tiptap_actors.roster.roster import Roster


class Part(ABC):
    """One live object of a game. A *value* is its state at some tick, in a form cheap to load."""

    type: PartType

    @abstractmethod
    def current(self) -> Any:
        """The value now. It may share the live object's memory."""

    @abstractmethod
    def load(self, value: Any) -> None:
        """Put the live object back to a value, unchecked."""

    @abstractmethod
    def fields(self, value: Any) -> Fields:
        """A value as a snapshot holds it."""

    @abstractmethod
    def parse(self, fields: Fields, migrate: bool) -> Any:
        """The value of fields from outside, or SnapshotError. Changes nothing."""

    def rooms(self, count: int) -> list[Any]:
        """Room for `count` values."""
        return [None] * count

    def save(self, room: Any) -> Any:
        """The value now, safe from later changes. It may be written into `room`."""
        return self.current()

    def digest(self, value: Any, seed: int) -> int:
        for name, field in self.fields(value).items():
            seed = xxh3_64_intdigest(field.tobytes(), xxh3_64_intdigest(name.encode(), seed))
        return seed


def check_alike(saved: Fields, live: Fields) -> None:
    for name in saved | live:
        was, now = (described(f[name]) if name in f else "absent" for f in (saved, live))
        if was != now:
            field = f"field {shown(name)}" if name else "the array"
            raise SnapshotError(f"{field} is {was} in the snapshot and {now} in the game")


class RosterPart(Part):
    """A value is a copy of the roster's block."""

    type = "roster"

    def __init__(self, roster: Roster) -> None:
        self.roster = roster
        self.body_size, self.fingerprint = roster._layout.body_size, roster.rules.fingerprint

    def current(self) -> Any:
        return self.roster._block

    def rooms(self, count: int) -> list[Any]:
        size = len(self.roster._block)
        return list(np.zeros((count, size + -size % 8), np.uint8)[:, :size])  # each one aligned

    def save(self, room: Any) -> Any:
        room[...] = self.roster._block
        return room

    def load(self, value: Any) -> None:
        self.roster._load(value)

    def digest(self, value: Any, seed: int) -> int:
        return xxh3_64_intdigest(value[: self.body_size], seed ^ self.fingerprint)

    def fields(self, value: Any) -> Fields:
        return {"": as_field(snapshots.write(self.roster._layout, value))}

    def parse(self, fields: Fields, migrate: bool) -> Any:
        data = fields[""].tobytes()
        return snapshots.to_block(data, self.roster.rules, self.roster._layout, migrate)


class ArrayPart(Part):
    """A value is the array in C order, little-endian and without padding."""

    type = "array"

    def __init__(self, array: NDArray[Any]) -> None:
        if isinstance(array, np.ma.MaskedArray):
            raise TypeError("a masked array cannot be a part; give its data and its mask as two")
        self.array, self.dtype = array, _portable(array.dtype)
        self._check_writable()
        if any(field.ndim > MAX_DIMENSIONS for field in self.fields(self.current()).values()):
            raise ValueError(f"the array has more than {MAX_DIMENSIONS} dimensions")

    def _check_writable(self) -> None:
        if not self.array.flags.writeable:
            raise ValueError("the array is read-only, so it cannot be restored")

    def current(self) -> Any:
        return np.asarray(self.array, self.dtype, order="C")

    def rooms(self, count: int) -> list[Any]:
        memory = np.zeros((count, self.array.size), self.dtype)
        return [room.reshape(self.array.shape) for room in memory]

    def save(self, room: Any) -> Any:
        room[...] = self.array
        return room

    def load(self, value: Any) -> None:
        self.array[...] = value

    def digest(self, value: Any, seed: int) -> int:
        return xxh3_64_intdigest(value, seed)

    def fields(self, value: Any) -> Fields:
        leaves = _leaves(value, ())
        if len(dict(leaves)) < len(leaves):
            raise ValueError("two of the array's fields have the same dotted name")
        return dict(leaves)

    def parse(self, fields: Fields, migrate: bool) -> Any:
        self._check_writable()
        value = np.zeros(self.array.shape, self.dtype)
        filled = value
        if migrate and value.ndim:  # the array may have grown with its roster
            filled = value[: max((len(f) for f in fields.values() if f.ndim), default=0)]
        leaves = self.fields(filled)
        check_alike(fields, leaves)
        for name, leaf in leaves.items():
            leaf[...] = fields[name]
        return value


def _portable(dtype: "np.dtype[Any]") -> "np.dtype[Any]":
    if dtype.names:
        return np.dtype([(name, _portable(dtype[name])) for name in dtype.names])
    if dtype.subdtype:
        return np.dtype((_portable(dtype.base), dtype.shape))
    if dtype.kind == "T" or not PORTABLE_DTYPE.match(dtype.newbyteorder("<").str):
        raise TypeError(f"an array of {dtype} has no bytes that are the same on every machine")
    return dtype.newbyteorder("<")


def _leaves(array: NDArray[Any], path: tuple[str, ...]) -> list[tuple[str, NDArray[Any]]]:
    if not array.dtype.names:
        return [(".".join(path), array)]
    return [leaf for name in array.dtype.names for leaf in _leaves(array[name], (*path, name))]


class CountersPart(Part):
    """A `Resources` or `Respawn`, written down as an array so that `diff` names the slot."""

    type = "array"

    def __init__(self, counters: Any, dtype: str, shape: tuple[int, ...]) -> None:
        self.counters, self.dtype, self.shape = counters, dtype, shape

    def current(self) -> Any:
        return self.counters.snapshot()

    def load(self, value: Any) -> None:
        self.counters.restore(value)

    def digest(self, value: Any, seed: int) -> int:
        return xxh3_64_intdigest(value, seed)

    def fields(self, value: Any) -> Fields:
        return {"": np.ndarray(self.shape, self.dtype, value)}

    def parse(self, fields: Fields, migrate: bool) -> Any:
        check_alike(fields, self.fields(self.current()))
        return fields[""].tobytes()


class _ToMigrate(NamedTuple):
    data: Any


class CustomPart(Part):
    """An object with `snapshot()` and `restore(data)`. A value is that data."""

    type = "custom"

    def __init__(self, owner: Any) -> None:
        self.owner = owner

    def current(self) -> Any:
        data = self.owner.snapshot()
        try:
            if isinstance(data, dict):
                return {key: _container.frozen(data[key]) for key in sorted(data, key=str.encode)}
            return _container.frozen(data)
        except TypeError:
            method = f"{type(self.owner).__name__}.snapshot()"
            allowed = "it must give bytes or a dict of str to bytes"
            raise TypeError(f"{method} gave {shown(data)}; {allowed}") from None

    def load(self, value: Any) -> None:
        if isinstance(value, _ToMigrate):
            self.owner.restore(value.data, migrate=True)
        else:
            self.owner.restore(dict(value) if isinstance(value, dict) else value)

    def fields(self, value: Any) -> Fields:
        # A dictionary's fields have a second dimension, so that {"": data} is not plain bytes.
        if isinstance(value, dict):
            return {key: as_field(data)[np.newaxis] for key, data in value.items()}
        return {"": as_field(value)}

    def parse(self, fields: Fields, migrate: bool) -> Any:
        value: Any = {key: field.tobytes() for key, field in fields.items()}
        if list(fields) == [""] and fields[""].ndim == 1:
            value = value[""]
        check_alike(fields, self.fields(value))
        return _ToMigrate(value) if migrate and isinstance(self.owner, Roster) else value

"""This adapter is for an object that a `Part` saves: a roster, a generator, or one in `parts=`.

Such an object may lie anywhere among a game's objects, as `game.rng` does. Its handle is its part,
and its only item is the value that the part saves. In a snapshot, that item is the bytes of a whole
state snapshot that has just this one part.
"""

import random
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from tiptap_actors.counters import Resources, Respawn
from tiptap_actors.rollback.objects.adapters.base import Adapter, Items, Opaque, new_bare
from tiptap_actors.rollback.parts import part as parts
from tiptap_actors.rollback.parts import records, rosters
from tiptap_actors.rollback.parts.part import Migration, Part
from tiptap_actors.rollback.parts.part_for import built_in_part
from tiptap_actors.roster.memory.layout import Layout

_BIT_GENERATORS = "MT19937", "PCG64", "PCG64DXSM", "Philox", "SFC64"


class PartValue(Opaque):
    """A value that a part has saved, as the only item of the part's object."""

    def __init__(self, part: Part, value: object) -> None:
        self.part = part
        self.value = value

    def matches(self, saved: "PartValue") -> bool:
        return self.part.matches(saved.value)

    def for_checksum(self) -> object:
        return self.part.digest(self.value, 0)

    def for_snapshot(self) -> object:
        record = records.Record(self.part.type, self.part.fields(self.value))
        return records.write({"part": record})


def record_in(items: Sequence[object]) -> records.Record:
    """Return the record in a part's stored items, after every check that needs no game.

    Raises ValueError or SnapshotError if they are damaged.
    """
    (data,) = items
    if type(data) is not bytes:
        raise ValueError("a part has no bytes")

    (record,) = records.read(data).values()
    if record.type == "objects":
        raise ValueError("a part within objects holds objects")
    rosters.read_rosters({"": record})  # only to check it, if it is a roster's
    return record


def roster_layout_in(items: Items) -> Layout | None:
    """Return the header of the roster in a part's stored items, or None if it is no roster."""
    saved_rosters = rosters.read_rosters({"": record_in(items)})
    return saved_rosters[""].layout if saved_rosters else None


def parse_part_value(part: Part, items: Items, migration: Migration | None) -> PartValue:
    """Return a part's stored items as a value that this live part can load, or raise."""
    return PartValue(part, parts.parse_record(part, record_in(items), migration))


class PartAdapter(Adapter[Part]):
    """Hands the saving and loading of an object to its `Part`."""

    style = "part"

    def __init__(self, given: Callable[[Any], Part] | None = None) -> None:
        """`given` is the game's entry in `parts=`. Without one, the library's own part is used."""
        self.is_given = given is not None
        self.part_for = given or built_in_part
        # The game's part saves the whole object. The library's misses what a subclass adds.
        self.has_attributes = not self.is_given

    def handle(self, live: object) -> Part:
        part = self.part_for(live)
        if not isinstance(part, Part):
            raise TypeError(f"parts= gave a {type(part).__name__} for it, which is not a Part")
        return part

    def items(self, part: Part) -> Sequence[object]:
        return (PartValue(part, part.save(None)),)

    def fill(self, part: Part, items: Items) -> None:
        part.load(items[0].value)

    def make(self, cls: type[Any], items: Items) -> object:
        """Return a new generator or counter. Raise LookupError for a roster or any other type."""
        made: Any
        for numpy_base in (np.random.Generator, np.random.RandomState):
            if issubclass(cls, numpy_base):
                bit_generator = _new_bit_generator(record_in(items))
                made = new_bare(cls)
                numpy_base.__init__(made, bit_generator)
                return made

        for base in (Resources, Respawn, random.Random):
            if issubclass(cls, base):
                made = new_bare(cls)
                base.__init__(made)
                return made
        raise LookupError("only the game can make one")

    def keeps(self, attribute: str) -> bool:
        return attribute != "gauss_next"  # which the part of a `random.Random` saves


def _new_bit_generator(record: records.Record) -> Any:
    """Return a bit generator of the saved kind, with any seed. `fill` then sets its state."""
    name = record.fields["bit_generator"].item().decode()
    known_name = _BIT_GENERATORS[_BIT_GENERATORS.index(name)]  # ValueError for any other name
    return getattr(np.random, known_name)(0)

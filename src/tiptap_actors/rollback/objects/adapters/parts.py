"""This adapter is for an object that a `Part` saves: a roster, a generator, or one in `parts=`."""

import random
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from tiptap_actors.counters import Resources, Respawn
from tiptap_actors.rollback.objects.adapters.base import Adapter, Items, Opaque, blank
from tiptap_actors.rollback.parts import part as parts
from tiptap_actors.rollback.parts import records, rosters
from tiptap_actors.rollback.parts.part import Migration, Part
from tiptap_actors.rollback.parts.part_for import built_in_part

_BIT_GENERATORS = "MT19937", "PCG64", "PCG64DXSM", "Philox", "SFC64"


class PartValue(Opaque):
    """A part's value, as the only item of its object."""

    def __init__(self, part: Part, value: object) -> None:
        self.part, self.value = part, value

    def matches(self, saved: "PartValue") -> bool:
        return self.part.matches(saved.value)

    def for_checksum(self) -> object:
        return self.part.digest(self.value, 0)

    def for_snapshot(self) -> object:
        return records.write({"part": records.Record(self.part.type, self.part.fields(self.value))})


def record_in(items: Sequence[object]) -> records.Record:
    """What `PartValue.for_snapshot` gave, with every check made that needs no game."""
    (data,) = items
    if type(data) is not bytes:
        raise ValueError("a part has no bytes")
    (record,) = records.read(data).values()
    if record.type == "objects":
        raise ValueError("a part within objects holds objects")
    rosters.opened({"": record})
    return record


def capacity_in(items: Items) -> int | None:
    """That of the roster that the items hold, if they do."""
    found = rosters.opened({"": record_in(items)})
    return found[""].layout.capacity if found else None


def parsed(part: Part, items: Items, migration: Migration | None) -> PartValue:
    return PartValue(part, parts.parsed(part, record_in(items), migration))


class PartAdapter(Adapter[Part]):
    style = "part"

    def __init__(self, given: Callable[[Any], Part] | None = None) -> None:
        """Without one that the game has given, it takes the library's own part for the type."""
        self.is_given, self.part_for = given is not None, given or built_in_part
        self.has_attributes = not self.is_given

    def handle(self, live: object) -> Part:
        if not isinstance(part := self.part_for(live), Part):
            raise TypeError(f"parts= gave a {type(part).__name__} for it, which is not a Part")
        return part

    def items(self, part: Part) -> Sequence[object]:
        return (PartValue(part, part.save(None)),)

    def fill(self, part: Part, items: Items) -> None:
        part.load(items[0].value)

    def make(self, cls: type[Any], items: Items) -> object:
        for generator in (np.random.Generator, np.random.RandomState):
            if issubclass(cls, generator):
                name = record_in(items).fields["bit_generator"].item().decode()
                bits = getattr(np.random, _BIT_GENERATORS[_BIT_GENERATORS.index(name)])(0)
                made: Any = blank(cls)
                generator.__init__(made, bits)
                return made
        for base in (Resources, Respawn, random.Random):
            if issubclass(cls, base):
                made = blank(cls)
                base.__init__(made)
                return made
        raise LookupError("only the game can make one")

    def keeps(self, attribute: str) -> bool:
        return attribute != "gauss_next"  # which the part of a `random.Random` saves

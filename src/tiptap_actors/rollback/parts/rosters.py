"""All that rollback knows of rosters: how one is saved, opened and compared."""

from typing import Any

import msgspec

from tiptap_actors._container import Bytes
from tiptap_actors.rollback.parts.array_differences import list_differences
from tiptap_actors.rollback.parts.differences import Difference
from tiptap_actors.rollback.parts.part import Migration, Part
from tiptap_actors.rollback.parts.records import Fields, Record, as_field
from tiptap_actors.roster.memory import growth
from tiptap_actors.roster.memory.columns import Columns
from tiptap_actors.roster.roster import Roster, storage_of
from tiptap_actors.roster.saves import snapshots


class RosterPart(Part):
    """A value is a `Copy` from the roster's storage."""

    type = "roster"

    def __init__(self, roster: Roster) -> None:
        self.roster = roster  # not its storage, which a deep copy or a pickle leaves behind

    def current(self) -> Any:
        return storage_of(self.roster).live

    def buffers(self, count: int) -> list[Any]:
        return storage_of(self.roster).new_copies(count)

    def save(self, buffer: Any) -> Any:
        return storage_of(self.roster).save(buffer)

    def load(self, value: Any) -> None:
        storage_of(self.roster).load(value)

    def matches(self, value: Any) -> bool:
        return storage_of(self.roster).matches(value)

    def digest(self, value: Any, seed: int) -> int:
        return storage_of(self.roster).digest(value, seed)

    def fields(self, value: Any) -> Fields:
        return {"": as_field(storage_of(self.roster).write(value))}

    def parse(self, fields: Fields, migration: Migration | None) -> Any:
        renamed = migration.renamed if migration else None
        return storage_of(self.roster).parse(fields[""].tobytes(), bool(migration), renamed)


class RingHistory:
    """Tells `roster.grow` whether a ring has saved a roster, as a part or among its objects."""

    def __init__(self, frames: list[list[Any]]) -> None:
        self.frames = frames
        growth.histories.add(self)

    def holds(self, roster: object) -> bool:
        slots = (slot for frame in self.frames for slot in frame)
        return any(each is roster for slot in slots for each in saved_in(slot.part, slot.value))

    def __reduce__(self) -> tuple[Any, ...]:
        return RingHistory, (self.frames,)


def saved_in(part: Part, value: Any) -> list[Roster]:
    """The rosters that a part's value holds a copy of."""
    if part.type == "objects":
        lives = [node.live for node in value.nodes] if value is not None else []
    else:  # a subclass with its own `snapshot` is the `owner` of its part
        lives = [part.roster if isinstance(part, RosterPart) else getattr(part, "owner", None)]
    return [live for live in lives if isinstance(live, Roster)]


def read(data: Bytes) -> Columns:
    """A roster snapshot, with every check made that needs no game."""
    return snapshots.read(data)


def opened(records: dict[str, Record]) -> dict[str, Columns]:
    """Those of a state snapshot's parts that are rosters."""
    return {
        name: read(record.fields[""].tobytes())
        for name, record in records.items()
        if record.type == "roster"
    }


def between_rosters(part: str, left: Columns, right: Columns, found: list[Difference]) -> None:
    layouts = left.layout, right.layout
    if left.layout.rules == right.layout.rules:  # older snapshots say less of the same rules
        layouts = left.layout.without_notes(), right.layout.without_notes()
    ours, header = (
        {key: msgspec.to_builtins(value) for key, value in msgspec.structs.asdict(each).items()}
        for each in layouts
    )
    found += [
        Difference(part, key, None, value, header[key])
        for key, value in ours.items()
        if value != header[key]
    ]
    rows = slice(min(left.layout.capacity, right.layout.capacity))
    for by_row, shared in ((False, ...), (True, rows)):
        theirs = right.fields(by_row)
        for key, values in left.fields(by_row).items():
            if key in theirs:
                list_differences(part, key[1], values[shared], theirs[key][shared], found)

"""This module has the part that saves a roster, and reads the rosters in a state snapshot."""

from typing import Any

from tiptap_actors.rollback.parts.part import Migration, Part
from tiptap_actors.rollback.parts.records import Fields, Record, as_field
from tiptap_actors.roster.memory.columns import Columns
from tiptap_actors.roster.roster import Roster, storage_of
from tiptap_actors.roster.saves import snapshots


class RosterPart(Part):
    """Saves a roster, by handing each call to the roster's `Storage`.

    A value is a `Copy` from that storage. The only field is a whole roster snapshot.
    """

    type = "roster"

    def __init__(self, roster: Roster) -> None:
        # The storage is looked up at each call, because a deep copy or a pickle of the roster
        # makes a storage of its own.
        self.roster = roster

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
        return storage_of(self.roster).checksum(value, seed)

    def fields(self, value: Any) -> Fields:
        return {"": as_field(storage_of(self.roster).to_snapshot(value))}

    def parse(self, fields: Fields, migration: Migration | None) -> Any:
        renamed = migration.renamed if migration else None
        return storage_of(self.roster).from_snapshot(fields[""].tobytes(), bool(migration), renamed)


def read_rosters(records: dict[str, Record]) -> dict[str, Columns]:
    """Return the columns of each record that holds a roster, by the name of its part.

    It makes every check that needs no game, and raises SnapshotError for a damaged roster.
    """
    return {
        name: snapshots.read(record.fields[""].tobytes())
        for name, record in records.items()
        if record.type == "roster"
    }

"""Open a roster snapshot, a state snapshot or a replay, without the game's rules or code.

The first bytes of a file say which of the three it is. All of the file is decoded and checked when
it is loaded, so that damage is reported under the file's name.
"""

from typing import NamedTuple, TypeAlias

from tiptap_actors import SnapshotError, _container, _files
from tiptap_actors.rollback.objects.format import graph
from tiptap_actors.rollback.parts import records, rosters
from tiptap_actors.rollback.replay import recording
from tiptap_actors.roster.memory.columns import Columns
from tiptap_actors.roster.saves import snapshots

FILE_HELP = "a roster snapshot, a state snapshot or a replay"

Parts: TypeAlias = dict[str, Columns | graph.Graph | records.Record]
"""A state's parts by name: `Columns` for a roster, a `Graph` for objects, or else a `Record`.

A `Record` is a part as the file holds it: a type, such as "array" or "random", and arrays by name.
"""


class SavedFile(NamedTuple):
    """A snapshot or replay that has been read and checked."""

    format: str
    """What sort of file it is, in words for the user."""
    data: bytes
    content: Columns | Parts | recording.Recording
    """The decoded roster, state or replay."""


def load(path: str) -> SavedFile:
    """Read a file. Raise SnapshotError, naming the file, if it is damaged or of another sort."""
    try:
        # The keys of `DESCRIPTIONS` are the *magics*: the first bytes of each sort of file. `read`
        # refuses a file that starts with none of them, so the lookup after it cannot fail.
        data = _files.read(path, *_container.DESCRIPTIONS)
        description = _container.DESCRIPTIONS[data[: _container.MAGIC_BYTES]]
        return SavedFile(description, data, _decode(data))
    except SnapshotError as error:
        raise SnapshotError(f"{path}: {error}") from None


def _decode(data: bytes) -> Columns | Parts | recording.Recording:
    if data.startswith(_container.ROSTER):
        return snapshots.read(data)
    if data.startswith(_container.STATE):
        return read_parts(data)
    return recording.read(data)


def read_parts(state_snapshot: bytes) -> Parts:
    """Return the parts of a state snapshot, with its rosters and its objects decoded."""
    return decode_records(records.read(state_snapshot))


def decode_records(saved: dict[str, records.Record]) -> Parts:
    """Return the records in the same order, with those of rosters and of objects decoded."""
    objects = {
        name: graph.read_from_state(saved)
        for name, record in saved.items()
        if record.type == "objects"
    }
    return {**saved, **rosters.read_rosters(saved), **objects}

"""Opens a snapshot or replay and checks all of it, naming the file if anything is wrong."""

import os
from typing import NamedTuple, TypeAlias

from tiptap_actors import SnapshotError, _container, _files
from tiptap_actors.rollback import Replay, records
from tiptap_actors.roster import snapshots
from tiptap_actors.roster.layout import Columns

SNAPSHOTS = _container.ROSTER, _container.STATE
SNAPSHOTS_AND_REPLAYS = *SNAPSHOTS, _container.REPLAY

Parts: TypeAlias = dict[str, Columns | records.Record]


class Stored(NamedTuple):
    format: str
    data: bytes
    content: Columns | Parts | Replay


def load(path: str, magics: tuple[bytes, ...], max_mib: int) -> Stored:
    try:
        if (size := os.stat(path).st_size) > max_mib << 20:
            raise SnapshotError(f"the file has {size} bytes, more than --max-mib {max_mib} allows")
        data = _files.read(path, *magics)
        return Stored(_container.DESCRIPTIONS[data[:8]], data, _content(data))
    except SnapshotError as error:
        raise SnapshotError(f"{path}: {error}") from None


def _content(data: bytes) -> Columns | Parts | Replay:
    if data.startswith(_container.ROSTER):
        return snapshots.read(data)
    if data.startswith(_container.STATE):
        return parts(data)
    replay = Replay._parse(data)
    parts(replay.first_state)
    return replay


def parts(state: bytes) -> Parts:
    """A state snapshot's parts, with each roster opened."""
    return {
        name: snapshots.read(part.fields[""].tobytes()) if part.type == "roster" else part
        for name, part in records.read(state).items()
    }

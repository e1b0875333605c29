"""This module opens a snapshot or replay and checks all of it. An error names the file."""

from typing import NamedTuple, TypeAlias

from tiptap_actors import SnapshotError, _container, _files
from tiptap_actors.rollback.objects.format import graph
from tiptap_actors.rollback.parts import records, rosters
from tiptap_actors.rollback.replay import recording
from tiptap_actors.roster.memory.columns import Columns
from tiptap_actors.roster.saves import snapshots

HELP = "a roster snapshot, a state snapshot or a replay"

Parts: TypeAlias = dict[str, Columns | graph.Graph | records.Record]


class Stored(NamedTuple):
    format: str
    data: bytes
    content: Columns | Parts | recording.Recording


def load(path: str) -> Stored:
    try:
        data = _files.read(path, *_container.DESCRIPTIONS)
        return Stored(_container.DESCRIPTIONS[data[:8]], data, _content(data))
    except SnapshotError as error:
        raise SnapshotError(f"{path}: {error}") from None


def _content(data: bytes) -> Columns | Parts | recording.Recording:
    if data.startswith(_container.ROSTER):
        return snapshots.read(data)
    if data.startswith(_container.STATE):
        return parts(data)
    return recording.read(data)


def parts(state: bytes) -> Parts:
    """A state snapshot's parts, with its rosters and its objects opened."""
    return opened(records.read(state))


def opened(saved: dict[str, records.Record]) -> Parts:
    objects = {name: graph.of_state(saved) for name in saved if saved[name].type == "objects"}
    return {**saved, **rosters.opened(saved), **objects}

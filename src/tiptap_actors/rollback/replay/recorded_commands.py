"""A replay keeps its commands as a file does: an index with an entry for each, and then their data.

As Python objects they would take twenty times the room, so each is made only when it is asked for.
"""

from collections.abc import Iterable, Iterator
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from tiptap_actors.errors import SnapshotError
from tiptap_actors.rollback.step.commands import MAX_COMMAND_BYTES, MAX_COMMANDS

_ENTRY = np.dtype([("step", "<u4"), ("player", "u1"), ("size", "<u2")])


class RecordedCommands:
    """A step is counted from the replay's first tick."""

    def __init__(self, index: NDArray[Any], data: bytes) -> None:
        self.index, self.data = index, data
        self._ends = index["size"].cumsum(dtype=np.int64)

    @classmethod
    def of(cls, commands: Iterable[tuple[int, int, bytes]] = ()) -> Self:
        """From `(step, player, data)`, where those of one input are in the order sent."""
        ordered = sorted(commands, key=lambda command: command[:2])
        index = np.array([(step, player, len(data)) for step, player, data in ordered], _ENTRY)
        return cls(index, b"".join(data for _, _, data in ordered))

    @classmethod
    def read(cls, body: memoryview, count: int, steps: int, players: int) -> Self:
        """The commands at the start of `body`, or SnapshotError."""
        data_at = count * _ENTRY.itemsize
        if data_at > len(body):
            raise SnapshotError(f"the replay is too short for its {count} commands")
        index = np.frombuffer(body[:data_at], _ENTRY)
        end = data_at + int(index["size"].sum(dtype=np.int64))
        if end > len(body):
            raise SnapshotError(f"the replay is too short for its {count} commands")
        if count:
            _check(index, steps, players)
        return cls(index, bytes(body[data_at:end]))

    @property
    def size(self) -> int:
        """In bytes, as stored."""
        return self.index.nbytes + len(self.data)

    def __len__(self) -> int:
        return len(self.index)

    def __iter__(self) -> Iterator[tuple[int, int, bytes]]:
        return map(self.at, range(len(self)))

    def at(self, position: int) -> tuple[int, int, bytes]:
        """One command, as `(step, player, data)`."""
        (step, player, size), end = self.index.item(position), self._ends.item(position)
        return step, player, self.data[end - size : end]


def _check(index: NDArray[Any], steps: int, players: int) -> None:
    if index["step"].max() >= steps or index["player"].max() >= players:
        raise SnapshotError("the replay has a command for a tick or a player that it lacks")
    inputs = index["step"].astype(np.int64) * players + index["player"]
    if (np.diff(inputs) < 0).any():
        raise SnapshotError("the replay's commands are out of order")
    _, firsts, counts = np.unique(inputs, return_index=True, return_counts=True)
    sizes = np.add.reduceat(index["size"], firsts, dtype=np.int64)
    if counts.max() > MAX_COMMANDS or sizes.max() > MAX_COMMAND_BYTES:
        limit = f"{MAX_COMMANDS} commands or {MAX_COMMAND_BYTES} bytes of them"
        raise SnapshotError(f"the replay has an input with more than {limit}")

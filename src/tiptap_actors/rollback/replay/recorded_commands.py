"""A replay keeps its commands in memory as its file does: an index, and then all their data.

As Python objects they would take twenty times the room, so each is made only when it is asked for.
"""

from collections.abc import Iterable, Iterator
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from tiptap_actors.errors import SnapshotError
from tiptap_actors.rollback.step.commands import MAX_COMMAND_BYTES, MAX_COMMANDS

_INDEX_ENTRY = np.dtype([("step", "<u4"), ("player", "u1"), ("size", "<u2")])


class RecordedCommands:
    """All the commands of a replay: by step, then by player, and then in the order sent.

    `index` has an entry with each command's step, player and size. `data` has their bytes, one
    after another. A command's *step* is its tick less the replay's first tick.
    """

    def __init__(self, index: NDArray[Any], data: bytes) -> None:
        self.index = index
        self.data = data
        self._data_ends = index["size"].cumsum(dtype=np.int64)

    @classmethod
    def from_commands(cls, commands: Iterable[tuple[int, int, bytes]]) -> Self:
        """Sort and pack `(step, player, data)`. Those of one input must be in the order sent."""
        ordered = sorted(commands, key=_step_and_player)
        entries = [(step, player, len(data)) for step, player, data in ordered]
        all_data = b"".join(data for _, _, data in ordered)
        return cls(np.array(entries, _INDEX_ENTRY), all_data)

    @classmethod
    def read(cls, body: memoryview, count: int, steps: int, players: int) -> Self:
        """Return the `count` commands at the start of `body`, or raise SnapshotError.

        `steps` and `players` are how many of each the replay has.
        """
        too_short = f"the replay is too short for its {count} commands"
        data_start = count * _INDEX_ENTRY.itemsize
        if data_start > len(body):
            raise SnapshotError(too_short)
        index = np.frombuffer(body[:data_start], _INDEX_ENTRY)

        data_end = data_start + int(index["size"].sum(dtype=np.int64))
        if data_end > len(body):
            raise SnapshotError(too_short)

        if count:
            _check_index(index, steps, players)
        return cls(index, bytes(body[data_start:data_end]))

    @property
    def stored_size(self) -> int:
        """How many bytes the index and the data take in a file."""
        return self.index.nbytes + len(self.data)

    def __len__(self) -> int:
        return len(self.index)

    def __iter__(self) -> Iterator[tuple[int, int, bytes]]:
        return map(self.command_at, range(len(self)))

    def command_at(self, position: int) -> tuple[int, int, bytes]:
        """Return the command at a position in the index, as `(step, player, data)`."""
        step, player, size = self.index.item(position)
        end = self._data_ends.item(position)
        return step, player, self.data[end - size : end]


def _step_and_player(command: tuple[int, int, bytes]) -> tuple[int, int]:
    step, player, _data = command
    return step, player


def _check_index(index: NDArray[Any], steps: int, players: int) -> None:
    """Raise SnapshotError unless a timeline could have recorded this index, which is not empty."""
    if index["step"].max() >= steps or index["player"].max() >= players:
        raise SnapshotError("the replay has a command for a tick or a player that it lacks")

    # Number the inputs by step and then by player, to tell which input each command belongs to.
    input_numbers = index["step"].astype(np.int64) * players + index["player"]
    if (np.diff(input_numbers) < 0).any():
        raise SnapshotError("the replay's commands are out of order")

    _, starts, commands_per_input = np.unique(input_numbers, return_index=True, return_counts=True)
    # `reduceat` sums the sizes from each input's first command up to the next input's.
    bytes_per_input = np.add.reduceat(index["size"], starts, dtype=np.int64)
    if commands_per_input.max() > MAX_COMMANDS or bytes_per_input.max() > MAX_COMMAND_BYTES:
        limit = f"{MAX_COMMANDS} commands or {MAX_COMMAND_BYTES} bytes of them"
        raise SnapshotError(f"the replay has an input with more than {limit}")

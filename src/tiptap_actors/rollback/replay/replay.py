"""A replay records a match as its first state, its confirmed inputs and a checksum per tick."""

import os
from collections.abc import Iterator
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from tiptap_actors import _container, _files
from tiptap_actors.errors import SnapshotError, printable
from tiptap_actors.rollback.parts.differences import DesyncError
from tiptap_actors.rollback.parts.part import PartList
from tiptap_actors.rollback.replay import recording
from tiptap_actors.rollback.state.state import State, parts_of, restore_first_state
from tiptap_actors.rollback.step.commands import Inputs
from tiptap_actors.rollback.step.events import Step, run_alone

_HOW_TO_FIND = (
    "the game is now at that tick; to name the field, play the replay to the same tick on the "
    "machine that recorded it, and diff the two states' snapshots"
)


class Replay:
    """Get one from `Timeline.replay` or `Replay.load`."""

    __rollback_skip__ = True

    def __init__(self, recorded: recording.Recording | None = None, /) -> None:
        if not isinstance(recorded, recording.Recording):
            raise TypeError("get a Replay from Timeline.replay or Replay.load")
        self._recorded = recorded

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        """Raises SnapshotError for a damaged or truncated file, and OSError for a missing one."""
        try:
            return cls(recording.read(_files.read(path, _container.REPLAY)))
        except SnapshotError as error:
            raise SnapshotError(f"{printable(os.fsdecode(path))}: {error}") from None

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the file whole, or leave what was there untouched and raise as `open` would."""
        _files.write(path, recording.write(self._recorded))

    @property
    def players(self) -> int:
        """How many inputs each step takes."""
        return int(self._recorded.inputs.shape[1])

    @property
    def ticks(self) -> int:
        """How many steps the replay holds."""
        return len(self._recorded.inputs)

    @property
    def first_tick(self) -> int:
        """The tick of its first step. It is 0 unless its timeline began later."""
        return self._recorded.first_tick

    @property
    def first_state(self) -> bytes:
        """The snapshot of the state at `first_tick`."""
        return self._recorded.first_state

    def inputs(self) -> NDArray[np.uint64]:
        """A copy of the inputs, by step and then player. Row 0 is for `first_tick`."""
        return self._recorded.inputs.astype(np.uint64)

    def commands(self) -> list[tuple[int, int, bytes]]:
        """Each command as `(tick, player, data)`, in the order in which the steps get them."""
        recorded = self._recorded.commands
        return [(self.first_tick + step, player, data) for step, player, data in recorded]

    def checksums(self) -> NDArray[np.uint64]:
        """A copy of the checksums of the first state and of the state after each step."""
        return self._recorded.checksums.copy()

    def play(self, state: State, step: Step) -> Iterator[tuple[int, tuple[Any, ...]]]:
        """Restore the first state, then run a step and yield `(tick, events)` at each iteration.

        Raises DesyncError at the first state whose checksum is not the recorded one.
        """
        parts = parts_of(state)
        restore_first_state(state, self.first_state)
        self._compare(parts, 0)
        return self._steps(parts, step)

    def verify(self, state: State, step: Step) -> None:
        """Play to the end, raising DesyncError at the first checksum that differs."""
        for _ in self.play(state, step):
            pass

    def _steps(self, parts: PartList, step: Step) -> Iterator[tuple[int, tuple[Any, ...]]]:
        recorded = self._recorded
        upcoming = iter(recorded.commands)
        command = next(upcoming, None)
        for at, values in enumerate(recorded.inputs):
            inputs = tuple.__new__(Inputs, values.tolist())  # they were checked as they were read
            while command and command[0] == at:
                inputs.commands += (command[1:],)
                command = next(upcoming, None)
            events = run_alone(parts, step, inputs)
            self._compare(parts, at + 1)
            yield recorded.first_tick + at, events

    def _compare(self, parts: PartList, steps_run: int) -> None:
        if not parts.has_checksum(self._recorded.checksums.item(steps_run)):
            raise DesyncError(self.first_tick + steps_run, hints=[_HOW_TO_FIND])

    def __repr__(self) -> str:
        return f"<Replay of {self.ticks} ticks for {self.players} players>"

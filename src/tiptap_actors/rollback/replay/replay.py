"""This module has `Replay`, which plays a recording and checks each state against its checksum."""

import os
from collections.abc import Iterator
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from tiptap_actors import _container, _files
from tiptap_actors.errors import SnapshotError, escape_controls
from tiptap_actors.rollback.parts.differences import DesyncError
from tiptap_actors.rollback.replay import older_checksums, recording
from tiptap_actors.rollback.state.part_list import PartList
from tiptap_actors.rollback.state.state import State, parts_of, restore_first_state
from tiptap_actors.rollback.step.commands import Inputs
from tiptap_actors.rollback.step.events import Step

_HOW_TO_FIND_THE_FIELD = (
    "the game is now at that tick; to name the field, play the replay to the same tick on the "
    "machine that recorded it, and diff the two states' snapshots"
)
_NO_MORE_COMMANDS = -1, 0, b""  # a command for a step that never comes


class Replay:
    """A recorded match: its first state, its confirmed inputs, and a checksum for each state.

    Get one from `Timeline.replay` or `Replay.load`.
    """

    __rollback_skip__ = True

    def __init__(self, recorded: recording.Recording | None = None, /) -> None:
        if not isinstance(recorded, recording.Recording):
            raise TypeError("get a Replay from Timeline.replay or Replay.load")
        self._recorded = recorded

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        """Read a replay from a file.

        Raises SnapshotError for a damaged or truncated file, and OSError for a missing one.
        """
        try:
            return cls(recording.read(_files.read(path, _container.REPLAY)))
        except SnapshotError as error:
            raise SnapshotError(f"{escape_controls(os.fsdecode(path))}: {error}") from None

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
        """Return a copy of the inputs, by step and then player. Row 0 is for `first_tick`."""
        return self._recorded.inputs.astype(np.uint64)

    def commands(self) -> list[tuple[int, int, bytes]]:
        """Return each command as `(tick, player, data)`, in the order in which steps get them."""
        recorded = self._recorded.commands
        return [(self.first_tick + step, player, data) for step, player, data in recorded]

    def checksums(self) -> NDArray[np.uint64]:
        """Return a copy of the checksums of the first state and of the state after each step."""
        return self._recorded.checksums.copy()

    def play(self, state: State, step: Step) -> Iterator[tuple[int, tuple[Any, ...]]]:
        """Restore the first state, then run a step and yield `(tick, events)` at each iteration.

        Raises DesyncError at the first state whose checksum is not the recorded one.

        The number of players is not checked, because neither a state nor a step declares one. The
        step is given `self.players` inputs, so check that number before playing a stranger's file.
        """
        parts = parts_of(state)
        restore_first_state(state, self.first_state)
        may_be_old = older_checksums.may_have_older_checksums(self.first_state)
        self._check_state(parts, 0, may_be_old)
        # The generator is a separate method so that the lines above run at once.
        return self._run_steps(parts, step, may_be_old)

    def verify(self, state: State, step: Step) -> None:
        """Play to the end, raising DesyncError at the first checksum that differs."""
        for _ in self.play(state, step):
            pass

    def _run_steps(
        self, parts: PartList, step: Step, may_be_old: bool
    ) -> Iterator[tuple[int, tuple[Any, ...]]]:
        """Run each recorded step, check the state that results, and yield `(tick, events)`."""
        for index, inputs in enumerate(self._inputs_of_steps()):
            events = parts.run_one_step(step, inputs)
            self._check_state(parts, index + 1, may_be_old)
            yield self._recorded.first_tick + index, events

    def _inputs_of_steps(self) -> Iterator[Inputs]:
        """Yield what each step is given, with its commands."""
        commands = iter(self._recorded.commands)
        command_step, player, data = next(commands, _NO_MORE_COMMANDS)
        for index, values in enumerate(self._recorded.inputs):
            # `Inputs.__new__` is skipped, since all was checked when it was recorded or read.
            inputs = tuple.__new__(Inputs, values.tolist())
            while command_step == index:
                inputs.commands += ((player, data),)
                command_step, player, data = next(commands, _NO_MORE_COMMANDS)
            yield inputs

    def _check_state(self, parts: PartList, steps_run: int, may_be_old: bool) -> None:
        """Raise DesyncError unless the live game has the checksum recorded after so many steps.

        `may_be_old` says that an earlier release, with other checksums, may have recorded it.
        """
        recorded = self._recorded.checksums.item(steps_run)
        if parts.checksum(parts.current()) == recorded:
            return
        if may_be_old and older_checksums.matches_older_checksum(parts, recorded):
            return
        raise DesyncError(self.first_tick + steps_run, hints=[_HOW_TO_FIND_THE_FIELD])

    def __repr__(self) -> str:
        return f"<Replay of {self.ticks} ticks for {self.players} players>"

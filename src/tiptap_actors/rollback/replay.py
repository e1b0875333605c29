"""A replay records a match as its first state, its confirmed inputs and a checksum per tick."""

import os
from collections.abc import Iterator
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from tiptap_actors import _container, _files
from tiptap_actors.errors import SnapshotError, printable
from tiptap_actors.rollback import recording
from tiptap_actors.rollback.events import Step, run_alone
from tiptap_actors.rollback.parts import PartList
from tiptap_actors.rollback.results import DesyncError
from tiptap_actors.rollback.state import State, parts_of, restore_first_state


class Replay:
    """Get one from `Timeline.replay` or `Replay.load`."""

    __rollback_skip__ = True

    def __init__(self, recorded: recording.Recording | None = None, /) -> None:
        if not isinstance(recorded, recording.Recording):
            raise TypeError("get a Replay from Timeline.replay or Replay.load")
        self._checksums, self._inputs, self._first_state = recorded

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        """Raises SnapshotError for a damaged or truncated file, and OSError for a missing one."""
        try:
            return cls(recording.read(_files.read(path, _container.REPLAY)))
        except SnapshotError as error:
            raise SnapshotError(f"{printable(os.fsdecode(path))}: {error}") from None

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the file whole, or leave what was there untouched and raise as `open` would."""
        recorded = recording.Recording(self._checksums, self._inputs, self._first_state)
        _files.write(path, recording.write(recorded))

    @property
    def players(self) -> int:
        """How many inputs each step takes."""
        return int(self._inputs.shape[1])

    @property
    def ticks(self) -> int:
        """How many steps the replay holds."""
        return len(self._inputs)

    @property
    def first_state(self) -> bytes:
        """The snapshot of state 0."""
        return self._first_state

    def inputs(self) -> NDArray[np.uint64]:
        """A copy of the inputs, by tick and then player."""
        return self._inputs.astype(np.uint64)

    def checksums(self) -> NDArray[np.uint64]:
        """A copy of the checksums of states 0 to `ticks`."""
        return self._checksums.copy()

    def play(self, state: State, step: Step) -> Iterator[tuple[int, tuple[Any, ...]]]:
        """Restore the first state, then run a step and yield `(tick, events)` at each iteration.

        Raises DesyncError at the first state whose checksum is not the recorded one.
        """
        parts = parts_of(state)
        restore_first_state(state, self._first_state)
        self._compare(parts, 0)
        return self._steps(parts, step)

    def verify(self, state: State, step: Step) -> None:
        """Play to the end, raising DesyncError at the first checksum that differs."""
        for _ in self.play(state, step):
            pass

    def _steps(self, parts: PartList, step: Step) -> Iterator[tuple[int, tuple[Any, ...]]]:
        for tick, inputs in enumerate(self._inputs):
            events = run_alone(parts, step, tuple(inputs.tolist()))
            self._compare(parts, tick + 1)
            yield tick, events

    def _compare(self, parts: PartList, tick: int) -> None:
        if not parts.has_checksum(self._checksums.item(tick)):
            raise DesyncError(tick)

    def __repr__(self) -> str:
        return f"<Replay of {self.ticks} ticks for {self.players} players>"

"""This module keeps the states of `sync_test`'s baseline, to compare each later run with them.

The comparison runs several times a tick, and hashing a game's objects is slow. So the objects are
hashed only when they are not the very objects that were saved, with the same contents.
"""

import contextlib
from collections.abc import Iterator

from tiptap_actors.rollback.objects.capture.changes import is_unchanged
from tiptap_actors.rollback.objects.capture.nodes import Capture
from tiptap_actors.rollback.parts.differences import Difference
from tiptap_actors.rollback.state.diff import diff
from tiptap_actors.rollback.state.state import State, live_snapshot, parts_of
from tiptap_actors.rollback.step import events
from tiptap_actors.rollback.step.commands import Inputs
from tiptap_actors.rollback.timeline.ring import Ring


class Baseline:
    """The latest `size` states of the run without rollbacks, with a digest of each part of each."""

    def __init__(self, state: State, size: int) -> None:
        self._state = state
        self._parts = parts_of(state)
        self._size = size
        self._ring = Ring(state, size)
        self._digests: list[list[int]] = [[] for _ in range(size)]  # at `tick % size`
        self._spare_capture = Capture()  # the buffer that `matches` saves the live objects into

    def save(self, tick: int) -> None:
        """Save the live game as the baseline's state at a tick."""
        self._ring.save(tick)
        parts_and_values = zip(self._parts.parts, self._ring.values(tick), strict=True)
        digests = [part.digest(value, 0) for part, value in parts_and_values]
        self._digests[tick % self._size] = digests

    def load(self, tick: int) -> None:
        """Roll the live game back, or forward, to the baseline's state at a tick."""
        self._ring.load(tick)

    def capture_at(self, tick: int) -> Capture | None:
        """Return the capture of the game's ordinary objects at a tick, or None if it has none."""
        capture: Capture | None = self._parts.objects_value(self._ring.values(tick))
        return capture

    def matches(self, tick: int) -> bool:
        """Return whether the live game has the same checksum as the baseline's state at a tick."""
        values = self._ring.values(tick)
        digests = self._digests[tick % self._size]
        for part, saved_value, saved_digest in zip(self._parts.parts, values, digests, strict=True):
            if part is not self._parts.objects:
                live_value = part.current()
            elif is_unchanged(saved_value):
                continue
            else:
                live_value = part.save(self._spare_capture)
                self._spare_capture = live_value
            if part.digest(live_value, 0) != saved_digest:
                return False
        return True

    def differences(self, tick: int) -> list[Difference]:
        """Return how the baseline's state at a tick, on the left, differs from the live game."""
        return diff(self._ring.snapshot(tick), live_snapshot(self._state))

    @contextlib.contextmanager
    def after_running(self, step: events.Step, inputs: Inputs) -> Iterator[events.Events]:
        """Run a step and give its events, but put off the parts' `end_steps` until the block ends.

        The objects part walks the game after each step. Within the block, `save` and `matches` can
        reuse that walk.
        """
        self._parts.begin_steps()
        try:
            step_events = events.run_step(step, inputs)
            self._parts.after_step()
            yield step_events
        finally:
            self._parts.end_steps()

"""`sync_test` keeps the states of its straight run here, to compare each later run with them.

It compares several times a tick, and hashing a game's objects is slow. So they are hashed only
when they are not the very objects that were saved, with the same contents.
"""

import contextlib
from collections.abc import Iterator

from tiptap_actors.rollback.objects.capture.changes import is_unchanged
from tiptap_actors.rollback.objects.capture.nodes import Frame
from tiptap_actors.rollback.objects.part import ObjectsPart
from tiptap_actors.rollback.state.state import State, parts_of
from tiptap_actors.rollback.step import events
from tiptap_actors.rollback.step.commands import Inputs
from tiptap_actors.rollback.timeline.ring import Ring


class StraightRun:
    def __init__(self, state: State, ticks: int) -> None:
        self.parts, self.ring = parts_of(state), Ring(state, ticks)
        self._digests: list[list[int]] = [[] for _ in range(ticks)]
        self._ticks, self._buffer = ticks, Frame()

    def save(self, tick: int) -> None:
        self.ring.save(tick)
        saved = zip(self.parts.parts, self.ring.values(tick), strict=True)
        self._digests[tick % self._ticks] = [part.digest(value, 0) for part, value in saved]

    def matches(self, tick: int) -> bool:
        """Whether the live state has the checksum of a saved one."""
        saved = self.ring.values(tick), self._digests[tick % self._ticks]
        for part, value, digest in zip(self.parts.parts, *saved, strict=True):
            if not isinstance(part, ObjectsPart):
                now = part.current()
            elif is_unchanged(value):
                continue
            else:
                now = self._buffer = part.save(self._buffer)
            if part.digest(now, 0) != digest:
                return False
        return True

    @contextlib.contextmanager
    def stepped(self, step: events.Step, row: Inputs) -> Iterator[events.Events]:
        """Run a step. Within the block, `save` and `matches` reuse the walk that follows it."""
        self.parts.begin_steps()
        try:
            emitted = events.run(step, row)
            self.parts.after_step()
            yield emitted
        finally:
            self.parts.end_steps()

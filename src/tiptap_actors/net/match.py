"""A `Match` is one peer's copy of the game, with the inputs that it has for each seat.

A guest's timeline treats the guest's own inputs as real at once. Yet the host may never get them,
and play 0 in their place. So a tick is final only once the host has confirmed it too, and until
then its events and its part of the replay are held back.
"""

from array import array
from collections import deque
from collections.abc import Callable
from typing import Any, SupportsIndex, TypeAlias

from tiptap_actors.errors import short_repr
from tiptap_actors.net.channel import Progress
from tiptap_actors.net.reports import FrameReport
from tiptap_actors.rollback import Replay, State, Step, Timeline
from tiptap_actors.rollback.timeline import load_kept_state

Start: TypeAlias = Callable[[bytes], tuple[State, Step] | tuple[State, Step, Any]]


class SharedTimeline(Timeline):
    """A timeline whose confirmed ticks are those that the host has confirmed as well."""

    final_tick = 1 << 32

    @property
    def confirmed_tick(self) -> int:
        """How many leading steps are final."""
        return min(self.checksummed_tick, self.final_tick)

    @property
    def checksummed_tick(self) -> int:
        """How many leading steps ran without a prediction."""
        return super().confirmed_tick

    def replay(self, ticks: SupportsIndex | None = None) -> Replay:
        """The final part of the match, or its first `ticks` steps."""
        return super().replay(self.confirmed_tick if ticks is None else ticks)

    def rewind(self) -> None:
        """Put the game back to its latest final state. No step may follow."""
        if self.tick > self.confirmed_tick:
            load_kept_state(self, self.confirmed_tick)


class Match:
    def __init__(self, start: Start, setup: bytes, players: int, window: int) -> None:
        built = start(setup)
        if not isinstance(built, tuple) or len(built) not in (2, 3):
            wanted = "(state, step) or (state, step, game)"
            raise TypeError(f"start returned {short_repr(built)}; it must return {wanted}")
        self.game = built[2] if len(built) == 3 else None
        # Enough for a desync's first tick to be there still when both sides know of it.
        self.kept_ticks = 2 * window + 40
        self.timeline = SharedTimeline(built[0], built[1], players, window, self.kept_ticks)
        self.counts = [0] * players  # of each seat's inputs
        self.latest = [0] * players
        self.digests = array("I", [self.timeline.checksum(0) % 2**32])  # see `desyncs`
        self._held: deque[tuple[int, Any]] = deque()
        self._running = False  # stays set if the game raises

    def add(self, seat: int, change: int) -> None:
        """Give a seat its next input, as the XOR with its previous one."""
        value = self.latest[seat] ^ change
        self.timeline.add_input(seat, self.counts[seat], value)
        self.counts[seat] += 1
        self.latest[seat] = value

    def due_changes(self, seat: int, delay: int, value: int, report: FrameReport) -> list[int]:
        """What to `add` for this peer's seat. A longer delay leaves a gap, where the last holds."""
        gap = self.timeline.tick + delay - self.counts[seat]
        if gap < 0:
            return []
        report.input_taken = True
        return [0] * gap + [value ^ self.latest[seat]]

    def run(self, report: FrameReport, may_step: bool) -> bool:
        """Correct the past, perhaps run a new step, and add to the report. Returns if it did."""
        timeline, digests = self.timeline, self.digests
        self._running = True
        ran = timeline.advance() if may_step else timeline.settle()
        self._running = False
        report.stepped |= ran.stepped
        report.resimulated += ran.resimulated
        report.new += ran.new
        report.cancelled += ran.cancelled
        self._held += ran.confirmed
        while self._held and self._held[0][0] < timeline.final_tick:
            report.confirmed.append(self._held.popleft())
        for tick in range(len(digests), timeline.checksummed_tick + 1):
            digests.append((digests[-1] + timeline.checksum(tick)) % 2**32)
        return ran.stepped

    def end(self) -> None:
        """Take back what was only predicted. A game that has raised stays as it is, to debug."""
        if not self._running:
            self.timeline.rewind()

    def progress(self, advantage: int) -> Progress:
        tick, checksummed = self.timeline.tick, len(self.digests) - 1
        return Progress(tick, tick - checksummed, advantage, self.digests[-1])

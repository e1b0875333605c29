"""A `Match` is one peer's copy of the game, with the inputs that it has for each seat.

A guest's timeline treats the guest's own inputs as real at once. Yet the host may never get them,
and play 0 in their place. So a tick is final only once the host has confirmed it too, and until
then its events and its part of the replay are held back.
"""

from array import array
from collections import deque
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple, TypeAlias

from tiptap_actors.errors import short_repr
from tiptap_actors.net.channel import Progress
from tiptap_actors.net.messages import Input
from tiptap_actors.net.reports import FrameReport
from tiptap_actors.net.timelines import ResumedTimeline, SharedTimeline
from tiptap_actors.rollback import State, Step
from tiptap_actors.rollback.timeline.timeline import unconfirmed_inputs

Start: TypeAlias = Callable[[bytes], tuple[State, Step] | tuple[State, Step, Any]]


DIGEST_BYTES = 4


class Started(NamedTuple):
    """What `start` returned."""

    state: State
    step: Step
    game: Any = None


def started(start: Start, setup: bytes) -> Started:
    built = start(setup)
    if not isinstance(built, tuple) or len(built) not in (2, 3):
        wanted = "(state, step) or (state, step, game)"
        raise TypeError(f"start returned {short_repr(built)}; it must return {wanted}")
    return Started(*built)


class Match:
    def __init__(
        self,
        started: Started,
        players: int,
        window: int,
        first_tick: int = 0,
        first_state: bytes | None = None,
    ) -> None:
        """`first_state` is a snapshot of the game as it is now, if the caller has one."""
        self.started, self._window = started, window
        # Enough for a desync's first tick to be there still when both sides know of it.
        self.kept_ticks = 2 * window + 40
        state, step, self.game = started
        self.timeline = SharedTimeline(
            state, step, players, window, self.kept_ticks, first_tick, first_state
        )
        self.first_tick = self.timeline.first_tick = self.checksummed_tick = first_tick
        self.counts = [first_tick] * players  # of each seat's inputs, from tick 0
        self._inputs_before_first = (0,) * players
        self.latest = list(self._inputs_before_first)
        self._digests = array("I", [self.timeline.checksum(first_tick) % 2**32])  # see `desyncs`
        self._held: deque[tuple[int, Any]] = deque()
        self._running = False  # stays set if the game raises

    def go_on_from(self, digest: int, previous_inputs: tuple[int, ...]) -> None:
        """Take from the host what a first tick above 0 needs to know of the ticks before it."""
        self._digests[0] = digest
        self._inputs_before_first = previous_inputs
        self.latest = list(previous_inputs)

    def add(self, given: Input) -> None:
        seat = given.seat
        value = self.latest[seat] ^ given.change
        self.timeline.add_input(seat, self.counts[seat], value, given.commands)
        self.counts[seat] += 1
        self.latest[seat] = value

    def inputs_before(self, tick: int) -> tuple[int, ...]:
        if tick == self.first_tick:
            return self._inputs_before_first
        return tuple(self.timeline.inputs(tick - 1))

    def inputs_between(self, start: int, stop: int) -> Iterator[Input]:
        """Yield the inputs that have come for these ticks. `start` must be confirmed."""
        previous = self.inputs_before(start)
        for tick in range(start, stop):
            inputs = unconfirmed_inputs(self.timeline, tick)
            for seat, count in enumerate(self.counts):
                if tick < count:
                    commands = tuple(data for player, data in inputs.commands if player == seat)
                    yield Input(seat, inputs[seat] ^ previous[seat], commands)
            previous = inputs

    def run(self, report: FrameReport, may_step: bool) -> bool:
        """Correct the past, perhaps run a new step, and add to the report. Returns if it did."""
        timeline, digests = self.timeline, self._digests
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
        for tick in range(self.checksummed_tick + 1, timeline.checksummed_tick + 1):
            digests.append((digests[-1] + timeline.checksum(tick)) % 2**32)
            self.checksummed_tick = tick
        return ran.stepped

    def forget_unconfirmed(self, report: FrameReport) -> None:
        """Go back to the latest final tick, ready for other inputs than those that came after it.

        The events of the later ticks are added to the report as cancelled.
        """
        old = self.timeline
        tick = old.final_tick = old.confirmed_tick
        # Once its predictions count as real, the timeline hands over the events that it holds.
        for seat, count in enumerate(self.counts):
            old.drop(seat, count, self.latest[seat])
        self.run(report, may_step=False)
        report.cancelled += self._held
        self._held.clear()
        old.rewind()

        state, step, _ = self.started
        players = len(self.counts)
        resumed = ResumedTimeline(state, step, players, self._window, self.kept_ticks, tick)
        resumed.go_on_from(old.replay())
        self.latest = list(self.inputs_before(tick))
        self.counts = [tick] * players
        self.checksummed_tick = tick
        del self._digests[tick - self.first_tick + 1 :]
        self.timeline = resumed

    def end(self) -> None:
        """Take back what was only predicted. A game that has raised stays as it is, to debug."""
        if not self._running:
            self.timeline.rewind()

    def progress(self, advantage: int) -> Progress:
        tick = self.timeline.tick
        return Progress(tick, tick - self.checksummed_tick, advantage, self._digests[-1])

    def digest(self, tick: int) -> int:
        return self._digests[tick - self.first_tick]

    def digests(self, start: int, stop: int) -> bytes:
        return self._digests[start - self.first_tick : stop - self.first_tick].tobytes()

    def snapshot(self, tick: int) -> bytes:
        """Empty if the state is no longer kept."""
        if tick == self.first_tick:
            return self.timeline.replay(0).first_state
        try:
            return self.timeline.snapshot(tick)
        except IndexError:
            return b""

    def is_expiring(self, tick: int) -> bool:
        """Whether a state may be gone in two frames. One frame can confirm a whole window."""
        return self.checksummed_tick + self._window + 2 >= tick + self.kept_ticks

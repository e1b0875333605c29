"""A `Match` is one peer's copy of the game, with the inputs that it has for each seat.

A guest's timeline treats the guest's own inputs as real at once. Yet the host may never get them,
and play 0 in their place. So a tick is final only once the host has confirmed it too, and until
then its events and its part of the replay are held back.
"""

from array import array
from collections import deque
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple, SupportsIndex, TypeAlias

from tiptap_actors.errors import short_repr
from tiptap_actors.net.channel import Progress
from tiptap_actors.net.messages import Input
from tiptap_actors.net.reports import FrameReport
from tiptap_actors.rollback import Replay, State, Step, Timeline
from tiptap_actors.rollback.timeline import load_kept_state, unconfirmed_inputs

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


class SharedTimeline(Timeline):
    """A timeline whose confirmed ticks are those that the host has confirmed as well."""

    first_tick, final_tick = 0, 1 << 32

    @property
    def confirmed_tick(self) -> int:
        """The steps below this tick are final."""
        return min(self.checksummed_tick, self.final_tick)

    @property
    def checksummed_tick(self) -> int:
        """The steps below this tick ran without a prediction."""
        return super().confirmed_tick

    def replay(self, ticks: SupportsIndex | None = None) -> Replay:
        """The final part of the match, or its first `ticks` steps."""
        return super().replay(self.confirmed_tick - self.first_tick if ticks is None else ticks)

    def rewind(self) -> None:
        """Put the game back to its latest final state. No step may follow."""
        if self.tick > self.confirmed_tick:
            load_kept_state(self, self.confirmed_tick)


class Match:
    def __init__(self, started: Started, players: int, window: int, first_tick: int = 0) -> None:
        self.started, self._window = started, window
        # Enough for a desync's first tick to be there still when both sides know of it.
        self.kept_ticks = 2 * window + 40
        state, step, self.game = started
        self.timeline = SharedTimeline(state, step, players, window, self.kept_ticks, first_tick)
        self.first_tick = self.timeline.first_tick = self.checksummed_tick = first_tick
        self.counts = [first_tick] * players  # of each seat's inputs, from tick 0
        self.latest = [0] * players
        self._digests = array("I", [self.timeline.checksum(first_tick) % 2**32])  # see `desyncs`
        self._held: deque[tuple[int, Any]] = deque()
        self._running = False  # stays set if the game raises

    def go_on_from(self, digest: int, previous_inputs: tuple[int, ...]) -> None:
        """Take from the host what a first tick above 0 needs to know of the ticks before it."""
        self._digests[0], self.latest = digest, list(previous_inputs)

    def add(self, given: Input) -> None:
        seat = given.seat
        value = self.latest[seat] ^ given.change
        self.timeline.add_input(seat, self.counts[seat], value, given.commands)
        self.counts[seat] += 1
        self.latest[seat] = value

    def inputs_before(self, tick: int) -> tuple[int, ...]:
        return tuple(self.timeline.inputs(tick - 1))

    def unconfirmed(self) -> Iterator[Input]:
        """The inputs that have come for the ticks that are not yet confirmed."""
        previous = self.inputs_before(self.checksummed_tick)
        for tick in range(self.checksummed_tick, max(self.counts)):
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

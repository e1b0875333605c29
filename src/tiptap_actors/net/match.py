"""A `Match` is one peer's copy of the game, with the inputs that the peer has for each seat.

The match wraps a rollback timeline, which predicts missing inputs and corrects its predictions. It
adds what a network needs:

- Inputs come in order for each seat, as changes from the previous one. The match turns them back
  into ticks and values.
- A guest's timeline treats the guest's own inputs as real at once. Yet the host may never get them,
  and may play 0 in their place. So a tick is *final* only once the host has confirmed it too. Until
  then the match holds back the tick's events, and its part of the replay.
- It keeps each tick's *digest*, the sum of the checksums up to that tick, for `desyncs`.

On a guest, `timeline.confirmed_tick <= checksummed_tick <= timeline.tick`. The steps below the
first are final, those below the second ran without a prediction, and the third is the next step to
run. On the host, the first two are equal.
"""

from array import array
from collections import deque
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple, TypeAlias

from tiptap_actors.errors import short_repr
from tiptap_actors.net.messages import Input
from tiptap_actors.net.reports import FrameReport
from tiptap_actors.net.timelines import ResumedTimeline, SharedTimeline
from tiptap_actors.net.transport.channel import GameProgress
from tiptap_actors.rollback import State, Step
from tiptap_actors.rollback.timeline.timeline import unconfirmed_inputs

Start: TypeAlias = Callable[[bytes], tuple[State, Step] | tuple[State, Step, Any]]
"""The game's function that builds its first state from the host's setup."""

DIGEST_BYTES = 4
_DIGEST_MODULUS = 1 << (8 * DIGEST_BYTES)


class BuiltGame(NamedTuple):
    """What the game's `start` function returned."""

    state: State
    step: Step
    game: Any = None


def build_game(start: Start, setup: bytes) -> BuiltGame:
    """Call the game's `start` function. Raises TypeError if it returns the wrong kind of thing."""
    returned = start(setup)
    if not isinstance(returned, tuple) or len(returned) not in (2, 3):
        wanted = "(state, step) or (state, step, game)"
        raise TypeError(f"start returned {short_repr(returned)}; it must return {wanted}")
    return BuiltGame(*returned)


class Match:
    """One peer's game, its timeline and its inputs.

    `first_tick` is 0 unless the game was restored from the host's snapshot. `first_state` is a
    snapshot of the game as it is now, if the caller has one, and spares taking another.
    """

    def __init__(
        self,
        built: BuiltGame,
        players: int,
        window: int,
        first_tick: int = 0,
        first_state: bytes | None = None,
    ) -> None:
        self.built = built
        self.first_tick = first_tick
        self._window = window
        # How many past states the timeline keeps. They are enough for a desync's first tick to be
        # there still when both sides know of the desync. Each side may be a window further on by
        # then, and the 40 ticks are a margin for the packets that bring the news.
        self.kept_ticks = 2 * window + 40
        self.timeline = SharedTimeline(
            built.state, built.step, players, window, self.kept_ticks, first_tick, first_state
        )

        # For each seat, how many inputs there are from tick 0, which is the tick of its next input.
        self.input_counts = [first_tick] * players
        self._inputs_before_first_tick = (0,) * players
        # For each seat, the value to which its next change applies.
        self.latest_inputs = list(self._inputs_before_first_tick)

        # There is a digest for each tick from `first_tick` to `checksummed_tick`, both included.
        self.checksummed_tick = first_tick
        self._digests = array("I", [self.timeline.checksum(first_tick) % _DIGEST_MODULUS])

        # The events that the timeline has confirmed and that are not final, as (tick, event).
        self._held_events: deque[tuple[int, Any]] = deque()
        self._is_running = False  # it stays true if the game's step raises

    def set_past(self, digest: int, previous_inputs: tuple[int, ...]) -> None:
        """Set what a match that begins from the host's snapshot must know of the earlier ticks.

        `digest` is that of the first tick, and `previous_inputs` are those of the step before it.
        """
        self._digests[0] = digest
        self._inputs_before_first_tick = previous_inputs
        self.latest_inputs = list(previous_inputs)

    def add_input(self, message: Input) -> None:
        """Give the timeline a seat's next input."""
        seat = message.seat
        value = self.latest_inputs[seat] ^ message.change
        self.timeline.add_input(seat, self.input_counts[seat], value, message.commands)
        self.input_counts[seat] += 1
        self.latest_inputs[seat] = value

    def inputs_before(self, tick: int) -> tuple[int, ...]:
        """Return each seat's input for the step that led to a confirmed tick."""
        if tick == self.first_tick:
            return self._inputs_before_first_tick
        return tuple(self.timeline.inputs(tick - 1))

    def inputs_between(self, start: int, stop: int) -> Iterator[Input]:
        """Yield, as messages, the inputs that have come for the ticks in `range(start, stop)`.

        `start` must be confirmed. Inputs that are only predicted are left out.
        """
        previous = self.inputs_before(start)
        for tick in range(start, stop):
            inputs = unconfirmed_inputs(self.timeline, tick)
            for seat, count in enumerate(self.input_counts):
                if tick < count:
                    commands = tuple(data for player, data in inputs.commands if player == seat)
                    yield Input(seat, inputs[seat] ^ previous[seat], commands)
            previous = inputs

    def run(self, report: FrameReport, may_step: bool) -> bool:
        """Correct wrong predictions, and run one new step if `may_step` and the window allow it.

        Adds what happened to the report, and returns whether a new step ran.
        """
        timeline = self.timeline
        self._is_running = True
        outcome = timeline.advance() if may_step else timeline.settle()
        self._is_running = False

        report.stepped |= outcome.stepped
        report.resimulated += outcome.resimulated
        report.new += outcome.new
        report.cancelled += outcome.cancelled

        self._held_events += outcome.confirmed
        while self._held_events:
            event_tick, _ = self._held_events[0]
            if event_tick >= timeline.final_tick:
                break
            report.confirmed.append(self._held_events.popleft())

        for tick in range(self.checksummed_tick + 1, timeline.checksummed_tick + 1):
            self._digests.append((self._digests[-1] + timeline.checksum(tick)) % _DIGEST_MODULUS)
            self.checksummed_tick = tick
        return outcome.stepped

    def forget_unconfirmed(self, report: FrameReport) -> None:
        """Go back to the latest final tick with a new timeline, and forget all the later inputs.

        A guest does this before it reconnects, because the host may have played other inputs for
        the later ticks. Their events are added to the report as cancelled.
        """
        old_timeline = self.timeline
        tick = old_timeline.confirmed_tick
        old_timeline.final_tick = tick

        # The timeline hands over the events of predicted steps only when it confirms them. So make
        # each seat's prediction its real input, and then cancel everything that is not final. The
        # prediction is the seat's latest input, as `InputQueue.value_at` has it.
        for seat, count in enumerate(self.input_counts):
            old_timeline.drop(seat, count, self.latest_inputs[seat])
        self.run(report, may_step=False)
        report.cancelled += self._held_events
        self._held_events.clear()
        old_timeline.rewind()

        players = len(self.input_counts)
        new_timeline = ResumedTimeline(
            self.built.state, self.built.step, players, self._window, self.kept_ticks, tick
        )
        new_timeline.set_past(old_timeline.replay())
        self.latest_inputs = list(self.inputs_before(tick))
        self.input_counts = [tick] * players
        self.checksummed_tick = tick
        del self._digests[tick - self.first_tick + 1 :]
        self.timeline = new_timeline

    def end(self) -> None:
        """Put the game back to its latest final tick.

        A game whose step has raised is left as it is, so that its author can debug it.
        """
        if not self._is_running:
            self.timeline.rewind()

    def progress(self, advantage: int) -> GameProgress:
        """Return how far the game has run, for the header of a packet."""
        tick = self.timeline.tick
        return GameProgress(tick, tick - self.checksummed_tick, advantage, self._digests[-1])

    def digest(self, tick: int) -> int:
        return self._digests[tick - self.first_tick]

    def packed_digests(self, start: int, stop: int) -> bytes:
        """Return the digests of the ticks in `range(start, stop)`, in `DIGEST_BYTES` bytes each."""
        return self._digests[start - self.first_tick : stop - self.first_tick].tobytes()

    def snapshot(self, tick: int) -> bytes:
        """Return a snapshot of a confirmed tick, or no bytes if its state is no longer kept."""
        if tick == self.first_tick:
            return self.timeline.replay(0).first_state
        try:
            return self.timeline.snapshot(tick)
        except IndexError:
            return b""

    def is_expiring(self, tick: int) -> bool:
        """Return whether the timeline may have dropped a tick's state two frames from now.

        Each frame runs at most one new step, but it can confirm a whole window of older ones.
        """
        return self.checksummed_tick + self._window + 2 >= tick + self.kept_ticks

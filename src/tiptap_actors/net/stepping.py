"""This module decides how many ticks a guest's game runs in one frame.

- A player runs one tick, on predictions, unless it is in front.
- A spectator runs only final ticks, so it never rolls back. It lets a few gather to ride out
  jitter, and catches up when there are more.
- A guest that is behind runs final ticks for most of a frame's time.
"""

from collections.abc import Callable

from tiptap_actors.net import messages
from tiptap_actors.net.channel import Channel
from tiptap_actors.net.local_inputs import LocalInputs
from tiptap_actors.net.match import Match
from tiptap_actors.net.pacing import Lead, Pacer
from tiptap_actors.net.reports import FrameReport

# Further than the host lets seats drift apart, and not as far as a timeline allows.
_READ_AHEAD_TICKS = 768
_SLICE_FRAMES = 0.75  # how much of a frame catching up may take
_BUFFER_TICKS = 6


class GuestStepper:
    def __init__(
        self,
        match: Match,
        channel: Channel,
        local: LocalInputs,
        pacer: Pacer,
        tick_rate: float,
        clock: Callable[[], float],
    ) -> None:
        self.lead = Lead()
        self._match, self._timeline, self._channel = match, match.timeline, channel
        self._tick_rate, self._clock = tick_rate, clock
        self._local, self._pacer = local, pacer
        self._first_tick = self._timeline.final_tick = self._timeline.tick

    @property
    def caught_up(self) -> bool:
        return self._timeline.final_tick - self._timeline.tick <= _BUFFER_TICKS

    @property
    def share_caught_up(self) -> float:
        """How many of the final ticks that it lacked at first it has now run, from 0 to 1."""
        missed = self._timeline.final_tick - self._first_tick
        return min((self._timeline.tick - self._first_tick) / max(missed, 1), 1.0)

    def has_read_enough(self, input_count: int) -> bool:
        """Whether further inputs should stay in the channel until the game is nearer to them."""
        return input_count >= self._timeline.tick + _READ_AHEAD_TICKS

    def play(self, report: FrameReport) -> None:
        self._note_final(self._channel.progress.confirmed_tick)
        if self._channel.heard_since_flush:
            self.lead.measure(self._timeline.tick, self._channel.progress)
        self._predict(report, not self._pacer.should_wait(self.lead.ticks))

    def predict_to_host(self, report: FrameReport) -> None:
        """Predict up to where the host is by now, or everyone would wait for this guest."""
        channel = self._channel
        present = channel.progress.tick + round(channel.round_trip / 2 * self._tick_rate)
        while self._predict(report, self._timeline.tick < present):
            pass

    def watch(self, report: FrameReport) -> None:
        self._note_final(self._channel.progress.confirmed_tick)
        behind = self._timeline.final_tick - self._timeline.tick
        self._run_final(report, 1 + max(behind - 1, 0) // _BUFFER_TICKS)

    def catch_up(self, report: FrameReport, final_tick: int) -> None:
        self._note_final(final_tick)
        self._run_final(report, _READ_AHEAD_TICKS)

    def _note_final(self, tick: int) -> None:
        self._timeline.final_tick = max(self._timeline.final_tick, tick)

    def _run_final(self, report: FrameReport, most_ticks: int) -> None:
        match, timeline = self._match, self._timeline
        deadline = self._clock() + _SLICE_FRAMES / self._tick_rate
        ticks = min(min(timeline.final_tick, *match.counts) - timeline.tick, most_ticks)
        match.run(report, ticks > 0)
        for done in range(1, ticks):
            if done >= 2 and self._clock() >= deadline:  # at one a frame it would never arrive
                break
            match.run(report, True)

    def _predict(self, report: FrameReport, may_step: bool) -> bool:
        match, timeline = self._match, self._timeline
        # Nothing else keeps guests from running away from a slow host that has no seat.
        may_step = may_step and timeline.tick + 1 - timeline.final_tick < match.kept_ticks
        if may_step:
            for given in self._local.take(match, report):
                match.add(given)
                self._channel.outbox += messages.encode(given)
        return match.run(report, may_step)

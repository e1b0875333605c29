"""This module decides how many ticks a guest's game runs in one frame.

- A player (`play`) runs one tick, on predictions, unless it is ahead of the host and should wait.
- A spectator (`watch`) runs only final ticks, so it never rolls back. It lets a few gather, to ride
  out jitter, and runs faster when there are more.
- A guest that is far behind (`catch_up`) runs final ticks for most of a frame's time.

A tick is final once the host has confirmed it, which the guest learns from each packet's header.
"The final tick" is the latest of those, and not the end of the match.
"""

from collections.abc import Callable

from tiptap_actors.net import messages
from tiptap_actors.net.match import Match
from tiptap_actors.net.pacing import Lead, Pacer
from tiptap_actors.net.peer import LocalInputs
from tiptap_actors.net.reports import FrameReport
from tiptap_actors.net.transport.channel import Channel

# How far ahead of its game a guest reads inputs. That is further than the host lets one seat get
# ahead of another (512 ticks), and not as far as a timeline takes inputs (1024).
_READ_AHEAD_TICKS = 768
# How many final ticks may be left to run when a guest counts as having caught up.
_BUFFER_TICKS = 6
# The share of a frame's time that a guest may spend on running final ticks. It sets how fast a
# guest catches up. The docstring of `Guest` states it too.
_CATCH_UP_SHARE_OF_FRAME = 0.75
# How many final ticks a frame may run even if its time is up. At only one tick a frame, a guest
# would never catch up.
_MIN_CATCH_UP_TICKS = 2


class GuestStepper:
    """Runs an admitted guest's game. `lead` is the guest's lead over the host.

    A guest that reconnects has a new channel and a new timeline, and so gets a new stepper.
    """

    def __init__(
        self,
        match: Match,
        channel: Channel,
        local_inputs: LocalInputs,
        pacer: Pacer,
        tick_rate: float,
        clock: Callable[[], float],
    ) -> None:
        self.lead = Lead()
        self._match = match
        self._timeline = match.timeline
        self._channel = channel
        self._local_inputs = local_inputs
        self._pacer = pacer
        self._tick_rate = tick_rate
        self._clock = clock
        self._admitted_at_tick = self._timeline.tick
        self._timeline.final_tick = self._timeline.tick  # no later tick is known to be final yet

    @property
    def has_caught_up(self) -> bool:
        return self._timeline.final_tick - self._timeline.tick <= _BUFFER_TICKS

    @property
    def share_caught_up(self) -> float:
        """How many of the final ticks that the guest has missed it has now run, from 0 to 1."""
        missed_ticks = self._timeline.final_tick - self._admitted_at_tick
        run_ticks = self._timeline.tick - self._admitted_at_tick
        return min(run_ticks / max(missed_ticks, 1), 1.0)

    def has_read_enough(self, input_count: int) -> bool:
        """Return whether a seat with so many inputs is as far ahead of the game as it may be.

        Further messages must then stay in the channel until the game is nearer to them.
        """
        return input_count >= self._timeline.tick + _READ_AHEAD_TICKS

    def play(self, report: FrameReport) -> None:
        """Run a player's frame."""
        host_progress = self._channel.remote_progress
        self._note_final_tick(host_progress.confirmed_tick)
        if self._channel.heard_since_flush:
            self.lead.measure(self._timeline.tick, host_progress)
        must_wait = self._pacer.should_wait(self.lead.ticks)
        self._run_predicted_tick(report, may_step=not must_wait)

    def predict_up_to_host(self, report: FrameReport) -> None:
        """Run on predictions up to the tick that the host must have reached by now.

        A player who has just caught up is only at the final tick. If it played on from there, its
        inputs would come late and everyone would wait for it.
        """
        latency_ticks = round(self._channel.round_trip / 2 * self._tick_rate)
        host_tick = self._channel.remote_progress.tick + latency_ticks
        stepped = True
        while stepped:
            stepped = self._run_predicted_tick(report, may_step=self._timeline.tick < host_tick)

    def watch(self, report: FrameReport) -> None:
        """Run a spectator's frame.

        It runs one final tick, and one more for every `_BUFFER_TICKS` that are waiting after that.
        """
        self._note_final_tick(self._channel.remote_progress.confirmed_tick)
        ticks_behind = self._timeline.final_tick - self._timeline.tick
        extra_ticks = max(ticks_behind - 1, 0) // _BUFFER_TICKS
        self._run_final_ticks(report, 1 + extra_ticks)

    def catch_up(self, report: FrameReport, final_tick: int) -> None:
        """Run as far towards the final tick as one frame has time for.

        A frame runs at most `_READ_AHEAD_TICKS`, since the guest has read no inputs beyond those.
        """
        self._note_final_tick(final_tick)
        self._run_final_ticks(report, _READ_AHEAD_TICKS)

    def _note_final_tick(self, tick: int) -> None:
        self._timeline.final_tick = max(self._timeline.final_tick, tick)

    def _run_final_ticks(self, report: FrameReport, max_ticks: int) -> None:
        """Run up to `max_ticks` final ticks whose inputs have come, while the frame has time."""
        match = self._match
        deadline = self._clock() + _CATCH_UP_SHARE_OF_FRAME / self._tick_rate
        stop_tick = min(self._timeline.final_tick, *match.input_counts)
        ticks = min(stop_tick - self._timeline.tick, max_ticks)
        if ticks <= 0:  # ticks that ran earlier may still need correcting or confirming
            match.run(report, may_step=False)
            return

        for ticks_run in range(ticks):
            if ticks_run >= _MIN_CATCH_UP_TICKS and self._clock() >= deadline:
                break
            match.run(report, may_step=True)

    def _run_predicted_tick(self, report: FrameReport, may_step: bool) -> bool:
        """Give and send the local inputs and run one step, or only correct the past.

        Returns whether a step ran.
        """
        match = self._match
        # The timeline must keep the final tick's state, to go back to. The window alone does not
        # ensure that: guests could run away from a slow host that has no seat, and so no inputs.
        ticks_beyond_final = self._timeline.tick + 1 - self._timeline.final_tick
        if ticks_beyond_final >= match.kept_ticks:
            may_step = False

        if may_step:
            for message in self._local_inputs.take_due(match, report):
                match.add_input(message)
                self._channel.outbox += messages.encode(message)
        return match.run(report, may_step)

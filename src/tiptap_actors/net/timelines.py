"""This module has the timelines that a `Match` runs, and that a game reads as `peer.timeline`.

A plain `Timeline` calls a tick confirmed as soon as it has a real input from every seat. A guest
must also wait for the host to confirm the tick, and `SharedTimeline` adds that rule. A guest that
reconnects goes on with a `ResumedTimeline`, which joins a new timeline to the match so far.
"""

from array import array
from typing import SupportsIndex

from tiptap_actors._arguments import check_integer
from tiptap_actors.rollback import Inputs, Replay, State, Step, Timeline
from tiptap_actors.rollback.replay import recording
from tiptap_actors.rollback.timeline.timeline import load_kept_state

_BEYOND_EVERY_TICK = 1 << 32


class SharedTimeline(Timeline):
    """A timeline whose confirmed ticks are those that the host has confirmed as well.

    `final_tick` is the host's confirmed tick as a guest last heard it. The host's own timeline
    waits for nobody, so there `final_tick` stays beyond every tick.

    `first_state` is a snapshot of the state as it is now, if the caller has one, and spares taking
    another.
    """

    def __init__(
        self,
        state: State,
        step: Step,
        players: int,
        window: int,
        keep: int,
        first_tick: int,
        first_state: bytes | None = None,
    ) -> None:
        self.first_tick = first_tick
        self.final_tick = _BEYOND_EVERY_TICK
        self._given_first_state = first_state
        super().__init__(state, step, players, window, keep, first_tick)

    def _existing_first_snapshot(self) -> bytes | None:
        return self._given_first_state

    @property
    def confirmed_tick(self) -> int:
        """The steps below this tick are final."""
        return min(self.checksummed_tick, self.final_tick)

    @property
    def checksummed_tick(self) -> int:
        """The steps below this tick ran without a prediction, so their checksums are known."""
        return super().confirmed_tick

    def replay(self, ticks: SupportsIndex | None = None) -> Replay:
        """Return a replay of the final part of the match, or of its first `ticks` steps."""
        if ticks is None:
            ticks = self.confirmed_tick - self.first_tick
        return super().replay(ticks)

    def rewind(self) -> None:
        """Put the game back to its latest final state. No step may follow."""
        if self.tick > self.confirmed_tick:
            load_kept_state(self, self.confirmed_tick)


class ResumedTimeline(SharedTimeline):
    """The timeline of a guest that has reconnected. It goes on where an earlier one ended.

    A timeline cannot take an input back, and the host has played 0 in place of the guest's last
    inputs. So the guest needs a new timeline. Questions about the earlier ticks are answered from
    the old timeline's replay, which `set_past` must supply before any other call.
    """

    def set_past(self, past: Replay) -> None:
        """Take over the match so far, which must end at this timeline's first tick."""
        self.final_tick = self.tick
        self._past = past
        self._past_checksums = past.checksums()
        self._past_inputs = past.inputs()
        self._past_commands: dict[int, list[tuple[int, bytes]]] = {}
        for tick, seat, data in past.commands():
            self._past_commands.setdefault(tick, []).append((seat, data))

    def checksum(self, tick: SupportsIndex) -> int:
        """Return the checksum of a confirmed state. Raises IndexError for any other."""
        tick = check_integer(tick, "tick")
        if not self._is_past(tick):
            return super().checksum(tick)
        return int(self._past_checksums[tick - self._past.first_tick])

    def inputs(self, tick: SupportsIndex) -> Inputs:
        """Return what a confirmed step was given. Raises IndexError for any other."""
        tick = check_integer(tick, "tick")
        if not self._is_past(tick):
            return super().inputs(tick)
        values = self._past_inputs[tick - self._past.first_tick].tolist()
        return Inputs(values, self._past_commands.get(tick, ()))

    def replay(self, ticks: SupportsIndex | None = None) -> Replay:
        """Return a replay of the final part of the match, or of its first `ticks` steps."""
        recent = super().replay()
        total = self._past.ticks + recent.ticks
        count = total if ticks is None else check_integer(ticks, "ticks")
        if not 0 <= count <= total:
            raise IndexError(f"ticks is {count}; it must be 0 to {total}")
        return _join_replays(self._past, recent, count)

    def _is_past(self, tick: int) -> bool:
        return self._past.first_tick <= tick < self.first_tick


def _join_replays(past: Replay, recent: Replay, ticks: int) -> Replay:
    """Return a replay of the first `ticks` steps of `past` followed by `recent`."""
    # The last state of the past is also the first of the recent part, so it is left out once.
    checksums = array("Q", past.checksums()[:-1].tolist() + recent.checksums().tolist())

    inputs_by_seat = []
    for earlier, later in zip(past.inputs().T, recent.inputs().T, strict=True):
        inputs_by_seat.append(array("Q", earlier.tolist() + later.tolist())[:ticks])

    end_tick = past.first_tick + ticks
    all_commands = past.commands() + recent.commands()
    commands = [(tick, seat, data) for tick, seat, data in all_commands if tick < end_tick]

    return Replay(
        recording.build_recording(
            checksums[: ticks + 1], inputs_by_seat, past.first_state, past.first_tick, commands
        )
    )

"""These are the timelines that a `Match` runs, and that a game reads as `peer.timeline`."""

from array import array
from typing import SupportsIndex

from tiptap_actors._arguments import integer
from tiptap_actors.rollback import Inputs, Replay, State, Step, Timeline
from tiptap_actors.rollback.replay import recording
from tiptap_actors.rollback.timeline.timeline import load_kept_state


class SharedTimeline(Timeline):
    """A timeline whose confirmed ticks are those that the host has confirmed as well."""

    first_tick = 0
    final_tick = 1 << 32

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
        """A snapshot of the state as it is now, in `first_state`, spares taking another."""
        self._given_first_state = first_state
        super().__init__(state, step, players, window, keep, first_tick)

    def _snapshot_at_hand(self) -> bytes | None:
        return self._given_first_state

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


class ResumedTimeline(SharedTimeline):
    """The timeline of a guest that has reconnected. It goes on where an earlier one ended.

    A timeline cannot take an input back, and the host has played 0 in place of the guest's last
    ones. So the guest needs a new timeline, which answers for the earlier ticks from a replay.
    """

    def go_on_from(self, past: Replay) -> None:
        """Take over the match so far, which must end at this timeline's first tick."""
        self.first_tick = self.final_tick = self.tick
        self._past = past
        self._past_checksums = past.checksums()
        self._past_inputs = past.inputs()
        self._past_commands: dict[int, list[tuple[int, bytes]]] = {}
        for tick, seat, data in past.commands():
            self._past_commands.setdefault(tick, []).append((seat, data))

    def checksum(self, tick: SupportsIndex) -> int:
        """The checksum of a confirmed state. Raises IndexError for any other."""
        number = integer(tick, "tick")
        if self._is_past(number):
            return int(self._past_checksums[number - self._past.first_tick])
        return super().checksum(number)

    def inputs(self, tick: SupportsIndex) -> Inputs:
        """What a confirmed step was given. Raises IndexError for any other."""
        number = integer(tick, "tick")
        if not self._is_past(number):
            return super().inputs(number)
        values = self._past_inputs[number - self._past.first_tick].tolist()
        return Inputs(values, self._past_commands.get(number, ()))

    def replay(self, ticks: SupportsIndex | None = None) -> Replay:
        """The final part of the match, or its first `ticks` steps."""
        past = self._past
        recent = super().replay()
        most = past.ticks + recent.ticks
        count = most if ticks is None else integer(ticks, "ticks")
        if not 0 <= count <= most:
            raise IndexError(f"ticks is {count}; it must be 0 to {most}")
        # The past's last state is the first of the recent ones.
        checksums = array("Q", past.checksums()[:-1].tolist() + recent.checksums().tolist())
        by_player = [
            array("Q", earlier.tolist() + later.tolist())[:count]
            for earlier, later in zip(past.inputs().T, recent.inputs().T, strict=True)
        ]
        end = past.first_tick + count
        commands = [each for each in past.commands() + recent.commands() if each[0] < end]
        return Replay(
            recording.of_match(
                checksums[: count + 1], by_player, past.first_state, past.first_tick, commands
            )
        )

    def _is_past(self, tick: int) -> bool:
        return self._past.first_tick <= tick < self.first_tick

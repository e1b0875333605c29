"""A timeline runs a game ahead of its inputs, and corrects the game when they arrive.

State `t` is the state before step `t`. Steps below `confirmed_tick` ran on real inputs and are
final; only their states get a checksum, since a predicted one would look like a desync. The steps
from there to `tick`, at most `window` of them, remember their inputs and events, so that a late
input can be told from the prediction and each event is settled once.
"""

import gc
from array import array
from collections.abc import Iterable
from typing import Any, NoReturn, SupportsIndex

from tiptap_actors import _arguments, _arrays, _subclasses
from tiptap_actors._container import Bytes
from tiptap_actors.errors import short_repr
from tiptap_actors.rollback.parts.differences import Report
from tiptap_actors.rollback.replay import recording
from tiptap_actors.rollback.replay.replay import Replay
from tiptap_actors.rollback.state import reach
from tiptap_actors.rollback.state.state import State, checked_state, first_state_of_replay, parts_of
from tiptap_actors.rollback.step import events
from tiptap_actors.rollback.step import input_queues as queues
from tiptap_actors.rollback.step.commands import Inputs
from tiptap_actors.rollback.step.commands import checked as checked_commands
from tiptap_actors.rollback.step.events import Events, Reported, Step
from tiptap_actors.rollback.timeline import ring

_MOST_AHEAD = 1024
_PLAYER_COUNTS = _arguments.Range(1, recording.MAX_PLAYERS)
_WINDOWS = _arguments.Range(0, _MOST_AHEAD)
_KEEPS = _arguments.Range(0, 65535)
_FIRST_TICKS = _arguments.Range(0, recording.MAX_FIRST_TICK)


class Timeline:
    """Timeline(state, step, players=2, window=8, keep=64, first_tick=0)\n--\n
    One peer's view of a match, from the state as it is now, which is that of `first_tick`.

    `step(inputs)` runs one tick of the game, with one input per player, and may return events. Up
    to `window` steps run on predicted inputs; 0 is lockstep. The latest `keep` confirmed states
    stay available, so the timeline holds about `keep + window` copies of the state.
    """

    __rollback_skip__ = True
    __slots__ = (
        "__weakref__",
        "_checksums",
        "_confirmed",
        "_events",
        "_first_state",
        "_first_tick",
        "_in_steps",
        "_inputs",
        "_inputs_used",
        "_keep",
        "_parts_with_hooks",
        "_players",
        "_recheck_from",
        "_ring",
        "_step",
        "_tick",
        "_window",
    )

    def __init__(
        self,
        state: State,
        step: Step,
        players: SupportsIndex = 2,
        window: SupportsIndex = 8,
        keep: SupportsIndex = 64,
        first_tick: SupportsIndex = 0,
    ) -> None:
        if not callable(step):
            raise TypeError(f"step must be callable, not {type(step).__name__}")
        count = _PLAYER_COUNTS.number(players, "players")
        ahead, behind = _WINDOWS.number(window, "window"), _KEEPS.number(keep, "keep")
        first = _FIRST_TICKS.number(first_tick, "first_tick")
        saved = ring.Ring(checked_state(state), behind + ahead + 1)
        saved.save(first)
        self._first_state = self._snapshot_at_hand() or saved.snapshot(first)
        self._checksums = array("Q", [saved.checksum(first)])
        self._ring, self._step, self._window, self._keep = saved, step, ahead, behind
        self._parts_with_hooks = parts_of(state) if parts_of(state).has_hooks else None
        self._players = _arguments.Range(0, count - 1, IndexError)
        self._inputs = queues.InputQueues(count, first)
        self._first_tick = self._tick = self._confirmed = first
        self._recheck_from = first  # the earliest step whose inputs may have changed since it ran
        # Of each unconfirmed step, at its tick modulo their length:
        self._inputs_used: list[Inputs] = [Inputs()] * (ahead + 1)
        self._events: list[Events] = [()] * (ahead + 1)
        self._in_steps = False  # stays set if the game raises

    @property
    def tick(self) -> int:
        """The next step to run."""
        return self._tick

    @property
    def confirmed_tick(self) -> int:
        """The steps below this tick ran on real inputs."""
        return self._confirmed

    def add_input(
        self,
        player: SupportsIndex,
        tick: SupportsIndex,
        value: SupportsIndex,
        commands: Iterable[Bytes] = (),
    ) -> None:
        """Give a player's input for a tick, in any order. An equal repeat is ignored.

        It may have 8 `commands`, of 1024 bytes in all, which that one step gets in
        `inputs.commands`. Raises ValueError for a different repeat, or a tick more than 1024 ahead.
        """
        queue, at = self._inputs_of(player), self._input_tick(tick)
        number = queues.checked(value, "value")
        given: tuple[bytes, ...] = ()
        if type(commands) is not tuple or commands:
            given = checked_commands(commands)
            self._inputs.has_commands |= bool(given)
        if queue.is_new(at, number, given):
            self._recheck(at)
            queue.add(at, number, given)

    def drop(self, player: SupportsIndex, tick: SupportsIndex, value: SupportsIndex = 0) -> None:
        """Make `value` the player's input from `tick` on, whatever has arrived or still does.

        The commands of those ticks are discarded. Every peer must drop at the same tick. Raises
        ValueError if a confirmed input would change.
        """
        queue, at = self._inputs_of(player), self._input_tick(tick)
        self._recheck(at)
        queue.drop(at, queues.checked(value, "value"), self._confirmed)

    def advance(self) -> Report:
        """Correct wrong predictions, run one new step if the window allows, and confirm.

        Raises RuntimeError, and changes nothing, if the state was changed outside `step`. If the
        state has ordinary objects, Python's garbage collector waits until the steps are over.
        """
        return self._update(True)

    def settle(self) -> Report:
        """Correct and confirm, without a new step."""
        return self._update(False)

    def checksum(self, tick: SupportsIndex) -> int:
        """The checksum of a confirmed state. Raises IndexError for any other."""
        return self._checksums[self._confirmed_since(self._first_tick, tick) - self._first_tick]

    def snapshot(self, tick: SupportsIndex) -> bytes:
        """One of the latest `keep` confirmed states. Raises IndexError for any other."""
        if not self._keep:
            raise IndexError(
                f"tick is {short_repr(tick)}, but a timeline with keep=0 has no snapshots"
            )
        oldest = max(self._confirmed - self._keep + 1, self._first_tick)
        return self._ring.snapshot(self._confirmed_since(oldest, tick))

    def inputs(self, tick: SupportsIndex) -> Inputs:
        """What a confirmed step was given. Raises IndexError for any other."""
        number = _arguments.integer(tick, "tick")
        if not self._first_tick <= number < self._confirmed:
            limit = f"a confirmed step, from {self._first_tick} and below {self._confirmed}"
            raise IndexError(f"tick is {short_repr(number)}; it must be {limit}")
        return self._inputs.at(number)

    def replay(self, ticks: SupportsIndex | None = None) -> Replay:
        """The confirmed steps, or the first `ticks` of them, even after `step` has raised."""
        count = self._confirmed - self._first_tick
        if ticks is not None:
            count = _arguments.Range(0, count, IndexError).number(ticks, "ticks")
        first, checksums = self._first_tick, self._checksums[: count + 1]
        by_player = []
        commands: list[tuple[int, int, bytes]] = []
        for queue in self._inputs.queues:
            by_player.append(queue.values_before(first + count))
            commands.extend(queue.commands_before(first + count))
        latest = self._ring.values(self._confirmed)
        first_state = first_state_of_replay(self._ring.state, self._first_state, latest)
        return Replay(recording.of_match(checksums, by_player, first_state, first, commands))

    def __repr__(self) -> str:
        return f"<Timeline at tick {self._tick}, confirmed to {self._confirmed}>"

    def __copy__(self) -> NoReturn:
        raise TypeError("a shallow copy of a timeline would share its game; use copy.deepcopy")

    def __reduce__(self) -> tuple[Any, ...]:
        reach.check_copyable(self._step, parts_of(self._ring.state))
        settings = self._step, self._players, self._window, self._keep, self._parts_with_hooks
        history = self._first_tick, self._first_state, self._checksums, self._ring, self._inputs
        progress = self._tick, self._confirmed, self._recheck_from, self._in_steps
        fields = settings, history, progress, (self._inputs_used, self._events)
        return _subclasses.reduced(self, Timeline, fields)

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        (settings, history, progress, unconfirmed), attributes = state
        self._step, self._players, self._window, self._keep, self._parts_with_hooks = settings
        self._first_tick, self._first_state, self._checksums, self._ring, self._inputs = history
        self._tick, self._confirmed, self._recheck_from, self._in_steps = progress
        self._inputs_used, self._events = unconfirmed
        _subclasses.set_attributes(self, attributes)

    def _snapshot_at_hand(self) -> bytes | None:
        """Return a snapshot of the first state, if a subclass has been given one."""
        return None

    def _recheck(self, tick: int) -> None:
        """Goes before the change of input, so that Ctrl-C between the two only costs a check."""
        self._recheck_from = max(min(self._recheck_from, tick), self._confirmed)

    def _update(self, may_step: bool) -> Report:
        self._check_idle()
        self._ring.check_unchanged(self._tick)
        if self._parts_with_hooks is None:
            return self._run_steps(may_step)
        self._parts_with_hooks.begin_steps()
        # Each step makes objects, and each save frees about as many from an old tick. A collector
        # that ran in between would see only growth, and read all the saved ticks again and again.
        was_collecting = gc.isenabled()
        try:
            gc.disable()
            return self._run_steps(may_step)
        finally:
            if was_collecting:
                gc.enable()
            self._parts_with_hooks.end_steps()

    def _run_steps(self, may_step: bool) -> Report:
        self._in_steps = True
        new: Reported = []
        cancelled: Reported = []
        confirmed: Reported = []
        wrong = self._first_wrong_step()
        resimulated = self._tick - wrong
        if resimulated:
            self._ring.load(wrong)
            for tick in range(wrong, self._tick):
                self._run(tick, new, cancelled)
        real = self._inputs.first_missing()
        self._confirm(real, confirmed)
        stepped = may_step and self._tick + 1 - real <= self._window
        if stepped:
            self._run(self._tick, new, cancelled)
            self._tick += 1
            self._confirm(real, confirmed)
        self._recheck_from, self._in_steps = self._tick, False
        return Report(stepped, resimulated, new, cancelled, confirmed)

    def _first_wrong_step(self) -> int:
        for tick in range(self._recheck_from, self._tick):
            if self._inputs.differ(tick, self._inputs_used[tick % (self._window + 1)]):
                return tick
        return self._tick

    def _run(self, tick: int, new: Reported, cancelled: Reported) -> None:
        slot = tick % (self._window + 1)
        used = self._inputs.at(tick)
        before, after = self._events[slot], events.run(self._step, used)
        if self._parts_with_hooks is not None:
            self._parts_with_hooks.after_step()
        self._ring.save(tick + 1)
        self._inputs_used[slot], self._events[slot] = used, after
        if before or after:
            events.report_changes(tick, before, after, cancelled, new)

    def _confirm(self, real: int, confirmed: Reported) -> None:
        for tick in range(self._confirmed, min(real, self._tick)):
            self._checksums.append(self._ring.checksum(tick + 1))
            self._confirmed = tick + 1
            slot = tick % (self._window + 1)
            events.report_all(tick, self._events[slot], confirmed)
            self._events[slot] = ()

    def _check_idle(self) -> None:
        if self._in_steps:
            raise RuntimeError(
                "the timeline is in the middle of a step, which either raised or made this call; "
                "replay() still gives the confirmed part"
            )

    def _inputs_of(self, player: SupportsIndex) -> queues.InputQueue:
        self._check_idle()
        return self._inputs.queues[self._players.number(player, "player")]

    def _confirmed_since(self, oldest: int, tick: SupportsIndex) -> int:
        number = _arguments.integer(tick, "tick")
        narrow = _arrays.narrowed(number)
        if not oldest <= narrow <= self._confirmed:
            limit = f"{oldest} to {self._confirmed}, the confirmed ticks that are kept"
            raise IndexError(f"tick is {short_repr(number)}; it must be {limit}")
        return narrow

    def _input_tick(self, tick: SupportsIndex) -> int:
        number = _arguments.integer(tick, "tick")
        narrow, last = _arrays.narrowed(number), self._tick + _MOST_AHEAD
        if not self._first_tick <= narrow <= last:
            limit = f"{self._first_tick} to {last}, which is {_MOST_AHEAD} ahead of the timeline"
            raise ValueError(f"tick is {short_repr(number)}; it must be {limit}")
        return narrow


def load_kept_state(timeline: Timeline, tick: int) -> None:
    """Put the game back to a state that the timeline still keeps. No step may follow."""
    timeline._ring.load(tick)


def unconfirmed_inputs(timeline: Timeline, tick: int) -> Inputs:
    """What a step would be given if it ran now, with predictions for missing inputs."""
    return timeline._inputs.at(tick)

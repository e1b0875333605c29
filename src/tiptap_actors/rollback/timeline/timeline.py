"""A timeline runs a game ahead of its inputs, and corrects the game when they arrive.

State `t` is the state before step `t`. Two numbers divide the steps:

    first_tick                confirmed_tick                 tick
        |---- confirmed steps ----|---- unconfirmed steps ----|---- not run yet

Confirmed steps ran on real inputs, and are final. Only their states get a checksum, since that of a
predicted state would look like a desync. There are at most `window` unconfirmed steps. Each
remembers the inputs that it used, so that a late input can be compared with the prediction. It also
remembers its events, so that each event is reported as new only once.

`add_input` only stores an input. All the work is done in `advance`, by `_run_steps`:

1. Find the first unconfirmed step whose inputs are no longer those that it used.
2. If there is one, load the state before it, and run it and all later steps again.
3. Confirm the steps that have now run on real inputs.
4. Run one new step if the window allows, and confirm that too if its inputs were real.
"""

import gc
from array import array
from collections.abc import Iterable
from typing import Any, NoReturn, SupportsIndex

from tiptap_actors import _arguments, _arrays, _subclasses
from tiptap_actors._container import Bytes
from tiptap_actors.errors import short_repr
from tiptap_actors.rollback.replay import recording
from tiptap_actors.rollback.replay.replay import Replay
from tiptap_actors.rollback.state import reach
from tiptap_actors.rollback.state.state import State, first_state_for_replay, parts_of
from tiptap_actors.rollback.step import events, input_queues
from tiptap_actors.rollback.step.commands import Inputs, checked_commands
from tiptap_actors.rollback.step.events import Events, Reported, Step
from tiptap_actors.rollback.timeline import ring
from tiptap_actors.rollback.timeline.report import Report

# How far an input may be ahead of the timeline, and how far a timeline may run on predictions.
_MAX_TICKS_AHEAD = 1024

# The values that each argument of `Timeline` may have.
_PLAYER_COUNTS = _arguments.Range(1, recording.MAX_PLAYERS)
_WINDOWS = _arguments.Range(0, _MAX_TICKS_AHEAD)
_KEEPS = _arguments.Range(0, 65535)
_FIRST_TICKS = _arguments.Range(0, recording.MAX_FIRST_TICK)


class Timeline:
    """Timeline(state, step, players=2, window=8, keep=64, first_tick=0)\n--\n
    One peer's view of a match. It starts from the state as it is, which is that of `first_tick`.

    `step(inputs)` runs one tick of the game, with one input per player, and may return events. Up
    to `window` steps run on predicted inputs; 0 is lockstep. The latest `keep` confirmed states
    stay available, so the timeline holds about `keep + window` copies of the state.
    """

    __rollback_skip__ = True
    # A new attribute must also be added to the .pxd, to `__reduce__` and to `__setstate__`.
    __slots__ = (
        "__weakref__",
        "_checksums",
        "_confirmed_tick",
        "_events",
        "_first_state",
        "_first_tick",
        "_in_steps",
        "_inputs",
        "_inputs_used",
        "_keep",
        "_parts_with_hooks",
        "_player_numbers",
        "_recheck_from",
        "_ring",
        "_step",
        "_tick",
        "_window",
    )

    # The class's docstring and docs/rollback.md repeat these defaults. Network play does not use
    # them, since `net.timelines` passes every argument.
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
        player_count = _PLAYER_COUNTS.number(players, "players")
        window_size = _WINDOWS.number(window, "window")
        keep_count = _KEEPS.number(keep, "keep")
        start = _FIRST_TICKS.number(first_tick, "first_tick")
        parts = parts_of(state)

        # The ring holds the states that are kept, and those of the unconfirmed steps.
        saved_states = ring.Ring(state, keep_count + window_size + 1)
        saved_states.save(start)
        self._first_state = self._existing_first_snapshot() or saved_states.snapshot(start)
        # The checksum of each confirmed state, from the first tick on. `keep` does not limit these.
        # A replay needs them all, and an online host checks each new guest against the first.
        self._checksums = array("Q", [saved_states.checksum(start)])
        self._ring = saved_states

        self._step = step
        self._window = window_size
        self._keep = keep_count
        self._player_numbers = _arguments.Range(0, player_count - 1, IndexError)
        # This is the whole `PartList` if any part must be called around steps, and else None.
        self._parts_with_hooks = parts if parts.has_step_hooks else None

        self._inputs = input_queues.InputQueues(player_count, start)
        self._first_tick = start
        self._tick = start
        self._confirmed_tick = start
        # The earliest step whose inputs may have changed since it ran.
        self._recheck_from = start
        # The inputs and the events of each unconfirmed step, at position `tick % (window + 1)`.
        self._inputs_used: list[Inputs] = [Inputs()] * (window_size + 1)
        self._events: list[Events] = [()] * (window_size + 1)
        # This is set while steps run. If one raises it stays set, and so stops the timeline.
        self._in_steps = False

    @property
    def tick(self) -> int:
        """The next step to run."""
        return self._tick

    @property
    def confirmed_tick(self) -> int:
        """The steps below this tick ran on real inputs."""
        return self._confirmed_tick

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
        queue = self._queue_of(player)
        input_tick = self._checked_input_tick(tick)
        input_value = input_queues.checked_input(value, "value")

        input_commands: tuple[bytes, ...] = ()
        if type(commands) is not tuple or commands:  # the usual empty tuple needs no check
            input_commands = checked_commands(commands)
            if input_commands:
                self._inputs.has_commands = True

        if queue.is_new(input_tick, input_value, input_commands):
            self._mark_for_recheck(input_tick)
            queue.add(input_tick, input_value, input_commands)

    def drop(self, player: SupportsIndex, tick: SupportsIndex, value: SupportsIndex = 0) -> None:
        """Make `value` the player's input from `tick` on, whatever has arrived or still does.

        The commands of those ticks are discarded. Every peer must drop at the same tick. Raises
        ValueError if a confirmed input would change.
        """
        queue = self._queue_of(player)
        drop_tick = self._checked_input_tick(tick)
        self._mark_for_recheck(drop_tick)
        queue.drop(drop_tick, input_queues.checked_input(value, "value"), self._confirmed_tick)

    def advance(self) -> Report:
        """Correct wrong predictions, run one new step if the window allows, and confirm.

        Raises RuntimeError, and changes nothing, if the state was changed outside `step`. If the
        state has ordinary objects, Python's garbage collector waits until the steps are over.
        """
        return self._update(may_step=True)

    def settle(self) -> Report:
        """Correct wrong predictions and confirm, as `advance` does, but run no new step."""
        return self._update(may_step=False)

    def checksum(self, tick: SupportsIndex) -> int:
        """Return the checksum of a confirmed state. Raises IndexError for any other."""
        index = self._checked_confirmed_tick(tick, self._first_tick) - self._first_tick
        return self._checksums[index]

    def snapshot(self, tick: SupportsIndex) -> bytes:
        """Return one of the latest `keep` confirmed states. Raises IndexError for any other."""
        if not self._keep:
            raise IndexError(
                f"tick is {short_repr(tick)}, but a timeline with keep=0 has no snapshots"
            )
        oldest = max(self._confirmed_tick - self._keep + 1, self._first_tick)
        return self._ring.snapshot(self._checked_confirmed_tick(tick, oldest))

    def inputs(self, tick: SupportsIndex) -> Inputs:
        """Return what a confirmed step was given. Raises IndexError for any other."""
        number = _arguments.check_integer(tick, "tick")
        if not self._first_tick <= number < self._confirmed_tick:
            limit = f"a confirmed step, from {self._first_tick} and below {self._confirmed_tick}"
            raise IndexError(f"tick is {short_repr(number)}; it must be {limit}")
        return self._inputs.inputs_at(number)

    def replay(self, ticks: SupportsIndex | None = None) -> Replay:
        """Return a replay of the confirmed steps, or of the first `ticks` of them.

        It works even after `step` has raised.
        """
        step_count = self._confirmed_tick - self._first_tick
        if ticks is not None:
            step_count = _arguments.Range(0, step_count, IndexError).number(ticks, "ticks")
        end_tick = self._first_tick + step_count

        inputs_by_player = []
        commands: list[tuple[int, int, bytes]] = []
        for queue in self._inputs.queues:
            inputs_by_player.append(queue.values_before(end_tick))
            commands.extend(queue.commands_before(end_tick))

        checksums = self._checksums[: step_count + 1]
        latest_values = self._ring.values(self._confirmed_tick)
        first_state = first_state_for_replay(self._ring.state, self._first_state, latest_values)
        return Replay(
            recording.build_recording(
                checksums, inputs_by_player, first_state, self._first_tick, commands
            )
        )

    def __repr__(self) -> str:
        return f"<Timeline at tick {self._tick}, confirmed to {self._confirmed_tick}>"

    def __copy__(self) -> NoReturn:
        raise TypeError("a shallow copy of a timeline would share its game; use copy.deepcopy")

    def __reduce__(self) -> tuple[Any, ...]:
        reach.check_copyable(self._step, parts_of(self._ring.state))
        # Each attribute is listed, because Python cannot see those of a compiled class.
        fields = {
            "step": self._step,
            "player_numbers": self._player_numbers,
            "window": self._window,
            "keep": self._keep,
            "parts_with_hooks": self._parts_with_hooks,
            "first_tick": self._first_tick,
            "first_state": self._first_state,
            "checksums": self._checksums,
            "ring": self._ring,
            "inputs": self._inputs,
            "tick": self._tick,
            "confirmed_tick": self._confirmed_tick,
            "recheck_from": self._recheck_from,
            "in_steps": self._in_steps,
            "inputs_used": self._inputs_used,
            "events": self._events,
        }
        return _subclasses.reduce_with_attributes(self, Timeline, fields)

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        fields, subclass_attributes = state
        self._step = fields["step"]
        self._player_numbers = fields["player_numbers"]
        self._window = fields["window"]
        self._keep = fields["keep"]
        self._parts_with_hooks = fields["parts_with_hooks"]
        self._first_tick = fields["first_tick"]
        self._first_state = fields["first_state"]
        self._checksums = fields["checksums"]
        self._ring = fields["ring"]
        self._inputs = fields["inputs"]
        self._tick = fields["tick"]
        self._confirmed_tick = fields["confirmed_tick"]
        self._recheck_from = fields["recheck_from"]
        self._in_steps = fields["in_steps"]
        self._inputs_used = fields["inputs_used"]
        self._events = fields["events"]
        _subclasses.set_attributes(self, subclass_attributes)

    def _existing_first_snapshot(self) -> bytes | None:
        """Return a snapshot of the first state if one exists already, to spare taking another.

        A subclass that has been given such a snapshot overrides this.
        """
        return None

    def _mark_for_recheck(self, tick: int) -> None:
        """Have the next `advance` look for wrong predictions from this tick on.

        Call it before changing the input, so that Ctrl-C between the two costs only a check.
        """
        self._recheck_from = max(min(self._recheck_from, tick), self._confirmed_tick)

    def _update(self, may_step: bool) -> Report:
        """Check that the game is as it was left, and call `_run_steps` between the parts' hooks."""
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
        """Roll back if a prediction was wrong, confirm, and perhaps run a new step."""
        self._in_steps = True
        new: Reported = []
        cancelled: Reported = []
        confirmed: Reported = []

        first_wrong = self._first_wrong_step()
        resimulated = self._tick - first_wrong
        if resimulated:
            self._ring.load(first_wrong)
            for tick in range(first_wrong, self._tick):
                self._run_step(tick, new, cancelled)

        first_missing = self._inputs.first_missing_tick()
        self._confirm_steps(first_missing, confirmed)

        predicted_steps = self._tick + 1 - first_missing  # if one more step runs
        stepped = may_step and predicted_steps <= self._window
        if stepped:
            self._run_step(self._tick, new, cancelled)
            self._tick += 1
            self._confirm_steps(first_missing, confirmed)

        self._recheck_from = self._tick
        self._in_steps = False
        return Report(stepped, resimulated, new, cancelled, confirmed)

    def _first_wrong_step(self) -> int:
        """Return the first step whose inputs have changed since it ran, or else `self._tick`."""
        for tick in range(self._recheck_from, self._tick):
            position = tick % (self._window + 1)
            if self._inputs.differ_from(tick, self._inputs_used[position]):
                return tick
        return self._tick

    def _run_step(self, tick: int, new: Reported, cancelled: Reported) -> None:
        """Run one step, for the first time or again, and save the state that results.

        The events that the tick has gained or lost since its last run go to `new` and `cancelled`.
        """
        position = tick % (self._window + 1)
        old_events = self._events[position]

        inputs = self._inputs.inputs_at(tick)
        new_events = events.run_step(self._step, inputs)
        if self._parts_with_hooks is not None:
            self._parts_with_hooks.after_step()
        self._ring.save(tick + 1)

        self._inputs_used[position] = inputs
        self._events[position] = new_events
        if old_events or new_events:
            events.report_changes(tick, old_events, new_events, cancelled, new)

    def _confirm_steps(self, first_missing: int, confirmed: Reported) -> None:
        """Confirm each step that has run and is before `first_missing`, and report its events.

        `first_missing` is the first tick that lacks a real input. Wrong steps must have been run
        again already.
        """
        for tick in range(self._confirmed_tick, min(first_missing, self._tick)):
            self._checksums.append(self._ring.checksum(tick + 1))
            self._confirmed_tick = tick + 1

            position = tick % (self._window + 1)
            events.report_all(tick, self._events[position], confirmed)
            self._events[position] = ()  # the next tick to use this position has not run yet

    def _check_idle(self) -> None:
        """Raise RuntimeError if a step is running, or if one has raised."""
        if self._in_steps:
            raise RuntimeError(
                "the timeline is in the middle of a step, which either raised or made this call; "
                "replay() still gives the confirmed part"
            )

    def _queue_of(self, player: SupportsIndex) -> input_queues.InputQueue:
        """Return a player's queue, to be changed. Raises unless the timeline is idle."""
        self._check_idle()
        return self._inputs.queues[self._player_numbers.number(player, "player")]

    def _checked_confirmed_tick(self, tick: SupportsIndex, oldest: int) -> int:
        """Return an argument as a tick from `oldest` to the confirmed one, or raise IndexError."""
        number = _arguments.check_integer(tick, "tick")
        narrowed = _arrays.as_c_integer(number)  # -1 if it is too large for a C integer
        if not oldest <= narrowed <= self._confirmed_tick:
            limit = f"{oldest} to {self._confirmed_tick}, the confirmed ticks that are kept"
            raise IndexError(f"tick is {short_repr(number)}; it must be {limit}")
        return narrowed

    def _checked_input_tick(self, tick: SupportsIndex) -> int:
        """Return an argument as a tick that may be given an input, or raise ValueError."""
        number = _arguments.check_integer(tick, "tick")
        narrowed = _arrays.as_c_integer(number)  # -1 if it is too large for a C integer
        latest = self._tick + _MAX_TICKS_AHEAD
        if not self._first_tick <= narrowed <= latest:
            raise ValueError(
                f"tick is {short_repr(number)}; it must be {self._first_tick} to {latest}, "
                f"which is {_MAX_TICKS_AHEAD} ahead of the timeline"
            )
        return narrowed


# The network package needs these two, which are no part of a timeline's public interface.


def load_kept_state(timeline: Timeline, tick: int) -> None:
    """Put the game back to a state that the timeline still keeps. No step may follow."""
    timeline._ring.load(tick)


def unconfirmed_inputs(timeline: Timeline, tick: int) -> Inputs:
    """Return what a tick's step would be given at this moment, predictions included."""
    return timeline._inputs.inputs_at(tick)

"""This module runs the ticks that a character missed, on a roster of one row.

The result is the same as running every tick, except that a character who dies stays dead, so that
the game gets to see the death. A year away must not cost a year of ticks, so there are two short
cuts.

- `fast_forward` computes all the ticks between one event and the next at once. An *event* is the
  end of a timer, or an *acting pulse*, which is a pulse that hits, refills or drains.
- Acting pulses may go on for ever, as a healing aura does. A *period* is a number of ticks after
  which they are all in step again. If two periods in a row leave everything that those pulses touch
  as it was, then so will the next ones, until some timer nears its end. Those periods are skipped.

The kernel runs all other ticks.
"""

import math
import weakref

import numpy as np

from tiptap_actors import _kernel
from tiptap_actors._compiled import COMPILED
from tiptap_actors._kernel import constants
from tiptap_actors.roster.memory.columns import Columns
from tiptap_actors.roster.saves.fast_forward import LoneActor
from tiptap_actors.roster.tables.regen import refuse_long_steps
from tiptap_actors.roster.tables.rulebook import Rulebook

# All of these are in ticks.
_LONGEST_STEP = 60  # of regen or decay, under rules with no `ticks_per_second`
_SHORTEST_SKIP = 256 if COMPILED else 2  # a shorter stretch is quicker to run than to skip
_LONGEST_RUN = constants.NARROW_LIMIT - 1  # so that no countdown begins and ends within one run
_SHORT_PERIOD = 1 << 20  # a period up to this long is tried from the start
_SHORTEST_PAUSE = 4 * _SHORTEST_SKIP  # between two tries at skipping periods

# `patience` is the ticks since the last skip of periods, divided by this. It affects only speed.
_PATIENCE_DIVISOR = 4

_offline_tables: "weakref.WeakKeyDictionary[Rulebook, _kernel.Tables]" = weakref.WeakKeyDictionary()


def run_offline_ticks(one_row: Columns, book: Rulebook, ticks: int) -> None:
    """Run `ticks` on a roster of one row, whose `elapsed` is 0.

    Raises ValueError if the actor's kind has regen or decay in steps of more than a second.
    """
    longest_step = book.model.ticks_per_second or _LONGEST_STEP
    refuse_long_steps(book.model, one_row.kind_numbers().tolist(), longest_step, "away")
    _OfflineTicker(one_row, book).run(ticks)


def _tables_with_longest_countdowns(book: Rulebook) -> _kernel.Tables:
    """Return the kernel's tables, changed so that every death starts the longest countdown.

    The kernel then cannot bring the actor back within one run, and what is left of the countdown
    tells when the actor died.
    """
    if book not in _offline_tables:
        arrays = dict(book.arrays)
        for name in ("kinds", "plans"):
            arrays[name] = arrays[name].copy()
            arrays[name]["respawn_ticks"] = book.model.limit
        _offline_tables[book] = _kernel.Tables(arrays)
    return _offline_tables[book]


class _OfflineTicker:
    """Takes one actor through its offline ticks, by running some and skipping the others."""

    def __init__(self, one_row: Columns, book: Rulebook) -> None:
        self.actor = LoneActor(one_row, book.model)
        block = np.frombuffer(one_row.memory, np.uint8)
        tables = _tables_with_longest_countdowns(book)
        self.rows = _kernel.Rows(tables, block, one_row.placement.spans)
        self.respawns_at = 0 if self.actor.is_alive else self.actor.timer
        """The tick at which an actor that was exported dead comes back."""
        self.died_at: int | None = None
        """The tick at which the actor died while it was away, if it did."""

    def run(self, ticks: int) -> None:
        """Take the actor through `ticks`, skipping whole periods wherever its pulses repeat.

        An actor who died in those ticks is then given what is left of its respawn countdown.
        """
        actor = self.actor
        last_skip = 0  # the tick at which periods were last skipped
        while actor.elapsed < ticks:
            ticks_left = ticks - actor.elapsed
            # Looking for a period takes time too, so the longer that has failed, the less often it
            # is tried. `patience` is the wait before the next try. It is also the longest period
            # that is worth trying, once it has grown past _SHORT_PERIOD.
            patience = (actor.elapsed - last_skip) // _PATIENCE_DIVISOR
            if ticks_left < _SHORTEST_SKIP or not actor.acting_pulses():
                self._advance(ticks_left)
            elif self._try_to_skip_periods(ticks_left, patience):
                last_skip = actor.elapsed
            else:
                pause = max(patience, _SHORTEST_PAUSE)
                ticks_left = ticks - actor.elapsed  # the failed try may have run some ticks
                self._advance(min(pause, ticks_left))

        countdown = actor.kind.respawn.ticks  # None if the kind does not respawn by itself
        if self.died_at is not None and countdown is not None:
            ticks_dead = ticks - self.died_at
            actor.timer = max(countdown - ticks_dead, 1)  # so that a later tick reports its return

    def _advance(self, ticks: int) -> None:
        """Let exactly `ticks` pass, skipping each long stretch that has no event."""
        end = self.actor.elapsed + ticks
        run_length = _SHORTEST_SKIP
        while ticks_left := end - self.actor.elapsed:
            quiet_ticks = self.actor.ticks_before_an_event(ticks_left)
            if quiet_ticks >= _SHORTEST_SKIP:
                self.actor.skip(quiet_ticks, self.actor.running_timers())
                self._run_in_kernel(min(ticks_left - quiet_ticks, 1))  # the event's tick, if any
                run_length = _SHORTEST_SKIP
            else:
                # While events are frequent, run ever longer stretches before looking again.
                self._run_in_kernel(min(ticks_left, run_length))
                run_length = min(2 * run_length, _LONGEST_RUN)

    def _run_in_kernel(self, ticks: int) -> None:
        """Run ticks in the kernel. If the actor dies, note when, and stop its countdown."""
        _kernel.run_ticks(self.rows, ticks)
        actor = self.actor
        # Until `respawns_at`, a running countdown is the one that the actor was exported with.
        if not actor.is_alive and actor.timer and actor.elapsed >= self.respawns_at:
            ticks_dead = actor.model.limit - actor.timer
            self.died_at = actor.elapsed - ticks_dead
            actor.timer = 0

    def _try_to_skip_periods(self, ticks_left: int, patience: int) -> bool:
        """Run two periods and, if they were alike, skip as many more as fit in `ticks_left`.

        Return whether they were alike. After False, none, one or both of the periods have been run:
        none if the period is too long to be worth trying, and one if the first changed the actor.
        """
        touched = self._resources_touched_by_pulses()
        period = self._period(touched, patience)
        if 2 * period >= ticks_left or period > max(patience, _SHORT_PERIOD):
            return False

        state = self._repeating_state(touched)
        timers = self.actor.running_timers()
        drops_by_period = []  # how far each timer fell in each of the two periods
        for _ in range(2):
            timers_before = timers
            self._advance(period)
            timers = self.actor.running_timers()
            if self._repeating_state(touched) != state or timers.keys() != timers_before.keys():
                return False
            drops_by_period.append({cell: timers_before[cell] - timers[cell] for cell in timers})

        # A timer must count down freely, or else be a regen delay that the pulses keep restarting.
        drops, second_drops = drops_by_period
        if drops != second_drops or any(drop not in (0, period) for drop in drops.values()):
            return False

        falling_timers = [cell for cell in timers if drops[cell]]
        skippable = ticks_left - 2 * period
        for cell in falling_timers:
            skippable = min(skippable, timers[cell] - 1)  # the timer's end is an event
        self.actor.skip(skippable // period * period, falling_timers, steady_resources=touched)
        return True

    def _resources_touched_by_pulses(self) -> set[int]:
        """Return the numbers of the resources that the acting pulses may read or change."""
        model = self.actor.model
        names = set()
        for pulse in self.actor.acting_pulses().values():
            names.add(pulse.resource)
            if pulse.action == "hit":
                damage = self.actor.kind.damage[model.damage_type_names.index(pulse.damage_type)]
                names.update(layer.resource for layer in damage.absorb)
                names.update(self.actor.slot_numbers["delays"])  # a hit may restart regen delays
                if damage.resist and damage.resist.resource:
                    names.add(damage.resist.resource)
        return {model.resource_names.index(name) for name in names}

    def _period(self, touched: set[int], patience: int) -> int:
        """Return a number of ticks after which the acting pulses are in step again.

        It is also a multiple of the steps of regen and decay of the `touched` resources. A rate
        repeats only after its denominator. That is often long, and is needless where the level
        keeps reaching its maximum, so it is included only if the result is within `patience`.
        """
        intervals = [pulse.every_ticks for pulse in self.actor.acting_pulses().values()]
        denominators = []
        if self.actor.is_alive:  # the dead have no regen or decay
            for number in touched:
                resource = self.actor.kind.resources[number]
                for rule in (resource.regen, resource.decay):
                    if rule:
                        intervals.append(rule.every_ticks)
                        denominators.append(rule.rate.denominator if rule.rate else 1)

        period_with_rates = math.lcm(*intervals, *denominators)
        return period_with_rates if period_with_rates <= patience else math.lcm(*intervals)

    def _repeating_state(self, touched: set[int]) -> list[object]:
        """Return the values, other than timers, that a period must leave as they were."""
        actor = self.actor
        levels = [actor.views["levels"][number] for number in touched]

        touched_names = {actor.model.resource_names[number] for number in touched}
        carries = []
        for slot, number in actor.slot_numbers["carries"].items():
            resource, _, _direction = slot.rpartition(".")
            if resource in touched_names:
                carries.append(actor.views["carries"][number])

        # An effect that has lost a stack starts its time again, so its timer alone looks steady.
        return [actor.is_alive, actor.count_instances(), actor.count_stacks(), levels, carries]

"""This module runs the ticks that a character missed, on a roster of one row.

The result is that of running every tick, except that a character who dies stays dead, so that the
game gets to see the death. A year away must not take a year of ticks, so there are two short cuts:

- `fast_forward` works out the ticks between one event and the next.
- Pulses that have an action may go on for ever. A *period* is a number of ticks after which they
  are in step again. If two periods running leave all that those pulses touch as it was, then so
  will the next ones, until a timer nears its end. Those periods are skipped.
"""

import math
import weakref

import numpy as np

from tiptap_actors import _kernel
from tiptap_actors._compiled import COMPILED
from tiptap_actors._kernel import constants
from tiptap_actors.roster.memory.columns import Columns
from tiptap_actors.roster.saves.fast_forward import LoneActor
from tiptap_actors.roster.tables.regen_steps import refuse_long_steps
from tiptap_actors.roster.tables.rulebook import Rulebook

_LONGEST_STEP = 60  # ticks, under rules with no `ticks_per_second`
_SHORTEST_SKIP = 256 if COMPILED else 2  # the kernel runs fewer ticks faster than they are skipped
_LONGEST_RUN = constants.NARROW_LIMIT - 1  # so that no countdown begins and ends within one run
_SHORT_PERIOD = 1 << 20  # the longest that is tried at once

_tables: "weakref.WeakKeyDictionary[Rulebook, _kernel.Tables]" = weakref.WeakKeyDictionary()


def run(alone: Columns, book: Rulebook, ticks: int) -> None:
    """Run `ticks` on a new roster of one row. Raises ValueError if its regen has long steps."""
    longest_step = book.model.ticks_per_second or _LONGEST_STEP
    refuse_long_steps(book.model, alone.kind_numbers().tolist(), longest_step, "away")
    _Absence(alone, book).run(ticks)


def _tables_with_longest_countdowns(book: Rulebook) -> _kernel.Tables:
    """Return the kernel's tables, changed so that every death starts the longest countdown.

    The kernel then cannot bring the actor back within one run, and what is left of the countdown
    tells when it died.
    """
    if book not in _tables:
        arrays = dict(book.arrays)
        for name in ("kinds", "plans"):
            arrays[name] = arrays[name].copy()
            arrays[name]["respawn_ticks"] = book.model.limit
        _tables[book] = _kernel.Tables(arrays)
    return _tables[book]


class _Absence:
    def __init__(self, alone: Columns, book: Rulebook) -> None:
        self.actor = LoneActor(alone, book.model)
        self.timer = self.actor.views["timers"]
        block = np.frombuffer(alone.memory, np.uint8)
        tables = _tables_with_longest_countdowns(book)
        self.rows = _kernel.Rows(tables, block, alone.placement.spans)
        self.respawns_at = 0 if self.actor.is_alive else self.timer[0]
        self.died_at: int | None = None

    def run(self, ticks: int) -> None:
        """Run the ticks, and then give an actor who died in them what is left of its countdown."""
        last_skip = 0
        while left := ticks - self.actor.elapsed:
            # Looking for a period takes time too, so the longer that fails, the less often it is
            # done. The patience is also the longest period that is then worth a try.
            patience = (self.actor.elapsed - last_skip) // 4
            if left < _SHORTEST_SKIP or not self.actor.acting_pulses():
                self._advance(left)
            elif self._skip_periods(left, patience):
                last_skip = self.actor.elapsed
            else:
                pause = max(patience, 4 * _SHORTEST_SKIP)
                self._advance(min(pause, ticks - self.actor.elapsed))
        countdown = self.actor.kind.respawn.ticks
        if self.died_at is not None and countdown is not None:
            self.timer[0] = max(countdown - (ticks - self.died_at), 1)

    def _advance(self, ticks: int) -> None:
        """Let exactly `ticks` pass, skipping each long stretch that has no event."""
        end = self.actor.elapsed + ticks
        run_length = _SHORTEST_SKIP
        while left := end - self.actor.elapsed:
            quiet = self.actor.ticks_before_an_event(left)
            if quiet >= _SHORTEST_SKIP:
                self.actor.skip(quiet, self.actor.running_timers())
                self._run_ticks(min(left - quiet, 1))
                run_length = _SHORTEST_SKIP
            else:
                self._run_ticks(min(left, run_length))
                run_length = min(2 * run_length, _LONGEST_RUN)

    def _run_ticks(self, count: int) -> None:
        """Run ticks in the kernel. If the actor dies, note when, and stop its countdown."""
        _kernel.run_ticks(self.rows, count)
        now = self.actor.elapsed
        if not self.actor.is_alive and self.timer[0] and now >= self.respawns_at:
            self.died_at = now - (self.actor.model.limit - self.timer[0])
            self.timer[0] = 0

    def _skip_periods(self, left: int, patience: int) -> bool:
        """Run two periods and, if they were alike, skip as many more as fit in `left` ticks.

        Returns whether they were alike. It runs nothing if the period is too long to be worth it.
        """
        touched = self._touched_resources()
        period = self._period(touched, patience)
        if 2 * period >= left or period > max(patience, _SHORT_PERIOD):
            return False
        values = self._values(touched)
        timers = self.actor.running_timers()
        falls = []
        for _ in range(2):
            self._advance(period)
            timers_before = timers
            timers = self.actor.running_timers()
            if self._values(touched) != values or timers.keys() != timers_before.keys():
                return False
            falls.append({cell: timers_before[cell] - timers[cell] for cell in timers})
        # A timer must count down freely, or else be a regen delay that the pulses keep restarting.
        if falls[0] != falls[1] or not set(falls[0].values()) <= {0, period}:
            return False
        falling = [cell for cell in timers if falls[0][cell]]
        most = min([left - 2 * period, *(timers[cell] - 1 for cell in falling)])
        self.actor.skip(most - most % period, falling, touched)
        return True

    def _touched_resources(self) -> set[int]:
        """Return the numbers of the resources that the running pulses may read or change."""
        model = self.actor.model
        names = set()
        for pulse in self.actor.acting_pulses().values():
            names.add(pulse.resource)
            if pulse.action == "hit":
                damage = self.actor.kind.damage[model.damage_type_names.index(pulse.damage_type)]
                names.update(layer.resource for layer in damage.absorb)
                names.update(self.actor.slots["delays"])
                if damage.resist and damage.resist.resource:
                    names.add(damage.resist.resource)
        return {model.resource_names.index(name) for name in names}

    def _period(self, touched: set[int], patience: int) -> int:
        """Return a multiple of the rhythm of each acting pulse, and of regen that it meets.

        A rate repeats only after its denominator. That is often long, and needless where the level
        keeps reaching its maximum, so it counts only once shorter periods have failed for a while.
        """
        rhythms = [pulse.every_ticks for pulse in self.actor.acting_pulses().values()]
        denominators = []
        for number in touched if self.actor.is_alive else ():
            resource = self.actor.kind.resources[number]
            for rule in (resource.regen, resource.decay):
                if rule:
                    rhythms.append(rule.every_ticks)
                    denominators.append(rule.rate.denominator if rule.rate else 1)
        with_rates = math.lcm(*rhythms, *denominators)
        return with_rates if with_rates <= patience else math.lcm(*rhythms)

    def _values(self, touched: set[int]) -> list[object]:
        """Return all but the timers that a period must leave as it was."""
        views = self.actor.views
        names = {self.actor.model.resource_names[number] for number in touched}
        carries = [
            views["carries"][slot]
            for name, slot in self.actor.slots["carries"].items()
            if name.rpartition(".")[0] in names
        ]
        levels = [views["levels"][number] for number in touched]
        # An effect that has lost a stack starts its time again, so its timer alone looks steady.
        effects = self.actor.count_instances(), self.actor.count_stacks()
        return [self.actor.is_alive, effects, levels, carries]

"""This module computes many ticks at once for the only actor of a roster of one row.

An *event* is the end of a timer, or a pulse that has an action. Between two events, timers only
count down, and each level only moves towards its maximum. That takes a few sums, however many
ticks pass. The events themselves are left to the kernel.

These sums repeat the kernel's rules for regen, decay and timers, so a change to those rules must be
made here too. `tests/roster/saves/test_offline_ticks.py` compares the two.
"""

from collections.abc import Collection
from itertools import compress
from typing import NamedTuple

from tiptap_actors._kernel import constants
from tiptap_actors.roster.memory.columns import Columns
from tiptap_actors.roster.memory.layout import effect_rule
from tiptap_actors.rules.model import Decay, Model, Pulse, Regen


class Cell(NamedTuple):
    """Where one of the actor's numbers lies."""

    column: str
    slot: int


class LoneActor:
    """The actor in a roster of one row, to which nothing is applied from outside.

    With only one row, `views[column][slot]` is the actor's value in that slot.
    """

    def __init__(self, one_row: Columns, model: Model) -> None:
        self.model = model
        self.kind = model.kinds[int(one_row.kind_numbers()[0])]
        self.slot_numbers = one_row.placement.slot_numbers
        self.views = one_row.placement.views(one_row.memory)
        self._maximums = one_row["maximums"]  # a derived column, which `views` lacks

        # No effect can begin, so only the slots that are in use now will ever be.
        self._effect_slots = list(self._slots_in_use("effect_ticks").values())
        self._stack_slots = list(self._slots_in_use("stacks").values())
        self._pulses: dict[int, Pulse] = {}  # by slot in `pulse_waits`
        for slot, number in self._slots_in_use("pulse_waits").items():
            pulse = effect_rule(model, slot).pulse
            if pulse:
                self._pulses[number] = pulse

    def _slots_in_use(self, column: str) -> dict[str, int]:
        """Return the column's slots, with their numbers, for running effects that have no clock.

        An effect on a clock stands still while the actor is away.
        """
        values = self.views.get(column, ())
        nonzero_slots = compress(self.slot_numbers[column].items(), values)
        return {
            slot: number
            for slot, number in nonzero_slots
            if effect_rule(self.model, slot).clock is None
        }

    @property
    def elapsed(self) -> int:
        return int(self.views["elapsed"][0])

    @property
    def is_alive(self) -> bool:
        return bool(self.views["levels"][constants.LIFE])

    @property
    def timer(self) -> int:
        """The ticks of protection while the actor is alive, and its countdown while it is dead."""
        return int(self.views["timers"][0])

    @timer.setter
    def timer(self, ticks: int) -> None:
        self.views["timers"][0] = ticks

    def count_instances(self) -> int:
        """Return how many instances of effects are running."""
        return sum(1 for slot in self._effect_slots if self.views["effect_ticks"][slot])

    def count_stacks(self) -> int:
        """Return how many stacks there are of the effects that can have several."""
        return sum(self.views["stacks"][slot] for slot in self._stack_slots)

    def running_timers(self) -> dict[Cell, int]:
        """Return the ticks left on each timer that is counting down to an end."""
        timers = {}
        if ticks := self.views["timers"][0]:
            timers[Cell("timers", 0)] = ticks
        for slot in self.slot_numbers["delays"].values():
            if ticks := self.views["delays"][slot]:
                timers[Cell("delays", slot)] = ticks
        for slot in self._effect_slots:
            ticks = self.views["effect_ticks"][slot]
            if 0 < ticks < self.model.limit:  # the limit means "forever"
                timers[Cell("effect_ticks", slot)] = ticks
        return timers

    def acting_pulses(self) -> dict[int, Pulse]:
        """Return the running pulses that have an action, by their slots in `pulse_waits`."""
        return {
            slot: pulse
            for slot, pulse in self._pulses.items()
            if pulse.action != "report" and self.views["pulse_waits"][slot]
        }

    def ticks_before_an_event(self, most: int) -> int:
        """Return how many ticks, up to `most`, can pass with no event in them."""
        waits: list[int] = [self.views["pulse_waits"][slot] for slot in self.acting_pulses()]
        waits += self.running_timers().values()
        if not waits:
            return most
        return min(min(waits) - 1, most)  # a wait of n ticks ends in the nth tick

    def skip(
        self, ticks: int, timers: Collection[Cell], steady_resources: Collection[int] = ()
    ) -> None:
        """Let `ticks` pass without running a pulse.

        Each of `timers` counts down, and must have more than `ticks` left. The resources whose
        numbers are in `steady_resources` stay as they are, and the others regenerate and decay.
        """
        for number, rule in enumerate(self.kind.resources):
            if number in steady_resources:
                continue
            if rule.regen:
                self._move_level(number, "regen", rule.regen, ticks)
            if rule.decay:
                self._move_level(number, "decay", rule.decay, ticks)

        for column, slot in timers:
            self.views[column][slot] -= ticks
        for slot, pulse in self._pulses.items():
            if wait := self.views["pulse_waits"][slot]:
                # A wait counts down to 1, and then starts again from `every_ticks`.
                self.views["pulse_waits"][slot] = (wait - ticks - 1) % pulse.every_ticks + 1
        self.views["elapsed"][0] += ticks

    def _move_level(self, resource: int, direction: str, rule: Regen | Decay, ticks: int) -> None:
        """Apply `ticks` of "regen" or "decay" to a resource, as `_kernel/regen.py` would."""
        name = self.model.resource_names[resource]
        sign = 1 if direction == "regen" else -1
        level = self.views["levels"][resource]
        distance = max((self._maximum(resource) - level) * sign, 0)  # how far the level can move

        delay_slot = self.slot_numbers["delays"].get(name)
        has_delay = delay_slot is not None and self.views["delays"][delay_slot]
        is_paused = not self.is_alive or (direction == "regen" and has_delay)
        active_ticks = 0 if is_paused else ticks

        if rule.rate:
            carry_slot = self.slot_numbers["carries"][f"{name}.{direction}"]
            earned = self.views["carries"][carry_slot] + active_ticks * rule.rate.numerator
            points, carry = divmod(earned, rule.rate.denominator)
            # A level that reaches its maximum drops its carry.
            self.views["carries"][carry_slot] = carry if points < distance else 0
        else:
            ticks_into_step = self.elapsed % rule.every_ticks
            steps = (ticks_into_step + active_ticks) // rule.every_ticks
            points = steps * rule.amount
        self.views["levels"][resource] = level + min(points, distance) * sign

    def _maximum(self, resource: int) -> int:
        """Return the actor's maximum, which has a column only if it can differ from its kind's."""
        slot = self.slot_numbers["maximums"].get(self.model.resource_names[resource])
        if slot is None:
            return self.kind.resources[resource].max
        return int(self._maximums.item(slot))

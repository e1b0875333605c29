"""This module works out many ticks at once for the only actor of a roster of one row.

An *event* is the end of a timer, or a pulse that has an action. Between two events, timers only
count down, and each level only moves towards its maximum. That takes a few sums, however many
ticks pass. The events themselves are left to the kernel.
"""

from collections.abc import Collection
from itertools import compress
from typing import Any, NamedTuple

from tiptap_actors._kernel import constants
from tiptap_actors.roster.memory.columns import Columns
from tiptap_actors.roster.saves.validation import effect_named
from tiptap_actors.rules.model import Decay, Model, Pulse, Regen


class Cell(NamedTuple):
    """Where one of the actor's numbers lies."""

    column: str
    slot: int


class LoneActor:
    """The actor in a roster of one row, to which nothing is applied from outside."""

    def __init__(self, alone: Columns, model: Model) -> None:
        self.model = model
        self.kind = model.kinds[int(alone.kind_numbers()[0])]
        self.slots = alone.placement.slot_numbers
        self.views: dict[str, Any] = alone.placement.views(alone.memory)
        self._maximums = alone["maximums"]
        # No effect can begin, so only the slots that are in use now will ever be.
        self._effect_slots = list(self._in_use("effect_ticks").values())
        self._stack_slots = list(self._in_use("stacks").values())
        self._pulses = {
            number: pulse
            for slot, number in self._in_use("pulse_waits").items()
            if (pulse := effect_named(model, slot).pulse)
        }

    def _in_use(self, column: str) -> dict[str, int]:
        """Return the column's slots for the running effects that plain ticks count down."""
        in_use = compress(self.slots[column].items(), self.views.get(column, ()))
        return {
            slot: number for slot, number in in_use if effect_named(self.model, slot).clock is None
        }

    @property
    def elapsed(self) -> int:
        return int(self.views["elapsed"][0])

    @property
    def is_alive(self) -> bool:
        return bool(self.views["levels"][constants.LIFE])

    def count_instances(self) -> int:
        """Return how many instances of effects are running."""
        return sum(self.views["effect_ticks"][slot] != 0 for slot in self._effect_slots)

    def count_stacks(self) -> int:
        """Return how many stacks there are of the effects that can have several."""
        return sum(self.views["stacks"][slot] for slot in self._stack_slots)

    def running_timers(self) -> dict[Cell, int]:
        """Return the ticks left on each timer that is counting down to an end."""
        timers = {}
        if left := self.views["timers"][0]:
            timers[Cell("timers", 0)] = left
        for slot in self.slots["delays"].values():
            if left := self.views["delays"][slot]:
                timers[Cell("delays", slot)] = left
        for slot in self._effect_slots:
            if 0 < (left := self.views["effect_ticks"][slot]) < self.model.limit:
                timers[Cell("effect_ticks", slot)] = left
        return timers

    def acting_pulses(self) -> dict[int, Pulse]:
        """Return the running pulses that have an action, by their slots."""
        return {
            slot: pulse
            for slot, pulse in self._pulses.items()
            if pulse.action != "report" and self.views["pulse_waits"][slot]
        }

    def ticks_before_an_event(self, most: int) -> int:
        """Return how many ticks, up to `most`, can pass with no event in them."""
        waits = [self.views["pulse_waits"][slot] for slot in self.acting_pulses()]
        return int(min([most + 1, *waits, *self.running_timers().values()])) - 1

    def skip(self, ticks: int, timers: Collection[Cell], steady: Collection[int] = ()) -> None:
        """Let `ticks` pass without running a pulse. They count down `timers`, and end none.

        The resources whose numbers are in `steady` stay as they are.
        """
        for number, rule in enumerate(self.kind.resources):
            if number not in steady:
                if rule.regen:
                    self._move_level(number, "regen", rule.regen, ticks)
                if rule.decay:
                    self._move_level(number, "decay", rule.decay, ticks)
        for column, slot in timers:
            self.views[column][slot] -= ticks
        for slot, pulse in self._pulses.items():
            if wait := self.views["pulse_waits"][slot]:
                self.views["pulse_waits"][slot] = (wait - ticks - 1) % pulse.every_ticks + 1
        self.views["elapsed"][0] += ticks

    def _move_level(self, resource: int, key: str, rule: Regen | Decay, ticks: int) -> None:
        """Give a resource all that its regen or its decay would, as `_kernel/drift.py` has it."""
        name = self.model.resource_names[resource]
        direction = 1 if key == "regen" else -1
        room = max((self._maximum(resource) - self.views["levels"][resource]) * direction, 0)
        delay_slot = self.slots["delays"].get(name)
        is_delayed = key == "regen" and delay_slot is not None and self.views["delays"][delay_slot]
        active_ticks = ticks if self.is_alive and not is_delayed else 0
        if rule.rate:
            carry_slot = self.slots["carries"][f"{name}.{key}"]
            earned = self.views["carries"][carry_slot] + active_ticks * rule.rate.numerator
            points, carry = divmod(earned, rule.rate.denominator)
            self.views["carries"][carry_slot] = carry if points < room else 0
        else:
            steps = (self.elapsed % rule.every_ticks + active_ticks) // rule.every_ticks
            points = steps * rule.amount
        self.views["levels"][resource] += min(points, room) * direction

    def _maximum(self, resource: int) -> int:
        slot = self.slots["maximums"].get(self.model.resource_names[resource])
        if slot is None:
            return self.kind.resources[resource].max
        return int(self._maximums.item(slot))

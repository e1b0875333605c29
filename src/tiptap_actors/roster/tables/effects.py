"""This module builds the kernel's records of effects, of their modifiers, and of sets of effects.

Many records name a *set* of effects, such as those that end at death. A set has a bit for each
effect, so it may take several words. All sets lie in one table, and a record holds only the
position at which its set starts there.

A *modifier* is what one effect does to one maximum or one stat. Of the effects in one `group`, only
the largest modifier counts for a stat. Those that are compared with each other are *rivals*.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tiptap_actors._kernel import constants, records
from tiptap_actors.roster.memory.columns import Placement
from tiptap_actors.roster.memory.layout import divide_rounding_up
from tiptap_actors.rules.model import Effect, Model, Modifier

# The kernel's number for each value of the keys `again` and `fill`, and for each pulse's action
_AGAIN = {
    "refresh": constants.REFRESH,
    "extend": constants.EXTEND,
    "restart": constants.RESTART,
    "ignore": constants.IGNORE,
}
_FILLS = {False: constants.NO_FILL, True: constants.FILL_UP, "share": constants.FILL_SHARE}
_ACTIONS = {
    "hit": constants.PULSE_HIT,
    "refill": constants.PULSE_REFILL,
    "drain": constants.PULSE_DRAIN,
    "report": constants.PULSE_REPORT,
}


class EffectSets:
    """Builds the kernel's table `sets`, in which each distinct set of effects appears once.

    `where` and `of_names` add a set if it is new, and return its position in words. The empty set
    is at NO_EFFECTS, which is 0.
    """

    def __init__(self, model: Model) -> None:
        self.words_per_set = divide_rounding_up(len(model.effects), constants.WORD_BITS)
        self._effect_numbers = {name: number for number, name in enumerate(model.effect_names)}
        self._positions = {0: constants.NO_EFFECTS}  # by the set's bits, as one Python int

    def where(self, flags: Iterable[object]) -> int:
        """Return the set of the effects whose flag is true, given a flag for each effect."""
        return self._position_of(sum(1 << number for number, flag in enumerate(flags) if flag))

    def of_names(self, names: Iterable[str]) -> int:
        """Return the set of the effects with these names."""
        return self._position_of(sum(1 << self._effect_numbers[name] for name in set(names)))

    def _position_of(self, bits: int) -> int:
        return self._positions.setdefault(bits, len(self._positions) * self.words_per_set)

    def to_array(self) -> NDArray[np.uint64]:
        """Return the table of all the sets so far."""
        size = self.words_per_set * constants.WORD_BYTES
        data = b"".join(bits.to_bytes(size, "little") for bits in self._positions)
        return np.frombuffer(data, np.uint64).copy()


# Modifiers


def modifier_table(model: Model, sets: EffectSets) -> NDArray[np.int64]:
    """Return the fields of a `records.Modifier` at `[target, effect]`, or zeros if there is none.

    The targets are the maximum of each resource, and after those each stat.
    """
    resources = model.resource_names
    stats = model.stat_names
    shape = (len(resources) + len(stats), len(model.effects), len(records.Modifier._fields))
    table = np.zeros(shape, np.int64)
    rival_sets = _find_rival_sets(model, sets)

    for number, effect in enumerate(model.effects):
        for modifier in effect.maximums(resources):  # a group does not cover maximums
            target = resources.index(modifier.name)
            table[target, number] = _modifier_record(modifier, constants.NO_EFFECTS)
        for modifier in effect.stats:
            target = len(resources) + stats.index(modifier.name)
            rivals = rival_sets.get(_rivalry_of(effect, modifier), constants.NO_EFFECTS)
            table[target, number] = _modifier_record(modifier, rivals)
    return table


def _modifier_record(modifier: Modifier, rivals: int) -> records.Modifier:
    return records.Modifier(modifier.add, modifier.percent, modifier.per_amount, rivals)


class _Rivalry(NamedTuple):
    """What two modifiers must have in common to be rivals.

    So a gain is never compared with a loss, and a percentage is never compared with a whole number.
    """

    group: str | None
    stat: str
    is_percentage: bool
    is_gain: bool


def _rivalry_of(effect: Effect, modifier: Modifier) -> _Rivalry:
    is_gain = max(modifier.add, modifier.percent, modifier.per_amount) > 0
    return _Rivalry(effect.group, modifier.name, modifier.percent != 0, is_gain)


def _find_rival_sets(model: Model, sets: EffectSets) -> dict[_Rivalry, int]:
    """Return the set of the effects in each rivalry that has more than one."""
    rivals: dict[_Rivalry, list[str]] = {}
    for name, effect in zip(model.effect_names, model.effects, strict=True):
        if effect.group is not None:
            for modifier in effect.stats:
                rivals.setdefault(_rivalry_of(effect, modifier), []).append(name)
    return {rivalry: sets.of_names(names) for rivalry, names in rivals.items() if len(names) > 1}


# Effects


def effect_records(
    model: Model, placement: Placement, sets: EffectSets
) -> list[records.EffectRule]:
    """Return the record of each effect."""
    effects = list(zip(model.effect_names, model.effects, strict=True))
    cured_by: dict[str, list[str]] = {name: [] for name in model.effect_names}
    for name, effect in effects:
        for cured in effect.cures:
            cured_by[cured].append(name)
    return [
        _effect_record(name, effect, cured_by[name], model, placement, sets)
        for name, effect in effects
    ]


def _effect_record(
    name: str,
    effect: Effect,
    cured_by: list[str],
    model: Model,
    placement: Placement,
    sets: EffectSets,
) -> records.EffectRule:
    """Return one effect's record.

    `cured_by` names the effects that cure this one. While any of them runs, it cannot be applied.
    """

    def first_slot(column: str) -> int:
        return placement.slot_numbers[column].get(name, constants.NONE)

    pulse = effect.pulse
    return records.EffectRule(
        ticks=effect.ticks,
        again=_AGAIN[effect.again],
        instances=effect.instances,
        per_source=effect.per == "source",
        max_stacks=effect.max_stacks,
        amount=pulse.amount if pulse else 0,
        winner=_refresh_winner(effect),
        ticks_slot=first_slot("effect_ticks"),
        stack_slot=first_slot("stacks"),
        amount_slot=first_slot("amounts"),
        source_slot=first_slot("sources"),
        pulse_slot=first_slot("pulse_waits"),
        is_hostile=effect.hostile,
        changes_maximums=bool(effect.maximums(model.resource_names)),
        max_per_stack=effect.max_per_stack,
        fill=_FILLS[effect.fill],
        ends=sets.of_names((*effect.cures, *effect.replaces)),
        refused_by=sets.of_names(cured_by),
        pulse_every_ticks=pulse.every_ticks if pulse else 0,
        pulse_action=_ACTIONS[pulse.action] if pulse else constants.NONE,
        pulse_resource=model.resource_names.index(pulse.resource) if pulse else constants.NONE,
        damage_type=model.damage_type_names.index(pulse.damage_type) if pulse else 0,
        clock=constants.NONE if effect.clock is None else model.clock_names.index(effect.clock),
        expires_by_stack=effect.expires == "stack",
        remainder_slot=first_slot("remainders"),
    )


def _refresh_winner(effect: Effect) -> int:
    """Return which application stays when `again = "refresh"` meets another amount."""
    if effect.pulse:
        return constants.LARGER_TOTAL
    if any(modifier.per_amount for modifier in effect.stats):
        return constants.LARGER_AMOUNT
    return constants.NEWER

"""This module builds the kernel's records of effects, and its sets of them."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tiptap_actors._kernel import constants, records
from tiptap_actors.roster.memory.columns import Placement
from tiptap_actors.rules.model import Effect, Model, Modifier

_AGAIN = {
    "refresh": constants.REFRESH,
    "extend": constants.EXTEND,
    "restart": constants.RESTART,
    "ignore": constants.IGNORE,
}
_ACTIONS = {
    "hit": constants.PULSE_HIT,
    "refill": constants.PULSE_REFILL,
    "drain": constants.PULSE_DRAIN,
    "report": constants.PULSE_REPORT,
}
_FILLS = {False: constants.NO_FILL, True: constants.FILL_UP, "share": constants.FILL_SHARE}


class EffectSets:
    """Gives each distinct set of effects its place in the kernel's `sets`."""

    def __init__(self, model: Model) -> None:
        self.words = -(-len(model.effects) // constants.WORD_BITS)
        self._numbers = {name: number for number, name in enumerate(model.effect_names)}
        self._places = {0: constants.NO_EFFECTS}

    def where(self, flags: Iterable[object]) -> int:
        """The set of the effects for which a flag is true."""
        return self._place(sum(1 << number for number, flag in enumerate(flags) if flag))

    def named(self, names: Iterable[str]) -> int:
        return self._place(sum(1 << self._numbers[name] for name in set(names)))

    def _place(self, members: int) -> int:
        return self._places.setdefault(members, len(self._places) * self.words)

    def array(self) -> NDArray[np.uint64]:
        size = self.words * constants.WORD_BYTES
        data = b"".join(members.to_bytes(size, "little") for members in self._places)
        return np.frombuffer(data, np.uint64).copy()


def modifiers(model: Model, sets: EffectSets) -> NDArray[np.int64]:
    """The fields of a `Modifier`, by resource and after those by stat, and then by effect."""
    resources, stats = model.resource_names, model.stat_names
    shape = len(resources) + len(stats), len(model.effects), len(records.Modifier._fields)
    table = np.zeros(shape, np.int64)
    rivals = _rivals(model, sets)
    for number, effect in enumerate(model.effects):
        for modifier in effect.maximums(resources):
            table[resources.index(modifier.name), number] = _record(modifier, constants.NO_EFFECTS)
        for modifier in effect.stats:
            its_rivals = rivals.get(_Rivalry.of(effect, modifier), constants.NO_EFFECTS)
            target = len(resources) + stats.index(modifier.name)
            table[target, number] = _record(modifier, its_rivals)
    return table


def _record(modifier: Modifier, rivals: int) -> records.Modifier:
    return records.Modifier(modifier.add, modifier.percent, modifier.per_amount, rivals)


class _Rivalry(NamedTuple):
    """What effects have in common if only the largest of them counts for a stat."""

    group: str | None
    stat: str
    is_percentage: bool
    is_gain: bool

    @classmethod
    def of(cls, effect: Effect, modifier: Modifier) -> "_Rivalry":
        is_gain = max(modifier.add, modifier.percent, modifier.per_amount) > 0
        return cls(effect.group, modifier.name, modifier.percent != 0, is_gain)


def _rivals(model: Model, sets: EffectSets) -> dict[_Rivalry, int]:
    """Return the set of effects in each rivalry that has more than one."""
    members: dict[_Rivalry, list[str]] = {}
    for name, effect in zip(model.effect_names, model.effects, strict=True):
        if effect.group is not None:
            for modifier in effect.stats:
                members.setdefault(_Rivalry.of(effect, modifier), []).append(name)
    return {rivalry: sets.named(names) for rivalry, names in members.items() if len(names) > 1}


def effect_rules(model: Model, placement: Placement, sets: EffectSets) -> list[records.EffectRule]:
    effects = dict(zip(model.effect_names, model.effects, strict=True))
    cured_by: dict[str, list[str]] = {name: [] for name in effects}
    for name, effect in effects.items():
        for cured in effect.cures:
            cured_by[cured].append(name)

    def rule(name: str, effect: Effect) -> records.EffectRule:
        def slot(column: str) -> int:
            return placement.slot_numbers[column].get(name, constants.NONE)

        pulse = effect.pulse
        return records.EffectRule(
            ticks=effect.ticks,
            again=_AGAIN[effect.again],
            instances=effect.instances,
            per_source=effect.per == "source",
            max_stacks=effect.max_stacks,
            amount=pulse.amount if pulse else 0,
            winner=_winner(effect),
            ticks_slot=slot("effect_ticks"),
            stack_slot=slot("stacks"),
            amount_slot=slot("amounts"),
            source_slot=slot("sources"),
            pulse_slot=slot("pulse_waits"),
            is_hostile=effect.hostile,
            changes_maximums=bool(effect.maximums(model.resource_names)),
            max_per_stack=effect.max_per_stack,
            fill=_FILLS[effect.fill],
            ends=sets.named((*effect.cures, *effect.replaces)),
            refused_by=sets.named(cured_by[name]),
            pulse_every_ticks=pulse.every_ticks if pulse else 0,
            pulse_action=_ACTIONS[pulse.action] if pulse else constants.NONE,
            pulse_resource=model.resource_names.index(pulse.resource) if pulse else constants.NONE,
            damage_type=model.damage_type_names.index(pulse.damage_type) if pulse else 0,
            clock=constants.NONE if effect.clock is None else model.clock_names.index(effect.clock),
            expires_by_stack=effect.expires == "stack",
            remainder_slot=slot("remainders"),
        )

    return [rule(name, effect) for name, effect in effects.items()]


def _winner(effect: Effect) -> int:
    if effect.pulse:
        return constants.LARGER_TOTAL
    return (
        constants.LARGER_AMOUNT
        if any(each.per_amount for each in effect.stats)
        else constants.NEWER
    )

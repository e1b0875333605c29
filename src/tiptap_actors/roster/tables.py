"""This module turns rules into the kernel's tables, once for all the rosters that share them."""

import weakref
from collections.abc import Sequence
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from tiptap_actors import _kernel
from tiptap_actors._kernel import bits, records
from tiptap_actors.roster.columns import Column
from tiptap_actors.roster.layout import Layout, of_each_kind, resources_where
from tiptap_actors.roster.plans import Plans, members
from tiptap_actors.roster.vocabulary import Vocabulary
from tiptap_actors.rules.model import Decay, Effect, Model, Regen, Resource
from tiptap_actors.rules.rules import Rules, model_of

_AGAIN = {
    "refresh": bits.REFRESH,
    "extend": bits.EXTEND,
    "restart": bits.RESTART,
    "ignore": bits.IGNORE,
}
_ACTIONS = {"hit": bits.PULSE_HIT, "refill": bits.PULSE_REFILL, "drain": bits.PULSE_DRAIN}
_DIRECTIONS = "regen", "decay"  # as bits.REGEN and bits.DECAY


class Rulebook:
    """All that rosters work out from one `Rules`."""

    def __init__(self, rules: Rules) -> None:
        self.model = model = model_of(rules)
        self._layout = Layout.of(model, rules.fingerprint, 1)
        self._limits: dict[str, NDArray[Any]] = {}
        self.varying = tuple(name for name in rules.resources if self._maximum_varies(name))
        self.tables = _kernel.Tables(_arrays(model, self._layout, self.varying))
        self.vocabulary = Vocabulary(model)

    def layout(self, capacity: int) -> Layout:
        return msgspec.structs.replace(self._layout, capacity=capacity)

    def limits(self, column: Column) -> NDArray[Any]:
        """The most that each of a column's slots may hold, to compare with its rows."""
        if column.name not in self._limits and column.most:
            most = [[column.most(self.model, slot)] for slot in column.slots(self._layout)]
            self._limits[column.name] = np.array(most, column.code)
        return self._limits[column.name]

    def _maximum_varies(self, name: str) -> bool:
        """Whether it needs a column. By kind alone it does only for a tick's sake."""
        rules = of_each_kind(self.model, name)
        drifts = any(rule.regen or rule.decay for rule in rules)
        return (
            name in self._layout.maximums
            or any(resource == name for _, resource, _ in self._layout.bonuses)
            or (drifts and len({rule.max for rule in rules}) > 1)
        )


_books: "weakref.WeakKeyDictionary[Rules, Rulebook]" = weakref.WeakKeyDictionary()


def rulebook_of(rules: Rules) -> Rulebook:
    if (book := _books.get(rules)) is None:
        book = _books[rules] = Rulebook(rules)
    return book


def _arrays(model: Model, layout: Layout, varying: tuple[str, ...]) -> dict[str, NDArray[Any]]:
    plans, names = Plans(model, layout), model.resource_names
    bonuses = [[effect.max[at] for effect in model.effects] for at in range(len(names))]
    paces = {
        f"{name}.{direction}": [_pace(getattr(r, direction)) for r in of_each_kind(model, name)]
        for name in names
        for direction in _DIRECTIONS
    }
    totals = records.Totals(
        resources=len(names),
        kinds=len(model.kinds),
        damage_types=len(model.damage_type_names),
        effects=len(model.effects),
        delays=len(layout.delays),
        carries=len(layout.rates()),
        attackers=layout.attackers,
        attacker_ticks=model.attackers.ticks if model.attackers else 0,
        has_alliances=layout.alliances,
        has_varying_maximums=bool(varying),
        has_only_plain_hits=all(plan.is_plain for plan in plans.plans[1:]),
        has_hits_through_protection=any(plan.ignores_protection for plan in plans.plans),
        has_hits_that_read_sources=any(
            plan.needs_living_source or plan.scaling_dealt or plan.blocking_dealt
            for plan in plans.plans
        ),
        has_manual_respawns=any(kind.respawn.ticks is None for kind in model.kinds),
        kept_effects=members(effect.keep for effect in model.effects),
    )
    paused_by_use = resources_where(model, lambda r: r.regen and r.regen.delay_after == "use")
    resources = [
        records.ResourceRule(
            keep=model.kinds[0].resources[at].keep,
            reacts_to_use=name in layout.decay_rates or name in paused_by_use,
            delay_slot=_slot(name, layout.delays),
            own_maximum_slot=_slot(name, layout.maximums),
            maximum_slot=_slot(name, varying),
            changed_by=members(bonuses[at]),
        )
        for at, name in enumerate(names)
    ]
    kinds = [
        records.KindRule(
            respawn_ticks=kind.respawn.ticks or 0,
            protection_ticks=kind.respawn.protection_ticks,
            immune=members(name in kind.immune for name in model.effect_names),
        )
        for kind in model.kinds
    ]
    drifts = [
        records.Drift(
            is_used=any(pace.amount or pace.numerator for pace in by_kind),
            differs_by_kind=len(set(by_kind)) > 1,
            carry_slot=_slot(name, layout.rates()),
        )
        for name, by_kind in paces.items()
    ]
    effects = [
        _effect(*pair, model, layout) for pair in zip(layout.effects, model.effects, strict=True)
    ]
    bounds = [_bounds(rule) for name in names for rule in of_each_kind(model, name)]
    return {
        "totals": _packed(records.Totals, [totals]),
        "resources": _packed(records.ResourceRule, resources),
        "kinds": _packed(records.KindRule, kinds),
        "effects": _packed(records.EffectRule, effects),
        "bounds": _packed(records.Bounds, bounds),
        "drifts": _packed(records.Drift, drifts),
        "paces": _packed(records.Pace, [pace for by_kind in paces.values() for pace in by_kind]),
        "bonuses": np.array(bonuses, np.int32).reshape(-1),
        "plan_numbers": np.array(plans.numbers, np.int32),
        "plans": _packed(records.Plan, plans.plans),
        "layers": _packed(records.LayerRule, plans.layers),
        "pauses": _packed(records.Pause, plans.pauses),
        "factors": _packed(records.Factor, plans.factors),
    }


def _packed(record: type, values: Sequence[tuple[int, ...]]) -> NDArray[Any]:
    """Records laid out as the C structs that the build makes of them."""
    fields = record.__annotations__.items()
    return np.array(values, [(name, "q" if hint is int else "Q") for name, hint in fields])


def _slot(name: str, slots: tuple[str, ...]) -> int:
    return slots.index(name) if name in slots else bits.NONE


def _bounds(rule: Resource) -> records.Bounds:
    regen = rule.regen
    return records.Bounds(
        maximum=rule.max,
        spawn=bits.NONE if rule.spawn is None else rule.spawn,
        delay_after_use=regen.delay_ticks if regen and regen.delay_after == "use" else bits.NONE,
    )


def _pace(drift: Regen | Decay | None) -> records.Pace:
    if drift is None:
        return records.Pace(0, 0, 1, 1)
    if drift.rate is None:
        return records.Pace(drift.amount, 0, 1, drift.every_ticks)
    numerator, denominator = drift.rate
    return records.Pace(numerator // denominator, numerator % denominator, denominator, 1)


def _effect(name: str, effect: Effect, model: Model, layout: Layout) -> records.EffectRule:
    pulse = effect.pulse
    return records.EffectRule(
        ticks=effect.ticks,
        again=_AGAIN[effect.again],
        max_stacks=effect.max_stacks,
        stack_slot=_slot(name, layout.stacking),
        is_hostile=effect.hostile,
        changes_maximums=any(effect.max),
        fills=effect.fill,
        cures=members(other in effect.cures for other in model.effect_names),
        refused_by=members(name in other.cures for other in model.effects),
        pulse_slot=_slot(name, layout.pulsing),
        pulse_every_ticks=pulse.every_ticks if pulse else 0,
        pulse_action=_ACTIONS[pulse.action] if pulse else bits.NONE,
        pulse_amount=pulse.amount if pulse else 0,
        pulse_resource=model.resource_names.index(pulse.resource) if pulse else bits.NONE,
        damage_type=model.damage_type_names.index(pulse.damage_type) if pulse else 0,
    )

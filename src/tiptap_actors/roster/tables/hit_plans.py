"""A plan gathers all the rules that one sort of hit reads. This module builds the plans."""

import functools
from collections.abc import Sequence
from operator import itemgetter

from tiptap_actors._kernel import constants
from tiptap_actors._kernel.records import Factor, LayerRule, Pause, Plan
from tiptap_actors.roster.memory.layout import Layout
from tiptap_actors.roster.tables.effects import EffectSets
from tiptap_actors.rules.model import (
    UNCHANGED,
    Damage,
    Kind,
    Layer,
    Model,
    Ratio,
    Relation,
    Rounding,
)

_Fields = tuple[tuple[str, int], ...]
_BLANK = dict.fromkeys(Plan._fields, 0) | dict.fromkeys(
    ("layer_resource", "pause_slot", "flat_stat", "kind_factor"), constants.NONE
)
# A plain plan has these as a blank one does, at most one layer and one pause, and no effects.
_extras_of = itemgetter(
    *("flat_leak", "floor", "ignores_protection", "needs_living_source", "stopped_by", "flat_stat"),
    *("resist_half_at", "kind_factor", "credits_source", "ends_effects"),
)
_NO_EXTRAS = _extras_of(_BLANK)


@functools.lru_cache(maxsize=1024)
def fixed_point(ratio: Ratio, rounding: Rounding) -> tuple[int, int]:
    """`(multiplier, bias)` with `(amount * multiplier + bias) >> 32` equal to the rounded product.

    For amounts up to 65535. Each is too large by under 1, so the sum is too large by under
    65536 / 2**32. That is less than 1 / denominator, the least gap between a true product and the
    next whole number.
    """
    numerator, denominator = ratio
    carry = denominator - 1 if rounding == "up" else 0
    multiplier, bias = (
        -(-(n << constants.FRACTION_BITS) // denominator) for n in (numerator, carry)
    )
    return multiplier, bias


class Plans:
    """`numbers` has each plan's place in `plans`, by damage type, kind and relation.

    A plan is put together from what the damage record, the kind and the effects each say. Equal
    parts are worked out once, and give one plan.
    """

    def __init__(self, model: Model, layout: Layout, sets: EffectSets) -> None:
        self.model, self.layout, self.sets = model, layout, sets
        self.plans = [_blocked_plan(number) for number in range(constants.FIRST_OPEN_PLAN)]
        self.layers: list[LayerRule] = []
        self.pauses: list[Pause] = []
        self.factors: list[Factor] = []
        self.numbers: list[int] = []
        self._groups: dict[str | None, int] = {None: 0}
        self._watched = {effect.ends_with for effect in model.effects}
        # All plans of one relation share this, so that the branch on it is predictable.
        damages = {id(each): each for kind in model.kinds for each in kind.damage}.values()
        self._is_scaled = [
            any(_changes_amounts(getattr(damage, relation)) for damage in damages)
            for relation in ("enemy", "ally", "self")
        ]
        self.healed_start = self._add_factors([effect.healed for effect in model.effects])
        self._of_layers = functools.cache(self._add_layers)
        of_effects, of_kind = functools.cache(self._add_effects), functools.cache(self._add_pauses)
        of_taken, add = functools.cache(self._add_taken), functools.cache(self._add_plans)

        kinds = [of_kind(self._paused_by_hits(kind), kind.respawn.ticks) for kind in model.kinds]
        for at in range(len(model.damage_type_names)):
            dealt = tuple(effect.dealt[at] for effect in model.effects)
            effects = of_effects(dealt, tuple(effect.taken[at] for effect in model.effects))
            for kind, fields in zip(model.kinds, kinds, strict=True):
                taken = of_taken(kind.taken[at], kind.group) if kind.taken else ()
                self.numbers += add(kind.damage[at], fields, effects, taken)

    def _add_plans(self, damage: Damage, *parts: _Fields) -> list[int]:
        """One for each relation."""
        fields = _BLANK | self._of_damage(damage)
        for part in parts:
            fields.update(part)
        numbers = []
        for number, relation in enumerate((damage.enemy, damage.ally, damage.self)):
            if relation is None:
                numbers.append(2 * damage.ignores_protection + damage.needs_living_source)
                continue
            fields["multiplier"], fields["bias"] = fixed_point(relation.scale, relation.round)
            fields["is_scaled"] = self._is_scaled[number]
            fields["numerator"], fields["denominator"] = relation.scale
            fields["least"], fields["rounds_up"] = relation.min, relation.round == "up"
            fields["credits_source"] = (
                number == constants.ENEMY and self.model.attackers is not None
            )
            is_plain = fields["is_plain_but_for_effects"] = self._is_plain_but_for_effects(fields)
            fields["is_plain"] = is_plain and not (fields["dealt"] or fields["taken"])
            numbers.append(len(self.plans))
            self.plans.append(Plan._make(fields.values()))
        return numbers

    def _is_plain_but_for_effects(self, fields: dict[str, int]) -> bool:
        return (
            _extras_of(fields) == _NO_EXTRAS
            and fields["layers_stop"] - fields["layers_start"] <= 1
            and fields["more_pauses_stop"] <= fields["more_pauses_start"]
            and not self.layout.decay_rates
        )

    def _of_damage(self, damage: Damage) -> dict[str, int]:
        resist, resources, stats = damage.resist, self.model.resource_names, self.model.stat_names
        return self._of_layers(damage.absorb) | {
            "flat": damage.flat,
            "flat_leak": damage.flat_leak,
            "flat_stat": _number(damage.flat_stat, stats),
            "floor": damage.floor,
            "ignores_protection": damage.ignores_protection,
            "needs_living_source": damage.needs_living_source,
            "resist_resource": _number(resist.resource if resist else None, resources),
            "resist_stat": _number(resist.stat if resist else None, stats),
            "resist_half_at": resist.half_at if resist else 0,
        }

    def _add_layers(self, absorb: tuple[Layer, ...]) -> dict[str, int]:
        start, resources = len(self.layers), self.model.resource_names
        for each in absorb:
            exact = *each.share, each.round == "up"
            share = fixed_point(each.share, each.round)
            self.layers.append(LayerRule(resources.index(each.resource), *share, each.leak, *exact))
        first = self.layers[start] if absorb else LayerRule(constants.NONE, 0, 0, 0, 0, 0, 0)
        worn = {resources[0], *(each.resource for each in absorb)}
        return {
            "layer_resource": first.resource,
            "layer_multiplier": first.multiplier,
            "layer_bias": first.bias,
            "layer_leak": first.leak,
            "layers_start": start,
            "layers_stop": len(self.layers),
            "ends_effects": bool(worn & self._watched),
        }

    def _paused_by_hits(self, kind: Kind) -> tuple[Pause, ...]:
        return tuple(
            Pause(self.layout.delays.index(name), rule.regen.delay_ticks)
            for name, rule in zip(self.model.resource_names, kind.resources, strict=True)
            if name in self.layout.delays and rule.regen and rule.regen.delay_after == "hit"
        )

    def _add_pauses(self, pauses: tuple[Pause, ...], respawn_ticks: int | None) -> _Fields:
        first, start = pauses[0] if pauses else Pause(constants.NONE, 0), len(self.pauses)
        self.pauses += pauses[1:]
        return (
            ("pause_slot", first.slot),
            ("pause_ticks", first.ticks),
            ("more_pauses_start", start),
            ("more_pauses_stop", len(self.pauses)),
            ("respawn_ticks", respawn_ticks or 0),
        )

    def _add_taken(self, ratio: Ratio | None, group: str | None) -> _Fields:
        """A kind's own multiplier."""
        if ratio == UNCHANGED:
            return ()
        self.factors.append(self._factor(ratio, group))
        stopped_by = constants.BY_KIND if ratio is None else constants.PASSES
        return ("kind_factor", len(self.factors) - 1), ("stopped_by", stopped_by)

    def _add_effects(self, dealt: Sequence[Ratio | None], taken: Sequence[Ratio | None]) -> _Fields:
        """Given what each effect does to one damage type."""
        start = self._add_factors(dealt)
        self._add_factors(taken)
        return (
            ("factors_start", start),
            ("dealt", self.sets.where(ratio != UNCHANGED for ratio in dealt)),
            ("taken", self.sets.where(ratio != UNCHANGED for ratio in taken)),
            ("blocking_dealt", self.sets.where(ratio is None for ratio in dealt)),
            ("blocking_taken", self.sets.where(ratio is None for ratio in taken)),
        )

    def _add_factors(self, by_effect: Sequence[Ratio | None]) -> int:
        start = len(self.factors)
        self.factors += map(self._factor, by_effect, (each.group for each in self.model.effects))
        return start

    def _factor(self, ratio: Ratio | None, group: str | None) -> Factor:
        return Factor(*ratio or (0, 0), self._groups.setdefault(group, len(self._groups)))


def _changes_amounts(relation: Relation | None) -> bool:
    return relation is not None and (relation.scale != UNCHANGED or relation.min > 1)


def _blocked_plan(number: int) -> Plan:
    """A blocked relation still says whether an earlier step would stop the hit, for `explain`."""
    steps = dict(zip(("ignores_protection", "needs_living_source"), divmod(number, 2), strict=True))
    return Plan(**_BLANK | steps | {"stopped_by": constants.BY_RELATION})


def _number(name: str | None, names: tuple[str, ...]) -> int:
    return constants.NONE if name is None else names.index(name)

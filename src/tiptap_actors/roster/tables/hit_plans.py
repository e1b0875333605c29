"""This module builds the hit plans. A hit plan is one record with all the rules that a hit reads.

What a hit does depends on its damage type, on the target's kind, and on the relation of source and
target. The kernel finds the number of a hit plan from those three, in `plan_numbers`, and then
reads that one record. Combinations with equal rules share a hit plan.

A hit plan is put together from four parts of the rules:

    the `Damage`    The damage type as the kind has it: layers, armour, and each relation's scale.
    `_KindPart`     The regen delays that a hit restarts, and the countdown that a kill starts.
    `_EffectsPart`  The effects that multiply or block this damage type.
    `_TakenPart`    The kind's own multiplier for this damage type.

A *layer* is a resource, such as a shield, that absorbs damage before life does. A *pause* is a
regen delay that a hit restarts. A *factor* is one multiplier of an effect or a kind.

A hit plan is *plain* if it needs only a scale, one layer, flat armour and one regen delay. The
kernel has quicker code for those, which reads no other field. So a new key of a damage type needs
two changes here: `_base_plan` must fill in its field, and `_has_extras` must test for it.

The first FIRST_OPEN_PLAN hit plans stand for relations that are blocked. The rest are *open*.
"""

import functools
from collections.abc import Sequence
from typing import NamedTuple

from tiptap_actors._kernel import constants
from tiptap_actors._kernel.records import Factor, HitPlan, LayerRule, Pause
from tiptap_actors.roster.memory.layout import Layout, divide_rounding_up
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

_BLANK_PLAN = HitPlan._make([0] * len(HitPlan._fields))._replace(
    layer_resource=constants.NONE,
    pause_slot=constants.NONE,
    flat_stat=constants.NONE,
    kind_factor=constants.NONE,
)
_NO_LAYER = LayerRule(constants.NONE, 0, 0, 0, 0, 0, 0)
_NO_PAUSE = Pause(constants.NONE, 0)


class _LayersPart(NamedTuple):
    """The layers that absorb a hit. They are `HitPlans.layers[start:stop]`."""

    first: LayerRule
    start: int
    stop: int
    ends_effects: bool
    """Whether some effect `ends_with` one of these layers, or with life."""


class _KindPart(NamedTuple):
    """What a hit starts on one kind. Its further pauses are a range of `HitPlans.pauses`."""

    first_pause: Pause
    more_pauses_start: int
    more_pauses_stop: int
    respawn_ticks: int


class _EffectsPart(NamedTuple):
    """What effects do to one damage type. All but `factors_start` are sets of effects."""

    factors_start: int
    dealt: int
    taken: int
    blocking_dealt: int
    blocking_taken: int


class _TakenPart(NamedTuple):
    """A kind's own multiplier for one damage type. By default it has none."""

    factor_number: int = constants.NONE
    is_blocked: bool = False


_NO_MULTIPLIER = _TakenPart()


@functools.lru_cache(maxsize=1024)
def fixed_point(ratio: Ratio, rounding: Rounding) -> tuple[int, int]:
    """Return a `(multiplier, bias)` with which the kernel can apply a ratio without dividing.

    `(amount * multiplier + bias) >> 32` is exactly the rounded product, for amounts up to 65535.
    Each of the two numbers is too large by under 1, so the sum is too large by under 65536 / 2**32.
    That is less than 1 / denominator, the least gap between a true product and the next whole
    number.
    """
    numerator, denominator = ratio
    round_up_by = denominator - 1 if rounding == "up" else 0
    multiplier = divide_rounding_up(numerator << constants.FRACTION_BITS, denominator)
    bias = divide_rounding_up(round_up_by << constants.FRACTION_BITS, denominator)
    return multiplier, bias


class HitPlans:
    """The hit plans of one set of rules, with the tables that they point into.

    plans         The hit plans.
    plan_numbers  A position in `plans` for each damage type, within that each kind, and within
                  that each relation.
    layers        The layers that absorb hits.
    pauses        The regen delays that hits restart, besides the first of each kind.
    factors       The multipliers of effects and kinds.
    healed_start  Where the effects' multipliers of healing begin in `factors`.
    """

    def __init__(self, model: Model, layout: Layout, sets: EffectSets) -> None:
        self._model = model
        self._layout = layout
        self._sets = sets
        self._group_numbers: dict[str | None, int] = {None: 0}
        self._resources_that_end_effects = {effect.ends_with for effect in model.effects}
        self._relation_is_scaled = _find_scaled_relations(model)

        self.plans = _blocked_plans()
        self.plan_numbers: list[int] = []
        self.layers: list[LayerRule] = []
        self.pauses: list[Pause] = []
        self.factors: list[Factor] = []
        self.healed_start = self._add_factors([effect.healed for effect in model.effects])

        # With these caches, equal rules are added to the tables once, and give one hit plan.
        self._layers_part = functools.cache(self._add_layers_part)
        kind_part = functools.cache(self._add_kind_part)
        effects_part = functools.cache(self._add_effects_part)
        taken_part = functools.cache(self._add_taken_part)
        plan_numbers = functools.cache(self._add_plans)

        kind_parts = [kind_part(self._pauses_of(kind), kind.respawn.ticks) for kind in model.kinds]
        for damage_type in range(len(model.damage_type_names)):
            of_effects = effects_part(
                tuple(effect.dealt[damage_type] for effect in model.effects),
                tuple(effect.taken[damage_type] for effect in model.effects),
            )
            for kind, of_kind in zip(model.kinds, kind_parts, strict=True):
                taken = _NO_MULTIPLIER
                if kind.taken:
                    taken = taken_part(kind.taken[damage_type], kind.group)
                damage = kind.damage[damage_type]
                self.plan_numbers += plan_numbers(damage, of_kind, of_effects, taken)

    def _add_plans(
        self, damage: Damage, kind: _KindPart, effects: _EffectsPart, taken: _TakenPart
    ) -> list[int]:
        """Add a hit plan for each open relation, and return the numbers for all three relations."""
        base = self._base_plan(damage, kind, effects, taken)
        # Under decay by rate, a hit may have to drop a carry, which the quicker code does not do.
        has_extras = _has_extras(base) or bool(self._layout.decay_rates)
        has_effects = bool(effects.dealt or effects.taken)

        numbers = []
        for relation, rule in enumerate(_relation_rules(damage)):
            if rule is None:
                numbers.append(_blocked_plan_number(damage))
                continue
            multiplier, bias = fixed_point(rule.scale, rule.round)
            credits_source = relation == constants.ENEMY and self._model.attackers is not None
            is_plain_but_for_effects = not (has_extras or credits_source)

            numbers.append(len(self.plans))
            self.plans.append(
                base._replace(
                    is_plain=is_plain_but_for_effects and not has_effects,
                    is_plain_but_for_effects=is_plain_but_for_effects,
                    is_scaled=self._relation_is_scaled[relation],
                    multiplier=multiplier,
                    bias=bias,
                    least=rule.min,
                    rounds_up=rule.round == "up",
                    numerator=rule.scale.numerator,
                    denominator=rule.scale.denominator,
                    credits_source=credits_source,
                )
            )
        return numbers

    def _base_plan(
        self, damage: Damage, kind: _KindPart, effects: _EffectsPart, taken: _TakenPart
    ) -> HitPlan:
        """Return a hit plan with all the fields that do not depend on the relation."""
        resources = self._model.resource_names
        stats = self._model.stat_names
        layers = self._layers_part(damage.absorb)
        resist = damage.resist
        return _BLANK_PLAN._replace(
            # From the damage type
            flat=damage.flat,
            flat_leak=damage.flat_leak,
            flat_stat=_number_or_none(damage.flat_stat, stats),
            floor=damage.floor,
            ignores_protection=damage.ignores_protection,
            needs_living_source=damage.needs_living_source,
            resist_resource=_number_or_none(resist.resource if resist else None, resources),
            resist_stat=_number_or_none(resist.stat if resist else None, stats),
            resist_half_at=resist.half_at if resist else 0,
            # From its layers
            layer_resource=layers.first.resource,
            layer_multiplier=layers.first.multiplier,
            layer_bias=layers.first.bias,
            layer_leak=layers.first.leak,
            layers_start=layers.start,
            layers_stop=layers.stop,
            ends_effects=layers.ends_effects,
            # From the kind
            pause_slot=kind.first_pause.slot,
            pause_ticks=kind.first_pause.ticks,
            more_pauses_start=kind.more_pauses_start,
            more_pauses_stop=kind.more_pauses_stop,
            respawn_ticks=kind.respawn_ticks,
            kind_factor=taken.factor_number,
            stopped_by=constants.BY_KIND if taken.is_blocked else constants.PASSES,
            # From the effects
            factors_start=effects.factors_start,
            dealt=effects.dealt,
            taken=effects.taken,
            blocking_dealt=effects.blocking_dealt,
            blocking_taken=effects.blocking_taken,
        )

    def _add_layers_part(self, absorb: tuple[Layer, ...]) -> _LayersPart:
        """Add a record to `layers` for each layer in a damage type's `absorb`."""
        resources = self._model.resource_names
        start = len(self.layers)
        for layer in absorb:
            multiplier, bias = fixed_point(layer.share, layer.round)
            self.layers.append(
                LayerRule(
                    resource=resources.index(layer.resource),
                    multiplier=multiplier,
                    bias=bias,
                    leak=layer.leak,
                    numerator=layer.share.numerator,
                    denominator=layer.share.denominator,
                    rounds_up=layer.round == "up",
                )
            )

        can_be_emptied = {resources[constants.LIFE], *(layer.resource for layer in absorb)}
        return _LayersPart(
            first=self.layers[start] if absorb else _NO_LAYER,
            start=start,
            stop=len(self.layers),
            ends_effects=bool(can_be_emptied & self._resources_that_end_effects),
        )

    def _pauses_of(self, kind: Kind) -> tuple[Pause, ...]:
        """Return the regen delays that a hit on this kind restarts."""
        delays = self._layout.delays
        pauses = []
        for name, rule in zip(self._model.resource_names, kind.resources, strict=True):
            if name in delays and rule.regen and rule.regen.delay_after == "hit":
                pauses.append(Pause(delays.index(name), rule.regen.delay_ticks))
        return tuple(pauses)

    def _add_kind_part(self, pauses: tuple[Pause, ...], respawn_ticks: int | None) -> _KindPart:
        """Add a kind's pauses to `pauses`, except the first, which lies in the hit plan itself."""
        start = len(self.pauses)
        self.pauses += pauses[1:]
        return _KindPart(
            first_pause=pauses[0] if pauses else _NO_PAUSE,
            more_pauses_start=start,
            more_pauses_stop=len(self.pauses),
            respawn_ticks=respawn_ticks or 0,
        )

    def _add_taken_part(self, ratio: Ratio | None, group: str | None) -> _TakenPart:
        """Add a kind's own multiplier, unless it is 1. A ratio of None blocks the hit."""
        if ratio == UNCHANGED:
            return _NO_MULTIPLIER
        self.factors.append(self._factor(ratio, group))
        return _TakenPart(factor_number=len(self.factors) - 1, is_blocked=ratio is None)

    def _add_effects_part(
        self, dealt: Sequence[Ratio | None], taken: Sequence[Ratio | None]
    ) -> _EffectsPart:
        """Add each effect's `dealt` and then each effect's `taken`, for one damage type."""
        start = self._add_factors(dealt)
        self._add_factors(taken)
        return _EffectsPart(
            factors_start=start,
            dealt=self._sets.where(ratio != UNCHANGED for ratio in dealt),
            taken=self._sets.where(ratio != UNCHANGED for ratio in taken),
            blocking_dealt=self._sets.where(ratio is None for ratio in dealt),
            blocking_taken=self._sets.where(ratio is None for ratio in taken),
        )

    def _add_factors(self, ratio_by_effect: Sequence[Ratio | None]) -> int:
        """Add a factor for each effect, and return the position of the first."""
        start = len(self.factors)
        for ratio, effect in zip(ratio_by_effect, self._model.effects, strict=True):
            self.factors.append(self._factor(ratio, effect.group))
        return start

    def _factor(self, ratio: Ratio | None, group: str | None) -> Factor:
        """Return a multiplier's record. Groups are numbered as they are met, and 0/0 blocks."""
        group_number = self._group_numbers.setdefault(group, len(self._group_numbers))
        numerator, denominator = ratio or (0, 0)
        return Factor(numerator, denominator, group_number)


def _has_extras(plan: HitPlan) -> bool:
    """Return whether a base plan uses any rule, other than effects, that a plain one cannot."""
    return bool(
        plan.layers_stop - plan.layers_start > 1
        or plan.more_pauses_stop > plan.more_pauses_start
        or plan.flat_leak
        or plan.flat_stat != constants.NONE
        or plan.floor
        or plan.ignores_protection
        or plan.needs_living_source
        or plan.resist_half_at
        or plan.kind_factor != constants.NONE
        or plan.stopped_by != constants.PASSES
        or plan.ends_effects
    )


def _relation_rules(damage: Damage) -> tuple[Relation | None, ...]:
    """Return the rule of each relation, in the order ENEMY, ALLY, SELF. None means blocked."""
    return damage.enemy, damage.ally, damage.self


def _find_scaled_relations(model: Model) -> list[bool]:
    """Return for each relation whether its `scale` or `min` changes the amount of any hit at all.

    All hit plans of one relation share this flag, so that the kernel's branch on it is predictable.
    """
    # Kinds share most of their `Damage` records, and `id` is far quicker than hashing them.
    damages = {id(damage): damage for kind in model.kinds for damage in kind.damage}
    is_scaled = [False] * constants.RELATIONS
    for damage in damages.values():
        for relation, rule in enumerate(_relation_rules(damage)):
            if rule is not None and (rule.scale != UNCHANGED or rule.min > 1):
                is_scaled[relation] = True
    return is_scaled


def _blocked_plans() -> list[HitPlan]:
    """Return the hit plans of blocked relations, in the order of `_blocked_plan_number`.

    There are four, because `explain` must still know whether an earlier step would stop the hit.
    """
    return [
        _BLANK_PLAN._replace(
            stopped_by=constants.BY_RELATION,
            ignores_protection=ignores_protection,
            needs_living_source=needs_living_source,
        )
        for ignores_protection in (False, True)
        for needs_living_source in (False, True)
    ]


def _blocked_plan_number(damage: Damage) -> int:
    """Return the position in `_blocked_plans` of the one that has this damage type's two flags."""
    number = 2 if damage.ignores_protection else 0
    return number + 1 if damage.needs_living_source else number


def _number_or_none(name: str | None, names: tuple[str, ...]) -> int:
    return constants.NONE if name is None else names.index(name)

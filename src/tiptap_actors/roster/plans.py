"""A plan gathers all the rules that one sort of hit reads. This module builds the plans."""

import functools
from collections.abc import Iterable
from typing import Any

from tiptap_actors._kernel import bits
from tiptap_actors._kernel.records import Factor, LayerRule, Pause, Plan
from tiptap_actors.roster.layout import Layout
from tiptap_actors.rules.model import Damage, Kind, Layer, Model, Ratio, Relation, Rounding

_UNCHANGED = Ratio(1, 1)


def fixed_point(ratio: Ratio, rounding: Rounding) -> tuple[int, int]:
    """`(multiplier, bias)` with `(amount * multiplier + bias) >> 32` equal to the rounded product.

    For amounts up to 65535. Each is too large by under 1, so the sum is too large by under
    65536 / 2**32. That is less than 1 / denominator, the least gap between a true product and the
    next whole number.
    """
    numerator, denominator = ratio
    carry = denominator - 1 if rounding == "up" else 0
    multiplier, bias = (-(-(n << bits.FRACTION_BITS) // denominator) for n in (numerator, carry))
    return multiplier, bias


def members(flags: Iterable[object]) -> int:
    """The set of positions at which something holds."""
    return sum(1 << position for position, holds in enumerate(flags) if holds)


class Plans:
    """`numbers` has each plan's place in `plans`, by damage type, kind and relation."""

    def __init__(self, model: Model, layout: Layout) -> None:
        self.model, self.layout = model, layout
        self.plans = [Plan._make([0] * len(Plan._fields))]  # at BLOCKED
        self.layers: list[LayerRule] = []
        self.pauses: list[Pause] = []
        self.factors: list[Factor] = []
        self.numbers: list[int] = []
        add_layers, add_effects = functools.cache(self._layers), functools.cache(self._effects)

        @functools.cache
        def add(damage: Damage, *shared: Any) -> list[int]:
            relations = damage.enemy, damage.ally, damage.self
            return [
                self._plan(damage, relation, number, add_layers(damage.absorb), *shared)
                for number, relation in enumerate(relations)
            ]

        pauses = list(map(functools.cache(self._pauses), map(self._paused_by_hits, model.kinds)))
        for at in range(len(model.damage_type_names)):
            dealt = tuple(effect.dealt[at] for effect in model.effects)
            effects = add_effects(dealt, tuple(effect.taken[at] for effect in model.effects))
            for kind, of_kind in zip(model.kinds, pauses, strict=True):
                self.numbers += add(kind.damage[at], of_kind, effects, kind.respawn.ticks or 0)

    def _plan(
        self,
        damage: Damage,
        relation: Relation | None,
        relation_number: int,
        layers: range,
        pauses: range,
        effects: tuple[int, ...],
        respawn_ticks: int,
    ) -> int:
        if relation is None:
            return bits.BLOCKED
        resist, names = damage.resist, self.model.resource_names
        factors_start, scaling_dealt, scaling_taken, blocking_dealt, blocking_taken = effects
        credits_source = relation_number == bits.ENEMY and self.model.attackers is not None
        extras = (
            *(layers[1:], pauses[1:], damage.flat_leak, damage.floor, damage.ignores_protection),
            *(damage.needs_living_source, resist, credits_source, self.layout.decay_rates),
            *effects[1:],
        )
        multiplier, bias = fixed_point(relation.scale, relation.round)
        layer = self.layers[layers[0]] if layers else LayerRule(bits.NONE, 0, 0, 0)
        pause = self.pauses[pauses[0]] if pauses else Pause(bits.NONE, 0)
        plan = Plan(
            is_plain=not any(extras),
            multiplier=multiplier,
            bias=bias,
            least=relation.min,
            layer_resource=layer.resource,
            layer_multiplier=layer.multiplier,
            layer_bias=layer.bias,
            layer_leak=layer.leak,
            more_layers_start=layers[1:].start,
            more_layers_stop=layers.stop,
            flat=damage.flat,
            flat_leak=damage.flat_leak,
            floor=damage.floor,
            pause_slot=pause.slot,
            pause_ticks=pause.ticks,
            more_pauses_start=pauses[1:].start,
            more_pauses_stop=pauses.stop,
            respawn_ticks=respawn_ticks,
            ignores_protection=damage.ignores_protection,
            numerator=relation.scale.numerator,
            denominator=relation.scale.denominator,
            rounds_up=relation.round == "up",
            needs_living_source=damage.needs_living_source,
            resist_resource=names.index(resist.resource) if resist else bits.NONE,
            resist_half_at=resist.half_at if resist else 0,
            factors_start=factors_start,
            scaling_dealt=scaling_dealt,
            scaling_taken=scaling_taken,
            blocking_dealt=blocking_dealt,
            blocking_taken=blocking_taken,
            credits_source=credits_source,
        )
        self.plans.append(plan)
        return len(self.plans) - 1

    def _layers(self, absorb: tuple[Layer, ...]) -> range:
        for layer in absorb:
            resource = self.model.resource_names.index(layer.resource)
            self.layers.append(
                LayerRule(resource, *fixed_point(layer.share, layer.round), layer.leak)
            )
        return range(len(self.layers) - len(absorb), len(self.layers))

    def _paused_by_hits(self, kind: Kind) -> tuple[Pause, ...]:
        return tuple(
            Pause(self.layout.delays.index(name), rule.regen.delay_ticks)
            for name, rule in zip(self.model.resource_names, kind.resources, strict=True)
            if name in self.layout.delays and rule.regen and rule.regen.delay_after == "hit"
        )

    def _pauses(self, pauses: tuple[Pause, ...]) -> range:
        self.pauses += pauses
        return range(len(self.pauses) - len(pauses), len(self.pauses))

    def _effects(self, *sides: tuple[Ratio | None, ...]) -> tuple[int, ...]:
        """Given what each effect does to damage dealt and taken: a plan's fields about them."""
        start = len(self.factors)
        self.factors += [Factor(*ratio or _UNCHANGED) for side in sides for ratio in side]
        scaling = [members(ratio not in (None, _UNCHANGED) for ratio in side) for side in sides]
        blocking = [members(ratio is None for ratio in side) for side in sides]
        return start, *scaling, *blocking

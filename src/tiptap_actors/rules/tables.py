"""Flattens the model into the arrays that the kernel indexes."""

import functools
from array import array
from collections.abc import Sequence

from tiptap_actors import _kernel
from tiptap_actors.rules.model import Damage, Decay, Layer, Model, Ratio, Regen, Relation, Rounding


def fixed_point(ratio: Ratio, rounding: Rounding) -> tuple[int, int]:
    """`(multiplier, bias)` with `(amount * multiplier + bias) >> 32` equal to the rounded product.

    Each is too large by under 1, so the sum is too large by under 65536 / 2**32. That is less than
    1 / denominator, the least gap between a true product and the next whole number.
    """
    numerator, denominator = ratio
    carry = denominator - 1 if rounding == "up" else 0
    return -(-(numerator << 32) // denominator), -(-(carry << 32) // denominator)


def flatten(model: Model) -> _kernel.Tables:
    names, delayed, per_actor = model.resource_names, model.delayed(), model.per_actor()
    first_delay = len(names) + 1  # after the levels and the timer
    first_maximum = first_delay + len(delayed)
    delay_column = [first_delay + delayed.index(n) if n in delayed else 0 for n in names]
    by_resource = [[kind.resources[at] for kind in model.kinds] for at in range(len(names))]
    rules = [rule for of_each_kind in by_resource for rule in of_each_kind]
    regens = [rule.regen or Regen(0) for rule in rules]
    decays = [rule.decay or Decay(0) for rule in rules]
    numbers: dict[str, Sequence[int]] = {
        # By resource. Column 0 means that it has none.
        "keep": [rule.keep for rule in model.kinds[0].resources],
        "delay_column": delay_column,
        "maximum_column": [
            first_maximum + per_actor.index(n) if n in per_actor else 0 for n in names
        ],
        "drifts_by_kind": [
            any(rule.regen or rule.decay for rule in of_each_kind)
            and len(
                {(rule.max, rule.regen and rule.regen[:2], rule.decay) for rule in of_each_kind}
            )
            > 1
            for of_each_kind in by_resource
        ],
        # By kind. A countdown of 0 is manual.
        "respawn_ticks": [kind.respawn.ticks or 0 for kind in model.kinds],
        "protection_ticks": [kind.respawn.protection_ticks for kind in model.kinds],
        # By resource, then kind. A spawn of -1 is the actor's maximum; a use_delay of -1 is none.
        "maximum": [rule.max for rule in rules],
        "spawn": [-1 if rule.spawn is None else rule.spawn for rule in rules],
        "use_delay": [
            regen.delay_ticks
            if regen.delay_after == "use" and delay_column[at // len(model.kinds)]
            else -1
            for at, regen in enumerate(regens)
        ],
        "regen": [regen.amount for regen in regens],
        "regen_every": [regen.every_ticks for regen in regens],
        "decay": [decay.amount for decay in decays],
        "decay_every": [decay.every_ticks for decay in decays],
    }
    arrays = {name: array("i", values) for name, values in numbers.items()}
    arrays["plan_start"], arrays["plans"] = _plans(model, delay_column)
    counts = {
        "resources": len(names),
        "kinds": len(model.kinds),
        "damage_types": len(model.damage_type_names),
        "delays": len(delayed),
        "columns": first_maximum + len(per_actor),
    }
    return _kernel.Tables(counts, arrays)


def _plans(model: Model, delay_column: list[int]) -> "tuple[array[int], array[int]]":
    """A plan is all that one hit reads, side by side:

        multiplier, bias, min, flat, where the layers end, where the delays end,
        then per layer: column, multiplier, bias, leak,
        then per regen delay that a hit restarts: column, ticks.

    The first array says where each starts, by damage type, then kind, then relation (enemy, ally,
    self). 0 means blocked.
    """
    starts, plans = array("i"), array("q", [0])

    @functools.cache
    def layers(absorb: tuple[Layer, ...]) -> "array[int]":
        numbers = array("q")
        for layer in absorb:
            column = model.resource_names.index(layer.resource)
            numbers.extend((column, *fixed_point(layer.share, layer.round), layer.leak))
        return numbers

    def add(damage: Damage, relation: Relation | None, delays: tuple[int, ...]) -> int:
        if relation is None:
            return 0
        start = len(plans)
        layers_end = start + 6 + 4 * len(damage.absorb)
        plans.extend(fixed_point(relation.scale, relation.round))
        plans.extend((relation.min, damage.flat, layers_end, layers_end + len(delays)))
        plans.extend(layers(damage.absorb))
        plans.extend(delays)
        return start

    delays_of_kinds = [
        tuple(
            number
            for column, rule in zip(delay_column, kind.resources, strict=True)
            if column and rule.regen and rule.regen.delay_after == "hit"
            for number in (column, rule.regen.delay_ticks)
        )
        for kind in model.kinds
    ]
    known: dict[object, list[int]] = {}
    for damage_type in range(len(model.damage_type_names)):
        for kind, delays in zip(model.kinds, delays_of_kinds, strict=True):
            damage = kind.damage[damage_type]
            if (found := known.get((damage, delays))) is None:
                relations = damage.enemy, damage.ally, damage.self
                found = known[damage, delays] = [add(damage, each, delays) for each in relations]
            starts.extend(found)
    return starts, plans

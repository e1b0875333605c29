"""This module makes a dry run of a hit, and collects the numbers that explain it.

The dry run is the code of a real hit, so the two cannot disagree. `roster.explanation` gives the
numbers their names.
"""

from typing import Any

from tiptap_actors._kernel.constants import (
    BY_RELATION,
    DENOMINATOR,
    FACTOR_FIELDS,
    NO_AMOUNT,
    NOTED_DAMAGE,
    NOTED_FLAT,
    NOTED_LAYERS,
    NUMERATOR,
    ORIGIN,
    PASSES,
    STALE,
)
from tiptap_actors._kernel.factors import list_hit_factors
from tiptap_actors._kernel.hits import deal_damage, find_plan, stop_reason
from tiptap_actors._kernel.ids import find_row
from tiptap_actors._kernel.records import address
from tiptap_actors._kernel.rows import Rows
from tiptap_actors._kernel.teams import acting_team, relation


def explain(
    rows: Rows, source: int, target: int, amount: int, damage_type: int, source_team: int
) -> tuple[Any, ...]:
    """Return the arguments of `Explainer.explain` for a hit, without changing any actor.

    They are `(amount, damage_type, reason, kind, factors, outcome, losses)`, cut short if the hit
    is stopped. `factors` has a numerator, a denominator and an origin for each multiplier. The
    first multiplier is the relation's scale, and its origin is the relation. `losses` has the
    damage, what flat armour stopped, and what each layer took.
    """
    row = find_row(rows, target)
    if amount == 0:
        return amount, damage_type, NO_AMOUNT
    if row < 0:
        return amount, damage_type, STALE

    source_team = acting_team(rows, source, source_team)
    plan_number = find_plan(rows, source, source_team, target, row, damage_type)
    plan = address(rows.tables.plans[plan_number])
    reason = stop_reason(rows, plan, False, source, row)
    if PASSES < reason < BY_RELATION:  # it is stopped at step 1
        return amount, damage_type, reason

    # A hit that is blocked at step 2 still lists its multipliers, since one of them is the block.
    factors = [plan.numerator, plan.denominator, relation(rows, source, target, source_team)]
    for factor in range(list_hit_factors(rows, plan, source, row)):
        factors.append(rows.factors[factor * FACTOR_FIELDS + NUMERATOR])
        factors.append(rows.factors[factor * FACTOR_FIELDS + DENOMINATOR])
        factors.append(rows.factors[factor * FACTOR_FIELDS + ORIGIN])
    if reason != PASSES:
        return amount, damage_type, reason, rows.kind_at(row), tuple(factors)

    outcome = deal_damage(rows, plan, False, True, source, source, row, amount)
    losses = [rows.scratch[NOTED_DAMAGE], rows.scratch[NOTED_FLAT]]
    for layer in range(plan.layers_start, plan.layers_stop):
        losses.append(rows.scratch[NOTED_LAYERS + rows.tables.layers[layer].resource])
    return amount, damage_type, reason, rows.kind_at(row), tuple(factors), outcome, tuple(losses)

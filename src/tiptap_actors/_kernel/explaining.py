"""This module makes a dry run of a hit, and collects the numbers that explain it.

The dry run is the code of a real hit, so the two cannot disagree. `roster.explanation` gives the
numbers their names.
"""

from typing import Any

from tiptap_actors._kernel.constants import (
    BY_RELATION,
    FACTOR_FIELDS,
    GROUP,
    NO_AMOUNT,
    NOTED_DAMAGE,
    NOTED_FLAT,
    NOTED_LAYERS,
    PASSES,
    STALE,
)
from tiptap_actors._kernel.factors import list_hit_factors
from tiptap_actors._kernel.hits import deal_damage, find_plan, stop_reason
from tiptap_actors._kernel.ids import find
from tiptap_actors._kernel.records import address
from tiptap_actors._kernel.rows import Rows
from tiptap_actors._kernel.teams import acting_team, relation


def explain(
    rows: Rows, source: int, target: int, amount: int, damage_type: int, team: int
) -> tuple[Any, ...]:
    """The arguments of `Explainer.explain`."""
    row = find(rows, target)
    if amount == 0 or row < 0:
        return amount, damage_type, NO_AMOUNT if amount == 0 else STALE
    source_team = acting_team(rows, source, team)
    number = find_plan(rows, source, source_team, target, row, damage_type)
    plan = address(rows.tables.plans[number])
    reason = stop_reason(rows, plan, False, source, row)
    if PASSES < reason < BY_RELATION:
        return amount, damage_type, reason

    factors = [plan.numerator, plan.denominator, relation(rows, source, target, source_team)]
    for factor in range(list_hit_factors(rows, plan, source, row)):
        for field in range(GROUP):
            factors.append(rows.factors[factor * FACTOR_FIELDS + field])
    if reason != PASSES:
        return amount, damage_type, reason, rows.kind_at(row), tuple(factors)

    outcome = deal_damage(rows, plan, False, True, source, source, row, amount)
    losses = [rows.scratch[NOTED_DAMAGE], rows.scratch[NOTED_FLAT]]
    for layer in range(plan.layers_start, plan.layers_stop):
        losses.append(rows.scratch[NOTED_LAYERS + rows.tables.layers[layer].resource])
    return amount, damage_type, reason, rows.kind_at(row), tuple(factors), outcome, tuple(losses)

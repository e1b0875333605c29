"""This module lists the multipliers of a hit or a heal in `Rows.factors`.

Of the multipliers in one group, only the strongest counts: one that blocks, or else the furthest
from 1 as a factor, and the lower of equals. What a source deals and what a target takes are chosen
separately. Each function returns how long the list now is.
"""

from tiptap_actors._kernel.constants import (
    DENOMINATOR,
    FACTOR_FIELDS,
    FROM_KIND,
    FROM_RESIST,
    GROUP,
    NO_EFFECTS,
    NONE,
    NUMERATOR,
    ORIGIN,
)
from tiptap_actors._kernel.effect_sets import first_running, next_running
from tiptap_actors._kernel.ids import find
from tiptap_actors._kernel.products import product
from tiptap_actors._kernel.records import Factor, Plan
from tiptap_actors._kernel.rows import Rows
from tiptap_actors._kernel.stats import stat_at


def list_hit_factors(rows: Rows, plan: Plan, source: int, row: int) -> int:
    """All but the relation's scale: the kind's, the target's effects, the source's, and resist."""
    count = 0
    if plan.kind_factor >= 0:
        count = _add_factor(rows, 0, 0, rows.tables.factors[plan.kind_factor], FROM_KIND)
    taken_start = plan.factors_start + rows.totals.effects
    count = _add_effects(rows, 0, count, row, plan.taken, taken_start)
    source_row = find(rows, source) if plan.dealt != NO_EFFECTS else NONE
    if source_row >= 0:
        count = _add_effects(rows, count, count, source_row, plan.dealt, plan.factors_start)
    if plan.resist_half_at:
        if plan.resist_stat >= 0:
            value = stat_at(rows, row, plan.resist_stat)
        else:
            value = rows.levels[rows.cell(plan.resist_resource, row)]
        # Below 0 this is `2 - half_at / (half_at - value)`, which never doubles a hit.
        numerator = plan.resist_half_at - 2 * min(value, 0)
        _put_factor(rows, count, numerator, plan.resist_half_at + abs(value), FROM_RESIST, 0)
        count += 1
    return count


def healed(rows: Rows, row: int, amount: int) -> int:
    """What the row's effects make of a refill of its life."""
    count = _add_effects(rows, 0, 0, row, rows.totals.healed, rows.totals.healed_start)
    for factor in range(count):
        if rows.factors[factor * FACTOR_FIELDS + DENOMINATOR] == 0:
            return 0
    return product(rows, amount, 1, count, False)


def _add_effects(rows: Rows, rivals: int, count: int, row: int, effects: int, start: int) -> int:
    effect = first_running(rows, row, effects)
    while effect >= 0:
        count = _add_factor(rows, rivals, count, rows.tables.factors[start + effect], effect)
        effect = next_running(rows, row, effects, effect)
    return count


def _add_factor(rows: Rows, rivals: int, count: int, factor: Factor, origin: int) -> int:
    """The entries from `rivals` on may share its group."""
    place = _place_of_group(rows, rivals, count, factor.group) if factor.group else count
    if place == count or _is_stronger(rows, factor.numerator, factor.denominator, place):
        _put_factor(rows, place, factor.numerator, factor.denominator, origin, factor.group)
    return max(count, place + 1)


def _place_of_group(rows: Rows, place: int, count: int, group: int) -> int:
    while place < count and rows.factors[place * FACTOR_FIELDS + GROUP] != group:
        place += 1
    return place


def _is_stronger(rows: Rows, numerator: int, denominator: int, place: int) -> bool:
    above = rows.factors[place * FACTOR_FIELDS + NUMERATOR]
    below = rows.factors[place * FACTOR_FIELDS + DENOMINATOR]
    if denominator == 0 or below == 0:
        return below != 0
    ours = max(numerator, denominator) * min(above, below)
    theirs = max(above, below) * min(numerator, denominator)
    return ours > theirs or (ours == theirs and numerator * below < above * denominator)


def _put_factor(
    rows: Rows, place: int, numerator: int, denominator: int, origin: int, group: int
) -> None:
    at = place * FACTOR_FIELDS
    rows.factors[at + NUMERATOR], rows.factors[at + DENOMINATOR] = numerator, denominator
    rows.factors[at + ORIGIN], rows.factors[at + GROUP] = origin, group

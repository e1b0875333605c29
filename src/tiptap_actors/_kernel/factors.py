"""This module lists the multipliers, or *factors*, of a hit or a heal, for `products` to multiply.

The list is in `rows.factors`, where each entry takes FACTOR_FIELDS cells. Its length is not stored:
a function that adds to the list takes the length as `count`, and returns the new length.

Of the multipliers in one group, only the strongest is listed. That is one that blocks, or else the
one furthest from 1 as a factor. Of two that are equally far, such as 2 and 1/2, it is the lower.
What the source deals and what the target takes are chosen separately, even within one group. So a
new multiplier competes only with the entries from `first_rival` on.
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
from tiptap_actors._kernel.ids import find_row
from tiptap_actors._kernel.products import exact_product
from tiptap_actors._kernel.records import Factor, HitPlan
from tiptap_actors._kernel.rows import Rows
from tiptap_actors._kernel.stats import stat_at


def list_hit_factors(rows: Rows, plan: HitPlan, source: int, row: int) -> int:
    """List all of a hit's multipliers but the relation's scale, and return how many there are.

    They come from the target's kind, the target's effects, the source's effects and `resist`.
    """
    count = 0
    if plan.kind_factor >= 0:
        count = _add_factor(rows, 0, 0, rows.tables.factors[plan.kind_factor], FROM_KIND)

    # The target's effects compete with its kind, so their groups reach back to the first entry.
    taken_start = plan.factors_start + rows.totals.effects
    count = _add_effect_factors(rows, 0, count, row, plan.taken, taken_start)

    # The source's effects compete only with each other.
    source_row = find_row(rows, source) if plan.dealt != NO_EFFECTS else NONE
    if source_row >= 0:
        count = _add_effect_factors(rows, count, count, source_row, plan.dealt, plan.factors_start)

    if plan.resist_half_at:
        if plan.resist_stat >= 0:
            resistance = stat_at(rows, row, plan.resist_stat)
        else:
            resistance = rows.levels[rows.cell(plan.resist_resource, row)]
        # The ratio is `half_at / (half_at + resistance)`. For a negative resistance it is
        # `2 - half_at / (half_at - resistance)`, which never quite doubles a hit.
        numerator = plan.resist_half_at - 2 * min(resistance, 0)
        denominator = plan.resist_half_at + abs(resistance)
        _put_factor(rows, count, numerator, denominator, FROM_RESIST, 0)
        count += 1
    return count


def multiply_healing(rows: Rows, row: int, amount: int) -> int:
    """Return a refill of life times the `healed` multipliers of the row's effects, rounded down."""
    count = _add_effect_factors(rows, 0, 0, row, rows.totals.healed, rows.totals.healed_start)
    for factor in range(count):
        if rows.factors[factor * FACTOR_FIELDS + DENOMINATOR] == 0:  # this one blocks
            return 0
    return exact_product(rows, amount, 1, count, False)


def _add_effect_factors(
    rows: Rows, first_rival: int, count: int, row: int, effect_set: int, table_start: int
) -> int:
    """Call `_add_factor` for each effect of a set that is running in the row.

    An effect's multiplier is at `table_start + effect` in `Tables.factors`.
    """
    effect = first_running(rows, row, effect_set)
    while effect >= 0:
        factor = rows.tables.factors[table_start + effect]
        count = _add_factor(rows, first_rival, count, factor, effect)
        effect = next_running(rows, row, effect_set, effect)
    return count


def _add_factor(rows: Rows, first_rival: int, count: int, factor: Factor, origin: int) -> int:
    """Add a multiplier to the list, and return the list's new length.

    If an entry from `first_rival` on is in the same group, only the stronger of the two stays.
    """
    entry = _find_group(rows, first_rival, count, factor.group) if factor.group else count
    if entry == count or _is_stronger(rows, factor.numerator, factor.denominator, entry):
        _put_factor(rows, entry, factor.numerator, factor.denominator, origin, factor.group)
    return max(count, entry + 1)


def _find_group(rows: Rows, first_entry: int, count: int, group: int) -> int:
    """Return the entry from `first_entry` on that is in a group, or `count` if there is none."""
    entry = first_entry
    while entry < count and rows.factors[entry * FACTOR_FIELDS + GROUP] != group:
        entry += 1
    return entry


def _is_stronger(rows: Rows, numerator: int, denominator: int, entry: int) -> bool:
    """Return whether a new multiplier should replace the one in an entry of the list."""
    old_numerator = rows.factors[entry * FACTOR_FIELDS + NUMERATOR]
    old_denominator = rows.factors[entry * FACTOR_FIELDS + DENOMINATOR]
    if denominator == 0 or old_denominator == 0:  # one of them blocks, and that one stays
        return old_denominator != 0

    # A ratio's strength is its larger term over its smaller. Cross-multiplying compares exactly.
    new_strength = max(numerator, denominator) * min(old_numerator, old_denominator)
    old_strength = max(old_numerator, old_denominator) * min(numerator, denominator)
    if new_strength != old_strength:
        return new_strength > old_strength
    return numerator * old_denominator < old_numerator * denominator  # the lower of equals stays


def _put_factor(
    rows: Rows, entry: int, numerator: int, denominator: int, origin: int, group: int
) -> None:
    """Write all the fields of one entry of the list."""
    start = entry * FACTOR_FIELDS
    rows.factors[start + NUMERATOR] = numerator
    rows.factors[start + DENOMINATOR] = denominator
    rows.factors[start + ORIGIN] = origin
    rows.factors[start + GROUP] = group

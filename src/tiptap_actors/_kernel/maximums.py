"""This module works out an actor's maximums, and moves its levels when a maximum changes.

The *base* maximum is the actor's own, or else its kind's. The maximum is the base plus the *bonus*
of each running effect, held between 0 (1 for life) and `rows.limit`. Where a maximum can vary, it
is stored in the column `maximums`, so that a tick need not work it out. So whatever changes a kind,
an own maximum or such an effect must call `update_maximum`.

A *carry* is the fraction of a point that regen or decay has earned and not yet paid; see `regen`.
It is dropped as soon as the level has nowhere to go in that direction.
"""

from tiptap_actors._kernel.arithmetic import amount_taken, excess, percent_of
from tiptap_actors._kernel.constants import (
    DECAY,
    DIRECTIONS,
    FILL_SHARE,
    FILL_UP,
    LIFE,
    NO_FILL,
    REGEN,
)
from tiptap_actors._kernel.effect_sets import first_running, next_running
from tiptap_actors._kernel.ids import find_row
from tiptap_actors._kernel.instances import instance_amount, instance_total, stacks_at
from tiptap_actors._kernel.records import ResourceRule, address
from tiptap_actors._kernel.regen import has_wide_carries, put_carry, update_rates
from tiptap_actors._kernel.rows import Rows
from tiptap_actors._kernel.stats import modifier_of


def maximum_at(rows: Rows, row: int, resource: int) -> int:
    """Return the row's maximum of a resource, with all bonuses."""
    slot = rows.tables.resources[resource].maximum_slot
    if slot >= 0:
        return rows.maximums[rows.cell(slot, row)]
    return rows.bounds_at(row, resource).maximum


def base_maximum_at(rows: Rows, row: int, resource: int) -> int:
    """Return the actor's own maximum, or its kind's if its own is stored as 0."""
    slot = rows.tables.resources[resource].own_maximum_slot
    own_maximum = rows.own_maximums[rows.cell(slot, row)] if slot >= 0 else 0
    return own_maximum or rows.bounds_at(row, resource).maximum


def update_maximum(rows: Rows, row: int, resource: int) -> None:
    """Work out a row's maximum of a resource again, and store it in the column `maximums`.

    A resource with no slot in that column always has its kind's maximum, so nothing is stored.
    The level stays as it is. To move it too, call `adjust_level_to_maximum` afterwards.
    """
    rule = rows.tables.resources[resource]
    if rule.maximum_slot < 0:
        return

    maximum = base_maximum_at(rows, row, resource)
    # This test is only for speed. It spares the call of `_sum_bonuses`, which is not inlined.
    if first_running(rows, row, rule.changed_by) >= 0:
        maximum += _sum_bonuses(rows, row, resource)
    least = 1 if resource == LIFE else 0  # a change of maximum never kills
    rows.maximums[rows.cell(rule.maximum_slot, row)] = min(max(maximum, least), rows.limit)
    rows.edits += 1


def _sum_bonuses(rows: Rows, row: int, resource: int) -> int:
    """Return what all the row's running effects add to a maximum."""
    total = 0
    changed_by = rows.tables.resources[resource].changed_by
    effect = first_running(rows, row, changed_by)
    while effect >= 0:
        total += bonus_of(rows, row, effect, resource)
        effect = next_running(rows, row, changed_by, effect)
    return total


def update_kind_columns(rows: Rows, row: int) -> None:
    """Fill in the derived columns that follow from a row's kind: its rates and its maximums."""
    update_rates(rows, row)
    if rows.totals.has_varying_maximums:
        for resource in range(rows.totals.resources):
            update_maximum(rows, row, resource)


def bonus_of(rows: Rows, row: int, effect: int, resource: int) -> int:
    """Return what a running effect adds to a maximum. A bonus may be negative."""
    rule = address(rows.tables.effects[effect])
    # An effect whose `max` follows its amount has only one instance, so the first has the amount.
    if rule.max_per_stack:
        total = instance_total(rows, row, rule, 0)
        return bonus_of_stacks(rows, row, effect, resource, stacks_at(rows, row, rule), total)
    return bonus_of_stacks(rows, row, effect, resource, 1, instance_amount(rows, row, rule, 0))


def bonus_of_stacks(
    rows: Rows, row: int, effect: int, resource: int, stacks: int, total: int
) -> int:
    """Return what so many stacks add to a maximum, given the total of their amounts."""
    modifier = modifier_of(rows, effect, resource)
    if modifier.percent:
        return percent_of(base_maximum_at(rows, row, resource), modifier.percent) * stacks
    return modifier.add * stacks + modifier.per_amount * total


def can_change(rows: Rows, row: int, rule: ResourceRule) -> bool:
    """Return whether a level may change now: the actor is alive, or the resource is kept.

    Other levels freeze while the actor is dead, or an area heal would revive the dead.
    """
    return (rows.levels[row] | rule.keep) != 0


def adjust_level_to_maximum(
    rows: Rows, row: int, resource: int, old_maximum: int, fill: int
) -> None:
    """Move a level after its maximum has changed from `old_maximum`.

    With FILL_SHARE, the level keeps its share of the maximum either way. Otherwise a maximum that
    falls by `k` takes up to `k` of the level, but does not take it below the new maximum. One that
    rises takes the level up with it only with FILL_UP.
    """
    cell = rows.cell(resource, row)
    new_maximum = maximum_at(rows, row, resource)
    level = rows.levels[cell]
    if new_maximum != old_maximum and can_change(rows, row, rows.tables.resources[resource]):
        if fill == FILL_SHARE:
            if old_maximum:
                level = (level * new_maximum + old_maximum // 2) // old_maximum  # halves round up
            else:
                level = new_maximum  # 0 of 0 counts as full
            level = max(level, 1 if resource == LIFE else 0)  # rounding never kills
        elif new_maximum < old_maximum:
            level -= amount_taken(excess(level, new_maximum), old_maximum - new_maximum)
        elif fill == FILL_UP:
            level += new_maximum - old_maximum
        rows.levels[cell] = min(level, rows.limit)
    drop_spent_carries(rows, row, resource)


def drop_spent_carries(rows: Rows, row: int, resource: int) -> None:
    """Drop the carry of a regen or a decay that can no longer move the resource's level.

    Call this after the level or the maximum has changed.
    """
    if rows.totals.carries:  # only this test is inlined in the callers
        _drop_carries(rows, row, resource)


def _drop_carries(rows: Rows, row: int, resource: int) -> None:
    """Drop regen's carry unless the level is below its maximum, and decay's unless it is above."""
    level = rows.levels[rows.cell(resource, row)]
    maximum = maximum_at(rows, row, resource)

    regen_slot = rows.tables.regen_rules[resource * DIRECTIONS + REGEN].carry_slot
    if regen_slot >= 0 and level >= maximum:
        put_carry(rows, rows.cell(regen_slot, row), has_wide_carries(rows), 0)

    decay_slot = rows.tables.regen_rules[resource * DIRECTIONS + DECAY].carry_slot
    if decay_slot >= 0 and level <= maximum:
        put_carry(rows, rows.cell(decay_slot, row), has_wide_carries(rows), 0)


def clear_carries(rows: Rows, row: int) -> None:
    for slot in range(rows.totals.carries):
        put_carry(rows, rows.cell(slot, row), has_wide_carries(rows), 0)


def set_maximum(rows: Rows, actor: int, resource: int, maximum: int) -> bool:
    """Give an actor its own maximum, or with NONE its kind's. Return False if the id is stale.

    A lower maximum takes the level down as the end of a buff would. The resource must have a slot
    in `own_maximums`.
    """
    row = find_row(rows, actor)
    if row >= 0:
        slot = rows.tables.resources[resource].own_maximum_slot
        old_maximum = maximum_at(rows, row, resource)
        rows.own_maximums[rows.cell(slot, row)] = max(maximum, 0) & rows.limit  # NONE becomes 0
        update_maximum(rows, row, resource)
        adjust_level_to_maximum(rows, row, resource, old_maximum, NO_FILL)
    return row >= 0


def set_kind(rows: Rows, actor: int, kind: int) -> bool:
    """Change an actor's kind, and leave its levels as they are. Return False if the id is stale."""
    row = find_row(rows, actor)
    if row >= 0:
        rows.put_kind(row, kind)
        rows.edits += 1
        update_kind_columns(rows, row)
        clear_carries(rows, row)  # they were fractions of the old kind's rates
    return row >= 0

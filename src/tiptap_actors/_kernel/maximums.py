"""This module works out an actor's maximums, and moves its levels when one changes.

A maximum is the actor's own or else its kind's, plus what its effects add. It is held between 0
(1 for life) and the limit. Where it can vary it is kept in a column, so that a tick need not work
it out; whatever it depends on must call `update_maximum`.

A *carry* is the fraction of a point that a rate has earned and not yet paid. It is dropped as soon
as the level has nowhere to go.
"""

from tiptap_actors._kernel.arithmetic import excess, percent_of, taken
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
from tiptap_actors._kernel.ids import find
from tiptap_actors._kernel.instances import instance_amount, instance_total, stacks_at
from tiptap_actors._kernel.records import ResourceRule, address
from tiptap_actors._kernel.regen import has_wide_carries, put_carry, update_paces
from tiptap_actors._kernel.rows import Rows
from tiptap_actors._kernel.stats import modifier_of


def maximum_at(rows: Rows, row: int, resource: int) -> int:
    slot = rows.tables.resources[resource].maximum_slot
    if slot >= 0:
        return rows.maximums[rows.cell(slot, row)]
    return rows.bounds_at(row, resource).maximum


def base_maximum_at(rows: Rows, row: int, resource: int) -> int:
    slot = rows.tables.resources[resource].own_maximum_slot
    own = rows.own_maximums[rows.cell(slot, row)] if slot >= 0 else 0
    return own or rows.bounds_at(row, resource).maximum


def update_maximum(rows: Rows, row: int, resource: int) -> None:
    rule = rows.tables.resources[resource]
    if rule.maximum_slot < 0:
        return
    maximum = base_maximum_at(rows, row, resource)
    if first_running(rows, row, rule.changed_by) >= 0:
        maximum += _all_bonuses(rows, row, resource)
    least = 1 if resource == LIFE else 0
    rows.maximums[rows.cell(rule.maximum_slot, row)] = min(max(maximum, least), rows.limit)
    rows.edits += 1


def _all_bonuses(rows: Rows, row: int, resource: int) -> int:
    total, changed_by = 0, rows.tables.resources[resource].changed_by
    effect = first_running(rows, row, changed_by)
    while effect >= 0:
        total += bonus_of(rows, row, effect, resource)
        effect = next_running(rows, row, changed_by, effect)
    return total


def follow_kind(rows: Rows, row: int) -> None:
    """Fills in the columns that follow from a row's kind: its maximums and its paces."""
    update_paces(rows, row)
    if rows.totals.has_varying_maximums:
        for resource in range(rows.totals.resources):
            update_maximum(rows, row, resource)


def bonus_of(rows: Rows, row: int, effect: int, resource: int) -> int:
    """Return what a running effect adds to a maximum."""
    rule = address(rows.tables.effects[effect])
    # An effect whose `max` follows its amount has only one instance.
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
    """Levels freeze while down, or an area heal would revive those who are down."""
    return (rows.levels[row] | rule.keep) != 0


def follow_maximum(rows: Rows, row: int, resource: int, before: int, fill: int) -> None:
    """Moves a level after a change of its maximum, which was `before`."""
    cell, after = rows.cell(resource, row), maximum_at(rows, row, resource)
    level = rows.levels[cell]
    if after != before and can_change(rows, row, rows.tables.resources[resource]):
        if fill == FILL_SHARE:
            level = (level * after + before // 2) // before if before else after
            level = max(level, 1 if resource == LIFE else 0)
        elif after < before:
            level -= taken(excess(level, after), before - after)
        elif fill == FILL_UP:
            level += after - before
        rows.levels[cell] = min(level, rows.limit)
    drop_spent_carries(rows, row, resource)


def drop_spent_carries(rows: Rows, row: int, resource: int) -> None:
    if rows.totals.carries:
        _drop_carries(rows, row, resource)


def _drop_carries(rows: Rows, row: int, resource: int) -> None:
    level, maximum = rows.levels[rows.cell(resource, row)], maximum_at(rows, row, resource)
    slot = rows.tables.drifts[resource * DIRECTIONS + REGEN].carry_slot
    if slot >= 0 and level >= maximum:
        put_carry(rows, rows.cell(slot, row), has_wide_carries(rows), 0)
    slot = rows.tables.drifts[resource * DIRECTIONS + DECAY].carry_slot
    if slot >= 0 and level <= maximum:
        put_carry(rows, rows.cell(slot, row), has_wide_carries(rows), 0)


def clear_carries(rows: Rows, row: int) -> None:
    for slot in range(rows.totals.carries):
        put_carry(rows, rows.cell(slot, row), has_wide_carries(rows), 0)


def set_maximum(rows: Rows, actor: int, resource: int, maximum: int) -> bool:
    """Give the actor its own maximum, and take its level down as the end of a buff would.

    NONE goes back to the kind's. The resource must have a column of own maximums.
    """
    row = find(rows, actor)
    if row >= 0:
        slot = rows.tables.resources[resource].own_maximum_slot
        before = maximum_at(rows, row, resource)
        rows.own_maximums[rows.cell(slot, row)] = max(maximum, 0) & rows.limit
        update_maximum(rows, row, resource)
        follow_maximum(rows, row, resource, before, NO_FILL)
    return row >= 0


def set_kind(rows: Rows, actor: int, kind: int) -> bool:
    row = find(rows, actor)
    if row >= 0:
        rows.put_kind(row, kind)
        rows.edits += 1
        follow_kind(rows, row)
        clear_carries(rows, row)
    return row >= 0

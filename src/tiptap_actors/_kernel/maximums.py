"""This module works out an actor's maximums, and moves its levels when one changes.

A maximum is the actor's own or else its kind's, plus what its effects add. It is held between 0
(1 for life) and 65535. Where it can vary it is kept in a column, so that a tick need not work it
out; whatever it depends on must call `update_maximum`.

A *carry* is the fraction of a point that a rate has earned and not yet paid. It is dropped as soon
as the level has nowhere to go.
"""

from tiptap_actors._kernel.arithmetic import excess, lowest, taken, without_lowest
from tiptap_actors._kernel.bits import DECAY, DIRECTIONS, LIFE, MAX_LEVEL, REGEN
from tiptap_actors._kernel.ids import find
from tiptap_actors._kernel.records import ResourceRule
from tiptap_actors._kernel.rows import Rows


def maximum_at(rows: Rows, row: int, resource: int) -> int:
    slot = rows.tables.resources[resource].maximum_slot
    if slot >= 0:
        return rows.maximums[rows.cell(slot, row)]
    return rows.bounds_at(row, resource).maximum


def update_maximum(rows: Rows, row: int, resource: int) -> None:
    rule = rows.tables.resources[resource]
    if rule.maximum_slot < 0:
        return
    maximum = rows.bounds_at(row, resource).maximum
    if rule.own_maximum_slot >= 0:
        maximum = rows.own_maximums[rows.cell(rule.own_maximum_slot, row)] or maximum
    effects = rows.effects[row] & rule.changed_by if rule.changed_by else 0
    while effects:
        maximum += bonus_of(rows, lowest(effects), resource)
        effects = without_lowest(effects)
    least = 1 if resource == LIFE else 0
    rows.maximums[rows.cell(rule.maximum_slot, row)] = min(max(maximum, least), MAX_LEVEL)
    rows.edits += 1


def update_maximums(rows: Rows, row: int) -> None:
    if rows.totals.has_varying_maximums:
        for resource in range(rows.totals.resources):
            update_maximum(rows, row, resource)


def bonus_of(rows: Rows, effect: int, resource: int) -> int:
    return rows.tables.bonuses[resource * rows.totals.effects + effect]


def can_change(rows: Rows, row: int, rule: ResourceRule) -> bool:
    """Levels freeze while down, or an area heal would revive those who are down."""
    return (rows.levels[row] | rule.keep) != 0


def follow_maximum_down(rows: Rows, row: int, resource: int, by: int) -> None:
    """After an effect has lowered the maximum `by` so much, lose as much of what is above it."""
    if can_change(rows, row, rows.tables.resources[resource]):
        cell = rows.cell(resource, row)
        rows.levels[cell] -= taken(excess(rows.levels[cell], maximum_at(rows, row, resource)), by)
    drop_spent_carries(rows, row, resource)


def drop_spent_carries(rows: Rows, row: int, resource: int) -> None:
    if rows.totals.carries:
        _drop_carries(rows, row, resource)


def _drop_carries(rows: Rows, row: int, resource: int) -> None:
    level, maximum = rows.levels[rows.cell(resource, row)], maximum_at(rows, row, resource)
    slot = rows.tables.drifts[resource * DIRECTIONS + REGEN].carry_slot
    if slot >= 0 and level >= maximum:
        rows.carries[rows.cell(slot, row)] = 0
    slot = rows.tables.drifts[resource * DIRECTIONS + DECAY].carry_slot
    if slot >= 0 and level <= maximum:
        rows.carries[rows.cell(slot, row)] = 0


def clear_carries(rows: Rows, row: int) -> None:
    for slot in range(rows.totals.carries):
        rows.carries[rows.cell(slot, row)] = 0


def set_maximum(rows: Rows, actor: int, resource: int, maximum: int) -> bool:
    """NONE goes back to the kind's. The resource must have a column of own maximums."""
    row = find(rows, actor)
    if row >= 0:
        slot = rows.tables.resources[resource].own_maximum_slot
        rows.own_maximums[rows.cell(slot, row)] = max(maximum, 0) & MAX_LEVEL
        update_maximum(rows, row, resource)
        drop_spent_carries(rows, row, resource)
    return row >= 0


def set_kind(rows: Rows, actor: int, kind: int) -> bool:
    row = find(rows, actor)
    if row >= 0:
        rows.kinds[row] = kind
        rows.edits += 1
        update_maximums(rows, row)
        clear_carries(rows, row)
    return row >= 0

"""This module begins and ends effects, and keeps the indexes of which rows have which.

An effect runs while its ticks are above 0, and its other cells are 0 when it does not. That is
indexed twice: `effects` has each row's set of effects, for hits, and `holders` has each effect's
set of rows in every group, for ticks. Effects that end together end one by one, lowest first.
"""

from tiptap_actors._kernel.arithmetic import bit, excess, lowest, without_lowest
from tiptap_actors._kernel.bits import GROUP_BITS, GROUP_ROWS
from tiptap_actors._kernel.maximums import (
    bonus_of,
    follow_maximum_down,
    maximum_at,
    update_maximum,
)
from tiptap_actors._kernel.records import address
from tiptap_actors._kernel.rows import Rows


def effects_at(rows: Rows, row: int) -> int:
    return rows.effects[row] if rows.totals.effects else 0


def index_effect(rows: Rows, row: int, effect: int, change: int) -> None:
    """Enters the effect in both indexes if `change` is 1, or strikes it out if it is -1."""
    rows.effects[row] ^= bit(effect)
    rows.holders[effect * rows.groups + (row >> GROUP_BITS)] ^= bit(row & (GROUP_ROWS - 1))
    rows.holder_counts[effect] += change


def begin_effect(rows: Rows, row: int, effect: int) -> None:
    index_effect(rows, row, effect, 1)
    if rows.tables.effects[effect].changes_maximums:
        _move_maximums(rows, row, effect)


def end_effect(rows: Rows, row: int, effect: int) -> None:
    rule = address(rows.tables.effects[effect])
    rows.effect_ticks[rows.cell(effect, row)] = 0
    if rule.stack_slot >= 0:
        rows.stacks[rows.cell(rule.stack_slot, row)] = 0
    if rule.pulse_slot >= 0:
        cell = rows.cell(rule.pulse_slot, row)
        rows.pulse_waits[cell] = rows.pulse_amounts[cell] = 0
        rows.pulse_sources[cell] = rows.pulse_teams[cell] = 0
    index_effect(rows, row, effect, -1)
    if rule.changes_maximums:
        _move_maximums(rows, row, effect)


def end_effects(rows: Rows, row: int, effects: int) -> None:
    """Ends those of a set of effects that are running."""
    effects &= rows.effects[row]
    while effects:
        end_effect(rows, row, lowest(effects))
        effects = without_lowest(effects)


def _move_maximums(rows: Rows, row: int, effect: int) -> None:
    for resource in range(rows.totals.resources):
        if bonus_of(rows, effect, resource) != 0:
            before = maximum_at(rows, row, resource)
            update_maximum(rows, row, resource)
            lowered_by = excess(before, maximum_at(rows, row, resource))
            follow_maximum_down(rows, row, resource, lowered_by)

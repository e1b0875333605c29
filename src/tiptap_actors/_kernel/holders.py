"""This module ends effects, and keeps the indexes of which rows have which.

An effect runs while it has an instance. That is indexed twice: `effects` has each row's set of
effects, for hits, and `holders` has each effect's set of rows in every group, for ticks. Effects
that end together end one by one, lowest first.
"""

from tiptap_actors._kernel.arithmetic import bit
from tiptap_actors._kernel.constants import CHANGES, ENDS, FILL_UP, GROUP_BITS, GROUP_ROWS, NO_FILL
from tiptap_actors._kernel.effect_sets import first_running, flip_effect, is_in_set, next_running
from tiptap_actors._kernel.instances import clear_instance, instance_ticks
from tiptap_actors._kernel.maximums import follow_maximum, maximum_at, update_maximum
from tiptap_actors._kernel.records import EffectRule, address
from tiptap_actors._kernel.rows import Rows


def index_effect(rows: Rows, row: int, effect: int, change: int) -> None:
    """Enters the effect in both indexes if `change` is 1, or strikes it out if it is -1."""
    flip_effect(rows, row, effect)
    rows.holders[effect * rows.groups + (row >> GROUP_BITS)] ^= bit(row & (GROUP_ROWS - 1))
    rows.holder_counts[effect] += change


def end_effect(rows: Rows, row: int, effect: int) -> None:
    rule = address(rows.tables.effects[effect])
    clear_instance(rows, row, rule, 0)
    if rule.instances > 1:
        _clear_younger_instances(rows, row, rule)
    index_effect(rows, row, effect, -1)
    if rule.changes_maximums:
        move_maximums(rows, row, effect, ENDS)


def _clear_younger_instances(rows: Rows, row: int, rule: EffectRule) -> None:
    for instance in range(1, rule.instances):
        clear_instance(rows, row, rule, instance)


def end_effects(rows: Rows, row: int, effects: int) -> None:
    """Ends those of a set of effects that are running."""
    effect = first_running(rows, row, effects)
    while effect >= 0:
        end_effect(rows, row, effect)
        effect = next_running(rows, row, effects, effect)


def after_losing_stacks(rows: Rows, row: int, effect: int) -> bool:
    """Follows the loss of some stacks or instances. Returns whether that ended the effect."""
    rule = address(rows.tables.effects[effect])
    if instance_ticks(rows, row, rule, 0) == 0:
        end_effect(rows, row, effect)
        return True
    if rule.changes_maximums:
        move_maximums(rows, row, effect, CHANGES)
    return False


def move_maximums(rows: Rows, row: int, effect: int, event: int) -> None:
    """Updates the maximums that an effect changes, and their levels, as it BEGINS, CHANGES or ENDS.

    It fills up only as it begins, and keeps a level's share only as it begins and ends.
    """
    fill = rows.tables.effects[effect].fill
    if event == CHANGES or (event == ENDS and fill == FILL_UP):
        fill = NO_FILL
    for resource in range(rows.totals.resources):
        if is_in_set(rows, rows.tables.resources[resource].changed_by, effect):
            before = maximum_at(rows, row, resource)
            update_maximum(rows, row, resource)
            follow_maximum(rows, row, resource, before, fill)

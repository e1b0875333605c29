"""This module ends effects, and keeps the indexes of which rows have which effects.

An effect is running on an actor, its *holder*, while it has an instance there. That is indexed in
two ways. `rows.effects` has each row's set of effects, which is what a hit asks for. `rows.holders`
has each effect's set of rows, as one word for each group of rows, which is what a tick asks for.
`rows.holder_counts` lets a tick skip an effect that nobody has.

Effects that end together end one by one, in the order of their numbers.
"""

from tiptap_actors._kernel.arithmetic import bit
from tiptap_actors._kernel.constants import CHANGES, ENDS, FILL_UP, GROUP_BITS, GROUP_ROWS, NO_FILL
from tiptap_actors._kernel.effect_sets import first_running, flip_effect, is_in_set, next_running
from tiptap_actors._kernel.instances import clear_instance, instance_ticks
from tiptap_actors._kernel.maximums import adjust_level_to_maximum, maximum_at, update_maximum
from tiptap_actors._kernel.records import EffectRule, address
from tiptap_actors._kernel.rows import Rows


def index_effect(rows: Rows, row: int, effect: int, change: int) -> None:
    """Enter an effect in the indexes if `change` is 1, or strike it out if `change` is -1.

    This flips bits, so call it only when the effect really begins or ends.
    """
    flip_effect(rows, row, effect)
    rows.holders[effect * rows.groups + (row >> GROUP_BITS)] ^= bit(row & (GROUP_ROWS - 1))
    rows.holder_counts[effect] += change


def end_effect(rows: Rows, row: int, effect: int) -> None:
    """End all the instances of an effect that the row has, and take its bonuses away."""
    rule = address(rows.tables.effects[effect])
    clear_instance(rows, row, rule, 0)
    if rule.instances > 1:
        _clear_younger_instances(rows, row, rule)
    index_effect(rows, row, effect, -1)
    if rule.changes_maximums:
        update_maximums_for_effect(rows, row, effect, ENDS)


def _clear_younger_instances(rows: Rows, row: int, rule: EffectRule) -> None:
    for instance in range(1, rule.instances):
        clear_instance(rows, row, rule, instance)


def end_effects(rows: Rows, row: int, effect_set: int) -> None:
    """End those effects of a set that are running in the row."""
    effect = first_running(rows, row, effect_set)
    while effect >= 0:
        end_effect(rows, row, effect)
        effect = next_running(rows, row, effect_set, effect)


def settle_lost_stacks(rows: Rows, row: int, effect: int) -> bool:
    """End an effect if it has just lost its last instance, or else update its bonuses.

    Call this after taking stacks or instances away. Return whether the effect ended.
    """
    rule = address(rows.tables.effects[effect])
    if instance_ticks(rows, row, rule, 0) == 0:
        end_effect(rows, row, effect)
        return True
    if rule.changes_maximums:
        update_maximums_for_effect(rows, row, effect, CHANGES)
    return False


def update_maximums_for_effect(rows: Rows, row: int, effect: int, event: int) -> None:
    """Update the maximums that an effect changes, and move their levels to suit.

    `event` is BEGINS, CHANGES or ENDS. An effect CHANGES when it is applied again, or when it loses
    stacks or instances but goes on running. Call this after updating the effect's instances and
    the indexes, because the new maximums are worked out from those.

    The effect's `fill` says how the levels move; see `adjust_level_to_maximum`.

    - FILL_UP counts only as the effect begins. So the end of an effect that lowered a maximum does
      not raise the level. For a further application, `_fill_again` in `effects` does the refill.
    - FILL_SHARE counts only as the effect begins and ends.
    """
    fill = rows.tables.effects[effect].fill
    if event == CHANGES or (event == ENDS and fill == FILL_UP):
        fill = NO_FILL

    for resource in range(rows.totals.resources):
        if is_in_set(rows, rows.tables.resources[resource].changed_by, effect):
            # The column `maximums` still has the maximum from before the event.
            old_maximum = maximum_at(rows, row, resource)
            update_maximum(rows, row, resource)
            adjust_level_to_maximum(rows, row, resource, old_maximum, fill)

"""These calls change a level directly, ignoring layers, armour and protection.

While an actor is dead its levels are frozen, except those of resources that are kept. Emptying life
by any means is a death, and emptying any resource ends the effects that end with it. Each call
returns what really happened, and does nothing for a stale id.

Each call reads its resource's rule before its first branch. In a batch, that lets the compiler move
the read out of the loop. To spare a batch a branch, a drain, a spend or a refill does not skip a
frozen level. It multiplies its amount by `can_change`, which makes the amount 0.
"""

from tiptap_actors._kernel.arithmetic import amount_added, amount_taken, can_afford, loss_empties
from tiptap_actors._kernel.constants import LIFE, NO_EFFECTS
from tiptap_actors._kernel.deaths import die
from tiptap_actors._kernel.factors import multiply_healing
from tiptap_actors._kernel.holders import end_effects
from tiptap_actors._kernel.ids import find_row
from tiptap_actors._kernel.maximums import can_change, drop_spent_carries, maximum_at
from tiptap_actors._kernel.records import ResourceRule
from tiptap_actors._kernel.rows import Rows


def set_level(rows: Rows, actor: int, resource: int, level: int) -> bool:
    """Set a level, even above its maximum. Return False if it is frozen, or the id is stale."""
    rule = rows.tables.resources[resource]
    row = find_row(rows, actor)
    if row < 0 or not can_change(rows, row, rule):
        return False

    cell = rows.cell(resource, row)
    ends_effects = rule.ends != NO_EFFECTS and level == 0 and rows.levels[cell] != 0
    rows.levels[cell] = level
    drop_spent_carries(rows, row, resource)
    if resource == LIFE and level == 0:
        die(rows, row)
    if ends_effects:
        end_effects(rows, row, rule.ends)
    return True


def kill(rows: Rows, actor: int) -> bool:
    """Empty an actor's life. Return whether it was alive."""
    return set_level(rows, actor, LIFE, 0)


def is_plain_use(rows: Rows, resource: int) -> bool:
    """Return whether a drain or a spend of this resource does nothing but lower the level.

    If so, a batch passes `plain` as the literal True, and the compiler drops all the rest.
    """
    return resource != LIFE and not rows.tables.resources[resource].reacts_to_use


def drain(rows: Rows, actor: int, resource: int, amount: int) -> int:
    """Take up to `amount` from a level, and return what was taken."""
    return drain_by_rule(rows, actor, resource, False, amount)


def drain_by_rule(rows: Rows, actor: int, resource: int, plain: bool, amount: int) -> int:
    """Do as `drain` does. `plain` may be True only if `is_plain_use` is."""
    rule = rows.tables.resources[resource]
    row = find_row(rows, actor)
    if row < 0:
        return 0
    allowed_amount = amount * can_change(rows, row, rule)
    return _lower_level(rows, row, resource, rule, plain, allowed_amount)


def spend(rows: Rows, actor: int, resource: int, amount: int) -> bool:
    """Take all of `amount` from a level and return True, or take nothing and return False."""
    return spend_by_rule(rows, actor, resource, False, amount)


def spend_by_rule(rows: Rows, actor: int, resource: int, plain: bool, amount: int) -> bool:
    """Do as `spend` does. `plain` may be True only if `is_plain_use` is."""
    rule = rows.tables.resources[resource]
    row = find_row(rows, actor)
    if row < 0:
        return False
    level = rows.levels[rows.cell(resource, row)]
    can_pay = can_afford(level, amount) & can_change(rows, row, rule)
    _lower_level(rows, row, resource, rule, plain, amount * can_pay)
    return can_pay


def _lower_level(
    rows: Rows, row: int, resource: int, rule: ResourceRule, plain: bool, amount: int
) -> int:
    """Take up to `amount` from a level, with all that follows from that. Return what was taken."""
    cell = rows.cell(resource, row)
    level = rows.levels[cell]
    loss = amount_taken(level, amount)
    rows.levels[cell] = level - loss
    if plain:
        return loss

    if resource == LIFE and loss_empties(level, loss):
        die(rows, row)
    if rule.reacts_to_use and loss != 0:
        _react_to_use(rows, row, resource)
    return loss


def _react_to_use(rows: Rows, row: int, resource: int) -> None:
    """Drop carries, restart the regen delay and end effects, after a level was drained or spent."""
    drop_spent_carries(rows, row, resource)

    delay = rows.bounds_at(row, resource).delay_after_use
    delay_slot = rows.tables.resources[resource].delay_slot
    if delay >= 0 and delay_slot >= 0:
        rows.delays[rows.cell(delay_slot, row)] = delay

    ended_when_empty = rows.tables.resources[resource].ends
    if ended_when_empty != NO_EFFECTS and rows.levels[rows.cell(resource, row)] == 0:
        end_effects(rows, row, ended_when_empty)


def refill(rows: Rows, actor: int, resource: int, amount: int, ceiling: int) -> int:
    """Add up to `amount` to a level, as far as a ceiling, and return what was added.

    A ceiling of NONE is the actor's maximum. Any other may be above or below the maximum. If the
    resource is life, the actor's effects may multiply the amount first.
    """
    rule = rows.tables.resources[resource]
    row = find_row(rows, actor)
    if row < 0:
        return 0
    if rule.is_healed:
        amount = multiply_healing(rows, row, amount)
    return raise_level(rows, row, resource, rule, amount, ceiling)


def raise_level(
    rows: Rows, row: int, resource: int, rule: ResourceRule, amount: int, ceiling: int
) -> int:
    """Do as `refill` does for a row, but with an amount that no effect multiplies.

    `_fill_again`, in `effects`, calls this directly, so that `healed` does not multiply a bonus.
    """
    if ceiling < 0:
        ceiling = maximum_at(rows, row, resource)
    cell = rows.cell(resource, row)
    # The mask changes no valid ceiling, and guards against an array that another thread changed.
    # `refill_each` cannot mask the ceiling itself, because that would turn NONE into the limit.
    possible_gain = amount_added(rows.levels[cell], amount, ceiling & rows.limit)
    gain = possible_gain * can_change(rows, row, rule)
    rows.levels[cell] += gain
    drop_spent_carries(rows, row, resource)
    return gain

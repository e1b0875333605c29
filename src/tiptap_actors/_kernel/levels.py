"""These calls change a level directly, ignoring layers and protection.

Levels are frozen while an actor is down, except those that are kept. Emptying life by any
means is a death, and emptying any resource ends the effects that end with it. Each call
gives what really moved.
"""

from tiptap_actors._kernel.arithmetic import added, affordable, emptied, taken
from tiptap_actors._kernel.constants import LIFE, NO_EFFECTS
from tiptap_actors._kernel.deaths import die
from tiptap_actors._kernel.factors import healed
from tiptap_actors._kernel.holders import end_effects
from tiptap_actors._kernel.ids import find
from tiptap_actors._kernel.maximums import can_change, drop_spent_carries, maximum_at
from tiptap_actors._kernel.records import ResourceRule
from tiptap_actors._kernel.rows import Rows

# Each call reads its resource's rule before it branches, so that a batch reads it only once.


def set_level(rows: Rows, actor: int, resource: int, level: int) -> bool:
    rule, row = rows.tables.resources[resource], find(rows, actor)
    if row < 0 or not can_change(rows, row, rule):
        return False
    empties = rule.ends != NO_EFFECTS and level == 0 and rows.levels[rows.cell(resource, row)] != 0
    rows.levels[rows.cell(resource, row)] = level
    drop_spent_carries(rows, row, resource)
    if resource == LIFE and level == 0:
        die(rows, row)
    if empties:
        end_effects(rows, row, rule.ends)
    return True


def kill(rows: Rows, actor: int) -> bool:
    return set_level(rows, actor, LIFE, 0)


def is_plain_use(rows: Rows, resource: int) -> bool:
    """Whether a drain or a spend only lowers the level.

    A batch then gives `plain` as a literal, and the compiler drops all that it rules out.
    """
    return resource != LIFE and not rows.tables.resources[resource].reacts_to_use


def drain(rows: Rows, actor: int, resource: int, amount: int) -> int:
    return drain_by_rule(rows, actor, resource, False, amount)


def drain_by_rule(rows: Rows, actor: int, resource: int, plain: bool, amount: int) -> int:
    rule, row = rows.tables.resources[resource], find(rows, actor)
    if row < 0:
        return 0
    return _use(rows, row, resource, rule, plain, amount * can_change(rows, row, rule))


def spend(rows: Rows, actor: int, resource: int, amount: int) -> bool:
    return spend_by_rule(rows, actor, resource, False, amount)


def spend_by_rule(rows: Rows, actor: int, resource: int, plain: bool, amount: int) -> bool:
    rule, row = rows.tables.resources[resource], find(rows, actor)
    if row < 0:
        return False
    paid = affordable(rows.levels[rows.cell(resource, row)], amount) & can_change(rows, row, rule)
    _use(rows, row, resource, rule, plain, amount * paid)
    return paid


def _use(rows: Rows, row: int, resource: int, rule: ResourceRule, plain: bool, amount: int) -> int:
    cell = rows.cell(resource, row)
    level = rows.levels[cell]
    loss = taken(level, amount)
    rows.levels[cell] = level - loss
    if plain:
        return loss
    if resource == LIFE and emptied(level, loss):
        die(rows, row)
    if rule.reacts_to_use and loss != 0:
        _after_use(rows, row, resource)
    return loss


def _after_use(rows: Rows, row: int, resource: int) -> None:
    drop_spent_carries(rows, row, resource)
    delay = rows.bounds_at(row, resource).delay_after_use
    slot = rows.tables.resources[resource].delay_slot
    if delay >= 0 and slot >= 0:
        rows.delays[rows.cell(slot, row)] = delay
    ends = rows.tables.resources[resource].ends
    if ends != NO_EFFECTS and rows.levels[rows.cell(resource, row)] == 0:
        end_effects(rows, row, ends)


def refill(rows: Rows, actor: int, resource: int, amount: int, ceiling: int) -> int:
    """A ceiling of NONE is the actor's maximum."""
    rule, row = rows.tables.resources[resource], find(rows, actor)
    if row < 0:
        return 0
    if rule.is_healed:
        amount = healed(rows, row, amount)
    return raise_level(rows, row, resource, rule, amount, ceiling)


def raise_level(
    rows: Rows, row: int, resource: int, rule: ResourceRule, amount: int, ceiling: int
) -> int:
    """A refill that no effect multiplies."""
    if ceiling < 0:
        ceiling = maximum_at(rows, row, resource)
    cell = rows.cell(resource, row)
    gain = added(rows.levels[cell], amount, ceiling & rows.limit) * can_change(rows, row, rule)
    rows.levels[cell] += gain
    drop_spent_carries(rows, row, resource)
    return gain

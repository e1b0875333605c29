"""An effect runs on an actor as one or more instances. This module reads and moves their cells.

Most effects allow one instance. One that allows several, such as a poison for each attacker, has
that many neighbouring slots in each of its columns. An instance has ticks left and, where the rule
needs them, stacks, an amount, a source and a pulse.

The running instances come first, from the oldest. Every cell of the others is 0, so an instance is
running exactly if it has ticks left.
"""

from tiptap_actors._kernel.constants import WORLD
from tiptap_actors._kernel.records import EffectRule
from tiptap_actors._kernel.remainders import has_remainders, instance_remainder, put_remainder
from tiptap_actors._kernel.rows import Rows


def instance_ticks(rows: Rows, row: int, rule: EffectRule, instance: int) -> int:
    """Return the ticks that an instance has left: `rows.limit` for forever, 0 if not running."""
    return rows.effect_ticks[rows.cell(rule.ticks_slot + instance, row)]


def instance_stacks(rows: Rows, row: int, rule: EffectRule, instance: int) -> int:
    """Return an instance's stacks. A running instance of an effect that cannot stack has one."""
    if rule.stack_slot >= 0:
        return rows.stacks[rows.cell(rule.stack_slot + instance, row)]
    return 1 if instance_ticks(rows, row, rule, instance) else 0


def instance_amount(rows: Rows, row: int, rule: EffectRule, instance: int) -> int:
    """Return the amount of one of an instance's stacks, or 0 if the effect has no amounts."""
    return rows.amounts[rows.cell(rule.amount_slot + instance, row)] if rule.amount_slot >= 0 else 0


def instance_total(rows: Rows, row: int, rule: EffectRule, instance: int) -> int:
    """Return the sum of the amounts of all the instance's stacks."""
    stacks = instance_stacks(rows, row, rule, instance)
    remainder = instance_remainder(rows, row, rule, instance)
    return instance_amount(rows, row, rule, instance) * stacks + remainder


def instance_source(rows: Rows, row: int, rule: EffectRule, instance: int) -> int:
    """Return the id of whoever applied an instance, or WORLD if the effect does not keep that."""
    if rule.source_slot < 0:
        return WORLD
    return rows.sources[rows.cell(rule.source_slot + instance, row)]


def count_instances(rows: Rows, row: int, rule: EffectRule) -> int:
    """Return how many instances of the effect are running in the row."""
    count = 0
    while count < rule.instances and instance_ticks(rows, row, rule, count) != 0:
        count += 1
    return count


def remaining_at(rows: Rows, row: int, rule: EffectRule) -> int:
    """Return the most ticks that any instance of the effect has left in the row.

    This is what `Roster.remaining` reports. It is `rows.limit` for forever, and 0 if the effect is
    not running.
    """
    # Every rule allows at least one instance, so the first is read before the loop.
    longest = instance_ticks(rows, row, rule, 0)
    instance = 1
    while instance < rule.instances:
        longest = max(longest, instance_ticks(rows, row, rule, instance))
        instance += 1
    return longest


def stacks_at(rows: Rows, row: int, rule: EffectRule) -> int:
    """Return the stacks of all the effect's instances in the row."""
    total = instance_stacks(rows, row, rule, 0)
    instance = 1
    while instance < rule.instances:
        total += instance_stacks(rows, row, rule, instance)
        instance += 1
    return total


def clear_instance(rows: Rows, row: int, rule: EffectRule, instance: int) -> None:
    """Set every cell of one instance to 0. This leaves the indexes in `holders` as they are."""
    rows.effect_ticks[rows.cell(rule.ticks_slot + instance, row)] = 0
    if rule.stack_slot >= 0:
        rows.stacks[rows.cell(rule.stack_slot + instance, row)] = 0
        if has_remainders(rows) and rule.remainder_slot >= 0:
            put_remainder(rows, rule.remainder_slot + instance, row, 0)
    if rule.amount_slot >= 0:
        rows.amounts[rows.cell(rule.amount_slot + instance, row)] = 0
    if rule.source_slot >= 0:
        rows.sources[rows.cell(rule.source_slot + instance, row)] = WORLD
    if rule.pulse_slot >= 0:
        cell = rows.cell(rule.pulse_slot + instance, row)
        rows.pulse_waits[cell] = 0
        rows.pulse_teams[cell] = 0


def drop_instance(rows: Rows, row: int, rule: EffectRule, instance: int) -> None:
    """Take a running instance away, and move the younger ones up to close the gap."""
    # The `max` keeps this in range even if another thread has just ended the effect.
    last = max(count_instances(rows, row, rule) - 1, instance)

    # Each instance takes the cells of the next. Those are one slot, or `capacity` cells, further.
    for older in range(instance, last):
        cell = rows.cell(rule.ticks_slot + older, row)
        rows.effect_ticks[cell] = rows.effect_ticks[cell + rows.capacity]
        cell = rows.cell(rule.source_slot + older, row)  # several instances always have sources
        rows.sources[cell] = rows.sources[cell + rows.capacity]
        if rule.stack_slot >= 0:
            cell = rows.cell(rule.stack_slot + older, row)
            rows.stacks[cell] = rows.stacks[cell + rows.capacity]
        if rule.remainder_slot >= 0:
            remainder = instance_remainder(rows, row, rule, older + 1)
            put_remainder(rows, rule.remainder_slot + older, row, remainder)
        if rule.amount_slot >= 0:
            cell = rows.cell(rule.amount_slot + older, row)
            rows.amounts[cell] = rows.amounts[cell + rows.capacity]
        if rule.pulse_slot >= 0:
            cell = rows.cell(rule.pulse_slot + older, row)
            rows.pulse_waits[cell] = rows.pulse_waits[cell + rows.capacity]
            rows.pulse_teams[cell] = rows.pulse_teams[cell + rows.capacity]

    clear_instance(rows, row, rule, last)


def make_room_for_instance(rows: Rows, row: int, rule: EffectRule) -> int:
    """Return the number that a new instance should have.

    If all are running, this first drops the one with the least time left, or the oldest of equals.
    """
    count = count_instances(rows, row, rule)
    if count < rule.instances:
        return count

    shortest = 0
    for instance in range(1, count):
        if instance_ticks(rows, row, rule, instance) < instance_ticks(rows, row, rule, shortest):
            shortest = instance
    drop_instance(rows, row, rule, shortest)
    return count - 1

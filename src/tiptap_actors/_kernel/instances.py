"""An effect runs on an actor as one or more instances. This module reads and moves their cells.

An instance has ticks left and, where the rule needs them, stacks, an amount, a source and a pulse.
The running instances come first, from the oldest. Every cell of the others is 0.
"""

from tiptap_actors._kernel.constants import WORLD
from tiptap_actors._kernel.records import EffectRule
from tiptap_actors._kernel.remainders import has_remainders, instance_remainder, put_remainder
from tiptap_actors._kernel.rows import Rows


def instance_ticks(rows: Rows, row: int, rule: EffectRule, instance: int) -> int:
    return rows.effect_ticks[rows.cell(rule.ticks_slot + instance, row)]


def instance_stacks(rows: Rows, row: int, rule: EffectRule, instance: int) -> int:
    if rule.stack_slot >= 0:
        return rows.stacks[rows.cell(rule.stack_slot + instance, row)]
    return 1 if instance_ticks(rows, row, rule, instance) else 0


def instance_amount(rows: Rows, row: int, rule: EffectRule, instance: int) -> int:
    return rows.amounts[rows.cell(rule.amount_slot + instance, row)] if rule.amount_slot >= 0 else 0


def instance_total(rows: Rows, row: int, rule: EffectRule, instance: int) -> int:
    """Return the sum of the amounts of all the instance's stacks."""
    stacks = instance_stacks(rows, row, rule, instance)
    remainder = instance_remainder(rows, row, rule, instance)
    return instance_amount(rows, row, rule, instance) * stacks + remainder


def instance_source(rows: Rows, row: int, rule: EffectRule, instance: int) -> int:
    if rule.source_slot < 0:
        return WORLD
    return rows.sources[rows.cell(rule.source_slot + instance, row)]


def count_instances(rows: Rows, row: int, rule: EffectRule) -> int:
    count = 0
    while count < rule.instances and instance_ticks(rows, row, rule, count) != 0:
        count += 1
    return count


def remaining_at(rows: Rows, row: int, rule: EffectRule) -> int:
    longest, instance = instance_ticks(rows, row, rule, 0), 1
    while instance < rule.instances:
        longest = max(longest, instance_ticks(rows, row, rule, instance))
        instance += 1
    return longest


def stacks_at(rows: Rows, row: int, rule: EffectRule) -> int:
    total, instance = instance_stacks(rows, row, rule, 0), 1
    while instance < rule.instances:
        total += instance_stacks(rows, row, rule, instance)
        instance += 1
    return total


def clear_instance(rows: Rows, row: int, rule: EffectRule, instance: int) -> None:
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
        rows.pulse_waits[cell] = rows.pulse_teams[cell] = 0


def drop_instance(rows: Rows, row: int, rule: EffectRule, instance: int) -> None:
    """Clears a running instance, and moves the younger ones up to close the gap."""
    last = max(count_instances(rows, row, rule) - 1, instance)  # in range, whatever a thread did
    for older in range(instance, last):
        cell = rows.cell(rule.ticks_slot + older, row)
        rows.effect_ticks[cell] = rows.effect_ticks[cell + rows.capacity]
        cell = rows.cell(rule.source_slot + older, row)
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


def free_instance(rows: Rows, row: int, rule: EffectRule) -> int:
    """The place for a new instance. If all are taken, the oldest with least time left goes."""
    count = count_instances(rows, row, rule)
    if count < rule.instances:
        return count
    shortest = 0
    for instance in range(1, count):
        if instance_ticks(rows, row, rule, instance) < instance_ticks(rows, row, rule, shortest):
            shortest = instance
    drop_instance(rows, row, rule, shortest)
    return count - 1

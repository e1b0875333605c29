"""This module adds stacks to a running instance, and takes them away.

Stacks may have different amounts, and an instance keeps their exact total. Taking `k` of `n` stacks
away takes `total * k // n` of it. Stacks that are all alike need none of that arithmetic.
"""

from tiptap_actors._kernel.arithmetic import quotient
from tiptap_actors._kernel.instances import instance_amount, instance_stacks, instance_total
from tiptap_actors._kernel.records import EffectRule
from tiptap_actors._kernel.remainders import instance_remainder, put_remainder
from tiptap_actors._kernel.rows import Rows


def add_stacks(
    rows: Rows, row: int, rule: EffectRule, instance: int, new_stacks: int, amount: int
) -> None:
    """Add up to `max_stacks` stacks of one amount. At the limit, they push old ones out."""
    stacks = min(instance_stacks(rows, row, rule, instance) + new_stacks, rule.max_stacks)
    is_alike = amount == instance_amount(rows, row, rule, instance)
    if not is_alike or instance_remainder(rows, row, rule, instance) != 0:
        kept = _total_kept(rows, row, rule, instance, stacks - new_stacks, amount)
        _put_total(rows, row, rule, instance, stacks, kept + amount * new_stacks)
    rows.stacks[rows.cell(rule.stack_slot + instance, row)] = stacks


def take_stacks(rows: Rows, row: int, rule: EffectRule, instance: int, lost: int) -> None:
    """Take some of an instance's stacks away, but not all of them."""
    had = instance_stacks(rows, row, rule, instance)
    if instance_remainder(rows, row, rule, instance) != 0:
        total = instance_total(rows, row, rule, instance)
        total -= quotient(total * lost, had, False)
        _put_total(rows, row, rule, instance, had - lost, total)
    rows.stacks[rows.cell(rule.stack_slot + instance, row)] = had - lost


def _total_kept(
    rows: Rows, row: int, rule: EffectRule, instance: int, kept_stacks: int, new_amount: int
) -> int:
    """Return the total of the stacks that stay, as new ones push the others out.

    Weaker stacks round up what they push out, or the last points of a strong one would never go.
    """
    had = instance_stacks(rows, row, rule, instance)
    total = instance_total(rows, row, rule, instance)
    is_weaker = new_amount * had < total
    return total - quotient(total * (had - kept_stacks), had, is_weaker)


def _put_total(
    rows: Rows, row: int, rule: EffectRule, instance: int, stacks: int, total: int
) -> None:
    """Store a total as the amount and the remainder that it has with so many stacks."""
    amount = quotient(total, stacks, False)
    rows.amounts[rows.cell(rule.amount_slot + instance, row)] = amount
    put_remainder(rows, rule.remainder_slot + instance, row, total - amount * stacks)

"""This module adds stacks to a running instance, and takes them away.

Stacks may have different amounts. An instance keeps only their exact total (see `remainders`), so
taking `k` of `n` stacks away takes `total * k // n` of it. Stacks that are all alike need none of
that arithmetic: only their number changes.

All of an instance's stacks share its time. `_expire`, in `pulses`, decides how many of them end
when that time runs out.
"""

from tiptap_actors._kernel.arithmetic import divide
from tiptap_actors._kernel.instances import instance_amount, instance_stacks, instance_total
from tiptap_actors._kernel.records import EffectRule
from tiptap_actors._kernel.remainders import instance_remainder, put_remainder
from tiptap_actors._kernel.rows import Rows


def add_stacks(
    rows: Rows, row: int, rule: EffectRule, instance: int, new_stacks: int, amount: int
) -> None:
    """Add stacks of one amount, at most `max_stacks` of them. At that limit, old ones make way."""
    stacks = min(instance_stacks(rows, row, rule, instance) + new_stacks, rule.max_stacks)
    is_alike = amount == instance_amount(rows, row, rule, instance)
    if not is_alike or instance_remainder(rows, row, rule, instance) != 0:
        kept_total = _total_kept(rows, row, rule, instance, stacks - new_stacks, amount)
        _put_total(rows, row, rule, instance, stacks, kept_total + amount * new_stacks)
    rows.stacks[rows.cell(rule.stack_slot + instance, row)] = stacks


def take_stacks(rows: Rows, row: int, rule: EffectRule, instance: int, lost_stacks: int) -> None:
    """Take some of an instance's stacks away, but not all of them."""
    old_stacks = instance_stacks(rows, row, rule, instance)
    if instance_remainder(rows, row, rule, instance) != 0:
        total = instance_total(rows, row, rule, instance)
        total -= divide(total * lost_stacks, old_stacks, False)
        _put_total(rows, row, rule, instance, old_stacks - lost_stacks, total)
    rows.stacks[rows.cell(rule.stack_slot + instance, row)] = old_stacks - lost_stacks


def _total_kept(
    rows: Rows, row: int, rule: EffectRule, instance: int, kept_stacks: int, new_amount: int
) -> int:
    """Return the total of the stacks that stay, as new ones push the others out.

    If the new stacks are weaker than the mean, what they push out is rounded up. Otherwise the last
    points of one strong stack would never go.
    """
    old_stacks = instance_stacks(rows, row, rule, instance)
    total = instance_total(rows, row, rule, instance)
    is_weaker = new_amount * old_stacks < total
    return total - divide(total * (old_stacks - kept_stacks), old_stacks, is_weaker)


def _put_total(
    rows: Rows, row: int, rule: EffectRule, instance: int, stacks: int, total: int
) -> None:
    """Store a total as the amount and the remainder that it has with so many stacks."""
    amount = divide(total, stacks, False)
    rows.amounts[rows.cell(rule.amount_slot + instance, row)] = amount
    put_remainder(rows, rule.remainder_slot + instance, row, total - amount * stacks)

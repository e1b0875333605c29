"""The amounts of an instance's stacks have an exact total: `amount * stacks + remainder`.

Stacks of 5, 2, 1 and 1 are stored as 4 stacks with an amount of 2 and a remainder of 1. The
remainder is always below the number of stacks, so it fits in a byte.

It is 0 unless stacks of different amounts have met, which in most games they never do. So
`rows.remainder_count` counts the cells that are not 0. While there are none, nothing reads the
column, and snapshots leave it out.
"""

from tiptap_actors._kernel.records import EffectRule
from tiptap_actors._kernel.rows import Rows


def has_remainders(rows: Rows) -> bool:
    """Return whether any instance in the whole roster has a remainder."""
    return rows.totals.remainders != 0 and rows.remainder_count[0] != 0


def instance_remainder(rows: Rows, row: int, rule: EffectRule, instance: int) -> int:
    if has_remainders(rows) and rule.remainder_slot >= 0:
        return rows.remainders[rows.cell(rule.remainder_slot + instance, row)]
    return 0


def put_remainder(rows: Rows, slot: int, row: int, remainder: int) -> None:
    """Write one remainder, and keep `remainder_count` up to date."""
    cell = rows.cell(slot, row)
    old = rows.remainders[cell]
    if remainder != old:
        rows.remainders[cell] = remainder
        rows.remainder_count[0] += min(remainder, 1) - min(old, 1)  # a cell counts unless it is 0
        rows.edits += 1


def clear_remainders(rows: Rows, row: int) -> None:
    if has_remainders(rows):
        for slot in range(rows.totals.remainders):
            put_remainder(rows, slot, row, 0)


def count_remainders(rows: Rows, start: int, stop: int) -> None:
    """Add to `remainder_count` for a range of rows whose cells have been written directly."""
    for slot in range(rows.totals.remainders):
        count = 0
        for cell in range(rows.cell(slot, start), rows.cell(slot, stop)):
            count += rows.remainders[cell] != 0
        rows.remainder_count[0] += count

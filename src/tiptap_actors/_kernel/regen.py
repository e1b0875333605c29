"""Regen and decay move a living actor's level towards its maximum, a little in each tick.

Regen raises a level that is below the maximum, unless a delay is running. Decay lowers one that is
above it. The two are one piece of code with a *direction*, and each has a `RegenRule`.

Either moves the level by its *rate* once in each *period*. It is due when `rows.elapsed` is a
multiple of the period. A rule file's `every_ticks` gives a period and a whole rate. Its `rate`
gives a period of 1 and a rate that may have a fraction, which is stored in three numbers:

    amount + numerator / (numerator + complement)

The fraction gathers in the actor's own *carry* until it makes a whole point. For 2/5 of a point a
tick, the numerator is 2 and the complement 3. The carry goes 0, 2, 4, 1, 3, 0, and a point is paid
each time that it falls. Comparing the carry with the complement, before adding to it, keeps every
number within a value's bits, so the compiler can vectorise the loop at that width.

Where kinds differ, each row has a copy of its kind's rate in the column `kind_rates`, because a
loop that looked kinds up could not be vectorised. `update_kind_columns` fills the copy in.

A *delay* is a countdown, in the column `delays`, that stops one resource's regen until it is 0.
`hits` restarts it after a hit, or else `levels` does after a drain or a spend. `ticks` counts it
down before regen runs, so a delay of 3 stops regen for two ticks, and a delay of 1 for none.
A snapshot is refused if it has a longer delay than the rules allow; see `roster.saves.validation`.

`roster.saves.fast_forward` works out many ticks of regen and decay at once, without this module.
A change to the rules here must be made there too.
"""

from tiptap_actors._arrays import Cells
from tiptap_actors._kernel.arithmetic import amount_taken, excess
from tiptap_actors._kernel.constants import (
    DECAY,
    DIRECTIONS,
    NARROW_CARRY,
    NARROW_LIMIT,
    NO_CARRY,
    RATE_AMOUNT,
    RATE_COMPLEMENT,
    RATE_NUMERATOR,
    REGEN,
    WIDE_CARRY,
)
from tiptap_actors._kernel.rows import Rows


def has_wide_carries(rows: Rows) -> bool:
    """Return whether carries have 32 bits, and so are read through `rows.wide_carries`."""
    # The limit is a constant in each compiled copy, so under 16-bit rules this costs nothing.
    return rows.limit > NARROW_LIMIT and rows.totals.has_wide_carries != 0


def put_carry(rows: Rows, cell: int, is_wide: bool, carry: int) -> None:
    """Write a carry. `is_wide` is what `has_wide_carries` returns."""
    if is_wide:
        rows.wide_carries[cell] = carry
    else:
        rows.carries[cell] = carry


def update_rates(rows: Rows, row: int) -> None:
    """Copy the rates of the row's kind into the row."""
    for slot in range(rows.totals.kind_rates):
        number = rows.tables.kind_rates[rows.kind_at(row) * rows.totals.kind_rates + slot]
        rows.kind_rates[rows.cell(slot, row)] = number


def run_regen_and_decay(rows: Rows, start: int, stop: int) -> None:
    """Run one tick of every resource's regen and decay, on a range of rows."""
    for resource in range(rows.totals.resources):
        # The direction is a literal, so that each direction is compiled to loops of its own.
        _run_regen_rule(rows, resource, REGEN, start, stop)
        _run_regen_rule(rows, resource, DECAY, start, stop)


def _run_regen_rule(rows: Rows, resource: int, direction: int, start: int, stop: int) -> None:
    """Run one resource's regen or decay, in one pass over the rows for each period that is due."""
    rule = rows.tables.regen_rules[resource * DIRECTIONS + direction]
    for index in range(rule.periods_start, rule.periods_stop):
        period = rows.tables.periods[index]
        if period != 1 and rows.elapsed[0] % period != 0:  # the first test spares a division
            continue

        # These calls differ only in three literals: `by_kind`, `carry_width` and
        # `may_have_maximums`. Each is compiled to a loop that has only the work that it needs.
        by_kind = rule.rate_slot >= 0
        has_carry = rule.carry_slot >= 0
        is_wide = has_carry and has_wide_carries(rows)
        if is_wide and by_kind:
            _move_levels(rows, resource, direction, period, True, WIDE_CARRY, True, start, stop)
        elif is_wide:
            _move_levels(rows, resource, direction, period, False, WIDE_CARRY, True, start, stop)
        elif by_kind and has_carry:
            _move_levels(rows, resource, direction, period, True, NARROW_CARRY, True, start, stop)
        elif by_kind:
            _move_levels(rows, resource, direction, period, True, NO_CARRY, True, start, stop)
        elif has_carry:
            _move_levels(rows, resource, direction, period, False, NARROW_CARRY, True, start, stop)
        elif rows.tables.resources[resource].maximum_slot >= 0:
            _move_levels(rows, resource, direction, period, False, NO_CARRY, True, start, stop)
        else:
            _move_levels(rows, resource, direction, period, False, NO_CARRY, False, start, stop)


def _move_levels(
    rows: Rows,
    resource: int,
    direction: int,
    period: int,
    by_kind: bool,
    carry_width: int,
    may_have_maximums: bool,
    start: int,
    stop: int,
) -> None:
    """Move one resource's level by its rate, in each of a range of rows that has this period.

    `by_kind` says to read each row's own copy of the rate. `carry_width` is NO_CARRY, NARROW_CARRY
    or WIDE_CARRY. `may_have_maximums` is False only if the resource has no column of maximums.

    The loop must have no branch that depends on the row, or it could not be vectorised. So a
    condition is a number, 0 or 1, that is multiplied in. And where the rules lack a column, the
    loop reads another column in its place, and a mask of 0 discards what it read.
    """
    resource_rule = rows.tables.resources[resource]
    regen_rule = rows.tables.regen_rules[resource * DIRECTIONS + direction]
    levels = rows.levels
    first_level = rows.cell(resource, 0)
    has_carry = carry_width != NO_CARRY
    first_carry = rows.cell(regen_rule.carry_slot, 0)

    has_delays = resource_rule.delay_slot >= 0
    delay_mask = rows.limit * has_delays
    delays: Cells = rows.delays if has_delays else levels
    first_delay = rows.cell(max(resource_rule.delay_slot, 0), 0)

    # A resource that has regen or decay, and no column of maximums, has one maximum for all kinds.
    has_maximums = may_have_maximums and resource_rule.maximum_slot >= 0
    maximum_mask = rows.limit * has_maximums
    maximums: Cells = rows.maximums if has_maximums else levels
    first_maximum = rows.cell(max(resource_rule.maximum_slot, 0), 0)
    shared_maximum = 0 if has_maximums else rows.tables.bounds[resource * rows.totals.kinds].maximum

    period_mask = rows.limit * (regen_rule.period_slot >= 0)
    first_period = rows.cell(regen_rule.period_slot if period_mask else regen_rule.rate_slot, 0)

    amount = regen_rule.amount
    numerator = regen_rule.numerator
    complement = regen_rule.complement

    for row in range(start, stop):
        level = levels[first_level + row]
        maximum = maximums[first_maximum + row] & maximum_mask | shared_maximum

        # The rule applies to a living actor with this period, unless a delay holds its regen back.
        applies = levels[row] != 0
        if direction == REGEN:
            delay = delays[first_delay + row] & delay_mask
            applies &= delay == 0
        if by_kind:
            period_differs = (rows.kind_rates[first_period + row] ^ period) & period_mask
            applies &= period_differs == 0
            amount = rows.kind_rates[rows.cell(regen_rule.rate_slot + RATE_AMOUNT, row)]
        if by_kind and has_carry:
            numerator = rows.kind_rates[rows.cell(regen_rule.rate_slot + RATE_NUMERATOR, row)]
            complement = rows.kind_rates[rows.cell(regen_rule.rate_slot + RATE_COMPLEMENT, row)]

        # The level moves by the amount and any point that the carry pays, as far as the maximum.
        gap = excess(maximum, level) if direction == REGEN else excess(level, maximum)
        if carry_width == WIDE_CARRY:
            carry = rows.wide_carries[first_carry + row]
        else:
            carry = rows.carries[first_carry + row] if has_carry else 0
        pays_point = has_carry & (carry >= complement)
        step = amount_taken(gap, (amount + pays_point) * applies)

        # A level that has reached its maximum keeps no carry, so that it cannot save up points.
        if has_carry:
            carry_change = -complement if pays_point else numerator
            has_gap_left = step != gap
            carry = (carry + carry_change * applies) * has_gap_left
            put_carry(rows, first_carry + row, carry_width == WIDE_CARRY, carry)
        levels[first_level + row] = level + step if direction == REGEN else level - step

"""Regen and decay, together called drift, move a living actor's level towards its maximum.

Regen raises a level that is below, unless a delay is running. Decay lowers one that is above. A
step is due when `elapsed` is a multiple of its period. A rate is due every tick, and gathers its
fractions in the actor's own carry.

A drift's *pace* is `amount + numerator / (numerator + complement)` once a period. Comparing the
carry with the complement, before adding, keeps every number within a value's bits, so the loop
vectorises at that width. Where kinds differ, each row has a copy of its kind's pace in the columns
`paces`, since a loop that looked up kinds could not be vectorised. `follow_kind` fills them in.
"""

from tiptap_actors._arrays import Cells
from tiptap_actors._kernel.arithmetic import excess, taken
from tiptap_actors._kernel.constants import (
    DECAY,
    DIRECTIONS,
    NARROW_CARRY,
    NARROW_LIMIT,
    NO_CARRY,
    PACE_AMOUNT,
    PACE_COMPLEMENT,
    PACE_NUMERATOR,
    REGEN,
    WIDE_CARRY,
)
from tiptap_actors._kernel.rows import Rows


def has_wide_carries(rows: Rows) -> bool:
    """Return whether carries have 32 bits. The first test is free, and spares 16-bit rules."""
    return rows.limit > NARROW_LIMIT and rows.totals.has_wide_carries != 0


def put_carry(rows: Rows, cell: int, is_wide: bool, carry: int) -> None:
    if is_wide:
        rows.wide_carries[cell] = carry
    else:
        rows.carries[cell] = carry


def update_paces(rows: Rows, row: int) -> None:
    for slot in range(rows.totals.paces):
        pace = rows.tables.paces[rows.kind_at(row) * rows.totals.paces + slot]
        rows.paces[rows.cell(slot, row)] = pace


def drift_levels(rows: Rows, start: int, stop: int) -> None:
    for resource in range(rows.totals.resources):
        # Each literal, here and below, gets loops of its own from the compiler.
        _drift(rows, resource, REGEN, start, stop)
        _drift(rows, resource, DECAY, start, stop)


def _drift(rows: Rows, resource: int, direction: int, start: int, stop: int) -> None:
    drift = rows.tables.drifts[resource * DIRECTIONS + direction]
    for at in range(drift.periods_start, drift.periods_stop):
        period = rows.tables.periods[at]
        if period != 1 and rows.elapsed[0] % period != 0:
            continue
        by_kind, has_carry = drift.pace_slot >= 0, drift.carry_slot >= 0
        if has_carry and has_wide_carries(rows):
            if by_kind:
                _drift_rows(rows, resource, direction, period, True, WIDE_CARRY, True, start, stop)
            else:
                _drift_rows(rows, resource, direction, period, False, WIDE_CARRY, True, start, stop)
        elif by_kind and has_carry:
            _drift_rows(rows, resource, direction, period, True, NARROW_CARRY, True, start, stop)
        elif by_kind:
            _drift_rows(rows, resource, direction, period, True, NO_CARRY, True, start, stop)
        elif has_carry:
            _drift_rows(rows, resource, direction, period, False, NARROW_CARRY, True, start, stop)
        elif rows.tables.resources[resource].maximum_slot >= 0:
            _drift_rows(rows, resource, direction, period, False, NO_CARRY, True, start, stop)
        else:
            _drift_rows(rows, resource, direction, period, False, NO_CARRY, False, start, stop)


def _drift_rows(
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
    """Moves the levels of the rows whose pace has this period."""
    rule = rows.tables.resources[resource]
    drift = rows.tables.drifts[resource * DIRECTIONS + direction]
    levels, first_level = rows.levels, rows.cell(resource, 0)
    has_carry = carry_width != NO_CARRY
    first_carry = rows.cell(drift.carry_slot, 0)
    # Where the rules lack a column, another stands in and is masked to 0: that needs no branch.
    has_delays, has_maximums = rule.delay_slot >= 0, may_have_maximums and rule.maximum_slot >= 0
    delay_mask, maximum_mask = rows.limit * has_delays, rows.limit * has_maximums
    delays: Cells = rows.delays if has_delays else levels
    maximums: Cells = rows.maximums if has_maximums else levels
    first_delay = rows.cell(max(rule.delay_slot, 0), 0)
    first_maximum = rows.cell(max(rule.maximum_slot, 0), 0)
    # With no column of maximums, a drifting resource has the same one for all kinds.
    shared = 0 if has_maximums else rows.tables.bounds[resource * rows.totals.kinds].maximum
    period_mask = rows.limit * (drift.period_slot >= 0)
    first_period = rows.cell(drift.period_slot if period_mask else drift.pace_slot, 0)
    amount, numerator, complement = drift.amount, drift.numerator, drift.complement

    for row in range(start, stop):
        level = levels[first_level + row]
        maximum = maximums[first_maximum + row] & maximum_mask | shared
        applies = levels[row] != 0
        if direction == REGEN:
            delay = delays[first_delay + row] & delay_mask
            applies &= delay == 0
        if by_kind:
            period_differs = (rows.paces[first_period + row] ^ period) & period_mask
            applies &= period_differs == 0
            amount = rows.paces[rows.cell(drift.pace_slot + PACE_AMOUNT, row)]
        if by_kind and has_carry:
            numerator = rows.paces[rows.cell(drift.pace_slot + PACE_NUMERATOR, row)]
            complement = rows.paces[rows.cell(drift.pace_slot + PACE_COMPLEMENT, row)]
        gap = excess(maximum, level) if direction == REGEN else excess(level, maximum)
        if carry_width == WIDE_CARRY:
            carry = rows.wide_carries[first_carry + row]
        else:
            carry = rows.carries[first_carry + row] if has_carry else 0
        is_whole = has_carry & (carry >= complement)
        step = taken(gap, (amount + is_whole) * applies)
        if has_carry:
            change = -complement if is_whole else numerator
            carry = (carry + change * applies) * (step != gap)
            put_carry(rows, first_carry + row, carry_width == WIDE_CARRY, carry)
        levels[first_level + row] = level + step if direction == REGEN else level - step

"""Regen and decay, together called drift, move a living actor's level towards its maximum.

Regen raises a level that is below, unless a delay is running. Decay lowers one that is above. A
step is due when `elapsed` is a multiple of its period. A rate is due every tick, and gathers its
fractions in the actor's own carry.
"""

from tiptap_actors._arrays import Cells
from tiptap_actors._kernel.arithmetic import excess, taken
from tiptap_actors._kernel.bits import CHUNK, DECAY, DIRECTIONS, REGEN
from tiptap_actors._kernel.records import Pace
from tiptap_actors._kernel.rows import Rows


def drift_levels(rows: Rows, start: int, stop: int) -> None:
    for resource in range(rows.totals.resources):
        # Each literal, here and below, gets loops of its own from the compiler.
        if rows.tables.drifts[resource * DIRECTIONS + REGEN].is_used:
            _drift(rows, resource, REGEN, start, stop)
        if rows.tables.drifts[resource * DIRECTIONS + DECAY].is_used:
            _drift(rows, resource, DECAY, start, stop)


def _drift(rows: Rows, resource: int, direction: int, start: int, stop: int) -> None:
    drift = rows.tables.drifts[resource * DIRECTIONS + direction]
    first_pace = (resource * DIRECTIONS + direction) * rows.totals.kinds
    pace = rows.tables.paces[first_pace]
    if not drift.differs_by_kind:
        if drift.carry_slot >= 0:
            _drift_rows(rows, resource, direction, pace, False, True, start, stop)
        elif _due(rows, pace) != 0:
            _drift_rows(rows, resource, direction, pace, False, False, start, stop)
    elif drift.carry_slot >= 0:
        for row in range(start, stop):
            pace = rows.tables.paces[first_pace + rows.kind_at(row)]
            if pace.numerator != 0 or _due(rows, pace) != 0:
                _drift_rows(rows, resource, direction, pace, False, True, row, row + 1)
    elif _list_steps(rows, first_pace, start, stop):
        _drift_rows(rows, resource, direction, pace, True, False, start, stop)


def _due(rows: Rows, pace: Pace) -> int:
    is_due = pace.every_ticks == 1 or rows.elapsed[0] % pace.every_ticks == 0
    return pace.amount if is_due else 0


def _list_steps(rows: Rows, first_pace: int, start: int, stop: int) -> bool:
    """Returns whether a step is due for any kind, and if so puts each row's in `scratch`."""
    by_kind, any_due = rows.long_scratch, False
    if rows.totals.kinds > min(stop - start, CHUNK):  # too many to work out for each kind
        for row in range(start, stop):
            rows.scratch[row - start] = _due(
                rows, rows.tables.paces[first_pace + rows.kind_at(row)]
            )
        return True
    for kind in range(rows.totals.kinds):
        by_kind[kind] = _due(rows, rows.tables.paces[first_pace + kind])
        any_due |= by_kind[kind] != 0
    for row in range(start, stop if any_due else start):
        rows.scratch[row - start] = by_kind[rows.kind_at(row)]
    return any_due


def _drift_rows(
    rows: Rows,
    resource: int,
    direction: int,
    pace: Pace,
    steps_listed: bool,
    has_carry: bool,
    start: int,
    stop: int,
) -> None:
    rule = rows.tables.resources[resource]
    levels, first_level = rows.levels, rows.cell(resource, 0)
    first_carry = rows.cell(rows.tables.drifts[resource * DIRECTIONS + direction].carry_slot, 0)
    # Where the rules lack a column, life stands in and is masked to 0: that needs no branch.
    has_delays, has_maximums = rule.delay_slot >= 0, rule.maximum_slot >= 0
    delay_mask, maximum_mask = rows.limit * has_delays, rows.limit * has_maximums
    delays: Cells = rows.delays if has_delays else levels
    maximums: Cells = rows.maximums if has_maximums else levels
    first_delay = rows.cell(max(rule.delay_slot, 0), 0)
    first_maximum = rows.cell(max(rule.maximum_slot, 0), 0)
    # With no column of maximums, a drifting resource has the same one for all kinds.
    shared = 0 if has_maximums else rows.tables.bounds[resource * rows.totals.kinds].maximum
    amount, numerator, denominator = pace.amount, pace.numerator, pace.denominator

    for row in range(start, stop):
        level = levels[first_level + row]
        maximum = maximums[first_maximum + row] & maximum_mask | shared
        applies = levels[row] != 0
        if direction == REGEN:
            delay = delays[first_delay + row] & delay_mask
            applies &= delay == 0
        gap = excess(maximum, level) if direction == REGEN else excess(level, maximum)
        step = (rows.scratch[row - start] if steps_listed else amount) * applies
        if has_carry:
            carry = rows.carries[first_carry + row] + numerator * applies
            is_whole = carry >= denominator
            step += is_whole
            rows.carries[first_carry + row] = (carry - denominator * is_whole) * (step < gap)
        step = taken(gap, step)
        levels[first_level + row] = level + step if direction == REGEN else level - step

"""This module handles an actor's death, and its return to life.

A row has one timer: protection while the actor lives, and the countdown while it is down. Whatever
empties life starts the countdown and ends every effect that is not kept. Coming back resets every
level that is not kept, forgets delays, carries and attackers, and starts protection.
"""

from tiptap_actors._kernel.arithmetic import begun
from tiptap_actors._kernel.attackers import clear_attackers
from tiptap_actors._kernel.holders import end_effects
from tiptap_actors._kernel.ids import down_row, living_row
from tiptap_actors._kernel.maximums import clear_carries, maximum_at
from tiptap_actors._kernel.rows import Rows


def die(rows: Rows, row: int) -> None:
    """Follows whatever empties life. A hit does the same in two steps."""
    rows.timers[row] = rows.tables.kinds[rows.kind_at(row)].respawn_ticks
    end_effects_at_death(rows, row)


def end_effects_at_death(rows: Rows, row: int) -> None:
    if rows.totals.effects:
        end_effects(rows, row, rows.totals.ended_by_death)


def start_life(rows: Rows, row: int, returning: bool) -> None:
    for resource in range(rows.totals.resources):
        if not (returning and rows.tables.resources[resource].keep):
            level = rows.bounds_at(row, resource).spawn
            if level < 0:
                level = maximum_at(rows, row, resource)
            rows.levels[rows.cell(resource, row)] = level
    rows.timers[row] = rows.tables.kinds[rows.kind_at(row)].protection_ticks
    if returning:  # or else the row is blank already
        for slot in range(rows.totals.delays):
            rows.delays[rows.cell(slot, row)] = 0
        clear_carries(rows, row)
        clear_attackers(rows, row, 0)


def revive(rows: Rows, actor: int) -> bool:
    row = down_row(rows, actor)
    if row >= 0:
        start_life(rows, row, True)
    return row >= 0


def begin_respawn(rows: Rows, actor: int, ticks: int) -> bool:
    row = down_row(rows, actor)
    return row >= 0 and _set_timer(rows, row, begun(rows.timers[row], ticks))


def protect(rows: Rows, actor: int, ticks: int) -> bool:
    row = living_row(rows, actor)
    return row >= 0 and _set_timer(rows, row, max(rows.timers[row], ticks))


def unprotect(rows: Rows, actor: int) -> bool:
    row = living_row(rows, actor)
    return row >= 0 and _set_timer(rows, row, 0)


def _set_timer(rows: Rows, row: int, ticks: int) -> bool:
    changed = rows.timers[row] != ticks
    rows.timers[row] = ticks
    return changed

"""This module handles an actor's death, its return to life, and its protection.

A row has one timer. While the actor lives, that is its protection from hits. While it is dead, that
is the countdown to its return, and 0 means that it stays dead until the game brings it back.

Whatever empties life starts the countdown, and ends every effect that is not kept. Coming back
resets every level that is not kept, forgets delays, carries and attackers, and starts protection.
"""

from tiptap_actors._kernel.arithmetic import begin_countdown
from tiptap_actors._kernel.attackers import clear_attackers
from tiptap_actors._kernel.holders import end_effects
from tiptap_actors._kernel.ids import dead_row, living_row
from tiptap_actors._kernel.maximums import clear_carries, maximum_at
from tiptap_actors._kernel.rows import Rows


def die(rows: Rows, row: int) -> None:
    """Start the countdown and end the effects of an actor whose life has just been emptied.

    A hit does not call this. `deal_damage` sets the timer, and its caller ends the effects.
    """
    rows.timers[row] = rows.tables.kinds[rows.kind_at(row)].respawn_ticks
    end_effects_at_death(rows, row)


def end_effects_at_death(rows: Rows, row: int) -> None:
    if rows.totals.effects:
        end_effects(rows, row, rows.totals.ended_by_death)


def start_life(rows: Rows, row: int, is_returning: bool) -> None:
    """Give an actor its starting levels and protection, as it spawns or returns from death."""
    for resource in range(rows.totals.resources):
        if not (is_returning and rows.tables.resources[resource].keep):
            level = rows.bounds_at(row, resource).spawn
            if level < 0:
                level = maximum_at(rows, row, resource)
            rows.levels[rows.cell(resource, row)] = level
    rows.timers[row] = rows.tables.kinds[rows.kind_at(row)].protection_ticks

    if is_returning:  # a new actor's row is clear already
        for slot in range(rows.totals.delays):
            rows.delays[rows.cell(slot, row)] = 0
        clear_carries(rows, row)
        clear_attackers(rows, row, 0)


def revive(rows: Rows, actor: int) -> bool:
    """Bring a dead actor back at once. Return False if it is alive, or the id is stale."""
    row = dead_row(rows, actor)
    if row >= 0:
        start_life(rows, row, True)
    return row >= 0


def begin_respawn(rows: Rows, actor: int, ticks: int) -> bool:
    """Start a dead actor's countdown, unless one is running. Return whether this call did."""
    row = dead_row(rows, actor)
    return row >= 0 and _set_timer(rows, row, begin_countdown(rows.timers[row], ticks))


def protect(rows: Rows, actor: int, ticks: int) -> bool:
    """Protect a living actor for at least `ticks`. Return whether its protection grew."""
    row = living_row(rows, actor)
    return row >= 0 and _set_timer(rows, row, max(rows.timers[row], ticks))


def unprotect(rows: Rows, actor: int) -> bool:
    """End a living actor's protection. Return whether it had any."""
    row = living_row(rows, actor)
    return row >= 0 and _set_timer(rows, row, 0)


def _set_timer(rows: Rows, row: int, ticks: int) -> bool:
    """Set the row's timer, and return whether that changed it."""
    changed = rows.timers[row] != ticks
    rows.timers[row] = ticks
    return changed

"""Each actor can remember the enemies who lately damaged it. This module keeps that list.

A row's list has the latest first, each attacker once, and WORLD in its unused places. Each entry
has the ticks until it is forgotten. Those stop while the actor is down, so that the game can still
read who killed it, and the list clears when it comes back.
"""

from tiptap_actors._kernel.constants import WORLD
from tiptap_actors._kernel.ids import find, id_at, storable_id
from tiptap_actors._kernel.rows import Rows


def credit(rows: Rows, row: int, source: int) -> None:
    """Puts the source first. The others move down into its old place, or the last drops off."""
    source = storable_id(rows, source)
    if source == WORLD or source == id_at(rows, row):
        return
    attacker, ticks = source, rows.totals.attacker_ticks
    for place in range(rows.totals.attackers):
        cell = rows.cell(place, row)
        attacker, rows.attackers[cell] = rows.attackers[cell], attacker
        ticks, rows.attacker_ticks[cell] = rows.attacker_ticks[cell], ticks
        if attacker == source or attacker == WORLD:
            break


def clear_attackers(rows: Rows, row: int, first_place: int) -> None:
    for place in range(first_place, rows.totals.attackers):
        cell = rows.cell(place, row)
        rows.attackers[cell] = rows.attacker_ticks[cell] = 0


def tidy_attackers(rows: Rows, row: int) -> None:
    """After the ids were rewritten, drops WORLD, the actor itself and repeats."""
    kept = 0
    for place in range(rows.totals.attackers):
        attacker = rows.attackers[rows.cell(place, row)]
        is_new = attacker != WORLD and attacker != id_at(rows, row)
        for earlier in range(kept):
            is_new &= rows.attackers[rows.cell(earlier, row)] != attacker
        if is_new:
            rows.attackers[rows.cell(kept, row)] = attacker
            rows.attacker_ticks[rows.cell(kept, row)] = rows.attacker_ticks[rows.cell(place, row)]
            kept += 1
    clear_attackers(rows, row, kept)


def attackers_of(rows: Rows, actor: int) -> list[int]:
    row, count = find(rows, actor), 0
    for place in range(rows.totals.attackers if row >= 0 else 0):
        count += rows.attackers[rows.cell(place, row)] != WORLD
    found = [WORLD] * count
    for place in range(count):
        found[place] = rows.attackers[rows.cell(place, row)]
    return found

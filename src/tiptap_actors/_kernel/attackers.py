"""Each actor can remember the enemies who lately damaged it. This module keeps that list.

A row's list has a slot for each entry. It has the latest attacker first, each attacker once, and
WORLD in its unused slots. Each entry also has the ticks until it is forgotten, which
`_forget_attackers` in `ticks` counts down. That count stops while the actor is dead, so that the
game can still read who killed it. `start_life` in `deaths` clears the list when the actor returns.

A change to the list must keep its order, so that no entry has more ticks left than the one before
it. The last entry is then always the first to be forgotten, and the list never has a gap.
`attackers_of` relies on that, and `roster.saves.validation` refuses a snapshot with another order.
"""

from tiptap_actors._kernel.constants import WORLD
from tiptap_actors._kernel.ids import find_row, id_at, storable_id
from tiptap_actors._kernel.rows import Rows


def credit_attacker(rows: Rows, row: int, source: int) -> None:
    """Put a source first among the row's attackers, unless it is WORLD or the actor itself.

    The others each move down one slot, as far as the source's old slot or an unused one. If the
    list has neither, the last attacker drops off.
    """
    source = storable_id(rows, source)
    if source == WORLD or source == id_at(rows, row):
        return

    # Each pass puts one entry into a slot, and picks up the entry that was there.
    attacker = source
    ticks = rows.totals.attacker_ticks
    for slot in range(rows.totals.attackers):
        cell = rows.cell(slot, row)
        attacker, rows.attackers[cell] = rows.attackers[cell], attacker
        ticks, rows.attacker_ticks[cell] = rows.attacker_ticks[cell], ticks
        if attacker == source or attacker == WORLD:
            break


def clear_attackers(rows: Rows, row: int, first_slot: int) -> None:
    """Forget the row's attackers from `first_slot` on."""
    for slot in range(first_slot, rows.totals.attackers):
        cell = rows.cell(slot, row)
        rows.attackers[cell] = WORLD
        rows.attacker_ticks[cell] = 0


def tidy_attackers(rows: Rows, row: int) -> None:
    """Drop WORLD, the actor itself and repeats from a list whose ids have been rewritten."""
    kept = 0
    for slot in range(rows.totals.attackers):
        attacker = rows.attackers[rows.cell(slot, row)]
        is_new = attacker != WORLD and attacker != id_at(rows, row)
        for earlier_slot in range(kept):
            is_new &= rows.attackers[rows.cell(earlier_slot, row)] != attacker
        if is_new:
            rows.attackers[rows.cell(kept, row)] = attacker
            rows.attacker_ticks[rows.cell(kept, row)] = rows.attacker_ticks[rows.cell(slot, row)]
            kept += 1
    clear_attackers(rows, row, kept)


def attackers_of(rows: Rows, actor: int) -> list[int]:
    """Return the ids of an actor's attackers, the latest first. A stale id has none."""
    row = find_row(rows, actor)
    if row < 0:
        return []

    count = 0
    for slot in range(rows.totals.attackers):
        count += rows.attackers[rows.cell(slot, row)] != WORLD
    attackers = [WORLD] * count
    for slot in range(count):
        attackers[slot] = rows.attackers[rows.cell(slot, row)]
    return attackers

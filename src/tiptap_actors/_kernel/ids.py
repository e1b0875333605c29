"""An actor's id names a row and a generation, and this module turns ids into rows and back.

Each spawn raises its row's generation, and the row's *tag* holds the current one, along with the
team and whether the row is spawned. An id is *stale* once its row has been freed, because it then
no longer matches the tag. So a late call with an old id cannot reach the row's next actor.

WORLD has generation 0, which no actor has, so it is always stale.
"""

from tiptap_actors._arrays import Cells
from tiptap_actors._kernel.buffers import Argument
from tiptap_actors._kernel.constants import (
    FIRST_ID,
    GENERATION_MASK,
    GROUP_BITS,
    GROUP_ROWS,
    ID_BITS,
    NONE,
    PAGE_BITS,
    PAGE_ROWS,
    ROW_BITS,
    ROW_MASK,
    SPAWNED,
    SPAWNED_SHIFT,
    TEAM_BITS,
    WORLD,
)
from tiptap_actors._kernel.rows import Rows, is_alive_at


def id_fault(number: int, capacity: int) -> int:
    """Return a negative number unless `number` is WORLD or could be an id at this capacity."""
    # Each of these is negative for one fault, and `|` keeps the sign without a branch.
    too_large = -(number >> ID_BITS)
    past_last_row = capacity - 1 - (number & ROW_MASK)
    no_generation = (number - FIRST_ID) & -number  # below FIRST_ID, and also above WORLD
    return number | too_large | past_last_row | no_generation


def all_ids(actors: Argument, capacity: int) -> bool:
    """Return whether every element of an argument is WORLD or could be an id at this capacity.

    This makes the tests of `id_fault` in another way: in 32 bits where it can, so that a vector
    instruction covers twice as many ids.
    """
    all_bits = 0
    last_row = 0
    rows_without_generation = 0  # stays 0 for WORLD, whose row is 0 too
    for position in range(actors.length):
        actor = actors.values[position]
        row = actor & ROW_MASK
        generation = actor >> ROW_BITS
        all_bits |= actor
        last_row = max(last_row, row)
        rows_without_generation |= row if generation == 0 else 0
    return all_bits >> ID_BITS == 0 and last_row < capacity and rows_without_generation == 0


def storable_id(rows: Rows, actor: int) -> int:
    """Return the id if it is fit to keep in a column, or else WORLD.

    Another thread may have changed a batch's array since it was checked, and a snapshot that held
    something other than an id would be refused.
    """
    return actor if id_fault(actor, rows.capacity) >= 0 else WORLD


def row_of_id(rows: Rows, actor: int) -> int:
    """Return the row that an id names, stale or not. Any number gives a row that exists."""
    return min(actor & ROW_MASK, rows.capacity - 1)


def tag_matches(tag: int, actor: int) -> bool:
    """Return whether a row with this tag is the actor's, and not free or a later actor's."""
    return tag >> TEAM_BITS == (actor >> ROW_BITS) | SPAWNED


def find_row(rows: Rows, actor: int) -> int:
    """Return the actor's row, or NONE if the id is stale."""
    row = actor & ROW_MASK
    return row if row < rows.capacity and tag_matches(rows.tags[row], actor) else NONE


def living_row(rows: Rows, actor: int) -> int:
    """Return the actor's row, or NONE if the id is stale or the actor is dead."""
    row = find_row(rows, actor)
    return row if row >= 0 and is_alive_at(rows, row) else NONE


def dead_row(rows: Rows, actor: int) -> int:
    """Return the actor's row, or NONE if the id is stale or the actor is alive."""
    row = find_row(rows, actor)
    return row if row >= 0 and not is_alive_at(rows, row) else NONE


def is_spawned_at(rows: Rows, row: int) -> int:
    """Return 1 if the row has an actor, alive or dead, and 0 if it is free."""
    return rows.tags[row] >> SPAWNED_SHIFT


def generation_at(rows: Rows, row: int) -> int:
    return (rows.tags[row] >> TEAM_BITS) & GENERATION_MASK


def id_at(rows: Rows, row: int) -> int:
    """Return the id of the row's actor, or WORLD if the row is free."""
    actor = generation_at(rows, row) << ROW_BITS | row
    spawned_mask = -is_spawned_at(rows, row)  # all ones, or 0, which is WORLD
    return actor & spawned_mask


def id_of_each_row(rows: Rows, out: Cells) -> None:
    for row in range(rows.capacity):
        out[row] = id_at(rows, row)


def spawned_ids(rows: Rows) -> list[int]:
    """Return the ids of all actors in the order of their rows, skipping empty pages and groups."""
    ids = []
    row = 0
    while row < rows.capacity:
        if rows.page_counts[row >> PAGE_BITS] == 0:
            row += PAGE_ROWS
        elif rows.group_counts[row >> GROUP_BITS] == 0:
            row += GROUP_ROWS
        else:
            if is_spawned_at(rows, row):
                ids.append(id_at(rows, row))
            row += 1
    return ids

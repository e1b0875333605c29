"""An actor's id names a row and a generation. The id is stale once that row has been freed.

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
    """Negative unless the number is WORLD or could be an id at this capacity."""
    too_large = -(number >> ID_BITS)
    past_last_row = capacity - 1 - (number & ROW_MASK)
    no_generation = (number - FIRST_ID) & -number
    return number | too_large | past_last_row | no_generation


def all_ids(actors: Argument, capacity: int) -> bool:
    """Whether none has an `id_fault`. It works in 32 bits where it can, for wider vectors."""
    all_bits = last_row = stray_rows = 0
    for position in range(actors.length):
        actor = actors.values[position]
        row, generation = actor & ROW_MASK, actor >> ROW_BITS
        all_bits |= actor
        last_row = max(last_row, row)
        stray_rows |= row if generation == 0 else 0  # only WORLD has no generation
    return all_bits >> ID_BITS == 0 and last_row < capacity and stray_rows == 0


def storable_id(rows: Rows, actor: int) -> int:
    """The id, or WORLD if another thread has changed it since it was checked."""
    return actor if id_fault(actor, rows.capacity) >= 0 else WORLD


def row_named(rows: Rows, actor: int) -> int:
    """The row that an id names, stale or not."""
    return min(actor & ROW_MASK, rows.capacity - 1)


def tag_matches(tag: int, actor: int) -> bool:
    """Whether a row with this tag is the actor's, and not free or a later actor's."""
    return tag >> TEAM_BITS == (actor >> ROW_BITS) | SPAWNED


def find(rows: Rows, actor: int) -> int:
    """The actor's row, or NONE if the id is stale."""
    row = actor & ROW_MASK
    return row if row < rows.capacity and tag_matches(rows.tags[row], actor) else NONE


def living_row(rows: Rows, actor: int) -> int:
    row = find(rows, actor)
    return row if row >= 0 and is_alive_at(rows, row) else NONE


def down_row(rows: Rows, actor: int) -> int:
    row = find(rows, actor)
    return row if row >= 0 and not is_alive_at(rows, row) else NONE


def is_spawned_at(rows: Rows, row: int) -> int:
    return rows.tags[row] >> SPAWNED_SHIFT


def generation_at(rows: Rows, row: int) -> int:
    return (rows.tags[row] >> TEAM_BITS) & GENERATION_MASK


def id_at(rows: Rows, row: int) -> int:
    """The id of the row's actor; WORLD if it is free."""
    return (generation_at(rows, row) << ROW_BITS | row) & -is_spawned_at(rows, row)


def id_of_each_row(rows: Rows, out: Cells) -> None:
    for row in range(rows.capacity):
        out[row] = id_at(rows, row)


def spawned_ids(rows: Rows) -> list[int]:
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

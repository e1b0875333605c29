"""This module gives rows to new actors, and frees them again.

A spawn takes the first free row after the one last issued, wrapping round at the end, and raises
that row's generation. Going round the rows spreads the spawns over all the free ones, so that a
generation wraps round, and an old id is given out again, only after very many spawns. The search
starts at `rows.next_row`, which is saved, so that a spawn gives the same id after a rollback.

Despawning clears the row, so nothing of one actor reaches the next.
"""

from tiptap_actors._kernel.constants import (
    GENERATION_MASK,
    GROUP_BITS,
    GROUP_ROWS,
    NONE,
    PAGE_BITS,
    PAGE_ROWS,
    SPAWNED,
    TEAM_BITS,
    TEAM_MASK,
    WORLD,
)
from tiptap_actors._kernel.deaths import start_life
from tiptap_actors._kernel.effect_sets import first_running, next_running
from tiptap_actors._kernel.holders import index_effect
from tiptap_actors._kernel.ids import find_row, generation_at, id_at, is_spawned_at
from tiptap_actors._kernel.maximums import update_kind_columns
from tiptap_actors._kernel.remainders import clear_remainders
from tiptap_actors._kernel.rows import Rows
from tiptap_actors._kernel.teams import put_on_team


def spawn(rows: Rows, team: int, kind: int) -> int:
    """Make a new actor and return its id, or return WORLD if no row is free."""
    row = next_free_row(rows)
    return occupy_row(rows, row, team, kind) if row >= 0 else WORLD


def occupy_row(rows: Rows, row: int, team: int, kind: int) -> int:
    """Make a new actor in a free row, and return its id."""
    generation = generation_at(rows, row)
    # The last generation wraps round to 1, because no actor's id may have generation 0.
    generation = generation + 1 if generation < GENERATION_MASK else 1
    rows.tags[row] = (SPAWNED | generation) << TEAM_BITS | team
    rows.next_row[0] = row + 1
    add_to_spawned_counts(rows, row, 1)
    _start_afresh(rows, row, kind)
    return id_at(rows, row)


def despawn(rows: Rows, actor: int) -> bool:
    """Free an actor's row, which keeps only its generation. Return False if the id is stale."""
    row = find_row(rows, actor)
    if row >= 0:
        rows.tags[row] = generation_at(rows, row) << TEAM_BITS
        _clear_row(rows, row)
        add_to_spawned_counts(rows, row, -1)
    return row >= 0


def reset(rows: Rows, actor: int, team: int, kind: int) -> bool:
    """Make an actor as if it had just spawned, with the same id. Return False if the id is stale.

    A team or a kind of NONE stays as it is.
    """
    row = find_row(rows, actor)
    if row >= 0:
        if kind < 0:
            kind = rows.kind_at(row)
        if team >= 0:
            put_on_team(rows, row, team & TEAM_MASK)
        _clear_row(rows, row)
        _start_afresh(rows, row, kind)
        rows.edits += 1
    return row >= 0


def _start_afresh(rows: Rows, row: int, kind: int) -> None:
    """Give a clear row its kind and its first life."""
    rows.put_kind(row, kind)
    update_kind_columns(rows, row)
    start_life(rows, row, False)


def _clear_row(rows: Rows, row: int) -> None:
    """Set a row's cells in the saved columns to 0, except its tag, and unindex its effects.

    Its cells in `maximums` and `kind_rates` keep their old numbers until `update_kind_columns`.
    """
    unindex_effects(rows, row)
    for column in range(rows.id_columns):
        rows.id_cells[rows.cell(column, row)] = 0
    for column in range(rows.int_columns):
        rows.int_cells[rows.cell(column, row)] = 0
    for column in range(rows.short_columns):
        rows.short_cells[rows.cell(column, row)] = 0
    for column in range(rows.byte_columns):
        rows.byte_cells[rows.cell(column, row)] = 0


def unindex_effects(rows: Rows, row: int) -> None:
    """Take a row's effects out of the indexes (see `holders`), and clear its remainders.

    This is for a row whose cells are about to be overwritten, so it leaves the instances alone.
    """
    clear_remainders(rows, row)
    effect = first_running(rows, row, rows.totals.all_effects)
    while effect >= 0:
        index_effect(rows, row, effect, -1)
        effect = next_running(rows, row, rows.totals.all_effects, effect)


def add_to_spawned_counts(rows: Rows, row: int, change: int) -> None:
    """Add to the counts of spawned rows: the whole roster's, and this row's page's and group's."""
    rows.edits += 1
    rows.count[0] += change
    rows.page_counts[row >> PAGE_BITS] += change
    rows.group_counts[row >> GROUP_BITS] += change


def next_free_row(rows: Rows) -> int:
    """Return the row that the next spawn should take, or NONE if the roster is full."""
    row = _free_row_from(rows, rows.next_row[0])
    return row if row >= 0 else _free_row_from(rows, 0)


def _free_row_from(rows: Rows, row: int) -> int:
    """Return the first free row from this one on, or NONE. Full pages and groups are skipped."""
    while row < rows.capacity:
        if rows.page_counts[row >> PAGE_BITS] == PAGE_ROWS:
            row = (row | (PAGE_ROWS - 1)) + 1  # the first row of the next page
        elif rows.group_counts[row >> GROUP_BITS] == GROUP_ROWS:
            row = (row | (GROUP_ROWS - 1)) + 1  # the first row of the next group
        elif is_spawned_at(rows, row):
            row += 1
        else:
            return row
    return NONE

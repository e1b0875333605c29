"""This module gives rows to new actors, and frees them again.

A spawn takes the first free row after the one last issued, wrapping round, and raises that row's
generation. Nothing of a row's last actor reaches the next.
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
from tiptap_actors._kernel.ids import find, generation_at, id_at, is_spawned_at
from tiptap_actors._kernel.maximums import follow_kind
from tiptap_actors._kernel.remainders import clear_remainders
from tiptap_actors._kernel.rows import Rows
from tiptap_actors._kernel.teams import put_on_team


def spawn(rows: Rows, team: int, kind: int) -> int:
    """The new actor's id, or WORLD if no row is free."""
    row = next_free_row(rows)
    return occupy(rows, row, team, kind) if row >= 0 else WORLD


def occupy(rows: Rows, row: int, team: int, kind: int) -> int:
    generation = generation_at(rows, row)
    generation = generation + 1 if generation < GENERATION_MASK else 1  # generation 0 is no id
    rows.tags[row] = (SPAWNED | generation) << TEAM_BITS | team
    rows.next_row[0] = row + 1
    count_rows(rows, row, 1)
    _start_afresh(rows, row, kind)
    return id_at(rows, row)


def despawn(rows: Rows, actor: int) -> bool:
    row = find(rows, actor)
    if row >= 0:
        rows.tags[row] = generation_at(rows, row) << TEAM_BITS
        _blank(rows, row)
        count_rows(rows, row, -1)
    return row >= 0


def reset(rows: Rows, actor: int, team: int, kind: int) -> bool:
    """A team or kind of NONE stays as it is."""
    row = find(rows, actor)
    if row >= 0:
        kind = kind if kind >= 0 else rows.kind_at(row)
        if team >= 0:
            put_on_team(rows, row, team & TEAM_MASK)
        _blank(rows, row)
        _start_afresh(rows, row, kind)
        rows.edits += 1
    return row >= 0


def _start_afresh(rows: Rows, row: int, kind: int) -> None:
    rows.put_kind(row, kind)
    follow_kind(rows, row)
    start_life(rows, row, False)


def _blank(rows: Rows, row: int) -> None:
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
    """For a row whose cells are about to be overwritten."""
    clear_remainders(rows, row)
    effect = first_running(rows, row, rows.totals.all_effects)
    while effect >= 0:
        index_effect(rows, row, effect, -1)
        effect = next_running(rows, row, rows.totals.all_effects, effect)


def count_rows(rows: Rows, row: int, change: int) -> None:
    """Notes that so many more rows of this one's group are spawned."""
    rows.edits += 1
    rows.count[0] += change
    rows.page_counts[row >> PAGE_BITS] += change
    rows.group_counts[row >> GROUP_BITS] += change


def next_free_row(rows: Rows) -> int:
    row = _free_row_from(rows, rows.next_row[0])
    return row if row >= 0 else _free_row_from(rows, 0)


def _free_row_from(rows: Rows, row: int) -> int:
    while row < rows.capacity:
        if rows.page_counts[row >> PAGE_BITS] == PAGE_ROWS:
            row = (row | (PAGE_ROWS - 1)) + 1
        elif rows.group_counts[row >> GROUP_BITS] == GROUP_ROWS:
            row = (row | (GROUP_ROWS - 1)) + 1
        elif is_spawned_at(rows, row):
            row += 1
        else:
            return row
    return NONE

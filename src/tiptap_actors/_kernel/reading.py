"""This module reads values of one actor or of many. A stale id or a free row reads as 0.

`which` is the resource or the effect, for the fields that need one.
"""

from typing import Any

from numpy.typing import NDArray

from tiptap_actors import _arrays
from tiptap_actors._arrays import Cells
from tiptap_actors._kernel.batches import clamped_index
from tiptap_actors._kernel.bits import (
    CHUNK,
    COUNTDOWN,
    ID_BITS,
    IS_ALIVE,
    KIND,
    LEVEL,
    MAXIMUM,
    NONE,
    PROTECTION,
    REMAINING,
    ROW,
    STACKS,
    TEAM,
)
from tiptap_actors._kernel.buffers import Argument
from tiptap_actors._kernel.effects import stacks_at
from tiptap_actors._kernel.ids import find, id_at, is_spawned_at
from tiptap_actors._kernel.maximums import maximum_at
from tiptap_actors._kernel.rows import Rows
from tiptap_actors._kernel.teams import relation, team_at


def read(rows: Rows, field: int, actor: int, which: int, if_stale: int) -> int:
    row = find(rows, actor)
    return read_row(rows, field, row, which) if row >= 0 else if_stale


def read_row(rows: Rows, field: int, row: int, which: int) -> int:
    if field == LEVEL:
        return rows.levels[rows.cell(which, row)]
    if field == IS_ALIVE:
        return rows.is_alive_at(row)
    if field == REMAINING:
        return rows.effect_ticks[rows.cell(which, row)]
    if field == MAXIMUM:
        return maximum_at(rows, row, which) * is_spawned_at(rows, row)
    if field == TEAM:
        return team_at(rows, row)
    if field == KIND:
        return rows.kind_at(row)
    if field == ROW:
        return row
    if field == COUNTDOWN:
        return rows.timers[row] * (not rows.is_alive_at(row))
    if field == PROTECTION:
        return rows.timers[row] * rows.is_alive_at(row)
    return stacks_at(rows, row, which)


def read_each(
    rows: Rows, field: int, actors: Argument | None, which: Argument, out: NDArray[Any]
) -> bool:
    """Reads every row if `actors` is None. Returns whether all the actors were found.

    `out` is contiguous, and of int32, float32 or bool.
    """
    count = _arrays.size(out)
    if _arrays.is_int32(out):
        return _read_run(rows, field, actors, which, 0, count, _arrays.i32s(out))
    found = True
    for chunk in range((count + CHUNK - 1) // CHUNK):
        start, stop = chunk * CHUNK, min(chunk * CHUNK + CHUNK, count)
        found &= _read_run(rows, field, actors, which, start, stop, rows.scratch)
        _convert(rows.scratch, start, stop, out)
    return found


def _read_run(
    rows: Rows,
    field: int,
    actors: Argument | None,
    which: Argument,
    start: int,
    stop: int,
    out: Cells,
) -> bool:
    if not which.is_number():  # only an effect can be an array
        for i in range(start, stop):
            effect = clamped_index(which.at(i), rows.totals.effects)
            actor = id_at(rows, i) if actors is None else actors.at(i)
            out[i - start] = read(rows, field, actor, effect, 0)
        return False
    # The compiler makes a tight loop for each literal field.
    if field == LEVEL:
        return _gather(rows, LEVEL, actors, which.at(0), start, stop, out)
    if field == IS_ALIVE:
        return _gather(rows, IS_ALIVE, actors, 0, start, stop, out)
    if field == REMAINING:
        return _gather(rows, REMAINING, actors, which.at(0), start, stop, out)
    if field == MAXIMUM:
        return _gather(rows, MAXIMUM, actors, which.at(0), start, stop, out)
    if field == TEAM:
        return _gather(rows, TEAM, actors, 0, start, stop, out)
    if field == COUNTDOWN:
        return _gather(rows, COUNTDOWN, actors, 0, start, stop, out)
    if field == PROTECTION:
        return _gather(rows, PROTECTION, actors, 0, start, stop, out)
    return _gather(rows, STACKS, actors, which.at(0), start, stop, out)


def _gather(
    rows: Rows, field: int, actors: Argument | None, which: int, start: int, stop: int, out: Cells
) -> bool:
    if actors is None:
        for row in range(start, stop):
            out[row - start] = read_row(rows, field, row, which)
        return True
    if start < stop:  # read before the loop's branch, the field's rules are fetched only once
        out[0] = read_row(rows, field, 0, which)
    seen = 0  # the bits of all the ids, or NONE after a miss
    for i in range(start, stop):
        actor = actors.values[i]
        row = find(rows, actor)
        if row >= 0:
            out[i - start] = read_row(rows, field, row, which)
            seen |= actor
        else:
            out[i - start], seen = 0, NONE
    return seen >> ID_BITS == 0


def _convert(numbers: Cells, start: int, stop: int, out: NDArray[Any]) -> None:
    if _arrays.is_float32(out):
        floats = _arrays.floats(out)
        for i in range(start, stop):
            floats[i] = numbers[i - start]
    else:
        flags = _arrays.u8s(out)
        for i in range(start, stop):
            flags[i] = numbers[i - start]


def relation_each(
    rows: Rows, count: int, sources: Argument, targets: Argument, teams: Argument, out: Cells
) -> None:
    for i in range(count):
        out[i] = relation(rows, sources.at(i), targets.at(i), teams.at(i))


def rows_of(rows: Rows, actors: Argument, out: Cells) -> bool:
    """Each actor's row, or NONE. Returns whether all were found."""
    seen = 0
    for i in range(actors.length):
        actor = actors.values[i]
        out[i] = row = find(rows, actor)
        seen |= row | actor
    return seen >> ID_BITS == 0


def is_rising(numbers: Cells, count: int) -> bool:
    rising = True
    for i in range(1, count):
        rising &= numbers[i - 1] < numbers[i]
    return rising


def kinds_of_rows(rows: Rows, numbers: Cells, count: int) -> None:
    """Replaces each row with its kind."""
    for i in range(count):
        numbers[i] = rows.kind_at(numbers[i])

"""This module reads values of one actor or of many. A stale id or a free row reads as 0.

`which` is the resource, the stat or the effect, for the fields that need one.
"""

from typing import Any

from numpy.typing import NDArray

from tiptap_actors import _arrays
from tiptap_actors._arrays import Cells
from tiptap_actors._kernel.batches import clamped_index
from tiptap_actors._kernel.buffers import Argument
from tiptap_actors._kernel.constants import (
    BASE_MAXIMUM,
    BASE_STAT,
    CHUNK,
    COUNTDOWN,
    FIRST_STACKS,
    FIRST_TICKS,
    FLOAT32,
    ID_BITS,
    INT32,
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
from tiptap_actors._kernel.effect_sets import first_running, next_running
from tiptap_actors._kernel.ids import find, id_at, is_spawned_at
from tiptap_actors._kernel.instances import (
    count_instances,
    instance_amount,
    instance_source,
    instance_stacks,
    instance_ticks,
    remaining_at,
    stacks_at,
)
from tiptap_actors._kernel.maximums import base_maximum_at, maximum_at
from tiptap_actors._kernel.records import address
from tiptap_actors._kernel.rows import Rows, is_alive_at
from tiptap_actors._kernel.stats import base_stat_at, stat_at
from tiptap_actors._kernel.teams import relation, team_at


def read(rows: Rows, field: int, actor: int, which: int, if_stale: int) -> int:
    row = find(rows, actor)
    return read_row(rows, field, row, which) if row >= 0 else if_stale


def read_row(rows: Rows, field: int, row: int, which: int) -> int:
    if field == LEVEL:
        return rows.levels[rows.cell(which, row)]
    if field == IS_ALIVE:
        return is_alive_at(rows, row)
    if field == REMAINING:
        return remaining_at(rows, row, address(rows.tables.effects[which]))
    if field == MAXIMUM:
        return maximum_at(rows, row, which) * is_spawned_at(rows, row)
    if field == TEAM:
        return team_at(rows, row)
    if field == KIND:
        return rows.kind_at(row)
    if field == ROW:
        return row
    if field == COUNTDOWN:
        return rows.timers[row] * (not is_alive_at(rows, row))
    if field == PROTECTION:
        return rows.timers[row] * is_alive_at(rows, row)
    if field == STACKS:
        return stacks_at(rows, row, address(rows.tables.effects[which]))
    if field == FIRST_TICKS:
        return instance_ticks(rows, row, address(rows.tables.effects[which]), 0)
    if field == FIRST_STACKS:
        return instance_stacks(rows, row, address(rows.tables.effects[which]), 0)
    return _read_stat_or_base(rows, field, row, which)


def _read_stat_or_base(rows: Rows, field: int, row: int, which: int) -> int:
    """The fields that take longer, kept apart so that the others need not set up for them."""
    if not is_spawned_at(rows, row):
        return 0
    if field == BASE_MAXIMUM:
        return base_maximum_at(rows, row, which)
    return base_stat_at(rows, row, which) if field == BASE_STAT else stat_at(rows, row, which)


def read_each(
    rows: Rows,
    count: int,
    field: int,
    actors: Argument | None,
    which: Argument,
    out: NDArray[Any],
    item_type: int,
) -> bool:
    """Reads every row if `actors` is None. Returns True only if all the actors were found.

    `out` is contiguous. Its size and type are given, since another thread could view it anew.
    """
    if item_type == INT32:
        return _read_run(rows, field, actors, which, 0, count, _arrays.i32s(out))
    found = True
    for chunk in range((count + CHUNK - 1) // CHUNK):
        start, stop = chunk * CHUNK, min(chunk * CHUNK + CHUNK, count)
        found &= _read_run(rows, field, actors, which, start, stop, rows.scratch)
        _convert(rows.scratch, start, stop, out, item_type)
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
        return _read_singly(rows, field, actors, which, start, stop, out)
    # The compiler makes a tight loop for each literal field.
    if field == LEVEL:
        return _gather(rows, LEVEL, actors, which.at(0), start, stop, out)
    if field == IS_ALIVE:
        return _gather(rows, IS_ALIVE, actors, 0, start, stop, out)
    if field == REMAINING and rows.tables.effects[which.at(0)].instances == 1:
        return _gather(rows, FIRST_TICKS, actors, which.at(0), start, stop, out)
    if field == MAXIMUM:
        return _gather(rows, MAXIMUM, actors, which.at(0), start, stop, out)
    if field == TEAM:
        return _gather(rows, TEAM, actors, 0, start, stop, out)
    if field == COUNTDOWN:
        return _gather(rows, COUNTDOWN, actors, 0, start, stop, out)
    if field == PROTECTION:
        return _gather(rows, PROTECTION, actors, 0, start, stop, out)
    if field == STACKS and rows.tables.effects[which.at(0)].instances == 1:
        return _gather(rows, FIRST_STACKS, actors, which.at(0), start, stop, out)
    return _read_singly(rows, field, actors, which, start, stop, out)


def _read_singly(
    rows: Rows,
    field: int,
    actors: Argument | None,
    which: Argument,
    start: int,
    stop: int,
    out: Cells,
) -> bool:
    for i in range(start, stop):
        number = which.at(i)
        if not which.is_number():
            number = clamped_index(number, rows.totals.effects)
        actor = id_at(rows, i) if actors is None else actors.at(i)
        out[i - start] = read(rows, field, actor, number, 0)
    return False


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


def _convert(numbers: Cells, start: int, stop: int, out: NDArray[Any], item_type: int) -> None:
    if item_type == FLOAT32:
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


def effects_of(rows: Rows, actor: int, names: tuple[str, ...]) -> tuple[str, ...]:
    row = find(rows, actor)
    effect = first_running(rows, row, rows.totals.all_effects) if row >= 0 else NONE
    if effect < 0:
        return ()
    found = []
    while effect >= 0:
        found.append(names[effect])
        effect = next_running(rows, row, rows.totals.all_effects, effect)
    return tuple(found)


def instances_of(rows: Rows, actor: int, effect: int, make: Any) -> list[Any]:
    """What `make` gives for each instance's source, ticks, stacks and amount, oldest first."""
    row, rule = find(rows, actor), address(rows.tables.effects[effect])
    count = count_instances(rows, row, rule) if row >= 0 else 0
    found = [None] * count
    for instance in range(count):
        source, left = (
            instance_source(rows, row, rule, instance),
            instance_ticks(rows, row, rule, instance),
        )
        stacks = instance_stacks(rows, row, rule, instance)
        found[instance] = make(source, left, stacks, instance_amount(rows, row, rule, instance))
    return found

"""This module reads one *field*, such as LEVEL or TEAM, of one actor or of many.

`constants` lists the fields, and `read_row` says what each one is. A parameter named `which` is the
resource, the stat or the effect, for the fields that need one. In a batch, a stale id or a free row
reads as 0.

A batch does not check its ids before it reads, because `find_row` is safe with any number. The
loops return True if they found every actor, which proves that every id was allowed. The caller
checks the ids only after False, which may also mean just that the loop did not keep track.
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
from tiptap_actors._kernel.ids import find_row, id_at, is_spawned_at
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


def read_field(rows: Rows, field: int, actor: int, which: int, if_stale: int) -> int:
    """Return one field of an actor, or `if_stale` if the id is stale."""
    row = find_row(rows, actor)
    return read_row(rows, field, row, which) if row >= 0 else if_stale


def read_row(rows: Rows, field: int, row: int, which: int) -> int:
    """Return one field of a row. Multiplying by a condition gives 0 with no branch."""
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
    """Return a row's BASE_MAXIMUM, BASE_STAT or STAT.

    These take longer. They are kept out of `read_row` so that its other fields need not set up the
    registers for them.
    """
    if not is_spawned_at(rows, row):
        return 0
    if field == BASE_MAXIMUM:
        return base_maximum_at(rows, row, which)
    if field == BASE_STAT:
        return base_stat_at(rows, row, which)
    return stat_at(rows, row, which)


def read_each(
    rows: Rows,
    count: int,
    field: int,
    actors: Argument | None,
    which: Argument,
    out: NDArray[Any],
    item_type: int,
) -> bool:
    """Fill `out` with a field of each actor, or of every row if `actors` is None.

    Return True only if all the actors were found. `out` is contiguous, and has `count` items of
    `item_type`. Those two are passed in because another thread could change the array's own.
    """
    if item_type == INT32:
        return _read_range(rows, field, actors, which, 0, count, _arrays.i32s(out))

    # For any other type, read a chunk of int32 at a time and convert it.
    all_found = True
    for chunk in range((count + CHUNK - 1) // CHUNK):
        start = chunk * CHUNK
        stop = min(start + CHUNK, count)
        all_found &= _read_range(rows, field, actors, which, start, stop, rows.scratch)
        _convert_into(rows.scratch, start, stop, out, item_type)
    return all_found


def _read_range(
    rows: Rows,
    field: int,
    actors: Argument | None,
    which: Argument,
    start: int,
    stop: int,
    out: Cells,
) -> bool:
    """Read the batch's positions from `start` to `stop` into the start of `out`.

    Each common field is passed on as a literal, so that it is compiled to a tight loop of its own.
    Return True only if all the actors were found.
    """
    if not which.is_number():  # only an effect can be an array
        return _read_singly(rows, field, actors, which, start, stop, out)
    if field == LEVEL:
        return _read_one_field(rows, LEVEL, actors, which.at(0), start, stop, out)
    if field == IS_ALIVE:
        return _read_one_field(rows, IS_ALIVE, actors, 0, start, stop, out)
    if field == REMAINING and rows.tables.effects[which.at(0)].instances == 1:
        return _read_one_field(rows, FIRST_TICKS, actors, which.at(0), start, stop, out)
    if field == MAXIMUM:
        return _read_one_field(rows, MAXIMUM, actors, which.at(0), start, stop, out)
    if field == TEAM:
        return _read_one_field(rows, TEAM, actors, 0, start, stop, out)
    if field == COUNTDOWN:
        return _read_one_field(rows, COUNTDOWN, actors, 0, start, stop, out)
    if field == PROTECTION:
        return _read_one_field(rows, PROTECTION, actors, 0, start, stop, out)
    if field == STACKS and rows.tables.effects[which.at(0)].instances == 1:
        return _read_one_field(rows, FIRST_STACKS, actors, which.at(0), start, stop, out)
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
    """Do as `_read_range` does, by single calls. This tracks no ids, so it returns False."""
    for i in range(start, stop):
        which_number = which.at(i)
        if not which.is_number():
            which_number = clamped_index(which_number, rows.totals.effects)
        actor = id_at(rows, i) if actors is None else actors.at(i)
        out[i - start] = read_field(rows, field, actor, which_number, 0)
    return False


def _read_one_field(
    rows: Rows, field: int, actors: Argument | None, which: int, start: int, stop: int, out: Cells
) -> bool:
    """Do as `_read_range` does, for a field that is a literal and one resource or effect."""
    if actors is None:
        for row in range(start, stop):
            out[row - start] = read_row(rows, field, row, which)
        return True

    # The loop overwrites this result. Making one read outside the loop's branch lets the compiler
    # fetch the field's rules once, and not for each actor.
    if start < stop:
        out[0] = read_row(rows, field, 0, which)

    id_bits = 0  # all the ids joined with `|`, or NONE, which has every bit, after a miss
    for i in range(start, stop):
        actor = actors.values[i]
        row = find_row(rows, actor)
        if row >= 0:
            out[i - start] = read_row(rows, field, row, which)
            id_bits |= actor
        else:
            out[i - start] = 0
            id_bits = NONE
    return id_bits >> ID_BITS == 0


def _convert_into(numbers: Cells, start: int, stop: int, out: NDArray[Any], item_type: int) -> None:
    """Copy a chunk of numbers to `out[start:stop]`, whose items are FLOAT32 or BOOL."""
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
    """Fill `out` with the relation of each source to its target: ENEMY, ALLY or SELF."""
    for i in range(count):
        out[i] = relation(rows, sources.at(i), targets.at(i), teams.at(i))


def rows_of(rows: Rows, actors: Argument, out: Cells) -> bool:
    """Fill `out` with each actor's row, or NONE for a stale id. Return whether all were found."""
    all_bits = 0  # a row of NONE sets every bit
    for i in range(actors.length):
        actor = actors.values[i]
        row = find_row(rows, actor)
        out[i] = row
        all_bits |= row | actor
    return all_bits >> ID_BITS == 0


def is_rising(numbers: Cells, count: int) -> bool:
    """Return whether each number is larger than the one before it."""
    rising = True
    for i in range(1, count):
        rising &= numbers[i - 1] < numbers[i]
    return rising


def kinds_of_rows(rows: Rows, numbers: Cells, count: int) -> None:
    """Replace each row in `numbers` with the kind of its actor."""
    for i in range(count):
        numbers[i] = rows.kind_at(numbers[i])


def effects_of(rows: Rows, actor: int, names: tuple[str, ...]) -> tuple[str, ...]:
    """Return the names of an actor's running effects, given the names of all effects."""
    row = find_row(rows, actor)
    effect = first_running(rows, row, rows.totals.all_effects) if row >= 0 else NONE
    if effect < 0:
        return ()

    running_names = []
    while effect >= 0:
        running_names.append(names[effect])
        effect = next_running(rows, row, rows.totals.all_effects, effect)
    return tuple(running_names)


def instances_of(rows: Rows, actor: int, effect: int, make_instance: Any) -> list[Any]:
    """Return `make_instance(source, ticks, stacks, amount)` for each instance, the oldest first."""
    row = find_row(rows, actor)
    rule = address(rows.tables.effects[effect])
    count = count_instances(rows, row, rule) if row >= 0 else 0

    instances = [None] * count
    for instance in range(count):
        source = instance_source(rows, row, rule, instance)
        ticks = instance_ticks(rows, row, rule, instance)
        stacks = instance_stacks(rows, row, rule, instance)
        amount = instance_amount(rows, row, rule, instance)
        instances[instance] = make_instance(source, ticks, stacks, amount)
    return instances

"""This module emits `roster.tick(actors)` in compiled code, where the actors are a sequence.

A game's step may tick each of thousands of small matches by itself, so a call allocates nothing.
The kernel takes a sorted list of rows, and that list goes in the handle's buffer `listed`.

A match's actors are usually *neighbours*, which means that their rows follow each other. Looking up
and sorting their rows would take longer than their tick, so they have a shorter path. The code that
is emitted does this:

    if not can_tick_some(clock): refuse
    if _are_neighbours(actors):
        _tick_neighbours(actors, clock)
    else:
        if not _list_rows(actors): refuse
        _sort_rows(listed)
        the kernel's tick_listed(listed, clock)
"""

from typing import Any

from numba.core import errors, types

from tiptap_actors._arrays import Cells
from tiptap_actors._kernel import constants, ids, ticks, turns
from tiptap_actors._numba import calls, compiler, rows
from tiptap_actors._numba.arguments import Checker
from tiptap_actors._numba.handles import HandleRows
from tiptap_actors._numba.lowering import WORD, Value


def is_sequence(actors_type: types.Type) -> bool:
    """Return whether this is the type of an array, a list, or a tuple of items of one type."""
    return isinstance(actors_type, (types.Array, types.List, types.ListType, types.UniTuple))


def check_holds_ids(actors_type: types.Type) -> None:
    """Raise TypingError unless the items of a sequence are integers of 64 bits, signed or unsigned.

    A narrower integer cannot hold a whole id.
    """
    # The items of a constant tuple may have a literal type, which `unliteral` makes a plain one.
    item_type = types.unliteral(actors_type.dtype)
    if not isinstance(item_type, types.Integer) or item_type.bitwidth != constants.WORD_BITS:
        raise errors.TypingError(
            f"actors holds {item_type}; ids need 64 bits, so keep them as int64"
        )


def emit_tick_of_sequence(
    checker: Checker, actors_type: types.Type, actors: Value, clock: Value
) -> None:
    """Emit the tick that the module's docstring shows. The clock has been checked already."""
    context = checker.context
    builder = checker.builder
    actor_ids, count = _emit_ids_as_cells(checker, actors_type, actors)
    checker.require(_emit_call_with_rows(checker, calls.can_tick_some, clock))

    are_neighbours = _emit_call_with_rows(checker, _are_neighbours, actor_ids, count)
    with builder.if_else(are_neighbours) as (if_neighbours, otherwise):
        with if_neighbours:
            _emit_call_with_rows(checker, _tick_neighbours, actor_ids, count, clock)
        with otherwise:
            checker.require(_emit_call_with_rows(checker, _list_rows, actor_ids, count))
            listed = _emit_listed_cells(checker)
            array = rows.emit_borrowed_array(context, builder, listed, count)
            context.compile_internal(builder, _sort_rows, types.none(rows.INT64_ARRAY), [array])
            _emit_call_with_rows(checker, turns.tick_listed, count, listed, clock)


def _emit_call_with_rows(checker: Checker, function: compiler.Function, *values: Value) -> Value:
    """Emit a call of a function that takes the rows, and then numbers or cells of int64."""
    given_types = [types.int64 if value.type == WORD else rows.INT64_CELLS for value in values]
    signature = compiler.signature_of(function, checker.rows_type, *given_types)
    return compiler.emit_call(
        function, checker.context, checker.builder, signature, [checker.header, *values]
    )


def _emit_listed_cells(checker: Checker) -> Value:
    """Emit `rows.listed.values`. They move when the buffer grows, so read them after that."""
    buffer_type = rows.type_of_attribute(checker.rows_type, "listed")
    return rows.emit_buffer_attribute(
        checker.context, checker.builder, buffer_type, checker.header, "values"
    )


def _emit_ids_as_cells(
    checker: Checker, actors_type: types.Type, actors: Value
) -> tuple[Value, Value]:
    """Emit code that gets the ids as cells, and return those cells and their count.

    An array whose ids lie end to end is used as it is. Anything else is copied to `listed`.
    """
    context = checker.context
    is_array = isinstance(actors_type, types.Array)
    if is_array and actors_type.layout == "C" and actors_type.aligned:
        array = context.make_array(actors_type)(context, checker.builder, actors)
        return array.data, array.nitems

    copy = _copy_array if is_array else _copy_sequence
    signature = types.int64(rows.type_of_attribute(checker.rows_type, "listed"), actors_type)
    count = context.compile_internal(checker.builder, copy, signature, [checker.header, actors])
    return _emit_listed_cells(checker), count


# Numba compiles the functions below. Those that take arrays or lists go through Numba's own
# `compile_internal`, and the others are compiled as the kernel is.


def _copy_array(buffer: Any, actors: Any) -> Any:
    """Copy the ids in an array of any shape to the start of a buffer, and return their count."""
    buffer.reserve(actors.size)
    cells = buffer.values
    for position, actor in enumerate(actors.flat):
        cells[position] = actor
    return actors.size


def _copy_sequence(buffer: Any, actors: Any) -> int:
    """Copy the ids in a list or a tuple to the start of a buffer, and return their count."""
    buffer.reserve(len(actors))
    cells = buffer.values
    for position, actor in enumerate(actors):
        cells[position] = actor
    return len(actors)


def _are_neighbours(rows: HandleRows, actors: Cells, count: int) -> bool:
    """Return whether these are the ids of rows that follow each other, and no more than a page."""
    if not 0 < count <= constants.PAGE_ROWS:
        return False
    first_row = actors[0] & constants.ROW_MASK
    if first_row + count > rows.capacity:
        return False

    differing_bits = 0
    for position in range(count):
        differing_bits |= actors[position] ^ ids.id_at(rows, first_row + position)
    return differing_bits == 0


def _tick_neighbours(rows: HandleRows, actors: Cells, count: int, clock: int) -> None:
    """Do as the kernel's `tick_listed` does, for actors that are known to be neighbours."""
    first_row = ids.row_of_id(rows, actors[0])
    stop_row = min(first_row + count, rows.capacity)  # another thread may have changed the array
    ticks.clear_reports(rows)
    if clock == constants.NONE:
        ticks.tick_rows(rows, first_row, stop_row)

    if rows.totals.effects:
        rows.listed.reserve(count)
        listed = rows.listed.values
        for row in range(first_row, stop_row):
            listed[row - first_row] = row
        turns.run_effects_of_listed(rows, listed, stop_row - first_row, clock)


def _list_rows(rows: HandleRows, actors: Cells, count: int) -> bool:
    """Put each actor's row in the buffer `listed`, or NONE if its id is stale.

    Return False if any of the numbers cannot be an id. `actors` may be that same buffer's cells.
    """
    rows.listed.reserve(count)
    listed = rows.listed.values
    for position in range(count):
        actor = actors[position]
        if ids.id_fault(actor, rows.capacity) < 0:
            return False
        listed[position] = ids.find_row(rows, actor)
    return True


def _sort_rows(listed: Any) -> None:
    """Sort an array of rows, unless they are in order already, as those of `roster.ids()` are."""
    for position in range(1, len(listed)):
        if listed[position - 1] > listed[position]:
            listed.sort()
            return

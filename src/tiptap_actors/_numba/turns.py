"""This module emits `roster.tick(actors)` in compiled code, where the actors are a sequence.

A step may tick each of thousands of small matches by itself, so a call allocates nothing. The rows
that the kernel takes go in the handle's log `listed`. A match's actors are usually *neighbours*:
their rows follow each other. Those need no look-up or sorting, which take longer than their tick.
"""

from typing import Any

from numba.core import errors, types

from tiptap_actors._arrays import Cells
from tiptap_actors._kernel import constants, ids, ticks, turns
from tiptap_actors._numba import calls, compiler, rows
from tiptap_actors._numba.arguments import Checker
from tiptap_actors._numba.handles import HandleRows
from tiptap_actors._numba.lowering import WORD, Value


def is_sequence(given: types.Type) -> bool:
    return isinstance(given, (types.Array, types.List, types.ListType, types.UniTuple))


def check_holds_ids(given: types.Type) -> None:
    element = types.unliteral(given.dtype)
    if not isinstance(element, types.Integer) or element.bitwidth != constants.WORD_BITS:
        raise errors.TypingError(f"actors holds {element}; ids need 64 bits, so keep them as int64")


def emit_tick(checker: Checker, given: types.Type, actors: Value, clock: Value) -> Value:
    """Emit the tick, or its refusal if an id or the rules do not allow it."""
    builder = checker.builder
    actor_ids, count = _emit_ids(checker, given, actors)
    is_allowed = _call(checker, calls.can_tick_some, clock)
    checker.require(is_allowed)
    are_neighbours = _call(checker, _are_neighbours, actor_ids, count)
    with builder.if_else(are_neighbours) as (neighbours, others):
        with neighbours:
            _call(checker, _tick_neighbours, actor_ids, count, clock)
        with others:
            checker.require(_call(checker, _list_rows, actor_ids, count))
            listed = _listed(checker)
            array = rows.borrowed_array(checker.context, builder, listed, count)
            checker.context.compile_internal(builder, _sort, types.none(rows.NUMBERS), [array])
            _call(checker, turns.tick_listed, count, listed, clock)
    return is_allowed


def _call(checker: Checker, function: compiler.Function, *values: Value) -> Value:
    """Emit a call of a function that takes the rows, and then numbers or cells of int64."""
    given = [types.int64 if value.type == WORD else rows.LOG_VALUES for value in values]
    sig = compiler.signature_of(function, checker.roster.rows, *given)
    return compiler.call(function, checker.context, checker.builder, sig, [checker.header, *values])


def _listed(checker: Checker) -> Value:
    """Return the values of the log `listed`, which move when it grows."""
    log = rows.type_of_attribute(checker.roster.rows, "listed")
    return rows.log_attribute(checker.context, checker.builder, log, checker.header, "values")


def _emit_ids(checker: Checker, given: types.Type, actors: Value) -> tuple[Value, Value]:
    """Return the ids as cells, and their count. They are copied unless they lie end to end."""
    context = checker.context
    if isinstance(given, types.Array) and given.layout == "C" and given.aligned:
        array = context.make_array(given)(context, checker.builder, actors)
        return array.data, array.nitems
    copy = _copy_array if isinstance(given, types.Array) else _copy_sequence
    sig = types.int64(rows.type_of_attribute(checker.roster.rows, "listed"), given)
    count = context.compile_internal(checker.builder, copy, sig, [checker.header, actors])
    return _listed(checker), count


def _copy_array(log: Any, actors: Any) -> Any:
    log.reserve(actors.size)
    listed = log.values
    for position, actor in enumerate(actors.flat):
        listed[position] = actor
    return actors.size


def _copy_sequence(log: Any, actors: Any) -> int:
    log.reserve(len(actors))
    listed = log.values
    for position, actor in enumerate(actors):
        listed[position] = actor
    return len(actors)


def _are_neighbours(rows: HandleRows, actors: Cells, count: int) -> bool:
    """Return whether these are the ids of rows that follow each other, and no more than a page."""
    if not 0 < count <= constants.PAGE_ROWS:
        return False
    first_row = actors[0] & constants.ROW_MASK
    if first_row + count > rows.capacity:
        return False
    differences = 0
    for position in range(count):
        differences |= actors[position] ^ ids.id_at(rows, first_row + position)
    return differences == 0


def _tick_neighbours(rows: HandleRows, actors: Cells, count: int, clock: int) -> None:
    """Do as `turns.tick_listed` does, for actors that are known to be neighbours."""
    first_row = ids.row_named(rows, actors[0])
    stop = min(first_row + count, rows.capacity)  # another thread may have changed the array
    ticks.clear_logs(rows)
    if clock == constants.NONE:
        ticks.tick_rows(rows, first_row, stop)
    if rows.totals.effects:
        rows.listed.reserve(count)
        listed = rows.listed.values
        for row in range(first_row, stop):
            listed[row - first_row] = row
        turns.run_effects_of_listed(rows, listed, stop - first_row, clock)


def _list_rows(rows: HandleRows, actors: Cells, count: int) -> bool:
    """Put the row of each actor, or NONE, in the log `listed`. Return whether all are ids."""
    rows.listed.reserve(count)
    listed = rows.listed.values
    for position in range(count):
        actor = actors[position]
        if ids.id_fault(actor, rows.capacity) < 0:
            return False
        listed[position] = ids.find(rows, actor)
    return True


def _sort(listed: Any) -> None:
    """Sort the rows, unless they are in order already, as those of `roster.ids()` are."""
    for position in range(1, len(listed)):
        if listed[position - 1] > listed[position]:
            listed.sort()
            return

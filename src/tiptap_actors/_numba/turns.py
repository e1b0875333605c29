"""This module emits `roster.tick(actors)` in compiled code, where the actors are a sequence."""

from typing import Any

import numpy as np
from numba.core import errors, types
from numpy.typing import NDArray

from tiptap_actors._arrays import Cells
from tiptap_actors._kernel import bits, ids, turns
from tiptap_actors._kernel.rows import Rows
from tiptap_actors._numba import calls, compiler
from tiptap_actors._numba.arguments import Checker
from tiptap_actors._numba.cells import CellsType
from tiptap_actors._numba.lowering import Signature, Value

_LIST = types.Array(types.int64, 1, "C")
_CELLS = CellsType("q")


def is_sequence(given: types.Type) -> bool:
    return isinstance(given, (types.Array, types.List, types.ListType, types.UniTuple))


def check_holds_ids(given: types.Type) -> None:
    element = types.unliteral(given.dtype)
    if not isinstance(element, types.Integer) or element.bitwidth != bits.WORD_BITS:
        raise errors.TypingError(f"actors holds {element}; ids need 64 bits, so keep them as int64")


def emit_tick(checker: Checker, given: types.Type, actors: Value, clock: Value) -> Value:
    """Emit the tick, or its refusal if an id or the rules do not allow it."""
    context = checker.context
    builder = checker.builder

    def call_kernel(function: compiler.Function) -> Value:
        sig = compiler.signature_of(function, checker.roster.rows, types.int64, _CELLS, types.int64)
        arguments = [checker.header, array.nitems, array.data, clock]
        return compiler.call(function, context, builder, sig, arguments)

    copy = _copy_of_array if isinstance(given, types.Array) else _copy_of_sequence
    listed = context.compile_internal(builder, copy, _LIST(given), [actors])
    array = context.make_array(_LIST)(context, builder, listed)
    is_allowed = call_kernel(_replace_ids_with_rows)
    with builder.if_then(is_allowed, likely=True):
        context.compile_internal(builder, _sort, Signature(types.none, (_LIST,), None), [listed])
        call_kernel(turns.tick_listed)
    context.nrt.decref(builder, _LIST, listed)
    checker.require(is_allowed)
    return is_allowed


def _copy_of_array(actors: Any) -> Any:
    return actors.flatten().view(np.int64)


def _copy_of_sequence(actors: Any) -> NDArray[np.int64]:
    copy = np.empty(len(actors), np.int64)
    for position, actor in enumerate(actors):
        copy[position] = actor
    return copy


def _replace_ids_with_rows(rows: Rows, count: int, listed: Cells, clock: int) -> bool:
    """Put its row, or NONE, in the place of each id. Return whether the tick may go ahead."""
    for position in range(count):
        if ids.id_fault(listed[position], rows.capacity) < 0:
            return False
        listed[position] = ids.find(rows, listed[position])
    return calls.can_tick_some(rows, clock)


def _sort(listed: NDArray[np.int64]) -> None:
    """Sort the rows, unless they are in order already, as those of `roster.ids()` are."""
    for position in range(1, len(listed)):
        if listed[position - 1] > listed[position]:
            listed.sort()
            return

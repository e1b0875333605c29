"""This module gives a roster its methods, attributes and operators in compiled code.

A method's parameters and defaults are read from `Roster` itself.
"""

import functools
import inspect
import operator
from collections.abc import Sequence

from numba.core import cgutils, errors, types
from numba.core.imputils import lower_getattr_generic
from numba.extending import lower_builtin
from numba.np.arrayobj import populate_array

from tiptap_actors._numba import compiler, hits_and_ticks, rows, turns
from tiptap_actors._numba.arguments import REFUSED, Allowed, Checker, check_type
from tiptap_actors._numba.calls import CALLS, CLOCK, TICK_OF_ACTOR, TICK_OF_ALL, Call
from tiptap_actors._numba.cells import CellsType, read_cell
from tiptap_actors._numba.lowering import (
    WORD,
    Builder,
    Context,
    Signature,
    Value,
    template,
    type_attributes,
    type_calls,
)
from tiptap_actors._numba.rosters import RosterType
from tiptap_actors.roster.roster import Roster

_ATTRIBUTES = "capacity", "elapsed"


def _check_not_overridden(roster: RosterType, name: str) -> None:
    if name in roster.overridden:
        raise errors.TypingError(
            f"this subclass of Roster has its own {name}, which Numba cannot call"
        )


@type_attributes(RosterType)
def _type_attribute(roster: RosterType, name: str) -> types.Type | None:
    _check_not_overridden(roster, name)
    if name in CALLS:
        typer = functools.partial(_type_call, name, roster)
        return types.BoundFunction(template(f"Roster.{name}", typer), roster)
    if name in _ATTRIBUTES:
        return types.int64
    if name == "kind":
        raise errors.TypingError("roster.kind works only in Python; in Numba, call kind_number")
    if not name.startswith("_") and hasattr(Roster, name):
        raise errors.TypingError(f"roster.{name} works only in Python, outside Numba")
    return None


def _type_call(
    name: str, roster: RosterType, /, *given: types.Type, **named: types.Type
) -> Signature:
    _, *parameters = inspect.signature(getattr(Roster, name)).parameters.values()
    declared = inspect.Signature(parameters)
    try:
        bound = declared.bind(*given, **named).arguments
    except TypeError as error:
        raise errors.TypingError(f"roster.{name}(): {error}") from None
    arguments = [bound.get(each.name, types.Omitted(each.default)) for each in parameters]
    for parameter, argument in zip(parameters, arguments, strict=True):
        if name == "tick" and parameter.name == "actors" and turns.is_sequence(argument):
            turns.check_holds_ids(argument)
        else:
            check_type(parameter.name, argument)
    return Signature(_result_type(CALLS[name], roster), tuple(arguments), roster, declared)


def _result_type(call: Call, roster: RosterType) -> types.Type:
    if call.gives == "column":
        return types.Array(roster.game.value_type, 1, "C", readonly=True)
    if call.gives == "tick":
        return hits_and_ticks.TickType(roster.digest)
    return {"int": types.int64, "bool": types.boolean, "hit": hits_and_ticks.HIT}[call.gives]


def _lower_call(
    name: str, context: Context, builder: Builder, sig: Signature, values: Sequence[Value]
) -> Value:
    call, (roster, *given) = CALLS[name], sig.args
    checker = Checker(context, builder, roster, values[0])
    if name == "tick":
        result = _emit_tick(checker, given, values[1:])
    else:
        result = _emit_call(call, checker, given, values[1:])
    slot = cgutils.alloca_once_value(builder, result)
    done = builder.append_basic_block("done")
    builder.branch(done)
    builder.position_at_end(checker.refused)
    checker.refuse(name, given, values[1:])
    builder.store(result.type(None), slot)  # inside `try`, the code goes on as far as the handler
    builder.branch(done)
    builder.position_at_end(done)
    result = builder.load(slot)
    if call.gives == "column":
        return _column(context, builder, sig, values[0], result)
    if call.gives == "tick":
        return hits_and_ticks.tick_of(context, builder, roster.rows, checker.header)
    if call.gives == "hit":
        return hits_and_ticks.hit_of(context, builder, result)
    gives = types.boolean if result.type == cgutils.bool_t else types.int64
    return context.cast(builder, result, gives, sig.return_type)


def _emit_tick(checker: Checker, given: Sequence[types.Type], values: Sequence[Value]) -> Value:
    actors_type, clock_type = given
    if turns.is_sequence(actors_type):
        clock = checker.number(CLOCK, clock_type, values[1])
        return turns.emit_tick(checker, actors_type, values[0], clock)
    if isinstance(actors_type, types.Integer):
        return _emit_call(TICK_OF_ACTOR, checker, given, values)
    if isinstance(actors_type, (types.Omitted, types.NoneType)):
        return _emit_call(TICK_OF_ALL, checker, given[1:], values[1:])
    return _emit_call(CALLS["tick"], checker, given, values)


def _emit_call(
    call: Call, checker: Checker, given: Sequence[types.Type], values: Sequence[Value]
) -> Value:
    """Emit the checks of the arguments, and then the call of the kernel's function."""
    builder = checker.builder
    arguments = zip(given, values, strict=True)
    numbers = [
        checker.number(each, *next(arguments)) if isinstance(each, Allowed) else WORD(each)
        for each in call.takes
    ]
    sig = compiler.signature_of(call.function, checker.roster.rows, *[types.int64] * len(numbers))
    result = compiler.call(call.function, checker.context, builder, sig, [checker.header, *numbers])
    if sig.return_type == types.int64:
        checker.require(builder.icmp_signed("!=", result, WORD(REFUSED)))
    return result


def _column(
    context: Context, builder: Builder, sig: Signature, value: Value, first: Value
) -> Value:
    roster = cgutils.create_struct_proxy(sig.args[0])(context, builder, value)
    levels, capacity = (
        rows.attribute(context, builder, sig.args[0].rows, roster.rows, name)
        for name in ("levels", "capacity")
    )
    size = WORD(sig.return_type.dtype.bitwidth // 8)
    array = context.make_array(sig.return_type)(context, builder)
    populate_array(array, builder.gep(levels, [first]), [capacity], [size], size, roster.memory)
    context.nrt.incref(builder, sig.return_type, array._getvalue())
    return array._getvalue()


def _number(
    context: Context, builder: Builder, roster: RosterType, value: Value, name: str
) -> Value:
    """An attribute of the rows that is a number, or a column of one."""
    header = cgutils.create_struct_proxy(roster)(context, builder, value).rows
    found = rows.attribute(context, builder, roster.rows, header, name)
    kind = rows.type_of_attribute(roster.rows, name)
    return read_cell(builder, kind, found, WORD(0)) if isinstance(kind, CellsType) else found


lower_getattr_generic(RosterType)(_number)


@type_calls(len)
def _type_len(roster: types.Type) -> Signature | None:
    if not isinstance(roster, RosterType):
        return None
    _check_not_overridden(roster, "__len__")
    return types.int64(roster)


@lower_builtin(len, RosterType)
def _len(context: Context, builder: Builder, sig: Signature, values: Sequence[Value]) -> Value:
    return _number(context, builder, sig.args[0], values[0], "count")


@type_calls(operator.contains)
def _type_contains(roster: types.Type, actor: types.Type) -> Signature | None:
    if not isinstance(roster, RosterType):
        return None
    _check_not_overridden(roster, "__contains__")
    check_type("actor", actor)
    return types.boolean(roster, actor)


def _register(key: object, name: str) -> None:
    lower_builtin(key, RosterType, types.VarArg(types.Any))(
        lambda context, builder, sig, values: _lower_call(name, context, builder, sig, values)
    )


_register(operator.contains, "__contains__")
for _name in CALLS:
    _register(f"Roster.{_name}", _name)

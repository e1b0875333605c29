"""This module gives a roster its methods, attributes and operators in compiled code.

All the methods in `calls.CALLS` share one typer, `_type_call`, and one lowering, `_lower_call`. A
method's parameters and defaults are read from `Roster` itself. For `roster.kill(actor)`, the code
that is emitted does this:

    if actor cannot be an id: go to refused
    result = the kernel's kill(rows, actor)
    go to done
    refused: raise the error that Python's roster.kill(actor) raises
    done: turn the result into a bool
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
from tiptap_actors._numba.arguments import AllowedValues, Checker, check_scalar_type
from tiptap_actors._numba.calls import CALLS, CLOCK, TICK_OF_ACTOR, TICK_OF_ALL, Call, Result
from tiptap_actors._numba.cells import CellsType, emit_read_cell
from tiptap_actors._numba.lowering import (
    WORD,
    Builder,
    Context,
    Signature,
    Value,
    make_template,
    type_attributes,
    type_calls,
)
from tiptap_actors._numba.refusals import emit_refusal
from tiptap_actors._numba.rosters import RosterType
from tiptap_actors.roster.roster import Roster

# These properties of `Roster` work in compiled code. Each is read from the attribute of `Rows` that
# has the same name. That attribute must be a column of one cell, or an integer that is fixed for
# the block. Any other integer would be out of date, because a `Handle` has a `Rows` of its own.
# A property that is worked out from other numbers needs a case in `_emit_number_attribute` instead.
_NUMBER_ATTRIBUTES = ("capacity", "elapsed")


def _method_key(name: str) -> str:
    """Return the key by which Numba pairs the typing of a method with its lowering."""
    return f"Roster.{name}"


# Typing


def _check_not_overridden(roster_type: RosterType, name: str) -> None:
    """Raise TypingError if the roster's subclass has replaced this method or attribute."""
    if name in roster_type.overridden:
        raise errors.TypingError(
            f"this subclass of Roster has its own {name}, which Numba cannot call"
        )


@type_attributes(RosterType)
def _type_roster_attribute(roster_type: RosterType, name: str) -> types.Type | None:
    """Type `roster.name`. Raises TypingError for a part of `Roster` that works only in Python."""
    _check_not_overridden(roster_type, name)
    if name in CALLS:
        typer = functools.partial(_type_call, name, roster_type)
        return types.BoundFunction(make_template(_method_key(name), typer), roster_type)
    if name in _NUMBER_ATTRIBUTES:
        return types.int64
    if name == "kind":
        raise errors.TypingError("roster.kind works only in Python; in Numba, call kind_number")
    if not name.startswith("_") and hasattr(Roster, name):
        raise errors.TypingError(f"roster.{name} works only in Python, outside Numba")
    return None


def _type_call(
    name: str, roster_type: RosterType, /, *positional: types.Type, **keywords: types.Type
) -> Signature:
    """Type a call of the method `name`. Raises TypingError if the arguments do not fit it.

    The signature has one type for each parameter, in order. For an argument that was left out, the
    type is an `Omitted` that holds the default.
    """
    _self, *parameters = inspect.signature(getattr(Roster, name)).parameters.values()
    python_signature = inspect.Signature(parameters)
    try:
        types_by_name = python_signature.bind(*positional, **keywords).arguments
    except TypeError as error:
        raise errors.TypingError(f"roster.{name}(): {error}") from None

    given_types = []
    for parameter in parameters:
        given_type = types_by_name.get(parameter.name, types.Omitted(parameter.default))
        if name == "tick" and parameter.name == "actors" and turns.is_sequence(given_type):
            turns.check_holds_ids(given_type)
        else:
            check_scalar_type(parameter.name, given_type)
        given_types.append(given_type)

    result_type = _result_type(CALLS[name].result, roster_type)
    return Signature(result_type, tuple(given_types), recvr=roster_type, pysig=python_signature)


def _result_type(result: Result, roster_type: RosterType) -> types.Type:
    """Return Numba's type for what a method returns."""
    match result:
        case Result.INT:
            return types.int64
        case Result.BOOL:
            return types.boolean
        case Result.HIT:
            return hits_and_ticks.HIT
        case Result.TICK:
            return hits_and_ticks.TickType(roster_type.digest)
        case Result.COLUMN:
            return types.Array(roster_type.rule_set.value_type, 1, "C", readonly=True)


@type_calls(len)
def _type_len(roster_type: types.Type) -> Signature | None:
    """Type `len(roster)`."""
    if not isinstance(roster_type, RosterType):
        return None
    _check_not_overridden(roster_type, "__len__")
    return types.int64(roster_type)


@type_calls(operator.contains)
def _type_contains(roster_type: types.Type, actor_type: types.Type) -> Signature | None:
    """Type `actor in roster`."""
    if not isinstance(roster_type, RosterType):
        return None
    _check_not_overridden(roster_type, "__contains__")
    check_scalar_type("actor", actor_type)
    return types.boolean(roster_type, actor_type)


# Lowering the methods


def _lower_call(
    name: str, context: Context, builder: Builder, signature: Signature, values: Sequence[Value]
) -> Value:
    """Emit a call of the method `name`, as the module's docstring shows, and return its result."""
    call = CALLS[name]
    roster_type, *given_types = signature.args
    roster, *arguments = values

    checker = Checker(context, builder, roster_type, roster)
    if name == "tick":
        kernel_result = _emit_tick(checker, given_types, arguments)
    else:
        kernel_result = _emit_checked_call(call, checker, given_types, arguments)
    result_variable = cgutils.alloca_once_value(builder, kernel_result)
    done_block = builder.append_basic_block("done")
    builder.branch(done_block)

    builder.position_at_end(checker.refused_block)
    emit_refusal(context, builder, name, checker.roster_address, given_types, arguments)
    # Inside `try`, the code goes on as far as the handler, so it needs a harmless result of zero.
    builder.store(kernel_result.type(None), result_variable)
    builder.branch(done_block)

    builder.position_at_end(done_block)
    kernel_result = builder.load(result_variable)
    match call.result:
        case Result.HIT:
            return hits_and_ticks.emit_hit(context, builder, kernel_result)
        case Result.TICK:
            return hits_and_ticks.emit_tick(context, builder, checker.rows_type, checker.header)
        case Result.COLUMN:
            return _emit_column(context, builder, signature, roster, kernel_result)
        case Result.INT | Result.BOOL:
            kernel_type = types.boolean if kernel_result.type == cgutils.bool_t else types.int64
            return context.cast(builder, kernel_result, kernel_type, signature.return_type)


def _emit_checked_call(
    call: Call, checker: Checker, given_types: Sequence[types.Type], arguments: Sequence[Value]
) -> Value:
    """Emit the checks of the arguments and the call of the kernel. Return the kernel's result."""
    unchecked = zip(given_types, arguments, strict=True)
    numbers = []
    for wanted in call.arguments:
        if isinstance(wanted, AllowedValues):
            given_type, argument = next(unchecked)
            numbers.append(checker.check(wanted, given_type, argument))
        else:
            numbers.append(WORD(wanted))

    number_types = [types.int64] * len(numbers)
    signature = compiler.signature_of(call.function, checker.rows_type, *number_types)
    result = compiler.emit_call(
        call.function, checker.context, checker.builder, signature, [checker.header, *numbers]
    )
    if signature.return_type == types.int64:
        checker.require_not_refused(result)
    return result


def _emit_tick(
    checker: Checker, given_types: Sequence[types.Type], arguments: Sequence[Value]
) -> Value:
    """Emit `tick(actors, clock)` in the form that the type of `actors` calls for.

    The value that this returns means nothing, since the `Tick` is made from the rows' buffers.
    """
    actors_type, clock_type = given_types
    actors, clock = arguments
    if turns.is_sequence(actors_type):
        clock_number = checker.check(CLOCK, clock_type, clock)
        turns.emit_tick_of_sequence(checker, actors_type, actors, clock_number)
        return WORD(0)
    if isinstance(actors_type, types.Integer):
        return _emit_checked_call(TICK_OF_ACTOR, checker, given_types, arguments)
    if isinstance(actors_type, (types.Omitted, types.NoneType)):
        return _emit_checked_call(TICK_OF_ALL, checker, [clock_type], [clock])
    return _emit_checked_call(CALLS["tick"], checker, given_types, arguments)


def _emit_column(
    context: Context, builder: Builder, signature: Signature, roster: Value, start: Value
) -> Value:
    """Emit the array that `column` returns: a view of `rows.levels` from the position `start`.

    The array shares the roster's `meminfo`, so the roster cannot grow while the array lives.
    """
    roster_type = signature.args[0]
    array_type = signature.return_type
    fields = cgutils.create_struct_proxy(roster_type)(context, builder, roster)
    rows_type = roster_type.rows_type
    levels = rows.emit_attribute(context, builder, rows_type, fields.header, "levels")
    capacity = rows.emit_attribute(context, builder, rows_type, fields.header, "capacity")

    itemsize = WORD(array_type.dtype.bitwidth // 8)
    array = context.make_array(array_type)(context, builder)
    populate_array(
        array,
        data=builder.gep(levels, [start]),
        shape=[capacity],
        strides=[itemsize],
        itemsize=itemsize,
        meminfo=fields.meminfo,
    )
    context.nrt.incref(builder, array_type, array._getvalue())
    return array._getvalue()


def _register_lowering(key: object, name: str) -> None:
    """Have Numba lower the calls that were typed under `key` as calls of the method `name`."""

    @lower_builtin(key, RosterType, types.VarArg(types.Any))
    def lower(
        context: Context, builder: Builder, signature: Signature, values: Sequence[Value]
    ) -> Value:
        return _lower_call(name, context, builder, signature, values)


_register_lowering(operator.contains, "__contains__")
for _name in CALLS:
    _register_lowering(_method_key(_name), _name)


# Lowering the attributes


@lower_getattr_generic(RosterType)
def _emit_number_attribute(
    context: Context, builder: Builder, roster_type: RosterType, roster: Value, name: str
) -> Value:
    """Emit a read of the number `name` of the roster's rows.

    A number that lies in the roster's block, such as `elapsed`, is a column of one cell.
    """
    header = cgutils.create_struct_proxy(roster_type)(context, builder, roster).header
    attribute = rows.emit_attribute(context, builder, roster_type.rows_type, header, name)
    attribute_type = rows.type_of_attribute(roster_type.rows_type, name)
    if isinstance(attribute_type, CellsType):
        return emit_read_cell(builder, attribute_type, attribute, WORD(0))
    return attribute


@lower_builtin(len, RosterType)
def _lower_len(
    context: Context, builder: Builder, signature: Signature, values: Sequence[Value]
) -> Value:
    """Emit `len(roster)`."""
    (roster_type,) = signature.args
    (roster,) = values
    return _emit_number_attribute(context, builder, roster_type, roster, "count")

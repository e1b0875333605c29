"""This module raises Python's own error for a call that compiled code has refused.

Compiled code only decides whether a call is allowed, and builds no error message. When it refuses a
call, it raises `RefusedCall` with the method's name and arguments. Numba makes the exception object
only once it is back in Python. At that moment, `RefusedCall.__new__` makes the same call on the
real `Roster`. That call raises the error that it always would, and changes nothing. So the user
never sees a `RefusedCall`, and those messages are not written again in this package.

A mistake that shows while compiling does not come here, and raises a TypingError of its own. For
example, `arguments.Checker._number_of_literal` has the message for a literal name that is unknown.
"""

import ctypes
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import cgutils, types

from tiptap_actors._kernel import constants
from tiptap_actors._numba.lowering import Builder, Context, Value
from tiptap_actors.roster.roster import Roster, storage_of


class RefusedCall(Exception):
    """An exception that is never made, because its constructor raises the real error."""

    def __new__(
        cls, method_name: str, narrow_types: tuple[str, ...], roster_address: int, *given: Any
    ) -> "RefusedCall":
        """Call the roster's method with the given arguments, so that it raises.

        Numba leaks an exception's arguments. So the roster comes as its address, which is safe
        because the caller still holds it. `narrow_types` has `_narrow_type_name` of each argument.
        """
        roster = ctypes.cast(roster_address, ctypes.py_object).value
        storage_of(roster).numba.release_after_error()

        arguments = []
        for type_name, value in zip(narrow_types, given, strict=True):
            if type_name and value is not None:
                value = np.dtype(type_name).type(value)
            arguments.append(value)

        method: Callable[..., object] = getattr(Roster, method_name)
        method(roster, *arguments)
        raise RuntimeError(f"compiled code refused {method_name}{given}, which Python allows")


def emit_refusal(
    context: Context,
    builder: Builder,
    method_name: str,
    roster_address: Value,
    given_types: Sequence[types.Type],
    values: Sequence[Value],
) -> None:
    """Emit code that raises `RefusedCall` for a method and the arguments that it was given.

    The raising is in a function of its own, because a `try` in compiled code catches only what
    comes out of a call. The emitted code returns the error to its caller, unless it is inside a
    `try`. There it goes on to whatever is emitted next, and Numba jumps to the handler later.
    """
    # Constants are built into the raising function, so only the other arguments are passed to it.
    variable_types = [types.int64]
    variables = [roster_address]
    for given_type, value in zip(given_types, values, strict=True):
        if not _is_constant(given_type):
            variable_types.append(given_type)
            variables.append(value)

    function = _define_raiser(context, builder.module, method_name, given_types, variable_types)
    convention = context.call_conv
    status, _ = convention.call_function(builder, function, types.none, variable_types, variables)
    convention.return_status_propagate(builder, status)


def _define_raiser(
    context: Context,
    module: ir.Module,
    method_name: str,
    given_types: Sequence[types.Type],
    variable_types: Sequence[types.Type],
) -> ir.Function:
    """Add a function that raises `RefusedCall` to the module, and return it.

    Its parameters have the `variable_types`. They are the roster's address, and then those of the
    method's arguments that are not constants.
    """
    convention = context.call_conv
    function = cgutils.get_or_insert_function(
        module,
        convention.get_function_type(types.none, variable_types),
        module.get_unique_name("tiptap_actors.refuse"),
    )
    function.linkage = "internal"
    # These two keep the code out of the way of the calls that succeed.
    function.attributes.add("noinline")
    function.attributes.add("cold")

    builder = Builder(function.append_basic_block())
    parameters = iter(convention.decode_arguments(builder, variable_types, function))
    roster_address = next(parameters)
    arguments = []
    for given_type in given_types:
        if _is_constant(given_type):
            arguments.append(_constant_value(given_type))
        else:
            variable = next(parameters)
            context.nrt.incref(builder, given_type, variable)  # the exception takes a reference
            arguments.append(variable)

    narrow_types = tuple(map(_narrow_type_name, given_types))
    exception_arguments = (method_name, narrow_types, roster_address, *arguments)
    convention.return_dynamic_user_exc(builder, RefusedCall, exception_arguments, variable_types)
    return function


def _is_constant(given_type: types.Type) -> bool:
    """Return whether the type tells an argument's value: a literal, a default, or None."""
    return isinstance(given_type, (types.Literal, types.Omitted, types.NoneType))


def _constant_value(given_type: types.Type) -> object:
    """Return the Python value of an argument whose type `_is_constant`."""
    if isinstance(given_type, types.Omitted):
        return given_type.value
    if isinstance(given_type, types.Literal):
        return given_type.literal_value
    return None


def _narrow_type_name(given_type: types.Type) -> str:
    """Return a name such as "int32" for an integer of fewer than 64 bits, and "" for other types.

    Numba gives Python a plain int for any integer. But an id that is too narrow is refused for its
    type, so `RefusedCall` must give the value that type again.
    """
    if isinstance(given_type, types.Optional):
        given_type = given_type.type
    if isinstance(given_type, types.Integer) and given_type.bitwidth < constants.WORD_BITS:
        return str(given_type.name)
    return ""

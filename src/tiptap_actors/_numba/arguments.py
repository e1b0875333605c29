"""This module checks the arguments of a call in compiled code, and turns each into a number.

Compiled code only decides whether an argument will do. If one will not, Python makes the same call,
which raises the error that it always would, and changes nothing.
"""

import ctypes
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numba.core import cgutils, errors, types

from tiptap_actors._kernel import constants
from tiptap_actors._names import choices, composed
from tiptap_actors._numba import names, rows
from tiptap_actors._numba.handles import Handle
from tiptap_actors._numba.lowering import (
    WORD,
    Builder,
    Context,
    Value,
    call_python,
    python,
    python_text,
)
from tiptap_actors._numba.rosters import RosterType
from tiptap_actors._numba.tables import look_up
from tiptap_actors.errors import RulesError, short_repr
from tiptap_actors.roster.roster import Roster, storage_of
from tiptap_actors.rules import times
from tiptap_actors.rules.model import Model

REFUSED = -(2**63)
"""In place of an argument that will not do, or of the result of a call that must raise."""
LIMIT = -1
"""As the highest that an argument may be: the rules' limit."""


class Allowed(NamedTuple):
    """What an argument may be."""

    low: int = 0
    high: int = 0
    text: str = ""
    """What a string is: a "time", or else one of the names that the model lists under this."""
    none: int = REFUSED
    """What the kernel takes for None."""
    is_id: bool = False
    is_bool: bool = False

    def or_none(self) -> "Allowed":
        return self._replace(none=constants.NONE)

    def is_name(self) -> bool:
        return self.text not in ("", "time")

    def highest(self, model: Model) -> int:
        if self.is_name():
            return len(getattr(model, self.text)) - 1
        return model.limit if self.high == LIMIT else self.high


def number_of_text(model: Model, sort: str, text: str) -> int:
    if sort == "time":
        units = times.Units(model.ticks_per_second, model.limit)
        try:
            return times.ticks_in_call(text, units, 0)
        except RulesError:
            return REFUSED
    known: tuple[str, ...] = getattr(model, sort) if sort else ()
    return next((known.index(each) for each in (text, composed(text)) if each in known), REFUSED)


def _number_at_run_time(handle: Handle, sort: str, text: str) -> int:
    return number_of_text(handle.game.model, sort, text)


def check_type(name: str, given: types.Type) -> None:
    """Other types than these could not be handed to Python for its error."""
    plain = given.type if isinstance(given, types.Optional) else types.unliteral(given)
    known = types.Number, types.Boolean, types.NoneType, types.UnicodeType, types.IntEnumMember
    if not isinstance(plain, (*known, types.Omitted)):
        raise errors.TypingError(f"{name} is of type {given}; it must be an integer or a name")


class Checker:
    """Emits the checks of one call. Each is a branch to the block `refused` that is never taken.

    That costs less than combining them, and tells the compiler what the kernel need not test again.
    """

    def __init__(
        self, context: Context, builder: Builder, roster: RosterType, value: Value
    ) -> None:
        self.context, self.builder, self.roster = context, builder, roster
        native = cgutils.create_struct_proxy(roster)(context, builder, value)
        self.header, self.address = native.rows, native.address
        self.refused = builder.append_basic_block("refused")
        self.effect: Value = None  # the number of the call's effect, once that has been checked

    def require(self, condition: Value) -> None:
        passed = self.builder.append_basic_block("passed")
        self.builder.cbranch(condition, passed, self.refused).set_weights([9999, 1])
        self.builder.position_at_end(passed)

    def number(self, allowed: Allowed, given: types.Type, value: Value) -> Value:
        number = self._checked(allowed, given, value)
        if allowed.text == "effect_names":
            self.effect = number
        return number

    def _checked(self, allowed: Allowed, given: types.Type, value: Value) -> Value:
        context, builder = self.context, self.builder
        if isinstance(given, types.Omitted):
            given, value = _default(context, builder, given.value)
        if isinstance(given, types.Optional):
            return self._number_of_optional(allowed, given, value)
        if isinstance(given, types.IntEnumMember):
            given = given.dtype
        if isinstance(given, types.Integer) and not allowed.is_bool:
            number = context.cast(builder, value, given, types.int64)
            if allowed.is_id:
                self._require_id(given, number)
            else:  # a huge uint64 must not pass for a negative number
                low = allowed.low if given.signed else max(allowed.low, 0)
                self.require(self._is_within(number, low, allowed.highest(self.roster.game.model)))
            return number
        number = self._number_of_other(allowed, given, value)
        self.require(builder.icmp_signed("!=", number, WORD(REFUSED)))
        if allowed.text == "time" and isinstance(types.unliteral(given), types.UnicodeType):
            self._require_time(allowed, number)
        return number

    def _require_time(self, allowed: Allowed, ticks: Value) -> None:
        """Check the ticks that came from a time in seconds, which no effect on a clock takes."""
        builder = self.builder
        clock = look_up(builder, self.roster.game.arrays["effects"]["clock"], self.effect)
        self.require(builder.icmp_signed("==", clock, WORD(constants.NONE)))
        self.require(builder.icmp_signed(">=", ticks, WORD(allowed.low)))

    def _number_of_optional(self, allowed: Allowed, given: types.Optional, value: Value) -> Value:
        builder = self.builder
        optional = self.context.make_helper(builder, given, value)
        number = cgutils.alloca_once(builder, WORD)
        with builder.if_else(cgutils.as_bool_bit(builder, optional.valid)) as (is_given, is_none):
            with is_given:
                builder.store(self._checked(allowed, given.type, optional.data), number)
            with is_none:
                builder.store(self._checked(allowed, types.none, value), number)
        return builder.load(number)

    def _number_of_other(self, allowed: Allowed, given: types.Type, value: Value) -> Value:
        if isinstance(given, types.NoneType):
            return WORD(allowed.none)
        if isinstance(given, types.Boolean) and allowed.is_bool:
            return self.context.cast(self.builder, value, given, types.int64)
        if isinstance(given, types.StringLiteral):
            return WORD(self._number_of_literal(allowed, given.literal_value))
        if isinstance(given, types.UnicodeType):
            return self._number_of_string(allowed, value)
        return WORD(REFUSED)

    def _number_of_literal(self, allowed: Allowed, text: str) -> int:
        """Return the number of a string that is known now. Raises TypingError for a wrong name.

        This cannot be checked when the call is typed. Numba would take the error as a cue to try
        again, with the literal as a string that varies.
        """
        model = self.roster.game.model
        number = number_of_text(model, allowed.text, text)
        if number == REFUSED and allowed.is_name():
            known = getattr(model, allowed.text)
            advice = choices(text, known) if known else "the rules have none"
            parameter = allowed.text.removesuffix("_names")
            raise errors.TypingError(f"{parameter} is {short_repr(text)}; {advice}")
        return number

    def _number_of_string(self, allowed: Allowed, text: Value) -> Value:
        """Emit the search for a name that varies. Python reads whatever that does not find."""
        builder = self.builder
        known = getattr(self.roster.game.model, allowed.text) if allowed.is_name() else ()
        if not known:
            return self._ask_python(allowed.text, text)
        found = names.emit_search(self.context, builder, known, text)
        number = cgutils.alloca_once_value(builder, found)
        with cgutils.if_unlikely(builder, builder.icmp_signed("==", found, WORD(constants.NONE))):
            builder.store(self._ask_python(allowed.text, text), number)
        return builder.load(number)

    def _is_within(self, number: Value, low: int, high: int) -> Value:
        above = self.builder.sub(number, WORD(low))
        return self.builder.icmp_unsigned("<", above, WORD(high - low + 1))

    def _require_id(self, given: types.Integer, number: Value) -> None:
        builder = self.builder
        self.require(
            cgutils.true_bit if given.bitwidth == constants.WORD_BITS else cgutils.false_bit
        )
        capacity = rows.attribute(self.context, builder, self.roster.rows, self.header, "capacity")
        self.require(
            builder.icmp_signed("<", builder.and_(number, WORD(constants.ROW_MASK)), capacity)
        )
        has_generation = self._is_within(number, constants.FIRST_ID, (1 << constants.ID_BITS) - 1)
        with cgutils.if_unlikely(builder, builder.not_(has_generation)):
            self.require(builder.icmp_signed("==", number, WORD(constants.WORLD)))

    def _ask_python(self, sort: str, text: Value) -> Value:
        context, builder = self.context, self.builder
        context.nrt.incref(builder, types.unicode_type, text)  # boxing takes a reference
        with python(context, builder) as api:
            strings = [
                python_text(api, sort),
                api.from_native_value(types.unicode_type, text),
            ]
            handle = rows.load_handle(context, builder, self.header)
            found = call_python(api, _number_at_run_time, handle, *strings)
            number = api.long_as_longlong(found)
            for each in (*strings, found):
                api.decref(each)
        with cgutils.if_unlikely(builder, cgutils.is_null(builder, found)):
            context.call_conv.return_exc(builder)
        return number

    def refuse(self, name: str, given: Sequence[types.Type], values: Sequence[Value]) -> None:
        """Raises what the call raises in Python. It is a call itself, so that `try` catches it."""
        context, builder, convention = self.context, self.builder, self.context.call_conv
        pairs = [(types.int64, self.address), *zip(given, values, strict=True)]
        kinds = [kind for kind, _ in pairs if not _is_constant(kind)]
        function = cgutils.get_or_insert_function(
            builder.module,
            convention.get_function_type(types.none, kinds),
            builder.module.get_unique_name("tiptap_actors.refuse"),
        )
        function.linkage = "internal"
        function.attributes.add("noinline")
        function.attributes.add("cold")
        inner = Builder(function.append_basic_block())
        passed, arguments = iter(convention.decode_arguments(inner, kinds, function)), []
        for kind, _ in pairs:
            arguments.append(_constant(kind) if _is_constant(kind) else next(passed))
            if not _is_constant(kind):
                context.nrt.incref(inner, kind, arguments[-1])
        narrow = tuple(map(_narrow_type, given))
        convention.return_dynamic_user_exc(inner, Refusal, (name, narrow, *arguments), kinds)
        variables = [value for kind, value in pairs if not _is_constant(kind)]
        status, _ = convention.call_function(builder, function, types.none, kinds, variables)
        convention.return_status_propagate(builder, status)


def _default(context: Context, builder: Builder, default: object) -> tuple[types.Type, Value]:
    kind = types.none if default is None else types.literal(default)
    return kind, context.get_constant_generic(builder, kind, default)


def _is_constant(kind: types.Type) -> bool:
    return isinstance(kind, (types.Literal, types.Omitted, types.NoneType))


def _constant(kind: types.Type) -> object:
    return kind.value if isinstance(kind, types.Omitted) else getattr(kind, "literal_value", None)


def _narrow_type(kind: types.Type) -> str:
    """Numba gives Python a plain int for any integer, but an id's error is about its type."""
    kind = kind.type if isinstance(kind, types.Optional) else kind
    return (
        kind.name if isinstance(kind, types.Integer) and kind.bitwidth < constants.WORD_BITS else ""
    )


class Refusal(Exception):
    """Numba makes one of these, back in Python, in order to raise it. That raises the real error.

    Numba leaks an exception's arguments, so the roster, which the caller still holds, comes as its
    address.
    """

    def __new__(cls, name: str, narrow: tuple[str, ...], address: int, *given: Any) -> "Refusal":
        roster = ctypes.cast(address, ctypes.py_object).value
        storage_of(roster).numba.write_off_latest_loan()
        arguments = [
            np.dtype(kind).type(value) if kind and value is not None else value
            for kind, value in zip(narrow, given, strict=True)
        ]
        call: Callable[..., object] = getattr(Roster, name)
        call(roster, *arguments)
        raise RuntimeError(f"compiled code refused {name}{given}, which Python allows")

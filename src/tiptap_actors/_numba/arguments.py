"""This module emits the checks of a call's arguments, and turns each argument into a number.

The kernel trusts its callers and takes only integers. In Python, `_arguments` sees to that, and
this module does the same in compiled code. An argument's type is known when compiling, so the type
selects the code:

- An integer is compared with its bounds.
- None becomes the number that the kernel takes for None.
- A string literal is looked up when compiling. Any other string is looked up as the code runs.
- An argument that was left out is checked as its default.

The code only decides whether an argument is allowed. If it is not, `refusals` gets the error.
"""

from typing import NamedTuple

from numba.core import cgutils, errors, types

from tiptap_actors._kernel import constants
from tiptap_actors._names import describe_choices, normalize_name
from tiptap_actors._numba import names, rows
from tiptap_actors._numba.handles import Handle
from tiptap_actors._numba.lowering import (
    WORD,
    Builder,
    Context,
    Value,
    emit_python_call,
    emit_python_string,
    emit_raise_if_null,
    holding_gil,
)
from tiptap_actors._numba.rosters import RosterType
from tiptap_actors._numba.tables import emit_lookup
from tiptap_actors.errors import RulesError, short_repr
from tiptap_actors.rules import times
from tiptap_actors.rules.model import Model

REFUSED = -(2**63)
"""The number for an argument that is not allowed, or the result of a call that must raise."""
RULES_LIMIT = -1
"""As `AllowedValues.high`, this stands for `rules.limit`."""

# Two values of `AllowedValues.strings`
NO_STRINGS = ""
TIMES = "time"

_LAST_ID = (1 << constants.ID_BITS) - 1
_ALMOST_ALWAYS = [9999, 1]  # the odds of a branch, from which LLVM lays out the code
_SCALAR_TYPES = (
    types.Number,
    types.Boolean,
    types.NoneType,
    types.UnicodeType,
    types.IntEnumMember,
    types.Omitted,
)


class AllowedValues(NamedTuple):
    """What one argument of a call may be. `calls` has one of these for each sort of argument."""

    low: int = 0
    high: int = 0
    """The bounds of an integer, both included. Ids and the numbers of names have their own."""
    strings: str = NO_STRINGS
    """Which strings are allowed: `NO_STRINGS`, `TIMES` such as "2s", or names. For names, this is
    the field of `Model` that lists them, such as "kind_names"."""
    number_for_none: int = REFUSED
    """What the kernel takes for None. By default, None is not allowed."""
    is_id: bool = False
    is_bool: bool = False

    def or_none(self) -> "AllowedValues":
        """Return a copy that also allows None, which the kernel takes as NONE."""
        return self._replace(number_for_none=constants.NONE)

    def takes_names(self) -> bool:
        return self.strings not in (NO_STRINGS, TIMES)

    def known_names(self, model: Model) -> tuple[str, ...]:
        """Return the names that are allowed under these rules, in the order of their numbers."""
        return getattr(model, self.strings) if self.takes_names() else ()

    def highest(self, model: Model) -> int:
        """Return the highest integer that is allowed under these rules."""
        if self.takes_names():
            return len(self.known_names(model)) - 1
        return model.limit if self.high == RULES_LIMIT else self.high


def number_of_text(model: Model, strings: str, text: str) -> int:
    """Return a name's number or a time's ticks, or REFUSED. `strings` is as in `AllowedValues`."""
    if strings == TIMES:
        units = times.Units(model.ticks_per_second, model.limit)
        try:
            return times.ticks_in_call(text, units, 0)
        except RulesError:
            return REFUSED

    known_names = AllowedValues(strings=strings).known_names(model)
    for spelling in (text, normalize_name(text)):
        if spelling in known_names:
            return known_names.index(spelling)
    return REFUSED


def _number_at_run_time(handle: Handle, strings: str, text: str) -> int:
    """Return `number_of_text` under a roster's rules. Compiled code calls this function."""
    return number_of_text(handle.rule_set.model, strings, text)


def check_scalar_type(parameter_name: str, given_type: types.Type) -> None:
    """Raise TypingError unless an argument is a number, a bool, a string or None.

    Some of those, such as a float, are never allowed either. But they can be handed to Python when
    the code runs, to get Python's own error, and other types cannot.
    """
    if isinstance(given_type, types.Optional):
        plain_type = given_type.type
    else:
        plain_type = types.unliteral(given_type)
    if not isinstance(plain_type, _SCALAR_TYPES):
        raise errors.TypingError(
            f"{parameter_name} is of type {given_type}; it must be an integer or a name"
        )


class Checker:
    """Emits the checks of one call of a roster's method.

    Each check is a branch of its own to `refused_block`, which `methods` fills in afterwards. That
    costs less than combining the checks, and tells LLVM what the kernel need not test again.
    `header` and `roster_address` are the fields of the roster's struct.
    """

    def __init__(
        self, context: Context, builder: Builder, roster_type: RosterType, roster: Value
    ) -> None:
        self.context = context
        self.builder = builder
        self.rows_type = roster_type.rows_type
        self.rule_set = roster_type.rule_set

        fields = cgutils.create_struct_proxy(roster_type)(context, builder, roster)
        self.header = fields.header
        self.roster_address = fields.address
        self.refused_block = builder.append_basic_block("refused")
        # A time's check needs the call's effect, which always comes earlier among the arguments.
        self._effect: Value = None

    def require(self, condition: Value) -> None:
        """Emit a branch that refuses the call unless the condition holds."""
        passed_block = self.builder.append_basic_block("passed")
        branch = self.builder.cbranch(condition, passed_block, self.refused_block)
        branch.set_weights(_ALMOST_ALWAYS)
        self.builder.position_at_end(passed_block)

    def require_not_refused(self, number: Value) -> None:
        """Emit a branch that refuses the call if the number is REFUSED."""
        self.require(self.builder.icmp_signed("!=", number, WORD(REFUSED)))

    def check(self, allowed: AllowedValues, given_type: types.Type, value: Value) -> Value:
        """Emit the check of one argument, and return the number that the kernel takes for it."""
        number = self._check_by_type(allowed, given_type, value)
        if allowed.strings == "effect_names":
            self._effect = number
        return number

    def _check_by_type(self, allowed: AllowedValues, given_type: types.Type, value: Value) -> Value:
        """Emit the check that suits the argument's type, and return the argument's number."""
        if isinstance(given_type, types.Omitted):
            default = given_type.value
            given_type = types.none if default is None else types.literal(default)
            value = self.context.get_constant_generic(self.builder, given_type, default)
        if isinstance(given_type, types.IntEnumMember):
            given_type = given_type.dtype

        if isinstance(given_type, types.Optional):
            return self._check_optional(allowed, given_type, value)
        if isinstance(given_type, types.Integer) and not allowed.is_bool:
            return self._check_integer(allowed, given_type, value)

        number = self._number_of_non_integer(allowed, given_type, value)
        self.require_not_refused(number)
        is_string = isinstance(types.unliteral(given_type), types.UnicodeType)
        if is_string and allowed.strings == TIMES:
            self._check_ticks_of_time(allowed, number)
        return number

    def _check_optional(
        self, allowed: AllowedValues, given_type: types.Optional, value: Value
    ) -> Value:
        """Emit both checks for an argument that may or may not be None when the code runs."""
        builder = self.builder
        optional = self.context.make_helper(builder, given_type, value)
        number_variable = cgutils.alloca_once(builder, WORD)
        has_value = cgutils.as_bool_bit(builder, optional.valid)
        with builder.if_else(has_value) as (if_value, if_none):
            with if_value:
                number = self._check_by_type(allowed, given_type.type, optional.data)
                builder.store(number, number_variable)
            with if_none:
                number = self._check_by_type(allowed, types.none, value)
                builder.store(number, number_variable)
        return builder.load(number_variable)

    # Integers

    def _check_integer(
        self, allowed: AllowedValues, given_type: types.Integer, value: Value
    ) -> Value:
        """Emit the check of an integer of any width, and return the integer as an int64."""
        number = self.context.cast(self.builder, value, given_type, types.int64)
        if allowed.is_id:
            self._check_id(given_type, number)
            return number

        # A huge uint64 is negative as an int64, and must not pass for a negative number.
        low = allowed.low if given_type.signed else max(allowed.low, 0)
        self.require(self._is_within(number, low, allowed.highest(self.rule_set.model)))
        return number

    def _check_id(self, given_type: types.Integer, number: Value) -> None:
        """Emit the check that a number is WORLD, or could be an id at the roster's capacity.

        This is the test of the kernel's `id_fault`, as separate branches. An integer of fewer than
        64 bits is always refused, as it is in Python.
        """
        builder = self.builder
        is_wide_enough = given_type.bitwidth == constants.WORD_BITS
        self.require(cgutils.true_bit if is_wide_enough else cgutils.false_bit)

        capacity = rows.emit_attribute(
            self.context, builder, self.rows_type, self.header, "capacity"
        )
        row = builder.and_(number, WORD(constants.ROW_MASK))
        self.require(builder.icmp_signed("<", row, capacity))

        has_generation = self._is_within(number, constants.FIRST_ID, _LAST_ID)
        with cgutils.if_unlikely(builder, builder.not_(has_generation)):
            self.require(builder.icmp_signed("==", number, WORD(constants.WORLD)))

    def _is_within(self, number: Value, low: int, high: int) -> Value:
        """Emit `low <= number <= high` as one comparison.

        The comparison is unsigned, so a number below `low` wraps round to a huge offset.
        """
        offset = self.builder.sub(number, WORD(low))
        return self.builder.icmp_unsigned("<", offset, WORD(high - low + 1))

    # None, bools, names and times

    def _number_of_non_integer(
        self, allowed: AllowedValues, given_type: types.Type, value: Value
    ) -> Value:
        """Emit the number for None, a bool or a string. For anything else, it is REFUSED."""
        if isinstance(given_type, types.NoneType):
            return WORD(allowed.number_for_none)
        if isinstance(given_type, types.Boolean) and allowed.is_bool:
            return self.context.cast(self.builder, value, given_type, types.int64)
        if isinstance(given_type, types.StringLiteral):
            return WORD(self._number_of_literal(allowed, given_type.literal_value))
        if isinstance(given_type, types.UnicodeType):
            return self._number_of_varying_string(allowed, value)
        return WORD(REFUSED)

    def _number_of_literal(self, allowed: AllowedValues, text: str) -> int:
        """Return the number of a string that is known now. Raises TypingError for a wrong name.

        This cannot be checked when the call is typed. Numba would take the error as a cue to try
        again, with the literal as a string that varies.
        """
        model = self.rule_set.model
        number = number_of_text(model, allowed.strings, text)
        if number == REFUSED and allowed.takes_names():
            known_names = allowed.known_names(model)
            advice = describe_choices(text, known_names) if known_names else "the rules have none"
            parameter_name = allowed.strings.removesuffix("_names")
            raise errors.TypingError(f"{parameter_name} is {short_repr(text)}; {advice}")
        return number

    def _number_of_varying_string(self, allowed: AllowedValues, text: Value) -> Value:
        """Emit a search for a name. Python reads a time, and any name that the search misses."""
        builder = self.builder
        known_names = allowed.known_names(self.rule_set.model)
        if not known_names:
            return self._number_from_python(allowed, text)

        number = names.emit_search(self.context, builder, known_names, text)
        number_variable = cgutils.alloca_once_value(builder, number)
        is_missing = builder.icmp_signed("==", number, WORD(constants.NONE))
        with cgutils.if_unlikely(builder, is_missing):
            builder.store(self._number_from_python(allowed, text), number_variable)
        return builder.load(number_variable)

    def _number_from_python(self, allowed: AllowedValues, text: Value) -> Value:
        """Emit a call of `_number_at_run_time`, which is slow because it takes the GIL."""
        context = self.context
        builder = self.builder
        context.nrt.incref(builder, types.unicode_type, text)  # boxing takes a reference
        with holding_gil(context, builder) as api:
            strings_object = emit_python_string(api, allowed.strings)
            text_object = api.from_native_value(types.unicode_type, text)
            handle = rows.emit_handle(context, builder, self.header)
            result = emit_python_call(api, _number_at_run_time, handle, strings_object, text_object)
            number = api.long_as_longlong(result)
            for reference in (strings_object, text_object, result):
                api.decref(reference)
        emit_raise_if_null(context, builder, result)
        return number

    def _check_ticks_of_time(self, allowed: AllowedValues, ticks: Value) -> None:
        """Emit the checks of the ticks that came from a time such as "2s".

        An effect that counts a clock's ticks takes no such time. `number_of_text` has checked the
        upper bound, but not the lower.
        """
        builder = self.builder
        clock = emit_lookup(builder, self.rule_set.arrays["effects"]["clock"], self._effect)
        self.require(builder.icmp_signed("==", clock, WORD(constants.NONE)))
        self.require(builder.icmp_signed(">=", ticks, WORD(allowed.low)))

"""This module has the results `Hit` and `Tick` as compiled code sees them.

Each is a struct in compiled code, and is boxed as the real class when it is returned to Python.

Most of their operators use Numba's `overload`, which does typing and lowering in one step. The
decorated function is called with the *types* of the arguments. It returns a plain Python function
for Numba to compile as the operator, or None if the types are none of its business.
"""

import functools
import operator
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numba.core import cgutils, types
from numba.extending import (
    NativeValue,
    box,
    lower_builtin,
    make_attribute_wrapper,
    models,
    overload,
    overload_attribute,
    register_model,
    unbox,
)
from numpy.typing import NDArray

from tiptap_actors._kernel import constants
from tiptap_actors._kernel.outcomes import amount_in, killed_in, pulse_amount_in
from tiptap_actors._numba import compiler, rows
from tiptap_actors._numba.lowering import (
    WORD,
    Boxer,
    Builder,
    Context,
    RuleSetType,
    Signature,
    Value,
    emit_python_call,
    emit_python_string,
)
from tiptap_actors._numba.rule_sets import find_rule_set
from tiptap_actors.roster import logs, ticking
from tiptap_actors.roster.hit import Hit, Pulse


def _emit_boxing_call(function: Callable[..., Any], boxer: Boxer, objects: list[Value]) -> Value:
    """Emit the Python call that makes a boxed result, and release the call's arguments."""
    result = emit_python_call(boxer.pyapi, function, *objects)
    for reference in objects:
        boxer.pyapi.decref(reference)
    return result


# Hit

_HIT_FIELD_TYPES = dict.fromkeys(Hit.__struct_fields__, types.int64) | {"killed": types.boolean}


class HitType(types.Type):
    """The type of a `Hit`, which is the same under all rules."""

    def __init__(self) -> None:
        super().__init__("Hit")


HIT = HitType()


@register_model(HitType)
class _HitModel(models.StructModel):
    """In machine code, a hit is a struct with the fields of `Hit`."""

    def __init__(self, manager: object, hit_type: HitType) -> None:
        super().__init__(manager, hit_type, list(_HIT_FIELD_TYPES.items()))


for _name in _HIT_FIELD_TYPES:
    make_attribute_wrapper(HitType, _name, _name)  # lets compiled code read the field


def _unpack_outcome(low_word: int, high_word: int) -> tuple[int, int, int, bool]:
    """Return the fields of a `Hit`, from the two words into which the kernel packs them.

    The tuple must match `Hit` in order and in types, so a new field of `Hit` needs an item here and
    in the annotation. `_kernel.hits` works out the numbers, and `_kernel.outcomes` packs them.
    """
    return (
        amount_in(low_word, high_word, constants.DEALT_SHIFT),
        amount_in(low_word, high_word, constants.ABSORBED_SHIFT),
        amount_in(low_word, high_word, constants.OVERKILL_SHIFT),
        killed_in(low_word),
    )


def emit_hit(context: Context, builder: Builder, outcome: Value) -> Value:
    """Emit the `Hit` for the pair of words that the kernel's `hit` returned.

    In machine code a struct is the same as a tuple of its fields, so the tuple serves as the hit.
    """
    signature = compiler.signature_of(_unpack_outcome, types.int64, types.int64)
    words = cgutils.unpack_tuple(builder, outcome)
    return compiler.emit_call(_unpack_outcome, context, builder, signature, words)


@box(HitType)
def _box_hit(hit_type: HitType, hit: Value, boxer: Boxer) -> Value:
    """Emit code that makes a Python `Hit` from the struct."""
    fields = cgutils.unpack_tuple(boxer.builder, hit)
    field_objects = [
        boxer.box(field_type, field)
        for field_type, field in zip(_HIT_FIELD_TYPES.values(), fields, strict=True)
    ]
    return _emit_boxing_call(Hit, boxer, field_objects)


@unbox(HitType)
def _unbox_hit(hit_type: HitType, hit_object: Value, boxer: Boxer) -> NativeValue:
    """Emit code that fills the struct from a Python `Hit` that is passed as an argument."""
    hit = cgutils.create_struct_proxy(hit_type)(boxer.context, boxer.builder)
    for name, field_type in _HIT_FIELD_TYPES.items():
        field_object = boxer.pyapi.object_getattr_string(hit_object, name)
        setattr(hit, name, boxer.unbox(field_type, field_object).value)
        boxer.pyapi.decref(field_object)
    return NativeValue(hit._getvalue(), is_error=boxer.pyapi.c_api_error())


# Tick

_TICK_BUFFERS = ("returned", "pulsed", "ended")  # where the rows say what the latest tick did


class TickType(RuleSetType, types.IterableType):
    """The type of a `Tick`. As in Python, a tick is a sequence of the ids that have respawned.

    It belongs to a rule set because `pulses` and `ended` give the names of effects.
    """

    @property
    def iterator_type(self) -> types.Type:
        return rows.INT64_ARRAY.iterator_type


@register_model(TickType)
class _TickModel(models.StructModel):
    """In machine code, a tick is a struct of three arrays, each a copy of one buffer."""

    def __init__(self, manager: object, tick_type: TickType) -> None:
        super().__init__(manager, tick_type, [(name, rows.INT64_ARRAY) for name in _TICK_BUFFERS])


for _name in _TICK_BUFFERS:
    make_attribute_wrapper(TickType, _name, f"_{_name}")  # for the overloads below to read


def _copy_to_array(cells: Any, length: int) -> NDArray[np.int64]:
    """Return a new array with the first `length` cells. Numba compiles this function."""
    array = np.empty(length, np.int64)
    for position in range(length):
        array[position] = cells[position]
    return array


def emit_tick(context: Context, builder: Builder, rows_type: rows.RowsType, header: Value) -> Value:
    """Emit the `Tick` for the latest tick. It copies the buffers, which the next tick reuses."""
    tick = cgutils.create_struct_proxy(TickType(rows_type.digest))(context, builder)
    copy_signature = rows.INT64_ARRAY(rows.INT64_CELLS, types.int64)
    for name in _TICK_BUFFERS:
        buffer_type = rows.type_of_attribute(rows_type, name)
        cells = rows.emit_buffer_attribute(context, builder, buffer_type, header, "values")
        length = rows.emit_buffer_attribute(context, builder, buffer_type, header, "length")

        # Most buffers are empty, and allocating for those would take longer than a small tick.
        null_pointer = cells.type(None)
        setattr(tick, name, rows.emit_borrowed_array(context, builder, null_pointer, WORD(0)))
        with builder.if_then(builder.icmp_signed("!=", length, WORD(0))):
            copy = context.compile_internal(
                builder, _copy_to_array, copy_signature, [cells, length]
            )
            setattr(tick, name, copy)
    return tick._getvalue()


@lower_builtin("getiter", TickType)
def _lower_iter(
    context: Context, builder: Builder, signature: Signature, values: Sequence[Value]
) -> Value:
    """Emit the start of `for actor in tick`, with Numba's own iterator over the array of ids."""
    (tick_type,) = signature.args
    (tick,) = values
    returned = cgutils.create_struct_proxy(tick_type)(context, builder, tick).returned
    emit_array_iter = context.get_function("getiter", signature.return_type(rows.INT64_ARRAY))
    return emit_array_iter(builder, [returned])


@overload(len, strict=False)
def _overload_len(tick_type: Any) -> Any:
    """Implement `len(tick)`."""
    if isinstance(tick_type, TickType):
        return lambda tick: len(tick._returned)
    return None


@overload(operator.getitem, strict=False, jit_options={"boundscheck": True})
def _overload_getitem(tick_type: Any, index_type: Any) -> Any:
    """Implement `tick[index]`."""
    if isinstance(tick_type, TickType):
        return lambda tick, index: tick._returned[index]
    return None


@overload(operator.contains, strict=False)
def _overload_contains(tick_type: Any, actor_type: Any) -> Any:
    """Implement `actor in tick`."""
    if isinstance(tick_type, TickType):
        return lambda tick, actor: actor in tick._returned
    return None


def _effect_names(digest: str) -> NDArray[np.str_]:
    """Return the names of a rule set's effects as an array, which Numba can take as a constant."""
    return find_rule_set(digest).book.vocabulary.effect_names


@overload_attribute(TickType, "pulses")
def _overload_pulses(tick: Any) -> Any:
    """Implement `tick.pulses`.

    The outer `tick` is a type, and the inner one a value. Numba needs the two to have one name.
    """
    effect_names = _effect_names(tick.digest)

    def pulses(tick: Any) -> list[Pulse]:
        words = tick._pulsed
        return [
            Pulse(
                str(effect_names[words[start + constants.PULSED_EFFECT]]),
                words[start + constants.PULSED_SOURCE],
                words[start + constants.PULSED_TARGET],
                pulse_amount_in(words[start + constants.PULSED_OUTCOME]),
                killed_in(words[start + constants.PULSED_OUTCOME]),
            )
            for start in range(0, len(words), constants.PULSED_FIELDS)
        ]

    return pulses


@overload_attribute(TickType, "ended")
def _overload_ended(tick: Any) -> Any:
    """Implement `tick.ended`, which lists the actor and the name of each effect that ended."""
    effect_names = _effect_names(tick.digest)

    def ended(tick: Any) -> list[tuple[int, str]]:
        words = tick._ended
        return [
            (
                words[start + constants.ENDED_ACTOR],
                str(effect_names[words[start + constants.ENDED_EFFECT]]),
            )
            for start in range(0, len(words), constants.ENDED_FIELDS)
        ]

    return ended


@box(TickType)
def _box_tick(tick_type: TickType, tick: Value, boxer: Boxer) -> Value:
    """Emit code that passes the struct's three arrays to `_make_python_tick`."""
    arrays = cgutils.unpack_tuple(boxer.builder, tick)
    array_objects = [boxer.box(rows.INT64_ARRAY, array) for array in arrays]
    digest_object = emit_python_string(boxer.pyapi, tick_type.digest)
    return _emit_boxing_call(_make_python_tick, boxer, [digest_object, *array_objects])


def _make_python_tick(digest: str, returned: Any, pulsed: Any, ended: Any) -> ticking.Tick:
    """Return a Python `Tick`, given arrays with the words of the three buffers."""
    effect_names = _effect_names(digest)

    pulse_columns = logs.Pulses(pulsed, effect_names)
    pulse_fields = [getattr(pulse_columns, name).tolist() for name in Pulse._fields]
    new_pulse = functools.partial(tuple.__new__, Pulse)  # much quicker than calling the class
    pulses = list(map(new_pulse, zip(*pulse_fields, strict=True)))

    ending_columns = logs.Endings(ended, effect_names)
    endings = list(zip(ending_columns.actor.tolist(), ending_columns.effect.tolist(), strict=True))
    return ticking.new_tick(returned.tolist(), pulses, endings)


# The truth of either result. Numba has three separate operations for it.


@overload(operator.truth, strict=False)
def _overload_truth(result_type: Any) -> Any:
    """Implement `operator.truth`: whether a hit dealt damage, or a tick respawned anybody."""
    if isinstance(result_type, HitType):
        return lambda hit: hit.dealt > 0
    if isinstance(result_type, TickType):
        return lambda tick: len(tick) > 0
    return None


@lower_builtin(bool, HitType)
@lower_builtin(bool, TickType)
def _lower_bool(
    context: Context, builder: Builder, signature: Signature, values: Sequence[Value]
) -> Value:
    """Emit `bool(result)`, which is also how Numba tests the condition of an `if`."""
    return context.compile_internal(
        builder, lambda result: operator.truth(result), signature, values
    )


@overload(operator.not_, strict=False)
def _overload_not(result_type: Any) -> Any:
    """Implement `not result`."""
    if isinstance(result_type, (HitType, TickType)):
        return lambda result: not bool(result)
    return None

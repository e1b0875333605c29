"""This module has `Hit` and `Tick` as compiled code sees them. Each returns to Python as itself."""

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
from tiptap_actors._numba import compiler, games, rows
from tiptap_actors._numba.lowering import (
    WORD,
    Builder,
    Context,
    GameType,
    Signature,
    Value,
    call_python,
    python_text,
)
from tiptap_actors.roster import logs, ticking
from tiptap_actors.roster.hit import Hit, Pulse

_HIT_FIELDS = dict.fromkeys(Hit.__struct_fields__, types.int64) | {"killed": types.boolean}
_LOGS = "returned", "pulsed", "ended"


class HitType(types.Type):
    def __init__(self) -> None:
        super().__init__("Hit")


HIT = HitType()


@register_model(HitType)
class _HitModel(models.StructModel):
    def __init__(self, manager: object, hit: HitType) -> None:
        super().__init__(manager, hit, list(_HIT_FIELDS.items()))


for _name in _HIT_FIELDS:
    make_attribute_wrapper(HitType, _name, _name)


def _unpacked(low: int, high: int) -> tuple[int, int, int, bool]:
    return (
        amount_in(low, high, constants.DEALT_SHIFT),
        amount_in(low, high, constants.ABSORBED_SHIFT),
        amount_in(low, high, constants.OVERKILL_SHIFT),
        killed_in(low),
    )


def hit_of(context: Context, builder: Builder, words: Value) -> Value:
    """Given the outcome's two words. A struct has the same form as a tuple of its members."""
    sig = compiler.signature_of(_unpacked, types.int64, types.int64)
    return compiler.call(_unpacked, context, builder, sig, cgutils.unpack_tuple(builder, words))


@box(HitType)
def _box_hit(hit: HitType, value: Value, boxer: Any) -> Value:
    members = cgutils.unpack_tuple(boxer.builder, value)
    return _made_by(Hit, boxer, list(map(boxer.box, _HIT_FIELDS.values(), members)))


@unbox(HitType)
def _unbox_hit(hit: HitType, given: Value, boxer: Any) -> NativeValue:
    native = cgutils.create_struct_proxy(hit)(boxer.context, boxer.builder)
    for name, kind in _HIT_FIELDS.items():
        member = boxer.pyapi.object_getattr_string(given, name)
        setattr(native, name, boxer.unbox(kind, member).value)
        boxer.pyapi.decref(member)
    return NativeValue(native._getvalue(), is_error=boxer.pyapi.c_api_error())


def _made_by(function: Callable[..., Any], boxer: Any, objects: list[Value]) -> Value:
    made = call_python(boxer.pyapi, function, *objects)
    for each in objects:
        boxer.pyapi.decref(each)
    return made


class TickType(GameType, types.IterableType):
    """Copies of a tick's three logs. As in Python, it is a sequence of the ids that came back."""

    @property
    def iterator_type(self) -> types.Type:
        return rows.NUMBERS.iterator_type


@register_model(TickType)
class _TickModel(models.StructModel):
    def __init__(self, manager: object, tick: TickType) -> None:
        super().__init__(manager, tick, [(name, rows.NUMBERS) for name in _LOGS])


for _name in _LOGS:
    make_attribute_wrapper(TickType, _name, f"_{_name}")


def _copied(values: Any, length: int) -> NDArray[np.int64]:
    copy = np.empty(length, np.int64)
    for at in range(length):
        copy[at] = values[at]
    return copy


def tick_of(context: Context, builder: Builder, owner: rows.RowsType, header: Value) -> Value:
    """What the latest tick did."""
    tick = cgutils.create_struct_proxy(TickType(owner.digest))(context, builder)
    for name in _LOGS:
        log = rows.type_of_attribute(owner, name)
        values = rows.log_attribute(context, builder, log, header, "values")
        length = rows.log_attribute(context, builder, log, header, "length")
        # Most logs are empty, and allocating for those would take longer than a small tick.
        setattr(tick, name, rows.borrowed_array(context, builder, values.type(None), WORD(0)))
        with builder.if_then(builder.icmp_signed("!=", length, WORD(0))):
            sig = rows.NUMBERS(rows.LOG_VALUES, types.int64)
            setattr(tick, name, context.compile_internal(builder, _copied, sig, [values, length]))
    return tick._getvalue()


@lower_builtin("getiter", TickType)
def _iterate(context: Context, builder: Builder, sig: Signature, values: Sequence[Value]) -> Value:
    returned = cgutils.create_struct_proxy(sig.args[0])(context, builder, values[0]).returned
    return context.get_function("getiter", sig.return_type(rows.NUMBERS))(builder, [returned])


@overload(operator.truth, strict=False)
def _truth(value: Any) -> Any:
    if isinstance(value, HitType):
        return lambda value: value.dealt > 0
    return (lambda value: len(value) > 0) if isinstance(value, TickType) else None


@lower_builtin(bool, HitType)
@lower_builtin(bool, TickType)
def _bool(context: Context, builder: Builder, sig: Signature, values: Sequence[Value]) -> Value:
    return context.compile_internal(builder, lambda value: operator.truth(value), sig, values)


@overload(operator.not_, strict=False)
def _not(value: Any) -> Any:
    return (lambda value: not bool(value)) if isinstance(value, (HitType, TickType)) else None


@overload(len, strict=False)
def _length(tick: Any) -> Any:
    return (lambda tick: len(tick._returned)) if isinstance(tick, TickType) else None


@overload(operator.getitem, strict=False, jit_options={"boundscheck": True})
def _item(tick: Any, at: Any) -> Any:
    return (lambda tick, at: tick._returned[at]) if isinstance(tick, TickType) else None


@overload(operator.contains, strict=False)
def _contains(tick: Any, actor: Any) -> Any:
    return (lambda tick, actor: actor in tick._returned) if isinstance(tick, TickType) else None


def _effect_names(digest: str) -> NDArray[np.str_]:
    return games.game_with(digest).book.vocabulary.effect_names


@overload_attribute(TickType, "pulses")
def _pulses(tick: Any) -> Any:
    names = _effect_names(tick.digest)

    def pulses(tick: Any) -> list[Pulse]:
        log = tick._pulsed
        return [
            Pulse(
                str(names[log[at + constants.PULSED_EFFECT]]),
                log[at + constants.PULSED_SOURCE],
                log[at + constants.PULSED_TARGET],
                pulse_amount_in(log[at + constants.PULSED_OUTCOME]),
                killed_in(log[at + constants.PULSED_OUTCOME]),
            )
            for at in range(0, len(log), constants.PULSED_FIELDS)
        ]

    return pulses


@overload_attribute(TickType, "ended")
def _ended(tick: Any) -> Any:
    names = _effect_names(tick.digest)

    def ended(tick: Any) -> list[tuple[int, str]]:
        log = tick._ended
        return [
            (log[at + constants.ENDED_ACTOR], str(names[log[at + constants.ENDED_EFFECT]]))
            for at in range(0, len(log), constants.ENDED_FIELDS)
        ]

    return ended


@box(TickType)
def _box_tick(tick: TickType, value: Value, boxer: Any) -> Value:
    arrays = [boxer.box(rows.NUMBERS, each) for each in cgutils.unpack_tuple(boxer.builder, value)]
    digest = python_text(boxer.pyapi, tick.digest)
    return _made_by(_python_tick, boxer, [digest, *arrays])


def _python_tick(digest: str, returned: Any, pulsed: Any, ended: Any) -> ticking.Tick:
    names = _effect_names(digest)
    pulses, endings = logs.Pulses(pulsed, names), logs.Endings(ended, names)
    fields = [getattr(pulses, name).tolist() for name in Pulse._fields]
    pairs = zip(endings.actor.tolist(), endings.effect.tolist(), strict=True)
    new_pulse = functools.partial(tuple.__new__, Pulse)  # much quicker than calling the class
    listed_pulses = list(map(new_pulse, zip(*fields, strict=True)))
    return ticking.new_tick(returned.tolist(), listed_pulses, list(pairs))

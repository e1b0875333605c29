"""This module runs a game's step, and finds the events that a second run gained or lost.

An event is its tick, its value, its type and its occurrence within the tick. Types count because
`==` alone would take `Hurt(1)` for `Blocked(1)`, if both were NamedTuples or IntEnums.
"""

from collections.abc import Callable, Hashable, Iterable
from enum import Enum
from typing import Any, TypeAlias

import numpy as np

from tiptap_actors.errors import short_repr
from tiptap_actors.rollback.parts.part import PartList
from tiptap_actors.rollback.step.commands import Inputs

Step: TypeAlias = Callable[[Inputs], Iterable[Hashable] | None]
Events: TypeAlias = tuple[Hashable, ...]
Reported: TypeAlias = list[tuple[int, Any]]


def run(step: Step, inputs: Inputs) -> Events:
    emitted = step(inputs)
    if emitted is None:
        return ()
    if type(emitted) is not list and _is_one_event(emitted):
        raise TypeError(
            f"step gave {short_repr(emitted)}; it must give a list of events, even for one"
        )
    events = tuple(emitted)
    try:
        hash(events)  # now, not at the first rollback, which may come only on a real network
    except TypeError as error:
        raise TypeError(
            f"step must give events that are hashable, such as tuples: {error}"
        ) from None
    return events


def run_alone(parts: PartList, step: Step, inputs: Inputs) -> Events:
    """One step, with all the calls that the state's parts expect around it."""
    parts.begin_steps()
    try:
        events = run(step, inputs)
        parts.after_step()
    finally:
        parts.end_steps()
    return events


def _is_one_event(emitted: object) -> bool:
    """The letters of text, the fields of a NamedTuple and a Flag's bits would pass for events."""
    if isinstance(emitted, tuple):
        return hasattr(emitted, "_fields")
    if isinstance(emitted, (str, bytes, bytearray, Enum)):
        return True
    return not (hasattr(emitted, "__iter__") or hasattr(emitted, "__getitem__"))


def same(event: Any, other: Any) -> bool:
    """Whether two events are one, or two whole tuples of them."""
    return event is other or (event == other and _same_types(event, other))


def _same_types(event: Any, equal: Any) -> bool:
    if type(event) is not type(equal):
        return _plain_type(event) is _plain_type(equal)
    if isinstance(event, tuple):
        for at in range(min(len(event), len(equal))):
            if event[at] is not equal[at] and not _same_types(event[at], equal[at]):
                return False
    elif isinstance(event, frozenset):
        counterparts = dict(zip(equal, equal, strict=True))
        return _same_types(tuple(event), tuple(map(counterparts.get, event)))
    return True


def _plain_type(event: Any) -> type:
    """Whether a value last came out of an array, or was saved, is an accident of rollback."""
    if type(event) is Inputs:
        return tuple
    return type(event.item() if isinstance(event, np.generic) else event)


def report_all(tick: int, events: Events, out: Reported) -> None:
    for event in events:
        out.append((tick, event))


def report_changes(
    tick: int, before: Events, after: Events, cancelled: Reported, new: Reported
) -> None:
    shared, shorter = 0, min(len(before), len(after))
    while shared < shorter and same(before[shared], after[shared]):
        shared += 1
    _report_surplus(tick, before[shared:], after[shared:], cancelled)
    _report_surplus(tick, after[shared:], before[shared:], new)


def _report_surplus(tick: int, events: Events, others: Events, out: Reported) -> None:
    """Appends the events that `others` lacks. Of several that are the same, those are the last."""
    if not events:
        return
    unmatched: dict[Hashable, list[list[Any]]] = {}  # by value: a list of them for each type
    for event in others:
        of_value = unmatched.setdefault(event, [])
        if alike := _of_its_types(event, of_value):
            alike.append(event)
        else:
            of_value.append([event])
    for event in events:
        if unmatched and (alike := _of_its_types(event, unmatched.get(event))):
            alike.pop()
        else:
            out.append((tick, event))


def _of_its_types(event: Any, of_value: list[list[Any]] | None) -> list[Any] | None:
    for alike in of_value or ():
        if alike and _same_types(event, alike[0]):
            return alike
    return None


def why_never_equal(event: Any, other: Any) -> str:
    """What is wrong with an event that would differ from itself in every run, or ""."""
    if type(event) is not type(other) or event is other or event == other:
        return ""
    kind: Any = type(event)
    if isinstance(event, tuple):
        return next(filter(None, map(why_never_equal, event, other)), "")
    if event != event and other != other:
        return "an event holds NaN, which equals nothing; return None in its place"
    if kind.__eq__ is object.__eq__ and not isinstance(event, Enum):
        return (
            f"each {kind.__name__} equals only itself, so every run gives another event; "
            "return a tuple, a NamedTuple or a frozen dataclass of plain values"
        )
    if repr(event) == repr(other):
        return (
            f"two {kind.__name__} events look alike but are unequal, as when they hold NaN or "
            "a plain object; put only numbers, text and the like in them"
        )
    return ""

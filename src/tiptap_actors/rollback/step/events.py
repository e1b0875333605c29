"""This module runs a game's step, and finds the events that a second run of it gained or lost.

After a rollback a tick runs again, and the game must not play its sounds twice. So the timeline
compares the tick's new events with those of its last run. If the first run gave `["bang", "hit"]`
and the second gives `["bang", "bang"]`, then one "hit" is cancelled and one "bang" is new.

Two events are *the same* if they are equal and also have the same types, inside tuples and frozen
sets too. Types count because `==` alone would take `Hurt(1)` for `Blocked(1)`, if both were
NamedTuples or IntEnums. Within a tick, each occurrence counts, and the order does not.
"""

from collections.abc import Callable, Hashable, Iterable
from enum import Enum
from typing import Any, TypeAlias

import numpy as np

from tiptap_actors.errors import short_repr
from tiptap_actors.rollback.step.commands import Inputs

Step: TypeAlias = Callable[[Inputs], Iterable[Hashable] | None]
Events: TypeAlias = tuple[Hashable, ...]
"""The events of one run of one tick."""
Reported: TypeAlias = list[tuple[int, Any]]
"""One of the lists of a `Report`, which hold `(tick, event)`."""


def run_step(step: Step, inputs: Inputs) -> Events:
    """Call the step and return its events. A step that is a generator is run to its end.

    Raises TypeError if the step gives a bare event in place of a list, or one that is unhashable.
    """
    returned = step(inputs)
    if returned is None:
        return ()
    if type(returned) is not list and _is_single_event(returned):
        raise TypeError(
            f"step gave {short_repr(returned)}; it must give a list of events, even for one"
        )

    events = tuple(returned)
    # Only a rollback needs the hashes, but the first one may come only on a real network.
    try:
        hash(events)
    except TypeError as error:
        raise TypeError(
            f"step must give events that are hashable, such as tuples: {error}"
        ) from None
    return events


def _is_single_event(returned: object) -> bool:
    """Return whether a step's result is one event, where it should be a collection of them.

    Text, a NamedTuple and a Flag can be iterated, but their letters, fields and bits are no events.
    """
    if isinstance(returned, tuple):
        return hasattr(returned, "_fields")
    if isinstance(returned, (str, bytes, bytearray, Enum)):
        return True
    return not (hasattr(returned, "__iter__") or hasattr(returned, "__getitem__"))


def are_same(event: Any, other: Any) -> bool:
    """Return whether two events, or two whole tuples of events, are equal and of the same types."""
    return event is other or (event == other and _have_same_types(event, other))


def _have_same_types(event: Any, equal_event: Any) -> bool:
    """Return whether two events that are known to be equal have the same types throughout."""
    if type(event) is not type(equal_event):
        return _plain_type(event) is _plain_type(equal_event)

    if isinstance(event, tuple):
        for index in range(min(len(event), len(equal_event))):
            member, equal_member = event[index], equal_event[index]
            if member is not equal_member and not _have_same_types(member, equal_member):
                return False
    elif isinstance(event, frozenset):
        # Sets have no order, so each member is paired with the one that it equals in the other.
        counterparts = dict(zip(equal_event, equal_event, strict=True))
        return _have_same_types(tuple(event), tuple(map(counterparts.get, event)))
    return True


def _plain_type(event: Any) -> type:
    """Return an event's type, counting a NumPy scalar as Python's, and `Inputs` as a tuple.

    A rollback may change which of the two a game holds. That depends on whether the value last came
    out of an array, or out of a saved state.
    """
    if type(event) is Inputs:
        return tuple
    if isinstance(event, np.generic):
        return type(event.item())
    return type(event)


def report_all(tick: int, events: Events, reported: Reported) -> None:
    """Append each of a tick's events to one of the lists of a report."""
    for event in events:
        reported.append((tick, event))


def report_changes(
    tick: int, before: Events, after: Events, cancelled: Reported, new: Reported
) -> None:
    """Compare two runs of a tick. Add the events that it lost to `cancelled`, and gained to `new`.

    `before` is empty for a tick that has run only once.
    """
    # Most runs begin with the same events in the same order, and those need no matching.
    shorter_length = min(len(before), len(after))
    common = 0
    while common < shorter_length and are_same(before[common], after[common]):
        common += 1

    _report_unmatched(tick, before[common:], after[common:], cancelled)
    _report_unmatched(tick, after[common:], before[common:], new)


def _report_unmatched(tick: int, events: Events, others: Events, reported: Reported) -> None:
    """Append those of `events` that are left once each of `others` has matched one of them.

    Of several events that are the same, the earliest are matched first.
    """
    if not events:
        return

    # A dictionary cannot tell 1 from 1.0. So each key has a list of groups, where a *group* holds
    # the events that are the same in type as well.
    unmatched: dict[Hashable, list[list[Any]]] = {}
    for event in others:
        groups = unmatched.setdefault(event, [])
        group = _find_group(event, groups)
        if group is None:
            groups.append([event])
        else:
            group.append(event)

    for event in events:
        # A tick's first run has no others, and then its events need not be hashed.
        group = _find_group(event, unmatched.get(event)) if unmatched else None
        if group is None:
            reported.append((tick, event))
        else:
            group.pop()


def _find_group(event: Any, groups: list[list[Any]] | None) -> list[Any] | None:
    """Return the non-empty group that has an event's types, among groups that equal the event."""
    if groups is None:
        return None
    for group in groups:
        if group and _have_same_types(event, group[0]):
            return group
    return None


def why_never_equal(event: Any, other: Any) -> str:
    """Return advice if two events differ in a way that would show in any two runs, or else "".

    Such a difference is a fault of the events' type, and no sign that the game went another way.
    """
    if type(event) is not type(other) or event is other or event == other:
        return ""

    if isinstance(event, tuple):
        for member, other_member in zip(event, other, strict=False):
            reason = why_never_equal(member, other_member)
            if reason:
                return reason
        return ""

    cls: Any = type(event)
    if event != event and other != other:
        return "an event holds NaN, which equals nothing; return None in its place"
    if cls.__eq__ is object.__eq__ and not isinstance(event, Enum):
        return (
            f"each {cls.__name__} equals only itself, so every run gives another event; "
            "return a tuple, a NamedTuple or a frozen dataclass of plain values"
        )
    if repr(event) == repr(other):
        return (
            f"two {cls.__name__} events look alike but are unequal, as when they hold NaN or "
            "a plain object; put only numbers, text and the like in them"
        )
    return ""

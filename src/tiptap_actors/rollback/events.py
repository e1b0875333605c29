"""Runs a game's step, and tells which of its events a second run gained or lost.

An event is its tick, its value and its occurrence within the tick.
"""

from collections.abc import Callable, Hashable, Iterable
from typing import Any, TypeAlias

from tiptap_actors.errors import shown

Step: TypeAlias = Callable[[tuple[int, ...]], Iterable[Hashable] | None]
Events: TypeAlias = tuple[Hashable, ...]


def run(step: Step, inputs: tuple[int, ...]) -> Events:
    emitted = step(inputs)
    if emitted is None:
        return ()
    if isinstance(emitted, (str, bytes)):  # each letter would pass for an event
        raise TypeError(f"step gave {shown(emitted)}; it must give a list of events, even for one")
    events = tuple(emitted)
    try:
        hash(events)  # now, not at the first rollback, which may come only on a real network
    except TypeError as error:
        raise TypeError(
            f"step must give events that are hashable, such as tuples: {error}"
        ) from None
    return events


def report_surplus(tick: int, events: Events, others: Events, out: list[tuple[int, Any]]) -> None:
    """Appends the events that `others` lacks. Of equal ones, those are the last."""
    unmatched: dict[Hashable, int] = {}
    for event in others:
        unmatched[event] = unmatched.get(event, 0) + 1
    for event in events:
        if unmatched and unmatched.get(event):
            unmatched[event] -= 1
        else:
            out.append((tick, event))

"""The forms of what a roster hands to a game, which are alike on both builds."""

from collections.abc import Mapping, Sequence
from typing import Any

import msgspec
import numpy as np

from tiptap_actors.rollback.objects import numbers
from tiptap_actors.rollback.objects.forms import Form, List
from tiptap_actors.rollback.objects.known import Known
from tiptap_actors.rollback.objects.nodes import Frame, Opaque
from tiptap_actors.roster.batch import roster_of
from tiptap_actors.roster.checked_taken import came_from, checked_taken
from tiptap_actors.roster.hit import Pulse
from tiptap_actors.roster.roster import Roster
from tiptap_actors.roster.stored_results import ArrayResult, taken_contents
from tiptap_actors.roster.ticking import new_tick

_ARRAY = numbers.Array()
_Effects = tuple[list[Pulse], list[tuple[int, str]]]


class Batch(Form):
    labels, immutable, has_attributes = ("roster",), True, False

    def items(self, live: Any) -> Sequence[Any]:
        return (roster_of(live),)

    def make(self, cls: type, items: list[Any], known: Known) -> Any:
        if not isinstance(items[0], Roster):
            raise TypeError("it belongs to no roster")
        return items[0].batch


class OfArrays(Form):
    """A result that is made from arrays. Results share some, so they count by value."""

    immutable, has_attributes = True, False

    def __init__(self, result: ArrayResult) -> None:
        self.arrays_of, self.maker, self.labels = result.arrays_of, result.make, result.labels

    def items(self, live: Any) -> Sequence[Any]:
        arrays = self.arrays_of(live)
        return [tuple(_ARRAY.items(each)) for each in arrays]

    def make(self, cls: type, items: list[Any], known: Known) -> Any:
        for each in items:
            numbers.check(each)
        return self.maker(*(_ARRAY.make(np.ndarray, each, known) for each in items))


class Tick(List):
    labels, has_attributes = ("effects",), False

    def items(self, live: Any) -> Sequence[Any]:
        return [msgspec.msgpack.encode((live.pulses, live.ended)), *live]

    def fill(self, live: Any, items: list[Any]) -> None:
        super().fill(live, items[1:])

    def make(self, cls: type, items: list[Any], known: Known) -> Any:
        return new_tick([], *msgspec.msgpack.decode(items[0], type=_Effects))

    def fits(self, live: Any, items: list[Any]) -> bool:
        return bool(self.items(live)[0] == items[0])


class Taken(Form):
    """`put` treats the roster that it came from unlike others, so a snapshot tells which it was."""

    labels, immutable, has_attributes = ("rules", "actors", "roster"), True, False

    def items(self, live: Any) -> Sequence[Any]:
        return *taken_contents(live), _Source(live)

    def restored(self, live: Any, items: list[Any], rosters: Mapping[Any, Roster]) -> Any:
        """`live` if it is the same, or else a new one. `rosters` has parts by their names."""
        fingerprint, data, source = items
        if isinstance(source, str):
            source = rosters.get(source)
        if not isinstance(source, Roster | None) or type(data) is not bytes:
            raise TypeError("it is damaged")
        choices = list(rosters.values()) if source is None else [source]
        if live is not None and self.items(live)[:2] == (fingerprint, data):
            is_from_one = any(came_from(live, each) for each in choices)
            if is_from_one == (source is not None):
                return live
        for roster in choices:
            if roster.rules.fingerprint == fingerprint:
                return checked_taken(data, roster.rules, source)
        raise LookupError("no roster of the game has its rules, and it cannot be migrated")


class _Source(Opaque):
    def __init__(self, taken: Any) -> None:
        self.taken = taken

    def for_snapshot(self) -> Any:
        return None


def with_sources(frame: Frame, parts: Mapping[str, Any]) -> Frame:
    """The frame with each `Taken`'s source: a node, another part's name, or else None."""
    if not any(type(node.kind.form) is Taken for node in frame.nodes):
        return frame
    held = *((node, node.live) for node in frame.nodes if not node.kind.is_local), *parts.items()
    rosters = [(token, live) for token, live in held if isinstance(live, Roster)]
    linked = Frame()
    linked.nodes.extend(frame.nodes)
    linked.values.extend(frame.values)
    for at, value in enumerate(frame.values):
        if type(value) is _Source:
            sources = (token for token, roster in rosters if came_from(value.taken, roster))
            linked.values[at] = next(sources, None)
    return linked

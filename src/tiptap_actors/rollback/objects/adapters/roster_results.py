"""These adapters are for what a roster's calls return. Their items are alike on both builds."""

from collections.abc import Mapping, Sequence

import msgspec

from tiptap_actors.rollback.objects.adapters.base import Adapter, Items, Opaque
from tiptap_actors.rollback.parts.stored_arrays import check_packed, pack, unpack
from tiptap_actors.roster.batch import Batch, roster_of
from tiptap_actors.roster.checked_taken import checked_taken
from tiptap_actors.roster.cloning import Taken
from tiptap_actors.roster.hit import Pulse
from tiptap_actors.roster.roster import Roster
from tiptap_actors.roster.stored_results import ArrayResult, taken_contents
from tiptap_actors.roster.ticking import Tick, new_tick
from tiptap_actors.rules.rules import Rules

_Effects = tuple[list[Pulse], list[tuple[int, str]]]


class BatchAdapter(Adapter[Batch]):
    labels, immutable, has_attributes = ("roster",), True, False

    def items(self, live: Batch) -> Sequence[object]:
        return (roster_of(live),)

    def make(self, cls: type, items: Items) -> object:
        if not isinstance(items[0], Roster):
            raise TypeError("it belongs to no roster")
        return items[0].batch


class ArrayResultAdapter(Adapter[object]):
    """For a result that is made from arrays. Results share some, so they count by value."""

    immutable, has_attributes = True, False

    def __init__(self, result: ArrayResult) -> None:
        self.result, self.labels = result, result.labels

    def items(self, live: object) -> Sequence[object]:
        return [tuple(pack(each)) for each in self.result.arrays_of(live)]

    def make(self, cls: type, items: Items) -> object:
        for each in items:
            check_packed(each)
        return self.result.make(*(unpack(each).copy() for each in items))


class TickAdapter(Adapter[Tick]):
    style, labels, has_attributes = "list", ("effects",), False

    def items(self, live: Tick) -> Sequence[object]:
        return [msgspec.msgpack.encode((live.pulses, live.ended)), *live]

    def fill(self, live: Tick, items: Items) -> None:
        live[:] = items[1:]

    def fits(self, live: Tick, items: Items) -> bool:
        return bool(self.items(live)[0] == items[0])

    def make(self, cls: type, items: Items) -> object:
        return new_tick([], *msgspec.msgpack.decode(items[0], type=_Effects))


class TakenSource(Opaque):
    """Stands for the roster that a `Taken` came from, until the writer links it to that one."""

    def __init__(self, taken: Taken) -> None:
        self.taken = taken

    def for_snapshot(self) -> object:
        return None


class TakenAdapter(Adapter[Taken]):
    """`put` treats the roster that it came from unlike others, so a snapshot tells which it was."""

    labels, immutable, has_attributes = ("rules", "actors", "roster"), True, False
    has_identity = True

    def items(self, live: Taken) -> Sequence[object]:
        return *taken_contents(live), TakenSource(live)

    def make_among(
        self, items: Items, rosters: Mapping[object, Roster], known: Mapping[int, Rules]
    ) -> Taken:
        """It needs rules that the game has, by fingerprint. Rosters that are parts go by name."""
        fingerprint, data, source = items
        if isinstance(source, str):
            source = rosters.get(source)
        if not isinstance(source, Roster | None) or type(data) is not bytes:
            raise TypeError("it is damaged")
        for rules in known.values() if source is None else [source.rules]:
            if rules.fingerprint == fingerprint:
                return checked_taken(data, rules, source)
        raise LookupError("no roster of the game has its rules, and it cannot be migrated")

"""These adapters are for what a roster's calls return, which a game may keep in its state.

Those types differ inside between the compiled and the uncompiled build. Their items do not.
"""

from collections.abc import Mapping, Sequence

import msgspec

from tiptap_actors.rollback.objects.adapters.base import Adapter, Items, Opaque
from tiptap_actors.rollback.parts.stored_arrays import check_packed, pack, unpack
from tiptap_actors.roster.batch import Batch, roster_of
from tiptap_actors.roster.cloning import Taken
from tiptap_actors.roster.hit import Pulse
from tiptap_actors.roster.roster import Roster
from tiptap_actors.roster.stored_results import ArrayResult, load_taken, taken_contents
from tiptap_actors.roster.ticking import Tick, new_tick
from tiptap_actors.rules.rules import Rules

_PulsesAndEnded = tuple[list[Pulse], list[tuple[int, str]]]


class BatchAdapter(Adapter[Batch]):
    """For `roster.batch`, whose only item is its roster."""

    labels = ("roster",)
    immutable = True
    has_attributes = False

    def items(self, live: Batch) -> Sequence[object]:
        return (roster_of(live),)

    def make(self, cls: type, items: Items) -> object:
        roster = items[0]
        if not isinstance(roster, Roster):
            raise TypeError("it belongs to no roster")
        return roster.batch


class ArrayResultAdapter(Adapter[object]):
    """For one class of result that is made of arrays.

    Results may share their arrays. So each item is an array packed as plain values, and not the
    array itself, whose identity would count.
    """

    immutable = True
    has_attributes = False

    def __init__(self, result: ArrayResult) -> None:
        self.result = result
        self.labels = result.labels

    def items(self, live: object) -> Sequence[object]:
        return [tuple(pack(array)) for array in self.result.arrays_of(live)]

    def make(self, cls: type, items: Items) -> object:
        for packed in items:
            check_packed(packed)
        arrays = [unpack(packed).copy() for packed in items]
        return self.result.make(*arrays)


class TickAdapter(Adapter[Tick]):
    """For what `roster.tick` returns, which is a list and so may change.

    Its first item is its `pulses` and `ended`, which cannot change, as MessagePack. Its members
    follow.
    """

    style = "list"
    labels = ("effects",)
    has_attributes = False

    def items(self, live: Tick) -> Sequence[object]:
        return [msgspec.msgpack.encode((live.pulses, live.ended)), *live]

    def fill(self, live: Tick, items: Items) -> None:
        live[:] = items[1:]

    def fits(self, live: Tick, items: Items) -> bool:
        return bool(self.items(live)[0] == items[0])

    def make(self, cls: type, items: Items) -> object:
        pulses, ended = msgspec.msgpack.decode(items[0], type=_PulsesAndEnded)
        return new_tick([], pulses, ended)


class TakenSource(Opaque):
    """The item that stands for the roster that a `Taken` came from.

    A walk must not enter that roster, which may be outside the state. If it is inside, the writer
    of a snapshot replaces this item by a link to the roster or by the name of its part.
    """

    def __init__(self, taken: Taken) -> None:
        self.taken = taken

    def for_snapshot(self) -> object:
        return None


class TakenAdapter(Adapter[Taken]):
    """For what `roster.take` returns: its rules' fingerprint, its actors, and its roster.

    The roster is stored because `put` treats the roster that the actors came from unlike others.
    """

    labels = "rules", "actors", "roster"
    immutable = True
    has_identity = True
    has_attributes = False

    def items(self, live: Taken) -> Sequence[object]:
        return *taken_contents(live), TakenSource(live)

    def make_among(
        self, items: Items, rosters: Mapping[object, Roster], known: Mapping[int, Rules]
    ) -> Taken:
        """Return a new `Taken`. A restore calls this in place of `make`, since it needs rules.

        `rosters` are those that are parts, by name. `known` are all the rules that the game has,
        which are searched if the `Taken` has no roster. Raises LookupError if no rules have the
        saved fingerprint.
        """
        fingerprint, data, source = items
        if isinstance(source, str):
            source = rosters.get(source)
        if not isinstance(source, Roster | None) or type(data) is not bytes:
            raise TypeError("it is damaged")

        candidates = known.values() if source is None else [source.rules]
        for rules in candidates:
            if rules.fingerprint == fingerprint:
                return load_taken(data, rules, source)
        raise LookupError("no roster of the game has its rules, and it cannot be migrated")

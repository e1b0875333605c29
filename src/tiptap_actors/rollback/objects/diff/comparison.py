"""A comparison walks two graphs side by side, and names each place at which they disagree."""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterator
from typing import TypeAlias

from tiptap_actors.rollback.objects.adapters import parts
from tiptap_actors.rollback.objects.capture import scenery
from tiptap_actors.rollback.objects.capture.nodes import MISSING
from tiptap_actors.rollback.objects.diff import alignment
from tiptap_actors.rollback.objects.diff.sides import Place, Side
from tiptap_actors.rollback.objects.format.counted import counted_items
from tiptap_actors.rollback.objects.format.entries import Entry, Ref, Token
from tiptap_actors.rollback.objects.format.graph import Graph
from tiptap_actors.rollback.parts import stored_arrays
from tiptap_actors.rollback.parts.differences import MAX_DIFFERENCES, Difference, told_apart
from tiptap_actors.rollback.parts.records import Record

CompareRecords: TypeAlias = Callable[[Record, Record], list[Difference]]
_Index: TypeAlias = int | tuple[int, ...] | None


class Comparison:
    def __init__(self, left: Graph, right: Graph, compare_records: CompareRecords) -> None:
        self.left, self.right, self.compare_records = (
            Side(left, True),
            Side(right, False),
            compare_records,
        )
        self.found: list[Difference] = []
        self._compared_values: set[tuple[int, int]] = set()
        self._waiting: deque[tuple[Place, int, int]] = deque()
        self._put_off: deque[tuple[Place, Ref, Ref]] = deque()

    def differences(self) -> list[Difference]:
        ours, theirs = self.left.graph.roots, self.right.graph.roots
        for root in sorted(ours | theirs, key=lambda name: (name == scenery.ROOT, name)):
            self._tokens(Place(root, ""), ours.get(root, MISSING), theirs.get(root, MISSING))
        while (self._waiting or self._put_off) and len(self.found) < MAX_DIFFERENCES:
            if self._waiting:
                self._entries(*self._waiting.popleft())
            else:
                self._tokens(*self._put_off.popleft())
        return self.found

    def _add(self, place: Place, left: object, right: object, index: _Index = None) -> None:
        if len(self.found) < MAX_DIFFERENCES:
            self.found.append(
                Difference(place.root, place.path.removeprefix("."), index, left, right)
            )

    def _report(self, place: Place, a: Token, b: Token) -> None:
        ours, theirs = self.left.value_of(a), self.right.value_of(b)
        bits = self.left.bits(a), self.right.bits(b)
        self._add(place, *told_apart(ours, theirs, bits) if all(bits) else (ours, theirs))

    def _tokens(self, place: Place, a: Token, b: Token) -> None:
        if self.left.counts_as_none(a) and self.right.counts_as_none(b):
            return
        if type(a) is type(b) is tuple and len(a) == len(b):
            for at, pair in enumerate(zip(a, b, strict=True)):
                self._tokens(place.then(f"[{at}]"), *pair)
            return
        if type(a) is not Ref or type(b) is not Ref:
            if self.left.summary(a) != self.right.summary(b):
                self._report(place, a, b)
            return
        ours, theirs = self.left.graph.entries[a].shape, self.right.graph.entries[b].shape
        is_value = not self.left.is_object(a)
        forms = {(each.style, each.name, each.labels) for each in (ours, theirs)}
        if len(forms) > 1 or is_value == self.right.is_object(b):
            self._report(place, a, b)
        elif not is_value:
            self._objects(place, a, b)
        elif ours.style in ("name", "array", "asset"):
            if self.left.summary(a) != self.right.summary(b):
                self._report(place, a, b)
        elif (a, b) not in self._compared_values:
            self._compared_values.add((a, b))
            self._waiting.append((place, a, b))

    def _objects(self, place: Place, a: Ref, b: Ref) -> None:
        ours, theirs = self.left.partners.get(a), self.right.partners.get(b)
        if ours is None and theirs is None:
            self.left.partners[a], self.right.partners[b] = (b, place), (a, place)
            self._waiting.append((place, a, b))
        elif ours is None or ours[0] != b:
            self._add(place, self.left.home(a), self.right.home(b))

    def _entries(self, place: Place, a: int, b: int) -> None:
        ours, theirs = self.left.graph.entries[a], self.right.graph.entries[b]
        left, right = (each._replace(items=counted_items(each)).named() for each in (ours, theirs))
        for name in left | right:
            pair = left.get(name, MISSING), right.get(name, MISSING)
            self._attribute(place.then(f".{name}"), *pair)
        if ours.shape.style in ("array", "part"):
            for each in self.compare_records(record_of(ours), record_of(theirs)):
                inner = place.then(f".{each.field}") if each.field else place
                self._add(inner, each.left, each.right, each.index)
        elif ours.shape.style == "list":
            self._sequences(place, ours.members, theirs.members)
        elif ours.shape.style in ("dict", "set"):
            self._keyed(place, ours, theirs)

    def _attribute(self, place: Place, a: Token, b: Token) -> None:
        """If `target` is one alien here and another there, the lists should pair them first."""
        if type(a) is type(b) is Ref:
            ours, theirs = self.left.summary(a), self.right.summary(b)
            is_shared = self.left.links[a] > 1 or self.right.links[b] > 1
            has_equal = ours in self.right.present or theirs in self.left.present
            if ours != theirs and is_shared and has_equal:
                self._put_off.append((place, a, b))
                return
        self._tokens(place, a, b)

    def _member(self, place: Place, a: Token, b: Token) -> None:
        """Unlike an attribute, a member that is None is not the same as no member."""
        if a is MISSING or b is MISSING:
            self._report(place, a, b)
        else:
            self._tokens(place, a, b)

    def _sequences(self, place: Place, ours: list[Token], theirs: list[Token]) -> None:
        for a, b in self._aligned(ours, theirs):
            self._member(place.then(f"[{b if a is None else a}]"), _at(ours, a), _at(theirs, b))

    def _aligned(self, ours: list[Token], theirs: list[Token]) -> Iterator[alignment.Pair]:
        def likeness(a: int, b: int) -> int:
            return len(self.left.features(ours[a]) & self.right.features(theirs[b]))

        summaries = list(map(self.left.summary, ours)), list(map(self.right.summary, theirs))
        return alignment.aligned(*summaries, likeness)

    def _keyed(self, place: Place, ours: Entry, theirs: Entry) -> None:
        keys, values = (ours.keys, theirs.keys), (ours.members[1::2], theirs.members[1::2])
        is_dict, pairs = ours.shape.style == "dict", self._matched(*keys)
        order = [pair for pair in pairs if None not in pair]
        for (a, _), (other, _) in zip(order, sorted(order, key=lambda p: p[1] or 0), strict=True):
            if is_dict and a != other:
                here, there = (self.left.value_of(_at(keys[0], at)) for at in (a, other))
                self._add(place.then(f".keys()[{a}]"), here, there)
                break
        for a, b in pairs:
            side, key = (self.right, _at(keys[1], b)) if a is None else (self.left, keys[0][a])
            step, both = f"[{side.graph.described(key)}]", (_at(keys[0], a), _at(keys[1], b))
            if not is_dict:
                self._member(place.then(step), *both)
                continue
            if a is not None and b is not None:
                self._tokens(place.then(f".keys()[{a}]"), *both)
            self._member(place.then(step), _at(values[0], a), _at(values[1], b))

    def _matched(self, ours: list[Token], theirs: list[Token]) -> list[alignment.Pair]:
        """Keys by what they are, and then those objects that are left over in their order."""
        places: dict[Hashable, deque[int]] = defaultdict(deque)
        for b, key in enumerate(theirs):
            places[self.right.identity(key)].append(b)
        partners: dict[int, int] = {}
        for a, key in enumerate(ours):
            if alike := places[self.left.identity(key)]:
                partners[a] = alike.popleft()
        taken = set(partners.values())
        left = [a for a, key in enumerate(ours) if a not in partners and self.left.is_object(key)]
        right = [b for b, key in enumerate(theirs) if b not in taken and self.right.is_object(key)]
        for a, b in self._aligned([ours[a] for a in left], [theirs[b] for b in right]):  # type: ignore[assignment]
            if a is not None and b is not None:
                partners[left[a]] = right[b]
        extra = sorted(set(range(len(theirs))) - set(partners.values()))
        return [(a, partners.get(a)) for a in range(len(ours))] + [(None, b) for b in extra]


def _at(tokens: list[Token], place: int | None) -> Token:
    return MISSING if place is None else tokens[place]


def record_of(entry: Entry) -> Record:
    if entry.shape.style == "part":
        return parts.record_in(entry.items)
    return Record("array", dict(stored_arrays.leaves(stored_arrays.unpack(entry.items))))

"""A comparison has two sides. Each is a graph, with summaries that help to pair its objects."""

import struct
from collections import Counter
from collections.abc import Hashable
from typing import NamedTuple

from tiptap_actors.errors import printable
from tiptap_actors.rollback.objects.capture.nodes import MISSING, with_one_nan
from tiptap_actors.rollback.objects.capture.paths import extended
from tiptap_actors.rollback.objects.format.counted import counted, counts_as_none, is_scenery
from tiptap_actors.rollback.objects.format.encoder import packed
from tiptap_actors.rollback.objects.format.entries import Ref, Token
from tiptap_actors.rollback.objects.format.graph import Graph
from tiptap_actors.rollback.parts.differences import Described


class Place(NamedTuple):
    root: str
    path: str

    def then(self, step: str) -> "Place":
        return Place(self.root, extended(self.path, step))


class Side:
    """A graph, with a summary of each entry that leaves out the objects that it only shares."""

    def __init__(self, graph: Graph, is_left: bool) -> None:
        self.is_left = is_left
        self.partners: dict[int, tuple[int, Place]] = {}
        """For each object, the other side's and the place at which they were paired."""
        self.graph, self.paths = graph, graph.paths()
        self.tokens = {at: list(counted(graph, at)) for at in self.paths}
        self.links = Counter(t for each in self.tokens.values() for _, t in each if type(t) is Ref)
        self.summaries: dict[int, int] = {}
        values = sorted(at for at in self.paths if not self.is_object(Ref(at)))
        for at in (*values, *filter(self.is_object, map(Ref, reversed(self.paths)))):
            self.summaries[at] = hash(self.features(Ref(at)))
        self.present = set(self.summaries.values())

    def features(self, token: Token) -> frozenset[Hashable]:
        if type(token) is not Ref or self.counts_as_none(token):
            return frozenset([self.summary(token)])
        within = [(role, self._within(token, each)) for role, each in self.tokens[token]]
        return frozenset([self.graph.entries[token].shape.name, *Counter(within).items()])

    def _within(self, holder: int, token: Token) -> Hashable:
        if self.is_object(token):
            is_own = self.links[token] == 1 and holder < self.graph.first_value
            if not is_own or token not in self.summaries:
                return self.graph.entries[token].shape.name
        return self.summary(token)

    def summary(self, token: Token) -> Hashable:
        if self.counts_as_none(token):
            return None
        return self.summaries[token] if type(token) is Ref else packed(with_one_nan(token))

    def counts_as_none(self, token: Token) -> bool:
        return counts_as_none(self.graph, token)

    def value_of(self, token: Token) -> object:
        """As a `Difference` holds it, where None means absent."""
        if token is MISSING:
            return None
        return (
            Described(self.graph.described(token)) if type(token) is Ref or token is None else token
        )

    def bits(self, token: Token) -> bytes:
        """Of a float or a NumPy number. Nothing else has any."""
        if type(token) is Ref and self.graph.entries[token].shape.style == "array":
            return bytes(self.graph.entries[token].items[2][:16])
        return struct.pack("<d", token) if type(token) is float else b""

    def is_object(self, token: Token) -> bool:
        """Scenery is none, since like a value it is the same wherever it is met."""
        is_entry = type(token) is Ref and token < self.graph.first_value
        return is_entry and not is_scenery(self.graph, token)

    def identity(self, key: Token) -> Hashable:
        """What a key shares with its like on the other side."""
        if self.is_object(key) and key in self.partners:
            return "paired", key if self.is_left else self.partners[key][0]
        return self.summary(key)

    def home(self, at: Ref) -> Described:
        """Which object a reference leads to."""
        if at in self.partners:
            return Described(printable("".join(self.partners[at][1])))
        return Described(f"another {self.graph.described(at)}")

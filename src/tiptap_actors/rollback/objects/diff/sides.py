"""A comparison has two sides. Each is a graph, with summaries that help to pair its objects.

An entry's *features* are its class and what it holds in each attribute and item. Its *summary* is a
hash of its features. Equal summaries mean that two entries are probably the same thing, and the
number of features that they share says how alike they are.

A feature covers the contents of an object that the entry alone links to, such as an alien's
rectangle. An object that others link to as well, such as the alien's target, counts only by its
class. Otherwise one change in the target would make every alien look different.
"""

import struct
from collections import Counter
from collections.abc import Hashable
from typing import NamedTuple

from tiptap_actors.errors import escape_controls
from tiptap_actors.rollback.objects.capture.nodes import MISSING, with_one_nan
from tiptap_actors.rollback.objects.capture.paths import extend_path
from tiptap_actors.rollback.objects.format.checksum_rules import (
    counted_tokens,
    counts_as_none,
    is_scenery,
)
from tiptap_actors.rollback.objects.format.entries import Ref, Token
from tiptap_actors.rollback.objects.format.graph import Graph
from tiptap_actors.rollback.objects.format.packing import pack
from tiptap_actors.rollback.parts.differences import DescribedValue

_ARRAY_DATA = 2  # an array's items are its dtype, its shape and its bytes
_WIDEST_NUMBER_BYTES = 16  # those of a complex128


class Place(NamedTuple):
    """Where a token lies: the name of a part, and a path from it such as `.aliens[31].rect`."""

    root: str
    path: str

    def then(self, step: str) -> "Place":
        """Return the place that one more step leads to."""
        return Place(self.root, extend_path(self.path, step))


class Pairing(NamedTuple):
    """An object's partner on the other side, and the place at which the two were paired."""

    partner: int
    place: Place


class Side:
    """One of the two graphs in a comparison."""

    def __init__(self, graph: Graph, is_left: bool) -> None:
        self.graph = graph
        self._is_left = is_left
        self.pairings: dict[int, Pairing] = {}
        """By entry, the objects that the comparison has paired so far."""

        nearest_first = list(map(Ref, graph.paths()))
        self._tokens = {entry: list(counted_tokens(graph, entry)) for entry in nearest_first}
        self.link_counts = Counter(
            token for tokens in self._tokens.values() for _, token in tokens if type(token) is Ref
        )
        """For each entry, how many links lead to it."""

        # An entry's summary needs those of what it holds. So values go first, in the order in which
        # they are stored, and then objects, the furthest from the roots first.
        values = sorted(entry for entry in nearest_first if not self.is_object(entry))
        objects = filter(self.is_object, reversed(nearest_first))
        self._summaries: dict[int, int] = {}
        for entry in (*values, *objects):
            self._summaries[entry] = hash(self.features(entry))
        self.all_summaries = set(self._summaries.values())

    def features(self, token: Token) -> frozenset[Hashable]:
        """Return the features of a link's entry. Any other token has one feature: its summary."""
        if type(token) is not Ref or self.counts_as_none(token):
            return frozenset([self.summary(token)])
        held = [(role, self._summary_within(token, inner)) for role, inner in self._tokens[token]]
        with_counts = Counter(held).items()  # the members of a set all have the same role
        return frozenset([self.graph.entries[token].shape.name, *with_counts])

    def summary(self, token: Token) -> Hashable:
        """Return the summary of a link's entry, the bytes of a plain token, or None for None."""
        if self.counts_as_none(token):
            return None
        return self._summaries[token] if type(token) is Ref else pack(with_one_nan(token))

    def counts_as_none(self, token: Token) -> bool:
        return counts_as_none(self.graph, token)

    def is_object(self, token: Token) -> bool:
        """Return whether a token links to an object, which must be paired.

        Scenery is not one, since like a value it is the same wherever it is met.
        """
        is_among_objects = type(token) is Ref and token < self.graph.first_value
        return is_among_objects and not is_scenery(self.graph, token)

    def key_identity(self, key: Token) -> Hashable:
        """Return something that is equal for a key and for the matching key on the other side.

        A key that has been paired already goes by its entry on the left, and others by summary.
        """
        if self.is_object(key) and key in self.pairings:
            left_entry = key if self._is_left else self.pairings[key].partner
            return "paired", left_entry
        return self.summary(key)

    def value_to_report(self, token: Token) -> object:
        """Return the value that a `Difference` holds for a token.

        In a `Difference`, None means absent. So a token that is None is reported as the word.
        """
        if token is MISSING:
            return None
        if token is None or type(token) is Ref:
            return DescribedValue(self.graph.describe(token))
        return token

    def number_bytes(self, token: Token) -> bytes:
        """Return the bytes of a float or a NumPy number, or the first bytes of an array.

        They tell apart two numbers that print alike. Any other token gives no bytes.
        """
        if type(token) is Ref and self.graph.entries[token].shape.style == "array":
            data = self.graph.entries[token].items[_ARRAY_DATA]
            return bytes(data[:_WIDEST_NUMBER_BYTES])
        return struct.pack("<d", token) if type(token) is float else b""

    def describe_target(self, link: Ref) -> DescribedValue:
        """Say which object a link leads to, by its path if it is paired: `game.aliens[3]`."""
        if link in self.pairings:
            place = self.pairings[link].place
            return DescribedValue(escape_controls(place.root + place.path))
        return DescribedValue(f"another {self.graph.describe(link)}")

    def _summary_within(self, holder: int, token: Token) -> Hashable:
        """Return what a token counts as among its holder's features."""
        if self.is_object(token):
            # Equal values share an entry, so one link from a value may stand for many.
            is_owned = self.link_counts[token] == 1 and holder < self.graph.first_value
            if not is_owned or token not in self._summaries:
                return self.graph.entries[token].shape.name
        return self.summary(token)

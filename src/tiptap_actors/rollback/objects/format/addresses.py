"""An original's *addresses* say where it started, so that any launch of the game can find it.

An original may have one address of each sort, and each is a hash of a path from a part:

- *By key*: a path of attributes and dictionary keys alone, such as `game.hero`.
- *By position*: a path through a list, such as the second of two knights in `game.units`. Only
  members of the same kind are counted, so other things in the list do not move it. A list with
  three knights has no such place, since nothing tells which of them is new.

An object's *kind* is a hash of its class and of the words in its attributes: its text, its enum
members, and the names of the constants and images that it holds. Numbers are left out. So a knight
is no archer, though he may start elsewhere or with more health.
"""

import functools
from collections.abc import Mapping
from typing import NamedTuple

from tiptap_actors.rollback.objects.format.entries import Entry, Ref, Token
from tiptap_actors.rollback.objects.format.graph import Graph
from tiptap_actors.rollback.objects.format.marks import hashed


class _Links(NamedTuple):
    """The links of one entry."""

    keyed: list[tuple[Token, Ref]]
    """Those in attributes and under plain keys, each with its attribute or key."""
    members: list[Ref]
    """Those in a list or a set, or that are keys."""
    under_members: list[tuple[Ref, Ref]]
    """The keys of a dictionary that are objects, each with its value."""


_NO_LINKS = _Links([], [], [])


@functools.lru_cache(256)
def kind_without_words(class_name: str) -> int:
    """Return the kind of an object that has nothing but its class to tell it by."""
    return hashed((class_name,)) >> 32


class Addresses:
    """The addresses and kinds of a graph's entries. Each list has 0 for an entry with none."""

    def __init__(self, graph: Graph, names: Mapping[int, str]) -> None:
        """`names` has the names of the constants and assets, where they count as words."""
        self._graph = graph
        self._named_values = {
            number: f"{entry.shape.name}.{entry.items[0]}"
            for number, entry in enumerate(graph.entries[graph.first_value :], graph.first_value)
            if entry.shape.style == "name"
        }
        """The names of the enum members, classes and functions."""
        self._words = {**names, **self._named_values}
        self._links = list(map(self._links_of, graph.entries))
        self.kinds = list(map(self._kind_of, graph.entries))
        self.by_key = [0] * len(graph.entries)
        self.by_position = [0] * len(graph.entries)
        self.holders: dict[int, int] = {}
        """For each entry, the one from which it has its address. Holders come first."""
        self._follow_keys()
        self._follow_positions()

    def owner_of(self, number: int) -> int | None:
        """Return the nearest instance or part that holds an entry, past any containers."""
        holder = self.holders.get(number)
        while holder in self.holders and not self._graph.entries[holder].attributes:
            holder = self.holders[holder]
        return holder

    def _follow_keys(self) -> None:
        for name, root in reversed(self._graph.roots.items()):
            self.by_key[root] = hashed(name)
        reached = list(dict.fromkeys(self._graph.roots.values()))
        for holder in reached:  # which grows meanwhile
            for key, held in self._links[holder].keyed:
                if not self.by_key[held]:
                    self.by_key[held] = hashed((self.by_key[holder], key))
                    self.holders[held] = holder
                    reached.append(held)

    def _follow_positions(self) -> None:
        """Give an address to the members of lists, and to all that only those lead to."""
        reached = [*dict.fromkeys(self._graph.roots.values()), *self.holders]
        for holder in reached:  # which grows meanwhile
            address = self.by_key[holder] or self.by_position[holder]
            steps = self._steps_to_members(holder)
            if not self.by_key[holder]:
                steps += [link for link in self._links[holder].keyed if not self.by_key[link[1]]]
            for step, held in steps:
                if not self.by_position[held]:
                    self.by_position[held] = hashed((address, step))
                    if not self.by_key[held]:
                        self.holders[held] = holder
                        reached.append(held)

    def _steps_to_members(self, holder: int) -> list[tuple[Token, Ref]]:
        """Return each member of an entry, with its kind, its rank among those, and their count."""
        _, members, under_members = self._links[holder]
        if not members:
            return []
        counts: dict[int, int] = {}
        for member in members:
            counts[self.kinds[member]] = counts.get(self.kinds[member], 0) + 1
        is_unordered = self._graph.entries[holder].shape.style == "set"
        ranks = dict.fromkeys(counts, 0)
        steps: dict[Ref, Token] = {}
        for member in members:
            kind = self.kinds[member]
            ranks[kind] += 1
            if counts[kind] == 1 or not is_unordered:
                steps.setdefault(member, (kind, ranks[kind], counts[kind]))
        to_values = [((*steps[key], "value"), value) for key, value in under_members]
        return [(step, member) for member, step in steps.items()] + to_values

    def _links_of(self, entry: Entry) -> _Links:
        if Ref not in map(type, (*entry.attributes.values(), *entry.items)):
            return _NO_LINKS
        named = entry.named().items()
        keyed: list[tuple[Token, Ref]] = [pair for pair in named if type(pair[1]) is Ref]
        if entry.shape.style != "dict":
            return _Links(keyed, [token for token in entry.members if type(token) is Ref], [])
        members, under_members = [], []
        for key, value in zip(entry.members[::2], entry.members[1::2], strict=True):
            is_plain_key = type(key) is not Ref or key in self._named_values
            if not is_plain_key:
                members.append(key)
            if type(value) is Ref and is_plain_key:
                keyed.append(([self._words[key] if type(key) is Ref else key], value))
            elif type(value) is Ref:
                under_members.append((key, value))
        return _Links(keyed, members, under_members)

    def _kind_of(self, entry: Entry) -> int:
        if not entry.attributes and entry.shape.style != "dict":
            return kind_without_words(entry.shape.name)
        fields = entry.attributes.items()
        if entry.shape.style == "dict" and entry.items:
            pairs = zip(entry.members[::2], entry.members[1::2], strict=True)
            fields = (entry.attributes | {k: v for k, v in pairs if type(k) is str}).items()
        words = []
        for key, token in fields:
            if type(token) is str:
                words.append((key, token))
            elif type(token) is Ref and token in self._words:
                words.append((key, self._words[token]))
        if not words:
            return kind_without_words(entry.shape.name)
        return hashed((entry.shape.name, *sorted(words))) >> 32

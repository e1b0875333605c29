"""An original's *addresses* say where it started, so that any launch of the game can find it.

Unlike a mark, an address does not depend on the numbers that an object starts with. An original may
have one address of each sort, and each is a hash of a path from a part:

- *By key*: a path of attributes and dictionary keys alone, such as `game.hero`.
- *By position*: a path through a list, such as the second of two knights in `game.units`. Only
  members of the same kind are counted, so other things in the list do not move it. Their total is
  part of the address. So if another launch starts with three knights, none of them has the address
  of either of the two, since nothing tells which of the three is new.

An object's *kind* is a 32-bit hash of its class and of the *words* in its attributes: its text, its
enum members, and the names of the constants and images that it holds. Numbers are left out. So a
knight is no archer, though he may start elsewhere or with more health.

Addresses and kinds are stored, so none of these hashes may ever change.
"""

import functools
from collections.abc import Mapping
from typing import NamedTuple

from tiptap_actors.rollback.objects.format.entries import Entry, Ref, Token
from tiptap_actors.rollback.objects.format.graph import Graph
from tiptap_actors.rollback.objects.identity.marks import hash_token


class _Links(NamedTuple):
    """The links of one entry, sorted by how they can be addressed."""

    keyed: list[tuple[Token, Ref]]
    """The links in attributes and under plain keys, each after its attribute or key."""
    members: list[Ref]
    """The members of a list or a set, and those keys of a dictionary that are not plain."""
    under_members: list[tuple[Ref, Ref]]
    """The links under those keys, each after its key."""


_NO_LINKS = _Links([], [], [])


@functools.lru_cache(256)
def kind_without_words(class_name: str) -> int:
    """Return the kind of an object that has nothing but its class to tell it by."""
    return hash_token((class_name,)) >> 32


class Addresses:
    """The addresses and kinds of a graph's entries.

    `by_key`, `by_position` and `kinds` go by entry number. An address is 0 if there is none.
    """

    def __init__(self, graph: Graph, names: Mapping[int, str]) -> None:
        """`names` has the names of the constants and assets, which count as words."""
        self._graph = graph
        self._value_names = _names_of_named_values(graph)
        self._words = {**names, **self._value_names}
        self._links = list(map(self._sort_links, graph.entries))

        self.kinds = list(map(self._kind_of, graph.entries))
        self.by_key = [0] * len(graph.entries)
        self.by_position = [0] * len(graph.entries)
        self.holders: dict[int, int] = {}
        """For each entry, the one through which it has its address. Holders come before what they
        hold, and a root that nothing holds has no holder."""
        self._assign_by_key()
        self._assign_by_position()

    def owner_of(self, number: int) -> int | None:
        """Return the nearest instance or part that holds an entry, past any containers."""
        holder = self.holders.get(number)
        while holder in self.holders and not self._graph.entries[holder].attributes:
            holder = self.holders[holder]
        return holder

    def _assign_by_key(self) -> None:
        """Give an address to the roots, and to all that attributes and plain keys lead to."""
        # Reversed, so that an object that is two roots gets the first of its names.
        for name, root in reversed(self._graph.roots.items()):
            self.by_key[root] = hash_token(name)

        queue = list(dict.fromkeys(self._graph.roots.values()))
        for holder in queue:  # the list grows during the loop
            for key, held in self._links[holder].keyed:
                if not self.by_key[held]:
                    self.by_key[held] = hash_token((self.by_key[holder], key))
                    self.holders[held] = holder
                    queue.append(held)

    def _assign_by_position(self) -> None:
        """Give an address to the members of containers, and to all that only those lead to.

        It must follow `_assign_by_key`, and starts from every entry that has an address by key. A
        member that has an address by key gets one by position too. The first path to it decides.
        """
        queue = [*dict.fromkeys(self._graph.roots.values()), *self.holders]
        for holder in queue:  # the list grows during the loop
            holder_address = self.by_key[holder] or self.by_position[holder]
            steps = self._steps_to_members(holder)
            if not self.by_key[holder]:  # as with the sword of the second knight
                for key, held in self._links[holder].keyed:
                    if not self.by_key[held]:
                        steps.append((key, held))

            for step, held in steps:
                if self.by_position[held]:
                    continue
                self.by_position[held] = hash_token((holder_address, step))
                if not self.by_key[held]:  # else it has a holder and is in the queue already
                    self.holders[held] = holder
                    queue.append(held)

    def _steps_to_members(self, holder: int) -> list[tuple[Token, Ref]]:
        """Return the members of a container, each after a step such as "knight, 2, of 2".

        A set has no order, so its member gets a step only if it is the only one of its kind. A
        value under a key that is an object gets that key's step, with the word "value" added.
        """
        _, members, under_members = self._links[holder]
        if not members:
            return []
        totals: dict[int, int] = {}
        for member in members:
            kind = self.kinds[member]
            totals[kind] = totals.get(kind, 0) + 1

        is_ordered = self._graph.entries[holder].shape.style != "set"
        counts_so_far = dict.fromkeys(totals, 0)
        steps: dict[Ref, Token] = {}
        for member in members:
            kind = self.kinds[member]
            counts_so_far[kind] += 1
            if is_ordered or totals[kind] == 1:
                steps.setdefault(member, (kind, counts_so_far[kind], totals[kind]))

        to_members = [(step, member) for member, step in steps.items()]
        to_values = [((*steps[key], "value"), value) for key, value in under_members]
        return to_members + to_values

    def _sort_links(self, entry: Entry) -> _Links:
        """Return an entry's links. A key is *plain* if it is no link, or is a named value."""
        if Ref not in map(type, (*entry.attributes.values(), *entry.items)):
            return _NO_LINKS
        keyed: list[tuple[Token, Ref]] = [
            (name, token) for name, token in entry.named_tokens().items() if type(token) is Ref
        ]
        if entry.shape.style != "dict":
            return _Links(keyed, [token for token in entry.members if type(token) is Ref], [])

        members = []
        under_members = []
        for key, value in zip(entry.members[::2], entry.members[1::2], strict=True):
            if type(key) is Ref and key not in self._value_names:
                members.append(key)
                if type(value) is Ref:
                    under_members.append((key, value))
            elif type(value) is Ref:
                plain_key = self._value_names[key] if type(key) is Ref else key
                keyed.append(([plain_key], value))  # the list tells `["x"]` from `.x`
        return _Links(keyed, members, under_members)

    def _kind_of(self, entry: Entry) -> int:
        """Return an entry's kind. A dictionary's values under text keys count as attributes."""
        fields = entry.attributes
        if entry.shape.style == "dict":
            pairs = zip(entry.members[::2], entry.members[1::2], strict=True)
            fields = fields | {key: value for key, value in pairs if type(key) is str}

        words = []
        for key, token in fields.items():
            if type(token) is str:
                words.append((key, token))
            elif type(token) is Ref and token in self._words:
                words.append((key, self._words[token]))
        if not words:
            return kind_without_words(entry.shape.name)
        return hash_token((entry.shape.name, *sorted(words))) >> 32


def _names_of_named_values(graph: Graph) -> dict[int, str]:
    """Return a name such as `Mood.ANGRY` for each enum member, class and function, by entry."""
    names = {}
    for number in range(graph.first_value, len(graph.entries)):
        entry = graph.entries[number]
        if entry.shape.style == "name":
            names[number] = f"{entry.shape.name}.{entry.items[0]}"
    return names

"""A saved constant is reused only if the one that now has its name is equal to it, to any depth."""

from collections import deque
from collections.abc import Container, Mapping
from typing import TypeAlias

from tiptap_actors.errors import short_repr
from tiptap_actors.rollback.objects.capture.catalog import Catalog
from tiptap_actors.rollback.objects.capture.nodes import MISSING
from tiptap_actors.rollback.objects.capture.walker import frame_of, new_node
from tiptap_actors.rollback.objects.format.counted import counted_items
from tiptap_actors.rollback.objects.format.encoder import packed
from tiptap_actors.rollback.objects.format.entries import Ref, Token
from tiptap_actors.rollback.objects.format.graph import Graph
from tiptap_actors.rollback.objects.format.names import shown
from tiptap_actors.rollback.objects.format.writer import Writer
from tiptap_actors.rollback.objects.restore.live_game import LiveGame

_SKETCH_DEPTH = 3

_Pair: TypeAlias = tuple[int, int]
"""A saved entry and a live one."""


class _Today:
    """The live constants, written as a snapshot would have them."""

    def __init__(self, game: LiveGame, things: list[object], catalog: Catalog) -> None:
        frame = frame_of([new_node(things, catalog.root_info(things, False))])
        written = Writer({"constants": 0}).write(frame, game.names)
        self.graph, self.nodes = written.graph(), written.nodes
        self.places = {id(node.live): at for at, node in enumerate(self.nodes)}
        self.unequal: set[_Pair] = set()
        """Kept, or each of many constants that lead to one change would be followed to it."""

    def note_unequal(self, pair: _Pair | None, holders: Mapping[_Pair, _Pair | None]) -> None:
        while pair is not None:
            self.unequal.add(pair)
            pair = holders[pair]


class Constants:
    def __init__(self, game: LiveGame, candidates: Mapping[int, list[object]]) -> None:
        """`candidates` has what the names of each saved entry lead to now."""
        self.game = game
        self.saved = game.saved
        self._candidates = candidates
        self._today: dict[Catalog, _Today] = {}

    def pairs_if_equal(
        self, start: int, constant: object, found: Mapping[int, object], claimed: Container[int]
    ) -> dict[int, object] | None:
        """Return the live object for an entry and each within it, or None if the constant differs.

        `found` has those that entries stand for already, and `claimed` their ids.
        """
        today = self._written(self.game.catalog_of(start))
        if (place := today.places.get(id(constant))) is None:
            return None
        pairs, taken = dict[int, object](), set[int]()
        holders: dict[_Pair, _Pair | None] = {(start, place): None}
        waiting = deque(holders)
        while waiting:
            ours, theirs = pair = waiting.popleft()
            node, is_asset = today.nodes[theirs], self.saved.entries[ours].shape.style == "asset"
            if found.get(ours, MISSING) is node.live:
                continue
            if not (is_asset or node.info.by_value):  # one object cannot stand for two
                if ours in pairs or theirs in taken:
                    return None
                taken.add(theirs)
                if ours in found or id(node.live) in claimed:
                    today.unequal.add(pair)
            links = None if pair in today.unequal else _links(self.saved, ours, today.graph, theirs)
            if links is None:
                today.note_unequal(pair, holders)
                return None
            for link in links:
                if link not in holders:
                    holders[link] = pair
                    waiting.append(link)
            if ours not in found and not (is_asset and ours in self.saved.index.names):
                pairs.setdefault(ours, node.live)
        return pairs

    def _written(self, catalog: Catalog) -> _Today:
        if catalog not in self._today:
            entries = (at for at in self._candidates if self.game.catalog_of(at) is catalog)
            things = [thing for at in entries for thing in self._candidates[at]]
            self._today[catalog] = _Today(self.game, things, catalog)
        return self._today[catalog]


def _links(saved: Graph, ours: int, live: Graph, theirs: int) -> list[_Pair] | None:
    """What two entries link to, in pairs, or None if they differ in anything else."""
    sides = (saved, ours), (live, theirs)
    outlines, tokens = [], []
    for graph, at in sides:
        shape, attributes, _ = entry = graph.entries[at]
        items = counted_items(entry)
        names = sorted(name for name, token in attributes.items() if token is not MISSING)
        if shape.style == "set":
            items = sorted(items, key=lambda token: _sketch(graph, token, _SKETCH_DEPTH))
        elif ours in saved.index.functions:
            items = items[1:]  # its name has its line, and its fingerprint stands in for it
        outlines.append((shape.style, shape.name, at < graph.first_value, names, len(items)))
        tokens.append([*map(attributes.get, names), *items])
    code, other = saved.index.functions.get(ours), live.index.functions.get(theirs)
    if outlines[0] != outlines[1] or (code and not (other and code.matches(other))):
        return None
    links: list[_Pair] = []
    for a, b in zip(*tokens, strict=True):
        if type(a) is type(b) is Ref:
            links.append((a, b))
        elif Ref in (type(a), type(b)) or packed(a) != packed(b):
            return None
    return links


def _sketch(graph: Graph, token: Token, depth: int) -> int:
    """What a set's member holds, to some depth, to put both sides in one order."""
    if type(token) is not Ref:
        return 0 if token is MISSING else hash(packed(token))
    entry = graph.entries[token]
    within = (*entry.attributes.values(), *entry.items)[:16] if depth else ()
    is_set = entry.shape.style == "set"
    sketches = () if is_set else tuple(_sketch(graph, each, depth - 1) for each in within)
    return hash((entry.shape.name, len(entry.items), sketches))


def changed_constant(name: str) -> str:
    return (
        f"{short_repr(shown(name))} is not as it was saved. Make it a part if it starts at random "
        "or the game changes it, give it in assets= to take whatever has that name now, or use "
        "migrate=True to keep the saved one as a copy"
    )

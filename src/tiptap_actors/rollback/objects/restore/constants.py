"""Compare a saved constant with the live object that has its name.

A constant such as `GOBLIN` is reused only if it is equal to the saved one, to any depth. If a patch
has changed its health, reusing it would silently change the saved game.

The game's own `__eq__` is not asked. The live constants are written as a graph, just as a snapshot
would have them, and the two graphs are walked in step. Sharing must agree too: two saved lists are
not equal to one live list that is held twice.
"""

from collections import deque
from collections.abc import Container, Mapping
from typing import TypeAlias

from tiptap_actors.errors import short_repr
from tiptap_actors.rollback.objects.capture.catalog import Catalog
from tiptap_actors.rollback.objects.capture.nodes import MISSING
from tiptap_actors.rollback.objects.capture.walker import capture_of, new_node
from tiptap_actors.rollback.objects.format.checksum_rules import counted_items
from tiptap_actors.rollback.objects.format.entries import Ref, Token
from tiptap_actors.rollback.objects.format.graph import Graph
from tiptap_actors.rollback.objects.format.naming import without_module
from tiptap_actors.rollback.objects.format.packing import pack
from tiptap_actors.rollback.objects.format.writer import Draft, Writer
from tiptap_actors.rollback.objects.restore.live_game import LiveGame

# How far `_sort_key` looks into a member of a set: how many links deep, and how many tokens wide.
_SORT_KEY_DEPTH = 3
_SORT_KEY_WIDTH = 16

_Pair: TypeAlias = tuple[int, int]
"""The number of an entry in the saved graph, and of one in the graph of live constants."""


def changed_constant_message(name: str) -> str:
    """Return the reason for refusing a constant that differs from the save, with the remedies."""
    quoted_name = short_repr(without_module(name))
    return (
        f"{quoted_name} is not as it was saved. Make it a part if it starts at random "
        "or the game changes it, give it in assets= to take whatever has that name now, or use "
        "migrate=True to keep the saved one as a copy"
    )


def write_live_objects(game: LiveGame, objects: list[object], catalog: Catalog) -> Draft:
    """Write live objects as a snapshot would. Entry 0 is the list that holds them."""
    root_info = catalog.root_info(objects, only_attributes=False)
    capture = capture_of([new_node(objects, root_info)])
    return Writer({"objects": 0}).write(capture, game.names)


class _LiveConstants:
    """The live constants as a graph, with the pairs of entries that are known to differ."""

    def __init__(self, written: Draft) -> None:
        self.graph = written.graph()
        self.nodes = written.nodes
        """The node of each entry in `graph`."""
        self.entry_numbers = {id(node.live): number for number, node in enumerate(self.nodes)}
        """The number of each object's entry, by the id of the object."""
        self.unequal_pairs: set[_Pair] = set()
        """The pairs that are known to differ. Many constants may hold one changed object, and this
        spares walking from each of them down to it."""

    def note_unequal(self, pair: _Pair, holders: Mapping[_Pair, _Pair | None]) -> None:
        """Remember that a pair differs, and so does each pair through which it was reached."""
        unequal: _Pair | None = pair
        while unequal is not None:
            self.unequal_pairs.add(unequal)
            unequal = holders[unequal]


class ConstantComparer:
    """Compares the saved constants of one restore with their live candidates."""

    def __init__(self, game: LiveGame, candidates: Mapping[int, list[object]]) -> None:
        """`candidates` has, by entry, all the live objects that will be compared."""
        self._game = game
        self._saved = game.saved
        self._candidates = candidates
        self._live_by_catalog: dict[Catalog, _LiveConstants] = {}

    def pair_if_equal(
        self,
        entry_number: int,
        constant: object,
        matched: Mapping[int, object],
        claimed_ids: Container[int],
    ) -> dict[int, object] | None:
        """Return the live object for an entry and for each within it, or None if the two differ.

        `matched` has the live objects that entries stand for already, and `claimed_ids` the ids of
        those that are taken. The comparison must agree with both.
        """
        live = self._live_constants(self._game.catalog_of(entry_number))
        constant_number = live.entry_numbers.get(id(constant))
        if constant_number is None:
            return None

        objects: dict[int, object] = {}
        paired_live_numbers: set[int] = set()
        # Each pair that has been met, with the pair that links to it.
        holders: dict[_Pair, _Pair | None] = {(entry_number, constant_number): None}
        waiting = deque(holders)
        while waiting:
            pair = waiting.popleft()
            saved_number, live_number = pair
            node = live.nodes[live_number]
            if matched.get(saved_number, MISSING) is node.live:
                continue

            is_asset = self._saved.entries[saved_number].shape.style == "asset"
            if not (is_asset or node.info.by_value):  # mutable objects must pair off one to one
                if saved_number in objects or live_number in paired_live_numbers:
                    return None
                paired_live_numbers.add(live_number)
                if saved_number in matched or id(node.live) in claimed_ids:
                    live.unequal_pairs.add(pair)  # one of the two is matched with something else

            links = None
            if pair not in live.unequal_pairs:
                links = _pair_links(self._saved, saved_number, live.graph, live_number)
            if links is None:
                live.note_unequal(pair, holders)
                return None
            for link in links:
                if link not in holders:
                    holders[link] = pair
                    waiting.append(link)

            # An asset that has a name of its own is left for the asset finder.
            is_named_asset = is_asset and saved_number in self._saved.index.names
            if saved_number not in matched and not is_named_asset:
                objects.setdefault(saved_number, node.live)
        return objects

    def _live_constants(self, catalog: Catalog) -> _LiveConstants:
        """Return the graph of all the candidates for the entries that have this root's options."""
        if catalog not in self._live_by_catalog:
            objects = []
            for entry_number, candidates in self._candidates.items():
                if self._game.catalog_of(entry_number) is catalog:
                    objects += candidates
            written = write_live_objects(self._game, objects, catalog)
            self._live_by_catalog[catalog] = _LiveConstants(written)
        return self._live_by_catalog[catalog]


def _pair_links(
    saved: Graph, saved_number: int, live: Graph, live_number: int
) -> list[_Pair] | None:
    """Return the links of two entries in pairs, or None if the entries differ in anything else."""
    saved_code = saved.index.functions.get(saved_number)
    is_closure = saved_code is not None
    saved_outline, saved_tokens = _outline_and_tokens(saved, saved_number, is_closure)
    live_outline, live_tokens = _outline_and_tokens(live, live_number, is_closure)
    if saved_outline != live_outline:
        return None
    if saved_code is not None:
        live_code = live.index.functions.get(live_number)
        if live_code is None or not saved_code.matches(live_code):
            return None

    links: list[_Pair] = []
    for saved_token, live_token in zip(saved_tokens, live_tokens, strict=True):
        is_link = type(saved_token) is Ref
        if is_link != (type(live_token) is Ref):
            return None
        if is_link:
            links.append((saved_token, live_token))
        elif pack(saved_token) != pack(live_token):  # as bytes, since `1 == 1.0` in Python
            return None
    return links


def _outline_and_tokens(
    graph: Graph, entry_number: int, is_closure: bool
) -> tuple[tuple[object, ...], list[Token]]:
    """Return an entry's outline, and its tokens in an order that equal entries share.

    The outline is all that must be equal before the tokens can be compared one by one.
    """
    entry = graph.entries[entry_number]
    shape = entry.shape
    names = sorted(name for name, token in entry.attributes.items() if token is not MISSING)
    items = counted_items(entry)
    if shape.style == "set":
        items = sorted(items, key=lambda token: _sort_key(graph, token, _SORT_KEY_DEPTH))
    elif is_closure:
        # The first item is its name, which has its line. Its fingerprint is compared instead.
        items = items[1:]

    is_object = entry_number < graph.first_value
    outline = shape.style, shape.name, is_object, names, len(items)
    return outline, [*map(entry.attributes.get, names), *items]


def _sort_key(graph: Graph, token: Token, depth: int) -> int:
    """Return a hash of what a set's member holds, by which two equal sets get one order."""
    if token is MISSING:
        return 0
    if type(token) is not Ref:
        return hash(pack(token))

    entry = graph.entries[token]
    inner_keys = []
    if depth and entry.shape.style != "set":  # an inner set has no order to rely on either
        inner_tokens = (*entry.attributes.values(), *entry.items)[:_SORT_KEY_WIDTH]
        inner_keys = [_sort_key(graph, inner, depth - 1) for inner in inner_tokens]
    return hash((entry.shape.name, len(entry.items), tuple(inner_keys)))

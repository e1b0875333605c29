"""Make up for what a snapshot of version 2 lacks.

- It has no marks. An entry is taken for an original if it was saved just as that original started.
- It stored the sprites of a group in `assets=` whole. They are scenery today, and are found again
  by what they hold.
- It gave no names to sprite groups. A group that has a name today is found by its path.
- It has only the name of an asset, if that. An asset with no name is the one at the same path.
- It stored the attributes that a dotted name in `skip` leaves out today.
"""

import functools
from collections import defaultdict, deque
from collections.abc import Hashable, Iterator

from tiptap_actors.rollback.objects.capture.catalog import Catalog
from tiptap_actors.rollback.objects.capture.nodes import MISSING
from tiptap_actors.rollback.objects.format.checksum_rules import counts_as_none
from tiptap_actors.rollback.objects.format.entries import Ref, Token
from tiptap_actors.rollback.objects.format.graph import Graph
from tiptap_actors.rollback.objects.format.packing import pack
from tiptap_actors.rollback.objects.format.reader import resolve_tokens
from tiptap_actors.rollback.objects.identity.marks import compute_marks, first_path_hashes
from tiptap_actors.rollback.objects.older_formats.assets import OlderAssetFinder
from tiptap_actors.rollback.objects.older_formats.originals import index_by_mark, own_originals
from tiptap_actors.rollback.objects.restore.constants import write_live_objects
from tiptap_actors.rollback.objects.restore.live_game import LiveGame
from tiptap_actors.rollback.objects.restore.matches import Matches
from tiptap_actors.rollback.objects.restore.plan import RestorePlan

_SPRITE_GROUPS = "groups()"
"""The attribute under which a snapshot has the groups that a sprite is in."""
_SPRITE_DEPTH = 2
"""How deep sprites are compared: their attributes, and the labelled items of those."""
_MAY_BE_ORIGINAL = 1
"""Stands in for the mark of every entry, since any of them may have been an original."""


class Version2AssetFinder(OlderAssetFinder):
    """Finds assets as release 0.2 did, which relied on paths."""

    def find_by_name(self, entry_number: int) -> object:
        """Return the asset that an entry's name leads to, or that started at that path."""
        asset = super().find_by_name(entry_number)
        name = self.saved.index.names.get(entry_number)
        if asset is None and name is not None:
            return self._originals_by_path_text.get(name)
        return asset

    def _find_at_same_path(self, entry_number: int) -> object:
        """Return whatever asset the game has at an unnamed entry's path, for want of any clue."""
        if entry_number in self.saved.index.names:
            return None
        node = self.game.nodes_at_same_path.get(entry_number)
        return node.live if node else None

    @functools.cached_property
    def _originals_by_path_text(self) -> dict[str, object]:
        """The original assets by paths such as `game.hero.image`, which version 2 used as names."""
        start = self.game.originals.start
        paths = start.graph().paths()
        return {
            paths[number]: self.game.original_objects[number] for number in start.content_hashes
        }


def match_originals_and_groups(
    matches: Matches, assets: OlderAssetFinder, named_objects: dict[int, object]
) -> None:
    """Match the scenery, the originals and the sprite groups of a snapshot of version 2.

    `named_objects` has what the name of each named entry leads to.
    """
    game = matches.game
    matches.saved_marks = [_MAY_BE_ORIGINAL] * len(game.saved.entries)
    matches.reused.update(_find_scenery_sprites(game))
    matches.match_originals(_find_unchanged_originals(game, assets))
    matches.match_groups(_find_named_groups(game) | named_objects)


def write_attributes_skipped_today(plan: RestorePlan) -> None:
    """Write the saved attributes that the restore plan left out for a dotted name in `skip`.

    Release 0.2 ignored a name such as `"Camera.offset"`, so its saves hold that attribute. An
    object that is made new would lack it, and with no warning, since version 2 does not list what
    was skipped.
    """

    def write(entry_number: int) -> None:
        node = plan.nodes[entry_number]
        saved_attributes = plan.saved.entries[entry_number].attributes
        skipped_by_dotted_name = node.info.skipped - node.info.catalog.skipped_names
        for name in skipped_by_dotted_name & saved_attributes.keys():
            (value,) = resolve_tokens([saved_attributes[name]], plan.objects)
            if value is not MISSING:
                object.__setattr__(node.live, name, value)

    plan.for_each_entry(plan.attributes.keys() & plan.nodes, write)


def _find_unchanged_originals(game: LiveGame, assets: OlderAssetFinder) -> dict[int, object]:
    """Return the original for each entry that was saved just as that original started.

    Marks are worked out for the game's start, and for the snapshot as if it were a start. Both are
    used only here, so an asset can count in them by the id of its live object.
    """
    start = game.originals.start
    start_graph = start.graph()
    originals = own_originals(game)
    live_asset_ids = {number: id(originals[number]) for number in start.content_hashes}
    live_marks = compute_marks(start_graph, first_path_hashes(start_graph), live_asset_ids)
    originals_by_mark = index_by_mark(live_marks, originals)

    saved = game.saved
    saved_asset_ids = {
        entry_number: id(assets.find_by_name(entry_number))
        for entry_number in saved.index.names
        if saved.entries[entry_number].shape.style == "asset"
    }
    saved_marks = compute_marks(saved, first_path_hashes(saved), saved_asset_ids)
    return {
        entry_number: originals_by_mark[mark]
        for entry_number, mark in enumerate(saved_marks)
        if mark in originals_by_mark
    }


def _find_named_groups(game: LiveGame) -> dict[int, object]:
    """Return the group at each saved group's path, if a class or a global holds it too."""
    if not any(node.info.is_group for node in game.capture.nodes):
        return {}  # which spares the slow search by paths
    return {
        entry_number: node.live
        for entry_number, node in game.nodes_at_same_path.items()
        if node.info.is_group and game.has_name(node.live)
    }


def _find_scenery_sprites(game: LiveGame) -> Iterator[tuple[int, object]]:
    """Yield each saved sprite of a group in `assets=`, with an equal sprite of today's scenery."""
    saved = game.saved
    scenery = game.surroundings.scenery
    scenery_groups = {
        entry_number for entry_number, name in saved.index.names.items() if name in scenery.groups
    }
    if not scenery_groups or not scenery.sprites:
        return

    available = _scenery_sprites_by_description(game)
    for entry_number, entry in enumerate(saved.entries):
        groups = entry.attributes.get(_SPRITE_GROUPS)
        if type(groups) is not Ref or scenery_groups.isdisjoint(saved.entries[groups].links()):
            continue
        if equal_sprites := available[_describe(saved, Ref(entry_number), _SPRITE_DEPTH)]:
            yield entry_number, equal_sprites.popleft()


def _scenery_sprites_by_description(game: LiveGame) -> defaultdict[Hashable, deque[object]]:
    """Return the sprites of today's scenery, in order, under what `_describe` gives for each."""
    sprites = list(game.surroundings.scenery.sprites.values())
    # The new catalog is given no scenery, so these sprites are written whole, as in release 0.2.
    usual = game.catalog_of(0)  # entry 0 is the first root
    catalog = Catalog(usual.registry, [*usual.skip, _SPRITE_GROUPS], usual.assets, usual.parts)
    graph = write_live_objects(game, sprites, catalog).graph()

    by_description: defaultdict[Hashable, deque[object]] = defaultdict(deque)
    for token, sprite in zip(graph.entries[0].items, sprites, strict=True):
        by_description[_describe(graph, token, _SPRITE_DEPTH)].append(sprite)
    return by_description


def _describe(graph: Graph, token: Token, depth: int) -> Hashable:
    """Return a key that is equal for equal sprites, or for equal things within them.

    The key pairs a saved sprite with one of today's scenery. What it covers depends on `depth`:

    - At `_SPRITE_DEPTH` the token is the sprite, and its attributes count, apart from its groups.
    - At the next depth the token is an attribute. Its items count if it has labels, as the numbers
      of a rectangle do.
    - Of any other object only the class counts. It may be the game's state, and so have changed.

    An attribute that is None, is not set, or holds an asset such as an image is left out.
    """
    if counts_as_none(graph, token):
        return None
    if type(token) is not Ref:
        return pack(token)  # as bytes, since `1 == 1.0` in Python

    shape, attributes, items = graph.entries[token]
    contents: dict[Hashable, Token] = {}
    if depth == _SPRITE_DEPTH:
        contents = {name: value for name, value in attributes.items() if name != _SPRITE_GROUPS}
    elif depth > 0 and shape.labels:
        contents = dict(enumerate(items))

    descriptions = set()
    for name_or_place, inner_token in contents.items():
        description = _describe(graph, inner_token, depth - 1)
        if description is not None:
            descriptions.add((name_or_place, description))
    return shape.name, frozenset(descriptions)

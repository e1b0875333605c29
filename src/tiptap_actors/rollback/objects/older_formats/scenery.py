"""Version 2 stored the sprites of a group in `assets=` whole. This module finds them again."""

from collections import defaultdict, deque
from collections.abc import Hashable, Iterator

from tiptap_actors.rollback.objects.capture.catalog import Catalog
from tiptap_actors.rollback.objects.capture.walker import frame_of, new_node
from tiptap_actors.rollback.objects.format.counted import counts_as_none
from tiptap_actors.rollback.objects.format.encoder import packed
from tiptap_actors.rollback.objects.format.entries import Ref, Token
from tiptap_actors.rollback.objects.format.graph import Graph
from tiptap_actors.rollback.objects.format.writer import Writer
from tiptap_actors.rollback.objects.restore.live_game import LiveGame

_OWN_GROUPS = "groups()"
_DEPTH = 2


def members_in_version_2(game: LiveGame) -> Iterator[tuple[int, object]]:
    """Yield each entry that is such a sprite, with the member of today's scenery that equals it."""
    saved, scenery = game.saved, game.surroundings.scenery
    groups = {at for at, name in saved.index.names.items() if name in scenery.groups}
    if not groups or not (sprites := list(scenery.sprites.values())):
        return
    outer = game.catalog_of(0)
    catalog = Catalog(outer.registry, [*outer.skip, _OWN_GROUPS], outer.assets, outer.parts)
    frame = frame_of([new_node(sprites, catalog.root_info(sprites, False))])
    live = Writer({"sprites": 0}).write(frame, game.names).graph()
    alike: dict[Hashable, deque[object]] = defaultdict(deque)
    for token, sprite in zip(live.entries[0].items, sprites, strict=True):
        alike[_contents(live, token, _DEPTH)].append(sprite)
    for at, entry in enumerate(saved.entries):
        own = entry.attributes.get(_OWN_GROUPS)
        is_member = type(own) is Ref and groups.intersection(saved.entries[own].links())
        if is_member and (found := alike[_contents(saved, Ref(at), _DEPTH)]):
            yield at, found.popleft()


def _contents(graph: Graph, token: Token, depth: int) -> Hashable:
    """Its own attributes, and the items of those. What lies further may be the game's state."""
    if counts_as_none(graph, token):
        return None
    if type(token) is not Ref:
        return packed(token)
    shape, attributes, items = graph.entries[token]
    named = {name: each for name, each in attributes.items() if name != _OWN_GROUPS}
    within = (
        named.items() if depth == _DEPTH else enumerate(items if depth and shape.labels else ())
    )
    found = ((role, _contents(graph, each, depth - 1)) for role, each in within)
    return shape.name, frozenset(pair for pair in found if pair[1] is not None)

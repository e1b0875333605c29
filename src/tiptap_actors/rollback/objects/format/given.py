"""A save holds what is in `assets=` by name alone, so it also records what those things held.

A random map, or another level's, has the same names as the saved one. So each thing in `assets=`
has a checksum, and each member of the scenery has a *content*: a hash of what it holds to three
steps, and of its images. They are taken when the State is made, before drawing can leave anything
in those objects.
"""

from collections import defaultdict
from collections.abc import Container
from enum import Enum
from types import FunctionType

from tiptap_actors.rollback.objects.adapters import lookup
from tiptap_actors.rollback.objects.adapters.assets import PictureAdapter
from tiptap_actors.rollback.objects.adapters.registry import TypeRegistry
from tiptap_actors.rollback.objects.capture.catalog import Catalog
from tiptap_actors.rollback.objects.capture.loader import attributes_now
from tiptap_actors.rollback.objects.capture.nodes import Frame, Node, TypeInfo, is_atom
from tiptap_actors.rollback.objects.capture.walker import frame_of, new_node
from tiptap_actors.rollback.objects.format.contents import content_of
from tiptap_actors.rollback.objects.format.encoder import Encoder
from tiptap_actors.rollback.objects.format.entries import GivenAsset
from tiptap_actors.rollback.objects.format.marks import hashed
from tiptap_actors.rollback.objects.format.surroundings import Surroundings
from tiptap_actors.rollback.objects.format.writer import Writer

_STEPS = 3


class GivenAssets:
    def __init__(self, surroundings: Surroundings, game: Frame) -> None:
        """`game` is the frame of the game's start."""
        self._scenery = scenery = surroundings.scenery
        self._catalog = outer = game.nodes[0].info.catalog
        self.checksums: dict[str, int] = {}
        self._digests: dict[str, int] = {}
        self._contents_and_kinds: dict[str, tuple[int, int]] | None = None
        members = defaultdict(list)
        for name in scenery.members:
            members[scenery.places[name].asset].append(name)
        parts = [*surroundings.roots, *surroundings.parts.values()]
        for_one_object = _catalog_without(outer, parts)
        for_scenery = _catalog_without(outer, [*parts, *_state_of(game)] if members else parts)
        for name, asset in surroundings.assets.items():
            info = None if is_atom(asset) else outer.variant(type(asset))
            if name in members:
                own = [] if name in scenery.groups else [asset]
                self._add(name, own, members[name], for_scenery)
            elif name not in scenery.groups and not (
                info and info.is_asset and not _is_mask(asset)
            ):
                self._add(name, [asset], [], for_one_object)

    def contents_and_kinds(self) -> dict[str, tuple[int, int]]:
        """Return the content and the kind of each member of the scenery, by its name.

        Its kind is a hash of its class and its text, which a patch to its numbers leaves alone.
        """
        if self._contents_and_kinds is None:
            art: dict[int, int] = {}
            self._contents_and_kinds = {name: self._described(name, art) for name in self._digests}
        return self._contents_and_kinds

    def stored(self, held: Container[str]) -> dict[str, GivenAsset]:
        """Return what a save records of each thing. `held` has the names that the save holds."""
        scenery = self._scenery
        stored = {name: GivenAsset(checksum, {}, {}) for name, checksum in self.checksums.items()}
        for holder, length in scenery.lengths.items():
            asset = scenery.places[holder].asset if holder in scenery.places else holder
            if asset in stored:
                stored[asset].lengths[holder] = length
        for name in scenery.sprites:
            if name not in held:
                described = self.contents_and_kinds()[name]
                stored[scenery.places[name].asset].absent_sprites[name] = described
        return stored

    def _add(self, name: str, own: list[object], members: list[str], catalog: Catalog) -> None:
        things = [*own, *(self._scenery.members[member] for member in members)]
        frame = frame_of([new_node(things, catalog.root_info(things, False))])
        masks = [
            content_of(node) for node in frame.nodes if node.info.is_asset and _is_mask(node.live)
        ]
        self.checksums[name] = Writer({"": 0}).checksum(frame, hashed(masks))
        if members:
            digests = [0] * len(frame.nodes)
            for _ in range(_STEPS):
                digests = Encoder(frame, "checksum").digests([digest >> 33 for digest in digests])
            by_id = {
                id(node.live): digest for node, digest in zip(frame.nodes, digests, strict=True)
            }
            self._digests |= {
                member: by_id[id(self._scenery.members[member])] for member in members
            }

    def _described(self, name: str, art: dict[int, int]) -> tuple[int, int]:
        """Return a member's content and kind. `art` keeps the contents of images, by their ids."""
        member = self._scenery.members[name]
        info = self._catalog.variant(type(member))
        fields = dict(member) if isinstance(member, dict) else attributes_now(info, member)
        words, images = [], []
        for key, value in fields.items():
            if isinstance(value, (str, Enum)):
                words.append(f"{key}={value}")
            elif not is_atom(value):
                value_info = self._catalog.variant(type(value))
                if isinstance(value_info.adapter, PictureAdapter):
                    if id(value) not in art:
                        art[id(value)] = content_of(Node(value, value_info, value))
                    images.append(art[id(value)])
        return hashed((self._digests[name], images)), hashed((info.name, sorted(words))) >> 32


def _is_mask(asset: object) -> bool:
    """Return whether it is a mask, which unlike an image decides how the game plays."""
    return lookup.key_of(type(asset)) == "pygame.Mask"


class _WithoutCode(Catalog):
    """Counts each function as nothing, so that a patch may change the lambdas of a table."""

    def info_of(self, live: object) -> TypeInfo:
        if type(live) is FunctionType:
            return self.variant(FunctionType, "asset")
        return super().info_of(live)


def _catalog_without(outer: Catalog, left_out: list[object]) -> Catalog:
    """Return options for a walk that enters scenery, but none of these objects."""
    return _WithoutCode(TypeRegistry(), [*outer.skip, *lookup.OWN_GROUPS], left_out, outer.parts)


def _state_of(game: Frame) -> list[object]:
    """Return the game's objects that scenery may refer to without owning, as a tile does its level.

    One that holds only plain values is not among them, since the game may well have been handed
    that by the scenery, as with a starting position.
    """
    game.index()
    state = []
    for node in game.nodes:
        _, attributes, items = game.contents(node)
        if node.info.is_group or Node in map(type, (*attributes, *items)):
            state.append(node.live)
    return state

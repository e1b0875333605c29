"""Record what the game gave in `assets=`, so that a restore can see whether it is still the same.

A save holds those things by name alone, and a random map, or another level's, has the same names as
the saved one. So each thing in `assets=` has a checksum, by which a restore notices a difference.

Each member of the scenery also has a content hash and a kind, by which a restore finds it again if
a patch has moved it within its list. Its content hash covers its images, and what it holds to three
steps. Its kind covers only its class and its text, so a patch to its numbers leaves that alone.

The checksums, and the hashes of what the members hold, are taken when the State is made, before
drawing can leave anything in those objects. Images are slow to read, so they wait until needed.
"""

from collections import defaultdict
from collections.abc import Container
from enum import Enum
from types import FunctionType

from tiptap_actors.rollback.objects.adapters import lookup
from tiptap_actors.rollback.objects.adapters.assets import PictureAdapter
from tiptap_actors.rollback.objects.capture.catalog import Catalog
from tiptap_actors.rollback.objects.capture.nodes import (
    Capture,
    Node,
    TypeInfo,
    attributes_now,
    is_atom,
)
from tiptap_actors.rollback.objects.capture.walker import capture_of, new_node
from tiptap_actors.rollback.objects.format.encoder import Encoder
from tiptap_actors.rollback.objects.format.entries import GivenAsset
from tiptap_actors.rollback.objects.format.writer import Writer
from tiptap_actors.rollback.objects.identity.asset_hashes import hash_content
from tiptap_actors.rollback.objects.identity.marks import hash_token
from tiptap_actors.rollback.objects.identity.surroundings import Surroundings
from tiptap_actors.rollback.objects.introspection.registry import TypeRegistry

_DIGEST_DEPTH = 3
"""How many steps into a member of the scenery its *deep digest* looks. An ordinary digest covers
only what the object itself holds. Saves store hashes of deep digests, so this must not change."""


class GivenAssets:
    """The checksums of what one State was given in `assets=`, and the hashes of its scenery."""

    def __init__(
        self, surroundings: Surroundings, catalogs: dict[str, Catalog], start_capture: Capture
    ) -> None:
        """Take the checksum of each thing in `assets=`, and the deep digests of its scenery.

        `catalogs` has, by name in `assets=`, the catalog of the root that gave the thing. So each
        thing is walked with the `skip=` and `parts=` of its own root.
        """
        self.checksums: dict[str, int] = {}
        """By name in `assets=`. An image, a sound or a group that has no scenery has none."""
        self._scenery = surroundings.scenery
        self._catalogs = catalogs
        self._member_digests: dict[str, int] = {}
        self._contents_and_kinds: dict[str, tuple[int, int]] | None = None

        member_names = defaultdict(list)  # by the name in `assets=` that the members lie under
        for member_name in self._scenery.members:
            member_names[self._scenery.places[member_name].asset].append(member_name)

        # No walk enters a part. A walk of scenery also stops at the game's objects that the scenery
        # only refers to, so that a tile's hashes do not cover the whole level that it points at.
        parts = [*surroundings.roots, *surroundings.parts.values()]
        game_objects = _objects_that_scenery_does_not_own(start_capture) if member_names else []
        plain_catalogs = {}
        scenery_catalogs = {}
        for catalog in set(catalogs.values()):
            plain_catalogs[catalog] = _catalog_stopping_at(catalog, parts)
            scenery_catalogs[catalog] = _catalog_stopping_at(catalog, [*parts, *game_objects])

        for name, asset in surroundings.assets.items():
            catalog = catalogs[name]
            is_group = name in self._scenery.groups
            if name in member_names:
                # Which sprites a group has is state, so the group itself is not counted.
                collection = [] if is_group else [asset]
                self._record(name, collection, member_names[name], scenery_catalogs[catalog])
            elif not is_group and _needs_checksum(asset, catalog):
                self._record(name, [asset], [], plain_catalogs[catalog])

    def contents_and_kinds(self) -> dict[str, tuple[int, int]]:
        """Return the content hash and the kind of each member of the scenery, by its name."""
        if self._contents_and_kinds is None:
            image_hashes: dict[int, int] = {}
            self._contents_and_kinds = {
                name: self._content_and_kind(name, image_hashes) for name in self._member_digests
            }
        return self._contents_and_kinds

    def records_for_save(self, names_in_save: Container[str]) -> dict[str, GivenAsset]:
        """Return the `given` of a save's index, given the names of that save's entries."""
        scenery = self._scenery
        records = {name: GivenAsset(checksum, {}, {}) for name, checksum in self.checksums.items()}

        for collection, length in scenery.lengths.items():
            is_nested = collection in scenery.places
            asset_name = scenery.places[collection].asset if is_nested else collection
            if asset_name in records:
                records[asset_name].lengths[collection] = length

        # A sprite that has left all its groups has no entry, and so no clues of its own.
        for sprite_name in scenery.sprites:
            if sprite_name not in names_in_save:
                record = records[scenery.places[sprite_name].asset]
                record.absent_sprites[sprite_name] = self.contents_and_kinds()[sprite_name]
        return records

    def _record(
        self, name: str, objects: list[object], member_names: list[str], catalog: Catalog
    ) -> None:
        """Record the checksum of one thing in `assets=`, and the deep digest of each member.

        `objects` has the thing itself, or is empty for a sprite group. `member_names` names the
        scenery within the thing. The walk ends wherever `catalog` sees an asset.
        """
        members = [self._scenery.members[member_name] for member_name in member_names]
        root = [*objects, *members]  # a new list, so that one walk covers them all
        root_info = catalog.root_info(root, only_attributes=False)
        capture = capture_of([new_node(root, root_info)])

        # A checksum counts every asset as None, so the masks go into its seed.
        assets = [node for node in capture.nodes if node.info.is_asset]
        mask_hashes = [hash_content(node) for node in assets if _is_mask(node.live)]
        writer = Writer(roots={"": 0})  # the only root is the first node, and needs no name
        self.checksums[name] = writer.checksum(capture, seed=hash_token(mask_hashes))

        if members:
            digests_by_id = _deep_digests(capture)
            for member_name, member in zip(member_names, members, strict=True):
                self._member_digests[member_name] = digests_by_id[id(member)]

    def _content_and_kind(self, name: str, image_hashes: dict[int, int]) -> tuple[int, int]:
        """Return a member's content hash and kind. `image_hashes` is a cache, by images' ids."""
        member = self._scenery.members[name]
        catalog = self._catalogs[self._scenery.places[name].asset]
        info = catalog.info_of_class(type(member))
        fields = dict(member) if isinstance(member, dict) else attributes_now(info, member)

        words = []
        images = []
        for key, value in fields.items():
            if isinstance(value, (str, Enum)):
                words.append(f"{key}={value}")
            elif not is_atom(value):
                value_info = catalog.info_of_class(type(value))
                if isinstance(value_info.adapter, PictureAdapter):
                    if id(value) not in image_hashes:
                        image_hashes[id(value)] = hash_content(Node(value, value_info, value))
                    images.append(image_hashes[id(value)])

        content_hash = hash_token((self._member_digests[name], images))
        kind = hash_token((info.name, sorted(words))) >> 32  # a kind has 32 bits
        return content_hash, kind


def _needs_checksum(asset: object, catalog: Catalog) -> bool:
    """Return False for an image, a sound or the like, which a patch may replace freely."""
    if is_atom(asset):
        return True
    return not catalog.info_of_class(type(asset)).is_asset or _is_mask(asset)


def _deep_digests(capture: Capture) -> dict[int, int]:
    """Return, by id, a hash of what each captured object holds to `_DIGEST_DEPTH` steps.

    In each round, a link counts by its target's digest from the round before, so each round sees
    one step further.
    """
    digests = [0] * len(capture.nodes)
    for _ in range(_DIGEST_DEPTH):
        link_numbers = [digest >> 33 for digest in digests]  # 31 bits, to fit in a link
        digests = Encoder(capture, "checksum").digests(link_numbers)
    return {id(node.live): digest for node, digest in zip(capture.nodes, digests, strict=True)}


def _is_mask(asset: object) -> bool:
    """Return whether an asset is a mask, which unlike an image decides how the game plays."""
    return lookup.key_of(type(asset)) == "pygame.Mask"


class _CatalogIgnoringFunctions(Catalog):
    """Treats each function as an asset, so that a patch may change the lambdas in a table."""

    def info_of(self, live: object) -> TypeInfo:
        if type(live) is FunctionType:
            return self.info_of_class(FunctionType, "asset")
        return super().info_of(live)


def _catalog_stopping_at(game_catalog: Catalog, boundary: list[object]) -> Catalog:
    """Return a catalog for a walk that enters scenery, but none of the objects in `boundary`.

    The walk also skips a sprite's list of its groups, and whatever the game's own catalog skips.
    """
    skip = [*game_catalog.skip, *lookup.MEMBERSHIP_ATTRIBUTES]
    return _CatalogIgnoringFunctions(TypeRegistry(), skip, boundary, game_catalog.parts)


def _objects_that_scenery_does_not_own(start_capture: Capture) -> list[object]:
    """Return the game's objects that scenery may refer to without owning, as a tile does its level.

    An object that holds only plain values is not among them, since the game may well have been
    handed that by the scenery, as with a starting position.
    """
    start_capture.index()
    objects = []
    for node in start_capture.nodes:
        _, attributes, items = start_capture.contents(node)
        if node.info.is_group or Node in map(type, (*attributes, *items)):
            objects.append(node.live)
    return objects

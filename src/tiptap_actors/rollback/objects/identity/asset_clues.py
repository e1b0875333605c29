"""Decide which *clues* a snapshot holds for each asset, besides its name.

The clues are the fields of `AssetClues`: the hash of the path at which the asset started, its
content hash, a hash of the starting values of the instance that holds it, and its pixels. Pixels
are large, so they are stored only where a restore may need them.

An image that a variable, a class or `assets=` names is art that the game loads at every start, so
its pixels are left out. A save holds them if another launch may lack the image:

- if it has no name, as with a score that was rendered during play;
- if only a dictionary names it, since that may be a lazy cache;
- if only a leftover variable names it, such as the variable of a loop that has ended;
- if play has painted on it, as on fog of war.

A timeline's snapshots hold only the pixels of images that were made during the match and have no
name, because a match starts from the same game everywhere.
"""

from collections.abc import Container, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial

from tiptap_actors.errors import SnapshotError, escape_controls
from tiptap_actors.rollback.objects.adapters import lookup
from tiptap_actors.rollback.objects.adapters.assets import PictureAdapter
from tiptap_actors.rollback.objects.capture.nodes import Node
from tiptap_actors.rollback.objects.format.entries import AssetClues
from tiptap_actors.rollback.objects.format.naming import ends_with_position
from tiptap_actors.rollback.objects.format.pictures import PictureWriter
from tiptap_actors.rollback.objects.format.writer import Draft
from tiptap_actors.rollback.objects.identity.asset_hashes import ContentHashCache, hash_content
from tiptap_actors.rollback.objects.identity.given_assets import GivenAssets
from tiptap_actors.rollback.objects.identity.names import UsableNames
from tiptap_actors.rollback.objects.identity.start import Start

_CANNOT_BE_FOUND = (
    "{path} is a {name} that was made during play, which no restore could make or find again. Make "
    "it once, in a global or a class attribute, or name its attribute in skip= and set that in "
    "__rollback_loaded__"
)

_unread_assets: ContextVar[dict[int, Node] | None] = ContextVar("unread_assets", default=None)


@contextmanager
def leaving_new_assets_unread() -> Iterator[dict[int, Node]]:
    """Put off reading the assets made during the match, for a timeline's snapshot in this block.

    The snapshot gets empty clues for them, and the dictionary that this yields gets their nodes, by
    entry. The caller can then read them a few at a time, with `clues_for_new_asset`.
    """
    unread: dict[int, Node] = {}
    reset_token = _unread_assets.set(unread)
    try:
        yield unread
    finally:
        _unread_assets.reset(reset_token)


def clues_for_new_asset(asset: Node, pictures: PictureWriter) -> AssetClues:
    """Return the clues for an asset that was made during a match, and store its pixels."""
    content_hash = hash_content(asset)
    return AssetClues(content=content_hash, picture=_store_picture(asset, content_hash, pictures))


def _store_picture(asset: Node, content_hash: int, pictures: PictureWriter) -> int | None:
    """Store an image's pixels and return their position, or None if they could not remake it."""
    adapter = asset.info.adapter
    if content_hash and isinstance(adapter, PictureAdapter) and lookup.is_listed(asset.info.cls):
        return pictures.add(content_hash, partial(adapter.picture, asset.live))
    return None


class ClueWriter:
    """Works out the clues for one snapshot, and collects their pixels in `pictures`."""

    def __init__(
        self, draft: Draft, names: UsableNames, start: Start, numbers_by_id: Mapping[int, int]
    ) -> None:
        """`numbers_by_id` has the number of each original."""
        self._draft = draft
        self._names = names
        self._start = start
        self._numbers_by_id = numbers_by_id
        self.pictures = PictureWriter()

    def for_timeline(self) -> dict[int, AssetClues]:
        """Return the clues for a timeline's snapshot, by entry."""
        clues = {}
        unread = _unread_assets.get()
        for entry in sorted(self._draft.assets):
            asset = self._draft.nodes[entry]
            if clues_at_start := self._clues_at_start(asset):
                clues[entry] = clues_at_start
            elif entry in self._draft.index.names:
                continue
            elif unread is None:
                clues[entry] = clues_for_new_asset(asset, self.pictures)
            else:
                clues[entry] = AssetClues()  # a placeholder, which keeps the entries in order
                unread[entry] = asset
        return clues

    def for_save(
        self,
        state_ids: Container[int],
        leftovers: Container[int],
        given_assets: GivenAssets,
        content_hashes: ContentHashCache,
    ) -> dict[int, AssetClues]:
        """Return the clues for a save, by entry. Raise SnapshotError if it could never be opened.

        An image is among `state_ids` if play has painted on it. `leftovers` has the entries that
        only leftover variables name.
        """
        clues = {}
        for entry in sorted(self._draft.assets):
            asset = self._draft.nodes[entry]
            name = self._draft.index.names.get(entry)
            if name and asset.info.is_scenery:
                content_hash, kind = given_assets.contents_and_kinds().get(name, (0, 0))
                clues[entry] = AssetClues(content=content_hash, kind=kind)
            elif name and self._names.table.is_declared(asset.live):
                # A patch may reorder a list, and then the content hash finds the asset.
                if ends_with_position(name):
                    clues[entry] = AssetClues(content=content_hashes.hash_of(asset))
            else:
                has_reliable_name = (
                    bool(name) and entry not in leftovers and not self._may_be_only_in_cache(asset)
                )
                is_painted = id(asset.live) in state_ids
                clues[entry] = self._clues_for_undeclared(
                    asset, name, has_reliable_name, is_painted, content_hashes
                )
        self._check_all_can_be_found(clues)
        return clues

    def _clues_for_undeclared(
        self,
        asset: Node,
        name: str | None,
        has_reliable_name: bool,
        is_painted: bool,
        content_hashes: ContentHashCache,
    ) -> AssetClues:
        """Return a save's clues for an asset that neither `assets=` nor an engine names."""
        at_start = self._clues_at_start(asset) or AssetClues()
        is_image = isinstance(asset.info.adapter, PictureAdapter)
        if at_start.content and not is_painted:
            content_hash = at_start.content
        elif not name:
            content_hash = hash_content(asset)  # not cached, since the cache would keep it alive
        elif is_image or not has_reliable_name or ends_with_position(name):
            content_hash = content_hashes.hash_of(asset)
        else:
            content_hash = 0  # a sound or the like, which its name is enough to find

        needs_pixels = is_painted or not has_reliable_name
        picture = _store_picture(asset, content_hash, self.pictures) if needs_pixels else None
        return AssetClues(at_start.first_path, content_hash, picture, at_start.kind)

    def _clues_at_start(self, asset: Node) -> AssetClues | None:
        """Return an asset's clues from the start, or None if it is scenery or is no original."""
        number = self._numbers_by_id.get(id(asset.live))
        if number not in self._start.content_hashes or asset.info.is_scenery:
            return None
        return self._start.analysis.asset_clues[number]

    def _may_be_only_in_cache(self, asset: Node) -> bool:
        return all(name.may_be_cache for name in self._names.all_names_of(asset.live))

    def _check_all_can_be_found(self, clues: Mapping[int, AssetClues]) -> None:
        """Raise SnapshotError for a new asset with no name, no pixels, and no equal original."""
        nodes = self._draft.nodes
        originals = [entry for entry in clues if id(nodes[entry].live) in self._numbers_by_id]
        new_and_unnamed = clues.keys() - originals - self._draft.index.names.keys()
        doubtful = [
            entry
            for entry in new_and_unnamed
            if clues[entry].picture is None and not nodes[entry].info.is_local
        ]
        if not doubtful:
            return

        # The start has no content hashes for some named assets, so those are computed here.
        classes = {nodes[entry].info.cls for entry in doubtful}
        known_hashes = set(self._start.content_hashes.values())
        for entry in originals:
            if nodes[entry].info.cls in classes:
                known_hashes.add(hash_content(nodes[entry]))

        for entry in sorted(doubtful):
            content_hash = clues[entry].content
            if not content_hash or content_hash not in known_hashes:
                path = self._draft.graph().paths()[entry]
                message = _CANNOT_BE_FOUND.format(path=path, name=nodes[entry].info.name)
                raise SnapshotError(escape_controls(message))

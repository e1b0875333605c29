"""This module decides what a snapshot holds of each asset, besides its name.

An image that a variable, a class or `assets=` names is art that the game loads at every start, so
its pixels are left out. A save holds them if another launch may lack the image: if it has no name,
if only a dictionary names it, since that may be a lazy cache, or if play has painted on it.

A timeline's snapshots hold only the pixels of images that were made during the match and have no
name, because a match starts from the same game everywhere.
"""

from collections.abc import Container, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial

from tiptap_actors.errors import SnapshotError, printable
from tiptap_actors.rollback.objects.adapters import lookup
from tiptap_actors.rollback.objects.adapters.assets import PictureAdapter
from tiptap_actors.rollback.objects.capture.nodes import Node
from tiptap_actors.rollback.objects.format.contents import NamedContents, content_of
from tiptap_actors.rollback.objects.format.entries import AssetClues
from tiptap_actors.rollback.objects.format.given import GivenAssets
from tiptap_actors.rollback.objects.format.names import CurrentNames, is_by_position
from tiptap_actors.rollback.objects.format.pictures import PictureWriter
from tiptap_actors.rollback.objects.format.start import Start
from tiptap_actors.rollback.objects.format.writer import Written

_CANNOT_BE_FOUND = (
    "{path} is a {name} that was made during play, which no restore could make or find again. Make "
    "it once, in a global or a class attribute, or name its attribute in skip= and set that in "
    "__rollback_loaded__"
)

_unread_assets: ContextVar[dict[int, Node] | None] = ContextVar("unread_assets", default=None)


@contextmanager
def leaving_new_assets_unread() -> Iterator[dict[int, Node]]:
    """Leave the assets that were made during the match out of a snapshot that the block takes.

    It gives them by entry, so that the caller can add `clues_of_new` for each in its own time.
    """
    unread: dict[int, Node] = {}
    token = _unread_assets.set(unread)
    try:
        yield unread
    finally:
        _unread_assets.reset(token)


def clues_of_new(asset: Node, pictures: PictureWriter) -> AssetClues:
    """Return the clues to an asset that was made during a match, and store its pixels."""
    content = content_of(asset)
    return AssetClues(0, content, _store_picture(asset, content, pictures))


def _store_picture(asset: Node, content: int, pictures: PictureWriter) -> int | None:
    """Store an image's pixels and return their place, unless they could not make it again."""
    adapter = asset.info.adapter
    if content and isinstance(adapter, PictureAdapter) and lookup.is_listed(asset.info.cls):
        return pictures.add(content, partial(adapter.picture, asset.live))
    return None


class ClueWriter:
    def __init__(
        self,
        written: Written,
        names: CurrentNames,
        start: Start,
        numbers: Mapping[int, int],
    ) -> None:
        """`numbers` has each original's, by its id."""
        self._written = written
        self._names = names
        self._start = start
        self._numbers = numbers
        self.pictures = PictureWriter()

    def for_match(self) -> dict[int, AssetClues]:
        """Return the clues for a timeline's snapshot, by entry."""
        clues = {}
        unread = _unread_assets.get()
        for at in sorted(self._written.assets):
            asset = self._written.nodes[at]
            if first := self._first_clues(asset):
                clues[at] = first
            elif at in self._written.index.names:
                continue
            elif unread is None:
                clues[at] = clues_of_new(asset, self.pictures)
            else:
                clues[at] = AssetClues()  # which keeps its place in the order
                unread[at] = asset
        return clues

    def for_save(
        self,
        state: Container[int],
        leftovers: Container[int],
        given: GivenAssets,
        contents: NamedContents,
    ) -> dict[int, AssetClues]:
        """Return the clues for a save, by entry. Raises SnapshotError if it could never be opened.

        `state` has the ids of the painted images, and `leftovers` the entries whose names come
        from a variable that points at one of many.
        """
        clues = {}
        for at in sorted(self._written.assets):
            asset = self._written.nodes[at]
            name = self._written.index.names.get(at)
            if asset.info.is_scenery and name:
                content, kind = given.contents_and_kinds().get(name, (0, 0))
                clues[at] = AssetClues(0, content, None, kind)
            elif name and self._names.table.is_declared(asset.live):
                if is_by_position(name):
                    clues[at] = AssetClues(0, contents.of(asset))
            else:
                has_lasting_name = bool(name) and at not in leftovers and not self._is_cached(asset)
                is_painted = id(asset.live) in state
                clues[at] = self._clues(asset, name, has_lasting_name, is_painted, contents)
        self._check_can_be_found(clues)
        return clues

    def _clues(
        self,
        asset: Node,
        name: str | None,
        has_lasting_name: bool,
        is_painted: bool,
        contents: NamedContents,
    ) -> AssetClues:
        first = self._first_clues(asset) or AssetClues()
        is_image = isinstance(asset.info.adapter, PictureAdapter)
        if first.content and not is_painted:
            content = first.content
        elif not name:
            content = content_of(asset)
        elif is_image or not has_lasting_name or is_by_position(name):
            content = contents.of(asset)
        else:
            content = 0
        needs_pixels = is_painted or not has_lasting_name
        picture = _store_picture(asset, content, self.pictures) if needs_pixels else None
        return AssetClues(first.first_path, content, picture, first.kind)

    def _first_clues(self, asset: Node) -> AssetClues | None:
        """Return an original's path and content as they were at the start."""
        number = self._numbers.get(id(asset.live))
        if number not in self._start.contents or asset.info.is_scenery:
            return None
        return self._start.survey.asset_clues[number]

    def _is_cached(self, asset: Node) -> bool:
        return all(name.is_cached for name in self._names.all_names_of(asset.live))

    def _check_can_be_found(self, clues: Mapping[int, AssetClues]) -> None:
        """Refuse an asset that has no name, no pixels, and no equal at the game's start."""
        nodes = self._written.nodes
        lasting = [at for at in clues if id(nodes[at].live) in self._numbers]
        unknown = clues.keys() - lasting - self._written.index.names.keys()
        lost = [at for at in unknown if clues[at].picture is None and not nodes[at].info.is_local]
        if not lost:
            return
        classes = {nodes[at].info.cls for at in lost}
        contents = {content_of(nodes[at]) for at in lasting if nodes[at].info.cls in classes}
        contents.update(self._start.contents.values())
        for at in sorted(lost):
            if not clues[at].content or clues[at].content not in contents:
                path = self._written.graph().paths()[at]
                raise SnapshotError(
                    printable(_CANNOT_BE_FOUND.format(path=path, name=nodes[at].info.name))
                )

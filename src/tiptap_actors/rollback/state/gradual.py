"""This module takes and restores a timeline's snapshot a little at a time, while a game runs on.

When each sprite loads its own images for animation, a snapshot has thousands of them, and reading
or making those is nearly all of the work. So `take_snapshot` and `make_images` are generators that
yield before each image, and their caller can stop for the next frame at any yield. The result is
the generator's return value. The objects themselves are still written, or restored, all at once.

An *asset* is an object that a rollback keeps only by reference, such as an image. A *picture* is an
image's pixels, as a snapshot stores them. Each saved object is a numbered *entry*, and the
snapshot's *index* has the pictures. For each asset's entry, the index also has *clues*, by which a
restore finds the asset or its picture. See `objects.identity.asset_clues`.
"""

from collections.abc import Callable, Generator
from typing import NamedTuple

import msgspec

from tiptap_actors.rollback.objects.adapters import lookup
from tiptap_actors.rollback.objects.format.entries import Index
from tiptap_actors.rollback.objects.format.graph import Graph
from tiptap_actors.rollback.objects.format.pictures import PictureWriter, check_pictures
from tiptap_actors.rollback.objects.identity.asset_clues import (
    clues_for_new_asset,
    leaving_new_assets_unread,
)
from tiptap_actors.rollback.objects.restore.assets import ImageMaker, using_made_images
from tiptap_actors.rollback.parts import records
from tiptap_actors.rollback.parts.records import OBJECTS
from tiptap_actors.rollback.state.state import State, parts_of, restore_first_state


class TakenSnapshot(NamedTuple):
    """The result of `take_snapshot`."""

    data: bytes
    picture_bytes: int
    """How much of the data is pictures, which are compressed already."""


def take_snapshot(take: Callable[[], bytes]) -> Generator[None, None, TakenSnapshot]:
    """Take the timeline's snapshot that `take` gives, yielding before each image is read.

    `take` is called once, at the start, and skips the assets that were made during the match. Those
    are then read one by one, and added to the snapshot's index.
    """
    with leaving_new_assets_unread() as unread_assets:
        data = take()
    if not unread_assets:
        return TakenSnapshot(data, picture_bytes=0)

    saved = records.read(data)
    index = _read_index(saved[OBJECTS])
    pictures = PictureWriter()
    for entry_number, asset in unread_assets.items():
        yield
        index.assets[entry_number] = clues_for_new_asset(asset, pictures)
    index.pictures = pictures.stored

    saved[OBJECTS].fields["index"] = records.as_field(msgspec.msgpack.encode(index))
    picture_bytes = sum(len(picture.compressed) for picture in pictures.stored)
    return TakenSnapshot(records.write(saved), picture_bytes)


def make_images(state: State, data: bytes) -> Generator[None, None, dict[int, object]]:
    """Make an image of each picture in a snapshot, yielding before each. The game is not changed.

    It returns the images by the numbers of their entries, for `restore_with_images`.
    """
    record = records.read(data).get(OBJECTS)
    part = parts_of(state).objects
    # Looking at the index first spares a snapshot without pictures from being read whole twice.
    if record is None or part is None or not _read_index(record).pictures:
        return {}

    saved = Graph(record.fields)
    check_pictures(saved.index)
    for known in lookup.always_known():
        part.registry.register(known)
    maker = ImageMaker(saved, part.registry)
    catalog = part.distinct_roots[0].info.catalog

    images = {}
    for entry_number, clues in saved.index.assets.items():
        if clues.picture is not None:
            yield
            images[entry_number] = maker.make(entry_number, clues.picture, catalog)
    return images


def restore_with_images(state: State, data: bytes, images: dict[int, object]) -> None:
    """Restore a timeline's snapshot, with the images that `make_images` has made from it."""
    with using_made_images(images):
        restore_first_state(state, data)


def _read_index(objects_record: records.Record) -> Index:
    """Return the index of a snapshot's objects, which lists their assets and pictures."""
    return msgspec.msgpack.decode(objects_record.fields["index"].tobytes(), type=Index)

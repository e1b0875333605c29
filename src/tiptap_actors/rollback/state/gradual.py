"""This module takes and restores a timeline's snapshot a little at a time, for a game that runs on.

When each sprite loads its own frames of animation, a snapshot has thousands of images, and reading
or making them is nearly all of the work. So each function here is a generator that yields before
each image. The objects themselves are still written, or restored, all at once.
"""

from collections.abc import Callable, Generator
from typing import NamedTuple

import msgspec

from tiptap_actors.rollback.objects.adapters import lookup
from tiptap_actors.rollback.objects.format.asset_clues import (
    clues_of_new,
    leaving_new_assets_unread,
)
from tiptap_actors.rollback.objects.format.entries import Index
from tiptap_actors.rollback.objects.format.graph import Graph
from tiptap_actors.rollback.objects.format.pictures import PictureWriter, check_pictures
from tiptap_actors.rollback.objects.part import ObjectsPart
from tiptap_actors.rollback.objects.restore.assets import ImageMaker, using_made_images
from tiptap_actors.rollback.parts import records
from tiptap_actors.rollback.parts.records import OBJECTS
from tiptap_actors.rollback.state.state import State, parts_of, restore_first_state


class TakenSnapshot(NamedTuple):
    data: bytes
    picture_bytes: int
    """How much of the data is pixels, which are compressed already."""


def take_snapshot(take: Callable[[], bytes]) -> Generator[None, None, TakenSnapshot]:
    """Return what `take` would, which is a timeline's snapshot. It is called once, at the start."""
    with leaving_new_assets_unread() as unread:
        data = take()
    if not unread:
        return TakenSnapshot(data, 0)
    saved = records.read(data)
    fields = saved[OBJECTS].fields
    index = msgspec.msgpack.decode(fields["index"].tobytes(), type=Index)
    pictures = PictureWriter()
    for entry_number, asset in unread.items():
        yield
        index.assets[entry_number] = clues_of_new(asset, pictures)
    index.pictures = pictures.stored
    fields["index"] = records.as_field(msgspec.msgpack.encode(index))
    picture_bytes = sum(len(picture.compressed) for picture in pictures.stored)
    return TakenSnapshot(records.write(saved), picture_bytes)


def make_images(state: State, data: bytes) -> Generator[None, None, dict[int, object]]:
    """Return a new image for each entry of a snapshot that has pixels. The game is not changed."""
    record = records.read(data).get(OBJECTS)
    part = next((part for part in parts_of(state).parts if isinstance(part, ObjectsPart)), None)
    if record is None or part is None or not _has_pictures(record):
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


def _has_pictures(record: records.Record) -> bool:
    """Look at the index alone, which spares a game without such images from being read twice."""
    return bool(msgspec.msgpack.decode(record.fields["index"].tobytes(), type=Index).pictures)

"""This module finishes a snapshot: it adds the marks, and the clues that find assets again."""

from itertools import repeat

import msgspec
import numpy as np

from tiptap_actors.rollback.objects.adapters import lookup
from tiptap_actors.rollback.objects.adapters.assets import PictureAdapter
from tiptap_actors.rollback.objects.stored.entries import AssetClues
from tiptap_actors.rollback.objects.stored.graph import Graph
from tiptap_actors.rollback.objects.stored.names import is_by_position
from tiptap_actors.rollback.objects.stored.originals import Originals, content_of
from tiptap_actors.rollback.objects.stored.pictures import PictureWriter
from tiptap_actors.rollback.objects.stored.writer import Written
from tiptap_actors.rollback.records import MARKS, Fields, as_field


def fields_of(written: Written, originals: Originals, is_save: bool) -> Fields:
    """Only a save has the pixels of originals. A match starts from the same game everywhere."""
    pictures, assets = PictureWriter(), {}
    first = {id(asset): clues for asset, clues in originals.assets()}
    for at in written.assets:
        node, clues = written.nodes[at], first.get(id(written.nodes[at].live))
        if at not in written.index.names:
            adapter, is_wanted = node.info.adapter, is_save or clues is None
            clues = clues or AssetClues(content=content_of(node))
            is_wanted &= clues.content != 0
            # A subclass of an image could not be made whole from its pixels.
            if (
                is_wanted
                and isinstance(adapter, PictureAdapter)
                and lookup.is_listed(node.info.cls)
            ):
                picture = pictures.add(adapter.picture(node.live))
                clues = msgspec.structs.replace(clues, picture=picture)
        elif is_save and is_by_position(written.index.names[at]):
            clues = AssetClues(clues.first_path if clues else 0, content_of(node))
        if clues is not None:
            assets[at] = clues
    mark_of = {id(each): mark for mark, each in originals.by_mark().items()}
    marks = map(mark_of.get, [id(node.live) for node in written.nodes], repeat(0))
    fields = written.fields(assets=dict(sorted(assets.items())), pictures=pictures.stored)
    fields[MARKS] = as_field(np.fromiter(marks, "<u8", len(written.nodes)).tobytes())
    if written.has_heavy_value:
        Graph(fields)  # raises now, if it would on being opened
    return fields

"""Replays of version 0.2 must still verify, so this module counts a game as that release did.

It walked the members of `assets=` like any other object, took a dotted name in `skip` for a plain
one, and counted a NaN by its bits and an `array.array` at this machine's width.
"""

from tiptap_actors.rollback.objects.capture.catalog import Catalog
from tiptap_actors.rollback.objects.capture.nodes import Frame, Node
from tiptap_actors.rollback.objects.capture.walker import frame_of, new_node


def frame_as_released(roots: list[Node], apart: list[bool]) -> Frame:
    """`apart` tells of each root whether another part saves all but its attributes."""
    nodes = []
    for root, only_attributes in zip(roots, apart, strict=True):
        now = root.info.catalog
        skip = [each for each in now.skip if not (isinstance(each, str) and "." in each)]
        then = Catalog(now.registry, skip, now.assets, now.parts, is_released=True)
        nodes.append(new_node(root.live, then.root_info(root.live, only_attributes)))
    return frame_of(nodes)

"""A frame keeps all its objects alive, so a weak reference does not die when it should.

This module finds the targets that only weak references hold, so that a step can be refused.
"""

from tiptap_actors.rollback.objects.adapters.weak import owner_of
from tiptap_actors.rollback.objects.capture.nodes import Frame, Node


def targets_of(frame: Frame) -> set[int]:
    """The ids of all that the frame's weak references lead to."""
    weak = (node for node in frame.nodes[frame.first_weak :] if node.info.is_weak)
    return {id(owner_of(node.items[0])) for node in weak}


def held_only_weakly(frame: Frame) -> list[Node]:
    """Classes, plain functions and assets are left out, since they have other holders."""
    if frame.first_weak == len(frame.nodes):
        return []
    targets = targets_of(frame)
    loose = (node for node in frame.nodes[frame.first_weak :] if id(node.live) in targets)
    return [node for node in loose if node.info.adapter.style not in ("asset", "name")]

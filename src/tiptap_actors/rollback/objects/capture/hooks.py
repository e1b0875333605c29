"""A class may define `__rollback_loaded__(self)`, to rebuild what the state skips.

After a rollback it runs for each object that was changed. What an object holds in containers and
in libraries' types, such as a list or a rectangle, counts as its own.
"""

from collections import defaultdict
from collections.abc import Iterable

from tiptap_actors.rollback.objects.adapters.registry import is_the_games
from tiptap_actors.rollback.objects.capture import changes
from tiptap_actors.rollback.objects.capture.nodes import Frame, Node

HOOK = "__rollback_loaded__"


def due_after_loading(frame: Frame) -> list[object]:
    """The objects whose hooks must run if the frame is loaded now."""
    changed = set(waiting := changes.changed_nodes(frame))
    holders = _holders(frame) if changed else {}
    while waiting:
        node = waiting.pop()
        if not is_the_games(node.info.cls):
            waiting += (unseen := set(holders.get(node, ())) - changed)
            changed |= unseen
    return [node.live for node in frame.nodes if node.info.has_hook and node in changed]


def run(objects: Iterable[object]) -> None:
    """The last first, since a walk meets an object before those that it holds."""
    for each in reversed(list(objects)):
        getattr(each, HOOK)()


def _holders(frame: Frame) -> dict[Node, list[Node]]:
    frame.index()
    holders = defaultdict(list)
    for node in frame.nodes:
        _, attributes, items = frame.contents(node)
        for value in attributes + items:
            if type(value) is Node:
                holders[value].append(node)
    return holders

"""This module calls `__rollback_loaded__`, which a class may define to rebuild what is skipped.

After a rollback the hook runs for each object that the load changed. What an object holds in
containers and in libraries' types counts as its own: if a load moves `hero.rect` or empties
`hero.bag`, the hero's hook runs. A change does not spread past an instance of one of the game's own
classes, so the hook of the level that holds the hero does not run.

A restore does not compare objects, so it runs the hook of every object that it writes. Its list of
those comes from `objects_with_hooks`, in `restore.restore`.
"""

from collections import defaultdict
from collections.abc import Iterable

from tiptap_actors.rollback.objects.capture import catalog, changes
from tiptap_actors.rollback.objects.capture.nodes import Capture, Node
from tiptap_actors.rollback.objects.introspection.own_modules import is_the_games


def due_after_loading(capture: Capture) -> list[object]:
    """Return the objects whose hooks must run if the capture is loaded now.

    Call it before the load, which removes the differences that it looks for.
    """
    pending = changes.changed_nodes(capture)
    if not pending:
        return []

    changed = set(pending)
    holders = _holders_by_node(capture)
    while pending:
        node = pending.pop()
        if not is_the_games(node.info.cls):
            new_holders = set(holders.get(node, ())) - changed
            changed |= new_holders
            pending += new_holders
    return [node.live for node in capture.nodes if node.info.has_hook and node in changed]


def run(objects: Iterable[object]) -> None:
    """Call each object's hook, the last first.

    After a rollback, `objects` is in the order of the walk. A walk meets an object after its first
    holder, so the object's hook runs before that holder's. An object may have other holders, and
    their hooks may run before its own. After a restore, `Restore.objects_with_hooks` sets the
    order.
    """
    for live in reversed(list(objects)):
        getattr(live, catalog.LOADED_HOOK)()


def _holders_by_node(capture: Capture) -> dict[Node, list[Node]]:
    """Return, for each node, the nodes that have it as an attribute or an item."""
    capture.index()
    holders = defaultdict(list)
    for node in capture.nodes:
        _, attributes, items = capture.contents(node)
        for value in attributes + items:
            if type(value) is Node:
                holders[value].append(node)
    return holders

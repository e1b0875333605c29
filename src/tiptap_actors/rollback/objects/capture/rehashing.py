"""This module keeps a set or a dictionary able to find a key whose hash a load has changed.

A game may take a key out, change what its `__hash__` reads, and put it in again. The container then
has the same key as before, but has filed it under the new hash. A load gives the key its old
attributes, and so its old hash. It sees no change in the container, which would lose the key.

So a load or a restore calls `finds_its_keys` before it writes anything, and `rehash_if_needed` at
the end, for each container that did find its keys. One that did not is left alone. Its game changes
keys while they are inside, so two of them may have become equal, and rehashing would drop one.
"""

from tiptap_actors.rollback.objects.capture.nodes import Node


def finds_its_keys(node: Node) -> bool:
    """Return whether a set or a dictionary has each of its keys filed under its present hash.

    Return False for any other object, and if a key has no hash, as after a restore that failed.
    """
    live = node.live
    try:
        if isinstance(live, dict):
            return all(map(dict.keys(live).__contains__, dict.keys(live)))
        if isinstance(live, set):
            return set.issuperset(live, set.__iter__(live))
    except Exception:  # a game's own `__hash__` may raise anything
        return False
    return False


def rehash_if_needed(node: Node) -> None:
    """Refill a set or a dictionary with the items that it has, if it no longer finds its keys."""
    if finds_its_keys(node):
        return

    adapter = node.info.adapter
    handle = adapter.handle(node.live) if node.handle is None else node.handle
    items = list(adapter.items(handle))
    # It is emptied first, since a set that is given the same members again reuses their hashes.
    adapter.fill(handle, items[: len(adapter.labels)])
    adapter.fill(handle, items)

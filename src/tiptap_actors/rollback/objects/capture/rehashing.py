"""This module keeps a set or a dictionary able to find a key whose hash a load has changed.

A game may take a key out, change what its `__hash__` reads, and put it in again. The container then
has the same key as before, but has filed it under the new hash. A load gives the key its old
attributes, and so its old hash. It sees no change in the container, which would lose the key.

So a load or a restore calls `note_hashes` before it writes anything, and `rehash_if_changed` at the
end. A container that could not find its keys beforehand is left alone. Its game changes keys while
they are inside, so two of them may have become equal, and rehashing would drop one.
"""

import contextlib
from collections.abc import Iterable

from tiptap_actors.rollback.objects.capture.nodes import Node


def note_hashes(nodes: Iterable[Node]) -> dict[Node, list[int]]:
    """Return the hashes of the keys of each set and dictionary that can find all its keys."""
    hashes = {}
    for node in nodes:
        if not isinstance(node.live, (dict, set)):
            continue
        # A game's own `__hash__` may raise anything, as when a restore has failed half done.
        with contextlib.suppress(Exception):
            if _finds_its_keys(node.live):
                hashes[node] = _hashes_of_keys(node.live)
    return hashes


def rehash_if_changed(node: Node, earlier_hashes: list[int]) -> None:
    """Refill a set or a dictionary with the items that it has, unless its hashes are as noted."""
    if _hashes_of_keys(node.live) == earlier_hashes:
        return

    adapter = node.info.adapter
    handle = adapter.handle(node.live) if node.handle is None else node.handle
    items = list(adapter.items(handle))
    # It is emptied first, since a set that is given the same members again reuses their hashes.
    adapter.fill(handle, items[: len(adapter.labels)])
    adapter.fill(handle, items)


def _finds_its_keys(live: dict[object, object] | set[object]) -> bool:
    """Return whether looking up each of a container's keys succeeds."""
    if isinstance(live, set):
        return set.issuperset(live, set.__iter__(live))
    keys = dict.keys(live)
    return all(map(keys.__contains__, keys))


def _hashes_of_keys(live: dict[object, object] | set[object]) -> list[int]:
    """Return the hash that each of a container's keys has now."""
    keys = set.__iter__(live) if isinstance(live, set) else dict.keys(live)
    return list(map(hash, keys))

# cython: boundscheck=False, wraparound=False
"""This module finds which originals are state: those that play has changed, and their holders.

When a State is made, each original gets a *digest* of what it holds itself. In a digest, a link to
another original counts by that one's number. So an original is unchanged for as long as its digest
is, and nothing has to be kept alive to compare it with. Digests count what checksums count, so
giving an object its image, or changing an attribute that is skipped, is no change.
"""

from tiptap_actors import _arrays
from tiptap_actors.rollback.objects.capture import nodes
from tiptap_actors.rollback.objects.format.encoder import UNWANTED, Encoder


def numbers_by_id(objects: list[object]) -> dict[int, int]:
    """Return the number of each original by its id, given a list with None for those freed."""
    numbers = {}
    for number in range(len(objects)):
        if objects[number] is not None:
            numbers[id(objects[number])] = number
    return numbers


def digests_of(frame: nodes.Frame, numbers: dict[int, int]) -> list[int]:
    """Return a digest for each node, or 0 if it is no original. `numbers` has those, by id."""
    return _digests(frame, _numbers_of(frame, numbers))


def changed_originals(
    frame: nodes.Frame, numbers: dict[int, int], first_digests: list[int]
) -> list[nodes.Node]:
    """Return the nodes of the originals whose digests are not those that they started with."""
    in_order = _numbers_of(frame, numbers)
    digests = _digests(frame, in_order)
    changed = []
    for place in range(len(frame.nodes)):
        node = frame.nodes[place]
        number = in_order[place]
        can_change = number is not UNWANTED and not node.info.by_value
        if can_change and digests[place] != first_digests[number]:
            changed.append(node)
    return changed


def state_ids(frame: nodes.Frame, changed: list[nodes.Node], numbers: dict[int, int]) -> set[int]:
    """Return the ids of the changed nodes, of their holders, and of groups and their sprites."""
    frame.index()
    for node in changed:
        node.number = 0  # here, a number marks a node as state
    holders: dict[nodes.Node, list[nodes.Node]] = {}
    ids = set()
    for node in frame.nodes:
        # A newer object need not be followed, since an original that holds it has changed anyway.
        if node.number < 0 and (node.info.by_value or id(node.live) in numbers):
            _note_holder(frame, node, holders)
        if node.info.is_group:
            ids.add(id(node.live))
            ids.update(_sprite_ids(frame.contents(node)[2]))
    state = list(changed)
    for node in state:  # which grows meanwhile
        for holder in holders.get(node, ()):
            if holder.number < 0:
                holder.number = 0
                state.append(holder)
    for node in state:
        ids.add(id(node.live))
    return ids


def _numbers_of(frame: nodes.Frame, numbers: dict[int, int]) -> list[int]:
    in_order = []
    for node in frame.nodes:
        in_order.append(numbers.get(id(node.live), UNWANTED))
    return in_order


def _digests(frame: nodes.Frame, numbers: list[int]) -> list[int]:
    return Encoder(_without_caches(frame), "checksum").digests(numbers)


def _note_holder(
    frame: nodes.Frame, holder: nodes.Node, holders: dict[nodes.Node, list[nodes.Node]]
) -> None:
    """Add the holder to the list of each node that it links to."""
    values = frame.values
    table: nodes.KeyTable = values[holder.start]
    end = holder.start + 1 + table.count
    if holder.info.has_items:
        end += 1 + _arrays.count_in(values, end)
    for at in range(holder.start + 1, end):
        value = values[at]
        if type(value) is nodes.Node:
            known = holders.get(value)
            if known is None:
                holders[value] = [holder]
            else:
                known.append(holder)


def _sprite_ids(members: list[object]) -> list[int]:
    ids = []
    for member in members:
        if type(member) is nodes.Node:
            sprite: nodes.Node = member
            if not sprite.info.is_asset:
                ids.append(id(sprite.live))
    return ids


def _without_caches(frame: nodes.Frame) -> nodes.Frame:
    """Return the frame with None for each cached attribute, since reading one changes nothing."""
    frame.index()
    cached = []
    for node in frame.nodes:
        table: nodes.KeyTable = frame.values[node.start]
        for place in table.cache_places:
            cached.append(node.start + 1 + place)
    if not cached:
        return frame
    copy = nodes.Frame()
    copy.nodes.extend(frame.nodes)
    copy.values.extend(frame.values)
    for at in cached:
        copy.values[at] = None
    return copy

# cython: boundscheck=False, wraparound=False
"""Find which originals are state: those that play has changed, and those that hold them.

When a State is made, each original gets a *digest*: a hash of what it holds itself. In a digest, a
link to another original counts by that one's number. So an original is unchanged for as long as its
digest is, and nothing has to be kept alive to compare it with. When the hero moves, his digest
changes and the game's does not, but the game is state too because it holds him.

Digests count what checksums count. So giving an object its image, or changing an attribute that is
skipped, is no change.

In every function here, `numbers_by_id` has the number of each original by its id.
"""

from tiptap_actors import _arrays
from tiptap_actors.rollback.objects.capture import nodes
from tiptap_actors.rollback.objects.format.encoder import NO_DIGEST, Encoder

# `ids_of_all_state` borrows `node.number` as a flag. Indexing a capture sets it to -1.
_IS_STATE = 0


def index_by_id(objects: list[object]) -> dict[int, int]:
    """Return the position of each object in a list, by its id. None is left out."""
    positions = {}
    for position in range(len(objects)):
        if objects[position] is not None:
            positions[id(objects[position])] = position
    return positions


def digest_originals(capture: nodes.Capture, numbers_by_id: dict[int, int]) -> list[int]:
    """Return a digest for each of a capture's nodes, or 0 if it is an asset or no original."""
    return _digest_nodes(capture, _original_numbers(capture, numbers_by_id))


def changed_originals(
    capture: nodes.Capture, numbers_by_id: dict[int, int], digests_at_start: list[int]
) -> list[nodes.Node]:
    """Return the nodes of the originals whose digests are not those that they started with."""
    numbers = _original_numbers(capture, numbers_by_id)
    digests = _digest_nodes(capture, numbers)
    changed = []
    for position in range(len(capture.nodes)):
        node = capture.nodes[position]
        number = numbers[position]
        is_mutable_original = number is not NO_DIGEST and not node.info.by_value
        if is_mutable_original and digests[position] != digests_at_start[number]:
            changed.append(node)
    return changed


def ids_of_all_state(
    capture: nodes.Capture, changed: list[nodes.Node], numbers_by_id: dict[int, int]
) -> set[int]:
    """Return the ids of the changed nodes, of all that holds them, and of groups and sprites.

    A holder is state however many links lie between it and a changed node. A sprite group and its
    sprites are state even if they have not changed, but that alone does not make their holders so.
    """
    capture.index()
    for node in changed:
        node.number = _IS_STATE

    holders: dict[nodes.Node, list[nodes.Node]] = {}
    ids = set()
    for node in capture.nodes:
        # Only originals and values can pass on a change. If a newer object holds a changed one,
        # any original that holds the newer object has changed anyway.
        if node.number != _IS_STATE and (node.info.by_value or id(node.live) in numbers_by_id):
            _note_holder(capture, node, holders)
        if node.info.is_group:
            _, _, members = capture.contents(node)
            ids.add(id(node.live))
            ids.update(_sprite_ids(members))

    state = list(changed)
    for node in state:  # the list grows during the loop
        ids.add(id(node.live))
        for holder in holders.get(node, ()):
            if holder.number != _IS_STATE:
                holder.number = _IS_STATE
                state.append(holder)
    return ids


def _original_numbers(capture: nodes.Capture, numbers_by_id: dict[int, int]) -> list[int]:
    """Return each node's number among the originals, or `NO_DIGEST` if it is not one."""
    numbers = []
    for node in capture.nodes:
        numbers.append(numbers_by_id.get(id(node.live), NO_DIGEST))
    return numbers


def _digest_nodes(capture: nodes.Capture, numbers: list[int]) -> list[int]:
    return Encoder(_without_cached_attributes(capture), "checksum").digests(numbers)


def _note_holder(
    capture: nodes.Capture, holder: nodes.Node, holders: dict[nodes.Node, list[nodes.Node]]
) -> None:
    """Add `holder` to the list of holders of each node that it links to."""
    # This reads the capture in place, where `contents` would copy two lists for every object.
    captured = capture.values
    table: nodes.KeyTable = captured[holder.start]
    start = holder.start + 1
    end = start + table.count
    if holder.info.has_items:
        end += 1 + _arrays.count_in(captured, end)  # the count of items, and the items

    for position in range(start, end):
        value = captured[position]
        if type(value) is nodes.Node:
            known_holders = holders.get(value)
            if known_holders is None:
                holders[value] = [holder]
            else:
                known_holders.append(holder)


def _sprite_ids(members: list[object]) -> list[int]:
    """Return the ids of a group's captured members, other than scenery and other assets."""
    ids = []
    for member in members:
        if type(member) is nodes.Node:
            sprite: nodes.Node = member
            if not sprite.info.is_asset:
                ids.append(id(sprite.live))
    return ids


def _without_cached_attributes(capture: nodes.Capture) -> nodes.Capture:
    """Return the capture, or a copy with None for each attribute such as a `cached_property`'s.

    Such an attribute appears when it is first read, and reading is no change by play.
    """
    capture.index()
    cached_positions = []
    for node in capture.nodes:
        table: nodes.KeyTable = capture.values[node.start]
        for offset in table.cache_positions:
            cached_positions.append(node.start + 1 + offset)
    if not cached_positions:
        return capture

    copy = nodes.Capture()
    copy.nodes.extend(capture.nodes)
    copy.values.extend(capture.values)
    for position in cached_positions:
        copy.values[position] = None
    return copy

"""A *mark* tells an original from every other object, in any launch that starts exactly alike.

It is a hash of the object's first path and of all that it reached at the start, to any depth. So
two equal mobs have different marks because their paths differ, and a mob whose sword starts with
other numbers has another mark than it had in the last launch.

Marks are computed in three steps:

1. `first_path_hashes` hashes the shortest path to each entry.
2. Each entry gets its *own hash*, of its class and its tokens. There, a link to an object counts by
   that object's path, and a link to a value or an asset by that one's own hash.
3. Each entry gets its *deep hash*, of its own hash and the deep hashes of all that it links to.
   Entries that reach each other share one deep hash. The mark is a hash of the path and of this.

What the State's parts hold does not count, or each object that refers back to the game would depend
on the whole game. Nor do the positions of generators or the rows of rosters, since those say
nothing of which object it is. Marks are stored, so none of these hashes may ever change.
"""

from collections.abc import Iterator

from xxhash import xxh3_64_intdigest

from tiptap_actors.rollback.objects.adapters.parts import record_in
from tiptap_actors.rollback.objects.capture.nodes import MISSING
from tiptap_actors.rollback.objects.format.checksum_rules import counted_items
from tiptap_actors.rollback.objects.format.entries import Entry, Ref, Token
from tiptap_actors.rollback.objects.format.graph import Graph
from tiptap_actors.rollback.objects.format.packing import pack

_UNCOUNTED_PART_TYPES = "generator", "random", "roster", "custom"  # the last is a roster's subclass


def hash_token(token: Token) -> int:
    """Return a 64-bit hash of a token or of nested tokens, which is the same in every process."""
    return xxh3_64_intdigest(pack(token))


def links_with_steps(entry: Entry) -> list[tuple[Token, Ref]]:
    """Return each link of an entry, after a step that no other link of that entry has.

    The step is an attribute's name, or the packed key of a value in a dictionary. For any other
    item, and for a value whose key is itself a link, it is the item's position.
    """
    shape, attributes, items = entry
    links: list[tuple[Token, Ref]] = []
    for name, token in attributes.items():
        if type(token) is Ref:
            links.append((name, token))

    is_dict = shape.style == "dict"
    label_count = len(shape.labels)
    for position in range(len(items)):
        token = items[position]
        if type(token) is not Ref:
            continue
        is_dict_value = is_dict and position > label_count and (position - label_count) % 2 == 1
        if is_dict_value and type(items[position - 1]) is not Ref:
            links.append((pack(items[position - 1]), token))
        else:
            links.append((position, token))
    return links


def first_path_hashes(graph: Graph) -> dict[int, int]:
    """Return the hash of the first path to each entry, in a search by breadth from the roots."""
    path_hashes: dict[int, int] = {}
    for name, root in graph.roots.items():
        path_hashes.setdefault(root, hash_token(name))

    entries = graph.entries
    queue = list(path_hashes)
    for holder in queue:  # the list grows during the loop
        for step, held in links_with_steps(entries[holder]):
            if held not in path_hashes:
                path_hashes[held] = hash_token((path_hashes[holder], step))
                queue.append(held)
    return path_hashes


def compute_marks(
    graph: Graph, path_hashes: dict[int, int], details: dict[int, Token]
) -> list[int]:
    """Return the mark of each entry, or 0 for a part and for an entry that has no path.

    `details` has anything else that counts for an entry, such as an asset's name.
    """
    entries = graph.entries
    part_names = _part_names(graph)

    # What a link to each entry counts as. A value's or an asset's is replaced by its own hash.
    link_hashes = dict(path_hashes)
    for number, name in part_names.items():
        link_hashes[number] = hash_token(name)

    own_hashes: dict[int, int] = {}
    links: dict[int, list[int]] = {}  # without those to parts
    for number in _in_hashing_order(graph, path_hashes.keys() - part_names.keys()):
        entry = entries[number]
        tokens = []
        own_links: list[int] = []
        for role, token in _tokens_for_mark(entry, number in details):
            if type(token) is Ref:
                tokens.append((role, [link_hashes[token]]))
                if token not in part_names:
                    own_links.append(token)
            else:
                tokens.append((role, token))
        links[number] = own_links

        shape = entry.shape
        if shape.style == "set":
            tokens.sort(key=pack)
        own_hashes[number] = hash_token((shape.name, details.get(number), tokens))
        if shape.style == "asset" or number >= graph.first_value:
            link_hashes[number] = own_hashes[number]

    marks = [0] * len(entries)
    for number, deep_hash in _deep_hashes(links, link_hashes, own_hashes).items():
        marks[number] = hash_token((path_hashes[number], deep_hash)) or 1  # 0 means no mark
    return marks


def _deep_hashes(
    links: dict[int, list[int]], link_hashes: dict[int, int], own_hashes: dict[int, int]
) -> dict[int, int]:
    """Return, for each entry in `links`, a hash of the entry and of all that it reaches."""
    deep_hashes: dict[int, int] = {}
    for component in _strong_components(links):
        hashes_within = []
        hashes_beyond = set()
        for number in component:
            hashes_within.append((link_hashes[number], own_hashes[number]))
            for link in links[number]:
                if link in deep_hashes:  # so it leads out of this component
                    hashes_beyond.add(deep_hashes[link])

        hashes_within.sort()
        deep_hash = hash_token((hashes_within, sorted(hashes_beyond)))
        for number in component:
            deep_hashes[number] = deep_hash
    return deep_hashes


def _part_names(graph: Graph) -> dict[int, str]:
    """Return the entries that are parts of the State: the roots, and those named as `(actors)`."""
    names: dict[int, str] = {number: name for name, number in graph.roots.items()}
    for number, name in graph.index.names.items():
        if name.startswith("("):
            names[number] = name
    return names


def _in_hashing_order(graph: Graph, numbers: set[int]) -> list[int]:
    """Return assets, then values, then objects, since each needs the own hashes of those before."""
    assets = []
    values = []
    objects = []
    for number in sorted(numbers):
        if graph.entries[number].shape.style == "asset":
            assets.append(number)
        elif number >= graph.first_value:
            values.append(number)
        else:
            objects.append(number)
    return assets + values + objects


def _tokens_for_mark(entry: Entry, has_details: bool) -> list[tuple[str, Token]]:
    """Return the tokens that count in an entry's mark, each after its attribute's name or ""."""
    shape, attributes, _ = entry
    tokens = []
    for name in sorted(attributes):
        if attributes[name] is not None and attributes[name] is not MISSING:
            tokens.append((name, attributes[name]))

    # An asset's items never count, because version 2 stored the numbers of a list that was one.
    if shape.style == "asset":
        return tokens
    items = counted_items(entry)
    if shape.style == "part" and record_in(items).type in _UNCOUNTED_PART_TYPES:
        return tokens

    # A closure's name includes its line, which a patch may move. Its fingerprint counts instead.
    if has_details and shape.labels[:2] == ("name", "module"):
        items = items[1:]
    for token in items:
        tokens.append(("", token))
    return tokens


def _strong_components(links: dict[int, list[int]]) -> Iterator[list[int]]:
    """Yield the groups of entries that all reach each other, each after the groups that it reaches.

    An entry that is in no cycle is a group of one. This is Gabow's path-based search for strongly
    connected components, without recursion.
    """
    stack: list[int] = []  # the entries that have been met and are not yet in a finished group
    positions: dict[int, int | None] = {}  # in `stack`, or None once the entry's group is finished
    group_starts: list[int] = []  # the positions in `stack` at which the unfinished groups begin
    # The path of the search, with the links that each entry on it has yet to follow. It begins with
    # an imaginary entry that links to all the others.
    path: list[tuple[int | None, Iterator[int]]] = [(None, iter(links))]

    while path:
        entry, remaining_links = path[-1]
        link = next(remaining_links, None)
        if link is None:
            path.pop()
            if entry is not None and group_starts[-1] == positions[entry]:
                start = group_starts.pop()
                component = stack[start:]
                del stack[start:]
                for finished in component:
                    positions[finished] = None
                yield component
        elif link not in positions:
            positions[link] = len(stack)
            group_starts.append(len(stack))
            stack.append(link)
            path.append((link, iter(links[link])))
        else:
            # A link back into the stack closes a cycle, which merges the groups along it.
            position = positions[link]
            if position is not None:
                while group_starts[-1] > position:
                    group_starts.pop()

"""A *mark* tells an original from every other object, in any launch that starts exactly alike.

It is a hash of the object's path and of all that it reached, to any depth, when the state was
made. The state's parts do not count, nor do the positions of generators or the rows of rosters,
since those tell nothing of which object it is.
"""

from collections.abc import Iterator

from xxhash import xxh3_64_intdigest

from tiptap_actors.rollback.objects.adapters.parts import record_in
from tiptap_actors.rollback.objects.capture.nodes import MISSING
from tiptap_actors.rollback.objects.format.counted import counted_items
from tiptap_actors.rollback.objects.format.encoder import packed
from tiptap_actors.rollback.objects.format.entries import Entry, Ref, Token
from tiptap_actors.rollback.objects.format.graph import Graph

_UNCOUNTED_PARTS = "generator", "random", "roster", "custom"  # the last is a roster's subclass


def steps_of(entry: Entry) -> list[tuple[Token, Ref]]:
    """Return each link of an entry, with a step that no other link of it has."""
    shape, attributes, items = entry
    steps: list[tuple[Token, Ref]] = []
    for name, token in attributes.items():
        if type(token) is Ref:
            steps.append((name, token))
    first_value = len(shape.labels) + 1 if shape.style == "dict" else len(items)
    for place in range(len(items)):
        if type(items[place]) is Ref:
            is_value = place >= first_value and (place - first_value) % 2 == 0
            has_plain_key = is_value and type(items[place - 1]) is not Ref
            steps.append((packed(items[place - 1]) if has_plain_key else place, items[place]))
    return steps


def first_paths(graph: Graph) -> dict[int, int]:
    """Return the hash of the first path to each entry that the roots reach."""
    paths: dict[int, int] = {}
    for name, root in graph.roots.items():
        paths.setdefault(root, hashed(name))
    entries = graph.entries
    reached = list(paths)
    for holder in reached:  # which grows meanwhile
        for step, held in steps_of(entries[holder]):
            if held not in paths:
                paths[held] = hashed((paths[holder], step))
                reached.append(held)
    return paths


def marks_of(graph: Graph, paths: dict[int, int], details: dict[int, Token]) -> list[int]:
    """Return a mark for each entry, or 0. `details` has what else counts, such as a name."""
    entries = graph.entries
    # A link counts by the name of a part, the path of an object, or what a value or an asset holds.
    labels = dict(paths)
    parts = _parts_in(graph)
    for number, name in parts.items():
        labels[number] = hashed(name)
    own: dict[int, int] = {}
    links: dict[int, list[int]] = {}
    for number in _innermost_first(graph, paths.keys() - parts.keys()):
        entry = entries[number]
        tokens = []
        links[number] = own_links = []
        for role, token in _contents(entry, number in details):
            if type(token) is not Ref:
                tokens.append((role, token))
                continue
            tokens.append((role, [labels[token]]))
            if token not in parts:
                own_links.append(token)
        shape = entry.shape
        if shape.style == "set":
            tokens.sort(key=packed)
        own[number] = hashed((shape.name, details.get(number), tokens))
        if shape.style == "asset" or number >= graph.first_value:
            labels[number] = own[number]
    marks = [0] * len(entries)
    digests: dict[int, int] = {}  # of all that each entry reaches
    for cycle in _cycles(links):
        members = []
        beyond = set()
        for number in cycle:
            members.append((labels[number], own[number]))
            for link in links[number]:
                if link in digests:
                    beyond.add(digests[link])
        members.sort()
        digest = hashed((members, sorted(beyond)))
        for number in cycle:
            digests[number] = digest
            marks[number] = hashed((paths[number], digest)) or 1
    return marks


def hashed(token: Token) -> int:
    return xxh3_64_intdigest(packed(token))


def _parts_in(graph: Graph) -> dict[int, str]:
    """Return the entries that are parts of the State, with their names."""
    parts: dict[int, str] = {number: name for name, number in graph.roots.items()}
    return parts | {number: name for number, name in graph.index.names.items() if name[:1] == "("}


def _innermost_first(graph: Graph, numbers: set[int]) -> list[int]:
    """Return assets, then values, then objects, since each needs what those before it hold."""
    assets, values, objects = [], [], []
    for number in sorted(numbers):
        if graph.entries[number].shape.style == "asset":
            assets.append(number)
        elif number >= graph.first_value:
            values.append(number)
        else:
            objects.append(number)
    return assets + values + objects


def _contents(entry: Entry, has_details: bool) -> list[tuple[str, Token]]:
    """Return the tokens that count in an entry's mark, each with its attribute's name if any."""
    shape, attributes, _ = entry
    contents = []
    for name in sorted(attributes):
        if attributes[name] is not None and attributes[name] is not MISSING:
            contents.append((name, attributes[name]))
    items = counted_items(entry)
    # Version 2 stored the numbers of a list that was an asset.
    if shape.style == "asset":
        return contents
    if shape.style == "part" and record_in(items).type in _UNCOUNTED_PARTS:
        return contents
    if has_details and shape.labels[:2] == ("name", "module"):
        items = items[1:]  # a closure's name has its line, and its fingerprint stands in for it
    for token in items:
        contents.append(("", token))
    return contents


def _cycles(links: dict[int, list[int]]) -> Iterator[list[int]]:
    """The groups of entries that reach each other, each after those that it reaches.

    This is Gabow's search for strongly connected components, without recursion.
    """
    places: dict[int, int | None] = {}  # in `stack`, or None once its group is given
    stack: list[int] = []
    starts: list[int] = []
    visits: list[tuple[int | None, Iterator[int]]] = [(None, iter(links))]
    while visits:
        at, rest = visits[-1]
        link = next(rest, None)
        if link is None:
            visits.pop()
            if at is not None and starts[-1] == places[at]:
                cycle = stack[starts[-1] :]
                del stack[starts.pop() :]
                for member in cycle:
                    places[member] = None
                yield cycle
        elif link not in places:
            places[link] = len(stack)
            starts.append(len(stack))
            stack.append(link)
            visits.append((link, iter(links[link])))
        elif (place := places[link]) is not None:
            while starts[-1] > place:
                starts.pop()

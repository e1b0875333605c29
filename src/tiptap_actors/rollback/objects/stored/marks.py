"""A *mark* tells an original from every other object, in any process that starts the same game.

It is a hash of the object's path and of all that it reached, to any depth, when the state was
made. The state's parts do not count, nor do the positions of generators or the rows of rosters,
since those tell nothing of which object it is.
"""

from collections import deque
from collections.abc import Iterator, Mapping

from xxhash import xxh3_64_intdigest

from tiptap_actors.rollback.objects.adapters.parts import record_in
from tiptap_actors.rollback.objects.frames.nodes import MISSING
from tiptap_actors.rollback.objects.stored.counted import counted_items
from tiptap_actors.rollback.objects.stored.encoder import packed
from tiptap_actors.rollback.objects.stored.entries import Entry, Ref, Token
from tiptap_actors.rollback.objects.stored.graph import Graph

_UNCOUNTED_PARTS = "generator", "random", "roster", "custom"  # the last is a roster's subclass


def steps_of(entry: Entry) -> Iterator[tuple[Token, Ref]]:
    """Each link of an entry, with a step that no other link of it has."""
    for name, token in entry.attributes.items():
        if type(token) is Ref:
            yield name, token
    first_value = len(entry.shape.labels) + 1 if entry.shape.style == "dict" else len(entry.items)
    for place, token in enumerate(entry.items):
        if type(token) is Ref:
            is_value = place >= first_value and (place - first_value) % 2 == 0
            key = entry.items[place - 1]
            yield packed(key) if is_value and type(key) is not Ref else place, token


def first_paths(graph: Graph) -> dict[int, int]:
    """For each entry that the roots reach, the hash of its first path."""
    paths: dict[int, int] = {at: hashed(name) for name, at in reversed(graph.roots.items())}
    waiting = deque(dict.fromkeys(graph.roots.values()))
    while waiting:
        at = waiting.popleft()
        for step, token in steps_of(graph.entries[at]):
            if token not in paths:
                paths[token] = hashed((paths[at], step))
                waiting.append(token)
    return paths


def marks_of(graph: Graph, paths: dict[int, int], details: Mapping[int, Token]) -> list[int]:
    """A mark for each entry, or 0. `details` is what else counts for one, such as its name."""
    parts: dict[int, str] = {at: name for name, at in graph.roots.items()}
    parts |= {at: name for at, name in graph.index.names.items() if name.startswith("(")}
    # A link counts by the path of an object, and by the contents of a value or an asset.
    labels = {at: hashed(parts[at]) if at in parts else path for at, path in paths.items()}
    own, links = dict[int, int](), dict[int, list[int]]()
    for at in sorted(paths.keys() - parts.keys(), key=lambda at: _order(graph, at)):
        entry = graph.entries[at]
        contents = list(_contents(entry, at in details))
        links[at] = [token for _, token in contents if type(token) is Ref and token not in parts]
        tokens = [(role, [labels[t]] if type(t) is Ref else t) for role, t in contents]
        if entry.shape.style == "set":
            tokens.sort(key=packed)
        own[at] = hashed((entry.shape.name, details.get(at), tokens))
        if _order(graph, at)[0] < 2:
            labels[at] = own[at]
    marks, reached = [0] * len(graph.entries), dict[int, int]()
    for cycle in _cycles(links):
        beyond = {reached[link] for at in cycle for link in links[at] if link in reached}
        digest = hashed((sorted((labels[at], own[at]) for at in cycle), sorted(beyond)))
        for at in cycle:
            reached[at], marks[at] = digest, hashed((paths[at], digest)) or 1
    return marks


def hashed(token: Token) -> int:
    return xxh3_64_intdigest(packed(token))


def _order(graph: Graph, at: int) -> tuple[int, int]:
    """Assets, then values, then objects: each needs the contents of those before it."""
    return 0 if graph.entries[at].shape.style == "asset" else 2 - (at >= graph.first_value), at


def _contents(entry: Entry, has_details: bool) -> Iterator[tuple[str, Token]]:
    for name, token in sorted(entry.attributes.items()):
        if token is not None and token is not MISSING:
            yield name, token
    items, style = counted_items(entry), entry.shape.style
    # Version 2 stored the numbers of a list that was an asset.
    if style == "asset" or (style == "part" and record_in(items).type in _UNCOUNTED_PARTS):
        items = []
    elif has_details and entry.shape.labels[:2] == ("name", "module"):
        items = items[1:]  # a closure's name has its line, and its fingerprint stands in for it
    yield from (("", token) for token in items)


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
                places |= dict.fromkeys(cycle)
                yield cycle
        elif link not in places:
            places[link] = len(stack)
            starts.append(len(stack))
            stack.append(link)
            visits.append((link, iter(links[link])))
        elif (place := places[link]) is not None:
            while starts[-1] > place:
                starts.pop()

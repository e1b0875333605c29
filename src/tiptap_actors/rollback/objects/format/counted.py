"""This module says what a checksum counts. `diff` and the order of sets follow the same rules.

- An attribute counts by its name, in no order. One that counts as None is as good as absent,
  since it may be about to hold something that is skipped.
- An asset counts as None. So do the items that may differ between equal games: the module of a
  function, which for a script is `__main__`, and the roster that a `Taken` came from.
- Scenery counts by its name, and every NaN counts as the same one.
- Other items count by their place, except in a set.
- Nothing else in a snapshot counts: not a class's module, nor marks, nor anything in its index, nor
  which equal values are one object.

The encoder hashes a frame by these rules without making a graph, for speed. A property test holds
it to them: two games have one checksum exactly when `diff` finds nothing.
"""

from collections.abc import Iterator

from tiptap_actors.rollback.objects.adapters.parts import record_in
from tiptap_actors.rollback.objects.capture.nodes import MISSING, with_one_nan
from tiptap_actors.rollback.objects.format.entries import Entry, Ref, Token
from tiptap_actors.rollback.objects.format.graph import Graph

_UNCOUNTED_ITEM = {
    ("builtins", "closure"): 1,
    ("builtins", "code"): 1,
    ("builtins", "function"): 1,
    ("tiptap_actors", "Taken"): 2,
}


def counts_as_none(graph: Graph, token: Token) -> bool:
    if type(token) is Ref:
        return graph.entries[token].shape.style == "asset" and not is_scenery(graph, token)
    return token is None or token is MISSING


def is_scenery(graph: Graph, token: Token) -> bool:
    if type(token) is not Ref:
        return False
    return graph.entries[token].shape.style == "asset" and bool(graph.entries[token].shape.labels)


def counted_items(entry: Entry) -> list[Token]:
    """An entry's items, with None for one that is not counted."""
    place = _UNCOUNTED_ITEM.get((entry.shape.module, entry.shape.name))
    return entry.items if place is None else [*entry.items[:place], None, *entry.items[place + 1 :]]


def counted(graph: Graph, at: int) -> Iterator[tuple[str, Token]]:
    """The tokens of an entry that count, each with its role: a name, a place, or "" in a set."""
    entry = graph.entries[at]
    for name, token in sorted(entry.attributes.items()):
        if not counts_as_none(graph, token):
            yield name, with_one_nan(token)
    items = counted_items(entry)
    if entry.shape.style == "part":
        items = [field.tobytes() for field in record_in(items).fields.values()]
    for place, token in enumerate(items):
        role = "" if entry.shape.style == "set" else str(place)
        yield role, None if counts_as_none(graph, token) else with_one_nan(token)

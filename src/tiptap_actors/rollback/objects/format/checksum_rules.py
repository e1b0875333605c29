"""These rules say what a checksum counts. `diff` and the order of sets follow them too.

- An attribute counts by its name, in no order. An attribute that counts as None is the same as an
  absent one, since it may be about to hold something that is skipped.
- An asset counts as None. So do the items that may differ between equal games: the module of a
  function, which for a script is `__main__`, and the roster that a `Taken` came from.
- Scenery counts by its name, and every NaN counts as the same one.
- Any other float counts by its bits, so -0.0 differs from 0.0.
- An array counts by its bytes, so the rule for NaN does not apply within it.
- Other items count by their position, except in a set.
- Nothing else in a snapshot counts: not a class's module, nor marks, nor anything in the index, nor
  which equal values are one object.

The rules are applied in three places, which must agree:

- The functions here apply them to a `Graph`.
- The encoder applies them straight to a capture, for speed, also where it sketches a set's members.
- `diff.comparison` reads an entry's attributes itself, and not through `counted_tokens`.

The rule for NaN is `capture.nodes.with_one_nan`. The functions here call it, and so do `diff.sides`
and `Encoder._plain_token`. `capture.changes` compares live values with a capture's, and tells -0.0
from 0.0 because a checksum does.

A property test checks that two games have the same checksum exactly when `diff` finds nothing.

Replays store checksums, and saves store those of what is in `assets=`. So changing a rule breaks
both. A game that wants an attribute ignored names it in `skip=`.
"""

from collections.abc import Iterator

from tiptap_actors.rollback.objects.adapters.parts import record_in
from tiptap_actors.rollback.objects.capture.nodes import MISSING, with_one_nan
from tiptap_actors.rollback.objects.format.entries import Entry, Ref, Token
from tiptap_actors.rollback.objects.format.graph import Graph

# By a shape's module and class, the position of the one item that does not count.
_UNCOUNTED_ITEM = {
    ("builtins", "closure"): 1,  # its module
    ("builtins", "code"): 1,
    ("builtins", "function"): 1,
    ("tiptap_actors", "Taken"): 2,  # the roster that it came from
}


def counts_as_none(graph: Graph, token: Token) -> bool:
    """Return whether a token is None, an unset attribute, or an asset other than scenery."""
    if type(token) is Ref:
        return graph.entries[token].shape.style == "asset" and not is_scenery(graph, token)
    return token is None or token is MISSING


def is_scenery(graph: Graph, token: Token) -> bool:
    """Return whether a token links to scenery, which is the only asset with a labelled item."""
    if type(token) is not Ref:
        return False
    shape = graph.entries[token].shape
    return shape.style == "asset" and bool(shape.labels)


def counted_items(entry: Entry) -> list[Token]:
    """Return an entry's items, with None in place of one that does not count."""
    position = _UNCOUNTED_ITEM.get((entry.shape.module, entry.shape.name))
    if position is None:
        return entry.items
    return [*entry.items[:position], None, *entry.items[position + 1 :]]


def counted_tokens(graph: Graph, number: int) -> Iterator[tuple[str, Token]]:
    """Yield the role and the token of each attribute and item of an entry, as they count.

    A *role* says where the token sits: an attribute's name, an item's position as text, or "" for
    the members of a set.
    """
    entry = graph.entries[number]
    for name, token in sorted(entry.attributes.items()):
        if not counts_as_none(graph, token):
            yield name, with_one_nan(token)

    items = counted_items(entry)
    if entry.shape.style == "part":
        items = [field.tobytes() for field in record_in(items).fields.values()]
    for position, token in enumerate(items):
        role = "" if entry.shape.style == "set" else str(position)
        yield role, (None if counts_as_none(graph, token) else with_one_nan(token))

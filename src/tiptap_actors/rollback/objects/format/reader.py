"""The reader turns a snapshot's tokens into entries, and trusts nothing about them.

It decodes the MessagePack into flat lists of tokens, and then goes over those twice. The first pass
only counts the entries, so that too many are refused before any is made. The second makes each
`Entry`, and checks that every link leads to an entry that exists.

A SnapshotError from here means that the snapshot exceeds a limit. Any other error means that it is
damaged, and `Graph` reports it so.

This module is compiled, so it also has a restore's two loops over every token:
`reachable_entries` and `resolve_tokens`.
"""

from collections.abc import Container
from typing import Any

import msgspec
from msgspec.msgpack import Ext

from tiptap_actors import _arrays
from tiptap_actors.errors import SnapshotError
from tiptap_actors.rollback.objects.adapters.parts import record_in
from tiptap_actors.rollback.objects.capture import nodes
from tiptap_actors.rollback.objects.capture.nodes import (
    ABSENT,
    LONG_INT,
    LOOSE_TEXT,
    MISSING,
    OBJECT,
    VALUE,
)
from tiptap_actors.rollback.objects.format.entries import (
    MAX_ENTRIES,
    MAX_KEY_WEIGHT,
    TOO_MANY_ENTRIES,
    Entry,
    Ref,
    Shape,
    Token,
)
from tiptap_actors.rollback.parts import stored_arrays

_NO_ATTRIBUTES: dict[str, Token] = {}  # shared by all the entries that have none
_decode_array = msgspec.msgpack.Decoder(list).decode
_new_tuple = tuple.__new__  # a third of the cost of calling a NamedTuple


def read_entries(shapes: list[Shape], objects: bytes, values: bytes) -> tuple[list[Entry], int]:
    """Return the entries of the objects and then of the values, and the first value's number."""
    object_tokens = _decode_array(objects)
    value_tokens = _decode_array(values)
    object_count = _count_entries(shapes, object_tokens, MAX_ENTRIES)
    value_count = _count_entries(shapes, value_tokens, MAX_ENTRIES - object_count)

    refs = list(map(Ref, range(object_count + value_count)))  # all links to an entry share one
    entries: list[Entry] = []
    _append_entries(shapes, object_tokens, refs, object_count, entries)
    _append_entries(shapes, value_tokens, refs, object_count, entries)
    return entries, object_count


def check_key_weights(entries: list[Entry], first_value: int) -> None:
    """Raise SnapshotError if a dictionary's key or a set's member exceeds `MAX_KEY_WEIGHT`."""
    weights = [1] * len(entries)
    for number in range(first_value, len(entries)):  # a value comes after the values within it
        entry = entries[number]
        weight = 1
        for token in (*entry.attributes.values(), *entry.items):
            if type(token) is Ref:
                weight += weights[token]
        weights[number] = min(weight, MAX_KEY_WEIGHT + 1)
    if max(weights, default=0) <= MAX_KEY_WEIGHT:
        return

    for entry in entries:
        if entry.shape.style in ("dict", "set"):
            for key in entry.keys:
                if type(key) is Ref and weights[key] > MAX_KEY_WEIGHT:
                    raise SnapshotError(f"a key holds more than {MAX_KEY_WEIGHT} values")


def reachable_entries(entries: list[Entry], roots: list[Ref], ends: Container[int]) -> list[Ref]:
    """Return the roots and all the entries that they lead to, the nearest first.

    An entry in `ends` is included, but its own links are not followed.
    """
    reachable = list(dict.fromkeys(roots))
    is_listed = [False] * len(entries)
    for root in reachable:
        is_listed[root] = True

    for holder in reachable:  # the list grows during the loop
        if holder in ends:
            continue
        _, attributes, items = entries[holder]
        tokens = [*attributes.values(), *items] if attributes else items
        for token in tokens:
            if type(token) is Ref and not is_listed[token]:
                is_listed[token] = True
                reachable.append(token)
    return reachable


def resolve_tokens(tokens: list[Token], objects: list[object]) -> list[Any]:
    """Return the tokens with each link replaced by its object. `objects` goes by entry number."""
    return [objects[token] if type(token) is Ref else token for token in tokens]


def _count_entries(shapes: list[Shape], tokens: list[Any], limit: int) -> int:
    """Return how many entries the tokens hold, and check each one's shape and count of items."""
    entry_count = 0
    position = 0
    while position < len(tokens):
        shape_number = tokens[position]
        is_shape = type(shape_number) is int and 0 <= shape_number < len(shapes)
        _require(is_shape, "an entry has no shape")
        position += 1 + len(shapes[shape_number].attributes)

        _require(position < len(tokens), "a count is wrong")
        item_count = tokens[position]
        position += 1
        is_count = type(item_count) is int and 0 <= item_count <= len(tokens) - position
        _require(is_count, "a count is wrong")
        position += item_count

        entry_count += 1
        if entry_count > limit:
            raise SnapshotError(TOO_MANY_ENTRIES)
    return entry_count


def _append_entries(
    shapes: list[Shape], tokens: list[Any], refs: list[Ref], first_value: int, entries: list[Entry]
) -> None:
    """Append the entries in `tokens` to `entries`. `_count_entries` must have checked them."""
    position = 0
    while position < len(tokens):
        # An object may link to any entry. A value may link only to objects and earlier values, so
        # no value can hold itself.
        is_object = len(entries) < first_value
        link_limit = len(refs) if is_object else len(entries)

        shape = shapes[tokens[position]]
        position += 1
        names: tuple[str, ...] = shape.attributes
        attributes = {} if names else _NO_ATTRIBUTES
        for name in names:
            attributes[name] = _read_token(tokens[position], refs, first_value, link_limit)
            position += 1
        _require(len(attributes) == len(names), "an attribute is repeated")

        item_count: int = tokens[position]
        position += 1
        items = tokens[position : position + item_count]
        position += item_count
        for i in range(item_count):
            items[i] = _read_token(items[i], refs, first_value, link_limit)
            _require(items[i] is not MISSING, "an item is not set")
        _check_items(shape, items)

        entries.append(_new_tuple(Entry, (shape, attributes, items)))


def _read_token(decoded: Any, refs: list[Ref], first_value: int, link_limit: int) -> Token:
    """Return the token for what msgspec decoded. A link must be to an entry below `link_limit`."""
    if _arrays.is_simple(_arrays.borrowed(decoded)):
        return decoded

    if type(decoded) is not Ext:
        token = tuple(map(_read_plain_value, decoded)) if type(decoded) is list else decoded
        _require(nodes.is_atom(token), "a token is of no known type")
        return token

    code = decoded.code
    if code == ABSENT:
        return MISSING
    if code not in (OBJECT, VALUE):
        return _read_plain_value(decoded)

    # A link is a little-endian u32. Its top byte is 0, since MAX_ENTRIES is below 2^24.
    data: bytes = decoded.data  # type: ignore[assignment]
    _require(len(data) == 4 and data[3] == 0, "a link is lost")
    number = data[0] | data[1] << 8 | data[2] << 16
    if code == OBJECT:
        _require(number < first_value, "a link is lost")
    else:
        number += first_value  # the bytes number the values from 0
        _require(number < link_limit, "a link is lost")
    return refs[number]


def _read_plain_value(decoded: object) -> object:
    """Return the integer or text that an extension stands for, or anything else unchanged."""
    if not isinstance(decoded, Ext):
        return decoded
    if decoded.code == LONG_INT:
        return int.from_bytes(decoded.data, "little", signed=True)
    _require(decoded.code == LOOSE_TEXT, "a token is of no known type")
    return bytes(decoded.data).decode(errors="surrogatepass")


def _check_items(shape: Shape, items: list[Token]) -> None:
    """Raise an error unless an entry's items suit the style of its shape."""
    style = shape.style
    label_count = len(shape.labels)
    member_count = len(items) - label_count
    _require(member_count >= 0, "an entry lacks items")

    if style == "dict":
        _require(member_count % 2 == 0, "a key has no value")
    elif member_count and style not in ("list", "set"):
        _require(Ref not in map(type, items[label_count:]), "a link has no place")

    if style == "array":
        stored_arrays.check_packed(items)
    elif style == "part":
        record_in(items)  # only for the error that it raises if the nested snapshot is damaged


def _require(condition: bool, problem: str) -> None:
    if not condition:
        raise ValueError(problem)

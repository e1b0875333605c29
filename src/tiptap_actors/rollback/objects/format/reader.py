"""The reader turns a snapshot's tokens into entries, and checks them as if an enemy wrote them.

Whatever it raises means that they are damaged, except SnapshotError, which means a limit.
It is compiled, so the other loops over every token are here too.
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

_NO_ATTRIBUTES: dict[str, Token] = {}
_decode = msgspec.msgpack.Decoder(list).decode
_new_tuple = tuple.__new__  # a third of the cost of calling a NamedTuple


def read_entries(shapes: list[Shape], objects: bytes, values: bytes) -> tuple[list[Entry], int]:
    """The objects and then the values, and where those begin. A value holds only earlier ones."""
    object_tokens, value_tokens = _decode(objects), _decode(values)
    first_value = _count(shapes, object_tokens, MAX_ENTRIES)
    total = first_value + _count(shapes, value_tokens, MAX_ENTRIES - first_value)
    refs, entries = list(map(Ref, range(total))), list[Entry]()
    _read(shapes, object_tokens, refs, first_value, entries)
    _read(shapes, value_tokens, refs, first_value, entries)
    return entries, first_value


def check_keys(entries: list[Entry], first_value: int) -> None:
    weights = [1] * len(entries)
    for at in range(first_value, len(entries)):
        entry, weight = entries[at], 1
        for token in (*entry.attributes.values(), *entry.items):
            weight += weights[token] if type(token) is Ref else 0
        weights[at] = min(weight, MAX_KEY_WEIGHT + 1)
    if max(weights, default=0) > MAX_KEY_WEIGHT:
        for entry in entries:
            for key in entry.keys if entry.shape.style in ("dict", "set") else ():
                if type(key) is Ref and weights[key] > MAX_KEY_WEIGHT:
                    raise SnapshotError(f"a key holds more than {MAX_KEY_WEIGHT} values")


def reached(entries: list[Entry], roots: list[Ref], ends: Container[int]) -> list[Ref]:
    """The entries that the roots lead to, the nearest first, without going on from `ends`."""
    found, is_met = list(dict.fromkeys(roots)), [False] * len(entries)
    for at in found:
        is_met[at] = True
    for at in found:  # which grows meanwhile
        if at not in ends:
            _, attributes, items = entries[at]
            for token in [*attributes.values(), *items] if attributes else items:
                if type(token) is Ref and not is_met[token]:
                    is_met[token] = True
                    found.append(token)
    return found


def resolved(tokens: list[Token], lives: list[object]) -> list[Any]:
    """The tokens, with the object that each `Ref` stands for in its place."""
    return [lives[token] if type(token) is Ref else token for token in tokens]


def _count(shapes: list[Shape], tokens: list[Any], most: int) -> int:
    """Goes first, so that too many entries are refused before any is made."""
    at = entries = 0
    while at < len(tokens):
        _require(type(tokens[at]) is int and 0 <= tokens[at] < len(shapes), "an entry has no shape")
        at += 2 + len(shapes[tokens[at]].attributes)
        count = tokens[at - 1] if at <= len(tokens) else None
        _require(type(count) is int and 0 <= count <= len(tokens) - at, "a count is wrong")
        at, entries = at + tokens[at - 1], entries + 1
        if entries > most:
            raise SnapshotError(TOO_MANY_ENTRIES)
    return entries


def _read(
    shapes: list[Shape], tokens: list[Any], refs: list[Ref], first_value: int, out: list[Entry]
) -> None:
    at = 0
    while at < len(tokens):
        shape = shapes[tokens[at]]
        names: tuple[str, ...] = shape.attributes
        attributes = {} if names else _NO_ATTRIBUTES
        limit = len(refs) if len(out) < first_value else len(out)
        for name in names:
            at += 1
            attributes[name] = _token(tokens[at], refs, first_value, limit)
        _require(len(attributes) == len(names), "an attribute is repeated")
        count: int = tokens[at + 1]
        items, at = tokens[at + 2 : at + 2 + count], at + 2 + count
        for place in range(count):
            items[place] = _token(items[place], refs, first_value, limit)
            _require(items[place] is not MISSING, "an item is not set")
        _check_items(shape, items)
        out.append(_new_tuple(Entry, (shape, attributes, items)))


def _token(token: Any, refs: list[Ref], first_value: int, limit: int) -> Token:
    if _arrays.is_simple(_arrays.borrowed(token)):
        return token
    if type(token) is not Ext:
        token = tuple(map(_plain, token)) if type(token) is list else token
        _require(nodes.is_atom(token), "a token is of no known type")
        return token
    code = token.code
    if code not in (OBJECT, VALUE):
        return MISSING if code == ABSENT else _plain(token)
    data: bytes = token.data  # type: ignore[assignment]
    _require(len(data) == 4 and data[3] == 0, "a link is lost")
    at = data[0] | data[1] << 8 | data[2] << 16
    _require(at < (first_value if code == OBJECT else limit - first_value), "a link is lost")
    return refs[at if code == OBJECT else at + first_value]


def _plain(token: object) -> object:
    if not isinstance(token, Ext):
        return token
    if token.code == LONG_INT:
        return int.from_bytes(token.data, "little", signed=True)
    _require(token.code == LOOSE_TEXT, "a token is of no known type")
    return bytes(token.data).decode(errors="surrogatepass")


def _check_items(shape: Shape, items: list[Token]) -> None:
    style, members = shape.style, len(items) - len(shape.labels)
    _require(members >= 0, "an entry lacks items")
    if style == "dict":
        _require(members % 2 == 0, "a key has no value")
    elif members and style not in ("list", "set"):
        _require(Ref not in map(type, items[len(items) - members :]), "a link has no place")
    if style == "array":
        stored_arrays.check_packed(items)
    elif style == "part":
        record_in(items)


def _require(condition: bool, problem: str) -> None:
    if not condition:
        raise ValueError(problem)

"""A snapshot holds a game's objects as a graph of plain data, which needs no game code to read."""

from collections import deque
from collections.abc import Iterator
from typing import Any, NamedTuple, TypeAlias

import msgspec

from tiptap_actors._names import is_name
from tiptap_actors.errors import SnapshotError, printable, short_repr
from tiptap_actors.rollback import stored_arrays
from tiptap_actors.rollback.objects.adapters import parts
from tiptap_actors.rollback.objects.adapters.base import Style, paired
from tiptap_actors.rollback.objects.frames.nodes import (
    ABSENT,
    LONG_INT,
    LOOSE_TEXT,
    MISSING,
    OBJECT,
    VALUE,
    TypeInfo,
    is_atom,
)
from tiptap_actors.rollback.objects.stored.encoder import packed
from tiptap_actors.rollback.objects.stored.views import Memory
from tiptap_actors.rollback.records import Fields, Record, as_field

MAX_ENTRIES = 1 << 22
MAX_KEY_WEIGHT = 1000
"""How many values a key may have within it. Hashing goes through them all, and by recursion."""
_LONGEST_PATH = 200
_PLAIN = frozenset({bool, bytes, float, int, str, type(None)})
_FIELDS = ["index", "objects", "values"]
# An older msgspec's DecodeError is no ValueError.
_DAMAGE = ValueError, TypeError, LookupError, RecursionError, MemoryError, msgspec.DecodeError


class Shape(msgspec.Struct, array_like=True, frozen=True, forbid_unknown_fields=True):
    style: Style
    module: str
    name: str
    attributes: tuple[str, ...]
    labels: tuple[str, ...]


class _Index(msgspec.Struct, forbid_unknown_fields=True, omit_defaults=True):
    roots: dict[str, int]
    shapes: list[Shape]
    names: dict[int, str]
    memories: list[Memory] = []


class Shapes:
    """Numbers the shapes of a snapshot as they are met."""

    def __init__(self) -> None:
        self.numbers: dict[Shape, int] = {}

    def number_of(self, info: TypeInfo, attributes: tuple[str, ...]) -> int:
        shape = Shape(info.adapter.style, info.module, info.name, attributes, info.adapter.labels)
        return self.numbers.setdefault(shape, len(self.numbers))


def write(
    roots: dict[str, int],
    shapes: Shapes,
    names: dict[int, str],
    memories: list[Memory],
    *tokens: list[Any],
) -> Fields:
    index = _Index(roots, list(shapes.numbers), names, memories)
    pieces = [msgspec.msgpack.encode(index), *map(packed, tokens)]
    return dict(zip(_FIELDS, map(as_field, pieces), strict=True))


class Ref(int):
    """The place of an entry in its graph."""

    __slots__ = ()


Token: TypeAlias = Any
"""An atom, a `Ref`, or MISSING for an attribute that is not set."""


class Entry(NamedTuple):
    shape: Shape
    attributes: dict[str, Token]
    items: list[Token]

    @property
    def members(self) -> list[Token]:
        """The items that follow the labelled ones."""
        return self.items[len(self.shape.labels) :]

    @property
    def keys(self) -> list[Token]:
        return self.members[:: 2 if self.shape.style == "dict" else 1]

    def named(self) -> dict[str, Token]:
        """The attributes and the labelled items."""
        return self.attributes | dict(zip(self.shape.labels, self.items, strict=False))


class Graph:
    """`entries` has the objects and then, from `first_value`, the values. A token in an entry is an
    atom, a `Ref` or MISSING. `names` has those of assets and constants.
    """

    def __init__(self, fields: Fields) -> None:
        """Raises SnapshotError unless the fields hold a graph, and within the limits."""
        try:
            self._read(fields)
        except SnapshotError:
            raise
        except _DAMAGE as error:
            raise SnapshotError(f"the objects are damaged: {printable(str(error)[:200])}") from None

    def _read(self, fields: Fields) -> None:
        _require(list(fields) == _FIELDS, "they have other fields")
        index = msgspec.msgpack.decode(fields["index"].tobytes(), type=_Index)
        self.roots, self.names = {n: Ref(at) for n, at in index.roots.items()}, index.names
        self.shapes, self.memories = index.shapes, index.memories
        self.entries = list(self._entries(index.shapes, fields["objects"].tobytes()))
        self.first_value = len(self.entries)
        self.entries += self._entries(index.shapes, fields["values"].tobytes())
        _require(len(self.entries) <= MAX_ENTRIES, f"there are more than {MAX_ENTRIES}")
        _require(all(map(is_name, self.roots)), "a root has no valid name")
        _require(all(0 <= at < self.first_value for at in self.roots.values()), "a root is lost")
        weights = [1] * len(self.entries)
        for at in (*range(self.first_value, len(weights)), *range(self.first_value)):
            self._check(at, weights)

    def _entries(self, shapes: list[Shape], data: bytes) -> Iterator[Entry]:
        tokens, at = msgspec.msgpack.decode(data, type=list, ext_hook=_extension), 0
        for _ in range(MAX_ENTRIES + 1):
            if at == len(tokens):
                return
            _require(type(tokens[at]) is int and tokens[at] >= 0, "an entry has no shape")
            shape = shapes[tokens[at]]
            start = at + 2 + len(shape.attributes)
            count = tokens[start - 1]
            _require(type(count) is int and 0 <= count <= len(tokens) - start, "a count is wrong")
            attributes = dict(zip(shape.attributes, tokens[at + 1 : start - 1], strict=True))
            yield Entry(shape, attributes, tokens[start : start + count])
            at = start + count

    def _check(self, at: int, weights: list[int]) -> None:
        """Makes each token what `entries` promises. A value may hold only earlier values."""
        shape, attributes, items = entry = self.entries[at]
        limit = len(self.entries) if at < self.first_value else at
        for name, token in attributes.items():
            if type(token) not in _PLAIN and token is not MISSING:
                attributes[name] = self._token(token, limit)
        if not _PLAIN.issuperset(map(type, items)):
            items[:] = [self._token(token, limit) for token in items]
        if at >= self.first_value:
            within = (each for each in (*attributes.values(), *items) if type(each) is Ref)
            weights[at] = min(1 + sum(weights[each] for each in within), MAX_KEY_WEIGHT + 1)
        if shape.style == "array":
            stored_arrays.check_packed(items)
        elif shape.style == "part":
            parts.record_in(items)
        elif shape.style in ("dict", "set"):
            _require(shape.style == "set" or len(entry.members) % 2 == 0, "a key has no value")
            heaviest = max((weights[key] for key in entry.keys if type(key) is Ref), default=0)
            _require(heaviest <= MAX_KEY_WEIGHT, f"a key holds more than {MAX_KEY_WEIGHT} values")
        if shape.style not in ("list", "dict", "set"):
            _require(Ref not in map(type, entry.members), "a link has no place")
        _require(len(items) >= len(shape.labels), "an entry lacks items")

    def _token(self, token: Any, limit: int) -> Any:
        if type(token) is _Link:
            at = token.number + (self.first_value if token.code == VALUE else 0)
            _require(at < (limit if token.code == VALUE else self.first_value), "a link is lost")
            return Ref(at)
        token = tuple(token) if type(token) is list else token
        _require(is_atom(token), "a token is of no known type")
        return token

    def children(self, at: int) -> Iterator[tuple[str, Token]]:
        """Each token of an entry, with the step of a path that leads to it."""
        entry = self.entries[at]
        named = *entry.attributes.items(), *zip(entry.shape.labels, entry.items, strict=False)
        yield from ((f".{name}", token) for name, token in named)
        if entry.shape.style == "dict":
            for place, (key, token) in enumerate(paired(entry.members)):
                if type(key) is Ref:
                    yield f".keys()[{place}]", key
                yield f"[{self.described(key)}]", token
        elif entry.shape.style in ("list", "set"):
            yield from ((f"[{place}]", token) for place, token in enumerate(entry.members))

    def links(self, at: int) -> list[tuple[str, Ref]]:
        """Those of its children that are other entries."""
        entry = self.entries[at]
        if Ref not in map(type, (*entry.attributes.values(), *entry.items)):
            return []
        return [(step, token) for step, token in self.children(at) if type(token) is Ref]

    def paths(self) -> dict[int, str]:
        """The first path to each entry that the roots reach."""
        paths: dict[int, str] = {at: name for name, at in reversed(self.roots.items())}
        waiting = deque(dict.fromkeys(self.roots.values()))
        while waiting:
            at = waiting.popleft()
            for step, token in self.links(at):
                if token not in paths:
                    paths[token] = extended(paths[at], step)
                    waiting.append(token)
        return paths

    def described(self, token: Token) -> str:
        if type(token) is not Ref:
            return short_repr(token)
        shape, _, items = self.entries[token]
        if shape.style == "name" and items and type(items[0]) is not Ref:
            name = (
                printable(str(items[0])[:80]) if isinstance(items[0], str) else short_repr(items[0])
            )
            return name if shape.name == "code" else f"{printable(shape.name[:80])}.{name}"
        if shape.style == "array" and token >= self.first_value:
            return printable(str(stored_arrays.unpack(items))[:80])
        words = (shape.name, self.names.get(token, ""))
        return f"<{printable(' '.join(filter(None, words))[:80])}>"


def of_state(parts: dict[str, Record]) -> Graph:
    """A state snapshot's objects, of which there may be none."""
    found = [record.fields for record in parts.values() if record.type == "objects"]
    return Graph(found[0] if found else write({}, Shapes(), {}, [], [], []))


def extended(path: str, step: str) -> str:
    """A long path loses its middle, so that a linked list's paths stay small."""
    path += step
    if len(path) <= _LONGEST_PATH:
        return path
    return f"{path[: _LONGEST_PATH // 2 - 3]}...{path[-_LONGEST_PATH // 2 :]}"


class _Link(NamedTuple):
    code: int
    number: int


def _extension(code: int, data: memoryview) -> Any:
    if code in (OBJECT, VALUE):
        return _Link(code, int.from_bytes(data, "little"))
    if code == LONG_INT:
        return int.from_bytes(data, "little", signed=True)
    if code == LOOSE_TEXT:
        return bytes(data).decode(errors="surrogatepass")
    _require(code == ABSENT, "a token is of no known type")
    return MISSING


def _require(condition: bool, problem: str) -> None:
    if not condition:
        raise ValueError(problem)

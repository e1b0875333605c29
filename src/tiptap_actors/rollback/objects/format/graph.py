"""A snapshot holds a game's objects as a graph of plain data, which needs no game code to read."""

from collections import deque
from collections.abc import Iterable, Iterator

import msgspec
import numpy as np

from tiptap_actors._names import is_name
from tiptap_actors.errors import SnapshotError, printable, short_repr
from tiptap_actors.rollback.objects.adapters.base import paired
from tiptap_actors.rollback.objects.capture.paths import extended
from tiptap_actors.rollback.objects.format import reader
from tiptap_actors.rollback.objects.format.entries import ORIGIN, Entry, Index, Origins, Ref, Token
from tiptap_actors.rollback.objects.format.names import shown
from tiptap_actors.rollback.parts import stored_arrays
from tiptap_actors.rollback.parts.records import MARKS, ORIGINS, Fields, Record, as_field

TOO_LITTLE_MEMORY = "there is too little memory to open the snapshot"
NO_TOKENS = msgspec.msgpack.encode([])
_FIELDS = ["index", "objects", "values"]
# An older msgspec's DecodeError is no ValueError.
_DAMAGE = ValueError, TypeError, LookupError, RecursionError, msgspec.DecodeError


def write(index: Index, objects: bytes, values: bytes) -> Fields:
    """The fields of a graph without marks."""
    pieces = [msgspec.msgpack.encode(index), objects, values]
    return dict(zip(_FIELDS, map(as_field, pieces), strict=True))


class Graph:
    """`entries` has the objects and then, from `first_value`, the values.

    `marks` has a number for each entry, 0 unless it is an original. In version 2 it is None.
    `origins` has a record for each entry, all 0 unless it is an original. Before version 4
    it is None.
    """

    def __init__(self, fields: Fields, may_be_hashed: bool = True) -> None:
        """Raises SnapshotError unless the fields hold a graph, and within the limits."""
        try:
            self._read(fields)
            if may_be_hashed:
                reader.check_keys(self.entries, self.first_value)
            return
        except SnapshotError:
            raise
        except MemoryError:
            self.entries: list[Entry] = []
        except _DAMAGE as error:
            raise SnapshotError(f"the objects are damaged: {printable(str(error)[:200])}") from None
        # Not in the handler, whose traceback holds all that was read. An error needs memory too.
        raise SnapshotError(TOO_LITTLE_MEMORY)

    def _read(self, fields: Fields) -> None:
        if list(fields) not in (_FIELDS, [*_FIELDS, MARKS], [*_FIELDS, MARKS, ORIGINS]):
            raise ValueError("they have other fields")
        index, objects, values = (fields[name].tobytes() for name in _FIELDS)
        self.index = msgspec.msgpack.decode(index, type=Index)
        self.roots = {name: Ref(at) for name, at in self.index.roots.items()}
        self.entries, self.first_value = reader.read_entries(self.index.shapes, objects, values)
        self.marks: list[int] | None = None
        if MARKS in fields:
            self.marks = np.frombuffer(fields[MARKS].tobytes(), "<u8").tolist()
            if len(self.marks) != len(self.entries):
                raise ValueError("the marks do not fit the entries")
        self.origins = self._origins_in(fields) if ORIGINS in fields else None
        if not all(map(is_name, self.roots)):
            raise ValueError("a root has no valid name")
        views = [at for memory in self.index.memories for at in memory.views]
        objects_named = *self.roots.values(), *views
        entries_named = (
            *(*self.index.names, *self.index.other_names, *self.index.leftovers),
            *(*self.index.assets, *self.index.variables),
            *(*self.index.dicts, *self.index.dicts.values()),
        )
        for places, end in ((objects_named, self.first_value), (entries_named, len(self.entries))):
            if not all(0 <= at < end for at in places):
                raise ValueError("the index tells of an entry that is lost")

    def _origins_in(self, fields: Fields) -> Origins:
        """Return a record for every entry. The field has one only for each entry with a mark."""
        has_mark = np.frombuffer(fields[MARKS].tobytes(), "<u8") != 0
        stored = np.frombuffer(fields[ORIGINS].tobytes(), ORIGIN)
        if len(stored) != np.count_nonzero(has_mark):
            raise ValueError("the origins do not fit the marks")
        origins = np.zeros(len(has_mark), ORIGIN)
        origins[has_mark] = stored
        return origins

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
        if not self.entries[at].links():
            return []
        return [(step, token) for step, token in self.children(at) if type(token) is Ref]

    def paths(self, wanted: Iterable[int] | None = None) -> dict[int, str]:
        """Return the first path to each entry that the roots reach, or at least to those wanted."""
        paths: dict[int, str] = {at: name for name, at in reversed(self.roots.items())}
        waiting = deque(dict.fromkeys(self.roots.values()))
        missing = None if wanted is None else set(wanted).difference(paths)
        while waiting and (missing is None or missing):
            at = waiting.popleft()
            for step, token in self.links(at):
                if token not in paths:
                    paths[token] = extended(paths[at], step)
                    waiting.append(token)
                    if missing:
                        missing.discard(token)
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
        words = (shape.name, shown(self.index.names.get(token, "")))
        return f"<{printable(' '.join(filter(None, words))[:80])}>"


def of_state(parts: dict[str, Record]) -> Graph:
    """A state snapshot's objects, of which there may be none."""
    found = [record.fields for record in parts.values() if record.type == "objects"]
    return Graph(found[0] if found else write(Index({}, [], {}), NO_TOKENS, NO_TOKENS))

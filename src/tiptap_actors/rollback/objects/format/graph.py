"""A `Graph` is a snapshot's objects as plain data. Reading one needs none of the game's code."""

from collections import deque
from collections.abc import Iterable, Iterator
from functools import partial

import msgspec
import numpy as np

from tiptap_actors._names import is_name
from tiptap_actors.errors import SnapshotError, escape_controls, short_repr
from tiptap_actors.rollback.objects.adapters.base import as_pairs
from tiptap_actors.rollback.objects.capture.paths import extend_path
from tiptap_actors.rollback.objects.format import reader
from tiptap_actors.rollback.objects.format.entries import ORIGIN, Index, Origins, Ref, Token
from tiptap_actors.rollback.objects.format.naming import without_module
from tiptap_actors.rollback.objects.out_of_memory import refuse_if_out_of_memory
from tiptap_actors.rollback.parts import stored_arrays
from tiptap_actors.rollback.parts.records import MARKS, ORIGINS, Fields, Record, as_field

_MESSAGEPACK_FIELDS = ["index", "objects", "values"]
_FIELDS_BY_VERSION = {
    2: _MESSAGEPACK_FIELDS,
    3: [*_MESSAGEPACK_FIELDS, MARKS],
    4: [*_MESSAGEPACK_FIELDS, MARKS, ORIGINS],
}
# In older releases of msgspec, DecodeError is not a ValueError.
_SIGNS_OF_DAMAGE = ValueError, TypeError, LookupError, RecursionError, msgspec.DecodeError
_MAX_PROBLEM_LENGTH = 200
_MAX_DESCRIPTION_LENGTH = 80


def make_fields(index: Index, objects: bytes, values: bytes) -> Fields:
    """Return the three MessagePack fields of a snapshot, which `Graph` can read without marks."""
    pieces = [msgspec.msgpack.encode(index), objects, values]
    return dict(zip(_MESSAGEPACK_FIELDS, map(as_field, pieces), strict=True))


def empty_fields() -> Fields:
    """Return the fields of a graph with no entries."""
    no_tokens = msgspec.msgpack.encode([])
    return make_fields(Index(roots={}, shapes=[], names={}), no_tokens, no_tokens)


class Graph:
    """The objects of one snapshot, read and checked.

    - `entries` has the objects and then, from the number `first_value` on, the values.
    - `roots` has a link to the entry of each part, by the part's name.
    - `index` is the snapshot's `Index`.
    - `marks` has a number for each entry, which is 0 unless the entry is an original. It is None
      in version 2.
    - `origins` has a record for each entry, which is all 0 unless the entry is an original. It is
      None before version 4.
    """

    def __init__(self, fields: Fields, check_key_weights: bool = True) -> None:
        """Read the fields. Raise SnapshotError if they are damaged or exceed a limit.

        The weights of keys need no check if no real dictionary or set will be made from the graph.
        """
        try:
            self._read(fields)
            if check_key_weights:
                reader.check_key_weights(self.entries, self.first_value)
        except SnapshotError:
            raise
        except _SIGNS_OF_DAMAGE as error:
            problem = escape_controls(str(error)[:_MAX_PROBLEM_LENGTH])
            raise SnapshotError(f"the objects are damaged: {problem}") from None

    def children(self, number: int) -> Iterator[tuple[str, Token]]:
        """Yield an entry's tokens, each after the step that leads to it, such as `.x` or `[3]`.

        A dictionary's key is yielded only if it is a link, since a plain key shows in its step.
        """
        entry = self.entries[number]
        for name, token in entry.attributes.items():
            yield f".{name}", token
        for label, token in zip(entry.shape.labels, entry.items, strict=False):
            yield f".{label}", token

        if entry.shape.style == "dict":
            for position, (key, token) in enumerate(as_pairs(entry.members)):
                if type(key) is Ref:
                    yield f".keys()[{position}]", key
                yield f"[{self.describe(key)}]", token
        elif entry.shape.style in ("list", "set"):
            for position, token in enumerate(entry.members):
                yield f"[{position}]", token

    def links(self, number: int) -> list[tuple[str, Ref]]:
        """Return those of an entry's `children` that are links."""
        if not self.entries[number].links():  # a shortcut that spares formatting the steps
            return []
        return [(step, token) for step, token in self.children(number) if type(token) is Ref]

    def paths(self, wanted: Iterable[int] | None = None) -> dict[int, str]:
        """Return the shortest path to each entry that the roots reach, such as `game.mobs[3]`.

        The nearest entries come first. With `wanted`, the search stops once it has those entries.
        """
        # Reversed, so that an object that is two roots gets the first of its names.
        paths: dict[int, str] = {root: name for name, root in reversed(self.roots.items())}
        waiting = deque(dict.fromkeys(self.roots.values()))
        missing = None if wanted is None else set(wanted).difference(paths)
        while waiting and (missing is None or missing):
            holder = waiting.popleft()
            for step, link in self.links(holder):
                if link not in paths:
                    paths[link] = extend_path(paths[holder], step)
                    waiting.append(link)
                    if missing:
                        missing.discard(link)
        return paths

    def describe(self, token: Token) -> str:
        """Return a short text for a token that is safe to print: `7`, `Mood.ANGRY` or `<Mob>`.

        The text is not only for messages. `children` puts it in the step to a dictionary's value,
        and snapshots of version 2 name their assets by those steps. To change only how `diff` shows
        a key, edit `_step_for_key` in `diff.comparison`.
        """
        if type(token) is not Ref:
            return short_repr(token)

        shape, _, items = self.entries[token]
        if shape.style == "name" and items and type(items[0]) is not Ref:
            name = _shorten(items[0]) if isinstance(items[0], str) else short_repr(items[0])
            is_class_or_function = shape.name == "code"
            return name if is_class_or_function else f"{_shorten(shape.name)}.{name}"

        is_numpy_scalar = shape.style == "array" and token >= self.first_value
        if is_numpy_scalar:
            return _shorten(str(stored_arrays.unpack(items)))

        words = shape.name, without_module(self.index.names.get(token, ""))
        return f"<{_shorten(' '.join(filter(None, words)))}>"

    def _read(self, fields: Fields) -> None:
        """Set the graph's attributes. The caller turns any error here into a SnapshotError."""
        if list(fields) not in _FIELDS_BY_VERSION.values():
            raise ValueError("they have other fields")
        index, objects, values = (fields[name].tobytes() for name in _MESSAGEPACK_FIELDS)
        self.index = msgspec.msgpack.decode(index, type=Index)
        self.roots = {name: Ref(number) for name, number in self.index.roots.items()}
        self.entries, self.first_value = reader.read_entries(self.index.shapes, objects, values)
        self.marks = self._read_marks(fields) if MARKS in fields else None
        self.origins = self._read_origins(fields) if ORIGINS in fields else None
        self._check_index()

    def _read_marks(self, fields: Fields) -> list[int]:
        marks: list[int] = np.frombuffer(fields[MARKS].tobytes(), "<u8").tolist()
        if len(marks) != len(self.entries):
            raise ValueError("the marks do not fit the entries")
        return marks

    def _read_origins(self, fields: Fields) -> Origins:
        """Return a record for every entry. The field has one only for each entry with a mark."""
        has_mark = np.frombuffer(fields[MARKS].tobytes(), "<u8") != 0
        stored = np.frombuffer(fields[ORIGINS].tobytes(), ORIGIN)
        if len(stored) != np.count_nonzero(has_mark):
            raise ValueError("the origins do not fit the marks")
        origins = np.zeros(len(has_mark), ORIGIN)
        origins[has_mark] = stored
        return origins

    def _check_index(self) -> None:
        """Raise ValueError if the index has a bad root name, or the number of a missing entry."""
        index = self.index
        if not all(map(is_name, self.roots)):
            raise ValueError("a root has no valid name")

        views = [number for memory in index.memories for number in memory.views]
        _check_entry_numbers([*self.roots.values(), *views], end=self.first_value)
        for numbers in (
            index.names,
            index.other_names,
            index.leftovers,
            index.assets,
            index.variables,
            index.dicts.keys(),
            index.dicts.values(),
        ):
            _check_entry_numbers(numbers, end=len(self.entries))


def read_from_state(parts: dict[str, Record]) -> Graph:
    """Read the objects among a state snapshot's parts. The graph is empty if there are none."""
    for record in parts.values():
        if record.type == "objects":
            return refuse_if_out_of_memory(partial(Graph, record.fields))
    return Graph(empty_fields())


def _check_entry_numbers(numbers: Iterable[int], end: int) -> None:
    if not all(0 <= number < end for number in numbers):
        raise ValueError("the index tells of an entry that is lost")


def _shorten(text: str) -> str:
    return escape_controls(text[:_MAX_DESCRIPTION_LENGTH])

"""A roster's state is one block of memory, made of columns. This module lays them out.

The block begins with the snapshot's body, byte for byte, so saving and hashing are one pass each.
Derived columns follow, so that one copy rolls them back too. In each part the widest type comes
first, which aligns them all, and otherwise the order is the table's.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from tiptap_actors._kernel import bits
from tiptap_actors.roster.layout import Layout
from tiptap_actors.rules.model import Model

Block: TypeAlias = NDArray[np.uint8]
Faults: TypeAlias = Iterator[tuple[NDArray[np.bool_], str]]
"""Pairs of which rows are at fault, in the last dimension, and what is wrong with them."""

# All that an actor has but its tag, by type. The kernel clears and copies these without names.
ACTOR_CELLS = {"q": "id_cells", "H": "wide_cells", "B": "narrow_cells"}
_CHEAP_GAP = 1024  # bytes that cost less to copy than a second call does
_SPAWNED_TAG = np.array(1 << bits.SPAWNED_SHIFT, np.uint32)  # NumPy is slow to convert an int


class Column(NamedTuple):
    """One sort of column. A roster has one of it for each of its `slots`."""

    name: str
    code: str
    """Its type, as `struct` spells it. An actor's are "B", "H", or "q" for an id or WORLD."""
    slots: Callable[[Layout], Sequence[str]] = lambda layout: ("",)
    """What each is for. Migration matches them by these names, and a new one starts at 0."""
    label: str = ""
    """What `diff` and `inspect` call each, with {} for its slot. By default, its name."""
    length: Callable[[Layout], int] | None = None
    """How many values each has, if it is not one for every row."""
    version: int = 1
    """The first snapshot format that had it."""
    changes_often: bool = True
    """If not, a timeline skips it until `Rows.edits` rises."""
    most: Callable[[Model, str], int] | None = None
    """The rules' limit for a slot. Above it `restore` refuses, and migration cuts down."""
    noun: str = "a value larger"
    """For the message when it is above that limit."""
    check: "Callable[[Columns], Faults] | None" = None
    """What else can be wrong with it under any rules."""
    check_against: "Callable[[Columns, Model], Faults] | None" = None
    """What else can be wrong with it under these rules."""
    migrate: "Callable[[Columns, Columns, Model], None] | None" = None
    """Adjusts the new columns, given the old, once all have been copied by name."""
    show: "Callable[[Columns], dict[str, NDArray[Any]]] | None" = None
    """The fields that a reader should see in its place."""


class Span(NamedTuple):
    start: int
    stop: int
    code: str
    slots: int
    length: int


class Placement:
    def __init__(self, layout: Layout, saved: Iterable[Column], derived: Iterable[Column]) -> None:
        self.layout = layout
        self.spans: dict[str, Span] = {}
        self.hot_words: list[slice] = []
        """The runs of words that hold the columns that change often."""
        self.saved = [column for column in saved if column.slots(layout)]
        self.version = max(column.version for column in self.saved)
        self.body_size = self._place(saved, 0)
        self.body_words = _words(self.body_size)
        end = self._place(derived, self.body_words * bits.WORD_BYTES)
        self.block_size = _words(end) * bits.WORD_BYTES
        for code, name in ACTOR_CELLS.items():
            alike = [self.spans[c.name] for c in saved if c.code == code and c.length is None]
            slots = sum(span.slots for span in alike)
            self.spans[name] = Span(alike[0].start, alike[-1].stop, code, slots, layout.capacity)

    def _place(self, columns: Iterable[Column], start: int) -> int:
        def order(column: Column) -> tuple[int, bool]:
            return -np.dtype(column.code).itemsize, column.length is None

        for column in sorted(columns, key=order):
            slots = len(column.slots(self.layout))
            length = column.length(self.layout) if column.length else self.layout.capacity
            stop = start + slots * length * np.dtype(column.code).itemsize
            self.spans[column.name] = Span(start, stop, column.code, slots, length)
            if column.changes_often and slots:
                first = start // bits.WORD_BYTES
                if (
                    self.hot_words
                    and start - self.hot_words[-1].stop * bits.WORD_BYTES < _CHEAP_GAP
                ):
                    first = self.hot_words.pop().start
                self.hot_words.append(slice(first, _words(stop)))
            start = stop
        return start


def _words(size: int) -> int:
    return -(-size // bits.WORD_BYTES)


class Columns(dict[str, NDArray[Any]]):
    """Views of a body or a block, by name. Each is indexed by slot and then by row."""

    def __init__(self, placement: Placement, memory: memoryview) -> None:
        self.placement, self.layout, self.memory = placement, placement.layout, memory

    def __missing__(self, name: str) -> NDArray[Any]:
        start, _, code, slots, length = self.placement.spans[name]
        view: NDArray[Any] = np.ndarray((slots, length), code, self.memory, start)
        self[name] = view
        return view

    def slots(self, column: Column) -> dict[str, NDArray[Any]]:
        return dict(zip(column.slots(self.layout), self[column.name], strict=True))

    def spawned(self) -> NDArray[np.bool_]:
        spawned: NDArray[np.bool_] = self["tags"][0] >= _SPAWNED_TAG
        return spawned

    def alive(self) -> NDArray[np.bool_]:
        alive: NDArray[np.bool_] = self["levels"][0] != 0
        return alive

    def running(self, effects: Sequence[str]) -> NDArray[np.bool_]:
        """For each of these effects, which rows have it."""
        numbers = [self.layout.effects.index(name) for name in effects]
        running: NDArray[np.bool_] = self["effect_ticks"][numbers] != 0
        return running

    def fields(self, by_row: bool) -> dict[tuple[str, str], NDArray[Any]]:
        """What a reader should see of each row, or else of the roster as a whole.

        The keys are a column's name and a field's, since a resource may be called "team".
        """
        return {
            (column.name, name): values
            for column in self.placement.saved
            if (column.length is None) == by_row
            for name, values in self._fields_of(column).items()
        }

    def _fields_of(self, column: Column) -> dict[str, NDArray[Any]]:
        if column.show:
            return column.show(self)
        label = column.label or column.name
        return {
            label.format(slot): values.squeeze() if column.length else values
            for slot, values in self.slots(column).items()
        }

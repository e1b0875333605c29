"""A roster's state is one block of memory, made of columns. This module lays them out.

The block begins with the snapshot's body, byte for byte, so saving and hashing are one pass each.
Derived columns follow, so that one copy rolls them back too. In each part the widest type comes
first, which aligns them all, and otherwise the order is the table's.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from tiptap_actors._kernel import constants
from tiptap_actors.roster.memory.layout import Layout
from tiptap_actors.rules.model import Model

Block: TypeAlias = NDArray[np.uint8]
Faults: TypeAlias = Iterator[tuple[NDArray[np.bool_], str]]
"""Pairs of which rows are at fault, in the last dimension, and what is wrong with them."""

# All that an actor has but its tag and optional columns, by type. The kernel clears and copies
# these without names.
ACTOR_CELLS = {"q": "id_cells", "i": "int_cells", "H": "short_cells", "B": "byte_cells"}
VALUE = "value"
"""As a column's type: a level, an amount or a count of ticks, of the width that the rules say."""
CARRY = "carry"
"""As a column's type: the numerator of a fraction, of 16 bits unless some rate needs more."""
_CHEAP_GAP = 1024  # bytes that cost less to copy than a second call does
_SPAWNED_TAG = np.array(1 << constants.SPAWNED_SHIFT, np.uint32)  # NumPy is slow to convert an int


class Column(NamedTuple):
    """One sort of column. A roster has one of it for each of its `slots`."""

    name: str
    code: str
    """Its type, as `struct` spells it. An actor's are VALUE, CARRY or in ACTOR_CELLS."""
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
    counts_ticks: bool = False
    """If so, migration scales it when `ticks_per_second` changes."""
    is_optional: bool = False
    """If so, snapshots and checksums leave it out while it is all 0. It must end the body."""

    def type_in(self, layout: Layout) -> str:
        if self.code == VALUE:
            return "H" if layout.bits == 16 else "i"
        if self.code == CARRY:
            return "i" if layout.wide_carries else "H"
        return self.code

    def label_of(self, slot: str) -> str:
        return (self.label or self.name).format(slot.replace("\t", "#"))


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
        self.slot_numbers: dict[str, dict[str, int]] = {}
        """For each column, the position of each of its slots."""
        self.hot_words: list[slice] = []
        """The runs of words that hold the columns that change often."""
        self.saved = [column for column in saved if column.slots(layout)]
        required = [column for column in saved if not column.is_optional]
        versions = [column.version for column in self.saved if not column.is_optional]
        self.version = max(layout.version(), *versions)
        self.short_body_size = self._place(required, 0)
        """The size of a body that leaves the optional columns out."""
        optional = [column for column in saved if column.is_optional]
        self.body_size = self._place(optional, self.short_body_size)
        end = self._place(derived, _words(self.body_size) * constants.WORD_BYTES)
        self.block_size = _words(end) * constants.WORD_BYTES
        for code, name in ACTOR_CELLS.items():
            spans = (self.spans[column.name] for column in required if column.length is None)
            alike = [span for span in spans if span.code == code]
            slots = sum(span.slots for span in alike)
            start, stop = (alike[0].start, alike[-1].stop) if alike else (0, 0)
            self.spans[name] = Span(start, stop, code, slots, layout.capacity)

    def views(self, memory: memoryview) -> dict[str, Any]:
        """Each saved column as a flat memoryview, which is quicker than NumPy for single cells."""
        spans = {column.name: self.spans[column.name] for column in self.saved}
        flat: Any = memory
        return {name: flat[span.start : span.stop].cast(span.code) for name, span in spans.items()}

    def _place(self, columns: Iterable[Column], start: int) -> int:
        def order(column: Column) -> tuple[int, bool]:
            return -np.dtype(column.type_in(self.layout)).itemsize, column.length is None

        for column in sorted(columns, key=order):
            names = column.slots(self.layout)
            slots = len(names)
            self.slot_numbers[column.name] = {name: number for number, name in enumerate(names)}
            length = column.length(self.layout) if column.length else self.layout.capacity
            code = column.type_in(self.layout)
            stop = start + slots * length * np.dtype(code).itemsize
            self.spans[column.name] = Span(start, stop, code, slots, length)
            if column.changes_often and slots:
                first = start // constants.WORD_BYTES
                if (
                    self.hot_words
                    and start - self.hot_words[-1].stop * constants.WORD_BYTES < _CHEAP_GAP
                ):
                    first = self.hot_words.pop().start
                self.hot_words.append(slice(first, _words(stop)))
            start = stop
        return start


def _words(size: int) -> int:
    return -(-size // constants.WORD_BYTES)


class Columns(dict[str, NDArray[Any]]):
    """Views of a body or a block, by name. Each is indexed by slot and then by row."""

    def __init__(self, placement: Placement, memory: memoryview) -> None:
        self.placement, self.layout, self.memory = placement, placement.layout, memory

    def __missing__(self, name: str) -> NDArray[Any]:
        start, stop, code, slots, length = self.placement.spans[name]
        if stop > len(self.memory) and stop == self.placement.body_size:  # an optional column
            view: NDArray[Any] = np.zeros((slots, length), code)
        else:
            view = np.ndarray((slots, length), code, self.memory, start)
        self[name] = view
        return view

    def slots(self, column: Column) -> dict[str, NDArray[Any]]:
        return dict(zip(column.slots(self.layout), self[column.name], strict=True))

    def running_in(self, column: str) -> NDArray[np.bool_]:
        """For each slot of a column of effects, which rows have that instance."""
        return self.running(self.placement.slot_numbers[column])

    def spawned(self) -> NDArray[np.bool_]:
        spawned: NDArray[np.bool_] = self["tags"][0] >= _SPAWNED_TAG
        return spawned

    def alive(self) -> NDArray[np.bool_]:
        alive: NDArray[np.bool_] = self["levels"][0] != 0
        return alive

    def kind_numbers(self) -> NDArray[Any]:
        low, *high = self["kinds"]
        numbers: NDArray[Any] = (
            low | high[0].astype(np.uint16) << constants.BYTE_BITS if high else low
        )
        return numbers

    def running(self, slots: Iterable[str]) -> NDArray[np.bool_]:
        """For each of these effects or instances, which rows have it."""
        numbers = [self.placement.slot_numbers["effect_ticks"][slot] for slot in slots]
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
        return {
            column.label_of(slot): values.squeeze() if column.length else values
            for slot, values in self.slots(column).items()
        }

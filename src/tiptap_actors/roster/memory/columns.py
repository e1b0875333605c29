"""This module describes a column, places the columns in a block, and views them as arrays.

A block has three parts, in this order:

    required saved columns | optional saved columns | derived columns

The first two parts are a snapshot's body, byte for byte, so saving and hashing are one pass each.
The first part alone is the *short body*, which a snapshot has while the optional columns are all 0.
The derived columns are in the same block so that one copy rolls them back too.

Within each part the widest type comes first, which aligns every column with no padding. Among
columns of one width, those that are not *by row* (with one value for each row) come first, and
otherwise the order is that of the table in `schema`. The derived part starts at a multiple of 8
bytes. The optional part may start at any byte, which is safe because it has only one-byte values.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from tiptap_actors._kernel import constants
from tiptap_actors.roster.memory.layout import Layout, divide_rounding_up
from tiptap_actors.rules.model import Model

Block: TypeAlias = NDArray[np.uint8]
Views: TypeAlias = Mapping[str, Any]
"""Each saved column as a flat memoryview, in which a cell is at `slot * capacity + row`."""
Faults: TypeAlias = Iterable[tuple[NDArray[np.bool_], str]]
"""What a check finds: pairs of an array that is true for each faulty row, and the problem in words.

The rows are the array's last dimension.
"""

VALUE = "value"
"""As a column's type: a level, an amount or a count of ticks, of the width that the rules say."""
CARRY = "carry"
"""As a column's type: the numerator of a fraction, of 16 bits unless some rate needs more."""

ACTOR_CELLS = {"q": "id_cells", "i": "int_cells", "H": "short_cells", "B": "byte_cells"}
"""For each type, the name of a span that covers all the required, by-row columns of that type.

Together these are all that an actor has, except its tag and the optional columns. The kernel clears
and copies an actor through these spans, so it need not know what columns there are.
"""

_CHEAP_GAP = 1024  # copying this many needless bytes is quicker than starting another copy
_SPAWNED_TAG = np.array(1 << constants.SPAWNED_SHIFT, np.uint32)  # NumPy is slow to convert an int


class Column(NamedTuple):
    """An entry in the table of columns. A roster has the column once for each of its `slots`."""

    name: str
    code: str
    """Its type: VALUE, CARRY, or a letter as `struct` spells it.

    A new saved column with a value for each row must have VALUE, CARRY or a key of ACTOR_CELLS.
    The type "q" is only for ids, which `take`, `put` and validation treat as links between actors.
    """
    slots: Callable[[Layout], Sequence[str]] = lambda layout: ("",)
    """Returns the slots' names. A migration matches slots by name, and a new slot starts at 0."""
    label: str = ""
    """What `diff` and `inspect` call a slot, with {} for the slot's name. By default, `name`."""
    length: Callable[[Layout], int] | None = None
    """Returns how many values each slot has. None means one for each row."""
    version: int = 1
    """The first version of the snapshot format that had this column."""
    changes_often: bool = True
    """If False, a timeline skips it until `Rows.edits` rises, so each write must raise that."""
    most: Callable[[Model, str], int] | None = None
    """Returns the rules' limit for a slot. `restore` refuses more, and a migration cuts it down."""
    noun: str = "a value larger"
    """The words, such as "more stacks", that fill the gap in "has ... than the rules allow"."""
    check: "Callable[[Columns], Faults] | None" = None
    """Finds whatever else is wrong with a snapshot's column under any rules."""
    check_against: "Callable[[Columns, Model], Faults] | None" = None
    """Finds whatever else is wrong with a snapshot's column under the snapshot's own rules."""
    migrate: "Callable[[Columns, Columns, Model], None] | None" = None
    """Adjusts the new columns, given the old ones, after a migration has copied all by name."""
    show: "Callable[[Columns], dict[str, NDArray[Any]]] | None" = None
    """Returns the fields that `diff` and `inspect` show, if those are not simply the slots."""
    counts_ticks: bool = False
    """If True, a migration scales the column when `ticks_per_second` changes."""
    is_optional: bool = False
    """If True, snapshots and checksums leave the column out while it is all 0. It ends the body."""

    def type_in(self, layout: Layout) -> str:
        """Return the column's `struct` code under a layout, with VALUE and CARRY resolved."""
        if self.code == VALUE:
            return "H" if layout.bits == 16 else "i"
        if self.code == CARRY:
            return "i" if layout.wide_carries else "H"
        return self.code

    def length_in(self, layout: Layout) -> int:
        """Return how many values each slot has under a layout."""
        return self.length(layout) if self.length else layout.capacity

    def label_of(self, slot: str) -> str:
        """Return a slot's name for people, such as "poison#2.stacks" for a second instance."""
        return (self.label or self.name).format(slot.replace("\t", "#"))


class Span(NamedTuple):
    """Where a column lies: `slots` runs of `length` values of type `code`, between two bytes."""

    start: int
    stop: int
    code: str
    slots: int
    length: int


class Placement:
    """Where each column lies in the block of a roster with one layout. Sizes are in bytes."""

    def __init__(self, layout: Layout, saved: Sequence[Column], derived: Sequence[Column]) -> None:
        self.layout = layout
        self.all_saved = saved
        """Every saved column in the table."""
        self.saved = [column for column in saved if column.slots(layout)]
        """The saved columns that have any slots under this layout."""
        column_versions = [column.version for column in self.saved if not column.is_optional]
        self.version = max(layout.version(), *column_versions)
        """The format version of a snapshot with a short body."""

        self.spans: dict[str, Span] = {}
        """The span of each column, saved or derived, and of each name in ACTOR_CELLS."""
        self.slot_numbers: dict[str, dict[str, int]] = {}
        """For each column, the position of each of its slots, by name."""
        self.hot_words: list[slice] = []
        """The runs of 8-byte words that cover the columns with `changes_often`.

        While no other column has changed, `storage` copies and compares only these runs.
        """

        required = [column for column in saved if not column.is_optional]
        optional = [column for column in saved if column.is_optional]
        self.short_body_size = self._place(required, 0)
        self.body_size = self._place(optional, self.short_body_size)
        end = self._place(derived, _round_up_to_words(self.body_size))
        self.block_size = _round_up_to_words(end)
        self._add_actor_cell_spans(required)

    def views(self, memory: memoryview) -> dict[str, Any]:
        """Return each saved column as a flat memoryview, which beats NumPy for single cells."""
        untyped: Any = memory  # mypy accepts only a literal as the format of `cast`
        views = {}
        for column in self.saved:
            span = self.spans[column.name]
            views[column.name] = untyped[span.start : span.stop].cast(span.code)
        return views

    def _place(self, columns: Iterable[Column], start: int) -> int:
        """Lay one part's columns end to end from the byte `start`, and return where the part stops.

        Each column is entered in `spans` and `slot_numbers`, and in `hot_words` if it changes
        often. Stored snapshots depend on the order, which the top of this module explains.
        """

        def widest_first(column: Column) -> tuple[int, bool]:
            width = np.dtype(column.type_in(self.layout)).itemsize
            is_by_row = column.length is None
            return -width, is_by_row

        for column in sorted(columns, key=widest_first):
            slots = column.slots(self.layout)
            code = column.type_in(self.layout)
            length = column.length_in(self.layout)
            stop = start + len(slots) * length * np.dtype(code).itemsize

            self.slot_numbers[column.name] = {slot: number for number, slot in enumerate(slots)}
            self.spans[column.name] = Span(start, stop, code, len(slots), length)
            if column.changes_often and slots:
                self._add_hot_words(start, stop)
            start = stop
        return start

    def _add_hot_words(self, start: int, stop: int) -> None:
        """Add the words that cover the bytes from `start` to `stop` to `hot_words`.

        If the previous run ends nearby, it is extended over the gap, so that one copy serves both.
        """
        first_word = start // constants.WORD_BYTES
        if self.hot_words:
            gap = start - self.hot_words[-1].stop * constants.WORD_BYTES
            if gap < _CHEAP_GAP:
                first_word = self.hot_words.pop().start
        self.hot_words.append(slice(first_word, divide_rounding_up(stop, constants.WORD_BYTES)))

    def _add_actor_cell_spans(self, required: list[Column]) -> None:
        """Add the spans of ACTOR_CELLS. The order of `_place` puts their columns side by side."""
        by_row = [self.spans[column.name] for column in required if column.length is None]
        for code, name in ACTOR_CELLS.items():
            spans = [span for span in by_row if span.code == code]
            start, stop = (spans[0].start, spans[-1].stop) if spans else (0, 0)
            slot_count = sum(span.slots for span in spans)
            self.spans[name] = Span(start, stop, code, slot_count, self.layout.capacity)


def _round_up_to_words(size: int) -> int:
    return divide_rounding_up(size, constants.WORD_BYTES) * constants.WORD_BYTES


class Columns(dict[str, NDArray[Any]]):
    """NumPy views of the columns in a snapshot's body or in a block, by the column's name.

    Each array is indexed by slot and then by row, and is made when it is first asked for.
    """

    def __init__(self, placement: Placement, memory: memoryview) -> None:
        self.placement = placement
        self.layout = placement.layout
        self.memory = memory

    def __missing__(self, name: str) -> NDArray[Any]:
        start, stop, code, slots, length = self.placement.spans[name]
        if stop > len(self.memory) and stop == self.placement.body_size:
            # This is the optional column, and the memory is a short body.
            view: NDArray[Any] = np.zeros((slots, length), code)
        else:
            view = np.ndarray((slots, length), code, self.memory, start)
        self[name] = view
        return view

    def slot(self, column: str, slot: str) -> NDArray[Any]:
        """Return a view of one slot of a column, given the names of both."""
        values: NDArray[Any] = self[column][self.placement.slot_numbers[column][slot]]
        return values

    def slots(self, column: Column) -> dict[str, NDArray[Any]]:
        """Return a view of each slot of a column, by the slot's name."""
        return dict(zip(column.slots(self.layout), self[column.name], strict=True))

    def spawned(self) -> NDArray[np.bool_]:
        """Return which rows hold an actor."""
        spawned: NDArray[np.bool_] = self["tags"][0] >= _SPAWNED_TAG  # that is the tag's top bit
        return spawned

    def alive(self) -> NDArray[np.bool_]:
        """Return which rows hold a living actor."""
        alive: NDArray[np.bool_] = self["levels"][constants.LIFE] != 0
        return alive

    def kind_numbers(self) -> NDArray[Any]:
        """Return the number of each row's kind, put together from its one or two bytes."""
        kind_bytes = self["kinds"]
        numbers: NDArray[Any] = kind_bytes[0]
        if len(kind_bytes) > 1:
            numbers = numbers | (kind_bytes[1].astype(np.uint16) << constants.BYTE_BITS)
        return numbers

    def is_running(self, slot: str) -> NDArray[np.bool_]:
        """Return which rows have this instance of an effect. The first has the effect's name."""
        number = self.placement.slot_numbers["effect_ticks"][slot]
        is_running: NDArray[np.bool_] = self["effect_ticks"][number] != 0
        return is_running

    def running(self, slots: Iterable[str]) -> NDArray[np.bool_]:
        """Return `is_running` for several instances, as one array indexed by instance and row."""
        numbers = [self.placement.slot_numbers["effect_ticks"][slot] for slot in slots]
        running: NDArray[np.bool_] = self["effect_ticks"][numbers] != 0
        return running

    def running_in(self, column: str) -> NDArray[np.bool_]:
        """Return which cells of a column of instances belong to a running instance."""
        return self.running(self.placement.slot_numbers[column])

    def fields(self, by_row: bool) -> dict[tuple[str, str], NDArray[Any]]:
        """Return what `diff` and `inspect` show of each row, or else of the roster as a whole.

        Each key is a column's name and a field's name, since a resource may be called "team".
        """
        fields = {}
        for column in self.placement.saved:
            is_by_row = column.length is None
            if is_by_row == by_row:
                for name, values in self._fields_of(column).items():
                    fields[column.name, name] = values
        return fields

    def _fields_of(self, column: Column) -> dict[str, NDArray[Any]]:
        """Return what the column's `show` gives, or else one field for each of its slots."""
        if column.show:
            return column.show(self)
        return {
            column.label_of(slot): values.squeeze() if column.length else values
            for slot, values in self.slots(column).items()
        }


# A migration reads a save as separate arrays, with no block behind them. It can then rename slots
# and replace whole columns without touching the save. A character becomes such a save without the
# work of laying out a block, which would be a large part of a login.


class SlotNumbers(Placement):
    """A placement that only numbers the slots of the saved columns. It has no spans or sizes."""

    def __init__(self, layout: Layout, saved: Sequence[Column]) -> None:
        self.layout = layout
        self.all_saved = saved
        self.slot_numbers = {
            column.name: {slot: number for number, slot in enumerate(column.slots(layout))}
            for column in saved
        }


class DetachedColumns(Columns):
    """The saved columns of a roster, with no `memory`. It shares the arrays that it is given."""

    def __init__(self, placement: Placement, arrays: Mapping[str, NDArray[Any]]) -> None:
        self.placement = placement
        self.layout = placement.layout
        self.update({column.name: arrays[column.name] for column in placement.all_saved})


def blank_columns(placement: Placement) -> DetachedColumns:
    """Return saved columns that hold only zeros, each in an array of its own."""
    layout = placement.layout
    arrays = {}
    for column in placement.all_saved:
        shape = (len(placement.slot_numbers[column.name]), column.length_in(layout))
        arrays[column.name] = np.zeros(shape, column.type_in(layout))
    return DetachedColumns(placement, arrays)

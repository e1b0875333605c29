"""Compiled code reaches a roster's memory through a `Handle`, which Python makes and keeps alive.

The kernel's functions take a `Rows` object, but code that Numba compiles cannot read a Python
object. So a handle makes an uncompiled `Rows` of its own over the roster's block of memory, and
copies that object's attributes into the *header*, an array of 64-bit words:

- Word 0 is the address of the handle itself, for the rare calls back into Python.
- A number, such as `capacity`, takes one word.
- A column, such as `levels`, takes one word, which is the address of its first cell.
- A growing buffer, such as `pulsed`, takes the three words that `BUFFER_WORDS` names.

The layout is read from the attributes of `Rows`, so a new column needs no change here. In compiled
code `rows` is a pointer to the header, and `_numba.rows` lowers each attribute to a load of a word.
"""

import functools
from typing import Any, NamedTuple

import numpy as np

from tiptap_actors._kernel.buffers import ReportBuffer
from tiptap_actors._kernel.rows import Rows
from tiptap_actors._numba.rule_sets import RuleSet, rule_set_of
from tiptap_actors.roster.memory.storage import Storage

HANDLE_WORD = 0
BUFFER_WORDS = ("values", "length", "room")


class HandleRows(Rows):
    """The kernel's rows, with working space that only Numba's calls need."""

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.listed = ReportBuffer()  # the rows of a `tick(actors)`; see `turns`


class HeaderField(NamedTuple):
    """One attribute of `Rows`, as the header holds it."""

    word: int
    """The position of the attribute's first word."""
    example: int | memoryview | ReportBuffer
    """The attribute's value in a roster of one row, which shows what sort of attribute it is."""


@functools.cache
def header_fields(rule_set: RuleSet) -> dict[str, HeaderField]:
    """Return the layout of a header, by the names of the attributes of `Rows`.

    Compiling has no roster to look at, so this makes the rows of a roster with a capacity of 1.
    """
    placement = rule_set.book.placement(capacity=1)  # where each column lies in the block
    block = np.zeros(placement.block_size, np.uint8)
    rows = HandleRows(rule_set.tables, block, placement.spans)

    fields = {}
    word = HANDLE_WORD + 1
    for name, value in vars(rows).items():
        if isinstance(value, (int, memoryview, ReportBuffer)):
            fields[name] = HeaderField(word, value)
            word += len(BUFFER_WORDS) if isinstance(value, ReportBuffer) else 1
    return fields


class Handle:
    """The header of one roster, and the objects that own the memory to which the header points.

    `roster.numba_access` reads two attributes. `address` is the header's address. `edits` is a view
    of the header's word for `rows.edits`, which tells whether compiled code has changed a column
    that seldom changes.
    """

    def __init__(self, storage: Storage) -> None:
        self.rule_set = rule_set_of(storage.book)
        self.rows = HandleRows(self.rule_set.tables, storage.live.block, storage.placement.spans)
        # The roster cannot count the columns that compiled code gives out, so this view stands for
        # them all. While it lives, the roster does not grow, and rollback knows them as views.
        self._column_view = storage.column(0)

        fields = header_fields(self.rule_set)
        words = [id(self)]
        for name in fields:
            words += _header_words(getattr(self.rows, name))
        self.header = np.array(words, np.int64)
        self.address = _address_of(self.header)

        edits_word = fields["edits"].word
        self.edits = self.header[edits_word : edits_word + 1]

    def grow_buffer(self, first_word: int, extra_length: int) -> None:
        """Make room for more values in the buffer that starts at `first_word` of the header.

        Compiled code calls this when that buffer is full.
        """
        fields = header_fields(self.rule_set)
        name = next(name for name, field in fields.items() if field.word == first_word)
        buffer = getattr(self.rows, name)

        # Compiled code keeps the length only in the header, and growing must copy that many values.
        buffer.length = int(self.header[first_word + BUFFER_WORDS.index("length")])
        buffer.reserve(extra_length)
        for position, word in enumerate(_header_words(buffer), first_word):
            self.header[position] = word


def _header_words(attribute: int | memoryview | ReportBuffer) -> list[int]:
    """Return the words that stand for one attribute of `Rows` in the header."""
    if isinstance(attribute, ReportBuffer):
        return [_address_of(attribute.values), attribute.length, attribute.room]
    if isinstance(attribute, memoryview):
        return [_address_of(attribute)]
    return [attribute]


def _address_of(cells: Any) -> int:
    return np.asarray(cells).ctypes.data

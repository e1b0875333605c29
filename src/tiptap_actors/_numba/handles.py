"""Compiled code reaches a roster through its `Handle`, which Python makes and keeps alive.

A handle has uncompiled `Rows` over the roster's block, with working space of their own. Its
*header* is an array with a word for each attribute of those rows: a number, or the address of a
column. A log takes the three words of `LOG_WORDS`. The first word is the handle itself.
"""

import functools
from typing import Any, NamedTuple

import numpy as np

from tiptap_actors._kernel.buffers import Log
from tiptap_actors._kernel.rows import Rows
from tiptap_actors._numba import games
from tiptap_actors.roster.memory.storage import Storage

HANDLE_WORD = 0
LOG_WORDS = "values", "length", "room"


class HandleRows(Rows):
    """The kernel's rows, with working space that only Numba's calls need."""

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.listed = Log()  # the rows of a `tick(actors)`


class Field(NamedTuple):
    word: int
    example: int | memoryview | Log
    """The attribute, in a roster of one row."""


@functools.cache
def fields_of(game: games.Game) -> dict[str, Field]:
    """Where each attribute of the game's rows lies in a header."""
    placement = game.book.placed(1)
    rows = HandleRows(game.tables, np.zeros(placement.block_size, np.uint8), placement.spans)
    fields, word = {}, HANDLE_WORD + 1
    for name, value in vars(rows).items():
        if isinstance(value, (int, memoryview, Log)):
            fields[name] = Field(word, value)
            word += len(LOG_WORDS) if isinstance(value, Log) else 1
    return fields


class Handle:
    def __init__(self, storage: Storage) -> None:
        self.game = games.game_of(storage.book)
        self.rows = HandleRows(self.game.tables, storage.live.block, storage.placement.spans)
        self._lent = storage.column(0)  # stands for the columns that compiled code gives out
        fields = fields_of(self.game)
        words = [word for name in fields for word in self._words(getattr(self.rows, name))]
        self.header = np.array([id(self), *words], np.int64)
        self.address = _address(self.header)
        edits_word = fields["edits"].word
        self.edits = self.header[edits_word : edits_word + 1]

    def _words(self, value: Any) -> list[int]:
        if isinstance(value, Log):
            return [_address(value.values), value.length, value.room]
        return [_address(value) if isinstance(value, memoryview) else value]

    def reserve(self, word: int, more: int) -> None:
        """Compiled code calls this when the log that starts at a word of the header is full."""
        name = next(name for name, field in fields_of(self.game).items() if field.word == word)
        log = getattr(self.rows, name)
        log.length = int(self.header[word + LOG_WORDS.index("length")])
        log.reserve(more)
        for at, value in enumerate(self._words(log), word):
            self.header[at] = value


def _address(cells: Any) -> int:
    return np.asarray(cells).ctypes.data

"""Compiled code reaches a roster through its `Handle`, which Python makes and keeps alive.

A handle has uncompiled `Rows` over the roster's block, with working space of their own. Its
*header* is an array with a word for each attribute of those rows: a number, or the address of a
column. A log takes the three words of `LOG_WORDS`. The first word is the handle itself.
"""

import functools
import weakref
from threading import get_ident
from typing import Any, NamedTuple

import numpy as np

from tiptap_actors._kernel.buffers import Log
from tiptap_actors._kernel.rows import Rows
from tiptap_actors._numba import games
from tiptap_actors.roster.roster import Roster, storage_of
from tiptap_actors.roster.storage import Storage

HANDLE_WORD = 0
LOG_WORDS = "values", "length", "room"


class Field(NamedTuple):
    word: int
    example: int | memoryview | Log
    """The attribute, in a roster of one row."""


@functools.cache
def fields_of(game: games.Game) -> dict[str, Field]:
    """Where each attribute of the game's rows lies in a header."""
    placement = game.book.placed(1)
    rows = Rows(game.tables, np.zeros(placement.block_size, np.uint8), placement.spans)
    fields, word = {}, HANDLE_WORD + 1
    for name, value in vars(rows).items():
        if isinstance(value, (int, memoryview, Log)):
            fields[name] = Field(word, value)
            word += len(LOG_WORDS) if isinstance(value, Log) else 1
    return fields


class Handle:
    def __init__(self, storage: Storage) -> None:
        self.game = games.game_of(storage.book, storage.fingerprint)
        self.rows = Rows(self.game.tables, storage.live.block, storage.placement.spans)
        self._lent = storage.column(0)  # stands for the columns that compiled code gives out
        fields = fields_of(self.game)
        words = [word for name in fields for word in self._words(getattr(self.rows, name))]
        self.header = np.array([id(self), *words], np.int64).data
        self.address = _address(self.header)
        self._edits_word = fields["edits"].word
        self._thread, self._uses = 0, 0
        self._latest: weakref.ref[Loan] | None = None

    def _words(self, value: Any) -> list[int]:
        if isinstance(value, Log):
            return [_address(value.values), value.length, value.room]
        return [_address(value) if isinstance(value, memoryview) else value]

    def reserve(self, word: int, more: int) -> None:
        """Compiled code calls this when the log that starts at a word of the header is full."""
        name = next(name for name, field in fields_of(self.game).items() if field.word == word)
        log = getattr(self.rows, name)
        log.length = self.header[word + LOG_WORDS.index("length")]
        log.reserve(more)
        for at, value in enumerate(self._words(log), word):
            self.header[at] = value

    def enter(self, roster: Roster) -> "Loan":
        """Begins a call of compiled code."""
        thread = get_ident()
        if self._uses and self._thread != thread:  # the two would share the working space
            raise RuntimeError("another thread is using this roster; give each thread its own")
        self._thread = thread
        self._uses += 1
        if self._uses == 1:
            storage_of(roster).enter_numba()
        loan = Loan(self)
        self._latest = weakref.ref(loan)
        return loan

    def write_off_latest_loan(self) -> None:
        """Numba never frees the arrays of a call that raised, but nobody can read them either."""
        loan = self._latest() if self._latest else None
        if loan and not self._uses:  # or else the latest may be that of a call under way
            loan.handle = None

    def leave(self, roster: Roster) -> None:
        if self._uses == 1:
            edits, self.header[self._edits_word] = self.header[self._edits_word], 0
            storage_of(roster).leave_numba(edits != 0)
        self._uses -= 1


class Loan:
    """A call and the columns that it takes keep this alive, and so keep the roster from growing."""

    __slots__ = ("__weakref__", "block", "handle")

    def __init__(self, handle: Handle) -> None:
        self.handle: Handle | None = handle
        self.block = handle.rows.block


def handle_of(roster: Roster) -> Handle:
    storage = storage_of(roster)
    handle: Handle | None = storage.numba_handle
    if handle is None:
        handle = storage.numba_handle = Handle(storage)
    return handle


def _address(cells: Any) -> int:
    return np.asarray(cells).ctypes.data

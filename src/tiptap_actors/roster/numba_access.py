"""This module has the part of Numba's support that runs each time a roster is passed to Numba.

It is here so that it can be compiled, and it never imports Numba. The rest is in `_numba`, which is
imported only when Numba first asks for the type of a roster or a hit.
"""

import importlib
import sys
import time
import weakref
from collections.abc import Callable
from typing import Any

from tiptap_actors import _arrays, _kernel
from tiptap_actors._compiled import COMPILED


def load_support() -> Any:
    """Return the package `_numba`, ready for use.

    Raises AttributeError if the program has not imported Numba. It is then some other tool, such as
    a debugger, that is reading the attribute `_numba_type_`.
    """
    if "numba" not in sys.modules:
        raise AttributeError("_numba_type_ exists only once Numba has been imported")
    # With an import statement, PyInstaller would put Numba in every frozen game.
    support = importlib.import_module("tiptap_actors._numba")
    support.refresh_numba()
    return support


class Loan:
    """A call and the columns that it takes keep this alive, and so keep the roster from growing."""

    __slots__ = ("__weakref__", "block", "handle")
    block: Any
    handle: Any


class NumbaAccess:
    """Lets Numba's functions into one roster, from one thread at a time."""

    def __init__(self, rows: _kernel.Rows) -> None:
        self.rows = rows
        # `_numba` makes these two when they are first needed.
        self.roster_type: Any = None
        self.handle: Any = None
        self.calls = 0  # how many are under way
        self._thread = 0
        self._latest_loan: Loan | None = None

    def enter(self, handle: Any) -> tuple[Loan, int, Callable[[], None]]:
        """Begin a call. Return its loan, the address of the handle's header, and what ends it."""
        loan = Loan.__new__(Loan)
        loan.handle = self.handle = handle
        loan.block = self.rows.block
        thread = _arrays.thread_id()
        if self.calls and self._thread != thread:  # the two would share the working space
            raise RuntimeError("another thread is using this roster; give each thread its own")
        self._thread = thread
        self.calls += 1
        # Other threads' calls wait from here on. Only the compiled build has the lock.
        while self.calls == 1 and COMPILED and not _kernel.begin_reserved(self.rows):
            time.sleep(0)
        self._latest_loan = loan
        return loan, handle.address, self.leave

    def leave(self) -> None:
        """End a call. Numba changes the block through rows of its own, which count their edits."""
        if self.calls == 1:
            edits = _arrays.i64s(self.handle.edits)
            self.rows.edits += edits[0] != 0
            edits[0] = 0
            if COMPILED:
                _kernel.end_reserved(self.rows)
        self.calls -= 1

    def write_off_latest_loan(self) -> None:
        """Let the roster grow after a call has raised.

        Numba never frees the arrays of such a call, but nobody can read them either.
        """
        # The latest loan may otherwise be that of a call under way.
        if self._latest_loan is not None and not self.calls:
            self._latest_loan.handle = None

    def drop_unused_handle(self) -> None:
        """Forget the handle, unless a call or one of its columns still has it on loan."""
        if self._latest_loan is not None:
            loan = weakref.ref(self._latest_loan)
            self._latest_loan = None
            self._latest_loan = loan()
        if self.handle is not None:
            handle = weakref.ref(self.handle)
            self.handle = None
            self.handle = handle()

"""This module has the part of Numba's support that runs each time a roster is passed to Numba.

It is here so that it can be compiled, and it never imports Numba. The rest is in `_numba`, which is
imported only when Numba first asks for the type of a roster or a hit.

Numba's code reaches a roster's block through a *handle* (`_numba.handles.Handle`), which holds the
addresses of the columns. A call from Python into a Numba function goes like this:

1. `NumbaAccess.enter` makes other threads wait, and returns a `KeepAlive` that refers to the handle
   and the block.
2. Numba holds the `KeepAlive` during the call, and for as long as any column that the call took.
3. `NumbaAccess.leave` lets the other threads go on.

A roster may grow, which moves its block, only when no such `KeepAlive` is held any more.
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


class KeepAlive:
    """Keeps a roster's block and its handle alive for one call from Python into Numba."""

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

        self.calls = 0  # how many are under way; they nest if a function calls back into Python
        self._thread = 0  # the thread that is making them
        self._latest_keep_alive: KeepAlive | None = None

    def enter(self, handle: Any) -> tuple[KeepAlive, int, Callable[[], None]]:
        """Begin a call, or raise RuntimeError if another thread is in one.

        Return the call's `KeepAlive`, the address of the handle's header, and the function that
        ends the call.
        """
        self.handle = handle
        keep_alive = KeepAlive.__new__(KeepAlive)
        keep_alive.handle = handle
        keep_alive.block = self.rows.block

        thread = _arrays.thread_id()
        if self.calls and self._thread != thread:  # the two would share the working space
            raise RuntimeError("another thread is using this roster; give each thread its own")
        self._thread = thread
        self.calls += 1

        # Other threads' calls wait from here on. Only the compiled build has the lock.
        if COMPILED:
            while self.calls == 1 and not _kernel.begin_reserved(self.rows):
                time.sleep(0)
        self._latest_keep_alive = keep_alive
        return keep_alive, handle.address, self.leave

    def leave(self) -> None:
        """End a call. After the outermost one, pass on its edits and let other threads in."""
        if self.calls == 1:
            # Numba changes the block through rows of its own, which count their own edits.
            edits = _arrays.i64s(self.handle.edits)
            if edits[0]:
                self.rows.edits += 1
                edits[0] = 0
            if COMPILED:
                _kernel.end_reserved(self.rows)
        self.calls -= 1

    def release_after_error(self) -> None:
        """Let the roster grow although its latest call has raised.

        Numba never frees the arrays of such a call, and so never drops its `KeepAlive`. But nobody
        can read those arrays either, so the `KeepAlive` can let go of the handle.
        """
        # While a call is under way, the latest `KeepAlive` may be that call's.
        if self._latest_keep_alive is not None and not self.calls:
            self._latest_keep_alive.handle = None

    def drop_unused_handle(self) -> None:
        """Forget the handle, unless a call or a column that a call took is still using it.

        Each reference is dropped, and then taken back through a weak reference. That gives None
        unless something else has kept the object alive.
        """
        if self._latest_keep_alive is not None:
            weak_keep_alive = weakref.ref(self._latest_keep_alive)
            self._latest_keep_alive = None
            self._latest_keep_alive = weak_keep_alive()
        if self.handle is not None:
            weak_handle = weakref.ref(self.handle)
            self.handle = None
            self.handle = weak_handle()

"""A long batch or tick releases the GIL. This module keeps other threads off its rows meanwhile.

The rows are *busy* while such a call runs, and its thread holds `rows.lock`. Any other call on the
rows first waits for that lock. It then has the GIL until it ends, or until it makes the rows busy
in its turn. So calls on one roster never overlap, just as if each had held the GIL throughout.

`rows.gil_keepers` counts those who need the rows to stay idle. While it is above 0, even a long
call keeps the GIL. Only a thread that has the GIL reads or writes `is_busy` and `gil_keepers`.

A Numba function *reserves* the rows: they are busy for as long as it runs. `rows.reserving_thread`
is then the id of its thread, whose own calls do not wait. At other times it is 0.

No rule calls these functions. `join_kernel.py` puts `wait_for` before each function that other
modules call, or `begin_batch` or `begin_tick` and `end_busy` around one that is declared `nogil`.
Uncompiled rows are never busy.
"""

from tiptap_actors import _arrays
from tiptap_actors._kernel.constants import LONG_BATCH, ROWS_PER_ELEMENT
from tiptap_actors._kernel.rows import Rows


def wait_for(rows: Rows) -> None:
    """Wait until no other thread has the rows busy.

    Other threads may run meanwhile, so read whatever they could change only after this returns.
    """
    if rows.must_wait():
        _sleep_until_idle(rows)


def _sleep_until_idle(rows: Rows) -> None:
    """Block, with the GIL released, until the busy thread lets go of the lock."""
    # Without this count, that thread could make the rows busy again before this one wakes.
    rows.gil_keepers += 1
    rows.lock.acquire()
    rows.lock.release()
    rows.gil_keepers -= 1


def keep_gil(rows: Rows, change: int) -> None:
    """Wait for the rows, and then add `change`, which is 1 or -1, to `rows.gil_keepers`.

    Code outside the kernel that works on the roster's memory in several steps passes 1 before them
    and -1 after them. In between, no thread can make the rows busy.
    """
    wait_for(rows)
    rows.gil_keepers += change


def begin_batch(rows: Rows, count: int) -> bool:
    """Wait for the rows, and make them busy if a batch of `count` elements is long enough.

    Return whether they are now busy. If so, the caller releases the GIL and later calls `end_busy`.
    """
    wait_for(rows)
    if count < LONG_BATCH or rows.gil_keepers:
        return False
    rows.lock.acquire()
    rows.is_busy = True
    return True


def begin_tick(rows: Rows) -> bool:
    """Do as `begin_batch` does for a tick, whose length follows from the number of actors."""
    wait_for(rows)  # before reading the count, which a busy thread may be changing
    return begin_batch(rows, rows.count[0] // ROWS_PER_ELEMENT)


def end_busy(rows: Rows) -> None:
    rows.is_busy = False
    rows.lock.release()


def begin_reserved(rows: Rows) -> bool:
    """Make the rows busy for a Numba function, and return True, unless someone keeps the GIL.

    Calls from this same thread do not wait. If this returns True, `end_reserved` must follow.
    """
    if not begin_batch(rows, LONG_BATCH):
        return False
    rows.reserving_thread = _arrays.thread_id()
    # Without this count, a long batch from this thread would wait for the lock that it holds.
    rows.gil_keepers += 1
    return True


def end_reserved(rows: Rows) -> None:
    rows.gil_keepers -= 1
    rows.reserving_thread = 0
    end_busy(rows)

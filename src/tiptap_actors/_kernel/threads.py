"""A long batch or tick releases the GIL. This module keeps other threads off its rows meanwhile.

The rows are *busy* while that runs. Any other call on them waits, and then has the GIL until it
ends or makes them busy in its turn. So calls on one roster never overlap, just as if each held the
GIL. Only a thread that has the GIL reads or writes `is_busy` and `gil_keepers`.

The build puts these calls around each function that other modules call; see `join_kernel.py`.
Uncompiled rows are never busy.
"""

from tiptap_actors import _arrays
from tiptap_actors._kernel.constants import LONG_BATCH, ROWS_PER_ELEMENT
from tiptap_actors._kernel.rows import Rows


def wait_for(rows: Rows) -> None:
    """Other threads may run during this, so read what they could change after it."""
    if rows.must_wait():
        _sleep_on(rows)


def _sleep_on(rows: Rows) -> None:
    rows.gil_keepers += 1  # or the other thread could begin again before this one wakes
    rows.lock.acquire()
    rows.lock.release()
    rows.gil_keepers -= 1


def keep_gil(rows: Rows, change: int) -> None:
    """From a change of 1 until one of -1, the rows stay idle between calls."""
    wait_for(rows)
    rows.gil_keepers += change


def begin_batch(rows: Rows, count: int) -> bool:
    """Returns whether the rows are now busy, and the caller is to release the GIL."""
    wait_for(rows)
    if count < LONG_BATCH or rows.gil_keepers:
        return False
    rows.lock.acquire()
    rows.is_busy = True
    return True


def begin_tick(rows: Rows) -> bool:
    wait_for(rows)
    return begin_batch(rows, rows.count[0] // ROWS_PER_ELEMENT)


def end_busy(rows: Rows) -> None:
    rows.is_busy = False
    rows.lock.release()


def begin_reserved(rows: Rows) -> bool:
    """Makes the rows busy for Numba, if no thread keeps the GIL. This thread's calls still pass."""
    if not begin_batch(rows, LONG_BATCH):
        return False
    rows.reserving_thread = _arrays.thread_id()
    rows.gil_keepers += 1  # or a batch of this thread's would wait for the lock
    return True


def end_reserved(rows: Rows) -> None:
    rows.gil_keepers -= 1
    rows.reserving_thread = 0
    end_busy(rows)

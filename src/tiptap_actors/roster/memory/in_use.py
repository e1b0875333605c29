"""This module keeps track of two things outside a roster that depend on its block of memory.

- An array from `roster.column` views the block. Rollback must not save it as an ordinary array,
  because a restore would put a copy in its place. Rollback asks `is_column`.
- A timeline keeps copies of the block. The roster must not grow meanwhile, because the timeline
  could roll it back to a copy of the old size. Rollback adds each history that it keeps to
  `histories`, and `roster.grow` calls `check_can_grow`.

Both registers hold weak references, so an entry goes when the view or the history does.
"""

import gc
import weakref
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

viewed_levels: "weakref.WeakValueDictionary[int, NDArray[Any]]" = weakref.WeakValueDictionary()
"""The levels of each roster that has given out a column, or that Numba has used, by their `id`."""


def is_column(array: NDArray[Any]) -> bool:
    """Return whether the array views a roster's memory, as a result of `roster.column` does."""
    if array.flags.writeable or array.base is None:
        return False
    return any(np.may_share_memory(array, levels) for levels in list(viewed_levels.values()))


class History(Protocol):
    """The saved states to which a timeline may roll back."""

    def holds(self, roster: object) -> bool:
        """Return whether any of the states has a copy of this roster."""


histories: "weakref.WeakSet[History]" = weakref.WeakSet()


def check_can_grow(roster: object) -> None:
    """Raise RuntimeError if some timeline could roll the roster back."""
    if not _is_in_a_history(roster):
        return
    gc.collect()  # a timeline that the game has dropped may be in a reference cycle
    if _is_in_a_history(roster):
        raise RuntimeError(
            "a roster cannot grow under a timeline, which could roll back to before; "
            "make it large enough at the start"
        )


def _is_in_a_history(roster: object) -> bool:
    return any(history.holds(roster) for history in list(histories))

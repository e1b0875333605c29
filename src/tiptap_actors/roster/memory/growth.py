"""A roster must not grow while a timeline could roll it back to its smaller self.

Rollback tells this module of each history that it keeps, for as long as it keeps it.
"""

import gc
import weakref
from typing import Protocol


class History(Protocol):
    def holds(self, roster: object) -> bool: ...


histories: "weakref.WeakSet[History]" = weakref.WeakSet()


def check_can_grow(roster: object) -> None:
    if _is_held(roster):
        gc.collect()  # a timeline that the game has dropped may be in a cycle
        if _is_held(roster):
            raise RuntimeError(
                "a roster cannot grow under a timeline, which could roll back to before; "
                "make it large enough at the start"
            )


def _is_held(roster: object) -> bool:
    return any(history.holds(roster) for history in list(histories))

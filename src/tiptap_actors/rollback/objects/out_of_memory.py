"""This module refuses a snapshot that needs more memory than the machine can give.

A snapshot within the format's limits can still hold millions of objects. Code that opens one lets
a `MemoryError` pass, up to a call of `refuse_if_out_of_memory`. It must not catch the error itself,
because a handler has no memory to work with: the error's traceback holds the variables of every
function that failed, and so all that they had made.
"""

import gc
from collections.abc import Callable
from typing import TypeVar

from tiptap_actors.errors import SnapshotError

_Result = TypeVar("_Result")


def refuse_if_out_of_memory(work: Callable[[], _Result]) -> _Result:
    """Return the result of `work`. If memory runs out, free what it made and raise SnapshotError.

    The error is raised after the handler has ended, so it is not chained to the `MemoryError`. The
    game then has memory again with which to report it.
    """
    try:
        return work()
    except MemoryError:
        pass

    gc.collect()  # The parts of a restore's plan refer to one another.
    raise SnapshotError("there is too little memory to open the snapshot")

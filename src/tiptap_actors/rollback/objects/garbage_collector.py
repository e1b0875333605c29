"""This module pauses Python's garbage collector for work that makes many objects at once."""

import contextlib
import gc
from collections.abc import Iterator


@contextlib.contextmanager
def collector_paused() -> Iterator[None]:
    """Run a block without the garbage collector.

    Making many objects sets the collector off again and again. Where they all stay in use, as in a
    restore, it would find nothing to free.
    """
    was_collecting = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_collecting:
            gc.enable()

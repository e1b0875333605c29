"""This package lets a function that Numba compiles take a `Roster`.

It holds no game rule. Numba compiles the kernel's own Python source, once for each game, with that
game's tables as constants. `games` and `handles` are the Python side. `cells`, `tables` and `rows`
give Numba the types that the kernel works on, and `compiler` compiles its functions. `rosters`,
`methods`, `calls`, `turns`, `arguments`, `names` and `results` are what a user's function sees.

Importing the package registers all of that with Numba. It is imported when Numba first reads the
`_numba_type_` of a roster or a hit, or unpickles one of these types. Other programs never load it.
"""

import functools

# This comes first, since the other modules may not even import under another release of Numba.
from tiptap_actors._numba import version  # noqa: F401

# isort: split
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import cpu_target

from tiptap_actors._numba import methods  # noqa: F401
from tiptap_actors._numba.handles import Handle
from tiptap_actors._numba.hits_and_ticks import HIT
from tiptap_actors._numba.rosters import type_of_roster

__all__ = ["HIT", "Handle", "refresh_numba", "type_of_roster"]


@functools.cache
def refresh_numba() -> None:
    """Have Numba take up what this package has registered.

    Numba does so by itself as each compile begins, but it may meet its first roster half way
    through one, as a global.
    """
    with global_compiler_lock:
        cpu_target.target_context.refresh()

"""This package lets a function that Numba compiles take a `Roster`.

It holds no game rule. Numba compiles the kernel's own Python source, once for each game, with that
game's tables as constants. `games` and `handles` are the Python side. `cells`, `tables` and `rows`
give Numba the types that the kernel works on, and `compiler` compiles its functions. `rosters`,
`methods`, `calls`, `turns`, `arguments` and `results` are what a user's function sees.
"""

import importlib


def register() -> None:
    """Numba's entry point, which it calls before it first compiles. Importing does the work."""
    importlib.import_module("tiptap_actors._numba.methods")

"""A `Game` is what compiled code takes as constant: one set of rules, under this library's source.

Numba's types name a game by its digest alone. A function's cache is keyed by the types of its
arguments, so other rules or another release miss the cache, and equal rules share one compile.
Compiled code never reads the `game` tables of the rules, so the digest leaves those out.
"""

import functools
import weakref
from pathlib import Path

import numpy as np
from numba.core import types
from xxhash import xxh3_128

from tiptap_actors._kernel.rows import Tables
from tiptap_actors.roster.tables.rulebook import Rulebook, rulebook_of
from tiptap_actors.rules.fingerprint import fingerprint
from tiptap_actors.rules.model import Model
from tiptap_actors.rules.rules import rules_of

_PACKAGE = Path(__file__).parents[1]


class Game:
    def __init__(self, digest: str, book: Rulebook) -> None:
        self.digest = digest
        self.book = book
        self.model = _without_game_tables(book.model)
        self.value_type = types.uint16 if self.model.bits == 16 else types.int32
        self.tables = Tables(book.arrays)  # the uncompiled class, on either build
        needs_amount = np.array([effect.needs_amount() for effect in book.model.effects], bool)
        self.arrays = book.arrays | {"needs_amount": needs_amount}


_by_digest: dict[str, Game] = {}
"""Numba never frees compiled code, so a game stays too."""
_by_book: "weakref.WeakKeyDictionary[Rulebook, Game]" = weakref.WeakKeyDictionary()
models: dict[str, Model] = {}
"""The rules of each digest that this process has met, in a roster or in a pickled type."""


def game_of(book: Rulebook) -> Game:
    """Return the game of a roster that has these rules."""
    if (game := _by_book.get(book)) is None:
        hashed = xxh3_128(source_digest(_PACKAGE), fingerprint(_without_game_tables(book.model)))
        for array in book.arrays.values():
            hashed.update(array.tobytes())
        digest = hashed.hexdigest()
        game = _by_digest.get(digest) or _by_digest.setdefault(digest, Game(digest, book))
        models[digest] = game.model
        _by_book[book] = game
    return game


def game_with(digest: str) -> Game:
    """Return the game that a type names. A worker may get the type before it has any roster."""
    if digest not in _by_digest and digest in models:
        game_of(rulebook_of(rules_of(models[digest])))
    if digest not in _by_digest:
        raise RuntimeError(
            "this signature has the type of a Roster from another version of tiptap-actors; "
            "install the same version for every process"
        )
    return _by_digest[digest]


def _without_game_tables(model: Model) -> Model:
    kinds = tuple(kind._replace(game="{}") for kind in model.kinds)
    return model._replace(kinds=kinds, game="{}")


@functools.cache
def source_digest(package: Path) -> bytes:
    """Hash all the source that compiled code is made from, or whose layout it relies on."""
    digest = xxh3_128()
    for folder in ("_kernel", "_numba", "roster"):
        for path in sorted((package / folder).rglob("*.py")):
            digest.update(path.read_bytes())
    return digest.digest()

"""A `Game` is what compiled code takes as constant: one set of rules, under this library's source.

Numba's types name a game by its digest alone. A function's cache is keyed by the types of its
arguments, so other rules or another release miss the cache, and equal rules share one compile.
"""

import functools
import weakref
from pathlib import Path

import numpy as np
from numba.core import types
from xxhash import xxh3_128

from tiptap_actors._kernel.rows import Tables
from tiptap_actors.roster.tables import Rulebook

_PACKAGE = Path(__file__).parents[1]


class Game:
    def __init__(self, digest: str, book: Rulebook) -> None:
        self.digest, self.book, self.model = digest, book, book.model
        self.value_type = types.uint16 if self.model.bits == 16 else types.int32
        self.tables = Tables(book.arrays)  # the uncompiled class, on either build
        needs_amount = np.array([effect.needs_amount() for effect in book.model.effects], bool)
        self.arrays = book.arrays | {"needs_amount": needs_amount}


by_digest: dict[str, Game] = {}
"""Numba never frees compiled code, so a game stays too."""
_by_book: "weakref.WeakKeyDictionary[Rulebook, Game]" = weakref.WeakKeyDictionary()


def game_of(book: Rulebook, fingerprint: int) -> Game:
    if (game := _by_book.get(book)) is None:
        digest = xxh3_128(_source_digest(), fingerprint)
        for array in book.arrays.values():
            digest.update(array.tobytes())
        key = digest.hexdigest()
        game = _by_book[book] = by_digest.get(key) or by_digest.setdefault(key, Game(key, book))
    return game


@functools.cache
def _source_digest() -> bytes:
    """Covers all the source that compiled code is made from, or whose layout it relies on."""
    digest = xxh3_128()
    for folder in ("_kernel", "_numba", "roster"):
        for path in sorted((_PACKAGE / folder).rglob("*.py")):
            digest.update(path.read_bytes())
    return digest.digest()

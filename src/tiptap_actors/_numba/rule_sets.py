"""A `RuleSet` is all that compiled code takes as constant, and a digest identifies it.

The digest is a hash of a game's rules and of this library's source. The name of a roster's type
includes it, and Numba keys compiled code, in memory and on disk, by the types of the arguments. So
rosters with equal rules share one compile, while other rules or another release of the library miss
the cache. Compiled code never reads the `game` tables of the rules, so the digest leaves those out.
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
# `rules` is here because it reads a literal time such as "2s" when a call is compiled.
_HASHED_FOLDERS = ("_kernel", "_numba", "roster", "rules")


class RuleSet:
    """One set of rules, in the forms that compiling needs.

    `book` is the `Rulebook`, which holds all that a roster works out from its rules. `model` has
    the resolved rules, without their `game` tables. `value_type` is Numba's type for a level as the
    roster stores it. `tables` is for the kernel's uncompiled `Rows`. `arrays` has the same tables
    by name, for `_numba.tables` to make constants of.
    """

    def __init__(self, digest: str, book: Rulebook) -> None:
        self.digest = digest
        self.book = book
        self.model = _without_game_tables(book.model)
        self.value_type = types.uint16 if self.model.bits == 16 else types.int32
        self.tables = Tables(book.arrays)  # the uncompiled class, on either build

        # Only `calls._apply` reads this table. Python's `apply` checks the amount in another way.
        needs_amount = np.array([effect.needs_amount() for effect in book.model.effects], bool)
        self.arrays = book.arrays | {"needs_amount": needs_amount}


_by_digest: dict[str, RuleSet] = {}
"""Every rule set made so far. Numba never frees compiled code, so none is ever removed."""
_by_book: "weakref.WeakKeyDictionary[Rulebook, RuleSet]" = weakref.WeakKeyDictionary()
"""A cache that saves hashing the same rulebook again."""
models_by_digest: dict[str, Model] = {}
"""The rules of each digest that this process has met, in a roster or in a pickled type."""


def rule_set_of(book: Rulebook) -> RuleSet:
    """Return the rule set for a roster's rulebook, and make it if these rules are new."""
    rule_set = _by_book.get(book)
    if rule_set is not None:
        return rule_set

    digest = _digest_of(book)
    if digest not in _by_digest:
        _by_digest.setdefault(digest, RuleSet(digest, book))  # another thread may get there first
    rule_set = _by_digest[digest]
    models_by_digest[digest] = rule_set.model
    _by_book[book] = rule_set
    return rule_set


def find_rule_set(digest: str) -> RuleSet:
    """Return the rule set that a type names by its digest.

    A worker process may unpickle a type before it has any roster. The rule set is then made from
    the rules that were pickled with the type. Raises RuntimeError if those give another digest
    here, which means that the type came from another version of the library.
    """
    if digest not in _by_digest and digest in models_by_digest:
        rules = rules_of(models_by_digest[digest])
        rule_set_of(rulebook_of(rules))
    if digest not in _by_digest:
        raise RuntimeError(
            "this signature has the type of a Roster from another version of tiptap-actors; "
            "install the same version for every process"
        )
    return _by_digest[digest]


def _digest_of(book: Rulebook) -> str:
    """Hash the library's source, the rules, and the tables that were made from the rules.

    Compiled code has the tables' contents built in as constants. With their bytes in the digest,
    cached code is never used with other tables, whatever caused the tables to differ.
    """
    seed = fingerprint(_without_game_tables(book.model))
    hasher = xxh3_128(source_digest(_PACKAGE), seed)
    for array in book.arrays.values():
        hasher.update(array.tobytes())
    return hasher.hexdigest()


def _without_game_tables(model: Model) -> Model:
    """Return the rules with an empty `game` table at the top level and in every kind."""
    kinds = tuple(kind._replace(game="{}") for kind in model.kinds)
    return model._replace(kinds=kinds, game="{}")


@functools.cache
def source_digest(package: Path) -> bytes:
    """Hash all the source that compiled code is made from, or whose layout it relies on."""
    hasher = xxh3_128()
    for folder in _HASHED_FOLDERS:
        for path in sorted((package / folder).rglob("*.py")):
            hasher.update(path.read_bytes())
    return hasher.digest()

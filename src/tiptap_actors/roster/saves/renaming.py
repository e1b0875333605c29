"""This module says what became of the resources, kinds, effects and stats that a save uses.

It never guesses. A name that today's rules have stays as it is. Any other name that the save uses
must be in the game's table, `renamed`, which maps it to a new name or to None.

One table serves saves of every age, and a `State` uses it for classes too, so a pair that names
nothing in the save is passed over.
"""

import functools
from collections.abc import Collection, Iterable, Mapping

from tiptap_actors._names import composed, nearest
from tiptap_actors.errors import SnapshotError, short_repr
from tiptap_actors.roster.memory.columns import Placement

Renamed = Mapping[str, str | None] | None
NewNames = dict[str, dict[str, str | None]]
"""By sort, today's name for each name that a save uses, or None if it is dropped."""

SORTS = "resources", "kinds", "effects", "stats"
"""What a patch can rename. Each is an attribute of both `Layout` and `Rules`."""


def checked_renames(renamed: Renamed) -> Renamed:
    """Return the table with its names spelt as rules spell them, or raise TypeError."""
    if renamed is None:
        return None
    if not isinstance(renamed, Mapping):
        allowed = "it must map old names to new ones, or to None"
        raise TypeError(f"renamed is {short_repr(renamed)}; {allowed}")
    for old, new in renamed.items():
        if not isinstance(old, str) or not isinstance(new, str | None):
            pair = f"{short_repr(old)}: {short_repr(new)}"
            raise TypeError(f"renamed has {pair}; it must map old names to new ones, or to None")
    return {composed(old): new and composed(new) for old, new in renamed.items()}


def refuse_retired_names(renamed: Renamed, today: Placement) -> None:
    """Raise ValueError if today's rules have both a name and one that it was renamed to.

    A save with the first name could be from before the rename or from after the name came back.
    """
    if not renamed:
        return
    for sort, known in _names_in(today).items():
        for name in sorted(known.intersection(renamed)):
            for later in chain_of(name, renamed)[1:]:
                if later in known:
                    raise ValueError(
                        f"renamed leads from {name!r} to {later!r}, and these rules have both as "
                        f"{sort}, so nobody can tell which of them a save means by {name!r}; a "
                        f"name that was renamed is retired, so give today's {name!r} another name"
                    )


def table_to_fill_in(names: Iterable[str]) -> str:
    """Return these names as a dictionary to paste. `renamed` refuses a `...` that is left in it."""
    return "{" + ", ".join(f"{name!r}: ..." for name in dict.fromkeys(names)) + "}"


def new_names_of(used: Mapping[str, Iterable[str]], today: Placement, renamed: Renamed) -> NewNames:
    """Return what became of each name that a save uses, or raise SnapshotError."""
    known = _names_in(today)
    new_names = {
        sort: {name: follow(name, renamed or {}, known[sort]) for name in used[sort]}
        for sort in SORTS
    }
    _refuse_missing_names(new_names, known)
    for sort in ("resources", "effects", "stats"):  # only kinds may merge
        _refuse_merges(sort, new_names[sort])
    return new_names


@functools.lru_cache(maxsize=8)  # a server opens one character after another
def _names_in(placement: Placement) -> dict[str, frozenset[str]]:
    return {sort: frozenset(getattr(placement.layout, sort)) for sort in SORTS}


def chain_of(name: str, renamed: Mapping[str, str | None]) -> list[str | None]:
    """Return the name and then each that it was renamed to, ending with None if it was dropped."""
    chain: dict[str | None, None] = {}
    later: str | None = name
    while later not in chain:  # a rename that was undone makes a circle
        chain[later] = None
        if later is not None:
            later = renamed.get(later, later)
    return list(chain)


def follow(name: str, renamed: Mapping[str, str | None], known: Collection[str]) -> str | None:
    """Return the first name in the chain that today's rules have, or else the chain's end."""
    if name in known:
        return name
    chain = chain_of(name, renamed)
    return next((later for later in chain if later in known), chain[-1])


def _refuse_missing_names(new_names: NewNames, known: dict[str, frozenset[str]]) -> None:
    missing = [
        (sort, old, new)
        for sort in SORTS
        for old, new in new_names[sort].items()
        if new is not None and new not in known[sort]
    ]
    if not missing:
        return
    sorts = " and ".join(dict.fromkeys(sort for sort, _, _ in missing))
    sentences = [f"the save has {sorts} that these rules lack"]
    for sort, old, new in missing:
        if new != old:
            near = nearest(new, sorted(known[sort]))
            hint = f" (did you mean {near!r}?)" if near else ""
            sentences.append(f"renamed leads from {old!r} to {short_repr(new)}{hint}")
    sentences.append("give each a new name, or None to drop it, by adding this to renamed")
    table = table_to_fill_in(new for _, _, new in missing)
    raise SnapshotError(f"{'; '.join(sentences)}: {table}")


def _refuse_merges(sort: str, new_names: dict[str, str | None]) -> None:
    old_names: dict[str | None, str] = {}
    for old, new in new_names.items():
        if new is not None and new in old_names:
            raise SnapshotError(
                f"renamed gives the {sort} {old_names[new]!r} and {old!r} the same name, and the "
                "save uses both; only kinds can merge"
            )
        old_names[new] = old

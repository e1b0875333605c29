"""This module works out what became of the resources, kinds, effects and stats that a save uses.

It never guesses. A name that today's rules have stays as it is. Any other name that the save uses
must be in the game's table, `renamed`, which maps it to a new name, or to None to drop it.

Renames form chains. With `{"mana": "spirit", "spirit": "focus"}`, a save that has either of the old
names opens under rules that have "focus". So one table serves saves of every age. A `State` uses
the same table for classes, so a pair that names nothing in the save is passed over.

Renaming moves no data. A migration copies slots by name, so it is enough to give the saved columns
a layout with the new names in it.
"""

import functools
from collections.abc import Collection, Iterable, Mapping
from itertools import compress

import msgspec
import numpy as np

from tiptap_actors._names import nearest_name, normalize_name
from tiptap_actors.errors import SnapshotError, short_repr
from tiptap_actors.roster.memory.columns import Columns, DetachedColumns, Placement, SlotNumbers
from tiptap_actors.roster.memory.layout import (
    EFFECT_LIST_KEYS,
    RESOURCE_LIST_KEYS,
    EffectNote,
    Layout,
)

Renamed = Mapping[str, str | None] | None
"""The game's table of renames, or None if it gave none."""
_NewNames = dict[str, dict[str, str | None]]
"""For each sort, today's name for each name that a save uses, or None if that is dropped."""

SORTS = "resources", "kinds", "effects", "stats"
"""The sorts of name that a patch can rename. Each is an attribute of both `Layout` and `Rules`."""


# The game's table


def checked_renames(renamed: Renamed) -> Renamed:
    """Return the table with its names in the Unicode form that rules use, or raise TypeError."""
    if renamed is None:
        return None
    allowed = "it must map old names to new ones, or to None"
    if not isinstance(renamed, Mapping):
        raise TypeError(f"renamed is {short_repr(renamed)}; {allowed}")
    for old, new in renamed.items():
        if not isinstance(old, str) or not isinstance(new, str | None):
            raise TypeError(f"renamed has {short_repr(old)}: {short_repr(new)}; {allowed}")
    return {
        normalize_name(old): None if new is None else normalize_name(new)
        for old, new in renamed.items()
    }


def refuse_retired_names(renamed: Renamed, today: Placement) -> None:
    """Raise ValueError if today's rules have both a name and a name that it was renamed to.

    A save with the first name could be from before the rename, or from after the name came back.
    """
    if not renamed:
        return
    for sort, known in _names_by_sort(today).items():
        for name in sorted(known.intersection(renamed)):
            for later in rename_chain(name, renamed)[1:]:
                if later in known:
                    raise ValueError(
                        f"renamed leads from {name!r} to {later!r}, and these rules have both as "
                        f"{sort}, so nobody can tell which of them a save means by {name!r}; a "
                        f"name that was renamed is retired, so give today's {name!r} another name"
                    )


def rename_chain(name: str, renamed: Mapping[str, str | None]) -> list[str | None]:
    """Return the name and each later name that it had, ending with None if it was dropped."""
    chain: dict[str | None, None] = {name: None}  # a set that keeps its order
    latest: str | None = name
    while latest is not None and latest in renamed:
        latest = renamed[latest]
        if latest in chain:  # a rename that was undone makes a circle
            break
        chain[latest] = None
    return list(chain)


def current_name(
    name: str, renamed: Mapping[str, str | None], known: Collection[str]
) -> str | None:
    """Return the first name in the name's chain that is `known`, or else the end of the chain."""
    if name in known:
        return name
    chain = rename_chain(name, renamed)
    for later in chain:
        if later in known:
            return later
    return chain[-1]


def table_to_fill_in(names: Iterable[str]) -> str:
    """Return the text of a dictionary of these names, for a user to paste into `renamed`.

    Each value is `...`, which `checked_renames` refuses until the user has replaced it.
    """
    entries = [f"{name!r}: ..." for name in dict.fromkeys(names)]
    return "{" + ", ".join(entries) + "}"


@functools.lru_cache(maxsize=8)  # a server opens one character after another
def _names_by_sort(placement: Placement) -> dict[str, frozenset[str]]:
    return {sort: frozenset(getattr(placement.layout, sort)) for sort in SORTS}


# Applying the table to a save


def rename_columns(saved: Columns, today: Placement, renamed: Renamed) -> Columns:
    """Return the same columns under today's names.

    Raises SnapshotError if the save uses a name that neither today's rules nor `renamed` accounts
    for, or if two of its resources, effects or stats would get the same name.
    """
    known = _names_by_sort(today)
    new_names: _NewNames = {}
    for sort, names in _names_in_use(saved).items():
        new_names[sort] = {name: current_name(name, renamed or {}, known[sort]) for name in names}

    _refuse_missing_names(new_names, known)
    for sort in ("resources", "effects", "stats"):  # only kinds may merge
        _refuse_merges(sort, new_names[sort])

    layout = _rename_layout(saved.layout, new_names)
    if layout == saved.layout:
        return saved
    return DetachedColumns(SlotNumbers(layout, saved.placement.all_saved), saved)


def _names_in_use(saved: Columns) -> dict[str, Iterable[str]]:
    """Return every resource, and each kind, running effect and own stat that some actor has."""
    layout = saved.layout
    actors_by_kind = np.bincount(saved.kind_numbers()[saved.spawned()]).tolist()
    slot_is_running = np.bitwise_or.reduce(saved["effect_ticks"], axis=1).tolist()
    stat_has_own_base = np.bitwise_or.reduce(saved["has_own_stats"], axis=1).tolist()
    slot_numbers = saved.placement.slot_numbers["effect_ticks"]
    return {
        "resources": layout.resources,
        "kinds": compress(layout.kinds, actors_by_kind),
        "effects": [name for name in layout.effects if slot_is_running[slot_numbers[name]]],
        "stats": compress(layout.stats, stat_has_own_base),
    }


def _refuse_missing_names(new_names: _NewNames, known: dict[str, frozenset[str]]) -> None:
    """Raise one SnapshotError that lists all the new names that today's rules lack, if any."""
    missing = []
    for sort in SORTS:
        for old, new in new_names[sort].items():
            if new is not None and new not in known[sort]:
                missing.append((sort, old, new))
    if not missing:
        return

    sorts = " and ".join(dict.fromkeys(sort for sort, _, _ in missing))
    sentences = [f"the save has {sorts} that these rules lack"]
    for sort, old, new in missing:
        if new != old:
            suggestion = nearest_name(new, sorted(known[sort]))
            hint = f" (did you mean {suggestion!r}?)" if suggestion else ""
            sentences.append(f"renamed leads from {old!r} to {short_repr(new)}{hint}")
    sentences.append("give each a new name, or None to drop it, by adding this to renamed")
    table = table_to_fill_in(new for _, _, new in missing)
    raise SnapshotError(f"{'; '.join(sentences)}: {table}")


def _refuse_merges(sort: str, new_names: dict[str, str | None]) -> None:
    """Raise SnapshotError if two names of one sort get the same new name."""
    old_names: dict[str | None, str] = {}
    for old, new in new_names.items():
        if new is not None and new in old_names:
            raise SnapshotError(
                f"renamed gives the {sort} {old_names[new]!r} and {old!r} the same name, and the "
                "save uses both; only kinds can merge"
            )
        old_names[new] = old


def _rename_layout(old: Layout, new_names: _NewNames) -> Layout:
    """Return the layout under today's names.

    - A kind that is dropped or unused becomes "default", since every actor has a kind.
    - Anything else that is dropped keeps its old name, which matches nothing in today's rules.
    - Anything else that no actor uses gets a name that no rules can have. Its blank columns are
      then never taken for those of something that was renamed to its name.
    """

    def rename(sort: str, name: str) -> str:
        if name not in new_names[sort]:
            return f"\n{name}"  # no valid name has a line break
        return new_names[sort][name] or name

    def rename_note(note: EffectNote) -> EffectNote:
        if not note.max:
            return note
        modifiers = tuple((rename("resources", name), *numbers) for name, *numbers in note.max)
        return msgspec.structs.replace(note, max=modifiers)

    name_lists = {}
    for key in ("resources", *RESOURCE_LIST_KEYS):
        name_lists[key] = tuple(rename("resources", name) for name in getattr(old, key))
    for key in ("effects", *EFFECT_LIST_KEYS):
        name_lists[key] = tuple(rename("effects", name) for name in getattr(old, key))

    return msgspec.structs.replace(
        old,
        **name_lists,
        kinds=tuple(new_names["kinds"].get(name) or "default" for name in old.kinds),
        stats=tuple(rename("stats", name) for name in old.stats),
        bonuses=tuple(
            (rename("effects", effect), rename("resources", resource), bonus)
            for effect, resource, bonus in old.bonuses
        ),
        instances=tuple((rename("effects", name), count) for name, count in old.instances),
        notes=tuple((rename("effects", name), rename_note(note)) for name, note in old.notes),
    )

"""This module finds the names that a save uses, and puts its columns under today's names."""

from collections.abc import Iterable
from itertools import compress

import msgspec
import numpy as np

from tiptap_actors.roster.memory.columns import Columns, Placement
from tiptap_actors.roster.memory.layout import OF_EFFECTS, OF_RESOURCES, EffectNote, Layout
from tiptap_actors.roster.saves import renaming
from tiptap_actors.roster.saves.detached import DetachedColumns, SlotNumbers


def under_new_names(old: Columns, today: Placement, renamed: renaming.Renamed) -> Columns:
    """Return the same columns under today's names, or raise SnapshotError if a name is missing."""
    new_names = renaming.new_names_of(_names_in_use(old), today, renamed)
    layout = _renamed_layout(old.layout, new_names)
    return old if layout == old.layout else DetachedColumns(SlotNumbers(layout), old)


def _names_in_use(saved: Columns) -> dict[str, Iterable[str]]:
    """Return every resource, and each kind, running effect and own stat that some actor has."""
    layout = saved.layout
    actors_of_each_kind = np.bincount(saved.kind_numbers()[saved.spawned()])
    is_running = np.bitwise_or.reduce(saved["effect_ticks"], axis=1).tolist()
    is_own = np.bitwise_or.reduce(saved["has_own_stats"], axis=1).tolist()
    slots = saved.placement.slot_numbers["effect_ticks"]
    return {
        "resources": layout.resources,
        "kinds": compress(layout.kinds, actors_of_each_kind.tolist()),
        "effects": [name for name in layout.effects if is_running[slots[name]]],
        "stats": compress(layout.stats, is_own),
    }


def _renamed_layout(old: Layout, new_names: renaming.NewNames) -> Layout:
    """Return the layout under today's names.

    A kind that is dropped becomes "default", since every actor has a kind. Anything else that is
    dropped keeps its old name, which matches nothing. What no actor uses gets a name that no rules
    can have, so that its blank columns are never taken for those of something renamed to it.
    """

    def rename(sort: str, name: str) -> str:
        if name not in new_names[sort]:
            return f"\n{name}"
        return new_names[sort][name] or name

    def rename_note(note: EffectNote) -> EffectNote:
        if not note.max:
            return note
        maximums = tuple((rename("resources", name), *numbers) for name, *numbers in note.max)
        return msgspec.structs.replace(note, max=maximums)

    sort_of_key = {
        **dict.fromkeys(("resources", *OF_RESOURCES), "resources"),
        **dict.fromkeys(("effects", *OF_EFFECTS), "effects"),
        "stats": "stats",
    }
    lists_of_names = {
        key: tuple(rename(sort, name) for name in getattr(old, key))
        for key, sort in sort_of_key.items()
    }
    return msgspec.structs.replace(
        old,
        **lists_of_names,
        kinds=tuple(new_names["kinds"].get(name) or "default" for name in old.kinds),
        bonuses=tuple(
            (rename("effects", effect), rename("resources", resource), bonus)
            for effect, resource, bonus in old.bonuses
        ),
        instances=tuple((rename("effects", name), count) for name, count in old.instances),
        notes=tuple((rename("effects", name), rename_note(note)) for name, note in old.notes),
    )

"""This module opens a save under other rules or a larger capacity, matching things by name.

It first fits the old values to the new rules, then copies each column, and then lets each column's
own migration finish. Last, levels follow the maximums that effects no longer raise.

A character migrates as a save of one row, at a login. So each loop here goes over what the save
has, and never over all of today's effects or kinds, of which there may be thousands.
"""

import functools
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tiptap_actors import _kernel
from tiptap_actors.errors import SnapshotError
from tiptap_actors.roster import renaming
from tiptap_actors.roster.checks import effect_named
from tiptap_actors.roster.column_migrations import kept_effects
from tiptap_actors.roster.columns import VALUE, Column, Columns, Placement
from tiptap_actors.roster.detached import DetachedColumns
from tiptap_actors.roster.layout import EffectNote, Layout, effect_of
from tiptap_actors.roster.lost_bonuses import Notes, take_back_bonuses
from tiptap_actors.roster.renamed_columns import under_new_names
from tiptap_actors.roster.tables import Rulebook
from tiptap_actors.rules.model import Model

_OF_INSTANCES = "stacks", "pulse_waits", "pulse_teams", "amounts", "sources", "effect_ticks"
_CELLS_AT_ONCE = 1 << 16  # a large roster is converted in pieces, to bound the memory used
_NO_NOTE = EffectNote()


def migrate_into(
    new: Columns, rows: _kernel.Rows, saved: Columns, book: Rulebook, renamed: renaming.Renamed
) -> None:
    """Fill a blank block with the saved actors, or raise SnapshotError.

    `new` and `rows` are two views of that block. `saved` is left as it was.
    """
    saved = under_new_names(saved, new.placement, renamed)
    old_notes = saved.layout.all_notes()
    new_notes = _notes_of(new.placement)
    _refuse_missing_amounts(kept_effects(new, saved), old_notes, new_notes)

    old = DetachedColumns(saved.placement, saved)  # whose columns are replaced by changed copies
    _keep_longest_instances(old, new, book.model)
    _patch_amounts(old, old_notes, new_notes)
    for column in new.placement.saved:
        _copy_column(column, new, old, book)
    for column in new.placement.saved:
        if column.migrate:
            column.migrate(new, old, book.model)
    _kernel.derive(rows)
    take_back_bonuses(rows, new, saved, old_notes, new_notes, book.model)


@functools.lru_cache(maxsize=8)
def _notes_of(placement: Placement) -> Notes:
    return placement.layout.all_notes()


def _refuse_missing_amounts(running: list[str], old_notes: Notes, new_notes: Notes) -> None:
    """Refuse a running effect that now follows an "amount", since `apply` was given none for it."""
    for name in running:
        needs_amount = new_notes.get(name, _NO_NOTE).needs_amount
        if needs_amount and not old_notes.get(name, _NO_NOTE).needs_amount:
            raise SnapshotError(
                f'the effect {name!r} now takes an "amount", which the save does not have for it; '
                "keep the effect as it was, and give the new effect a new name"
            )


def _keep_longest_instances(old: Columns, new: Columns, model: Model) -> None:
    """Where fewer instances may run, move those with most time left to the front, oldest first."""
    slots = old.placement.slot_numbers
    crowded = [
        (name, count)
        for name, count in old.layout.instances
        if name in new.placement.slot_numbers["effect_ticks"]
        and count > effect_named(model, name).instances
    ]
    if crowded:
        old.update({column: old[column].copy() for column in _OF_INSTANCES})
    for name, count in crowded:
        allowed = effect_named(model, name).instances
        ticks = old["effect_ticks"][slots["effect_ticks"][name] :][:count]
        # Of equals the younger stays, as when an application finds no room.
        kept = np.sort(np.argsort(ticks, axis=0, kind="stable")[-allowed:], axis=0)
        for column in _OF_INSTANCES:
            if name in slots[column]:
                values = old[column][slots[column][name] :][:count]
                values[: len(kept)] = np.take_along_axis(values, kept, axis=0)


def _patch_amounts(old: Columns, old_notes: Notes, new_notes: Notes) -> None:
    """Make a pulse's amount follow the new rule, if it was the rule's or the action has changed."""
    old["amounts"] = amounts = old["amounts"].astype(np.int32)
    for slot, number in old.placement.slot_numbers["amounts"].items():
        before = old_notes.get(effect_of(slot))
        after = new_notes.get(effect_of(slot))
        if not before or not after or not after.pulse or after.needs_amount:
            continue
        action, amount = after.pulse
        if not before.pulse or before.pulse[0] != action:
            amounts[number] = amount * old.running([slot])[0]
        elif before.pulse[1] != amount and not before.needs_amount:
            was_the_rules = (amounts[number] == before.pulse[1]) & old.running([slot])[0]
            amounts[number][was_the_rules] = amount


def _copy_column(column: Column, new: Columns, old: Columns, book: Rulebook) -> None:
    """Copy the slots that both have, in today's ticks and width and within today's limits."""
    old_numbers = old.placement.slot_numbers[column.name]
    new_numbers = new.placement.slot_numbers[column.name]
    shared = [slot for slot in old_numbers if slot in new_numbers]
    if not shared:
        return
    source = old[column.name]
    target = new[column.name]
    is_converted = column.code == VALUE and _changes_units(column, old.layout, new.layout)
    if not is_converted and not column.most:
        length = source.shape[1]
        for slot in shared:
            target[new_numbers[slot], :length] = source[old_numbers[slot]]
        return
    at_once = max(_CELLS_AT_ONCE // old.layout.capacity, 1)
    for start in range(0, len(shared), at_once):
        slots = shared[start : start + at_once]
        values = source.take([old_numbers[slot] for slot in slots], axis=0)
        numbers = np.array([new_numbers[slot] for slot in slots])
        most = book.limits(column).take(numbers, axis=0) if column.most else None
        if is_converted:
            values = _converted(column, slots, values, most, old.layout, new.layout)
        elif most is not None:
            values = np.minimum(values, most)
        target[numbers, : values.shape[1]] = values


def changes_tick_rate(old: Layout | Model, new: Layout | Model) -> bool:
    """Return whether a migration scales timers. It needs both rules to have a tick rate."""
    if not old.ticks_per_second or not new.ticks_per_second:
        return False
    return old.ticks_per_second != new.ticks_per_second


def _changes_units(column: Column, old: Layout, new: Layout) -> bool:
    return old.bits != new.bits or (column.counts_ticks and changes_tick_rate(old, new))


def _converted(
    column: Column,
    slots: list[str],
    values: NDArray[Any],
    most: NDArray[Any] | None,
    old: Layout,
    new: Layout,
) -> NDArray[Any]:
    """Return the values in the new ticks and width, or raise SnapshotError if one does not fit."""
    converted = values.astype(np.int64)
    if column.counts_ticks and changes_tick_rate(old, new):
        scaled = converted * new.ticks_per_second
        nearest = (scaled + old.ticks_per_second // 2) // old.ticks_per_second
        converted = np.maximum(nearest, values != 0)  # a running timer keeps at least one tick
    if most is not None:
        converted = np.minimum(converted, most)
    if column.name == "effect_ticks":  # where the limit itself means forever
        is_forever = values == old.limit
        too_large = (converted >= new.limit) & ~is_forever
        converted[is_forever] = new.limit
    else:
        too_large = converted > new.limit
    if np.count_nonzero(too_large):
        slot, row = np.argwhere(too_large)[0]
        remedy = "put bits = 32 in the rules" if new.bits == 16 else "keep the old ticks_per_second"
        raise SnapshotError(
            f"row {row} of the snapshot would have {column.label_of(slots[slot])} = "
            f"{converted[slot, row]}, which does not fit in {new.bits} bits; {remedy}"
        )
    return converted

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
from tiptap_actors.roster.memory.columns import VALUE, Column, Columns, Placement
from tiptap_actors.roster.memory.layout import EffectNote, Layout, effect_of
from tiptap_actors.roster.saves import renaming
from tiptap_actors.roster.saves.column_migrations import kept_effects
from tiptap_actors.roster.saves.detached import DetachedColumns
from tiptap_actors.roster.saves.lost_bonuses import Notes, take_back_bonuses
from tiptap_actors.roster.saves.renamed_columns import under_new_names
from tiptap_actors.roster.saves.validation import effect_named
from tiptap_actors.roster.tables.rulebook import Rulebook
from tiptap_actors.rules.model import Model

_TIMERS_OF_EFFECTS = "effect_ticks", "pulse_waits"
_OF_INSTANCES = *_TIMERS_OF_EFFECTS, "stacks", "pulse_teams", "amounts", "remainders", "sources"
_CELLS_AT_ONCE = 1 << 16  # a large roster is converted in pieces, to bound the memory used
_NO_NOTE = EffectNote()

_OnClocks = dict[str, int | None]
"""The running effects that are on a clock, or were, and whose counts are therefore never scaled.

For one that has moved to another clock, the value is the new `ticks` to which its count is cut.
"""


def migrate_into(
    new: Columns, rows: _kernel.Rows, saved: Columns, book: Rulebook, renamed: renaming.Renamed
) -> None:
    """Fill a blank block with the saved actors, or raise SnapshotError.

    `new` and `rows` are two views of that block. `saved` is left as it was.
    """
    saved = under_new_names(saved, new.placement, renamed)
    old_notes = saved.layout.all_notes()
    new_notes = _notes_of(new.placement)
    running = kept_effects(new, saved)
    _refuse_missing_amounts(running, old_notes, new_notes)

    old = DetachedColumns(saved.placement, saved)  # whose columns are replaced by changed copies
    _keep_longest_instances(old, new, book.model)
    has_remainders = bool(np.count_nonzero(old["remainders"]))
    if has_remainders:
        old["remainders"] = old["remainders"].copy()
    _patch_amounts(old, old_notes, new_notes, has_remainders)
    if has_remainders:  # or else fewer stacks have the same amount each
        _cut_totals(old, new, book.model)
    on_clocks = _effects_on_clocks(running, old_notes, new_notes, book.model, renamed)
    columns = [column for column in new.placement.saved if has_remainders or not column.is_optional]
    for column in columns:
        _copy_column(column, new, old, book, on_clocks if column.name in _TIMERS_OF_EFFECTS else {})
    for column in columns:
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


def _patch_amounts(old: Columns, old_notes: Notes, new_notes: Notes, has_remainders: bool) -> None:
    """Make a pulse's amount follow the new rule, if it was the rule's or the action has changed."""
    old["amounts"] = amounts = old["amounts"].astype(np.int32)
    remainders = old["remainders"]
    remainder_slots = old.placement.slot_numbers["remainders"] if has_remainders else {}
    for slot, number in old.placement.slot_numbers["amounts"].items():
        before = old_notes.get(effect_of(slot))
        after = new_notes.get(effect_of(slot))
        if not before or not after or not after.pulse or after.needs_amount:
            continue
        action, amount = after.pulse
        if not before.pulse or before.pulse[0] != action:
            amounts[number] = amount * old.running([slot])[0]
            if slot in remainder_slots:
                remainders[remainder_slots[slot]] = 0
        elif before.pulse[1] != amount and not before.needs_amount:
            was_the_rules = (amounts[number] == before.pulse[1]) & old.running([slot])[0]
            if slot in remainder_slots:
                was_the_rules &= remainders[remainder_slots[slot]] == 0
            amounts[number][was_the_rules] = amount


def _cut_totals(old: Columns, new: Columns, model: Model) -> None:
    """Take from each total the share of the stacks that no longer fit, as `remove` would."""
    slots = old.placement.slot_numbers
    for slot, number in slots["remainders"].items():
        if slot not in new.placement.slot_numbers["effect_ticks"]:
            continue
        most = effect_named(model, slot).max_stacks
        rows = np.flatnonzero(old["stacks"][slots["stacks"][slot]] > most)
        stacks = old["stacks"][slots["stacks"][slot], rows].astype(np.int64)
        amounts = old["amounts"][slots["amounts"][slot]]
        remainders = old["remainders"][number]
        totals = amounts[rows] * stacks + remainders[rows]
        totals -= totals * (stacks - most) // stacks
        amounts[rows], remainders[rows] = np.divmod(totals, most)


def _effects_on_clocks(
    running: list[str], old_notes: Notes, new_notes: Notes, model: Model, renamed: renaming.Renamed
) -> _OnClocks:
    """Return the effects that are or were on a clock. One that is only renamed has not moved."""
    on_clocks: _OnClocks = {}
    for name in running:
        clock = new_notes.get(name, _NO_NOTE).clock
        old_clock = old_notes.get(name, _NO_NOTE).clock
        if old_clock is not None:
            old_clock = renaming.follow(old_clock, renamed or {}, model.clock_names) or old_clock
        if clock != old_clock:
            on_clocks[name] = effect_named(model, name).ticks
        elif clock is not None:
            on_clocks[name] = None
    return on_clocks


def _copy_column(
    column: Column, new: Columns, old: Columns, book: Rulebook, on_clocks: _OnClocks
) -> None:
    """Copy the slots that both have, in today's ticks and width and within today's limits."""
    old_numbers = old.placement.slot_numbers[column.name]
    new_numbers = new.placement.slot_numbers[column.name]
    shared = [slot for slot in old_numbers if slot in new_numbers]
    if not shared:
        return
    source = old[column.name]
    target = new[column.name]
    is_converted = column.code == VALUE and _changes_units(column, old.layout, new.layout)
    is_converted |= any(on_clocks.values())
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
            values = _converted(column, slots, values, most, old.layout, new.layout, on_clocks)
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
    on_clocks: _OnClocks,
) -> NDArray[Any]:
    """Return the values in the new ticks and width, or raise SnapshotError if one does not fit."""
    converted = values.astype(np.int64)
    # By position among the slots, for those of effects on clocks
    cuts = {
        position: on_clocks[effect_of(slot)]
        for position, slot in enumerate(slots if on_clocks else ())
        if effect_of(slot) in on_clocks
    }
    if column.counts_ticks and changes_tick_rate(old, new):
        scaled = converted * new.ticks_per_second
        nearest = (scaled + old.ticks_per_second // 2) // old.ticks_per_second
        converted = np.maximum(nearest, values != 0)  # a running timer keeps at least one tick
        for position in cuts:
            converted[position] = values[position]
    if most is not None:
        converted = np.minimum(converted, most)
    if column.name == "effect_ticks":  # where the limit itself means forever
        is_forever = values == old.limit
        converted[is_forever] = new.limit
        for position, longest in cuts.items():
            if longest is not None and longest != new.limit:
                converted[position] = np.minimum(converted[position], longest)
        too_large = (converted >= new.limit) & ~is_forever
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

"""This module opens a save under other rules or a larger capacity, matching things by name.

It first fits the old values to the new rules, then copies each column, and then lets each column's
own migration finish. Last, levels follow the maximums that effects no longer raise.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from tiptap_actors import _kernel
from tiptap_actors._kernel import bits
from tiptap_actors.errors import SnapshotError
from tiptap_actors.roster.columns import VALUE, Column, Columns
from tiptap_actors.roster.layout import EffectNote, Layout, effect_of, of_each_kind
from tiptap_actors.rules.model import Model

_OF_INSTANCES = "stacks", "pulse_waits", "pulse_teams", "amounts", "sources", "effect_ticks"


def migrate_into(new: Columns, saved: Columns, model: Model) -> None:
    """Fills the saved columns of `new`, which starts blank."""
    old = Columns(saved.placement, saved.memory)  # whose columns are replaced by changed copies
    _keep_longest_instances(old, new.layout)
    _patch_amounts(old, new.layout)
    for column in new.placement.saved:
        before = old.slots(column)
        for slot, values in new.slots(column).items():
            if slot in before:
                most = column.most(model, slot) if column.most else None
                fitted = _fitted(column, slot, before[slot], most, old.layout, new.layout)
                values[: len(fitted)] = fitted
    for column in new.placement.saved:
        if column.migrate:
            column.migrate(new, old, model)


def _keep_longest_instances(old: Columns, new: Layout) -> None:
    """Where fewer may run, moves those with most time left to the front, oldest first."""
    allowed, slots = dict(new.instances), old.placement.slot_numbers
    crowded = [(name, n) for name, n in old.layout.instances if n > allowed.get(name, 1)]
    if crowded:
        old.update({column: old[column].copy() for column in _OF_INSTANCES})
    for name, count in crowded:
        ticks = old["effect_ticks"][slots["effect_ticks"][name] :][:count]
        # Of equals the younger stays, as when an application finds no room.
        kept = np.sort(np.argsort(ticks, axis=0, kind="stable")[-allowed.get(name, 1) :], axis=0)
        for column in _OF_INSTANCES:
            if name in slots[column]:
                values = old[column][slots[column][name] :][:count]
                values[: len(kept)] = np.take_along_axis(values, kept, axis=0)


def _patch_amounts(old: Columns, new: Layout) -> None:
    """An amount that came from the rule follows the rule, as does that of a changed action."""
    was, now = dict(old.layout.notes), dict(new.notes)
    old["amounts"] = amounts = old["amounts"].astype(np.int32)
    for slot, number in old.placement.slot_numbers["amounts"].items():
        before, after = was.get(effect_of(slot)), now.get(effect_of(slot))
        if before and after and after.pulse and not after.needs_amount:
            if not before.pulse or before.pulse[0] != after.pulse[0]:
                amounts[number] = after.pulse[1]
            elif not before.needs_amount:
                amounts[number][amounts[number] == before.pulse[1]] = after.pulse[1]


def _fitted(
    column: Column, slot: str, values: NDArray[Any], most: int | None, old: Layout, new: Layout
) -> NDArray[Any]:
    """One slot's values in the new ticks and width, and within the rules' limit for it."""
    if column.code != VALUE:
        return values if most is None else np.minimum(values, most)
    has_forever = column.name == "effect_ticks"
    is_forever = (values == old.limit) & has_forever
    fitted = values.astype(np.int64)
    was, now = old.ticks_per_second, new.ticks_per_second
    if column.counts_ticks and was and now and was != now:
        nearest = (2 * fitted * now + was) // (2 * was)
        fitted = np.clip(nearest, fitted != 0, max(old.limit, new.limit) - has_forever)
    if most is not None:
        fitted = np.minimum(fitted, most)
    too_large = (fitted > new.limit - has_forever) & ~is_forever
    if too_large.any():
        row = too_large.argmax()
        raise SnapshotError(
            f"row {row} of the snapshot has {column.label_of(slot)} = {fitted[row]}, which does "
            "not fit in 16 bits; keep bits = 32 in the rules"
        )
    return np.where(is_forever, new.limit, fitted)


def take_back_bonuses(rows: _kernel.Rows, new: Columns, old: Columns, model: Model) -> None:
    """Where running effects now add less to a maximum, the level follows as if they had ended."""
    used = slice(old.layout.capacity)
    was, now = old.layout.all_notes(), new.layout.all_notes()
    for number, resource in enumerate(new.layout.resources):
        if resource in old.layout.resources and (was or now):
            by_kind = np.array([rule.max for rule in of_each_kind(model, resource)], np.int64)
            base = by_kind[new.kind_numbers()[used]]
            if resource in new.layout.maximums:
                own = new["own_maximums"][new.layout.maximums.index(resource), used]
                base = np.where(own, own, base)
            sums = _with_bonuses(base, old, was, resource), _with_bonuses(base, new, now, resource)
            before, after = np.clip(sums, 1 if number == bits.LIFE else 0, new.layout.limit)
            by_share = _lost_a_share(new, old, was, resource)
            for row in np.flatnonzero((before > after) | by_share).tolist():
                fill = bits.FILL_SHARE if by_share[row] else bits.NO_FILL
                _kernel.follow_maximum(rows, row, number, before.item(row), fill)


def _with_bonuses(
    base: NDArray[Any], columns: Columns, notes: dict[str, EffectNote], resource: str
) -> NDArray[Any]:
    """The kernel cannot work this out for old rules, of which only the notes are left."""
    total, used, slots = base, slice(len(base)), columns.placement.slot_numbers
    for effect, note in notes.items():
        for name, add, percent, per_amount in note.max:
            if name == resource:
                bonus = add + np.sign(percent) * (base * abs(percent) // 100)
                if per_amount:
                    amounts = columns["amounts"][slots["amounts"][effect], used]
                    bonus = per_amount * amounts.astype(np.int64)
                total = total + bonus * _times_counted(columns, effect, note)[used]
    return total


def _times_counted(columns: Columns, effect: str, note: EffectNote) -> NDArray[Any]:
    slots = columns.layout.instance_slots([effect]) if note.max_per_stack else [effect]
    first = columns.placement.slot_numbers["stacks"].get(effect)
    if note.max_per_stack and first is not None:
        counts = columns["stacks"][first : first + len(slots)]
    else:
        counts = columns.running(slots)
    times: NDArray[Any] = counts.sum(axis=0, dtype=np.int64)
    return times


def _lost_a_share(
    new: Columns, old: Columns, notes: dict[str, EffectNote], resource: str
) -> NDArray[np.bool_]:
    """The rows on which the migration has ended an effect with `fill = "share"`."""
    lost = np.zeros(old.layout.capacity, np.bool_)
    for effect, note in notes.items():
        if note.keeps_share and any(name == resource for name, *_ in note.max):
            is_kept = effect in new.placement.slot_numbers["effect_ticks"]
            runs_on = new.running([effect])[0, : len(lost)] if is_kept else False
            lost |= old.running([effect])[0] > runs_on
    return lost

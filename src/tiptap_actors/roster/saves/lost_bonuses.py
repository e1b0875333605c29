"""A patch may remove or weaken an effect that raises a maximum. The level must then follow.

Otherwise a player would keep for ever the health that a buff had lent. This module is the last
step of a migration.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from tiptap_actors import _kernel
from tiptap_actors._kernel import constants
from tiptap_actors.roster.memory.columns import Columns
from tiptap_actors.roster.memory.layout import EffectNote
from tiptap_actors.roster.saves.column_migrations import kept_effects, rules_of_saved_kinds
from tiptap_actors.rules.model import Model

Notes = dict[str, EffectNote]


def take_back_bonuses(
    rows: _kernel.Rows, new: Columns, old: Columns, old_notes: Notes, new_notes: Notes, model: Model
) -> None:
    """Where running effects now add less to a maximum, move the level as if they had ended."""
    notes = [new_notes[name] for name in kept_effects(new, old) if name in new_notes]
    notes += old_notes.values()
    changed_by_effects = {modifier[0] for note in notes for modifier in note.max}
    maximum_slots = new.placement.slot_numbers["maximums"]
    for number, resource in enumerate(new.layout.resources):
        if resource not in old.layout.resources or resource not in changed_by_effects:
            continue
        base = _base_maximums(new, old, model, resource)
        least = 1 if number == constants.LIFE else 0
        before = _with_bonuses(base, old, old_notes, resource)
        before = np.minimum(np.maximum(before, least), new.layout.limit)
        after = base
        if resource in maximum_slots:
            after = new["maximums"][maximum_slots[resource], : len(base)]
        by_share = _lost_a_share(new, old, old_notes, resource)
        must_follow = ((before > after) | by_share) & old.spawned()
        for row in must_follow.nonzero()[0].tolist():
            fill = constants.FILL_SHARE if by_share[row] else constants.NO_FILL
            _kernel.follow_maximum(rows, row, number, before.item(row), fill)


def _base_maximums(new: Columns, old: Columns, model: Model, resource: str) -> NDArray[Any]:
    """Return each saved row's maximum under the new rules, without its effects."""
    by_kind = [rule.max for rule in rules_of_saved_kinds(old, model, resource)]
    base: NDArray[Any] = np.array(by_kind, np.int64)[old.kind_numbers()]
    if resource not in new.layout.maximums:
        return base
    own = new["own_maximums"][new.layout.maximums.index(resource), : len(base)]
    return np.where(own, own, base)


def _with_bonuses(base: NDArray[Any], old: Columns, notes: Notes, resource: str) -> NDArray[Any]:
    """Return each row's maximum with what its effects added under the old rules.

    The kernel cannot work this out, because only the notes are left of those rules.
    """
    total = base
    for effect, note in notes.items():
        for name, add, percent, per_amount in note.max:
            if name != resource:
                continue
            bonus: Any = add
            if per_amount:
                amounts = old["amounts"][old.placement.slot_numbers["amounts"][effect]]
                bonus = per_amount * amounts.astype(np.int64)
            elif percent:
                size = base * abs(percent) // 100
                bonus = size if percent > 0 else -size
            total = total + bonus * _times_counted(old, effect, note)
            remainder_slot = old.placement.slot_numbers["remainders"].get(effect)
            if per_amount and note.max_per_stack and remainder_slot is not None:
                total += per_amount * old["remainders"][remainder_slot].astype(np.int64)
    return total


def _times_counted(columns: Columns, effect: str, note: EffectNote) -> NDArray[Any]:
    """Return how many times the effect's bonus counts in each row."""
    if not note.max_per_stack:
        ticks = columns["effect_ticks"][columns.placement.slot_numbers["effect_ticks"][effect]]
        is_running: NDArray[Any] = np.minimum(ticks, 1, dtype=np.int64)
        return is_running
    slots = columns.layout.instance_slots([effect])
    first = columns.placement.slot_numbers["stacks"].get(effect)
    if first is None:
        counts = columns.running(slots)
    else:
        counts = columns["stacks"][first : first + len(slots)]
    times: NDArray[Any] = counts.sum(axis=0, dtype=np.int64)
    return times


def _lost_a_share(new: Columns, old: Columns, notes: Notes, resource: str) -> NDArray[np.bool_]:
    """Return the rows on which the migration has ended an effect with `fill = "share"`."""
    lost = np.zeros(old.layout.capacity, np.bool_)
    for effect, note in notes.items():
        if note.keeps_share and any(name == resource for name, *_ in note.max):
            is_kept = effect in new.placement.slot_numbers["effect_ticks"]
            runs_on = new.running([effect])[0, : len(lost)] if is_kept else False
            lost |= old.running([effect])[0] > runs_on
    return lost

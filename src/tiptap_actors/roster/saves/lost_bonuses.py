"""This module lowers levels after a patch has removed or weakened an effect that raises a maximum.

Suppose a buff adds 500 to a maximum of 1,000, and a hero is saved with 1,500 health. If a patch
drops the buff, the hero must not keep the extra 500 for ever. So the last step of a migration moves
each level as the kernel would if the bonus had ended in play.

For that, the kernel needs the maximum as it was before. Only the save's notes are left of the old
rules, so this module computes that maximum from them. It starts from the *new* base maximum, so a
patch that lowers only the base takes nothing from a level.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from tiptap_actors import _kernel
from tiptap_actors._kernel import constants
from tiptap_actors.roster.memory.columns import Columns
from tiptap_actors.roster.memory.layout import EffectNote, Notes
from tiptap_actors.roster.saves.column_migrations import kept_effects, rules_of_saved_kinds
from tiptap_actors.rules.model import Model


def take_back_bonuses(
    rows: _kernel.Rows, new: Columns, old: Columns, old_notes: Notes, new_notes: Notes, model: Model
) -> None:
    """Adjust the levels of the actors whose effects now add less to a maximum than in the save.

    A level is also adjusted if the migration ended an effect with `fill = "share"` on its maximum.
    `rows` and `new` are two views of the new block, whose derived columns must be up to date.
    """
    notes = [new_notes[name] for name in kept_effects(new, old) if name in new_notes]
    notes += old_notes.values()
    changed_by_effects = {resource for note in notes for resource, _, _, _ in note.max}

    for number, resource in enumerate(new.layout.resources):
        if resource not in old.layout.resources or resource not in changed_by_effects:
            continue
        base = _base_maximums(new, old, model, resource)
        least = 1 if number == constants.LIFE else 0
        before = _add_old_bonuses(base, old, old_notes, resource)
        before = np.minimum(np.maximum(before, least), new.layout.limit)
        if resource in new.placement.slot_numbers["maximums"]:
            after = new.slot("maximums", resource)[: old.layout.capacity]
        else:
            after = base

        keeps_share = _lost_effect_that_keeps_share(new, old, old_notes, resource)
        must_follow = ((before > after) | keeps_share) & old.spawned()
        for row in must_follow.nonzero()[0].tolist():
            fill = constants.FILL_SHARE if keeps_share[row] else constants.NO_FILL
            _kernel.adjust_level_to_maximum(rows, row, number, before.item(row), fill)


def _base_maximums(new: Columns, old: Columns, model: Model, resource: str) -> NDArray[Any]:
    """Return each saved row's maximum under the new rules, without its effects."""
    by_kind = [rule.max for rule in rules_of_saved_kinds(old, model, resource)]
    by_row: NDArray[Any] = np.array(by_kind, np.int64)[old.kind_numbers()]
    if resource not in new.layout.maximums:
        return by_row
    own_maximums = new.slot("own_maximums", resource)[: old.layout.capacity]
    return np.where(own_maximums, own_maximums, by_row)  # 0 means the kind's


def _add_old_bonuses(base: NDArray[Any], old: Columns, notes: Notes, resource: str) -> NDArray[Any]:
    """Return each row's base maximum plus what its effects added under the old rules."""
    total = base
    for effect, note in notes.items():
        for name, add, percent, per_amount in note.max:
            if name != resource:
                continue
            bonus: Any
            if per_amount:
                bonus = per_amount * old.slot("amounts", effect).astype(np.int64)
            elif percent:
                size = base * abs(percent) // 100  # rounded towards 0
                bonus = size if percent > 0 else -size
            else:
                bonus = add
            total = total + bonus * _times_counted(old, effect, note)

            # The total of the stacks' amounts is `amount * stacks + remainder`.
            has_remainder = effect in old.placement.slot_numbers["remainders"]
            if per_amount and note.max_per_stack and has_remainder:
                total += per_amount * old.slot("remainders", effect).astype(np.int64)
    return total


def _times_counted(old: Columns, effect: str, note: EffectNote) -> NDArray[Any]:
    """Return how often the effect's bonus counts in each row: once if it runs, or once a stack."""
    if not note.max_per_stack:
        return old.is_running(effect).astype(np.int64)
    slots = old.layout.instance_slots([effect])
    first = old.placement.slot_numbers["stacks"].get(effect)
    # An effect that cannot stack has no slots in `stacks`, and each instance counts as one stack.
    stacks = old.running(slots) if first is None else old["stacks"][first : first + len(slots)]
    times: NDArray[Any] = stacks.sum(axis=0, dtype=np.int64)
    return times


def _lost_effect_that_keeps_share(
    new: Columns, old: Columns, notes: Notes, resource: str
) -> NDArray[np.bool_]:
    """Return in which rows the migration ended an effect on this maximum with `fill = "share"`."""
    capacity = old.layout.capacity
    lost = np.zeros(capacity, np.bool_)
    for effect, note in notes.items():
        if not note.keeps_share or all(name != resource for name, _, _, _ in note.max):
            continue
        has_ended = old.is_running(effect)
        if effect in new.placement.slot_numbers["effect_ticks"]:
            has_ended &= ~new.is_running(effect)[:capacity]
        lost |= has_ended
    return lost

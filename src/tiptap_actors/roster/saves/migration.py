"""This module opens a save under other rules or a larger capacity, matching things by name.

A migration reads the saved columns and fills a blank block. `migrate_into` has these steps:

1. Put the save under today's names (`renaming`), and refuse it if a name is missing.
2. Fit the saved instances of effects to the new rules: drop those for which there is no room, and
   update their amounts.
3. Copy each column, slot by slot. Timers are scaled to the new tick rate, and values are cut down
   to the new rules' limits.
4. Run each column's own migration (`column_migrations`), for whatever copying cannot do.
5. Have the kernel rebuild the derived columns.
6. Lower the levels whose maximums are no longer raised by effects (`lost_bonuses`).

To add a refusal that concerns one column, put it in that column's function in `column_migrations`.
For example, `migrate_levels` refuses a change of life that would kill or revive an actor. Any other
refusal goes in the step that can tell. `cli/commands/diff_rules.py` predicts a migration's refusals
and adjustments without running it, and `docs/saves.md` lists them, so change those two as well.

A save with the roster's own rules and capacity is not migrated. So a check that every save must
pass belongs in `validation` for snapshots, and in `CharacterFormat.read` for characters. An error
here should call a row "row 5 of the snapshot", which `characters._migrate` rewords for a character.

The old rules are not available. All that is known of them is the save's `Layout`, which has a note
of what matters about each effect. Read the docstring of `EffectNote` before adding to that note.

A character migrates as a save of one row, while its player logs in. So each loop here goes over
what the save has, and never over all of today's effects or kinds, of which there may be thousands.
"""

import functools
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tiptap_actors import _kernel
from tiptap_actors.errors import SnapshotError
from tiptap_actors.roster.memory.columns import VALUE, Column, Columns, DetachedColumns, Placement
from tiptap_actors.roster.memory.layout import EffectNote, Layout, Notes, effect_of, effect_rule
from tiptap_actors.roster.saves import renaming
from tiptap_actors.roster.saves.column_migrations import kept_effects
from tiptap_actors.roster.saves.lost_bonuses import take_back_bonuses
from tiptap_actors.roster.tables.rulebook import Rulebook
from tiptap_actors.rules.model import Model

_EFFECT_TIMER_COLUMNS = "effect_ticks", "pulse_waits"
_INSTANCE_COLUMNS = (
    *_EFFECT_TIMER_COLUMNS,
    "stacks",
    "pulse_teams",
    "amounts",
    "remainders",
    "sources",
)
_CELLS_AT_ONCE = 1 << 16  # a large roster is converted in pieces, to bound the memory used
_NO_NOTE = EffectNote()

_ClockedEffects = dict[str, int | None]
"""The running effects that are on a clock, or were on one. A new tick rate does not scale these.

If the effect has changed clocks, the value is its new `ticks`, to which its time left is cut.
Otherwise the value is None.
"""


def migrate_into(
    new: Columns, rows: _kernel.Rows, saved: Columns, book: Rulebook, renamed: renaming.Renamed
) -> None:
    """Fill a blank block with the saved actors, or raise SnapshotError.

    `new` and `rows` are two views of that block. `saved` is left as it was.
    """
    saved = renaming.rename_columns(saved, new.placement, renamed)
    old_notes = saved.layout.all_notes()
    new_notes = _cached_notes(new.placement)
    effects = kept_effects(new, saved)
    _refuse_missing_amounts(effects, old_notes, new_notes)

    # These steps replace columns of `old` with changed copies, so `saved` keeps its values.
    old = DetachedColumns(saved.placement, saved)
    _keep_longest_instances(old, new, book.model)
    has_remainders = bool(np.count_nonzero(old["remainders"]))
    if has_remainders:
        old["remainders"] = old["remainders"].copy()
    _update_pulse_amounts(old, old_notes, new_notes, has_remainders)
    if has_remainders:  # without any, cutting the stacks leaves each amount as it is
        _cut_stack_totals(old, new, book.model)

    clocked = _find_clocked_effects(effects, old_notes, new_notes, book.model, renamed)
    columns = [column for column in new.placement.saved if has_remainders or not column.is_optional]
    for column in columns:
        is_effect_timer = column.name in _EFFECT_TIMER_COLUMNS
        _copy_column(column, new, old, book, clocked if is_effect_timer else {})
    for column in columns:
        if column.migrate:
            column.migrate(new, old, book.model)

    _kernel.derive_columns(rows)
    take_back_bonuses(rows, new, saved, old_notes, new_notes, book.model)


@functools.lru_cache(maxsize=8)  # a server opens one character after another
def _cached_notes(placement: Placement) -> Notes:
    return placement.layout.all_notes()


# Fitting the saved instances to the new rules


def _refuse_missing_amounts(effects: list[str], old_notes: Notes, new_notes: Notes) -> None:
    """Refuse a running effect whose new rule has an "amount" that its old rule lacked.

    The game gave `apply` no amount for that purpose, so the save has no number to use.
    """
    for effect in effects:
        needs_amount = new_notes.get(effect, _NO_NOTE).needs_amount
        if needs_amount and not old_notes.get(effect, _NO_NOTE).needs_amount:
            raise SnapshotError(
                f'the effect {effect!r} now takes an "amount", which the save does not have for '
                "it; keep the effect as it was, and give the new effect a new name"
            )


def _keep_longest_instances(old: Columns, new: Columns, model: Model) -> None:
    """Where the new rules allow fewer instances, move those with most time left to the front.

    They stay in order of age. The slots after them are not copied, since the new rules lack them.
    """
    crowded = [
        (effect, count)
        for effect, count in old.layout.instances
        if effect in new.placement.slot_numbers["effect_ticks"]
        and count > effect_rule(model, effect).instances
    ]
    if not crowded:
        return
    for column in _INSTANCE_COLUMNS:
        old[column] = old[column].copy()

    slot_numbers = old.placement.slot_numbers
    for effect, count in crowded:
        allowed = effect_rule(model, effect).instances
        first = slot_numbers["effect_ticks"][effect]
        ticks = old["effect_ticks"][first : first + count]
        # The stable sort keeps the younger of two equals, as `apply` does when there is no room.
        by_time_left = np.argsort(ticks, axis=0, kind="stable")
        kept = np.sort(by_time_left[-allowed:], axis=0)
        for column in _INSTANCE_COLUMNS:
            if effect in slot_numbers[column]:
                first = slot_numbers[column][effect]
                values = old[column][first : first + count]
                values[:allowed] = np.take_along_axis(values, kept, axis=0)


def _update_pulse_amounts(
    old: Columns, old_notes: Notes, new_notes: Notes, has_remainders: bool
) -> None:
    """Give running pulses the new rule's amount, unless the game chose their amount.

    An amount that differs from the old rule's came from `apply`, so it stays. But if the pulse has
    another action now, every instance takes the new rule's amount.
    """
    old["amounts"] = old["amounts"].astype(np.int32)  # a copy, with room for any new amount
    slots_with_remainders = old.placement.slot_numbers["remainders"] if has_remainders else {}

    for slot, number in old.placement.slot_numbers["amounts"].items():
        effect = effect_of(slot)
        old_note = old_notes.get(effect)
        new_note = new_notes.get(effect)
        if not old_note or not new_note or not new_note.pulse or new_note.needs_amount:
            continue
        new_action, new_amount = new_note.pulse
        old_action, old_amount = old_note.pulse or (None, None)

        if old_action != new_action:
            old["amounts"][number] = new_amount * old.is_running(slot)
            if slot in slots_with_remainders:
                old.slot("remainders", slot)[:] = 0
        elif old_amount != new_amount and not old_note.needs_amount:
            amounts = old["amounts"][number]
            came_from_rule = (amounts == old_amount) & old.is_running(slot)
            if slot in slots_with_remainders:
                came_from_rule &= old.slot("remainders", slot) == 0
            amounts[came_from_rule] = new_amount


def _cut_stack_totals(old: Columns, new: Columns, model: Model) -> None:
    """Take from each instance's total the share of the stacks that no longer fit, as `remove` does.

    The total is stored as `amount * stacks + remainder`. `_copy_column` cuts the stacks themselves.
    """
    for slot in old.placement.slot_numbers["remainders"]:
        if slot not in new.placement.slot_numbers["effect_ticks"]:
            continue
        max_stacks = effect_rule(model, slot).max_stacks
        amounts = old.slot("amounts", slot)
        remainders = old.slot("remainders", slot)
        rows = np.flatnonzero(old.slot("stacks", slot) > max_stacks)
        stacks = old.slot("stacks", slot)[rows].astype(np.int64)

        totals = amounts[rows] * stacks + remainders[rows]
        totals -= totals * (stacks - max_stacks) // stacks
        amounts[rows], remainders[rows] = np.divmod(totals, max_stacks)


def _find_clocked_effects(
    effects: list[str], old_notes: Notes, new_notes: Notes, model: Model, renamed: renaming.Renamed
) -> _ClockedEffects:
    """Return the effects that are or were on a clock. A renamed clock is still the same clock."""
    clocked: _ClockedEffects = {}
    for effect in effects:
        new_clock = new_notes.get(effect, _NO_NOTE).clock
        old_clock = old_notes.get(effect, _NO_NOTE).clock
        if old_clock is not None:
            current_name = renaming.current_name(old_clock, renamed or {}, model.clock_names)
            old_clock = current_name or old_clock

        if new_clock != old_clock:
            clocked[effect] = effect_rule(model, effect).ticks
        elif new_clock is not None:
            clocked[effect] = None
    return clocked


# Copying the columns


def _copy_column(
    column: Column, new: Columns, old: Columns, book: Rulebook, clocked: _ClockedEffects
) -> None:
    """Copy the slots that the save and the new rules share, in the new units and limits."""
    old_numbers = old.placement.slot_numbers[column.name]
    new_numbers = new.placement.slot_numbers[column.name]
    shared_slots = [slot for slot in old_numbers if slot in new_numbers]
    if not shared_slots:
        return
    source = old[column.name]
    target = new[column.name]
    length = source.shape[1]

    changes_clocks = any(clocked.values())  # an effect that has kept its clock has None
    needs_conversion = changes_clocks or _changes_units(column, old.layout, new.layout)
    if not needs_conversion and not column.most:
        for slot in shared_slots:
            target[new_numbers[slot], :length] = source[old_numbers[slot]]
        return

    slots_at_once = max(_CELLS_AT_ONCE // old.layout.capacity, 1)
    for start in range(0, len(shared_slots), slots_at_once):
        slots = shared_slots[start : start + slots_at_once]
        values = source.take([old_numbers[slot] for slot in slots], axis=0)
        target_numbers = np.array([new_numbers[slot] for slot in slots])
        limits = book.limits(column).take(target_numbers, axis=0) if column.most else None
        if needs_conversion:
            values = _convert(column, slots, values, limits, old.layout, new.layout, clocked)
        elif limits is not None:
            values = np.minimum(values, limits)
        target[target_numbers, :length] = values


def changes_tick_rate(old: Layout | Model, new: Layout | Model) -> bool:
    """Return whether a migration scales timers, which it does only if both have a tick rate."""
    if not old.ticks_per_second or not new.ticks_per_second:
        return False
    return old.ticks_per_second != new.ticks_per_second


def _changes_units(column: Column, old: Layout, new: Layout) -> bool:
    """Return whether the column's values get another width, or count ticks of another length."""
    if column.code != VALUE:
        return False
    return old.bits != new.bits or (column.counts_ticks and changes_tick_rate(old, new))


def _convert(
    column: Column,
    slots: list[str],
    values: NDArray[Any],
    limits: NDArray[Any] | None,
    old: Layout,
    new: Layout,
    clocked: _ClockedEffects,
) -> NDArray[Any]:
    """Return the values of some slots of a column, fitted to the new rules, as int64.

    `values` is indexed by position in `slots`, and then by row. `limits` has the column's `most`
    for each of those slots, or is None if the column has no `most`. The steps are:

    1. Counts of ticks are scaled to the new tick rate, except those of the effects in `clocked`.
    2. Values are cut down to `limits`.
    3. An effect that lasted forever still does, unless it has changed clocks. One that has changed
       clocks is cut down to the `ticks` of its new rule, unless that is forever too.

    Raises SnapshotError if a value then does not fit in the new rules' `bits`.
    """
    clocked_by_position = {}  # `clocked`, by position in `slots`
    if clocked:
        for position, slot in enumerate(slots):
            if effect_of(slot) in clocked:
                clocked_by_position[position] = clocked[effect_of(slot)]

    converted = values.astype(np.int64)
    if column.counts_ticks and changes_tick_rate(old, new):
        converted = _scale_ticks(converted, old.ticks_per_second, new.ticks_per_second)
        for position in clocked_by_position:  # a clock does not count the ticks of a second
            converted[position] = values[position]
    if limits is not None:
        converted = np.minimum(converted, limits)

    if column.name == "effect_ticks":
        # A layout's `limit` is the largest value that its `bits` allow. It means "forever", both in
        # this column and in a rule's `ticks`. So any other time must stay below it.
        is_forever = values == old.limit
        converted[is_forever] = new.limit
        for position, new_ticks in clocked_by_position.items():
            # Cutting to a `ticks` of forever would make a time that does not fit last forever.
            if new_ticks is not None and new_ticks != new.limit:
                converted[position] = np.minimum(converted[position], new_ticks)
        too_large = (converted >= new.limit) & ~is_forever
    else:
        too_large = converted > new.limit

    if np.count_nonzero(too_large):
        position, row = np.argwhere(too_large)[0]
        remedy = "put bits = 32 in the rules" if new.bits == 16 else "keep the old ticks_per_second"
        raise SnapshotError(
            f"row {row} of the snapshot would have {column.label_of(slots[position])} = "
            f"{converted[position, row]}, which does not fit in {new.bits} bits; {remedy}"
        )
    return converted


def _scale_ticks(ticks: NDArray[np.int64], old_rate: int, new_rate: int) -> NDArray[np.int64]:
    """Return counts of ticks at a new tick rate, each rounded to the nearest tick.

    A running timer keeps at least one tick, since 0 would mean that it is not running.
    """
    rounded = (ticks * new_rate + old_rate // 2) // old_rate
    is_running = ticks != 0
    scaled: NDArray[np.int64] = np.maximum(rounded, is_running)
    return scaled

"""This module adjusts the columns for which a migration's copying by name is not enough.

A column's entry in `memory.schema` names its function here as `migrate`. The functions run in the
schema's order, after every column has been copied. Each is given:

    new    The columns of the new block, which it changes.
    old    The saved columns, already under today's names.
    model  The new rules.
"""

from bisect import bisect_left

import numpy as np

from tiptap_actors._kernel import constants
from tiptap_actors.errors import SnapshotError
from tiptap_actors.roster.memory.columns import Columns
from tiptap_actors.roster.memory.layout import effect_of, effect_rule
from tiptap_actors.rules.model import Model, Resource


def migrate_kinds(new: Columns, old: Columns, model: Model) -> None:
    """Give each actor the number that its kind has in the new rules. A free row keeps 0."""
    new_numbers = np.array(_new_kind_numbers(old, model), np.uint16)
    kind_by_row = new_numbers[old.kind_numbers()] * old.spawned()
    for byte, values in enumerate(new["kinds"]):
        shifted = kind_by_row >> (byte * constants.BYTE_BITS)
        values[: old.layout.capacity] = shifted & constants.BYTE_MASK


def migrate_levels(new: Columns, old: Columns, model: Model) -> None:
    """Start each new resource at its spawn level.

    Raises SnapshotError if another resource is now life, and that would kill or revive an actor.
    """
    saved_rows = slice(old.layout.capacity)
    for number, name in enumerate(model.resource_names):
        if name in old.layout.resources:
            continue
        rules = rules_of_saved_kinds(old, model, name)
        spawn_levels = np.array([rule.max if rule.spawn is None else rule.spawn for rule in rules])
        # A new life resource must not revive the dead.
        gets_level = old.alive() if number == constants.LIFE else old.spawned()
        new["levels"][number, saved_rows] = spawn_levels[old.kind_numbers()] * gets_level

    old_life = old.layout.resources[constants.LIFE]
    new_life = model.resource_names[constants.LIFE]
    if old_life == new_life:
        return
    changed_rows = np.flatnonzero(new.alive()[saved_rows] != old.alive())
    if len(changed_rows):
        raise SnapshotError(
            f"life was {old_life!r} and is now {new_life!r}, "
            f"which would kill or revive the actor in row {changed_rows[0]}"
        )


def migrate_carries(new: Columns, old: Columns, model: Model) -> None:
    """Drop every carry if the rules have changed, since the denominator of its rate may have."""
    if new.layout.rules != old.layout.rules:
        new["carries"][...] = 0


def migrate_effects(new: Columns, old: Columns, model: Model) -> None:
    """End each effect of a dead actor that the new rules do not keep through death."""
    for column in ("effect_ticks", "stacks", "pulse_waits", "pulse_teams", "amounts"):
        _clear_for_the_dead(new, old, model, column)


def migrate_stacks(new: Columns, old: Columns, model: Model) -> None:
    """Give one stack to a running effect that could not stack before."""
    for slot, number in _kept_slots(new, old, "stacks").items():
        if slot not in old.placement.slot_numbers["stacks"]:
            new["stacks"][number] = new.is_running(slot)


def migrate_pulses(new: Columns, old: Columns, model: Model) -> None:
    """Start a full wait for each pulse that is new, or that has another action than before.

    A *wait* is the number of ticks until an instance's next pulse. A new pulse has no saved wait to
    copy, and a running instance must not have a wait of 0. Every other pulse keeps its copied wait.
    """
    old_actions = {}
    for effect, note in old.layout.notes:
        if note.pulse:
            old_actions[effect], _amount = note.pulse

    for slot, number in _kept_slots(new, old, "pulse_waits").items():
        pulse = effect_rule(model, slot).pulse
        if not pulse:  # for the type checker: only an effect with a pulse has a slot in this column
            continue
        is_new = slot not in old.placement.slot_numbers["pulse_waits"]
        # A header without notes does not say what the action was, so it counts as unchanged.
        old_action = old_actions.get(effect_of(slot), pulse.action)
        if is_new or old_action != pulse.action:
            new["pulse_waits"][number] = pulse.every_ticks * new.is_running(slot)


def migrate_amounts(new: Columns, old: Columns, model: Model) -> None:
    """Give a running effect that had no amount the amount of its new pulse."""
    for slot, number in _kept_slots(new, old, "amounts").items():
        if slot not in old.placement.slot_numbers["amounts"]:
            pulse = effect_rule(model, slot).pulse
            amount = pulse.amount if pulse else 0
            new["amounts"][number] = amount * new.is_running(slot)


def migrate_remainders(new: Columns, old: Columns, model: Model) -> None:
    """Drop the remainders of effects that have ended, and refuse a total that no longer fits."""
    _clear_for_the_dead(new, old, model, "remainders")
    for slot, number in _kept_slots(new, old, "remainders").items():
        is_at_limit = new.slot("amounts", slot) == model.limit
        rows_past_limit = np.flatnonzero(is_at_limit & (new["remainders"][number] != 0))
        if len(rows_past_limit):
            raise SnapshotError(
                f"row {rows_past_limit[0]} of the snapshot would have stacks of "
                f"{effect_of(slot)!r} whose mean does not fit in 16 bits; "
                "put bits = 32 in the rules"
            )


def migrate_sources(new: Columns, old: Columns, model: Model) -> None:
    """Forget the source of each effect that `migrate_effects` has ended."""
    _clear_for_the_dead(new, old, model, "sources")


def migrate_alliances(new: Columns, old: Columns, model: Model) -> None:
    """Start with the rules' alliances if the old rules had no `[teams]`."""
    if not old.layout.alliances:
        set_starting_alliances(new, model)


def set_starting_alliances(columns: Columns, model: Model) -> None:
    """Write the alliances with which the rules start a roster."""
    team_count = constants.TEAM_MASK + 1
    allied = np.zeros((team_count, team_count), np.bool_)
    for team, ally in model.allied or ():
        allied[team, ally] = True
        allied[ally, team] = True
    columns["alliances"][0] = np.packbits(allied, bitorder="little").view(np.uint64)


# Matching the save with the new rules


def kept_effects(new: Columns, old: Columns) -> list[str]:
    """Return the effects that some actor has in the save, and that the new rules have too.

    An effect that no actor has is not among them, because `renaming` gave it an impossible name.
    """
    known = new.placement.slot_numbers["effect_ticks"]
    return [name for name in old.layout.effects if name in known]


def rules_of_saved_kinds(old: Columns, model: Model, resource: str) -> list[Resource]:
    """Return the resource's new rule for each of the save's kinds, in the save's order."""
    number = model.resource_names.index(resource)
    return [model.kinds[kind].resources[number] for kind in _new_kind_numbers(old, model)]


def _new_kind_numbers(old: Columns, model: Model) -> list[int]:
    """Return the number in the new rules of each of the save's kinds."""
    # The rules list "default" first, and then the other kinds in sorted order.
    return [
        0 if name == "default" else bisect_left(model.kind_names, name, lo=1)
        for name in old.layout.kinds
    ]


def _kept_slots(new: Columns, old: Columns, column: str) -> dict[str, int]:
    """Return the slots of a new column, with their numbers, for the instances that the save has."""
    new_numbers = new.placement.slot_numbers[column]
    saved_slots = old.placement.slot_numbers["effect_ticks"]
    return {slot: new_numbers[slot] for slot in saved_slots if slot in new_numbers}


def _clear_for_the_dead(new: Columns, old: Columns, model: Model, column: str) -> None:
    """In the rows of the dead, clear the column's slots for the effects that end at death."""
    life = new["levels"][constants.LIFE]
    if np.count_nonzero(life) == len(life):
        return  # everyone is alive, as a character usually is
    is_alive = life != 0
    for slot, number in _kept_slots(new, old, column).items():
        if not effect_rule(model, slot).keep:
            new[column][number] *= is_alive

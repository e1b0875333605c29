"""A migration copies columns by name. These functions then adjust those that need more.

Each column's entry in `schema` names its function. That is given the new columns, the old ones
under their new names, and the new rules. They run in the schema's order.
"""

from bisect import bisect_left

import numpy as np
from numpy.typing import NDArray

from tiptap_actors._kernel import constants
from tiptap_actors.errors import SnapshotError
from tiptap_actors.roster.memory.columns import Columns
from tiptap_actors.roster.memory.layout import effect_of
from tiptap_actors.roster.saves.validation import effect_named
from tiptap_actors.rules.model import Model, Resource


def kept_effects(new: Columns, old: Columns) -> list[str]:
    """Return the effects that were running in the save, and that the new rules have."""
    known = new.placement.slot_numbers["effect_ticks"]
    return [name for name in old.layout.effects if name in known]


def rules_of_saved_kinds(old: Columns, model: Model, resource: str) -> list[Resource]:
    """Return the resource's new rule for each of the save's kinds, in the save's order."""
    number = model.resource_names.index(resource)
    return [model.kinds[kind].resources[number] for kind in _new_kind_numbers(old, model)]


def _new_kind_numbers(old: Columns, model: Model) -> list[int]:
    """Return the new number of each of the save's kinds. The rules sort all but the first."""
    return [
        0 if name == "default" else bisect_left(model.kind_names, name, lo=1)
        for name in old.layout.kinds
    ]


def _slots_of_kept_effects(new: Columns, old: Columns, column: str) -> dict[str, int]:
    """Return the new column's slots, with their numbers, for the instances that the save has."""
    numbers = new.placement.slot_numbers[column]
    saved = old.placement.slot_numbers["effect_ticks"]
    return {slot: numbers[slot] for slot in saved if slot in numbers}


def _is_running(new: Columns, slot: str) -> NDArray[np.bool_]:
    number = new.placement.slot_numbers["effect_ticks"][slot]
    is_running: NDArray[np.bool_] = new["effect_ticks"][number] != 0
    return is_running


def _clear_on_the_dead(new: Columns, old: Columns, model: Model, column: str) -> None:
    """Clear the column's slots, in the rows of the dead, for effects that end at death."""
    life = new["levels"][constants.LIFE]
    if np.count_nonzero(life) == len(life):
        return
    for slot, number in _slots_of_kept_effects(new, old, column).items():
        if not effect_named(model, slot).keep:
            new[column][number] *= life != 0


def kinds(new: Columns, old: Columns, model: Model) -> None:
    """Give each actor the number that its kind has in the new rules."""
    numbers = np.array(_new_kind_numbers(old, model), np.uint16)
    renumbered = numbers[old.kind_numbers()] * old.spawned()
    for byte, values in enumerate(new["kinds"]):
        values[: old.layout.capacity] = (
            renumbered >> (byte * constants.BYTE_BITS) & constants.BYTE_MASK
        )


def levels(new: Columns, old: Columns, model: Model) -> None:
    """Start each new resource at its spawn level, and refuse a change of who is alive."""
    rows = slice(old.layout.capacity)
    for number, name in enumerate(model.resource_names):
        if name not in old.layout.resources:
            rules = rules_of_saved_kinds(old, model, name)
            spawn = np.array([rule.max if rule.spawn is None else rule.spawn for rule in rules])
            # A new life resource must not revive the dead.
            gets_it = old.alive() if number == constants.LIFE else old.spawned()
            new["levels"][number, rows] = spawn[old.kind_numbers()] * gets_it
    if old.layout.resources[0] == model.resource_names[0]:
        return
    changed = np.flatnonzero(new.alive()[rows] != old.alive())
    if len(changed):
        raise SnapshotError(
            f"life was {old.layout.resources[0]!r} and is now {model.resource_names[0]!r}, "
            f"which would kill or revive the actor in row {changed[0]}"
        )


def carries(new: Columns, old: Columns, model: Model) -> None:
    """A carry is a fraction of a rate that may have changed."""
    if new.layout.rules != old.layout.rules:
        new["carries"][...] = 0


def effects(new: Columns, old: Columns, model: Model) -> None:
    """End, on the dead, each effect that is no longer kept through death."""
    for column in ("effect_ticks", "stacks", "pulse_waits", "pulse_teams", "amounts"):
        _clear_on_the_dead(new, old, model, column)


def stacks(new: Columns, old: Columns, model: Model) -> None:
    """Give one stack to a running effect that could not stack before."""
    for slot, number in _slots_of_kept_effects(new, old, "stacks").items():
        if slot not in old.placement.slot_numbers["stacks"]:
            new["stacks"][number] = _is_running(new, slot)


def pulses(new: Columns, old: Columns, model: Model) -> None:
    """Start the rhythm of a pulse that is new, or that has another action."""
    old_actions = {name: note.pulse[0] for name, note in old.layout.notes if note.pulse}
    for slot, number in _slots_of_kept_effects(new, old, "pulse_waits").items():
        pulse = effect_named(model, slot).pulse
        is_new = slot not in old.placement.slot_numbers["pulse_waits"]
        # A snapshot of version 2 does not say what the action was.
        if pulse and (is_new or old_actions.get(effect_of(slot), pulse.action) != pulse.action):
            new["pulse_waits"][number] = pulse.every_ticks * _is_running(new, slot)


def amounts(new: Columns, old: Columns, model: Model) -> None:
    """Give an effect that had no amount that of its new pulse."""
    for slot, number in _slots_of_kept_effects(new, old, "amounts").items():
        if slot not in old.placement.slot_numbers["amounts"]:
            pulse = effect_named(model, slot).pulse
            new["amounts"][number] = (pulse.amount if pulse else 0) * _is_running(new, slot)


def remainders(new: Columns, old: Columns, model: Model) -> None:
    """Drop the remainders of effects that have ended, and refuse a total that no longer fits."""
    _clear_on_the_dead(new, old, model, "remainders")
    for slot, number in _slots_of_kept_effects(new, old, "remainders").items():
        amounts = new["amounts"][new.placement.slot_numbers["amounts"][slot]]
        too_large = np.flatnonzero((amounts == model.limit) & (new["remainders"][number] != 0))
        if len(too_large):
            raise SnapshotError(
                f"row {too_large[0]} of the snapshot would have stacks of {effect_of(slot)!r} "
                "whose mean does not fit in 16 bits; put bits = 32 in the rules"
            )


def sources(new: Columns, old: Columns, model: Model) -> None:
    """Forget the source of each effect that the migration has ended."""
    _clear_on_the_dead(new, old, model, "sources")


def alliances(new: Columns, old: Columns, model: Model) -> None:
    if not old.layout.alliances:
        start_alliances(new, model)


def start_alliances(columns: Columns, model: Model) -> None:
    allied = np.zeros((constants.TEAM_MASK + 1,) * 2, np.bool_)
    for a, b in model.allied or ():
        allied[a, b] = allied[b, a] = True
    columns["alliances"][0] = np.packbits(allied, bitorder="little").view(np.uint64)

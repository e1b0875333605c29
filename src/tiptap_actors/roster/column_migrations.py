"""A migration copies columns by name. These functions then adjust those that need more.

Each column's entry in `schema` names its function. That is given the new columns, the old ones
under their new names, and the new rules. They run in the schema's order.
"""

import numpy as np

from tiptap_actors._kernel import bits
from tiptap_actors.errors import SnapshotError
from tiptap_actors.roster.checks import effect_named
from tiptap_actors.roster.columns import Columns
from tiptap_actors.roster.layout import EffectNote, effect_of, of_each_kind
from tiptap_actors.rules.model import Model


def kinds(new: Columns, old: Columns, model: Model) -> None:
    known = {name: number for number, name in enumerate(model.kind_names)}
    numbers = [known.get(name, bits.NONE) for name in old.layout.kinds]
    renumbered = np.array(numbers, np.int16)[old.kind_numbers()] * old.spawned()
    if renumbered.min() < 0:
        row = renumbered.argmin()
        name = old.layout.kinds[old.kind_numbers()[row]]
        raise SnapshotError(
            f"row {row} of the snapshot has kind {name!r}, which the rules no longer have; "
            f"if it has a new name, pass renamed={{{name!r}: ...}}"
        )
    for byte, values in enumerate(new["kinds"]):
        values[: old.layout.capacity] = renumbered >> (byte * bits.BYTE_BITS) & bits.BYTE_MASK


def levels(new: Columns, old: Columns, model: Model) -> None:
    rows = slice(old.layout.capacity)
    spawned, alive = old.spawned(), old.alive()
    for at, name in enumerate(model.resource_names):
        if name not in old.layout.resources:
            rules = of_each_kind(model, name)
            spawn = np.array([rule.max if rule.spawn is None else rule.spawn for rule in rules])
            # A new life resource must not revive those who are down.
            new["levels"][at, rows] = spawn[new.kind_numbers()[rows]] * (
                alive if at == 0 else spawned
            )
    changed = np.flatnonzero(new.alive()[rows] != alive)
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
    for slot, number in new.placement.slot_numbers["effect_ticks"].items():
        if not effect_named(model, slot).keep:
            new["effect_ticks"][number] *= new.alive()


def stacks(new: Columns, old: Columns, model: Model) -> None:
    new["stacks"][...] = np.maximum(new["stacks"], 1) * new.running_in("stacks")


def pulses(new: Columns, old: Columns, model: Model) -> None:
    """A pulse that is new, or has another action, starts its rhythm now."""
    notes, had = dict(old.layout.notes), set(old.layout.pulsing)
    for slot, number in new.placement.slot_numbers["pulse_waits"].items():
        pulse, was = effect_named(model, slot).pulse, notes.get(effect_of(slot), EffectNote()).pulse
        if pulse and (effect_of(slot) not in had or (was and was[0] != pulse.action)):
            new["pulse_waits"][number] = pulse.every_ticks
    for name in ("pulse_waits", "pulse_teams"):
        new[name] *= new.running_in(name)


def amounts(new: Columns, old: Columns, model: Model) -> None:
    """An effect that had no amount takes that of its new pulse."""
    for slot, number in new.placement.slot_numbers["amounts"].items():
        pulse = effect_named(model, slot).pulse
        if pulse and slot not in old.placement.slot_numbers["amounts"]:
            new["amounts"][number] = pulse.amount
    new["amounts"] *= new.running_in("amounts")


def sources(new: Columns, old: Columns, model: Model) -> None:
    new["sources"] *= new.running_in("sources")


def alliances(new: Columns, old: Columns, model: Model) -> None:
    if not old.layout.alliances:
        start_alliances(new, model)


def start_alliances(columns: Columns, model: Model) -> None:
    allied = np.zeros((bits.TEAM_MASK + 1,) * 2, np.bool_)
    for a, b in model.allied or ():
        allied[a, b] = allied[b, a] = True
    columns["alliances"][0] = np.packbits(allied, bitorder="little").view(np.uint64)

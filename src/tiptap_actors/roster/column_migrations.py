"""A migration copies columns by name. These functions then adjust those that need more.

Each column's entry in `schema` names its function. That is given the new columns, the old ones
under their new names, and the new rules. They run in the schema's order.
"""

import numpy as np

from tiptap_actors._kernel import bits
from tiptap_actors.errors import SnapshotError
from tiptap_actors.roster.checks import effect_named
from tiptap_actors.roster.columns import Columns
from tiptap_actors.roster.layout import of_each_kind
from tiptap_actors.rules.model import Model


def kinds(new: Columns, old: Columns, model: Model) -> None:
    known = model.kind_names
    numbers = [known.index(name) if name in known else bits.NONE for name in old.layout.kinds]
    renumbered = np.array(numbers, np.int16)[old["kinds"][0]] * old.spawned()
    if renumbered.min() < 0:
        row = renumbered.argmin()
        name = old.layout.kinds[old["kinds"][0, row]]
        raise SnapshotError(
            f"row {row} of the snapshot has kind {name!r}, which the rules no longer have; "
            f"if it has a new name, pass renamed={{{name!r}: ...}}"
        )
    new["kinds"][0, : old.layout.capacity] = renumbered


def levels(new: Columns, old: Columns, model: Model) -> None:
    rows = slice(old.layout.capacity)
    spawned, alive = old.spawned(), old.alive()
    for at, name in enumerate(model.resource_names):
        if name not in old.layout.resources:
            rules = of_each_kind(model, name)
            spawn = np.array([rule.max if rule.spawn is None else rule.spawn for rule in rules])
            # A new life resource must not revive those who are down.
            new["levels"][at, rows] = spawn[new["kinds"][0, rows]] * (alive if at == 0 else spawned)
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
    for rule, ticks in zip(model.effects, new["effect_ticks"], strict=True):
        if not rule.keep:
            ticks *= new.alive()


def stacks(new: Columns, old: Columns, model: Model) -> None:
    new["stacks"][...] = np.maximum(new["stacks"], 1) * new.running(new.layout.stacking)


def pulses(new: Columns, old: Columns, model: Model) -> None:
    """An effect that has gained a pulse starts its rhythm now, with WORLD as its source."""
    for slot, name in enumerate(new.layout.pulsing):
        if name not in old.layout.pulsing and (pulse := effect_named(model, name).pulse):
            new["pulse_waits"][slot], new["pulse_amounts"][slot] = pulse.every_ticks, pulse.amount
    absent = ~new.running(new.layout.pulsing)
    for name in ("pulse_waits", "pulse_amounts", "pulse_sources", "pulse_teams"):
        new[name][absent] = 0


def alliances(new: Columns, old: Columns, model: Model) -> None:
    if not old.layout.alliances:
        start_alliances(new, model)


def start_alliances(columns: Columns, model: Model) -> None:
    allied = np.zeros((bits.TEAM_MASK + 1,) * 2, np.bool_)
    for a, b in model.allied or ():
        allied[a, b] = allied[b, a] = True
    columns["alliances"][0] = np.packbits(allied, bitorder="little").view(np.uint64)

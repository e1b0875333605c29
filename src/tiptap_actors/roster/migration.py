"""Opens a save under other rules or a larger capacity, matching everything by name."""

import numpy as np
from numpy.typing import NDArray

from tiptap_actors.errors import SnapshotError
from tiptap_actors.roster.layout import Columns
from tiptap_actors.rules.rules import Rules


def migrate_into(new: Columns, old: Columns, rules: Rules) -> None:
    """Fill `new`, which starts blank."""
    rows = slice(old.layout.capacity)
    spawned, alive = old.spawned(), old.levels[0] != 0
    new.clock[:], new.tags[rows], new.timers[rows] = old.clock, old.tags, old.timers
    new.kinds[rows] = _renumbered_kinds(old, rules)

    for at, name in enumerate(rules.resources):
        if name in old.layout.resources:
            new.levels[at, rows] = old.levels[old.layout.resources.index(name)]
        else:
            of_kinds = [kind.resources[at] for kind in rules._model.kinds]
            spawn = np.array([rule.max if rule.spawn is None else rule.spawn for rule in of_kinds])
            # A renamed life resource must not stand the fallen up.
            new.levels[at, rows] = spawn[new.kinds[rows]] * (alive if at == 0 else spawned)
    changed = np.flatnonzero((new.levels[0, rows] != 0) != alive)
    if len(changed):
        raise SnapshotError(
            f"life was {old.layout.resources[0]!r} and is now {rules.resources[0]!r}, "
            f"which would kill or revive the actor in row {changed[0]}"
        )

    for at, name in enumerate(new.layout.delays):
        if name in old.layout.delays:
            delays = old.delays[old.layout.delays.index(name)]
            new.delays[at, rows] = np.minimum(delays, rules._longest_delays[at])
    for at, name in enumerate(new.layout.maximums):
        if name in old.layout.maximums:
            new.maximums[at, rows] = old.maximums[old.layout.maximums.index(name)]


def _renumbered_kinds(old: Columns, rules: Rules) -> NDArray[np.int16]:
    numbers = [rules.kinds.index(name) if name in rules.kinds else -1 for name in old.layout.kinds]
    kinds: NDArray[np.int16] = np.array(numbers, np.int16)[old.kinds] * old.spawned()
    if kinds.min() < 0:
        row = kinds.argmin()
        name = old.layout.kinds[old.kinds[row]]
        raise SnapshotError(
            f"row {row} of the snapshot has kind {name!r}, which the rules no longer have"
        )
    return kinds

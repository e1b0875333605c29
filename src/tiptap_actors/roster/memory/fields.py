"""Some columns pack several values. This module unpacks them for `diff` and `inspect`."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from tiptap_actors._kernel import constants
from tiptap_actors.roster.memory.columns import Columns

Fields: TypeAlias = dict[str, NDArray[Any]]


def tags(saved: Columns) -> Fields:
    packed = saved["tags"][0]
    return {
        "spawned": saved.spawned(),
        "generation": (packed >> constants.TEAM_BITS) & constants.GENERATION_MASK,
        "team": packed.astype(np.uint8),
    }


def kinds(saved: Columns) -> Fields:
    return {"kind": np.array(saved.layout.kinds, object)[saved.kind_numbers()]}


def timers(saved: Columns) -> Fields:
    ticks, alive = saved["timers"][0], saved.alive()
    return {"countdown": ticks * ~alive, "protection": ticks * alive}


def own_stats(saved: Columns) -> Fields:
    """A base of 0 differs from none, so each stat has two fields."""
    return {
        f"{name}.{field}": values[number]
        for number, name in enumerate(saved.layout.stats)
        for field, values in (
            ("has_base", saved["has_own_stats"] != 0),
            ("base", saved["own_stats"]),
        )
    }


def nothing(saved: Columns) -> Fields:
    """For a column that another's fields cover."""
    return {}


def allied(saved: Columns) -> NDArray[np.bool_]:
    """By one team and then the other."""
    pairs = np.unpackbits(saved["alliances"].view(np.uint8), bitorder="little")
    return pairs.view(np.bool_).reshape(-1, constants.TEAM_MASK + 1)


def alliances(saved: Columns) -> Fields:
    return {"allied": np.triu(allied(saved))}  # each pair once

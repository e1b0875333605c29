"""This module unpacks the columns that hold several values, for `diff` and `inspect`.

A *field* is one value as a person would name it, such as "team". A column's entry in `schema` names
its function here as `show`. Each function returns an array for each of the column's fields.
"""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from tiptap_actors._kernel import constants
from tiptap_actors.roster.memory.columns import Columns

Fields: TypeAlias = dict[str, NDArray[Any]]


def show_tags(saved: Columns) -> Fields:
    tags = saved["tags"][0]
    return {
        "spawned": saved.spawned(),
        "generation": (tags >> constants.TEAM_BITS) & constants.GENERATION_MASK,
        "team": tags.astype(np.uint8),  # the low byte
    }


def show_kinds(saved: Columns) -> Fields:
    names = np.array(saved.layout.kinds, object)
    return {"kind": names[saved.kind_numbers()]}


def show_timers(saved: Columns) -> Fields:
    """Split the timer, which is a countdown for the dead and protection for the living."""
    ticks = saved["timers"][0]
    is_alive = saved.alive()
    return {"countdown": np.where(is_alive, 0, ticks), "protection": np.where(is_alive, ticks, 0)}


def show_own_stats(saved: Columns) -> Fields:
    """Give each stat two fields, because a base of 0 differs from having no base."""
    fields = {}
    for number, name in enumerate(saved.layout.stats):
        fields[f"{name}.has_base"] = saved["has_own_stats"][number] != 0
        fields[f"{name}.base"] = saved["own_stats"][number]
    return fields


def show_nothing(saved: Columns) -> Fields:
    """Hide a column that the fields of another column already cover."""
    return {}


def show_alliances(saved: Columns) -> Fields:
    return {"allied": np.triu(alliance_matrix(saved))}  # each pair once


def alliance_matrix(saved: Columns) -> NDArray[np.bool_]:
    """Return a square array in which `[a, b]` says whether team `a` is allied with team `b`."""
    pairs = np.unpackbits(saved["alliances"].view(np.uint8), bitorder="little")
    return pairs.view(np.bool_).reshape(-1, constants.TEAM_MASK + 1)

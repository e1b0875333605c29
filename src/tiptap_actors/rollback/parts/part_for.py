"""This module chooses which of the library's parts saves an object."""

import random
from typing import Any

import numpy as np

from tiptap_actors.counters import MAX_RESOURCES, Resources, Respawn
from tiptap_actors.rollback.parts.arrays import ArrayPart
from tiptap_actors.rollback.parts.custom import CountersPart, CustomPart
from tiptap_actors.rollback.parts.generators import GeneratorPart, RandomPart, RandomStatePart
from tiptap_actors.rollback.parts.global_random import GlobalRandomPart
from tiptap_actors.rollback.parts.part import Part
from tiptap_actors.rollback.parts.rosters import RosterPart
from tiptap_actors.roster.roster import Roster


def saves_as(live: Any, own: Any) -> bool:
    """Whether it is of one of the library's types, and has not changed how that saves and loads."""
    kind = type(live)
    return isinstance(live, own) and kind.snapshot is own.snapshot and kind.restore is own.restore


def may_have_attributes(live: Any) -> bool:
    """Whether it is of a game's subclass of a roster or a counter, whose part saves the base."""
    return any(
        type(live) is not own and saves_as(live, own) for own in (Roster, Resources, Respawn)
    )


def built_in_part(live: Any) -> Part | None:
    if saves_as(live, Roster):
        return RosterPart(live)
    if saves_as(live, Resources):
        return CountersPart(live, "<u2", (MAX_RESOURCES,))
    if saves_as(live, Respawn):
        return CountersPart(live, "u1", ())
    if hasattr(live, "snapshot") and hasattr(live, "restore"):
        return CustomPart(live)
    if isinstance(live, np.ndarray):
        return ArrayPart(live)
    if isinstance(live, random.Random):
        return RandomPart(live)
    if isinstance(live, np.random.Generator):
        return GeneratorPart(live)
    if live is np.random or live is vars(np.random.mtrand)["_rand"]:
        raise TypeError("NumPy's global generator cannot be a part; use np.random.default_rng")
    if isinstance(live, np.random.RandomState):
        return RandomStatePart(live)
    return GlobalRandomPart() if live is random else None

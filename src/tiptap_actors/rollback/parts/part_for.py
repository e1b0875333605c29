"""This module chooses which of the library's parts saves an object.

Do not add a built-in part for a type that a `State` already accepts as an ordinary object, such as
`bytearray`. Existing snapshots hold it in the objects part, and `restore` would refuse them.

To add a built-in part for any other type:

1. Write a subclass of `Part`. Give it one of the labels of `records.PartType` as its `type`.
2. Add a case to `built_in_part`. An instance can now be given directly to a `State`.

An instance may also lie among a game's ordinary objects, as `game.rng` does. That needs these
steps, whose modules are in `objects.adapters`:

3. In `lookup`, list the type in `WITH_BUILT_IN_PARTS`. List it in `always_known` too, so that a
   snapshot may hold an instance before the game has had any.
4. In `parts`, have `PartAdapter.make` create an instance, for a restore that finds none to reuse.
5. If a game may keep a bound method, such as `rng.random`, list the class in `_HARMLESS_CLASSES`
   in `functions`. Do so only if its public methods reach nothing but the instance.

Then list the type in the docstrings of `State` and `Objects`, and its fields in docs/formats.md.

A new bit generator for NumPy's `Generator` needs no part of its own. List it in `_BIT_GENERATORS`
in `objects.adapters.parts`, and have `generators._parse_leaf` refuse its impossible states.
"""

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


def built_in_part(live: Any) -> Part | None:
    """Return a new part for an object, or None if it is to be saved as an ordinary object.

    The order matters: a subclass of a roster, an array or a generator that has its own `snapshot`
    and `restore` is saved through those. Raises TypeError or ValueError for an array or a generator
    that cannot be saved.
    """
    if inherits_saving_from(live, Roster):
        return RosterPart(live)
    if inherits_saving_from(live, Resources):
        return CountersPart(live, "<u2", (MAX_RESOURCES,))
    if inherits_saving_from(live, Respawn):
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
    if live is random:
        return GlobalRandomPart()
    return None


def inherits_saving_from(live: Any, base: Any) -> bool:
    """Return whether an object is an instance of `base`, with its `snapshot` and `restore`."""
    cls = type(live)
    return isinstance(live, base) and cls.snapshot is base.snapshot and cls.restore is base.restore


def may_add_attributes(live: Any) -> bool:
    """Return whether an object may have attributes that its built-in part does not save.

    That is so for a game's subclass of a roster or a counter, since the part saves only the base.
    """
    return any(
        type(live) is not base and inherits_saving_from(live, base)
        for base in (Roster, Resources, Respawn)
    )

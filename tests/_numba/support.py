"""Small rules for the tests of Numba, which share them since each set takes seconds to compile."""

import functools
import inspect

import numba
import numpy as np
import pytest

from tiptap_actors import COMPILED, Roster, Rules

ONE_BUILD = pytest.mark.skipif(not COMPILED, reason="Numba compiles the same source on each build")
TEXT = """
ticks_per_second = 10
respawn.ticks = 2
clocks = ["attack", "turn"]
teams.allied = []
stats = { armor = 0, speed = 5 }
resources = { health.max = 100, mana = { max = 9, per_actor_max = true } }
kinds.tank.resources.health.max = 300
damage.fire = {}

[effects]
burn = { ticks = 3, max_stacks = 2, pulse = { every_ticks = 1, hit = 5 } }
"café" = { ticks = 3 }
zeal = { ticks = 1, clock = "turn", max_stacks = 2, expires = "stack" }
ward = { ticks = 3, stats.armor = "amount" }
"""
RULES = Rules.loads(TEXT)


def duel():
    roster = Roster(RULES, 3)
    return roster, roster.spawn(1), roster.spawn(2)


def every_call(name, roster):
    """A method, compiled once for all arguments that are integers or None."""
    return _compiled(name, numba.typeof(roster))


@functools.cache
def _compiled(name, roster_type):
    _, *parameters = inspect.signature(getattr(Roster, name)).parameters
    maybe = numba.optional(numba.int64)
    types = [numba.boolean if each == "allied" else maybe for each in parameters]
    listed = ", ".join(parameters)
    function = eval(f"lambda roster, {listed}: roster.{name}({listed})")
    return numba.njit((roster_type, *types))(function)


def tick_in_numba(roster, actors, clock):
    """`tick` in only two of its forms, for everyone and for an array, since each takes seconds."""
    if actors is None:
        return _tick_of_all(numba.typeof(roster))(roster, clock)
    return _tick_of_array(numba.typeof(roster))(roster, np.array(actors, np.int64, ndmin=1), clock)


@functools.cache
def _tick_of_all(roster_type):
    signature = roster_type, numba.optional(numba.int64)
    return numba.njit(signature)(lambda roster, clock: roster.tick(clock=clock))


@functools.cache
def _tick_of_array(roster_type):
    signature = roster_type, numba.int64[::1], numba.optional(numba.int64)
    return numba.njit(signature)(lambda roster, actors, clock: roster.tick(actors, clock))

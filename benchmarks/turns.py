"""A turn of some actors, in rosters of every size, against Python that checks nothing.

A turn is a tick of the clock `turn_start` and then a plain tick. Every actor has regen, a poison
that pulses on that clock, and a buff. Run only this with `python -m benchmarks turns`.
"""

import numpy as np

from benchmarks.calls import PEER
from benchmarks.measuring import LIBRARY, Row, check_equal, medians, statement
from tiptap_actors import WORLD, Roster, Rules

RULES = Rules.loads("""
bits = 32
clocks = ["turn_start"]
resources.health.max = 1_000_000_000
resources.mana = { max = 1_000_000_000, spawn = 0, regen.rate = "1/2" }
effects.poison = { clock = "turn_start", ticks = 100_000_000, pulse = { every_ticks = 1, hit = 1 } }
effects.rage = { ticks = 100_000_000, dealt = 2 }
effects.stun = { ticks = 1 }
""")
TURN = "roster.tick(actors, 'turn_start'); roster.tick(actors)"
BATCH_TURN = "batch.tick(actors, 'turn_start'); batch.tick(actors)"
PARTY = 4
HORDE = 1_000


class Actor:
    __slots__ = ("carry", "effects", "health", "mana", "poison")

    def __init__(self):
        self.health = 1_000_000_000
        self.mana = 0
        self.carry = 0
        self.poison = 100_000_000
        self.effects = {"rage": 100_000_000}


class Unchecked:
    """The same turn for one actor, written by hand for these rules."""

    def tick(self, actor, clock=None):
        pulses = []
        ended = []
        if clock is not None:
            if actor.poison:
                actor.poison -= 1
                dealt = min(actor.health, 1)
                actor.health -= dealt
                pulses.append(("poison", WORLD, actor, dealt, actor.health == 0))
            return pulses, ended
        if actor.health and actor.mana < 1_000_000_000:
            actor.mana += actor.carry
            actor.carry ^= 1
        for effect, left in actor.effects.items():
            actor.effects[effect] = left - 1
            if left == 1:
                ended.append((actor, effect))
        for _, effect in ended:
            del actor.effects[effect]
        return pulses, ended


def _full_roster(size):
    roster = Roster(RULES, size)
    ids = roster.batch.spawn(size)
    roster.batch.apply(WORLD, ids, "poison")
    roster.batch.apply(WORLD, ids, "rage")
    return roster, ids


def _one_actor(size):
    roster, ids = _full_roster(size)
    actor = int(ids[size // 2])
    peer = Actor()
    rivals = {
        LIBRARY: statement(TURN, {"roster": roster, "actors": actor}),
        PEER: statement(TURN, {"roster": Unchecked(), "actors": peer}),
    }
    times = medians(rivals, 41)
    levels = roster.level(actor, "health"), roster.level(actor, "mana")
    check_equal("levels after turns", {LIBRARY: levels, PEER: (peer.health, peer.mana)})
    return Row(f"A turn of one actor, of {size:,}", times[LIBRARY], PEER, times[PEER], 2)


def _several_actors(size):
    roster, ids = _full_roster(size)
    shuffled = np.random.default_rng(1).permutation(ids)
    party = {"roster": roster, "actors": shuffled[:PARTY].tolist()}
    times = medians({LIBRARY: statement(TURN, party)}, 41)
    yield Row(f"A turn of a list of {PARTY}, of {size:,}", times[LIBRARY])
    if size >= HORDE:
        horde = {"batch": roster.batch, "actors": shuffled[:HORDE]}
        times = medians({LIBRARY: statement(BATCH_TURN, horde, loops=2)}, 41)
        yield Row(f"A turn of an array of {HORDE:,}, of {size:,}", times[LIBRARY])


def rows(sizes=(10, 10_000, 1_000_000)):
    for size in sizes:
        yield _one_actor(size)
    for size in sizes:
        yield from _several_actors(size)

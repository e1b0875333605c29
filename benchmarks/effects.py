"""The battle with eight effects. A step is N/100 applications, N/10 hits and a tick."""

import itertools

import numpy as np

from benchmarks.battle import HIT_BATCHES, WARM_UP_TICKS, Battle, as_lists, levels
from benchmarks.effect_loops import Numba
from benchmarks.effect_peers import RULES, NumPy, Objects
from benchmarks.measuring import LIBRARY, Row, against_fastest, check_equal, medians, timed
from benchmarks.peers import RULE_TEXT
from benchmarks.saving import bytes_an_actor
from benchmarks.ticks import two_ticks
from tiptap_actors import EVERY_ROW, Rules

_PAYLOADS = itertools.cycle(
    ["pulse = { every_ticks = 5, hit = 2 }", "dealt = 2", 'taken = "1/2"', "max.health = 20"]
)
IDLE_RULES = Rules.loads(
    RULE_TEXT + "".join(f"[effects.idle{n}]\nticks = 30\n{next(_PAYLOADS)}\n" for n in range(32))
)


def random_casts(actors):
    rng, count = np.random.default_rng(actors + 1), max(actors // 100, 1)
    return [
        (*rng.integers(0, actors, (2, count)), rng.integers(0, len(RULES.effects), count))
        for _ in range(HIT_BATCHES + 6)  # another prime
    ]


class ByLibrary:
    def __init__(self, battle, casts):
        self.roster, hit_batches = battle.for_library(RULES)
        ids = self.roster.ids()
        self.hit_batches = itertools.cycle(hit_batches)
        self.casts = itertools.cycle([(ids[s], ids[t], effects) for s, t, effects in casts])

    def step(self):
        batch = self.roster.batch
        batch.apply(*next(self.casts))
        hits = batch.hit(*next(self.hit_batches))
        tick = batch.tick()
        return hits.dealt, hits.killed, tick.returned, tick.pulses.killed

    def state(self):
        remaining = [self.roster.batch.remaining(EVERY_ROW, name) for name in RULES.effects]
        return levels(self.roster), np.array(remaining).tolist()


class ByHand:
    def __init__(self, battle, casts, style):
        form = as_lists if style is Objects else list
        self.peer = style(battle.teams)
        self.hit_batches, self.casts = (
            itertools.cycle(form(each)) for each in (battle.hit_batches, casts)
        )

    def step(self):
        peer = self.peer
        peer.applies(*next(self.casts))
        return peer.hits(*next(self.hit_batches)), peer.tick()

    def state(self):
        return self.peer.levels(), self.peer.remaining()


def _steps(actors):
    battle, casts = Battle(actors), random_casts(actors)
    rivals = {LIBRARY: ByLibrary(battle, casts)}
    rivals |= {style.name: ByHand(battle, casts, style) for style in (NumPy, Numba, Objects)}
    for rival in rivals.values():
        for _ in range(WARM_UP_TICKS):
            rival.step()
    repeats = 2 * max(2, min(50_000 // actors, 50))  # even, as regen is due on every other tick
    times = medians({name: timed(r.step, r.step, repeats) for name, r in rivals.items()}, 15)
    ends = {name: rival.state() for name, rival in rivals.items()}
    check_equal(f"levels and effects of {actors} actors", ends)
    affected = np.any(ends[LIBRARY][1], axis=0).mean()
    work = f"step, {actors:,} actors, {affected:.0%} under an effect"
    yield against_fastest(work, times, [NumPy.name, Numba.name], 1)
    yield against_fastest(work, times, [NumPy.name])
    yield against_fastest(work, times, [Objects.name], 50)


def _idle(actors):
    battle, peer = Battle(actors), "rules without effects"
    rosters = {LIBRARY: battle.warm_library(IDLE_RULES), peer: battle.warm_library()}
    rivals = {name: two_ticks(r.batch.hit, r.tick, vs) for name, (r, vs) in rosters.items()}
    times = medians(rivals, 201)
    check_equal("levels with idle effects", {name: levels(r) for name, (r, _) in rosters.items()})
    return against_fastest(f"tick, {actors:,} actors, 32 effects unused", times, [peer], 0.8)


def rows(sizes=(1_000, 10_000, 100_000)):
    for actors in sizes:
        yield from _steps(actors)
    yield from map(_idle, sizes)
    for rules in (RULES, IDLE_RULES):
        work = f"memory an actor, with {len(rules.effects)} effects"
        yield Row(work, bytes_an_actor(rules), unit="B")

"""An RPG server's work: 32-bit frames, large rule files, characters, and calls on stats."""

import copy
import json
import time
import tracemalloc

import numpy as np

from benchmarks.battle import Battle
from benchmarks.calls import PEER
from benchmarks.frames import ByTimeline
from benchmarks.measuring import LIBRARY, Row, check_equal, medians, over_arguments, timed
from benchmarks.peers import RULE_TEXT
from benchmarks.rpg_peer import RULES, Unchecked
from tiptap_actors import Roster, Rules

ACTORS = 256
PARAMETERS = "actor, other, amount"
CALLS = [
    "stat(actor, 'armor')",
    "base_stat(actor, 'armor')",
    "set_stat(actor, 'armor', amount)",
    "base_maximum(actor, 'health')",
    "apply(other, actor, 'bleed', None, None, None, 2)",
    "remove(actor, 'bleed', other, 1)",
    "instances(actor, 'bleed')",
    "explain(other, actor, amount)",
]
# What to compare of the results that the two sides give in different types
COMPARED = {"explain": "{}[2:4]", "instances": "len({})"}


class WideBattle(Battle):
    def for_library(self):
        return super().for_library(Rules.loads(f"bits = 32\n{RULE_TEXT}"))


def _frames(actors):
    narrow, wide = (ByTimeline(battle(actors), False) for battle in (Battle, WideBattle))
    repeats = max(2, min(100_000 // actors, 200))
    times = medians({each: timed(each.frame, each.frame, repeats) for each in (narrow, wide)}, 21)
    return Row(f"32-bit frame, {actors:,} actors", times[wide], "16 bits", times[narrow], 1 / 1.5)


def _loading():
    lines = [
        "bits = 32\nresources.health.max = 9\nstats.armor = 0\ndamage.default.flat.stat = 'armor'"
    ]
    lines += [f"damage.t{n}.floor = {n % 2}" for n in range(30)]
    lines += [
        f"effects.e{n} = {{ ticks = 99, taken.t{n % 30} = '1/{n + 2}', stats.armor = {n} }}"
        for n in range(1024)
    ]
    lines += [
        f"[kinds.k{n}]\nresources.health.max = {n + 1}\nstats.armor = {n % 20}\n"
        f"taken = {{ t{n % 30} = '1/2', t{(n + 7) % 30} = 'blocked' }}\neffects.e{n % 1024} = false"
        for n in range(4095)
    ]
    text, work = "\n".join(lines), "load 4,095 kinds, 30 damage types and 1,024 effects"
    start = time.perf_counter()
    Roster(Rules.loads(text), 1)
    yield Row(work, time.perf_counter() - start, target=2)
    tracemalloc.start()
    Roster(Rules.loads(f"{text}\n[game]\nother = 1"), 1)  # equal rules would share their tables
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    yield Row(f"{work}, memory", peak, target=200e6, unit="B")


def _characters(roster, actor):
    data = roster.export(actor)
    rivals = {
        LIBRARY: timed(
            lambda: roster.despawn(roster.spawn_from(roster.export(actor))), repeats=200
        ),
        "JSON": timed(lambda: json.loads(json.dumps(data)), repeats=200),
    }
    times, work = medians(rivals, 21), f"export + spawn_from, {len(roster.effects(actor))} effects"
    return Row(work, times[LIBRARY], "JSON round trip", times["JSON"], 1 / 5)


def _calls(roster, ids, rng):
    pairs = rng.permutation(ACTORS), rng.integers(0, 4, ACTORS)
    amounts = rng.integers(1, 1_000, ACTORS).tolist()
    arguments = list(zip(*(ids[each].tolist() for each in pairs), amounts, strict=True))
    rivals = {
        LIBRARY: lambda: {"roster": copy.copy(roster)},
        PEER: lambda: {"roster": Unchecked(roster)},
    }
    for call in CALLS:
        code = f"roster.{call}"
        times = medians(
            {n: over_arguments(code, PARAMETERS, r, arguments) for n, r in rivals.items()}, 31
        )
        shown = COMPARED.get(call.partition("(")[0], "{}").format(code)
        given = f"[{shown} for {PARAMETERS} in arguments]"
        check_equal(
            call, {n: eval(given, r() | {"arguments": arguments}) for n, r in rivals.items()}
        )
        yield Row(f"Roster.{call}", times[LIBRARY], PEER, times[PEER], 2)


def rows(sizes=(100, 10_000, 100_000)):
    yield from map(_frames, sizes)
    yield from _loading()
    rng, roster = np.random.default_rng(5), Roster(RULES, ACTORS + 1)
    ids = roster.batch.spawn(ACTORS)
    yield _characters(roster, ids.item(0))
    for effect in (*RULES.effects, "bleed", "sunder"):
        roster.batch.apply(rng.choice(ids[:4], ACTORS), rng.choice(ids, ACTORS), effect)
    yield _characters(roster, max(roster, key=lambda actor: len(roster.effects(actor))))
    yield from _calls(roster, ids, rng)

"""A roster's other single calls, once on each actor, against Python that checks nothing."""

import copy

import numpy as np

from benchmarks.battle import Battle
from benchmarks.call_peer import EFFECTS, RULES, Unchecked
from benchmarks.calls import PEER
from benchmarks.measuring import LIBRARY, Row, check_equal, medians, over_arguments
from tiptap_actors import Roster

ACTORS = 256
ROW_MASK = (1 << 24) - 1
PARAMETERS = "actor, other, amount, team, effect"
CALLS = [
    "level(actor, 'shield')",
    "maximum(actor, 'mana')",
    "is_alive(actor)",
    "team(actor)",
    "kind(actor)",
    "row(actor)",
    "countdown(actor)",
    "protection(actor)",
    "drain(actor, 'mana', amount)",
    "refill(actor, 'mana', amount)",
    "spend(actor, 'mana', amount)",
    "set_level(actor, 'mana', amount)",
    "set_maximum(actor, 'mana', amount)",
    "set_team(actor, team)",
    "set_kind(actor, 'tank')",
    "kill(actor)",
    "revive(actor)",
    "reset(actor)",
    "begin_respawn(actor, amount)",
    "protect(actor, amount)",
    "unprotect(actor)",
    "despawn(roster.spawn(team))",
    "apply(other, actor, effect)",
    "remove(actor, effect)",
    "remaining(actor, effect)",
    "stacks(actor, effect)",
    "effects(actor)",
    "attackers(actor)",
    "relation(other, actor)",
    "set_allied(team, 5)",
]


def _in_mid_battle(rng):
    battle, roster = Battle(ACTORS), Roster(RULES, ACTORS + 8)
    ids = roster.batch.spawn(ACTORS, battle.teams)
    for sources, targets, amounts in battle.hit_batches:
        roster.batch.hit(ids[sources], ids[targets], amounts)
        roster.batch.apply(*rng.choice(ids, (2, 8)), rng.integers(0, len(EFFECTS), 8))
        roster.tick()
    return roster, ids


def _compared(call, roster, our_arguments, their_arguments):
    rivals = {
        LIBRARY: (lambda: {"roster": copy.copy(roster)}, our_arguments),
        PEER: (lambda: {"roster": Unchecked(roster)}, their_arguments),
    }
    code, results = f"roster.{call}", {}
    times = medians({n: over_arguments(code, PARAMETERS, *r) for n, r in rivals.items()}, 61)
    for name, (fresh, arguments) in rivals.items():
        given = eval(f"[{code} for {PARAMETERS} in arguments]", fresh() | {"arguments": arguments})
        results[name] = [[n & ROW_MASK for n in r] if type(r) is list else r for r in given]
    check_equal(call, results)
    return Row(f"Roster.{call}", times[LIBRARY], PEER, times[PEER], 2)


def rows():
    rng = np.random.default_rng(4)
    roster, ids = _in_mid_battle(rng)
    pairs = np.array([rng.permutation(ACTORS), rng.integers(0, ACTORS, ACTORS)])
    amounts, teams = (rng.integers(1, top + 1, ACTORS).tolist() for top in (1_000, 4))
    effects = [list(EFFECTS)[n] for n in rng.integers(0, len(EFFECTS), ACTORS)]
    by_id, by_row = (
        list(zip(*actors.tolist(), amounts, teams, effects, strict=True))
        for actors in (ids[pairs], pairs)
    )
    for call in CALLS:
        yield _compared(call, roster, by_id, by_row)

"""Rules at every limit at once, where a set uses its top bit and a table its last entry."""

import numpy as np
import pytest
from roster.support.calls import CALLS, FIGHTING, Arguments
from roster.support.lcg import Lcg
from roster.support.pair import Pair

from tiptap_actors import COMPILED, WORLD, Roster, Rules

RESOURCES = [f"r{n:02}" for n in range(16)]
EFFECTS = [f"e{n:02}" for n in range(64)]
KINDS, TYPES = ([f"{letter}{n:03}" for n in range(1, 256)] for letter in "kt")


def effect(n):
    action = ("hit", "refill", "drain")[n % 3]
    where = {"damage_type": "last"} if action == "hit" else {"resource": RESOURCES[n % 16]}
    return {
        "ticks": 2 + n % 9,
        "max_stacks": 255,
        "keep": n % 2 == 1,
        "hostile": n % 5 == 1,
        "pulse": {"every_ticks": 1 + n % 2, action: 3} | where,
        "dealt": f"{65535 - n}/65521",
        "taken": {"default": f"65519/{65535 - n}", "last": "blocked" if n == 62 else 2},
        "max": {RESOURCES[n % 16]: 7 * n - 150, RESOURCES[-1]: 1000},
        "fill": True,
        "cures": {0: [EFFECTS[-1]], 63: [EFFECTS[32]]}.get(n, []),
    }


RESOURCE = {
    "max": 900,
    "per_actor_max": True,
    "regen": {"rate": "65535/65534", "delay_ticks": 2},
    "decay": {"rate": "7/3"},
}
WIDEST_ROW = {
    "life": RESOURCES[0],
    "resources": dict.fromkeys(RESOURCES, RESOURCE),
    "respawn": {"ticks": 2},
    "damage": {"last": {"absorb": [{"resource": r, "share": "1/9"} for r in RESOURCES[:-5:-1]]}},
    "effects": {name: effect(n) for n, name in enumerate(EFFECTS)},
    "kinds": {"immune": {"effects": {EFFECTS[-1]: False}}},
    "attackers": {"count": 16, "ticks": 30},
    "teams": {"allied": [[254, 255]]},
}


@pytest.mark.parametrize("capacity", [1, 20])
def test_64_effects_16_resources_and_16_attackers(capacity):
    random, pair = Lcg(capacity), Pair(WIDEST_ROW, capacity)
    ids = pair.batch("spawn", capacity, 0, [row % 5 // 4 for row in range(capacity)])
    pair.batch("hit", ids, ids[0], 1, 0)
    assert len(pair.call("attackers", ids[0])) == min(capacity - 1, 16)
    pair.batch("apply", ids[-1], ids[0], EFFECTS[1:])
    assert pair.call("remaining", ids[0], 63) and len(pair.call("effects", ids[0])) == 62
    assert pair.call("hit", ids[0], ids[0], 40)[0]  # 125 ratios in one product
    arguments = Arguments(random, pair.roster.rules, ids)
    for name in sorted(CALLS, key="despawn".__eq__):
        for each in (random.pick(FIGHTING), name):
            pair.batch(each, *arguments.batch(each, 9))
        pair.batch("apply", random.picks(ids, 9), random.pick(ids), random.picks(EFFECTS[-40:], 9))
        pair.tick(batch=random.below(2))
        if name == "kill":
            pair.put(ids[::-1], pair.take(ids))
            pair.roster.restore(pair.roster.snapshot())
            pair.check()
    pair.check()


def test_256_kinds_drift_each_at_its_own_pace():
    def kind(n):
        health, mana = {"amount": n, "every_ticks": 1 + n % 3}, {"rate": f"{n}/7"}
        return {"resources": {"health": {"regen": health}, "mana": {"regen": mana}}}

    empty = {"max": 999, "spawn": 1}
    kinds = {name: kind(n) for n, name in enumerate(KINDS, 1)}
    pair = Pair({"resources": {"health": empty, "mana": empty}, "kinds": kinds}, 3)
    ids = pair.batch("spawn", 3, 0, [0, 128, 255])
    for _ in range(3):
        pair.tick()
    assert pair.batch("level", ids, "health") == [1, 129, 766]
    pair.check()


@pytest.mark.skipif(not COMPILED, reason="slow, and only C integers can overflow")
def test_a_batch_finds_the_last_of_the_most_plans():
    """Every kind has its own respawn time and every type its own armour, so none share a plan."""
    file = {
        "resources": {"health": {"max": 1000}},
        "damage": {name: {"flat": n, "ally": {"scale": 2}} for n, name in enumerate(TYPES, 1)},
        "kinds": {name: {"respawn": {"ticks": n}} for n, name in enumerate(KINDS, 1)},
    }
    roster = Roster(Rules.from_dict(file), 256)
    ids, each = roster.batch.spawn(256, 1, range(256)), np.arange(256)
    assert (roster.batch.hit(WORLD, ids, 200, each, 1).dealt[1:] == 400 - each[1:]).all()
    assert roster.batch.hit(WORLD, ids, 2000, 255).killed.all()
    assert (roster.batch.countdown(ids) == each).all()

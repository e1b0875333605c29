"""Large rosters and long batches beside the model, across every size of block that a loop may use.

Set TIPTAP_ACTORS_SEEDS to try that many random rule files.
"""

import copy
import itertools
import os
import tomllib

import numpy as np
import pytest
from roster.support.games import GOLDEN
from roster.support.lcg import Lcg
from roster.support.pair import HIT_FIELDS, Pair, same
from roster.support.random_rules import AMOUNTS, random_rules

from tiptap_actors import COMPILED, WORLD, Roster, Rules
from tiptap_actors.examples import RULE_FILES

SEEDS = int(os.environ.get("TIPTAP_ACTORS_SEEDS", 8 if COMPILED else 3))
HEALTH = {"max": 100, "spawn": 120}
REGEN_AND_DECAY = {"regen": {"amount": 3, "every_ticks": 2}, "decay": {"amount": 2}}
DELAYED = REGEN_AND_DECAY | {"regen": {"amount": 3, "delay_ticks": 2}}
SOON = {"ticks": 2}
# Each feature alone, since a loop may have a shorter path for rules that lack the others.
FILES = {
    "plain": {"resources": {"health": HEALTH}, "respawn": SOON},
    "regen_and_decay": {"resources": {"health": HEALTH | REGEN_AND_DECAY}, "respawn": SOON},
    "delay": {"resources": {"health": HEALTH | DELAYED}, "respawn": SOON},
    "own_max": {
        "resources": {"health": {"max": 90, "per_actor_max": True} | REGEN_AND_DECAY},
        "respawn": SOON,
    },
    "delays_by_kind": {
        "resources": {"health": HEALTH | DELAYED},
        "respawn": SOON,
        "kinds": {
            f"{after}{ticks}": {
                "resources": {"health": {"regen": {"delay_after": after, "delay_ticks": ticks}}}
            }
            for after, ticks in itertools.product(("hit", "use"), (0, 9))
        },
    },
    "one_layer": tomllib.loads(RULE_FILES["quake3"].read_text("utf-8")) | {"respawn": SOON},
    "every_key": tomllib.loads((GOLDEN / "every_key.toml").read_text("utf-8")),
    "largest": {
        "resources": {f"r{n}": {"max": 9 * n + 9} | DELAYED for n in range(15)}
        | {"health": HEALTH},
        "damage": {f"d{n}": {"flat": n % 7, "enemy": {"min": n}} for n in range(255)}
        | {"default": {"absorb": [{"resource": f"r{n}", "share": "1/9"} for n in range(15)]}},
        "kinds": {
            f"k{n}": {
                "resources": {"health": {"max": 50 + n, "regen": {"amount": n}}},
                "respawn": {"ticks": n % 4},
            }
            for n in range(255)
        },
    },
    **{f"random_{seed}": random_rules(Lcg(seed).pick) for seed in range(SEEDS)},
}
LENGTHS = (2, 7, 31, 65, 127, 128, 129, 257)
TEAMS = (0, 1, 2, 255)


class Crowd(Pair):
    def __init__(self, name, capacity):
        super().__init__(FILES[name], capacity)
        self.random = Lcg(capacity + sum(name.encode()))
        self.stale = [WORLD]

    def fill(self, count):
        kinds = self.random.picks(range(len(self.reference.kinds)), count)
        return self.batch("spawn", count, self.random.picks(TEAMS, count), np.array(kinds, int))

    def free(self, actors):
        self.batch("despawn", np.array(actors, np.int64))
        self.stale += actors[:20]

    def amount(self):
        random = self.random
        return random.pick(AMOUNTS) if random.below(8) == 0 else random.below(40)

    def actors(self, count):
        """Some stale, some anywhere, and many from a few that come up again and again."""
        everyone, random = list(self.reference.actors), self.random
        few = random.picks(everyone, count // 8 + 1)
        pools = (self.stale, few, few, few, few, *[everyone] * 7)
        return [random.pick(random.pick(pools)) for _ in range(count)]

    def stir(self, count):
        """Makes neighbouring rows differ in every column."""
        random = self.random
        for actor in self.actors(count):
            resource = random.pick(self.reference.resources)
            self.call("set_level", actor, resource, self.amount() * 5 % 65536)
            if self.per_actor and random.below(2):
                self.call("set_maximum", actor, random.pick(self.per_actor), self.amount() or 150)
            if random.below(8) == 0:
                self.call("protect", actor, random.below(4))
            else:
                self.call("unprotect", actor)
            self.call("begin_respawn", actor, random.below(4))
            if random.below(3) == 0:  # so that one kind's regen delay runs under another
                self.call("hit", WORLD, actor, 1)
                self.call("drain", actor, resource, 1)
                self.call("set_kind", actor, random.pick(self.reference.kinds))

    def columns(self, form, length):
        random, reference = self.random, self.reference
        actors, amounts = self.actors(length), [self.amount() for _ in range(length)]
        resource = random.pick(reference.resources)
        if form == "hit":
            others = self.actors(length)
            sources = [random.pick((a, b, b, b)) for a, b in zip(actors, others, strict=True)]
            types = random.picks(range(len(reference.damage_types)), length)
            return [sources, actors, amounts, types, random.picks(TEAMS, length)]
        if form == "refill":
            return [actors, resource, amounts, random.picks((0, 50, 200, 65535), length)]
        if form in ("drain", "spend"):
            return [actors, resource, amounts]
        return [actors, resource] if form in ("level", "maximum") else [actors]

    def shaped(self, column, shape, holds_ids=False):
        if shape == "none":
            return None
        if isinstance(column, str):
            return column
        if shape == "scalar":
            return column[0]
        form = self.random.below(6)
        if form < 3:
            return np.array(column, np.int64)
        narrow = np.array(column, np.uint64 if holds_ids else np.min_scalar_type(max(column)))
        return (column, narrow, np.repeat(column, 2)[::2])[form - 3]

    def mixed_batch(self, form, length, shapes):
        holds_ids = form != "spawn", form == "hit", False, False, False
        self.batch(form, *map(self.shaped, self.columns(form, length), shapes, holds_ids))

    def ticks(self, count):
        for _ in range(count):
            self.call("tick")
            self.check()


EITHER, OPTIONAL = ("array", "scalar"), ("array", "scalar", "none")
SHAPES = {
    "hit": (EITHER, EITHER, EITHER, EITHER, OPTIONAL),
    "refill": (EITHER, ["scalar"], EITHER, OPTIONAL),
    **dict.fromkeys(("drain", "spend"), (EITHER, ["scalar"], EITHER)),
    **dict.fromkeys(("level", "maximum"), (EITHER, ["scalar"])),
    **dict.fromkeys(("is_alive", "team", "revive", "despawn"), (EITHER,)),
}


@pytest.mark.parametrize("name", FILES)
def test_every_batch_form_in_every_mix_of_scalars_and_arrays(name):
    crowd = Crowd(name, 20 if name == "largest" else 90)
    crowd.free(crowd.fill(crowd.free_rows())[::5])
    for form, options in SHAPES.items():
        for shapes in itertools.product(*options):
            crowd.stir(20)
            crowd.mixed_batch(form, crowd.random.pick(LENGTHS), shapes)
            crowd.check()
            if form == "despawn":
                crowd.fill(crowd.free_rows())
            crowd.batch("revive", crowd.actors(30))
            crowd.call("tick")
    for shapes in itertools.product(EITHER, EITHER):
        crowd.free(list(crowd.reference.actors)[::2])
        count, random = crowd.free_rows(), crowd.random
        columns = random.picks(TEAMS, count), random.picks(range(len(crowd.reference.kinds)), count)
        crowd.batch("spawn", count, *map(crowd.shaped, columns, shapes))
        crowd.batch("row", np.array(list(crowd.reference.actors)))
        crowd.check()


@pytest.mark.parametrize("name", FILES)
def test_batches_of_thousands_with_repeated_actors(name):
    crowd = Crowd(name, 700)
    crowd.free(crowd.fill(650)[::9])
    for form, length in [("hit", 4100), ("hit", 1024), *itertools.product(SHAPES, [1100])]:
        crowd.stir(200)
        optional = crowd.random.pick(("none", "array")) if length != 4100 else "none"
        shapes = [optional if each is OPTIONAL else each[0] for each in SHAPES[form]]
        crowd.mixed_batch(form, length, shapes)
        crowd.check()
        crowd.batch("revive", crowd.actors(300))


@pytest.mark.parametrize("name", [name for name in FILES if name != "largest"])
def test_ticks_at_capacities_around_each_block_size(name):
    for capacity in (1, 7, 8, 9, 17, 63, 64, 65, 129, 255, 257):
        crowd = Crowd(name, capacity)
        ids = crowd.fill(capacity)
        crowd.stir(capacity)
        crowd.mixed_batch("hit", capacity, ["array"] * 4)
        for actor in (ids[0], ids[-1]):
            crowd.call("kill", actor)
        crowd.ticks(4)


# The rows that are freed, in rosters of two, three and four pages of 4096 rows.
GAPS = {
    4097: lambda row: 70 <= row < 200,
    8300: lambda row: row < 130 or 1000 < row < 3900 or row % 11 == 0 or 5000 < row < 8100,
    12345: lambda row: 300 < row < 8250 or (row > 8400 and row % 1000 != 344),
}
LARGE = [("plain", 4097), ("every_key", 8300), ("regen_and_decay", 12345)]
if COMPILED:
    LARGE += [("largest", 4097), ("every_key", 4097), ("every_key", 12345), ("plain", 12345)]
    LARGE += [(name, 8300) for name in FILES if name not in ("largest", "every_key")]


@pytest.mark.parametrize(("name", "capacity"), LARGE)
def test_partly_empty_rosters_of_several_pages(name, capacity):
    crowd = Crowd(name, capacity)
    ids = crowd.fill(capacity)
    crowd.free([actor for row, actor in enumerate(ids) if GAPS[capacity](row)])
    crowd.stir(len(crowd.roster) // 2)
    crowd.mixed_batch("hit", 1500, ["array"] * 4)
    crowd.ticks(2)

    # Everyone falls at once, then a scattered few, so that both return in single ticks.
    for fallen in (ids, ids[::37] + ids[-9:]):
        crowd.batch("drain", np.array(fallen), 0, 65535)
        crowd.ticks(3)
        crowd.roster.restore(crowd.roster.snapshot())

    # The allocator wraps round, skips what is full, and at last finds lone free rows.
    crowd.fill(crowd.free_rows())
    in_row_order = list(crowd.roster)
    for row in (4096, 4095, capacity - 1, 0, 64, 63):
        crowd.free([in_row_order[row]])
        in_row_order[row] = crowd.call("spawn")
    crowd.ticks(1)


@pytest.mark.parametrize(
    "rows", [(0, 4095, 4096, 8191, 8192), (63, 64, 700, 4032, 4200, 8000), (4097,), (8199,)]
)
def test_lone_actors_in_an_empty_roster(rows):
    crowd = Crowd("delay", 8200)
    ids = crowd.fill(8200)
    crowd.free([actor for row, actor in enumerate(ids) if row not in rows])
    for amount in (30, 500):
        crowd.batch("hit", WORLD, [ids[row] for row in rows], amount)
        crowd.ticks(3)
        crowd.roster.restore(crowd.roster.snapshot())


@pytest.mark.parametrize("capacity", [2**17 + 1, 2**24] if COMPILED else [2**17 + 1])
def test_a_long_batch_on_a_huge_roster_keeps_each_targets_hits_in_order(capacity):
    """Such a batch lands its hits region by region."""
    roster = Roster(Rules.from_dict(FILES["one_layer"]), capacity)
    ids = roster.batch.spawn(capacity)
    random = Lcg(capacity)
    rows = [0, capacity - 1, *range(1, capacity, capacity // 600)]
    targets = ids[random.picks(rows, 6000)]
    amounts = random.picks(range(1, 40), 6000)
    roster.batch.refill(targets, "armor", 5)
    singly = copy.copy(roster)
    hits = roster.batch.hit(WORLD, targets, amounts)
    expected = [singly.hit(WORLD, *hit) for hit in zip(targets, amounts, strict=True)]
    for field in HIT_FIELDS:
        same(getattr(hits, field).tolist(), [getattr(hit, field) for hit in expected], field)
    assert 300 < hits.killed.sum() < len(rows)
    assert roster.checksum() == singly.checksum()

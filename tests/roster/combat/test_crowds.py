"""Combat beside the reference in rosters and batches larger than the blocks that loops use."""

import copy
import tomllib

import numpy as np
import pytest
from fuzz.support.cases import SCALE
from roster.support.calls import CALLS, Arguments
from roster.support.games import GOLDEN
from roster.support.lcg import Lcg
from roster.support.pair import HIT_FIELDS, Pair, fields, records, same
from roster.support.random_combat import random_combat_rules
from roster.support.saved import Saved, tag

from tiptap_actors import COMPILED, Roster, Rules
from tiptap_actors._kernel import constants

EVERY_COMBAT_KEY = tomllib.loads((GOLDEN / "every_combat_key.toml").read_text("utf-8"))


def crowd(file, capacity, random):
    pair = Pair(file, capacity)
    teams, kinds = (random.picks(each, capacity) for each in (range(4), pair.reference.kinds))
    ids = pair.batch("spawn", capacity, teams, kinds)
    pair.batch("despawn", ids[5::7])
    return pair, ids


@pytest.mark.parametrize("seed", range(6 * SCALE))
def test_every_batch_form_on_random_rules(seed):
    random = Lcg(seed)
    pair, ids = crowd(random_combat_rules(random.pick), random.pick((63, 64, 65, 130)), random)
    arguments = Arguments(random, pair.roster.rules, ids)
    for name in arguments.possible(CALLS):
        for each in arguments.possible(["revive", "unprotect", "apply", name]):
            pair.batch(each, *arguments.batch(each, random.pick((31, 129))))
        pair.tick(batch=random.below(2))
    pair.check()


def test_thousands_of_pulses_deaths_and_endings_in_one_tick():
    random = Lcg(1)
    pair, ids = crowd(EVERY_COMBAT_KEY, 4200, random)
    fighters = ids[:1100] + ids[4000:]
    pair.tick()
    for effect in ("poison", "leech", "barrier"):
        pair.batch("apply", random.picks(fighters, len(fighters)), fighters, effect, 2)
    pair.batch("hit", *(random.picks(each, 2500) for each in (fighters, fighters, range(120))))
    first, second = pair.tick(), pair.tick(batch=True)
    assert len(first.pulses) > 500 and len(second.ended) > 1024
    pair.check()


def test_every_pace_and_effect_in_a_tick_over_several_pages():
    random, pair = Lcg(2), Pair(EVERY_COMBAT_KEY, 3 * constants.PAGE_ROWS + 1)
    ids = pair.batch("spawn", pair.free_rows(), 0, random.picks(range(3), pair.free_rows()))
    # Full rows at the pages' edges, an empty page between them, and a last page of one row
    kept = [*ids[:9], *ids[4030:4096], *ids[8192:8260], *ids[-9:]]
    pair.batch("despawn", sorted({*ids} - {*kept}))
    arguments = Arguments(random, pair.roster.rules, kept)
    for _ in range(10):
        for name in ("apply", "apply", "hit", "drain"):
            pair.batch(name, *arguments.batch(name, 70))
        pair.tick(batch=random.below(2))
    pair.check()


ENDS_AT_DEATH = """
respawn.ticks = 5
resources = { health.max = 100, armor = { max = 20, keep = true } }
damage = { default.absorb = [{ resource = "armor", share = "1/2" }], fire = {} }
effects.vigor = { ticks = 9, max = { armor = 30 }, fill = true }
"""
# Each takes another way through a batch's stages. The last three let no hit change its place.
HUGE = {
    "plain": "",
    "attackers": "attackers = { count = 2, ticks = 9 }\nteams.allied = [[1, 2]]",
    "taken": 'effects.ward = { ticks = 9, taken = { default = "2/3", fire = "blocked" } }',
    "ignores_protection": "kinds.imp.damage.fire.ignores_protection = true",
    "needs_living_source": "kinds.imp.damage.fire.needs_living_source = true",
    "dealt": "effects.quad = { ticks = 9, dealt = 3 }",
    "dealt_blocked": 'effects.meek = { ticks = 9, dealt = "blocked" }',
}


@pytest.mark.parametrize("capacity", [3000, constants.CACHED_ROWS + 1])
@pytest.mark.parametrize("name", HUGE)
def test_a_long_batch_of_hits_equals_single_calls(name, capacity):
    rules, rng = Rules.loads(ENDS_AT_DEATH + HUGE[name]), np.random.default_rng(capacity)
    roster, count = Roster(rules, capacity), 3 * constants.CHUNK + 1
    ids = spread_over(roster, 150)
    roster.batch.reset(ids, rng.integers(0, 4, 150), rng.integers(0, len(rules.kinds), 150))
    roster.batch.apply(ids[0], rng.choice(ids, 200), rng.integers(0, len(rules.effects), 200))
    roster.batch.protect(ids[::9], 3)
    roster.batch.despawn(ids[::20])
    singly = copy.copy(roster)
    hits = *rng.choice(ids, (2, count)), rng.integers(0, 45, count), rng.integers(0, 2, count)
    got = roster.batch.hit(*hits)
    expected = [fields(singly.hit(*hit)) for hit in zip(*hits, strict=True)]
    same(records(got, *HIT_FIELDS), expected, "hit")
    assert got.killed[: count // 2].any() and got.killed[-constants.CHUNK :].any()
    assert roster.checksum() == singly.checksum()


@pytest.mark.skipif(not COMPILED, reason="millions of hits")
@pytest.mark.parametrize("name", ["plain", "dealt"])
def test_a_batch_longer_than_the_longest_chunk_equals_its_parts(name):
    roster = Roster(Rules.loads(ENDS_AT_DEATH + HUGE[name]), constants.CACHED_ROWS + 1)
    ids, rng = roster.batch.spawn(roster.capacity), np.random.default_rng(0)
    count = constants.LONG_CHUNK + 5000
    hits = rng.choice(ids, count), rng.choice(ids, count), rng.integers(0, 8, count)
    in_parts = copy.copy(roster)
    parts = zip(*(np.array_split(column, 3) for column in hits), strict=True)
    expected = np.concatenate([in_parts.batch.hit(*part).dealt for part in parts])
    got = roster.batch.hit(*hits)
    assert np.array_equal(got.dealt, expected) and got.killed[constants.LONG_CHUNK :].any()
    assert roster.checksum() == in_parts.checksum()


def spread_over(roster, count):
    """Actors from the first row to the last, without the time it takes to spawn all between."""
    saved = Saved.parse(roster.snapshot())
    for row in np.linspace(0, roster.capacity - 1, count).astype(int).tolist():
        saved.tags[row] = tag(1)
    roster.restore(saved.to_bytes())
    return np.array(list(roster))

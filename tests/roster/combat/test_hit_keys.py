"""Multipliers, resistance, floors and living sources."""

import csv
import math
from fractions import Fraction

import pytest
from roster.support.games import ARMOR, GOLDEN, duel, levels
from roster.support.lcg import Lcg

from tiptap_actors import WORLD, Roster, Rules
from tiptap_actors.examples import RULE_FILES

DAMAGE = "[damage.default]\n"


@pytest.mark.parametrize("batch", [False, True], ids=["single", "batch"])
def test_power_ups_match_quakes_own_routines(batch):
    """Each row was computed by the weapon and damage routines of ioquake3, at commit 5956299."""
    text = (GOLDEN / "games" / "quake3_powerups.csv").read_text()
    rows = list(csv.DictReader(text.splitlines()))
    roster, hits = Roster(Rules.load(RULE_FILES["quake3_powerups"]), 2 * len(rows)), []
    for row in rows:
        target = roster.spawn(team=1)
        teams = {"ally": 1, "enemy": 2}
        source = target if row["relation"] == "self" else roster.spawn(teams[row["relation"]])
        for resource in ("health", "armor"):
            roster.set_level(target, resource, int(row[resource]))
        for column, holder, effect in [("quad", source, "quad"), ("battlesuit", target, "suit")]:
            assert row[column] == "0" or roster.apply(holder, holder, effect)
        hits.append((source, target, int(row["amount"]), ("default", "splash")[int(row["radius"])]))
    if batch:
        roster.batch.hit(*zip(*hits, strict=True))
    else:
        for hit in hits:
            roster.hit(*hit)
    assert len(rows) == 62
    for row, (_, target, *_) in zip(rows, hits, strict=True):
        expected = {name: int(row[f"{name}_after"]) for name in ("health", "armor")}
        assert levels(roster, target) == expected, row


@pytest.mark.parametrize("rounding", ["down", "up"])
@pytest.mark.parametrize("seed", range(4))
def test_the_product_of_130_multipliers_is_exact(seed, rounding):
    random = Lcg(seed)
    dealt = [Fraction(65535 - random.below(999), 65535 - random.below(999)) for _ in range(64)]
    # With even seeds they cancel, so that the least error would cross a whole number.
    taken = [1 / each for each in reversed(dealt)] if seed % 2 == 0 else dealt[::-1]
    effects = {f"e{n}": {"ticks": 9, "dealt": dealt[n], "taken": taken[n]} for n in range(64)}
    damage = {
        "enemy": {"scale": "65535/3", "round": rounding},
        "resist": {"resource": "armor", "half_at": 1},
    }
    resources = {"health": {"max": 65535}, "armor": {"max": 65534}}
    file = {"resources": resources, "damage": {"default": damage}, "effects": effects}
    roster = Roster(Rules.from_dict(file), 2)
    a, b = roster.spawn(), roster.spawn()
    for effect in effects:
        roster.batch.apply([a, b], [a, b], effect)
    for amount in (1, 3, 2999, 3000, 3001, 90_000):
        exact = Fraction(amount, 3) * math.prod(dealt + taken)
        roster.set_level(b, "health", 65535)
        expected = math.ceil(exact) if rounding == "up" else math.floor(exact)
        assert roster.hit(a, b, amount).dealt == expected


@pytest.mark.parametrize(("armor", "dealt"), [(0, 60), (50, 40), (100, 30), (65535, 0)])
def test_resistance_follows_the_level_and_leaves_it(armor, dealt):
    roster, a, b = duel(ARMOR + DAMAGE + 'resist = { resource = "armor", half_at = 100 }')
    roster.set_level(b, "armor", armor)
    assert (roster.hit(a, b, 60).dealt, roster.level(b, "armor")) == (dealt, armor)


def test_zero_is_raised_to_the_least_damage_and_blocked_is_not():
    effect = '[damage.fire]\n[effects.x]\nticks = 9\ndealt = { default = 0, fire = "blocked" }'
    roster, a, b = duel(DAMAGE + f"enemy.min = 2\n{effect}")
    roster.apply(a, a, "x")
    assert roster.batch.hit(a, b, 50, ["default", "fire"]).dealt.tolist() == [2, 0]


@pytest.mark.parametrize(("health", "dealt"), [(100, 30), (20, 15), (5, 0), (3, 0)])
def test_what_a_floor_stops_is_overkill(health, dealt):
    roster, a, b = duel(DAMAGE + "floor = 5")
    roster.set_level(b, "health", health)
    hit = roster.hit(a, b, 30)
    assert (hit.dealt, hit.overkill, hit.killed) == (dealt, 30 - dealt, False)


@pytest.mark.parametrize(("needs", "killed"), [("true", [True, False]), ("false", [True, True])])
def test_one_killed_earlier_in_a_batch_cannot_strike_back(needs, killed):
    roster, a, b = duel(DAMAGE + f"needs_living_source = {needs}")
    assert roster.batch.hit([a, b], [b, a], 100).killed.tolist() == killed


def test_the_world_needs_no_life_but_a_stale_source_does():
    roster, a, b = duel(DAMAGE + "needs_living_source = true")
    roster.despawn(a)
    assert roster.batch.hit([a, WORLD], b, 5).dealt.tolist() == [0, 5]


def test_a_huge_amount_is_scaled_before_it_saturates():
    roster, a, b = duel(DAMAGE + 'enemy.scale = "1/65535"')
    hit = roster.hit(a, b, 2**31 - 1)
    assert hit.dealt + hit.overkill == (2**31 - 1) // 65535

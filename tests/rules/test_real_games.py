"""The example rule files against the games that they describe.

Each row of golden/games/*.csv is one hit, computed by that game's own damage routine: ioquake3 as
a native build, Chocolate Doom, Teeworlds 0.7.5, and Sauerbraten as in p1xbraten, with its self-hit
halving and death test added around it. Levels and timers were read from the games' sources.
"""

import csv

import pytest
from roster.support.games import GOLDEN, levels, run

from tiptap_actors import WORLD, Roster, Rules
from tiptap_actors.examples import RULE_FILES


def game(name, capacity=2):
    roster = Roster(Rules.load(RULE_FILES[name]), capacity)
    return roster, roster.spawn(team=1)


@pytest.mark.parametrize("batch", [False, True], ids=["single", "batch"])
@pytest.mark.parametrize(
    ("name", "count"), [("doom", 35), ("quake3", 39), ("sauerbraten", 41), ("teeworlds", 39)]
)
def test_every_hit_matches_the_games_own_routine(name, count, batch):
    rows = list(csv.DictReader((GOLDEN / "games" / f"{name}.csv").read_text().splitlines()))
    assert len(rows) == count
    roster, enemy = game(name, count + 1)
    hits = []
    for row in rows:
        target = roster.spawn(2, row["kind"])
        for resource in ("health", "armor"):
            roster.set_level(target, resource, int(row[resource]))
        hits.append((target if int(row["self_hit"]) else enemy, target, int(row["amount"])))
    if batch:
        kills = roster.batch.hit(*zip(*hits, strict=True)).killed.tolist()
    else:
        kills = [roster.hit(*hit).killed for hit in hits]
    for row, (_, target, _), killed in zip(rows, hits, kills, strict=True):
        expected = {resource: int(row[f"{resource}_after"]) for resource in ("health", "armor")}
        assert (levels(roster, target), killed) == (expected, row["killed"] == "1"), row


@pytest.mark.parametrize(
    ("name", "spawn", "most_health", "from_ally", "countdown"),
    [
        ("quake3", (125, 0), 100, 0, 35),
        ("doom", (100, 0), 100, 8, 0),
        ("teeworlds", (10, 0), 10, 0, 150),
        ("sauerbraten", (100, 25), 100, 8, 0),
    ],
)
def test_levels_allies_and_timers(name, spawn, most_health, from_ally, countdown):
    roster, actor = game(name)
    assert roster.rules.resources == ("health", "armor")
    assert tuple(levels(roster, actor).values()) == spawn
    assert roster.maximum(actor, "health") == most_health
    assert roster.hit(roster.spawn(team=1), actor, 8).dealt == from_ally
    roster.kill(actor)
    returns = [tick for tick, back in enumerate(run(roster, 200), 1) if back]
    assert returns == ([countdown] if countdown else [])


def test_quake3_loses_a_point_a_second_above_100():
    roster, actor = game("quake3")
    roster.refill(actor, "armor", 110, ceiling=200)
    for ticks, health, armor in [(19, 125, 110), (1, 124, 109), (200, 114, 100), (400, 100, 100)]:
        run(roster, ticks)
        assert levels(roster, actor) == {"health": health, "armor": armor}


def test_doom_bonuses_reach_200_and_stay():
    roster, actor = game("doom")
    assert roster.refill(actor, "health", 25) == 0
    assert roster.refill(actor, "health", 150, ceiling=200) == 100
    run(roster, 100)
    assert roster.level(actor, "health") == 200


def test_teeworlds_armour_stops_at_ten():
    roster, actor = game("teeworlds")
    assert roster.refill(actor, "armor", 99) == 10


def test_the_shield_takes_everything_and_recharges_after_its_delay():
    roster, actor = game("shields")
    run(roster, 60)
    assert roster.hit(WORLD, actor, 80).dealt == 78
    run(roster, 179)
    assert levels(roster, actor) == {"health": 92, "lives": 3, "shield": 0, "stamina": 100}
    run(roster, 3)
    assert roster.level(actor, "shield") == 2
    assert roster.hit(WORLD, actor, 10, "falling").absorbed == 0

"""The steps of a hit, in order."""

import copy
import pickle

import numpy as np
import pytest
from roster.support.games import ARMOR, duel, levels, unchanged
from roster.support.pair import fields

from tiptap_actors import COMPILED, WORLD, Roster, Rules

DAMAGE = "[damage.default]\n"
RELATIONS = DAMAGE + "enemy.scale = 2\nally.scale = 3\nself.scale = 4"
NOTHING = (0, 0, 0, False)


def test_a_hit_reports_its_parts():
    roster, a, b = duel(ARMOR + DAMAGE + 'absorb = [{ resource = "armor" }]\nflat = 5')
    hit = roster.hit(a, b, 200)
    assert repr(hit) == "Hit(dealt=150, absorbed=50, overkill=45, killed=True)"
    assert pickle.loads(pickle.dumps(hit)) == copy.copy(hit) == hit != roster.hit(a, b, 200)


def test_a_hit_is_true_when_it_dealt_anything():
    roster, a, b = duel(DAMAGE + "flat = 5")
    assert [bool(roster.hit(a, b, amount)) for amount in (4, 5, 6)] == [False, False, True]


def test_an_amount_of_zero_does_nothing_despite_a_minimum():
    roster, a, b = duel(DAMAGE + "enemy.min = 5")
    with unchanged(roster):
        assert fields(roster.hit(a, b, 0)) == NOTHING


def test_protection_stops_hits_and_nothing_else():
    roster, a, b = duel()
    roster.protect(b, 5)
    with unchanged(roster):
        assert fields(roster.hit(a, b, 500)) == fields(roster.hit(b, b, 500)) == NOTHING
    assert roster.drain(b, "health", 10) == 10
    assert roster.hit(b, a, 10).dealt == 10
    assert roster.protection(b) == 5


@pytest.mark.parametrize(
    ("teams", "dealt"), [((1, 2), 2), ((1, 1), 3), ((0, 0), 2), ((0, 1), 2), ((255, 255), 3)]
)
def test_the_relation_comes_from_ids_then_teams(teams, dealt):
    roster, a, b = duel(RELATIONS, teams)
    assert [roster.hit(source, b, 1).dealt for source in (a, b, WORLD)] == [dealt, 4, 2]


def test_by_default_only_allies_are_blocked():
    roster, a, b = duel(teams=(1, 1))
    assert [roster.hit(source, b, 7).dealt for source in (a, b, WORLD)] == [0, 7, 7]


def test_a_source_that_is_down_keeps_its_team_and_a_stale_one_has_none():
    roster, a, b = duel(RELATIONS, (1, 1), capacity=2)
    roster.kill(a)
    assert roster.hit(a, b, 1).dealt == 3
    roster.despawn(a)
    tenant = roster.spawn(team=1)
    assert [roster.hit(a, b, 1).dealt, roster.hit(a, tenant, 1).dealt] == [2, 2]


def test_source_team_stands_in_for_the_team_but_not_for_self():
    roster, a, b = duel(RELATIONS, (1, 1))
    cases = (a, 0), (a, 2), (WORLD, 1), (b, 2)
    assert [roster.hit(s, b, 1, source_team=team).dealt for s, team in cases] == [2, 2, 3, 4]


def test_the_targets_kind_decides():
    roster, a, b = duel('[damage.fire]\n[kinds.troll]\ndamage.fire.enemy.scale = "150%"')
    roster.set_kind(b, "troll")
    assert [roster.hit(a, b, 10, kind).dealt for kind in ("default", "fire", 1)] == [10, 15, 15]
    assert roster.hit(b, a, 10, "fire").dealt == 10


@pytest.mark.parametrize(
    ("relation", "amount", "dealt"),
    [
        ('scale = "1/3"', 5, 1),
        ('scale = "1/3", round = "up"', 4, 2),
        ('scale = "1/3", round = "up"', 3, 1),
        ("scale = 0.29", 100, 29),  # floats make this 28
        ("scale = 0, min = 3", 50, 3),
    ],
)
def test_scale_then_round_then_minimum(relation, amount, dealt):
    roster, a, b = duel(f"{DAMAGE}enemy = {{ {relation} }}")
    assert roster.hit(a, b, amount).dealt == dealt


@pytest.mark.parametrize("rounding", ["down", "up"])
@pytest.mark.parametrize(
    ("top", "bottom"), [(1, 65535), (65534, 65535), (65535, 65534), (40503, 65521), (65535, 1)]
)
def test_awkward_ratios_are_exact_for_every_amount(top, bottom, rounding):
    ratio = {"round": rounding}
    amounts = np.arange(65535, 0, -1 if COMPILED else -257)
    exact = (amounts * top + (bottom - 1) * (rounding == "up")) // bottom
    full = {"max": 65535}
    damage = {"default": {"enemy": ratio | {"scale": f"{top}/{bottom}"}}}
    if top <= bottom:
        layer = ratio | {"resource": "armor", "share": f"{top}/{bottom}"}
        damage["shared"] = {"enemy": {"scale": 1}, "absorb": [layer]}
    rules = Rules.from_dict({"resources": {"health": full, "armor": full}, "damage": damage})
    for name in damage:
        roster = Roster(rules, len(amounts))
        hits = roster.batch.hit(WORLD, roster.batch.spawn(len(amounts)), amounts, name)
        assert np.array_equal(
            hits.absorbed if name == "shared" else hits.dealt, exact.clip(0, 65535)
        )


def test_each_layer_works_on_what_the_one_before_let_through():
    layers = '[{ resource = "shield", share = "1/2" }, { resource = "armor", share = "1/2" }]'
    roster, a, b = duel(f"{ARMOR}[resources.shield]\nmax = 25\n{DAMAGE}absorb = {layers}")
    assert fields(roster.hit(a, b, 40)) == (40, 30, 0, False)
    assert levels(roster, b) == {"health": 90, "armor": 40, "shield": 5}
    assert fields(roster.hit(a, b, 40)) == (40, 22, 0, False)
    assert levels(roster, b) == {"health": 72, "armor": 23, "shield": 0}


@pytest.mark.parametrize(("amount", "absorbed"), [(2, 2), (3, 3), (4, 1), (10, 7)])
def test_leak_applies_only_to_hits_above_it(amount, absorbed):
    roster, a, b = duel(ARMOR + DAMAGE + 'absorb = [{ resource = "armor", leak = 3 }]')
    assert fields(roster.hit(a, b, amount)) == (amount, absorbed, 0, False)


def test_flat_comes_after_the_layers_and_is_no_part_of_dealt():
    roster, a, b = duel(ARMOR + DAMAGE + 'absorb = [{ resource = "armor" }]\nflat = 10')
    assert fields(roster.hit(a, b, 45)) == (45, 45, 0, False)
    assert fields(roster.hit(a, b, 8)) == (5, 5, 0, False)
    assert fields(roster.hit(a, b, 13)) == (3, 0, 0, False)


@pytest.mark.parametrize(("amount", "after_a_tick"), [(2, 11), (3, 10)])
def test_only_a_hit_that_deals_something_restarts_regen_delays(amount, after_a_tick):
    regen = "spawn = 10\nregen = { amount = 1, delay_ticks = 5 }\n"
    roster, a, b = duel(ARMOR + regen + DAMAGE + "flat = 2")
    roster.hit(a, b, amount)
    roster.tick()
    assert roster.level(b, "armor") == after_a_tick

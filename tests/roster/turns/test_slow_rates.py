"""Rates over any time, and the wider carries that the slowest need."""

import pytest
from roster.support.games import refused, run
from roster.support.saved import Saved

from tiptap_actors import Roster, Rules, RulesError, SnapshotError


def rules_with_rate(rate, bits=16):
    top = f"ticks_per_second = 20\nbits = {bits}\n"
    return Rules.loads(f'{top}resources.health = {{ max = 100, spawn = 1, regen.rate = "{rate}" }}')


@pytest.mark.parametrize(
    ("rate", "bits", "a_tick"),
    [
        ("3/5s", 16, "3/100"),
        ("3 / 5 s", 16, "3/100"),
        ("1.5/2.5s", 16, "3/100"),
        ("1/500ms", 16, "1/10"),
        ("1/10min", 16, "1/12000"),
        ("1/h", 32, "1/72000"),
        ("1/365d", 32, "1/630720000"),
    ],
)
def test_a_rate_may_be_for_any_time(rate, bits, a_tick):
    rules = rules_with_rate(rate, bits)
    assert rules.resolved()["resources"]["health"]["regen"]["rate"] == a_tick
    assert Rules.from_dict(rules.resolved()) == rules


@pytest.mark.parametrize(
    ("rate", "bits", "message"),
    [
        ("1/h", 16, "1/72000 of a point a tick.*put bits = 32 above the first table$"),
        ("1/9999d", 32, "at most 2147483647$"),
        ("1/0s", 16, '"3/5s"'),
        ("1/2,5s", 16, "as in '1/2.5s'"),
    ],
)
def test_a_rate_that_cannot_be_kept_is_refused(rate, bits, message):
    with pytest.raises(RulesError, match=message):
        rules_with_rate(rate, bits)


def test_a_point_an_hour_comes_on_the_hour():
    roster = Roster(rules_with_rate("1/h", 32), 1)
    actor = roster.spawn()
    saved = Saved.parse(roster.snapshot())
    saved.combat["regen_carries"]["health"] = [71_997]
    roster.restore(saved.to_bytes())
    run(roster, 2)
    assert roster.level(actor, "health") == 1
    roster.tick()
    assert roster.level(actor, "health") == 2


@pytest.mark.parametrize(("rate", "version"), [("1/65535", 3), ("1/65536", 4)])
def test_only_rules_that_need_wider_carries_get_them(rate, version):
    assert Saved.parse(Roster(rules_with_rate(rate, 32), 1).snapshot()).version() == version


@pytest.mark.parametrize("carry", [-1, 72_000])
def test_an_impossible_carry_is_refused(carry):
    roster = Roster(rules_with_rate("1/h", 32), 1)
    roster.spawn()
    saved = Saved.parse(roster.snapshot())
    saved.combat["regen_carries"]["health"] = [carry]
    with refused(roster, SnapshotError, "row 0 of the snapshot carries"):
        roster.restore(saved.to_bytes())

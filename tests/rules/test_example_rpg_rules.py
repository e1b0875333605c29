"""The example rule file `rpg` does what its comments say."""

import pytest

from tiptap_actors import Roster, Rules
from tiptap_actors.examples import RULE_FILES

HEROES, GUARD, MONSTERS = 1, 2, 3


@pytest.fixture
def roster():
    return Roster(Rules.load(RULE_FILES["rpg"]), capacity=4)


def wait(roster, seconds):
    return [pulse for _ in range(seconds * 60) for pulse in roster.tick().pulses]


def test_poison_stacks_and_a_burn_gets_the_kill(roster):
    hero, guard, orc = map(roster.spawn, (HEROES, GUARD, MONSTERS))
    assert roster.apply(hero, orc, "poison", stacks=2)
    assert not roster.apply(hero, roster.spawn(MONSTERS, "undead"), "poison")
    assert [pulse.amount for pulse in wait(roster, 3)] == [8] * 6
    roster.apply(guard, orc, "burn", amount=20)
    assert [pulse.source for pulse in wait(roster, 1) if pulse.killed] == [guard]
    assert roster.attackers(orc) == [guard, hero]


def test_rage_adds_half_and_health_keeps_its_share(roster):
    hero, orc, boss = roster.spawn(HEROES), roster.spawn(MONSTERS), roster.spawn(MONSTERS, "boss")
    roster.apply(hero, hero, "rage")
    assert roster.hit(hero, boss, 160_000).dealt == 120_000
    roster.hit(orc, hero, 30)
    wait(roster, 10)
    assert (roster.level(hero, "health"), roster.level(boss, "health")) == (80, 380_000)


def test_a_dodge_stops_all_but_poison_and_a_barrier_expires(roster):
    hero, guard, orc = map(roster.spawn, (HEROES, GUARD, MONSTERS))
    roster.apply(hero, hero, "dodge")
    assert not roster.hit(orc, hero, 50) and not roster.apply(orc, hero, "stun")
    assert roster.hit(orc, hero, 5, "poison").dealt == 5
    roster.apply(guard, guard, "barrier", amount=80)
    assert roster.hit(orc, guard, 50).absorbed == 50
    wait(roster, 5)
    assert roster.level(guard, "barrier") == 0


def test_cooldowns_charges_armour_and_allies(roster):
    hero, guard, orc = map(roster.spawn, (HEROES, GUARD, MONSTERS))
    assert [roster.apply(hero, hero, "fireball_cooldown") for _ in range(2)] == [True, False]
    assert [roster.spend(hero, "dashes", 1) for _ in range(3)] == [True, True, False]
    roster.set_stat(guard, "armor", 300)
    assert (roster.hit(hero, guard, 100).dealt, roster.hit(orc, guard, 100).dealt) == (0, 25)
    roster.apply(orc, guard, "sunder", stacks=5)
    wait(roster, 4)
    assert (roster.level(hero, "dashes"), roster.stat(guard, "armor")) == (1, 200)

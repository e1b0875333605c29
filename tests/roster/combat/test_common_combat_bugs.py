"""Bugs that released games have had in their poison, buffs, armour and cooldowns."""

import pytest
from roster.support.games import duel, run

from tiptap_actors import WORLD

POISON = "[effects.poison]\nticks = 600\npulse = { every_ticks = 1, hit = 30 }\n"


def test_poison_does_not_go_on_after_a_respawn():
    roster, a, b = duel(POISON + "[respawn]\nticks = 3")
    roster.apply(a, b, "poison")
    assert run(roster, 7)[-1] == [b]
    assert (roster.level(b, "health"), roster.effects(b)) == (100, ())
    run(roster, 20)
    assert roster.level(b, "health") == 100


def test_a_new_monster_inherits_nothing_from_the_last_in_its_row():
    roster, a, b = duel(POISON + "keep = true\n[attackers]\ncount = 2\nticks = 99", capacity=2)
    roster.apply(a, b, "poison")
    roster.tick()
    roster.despawn(b)
    new = roster.spawn(2)
    assert (roster.row(new), roster.effects(new), roster.attackers(new)) == (1, (), [])
    assert (roster.tick().pulses, roster.level(new, "health")) == ([], 100)


def test_health_does_not_stay_above_the_maximum_when_a_buff_ends():
    buff = "[effects.buff]\nticks = 5\nmax.health = 500\nfill = true\n"
    roster, a, _ = duel(buff + "[kinds.knight]\nresources.health.max = 1000")
    knight = roster.spawn(2, "knight")
    roster.apply(knight, knight, "buff")
    assert (roster.level(knight, "health"), roster.maximum(knight, "health")) == (1500, 1500)
    run(roster, 5)
    roster.hit(a, knight, 600)
    assert roster.level(knight, "health") == 400


def test_multipliers_are_not_rounded_one_by_one():
    roster, a, b = duel('[effects.x]\nticks = 9\ndealt = "3/2"\ntaken = "2/3"')
    roster.batch.apply(WORLD, [a, b], "x")
    assert roster.hit(a, b, 5).dealt == 5


def test_armour_does_not_cancel_weak_hits_altogether():
    roster, a, b = duel("[damage.default]\nflat = { amount = 5, leak = 1 }")
    assert [roster.hit(a, b, amount).dealt for amount in (0, 1, 3, 6, 7)] == [0, 1, 1, 1, 2]


def test_i_frames_do_not_let_a_player_stand_in_lava():
    roster, a, _ = duel(
        "[respawn]\nprotection_ticks = 60\n[damage.lava]\nignores_protection = true"
    )
    assert not roster.hit(WORLD, a, 500)
    assert roster.hit(WORLD, a, 500, "lava").killed
    assert (roster.protection(a), roster.countdown(a)) == (0, 0)


def test_dying_does_not_reset_a_cooldown():
    roster, a, _ = duel('[effects.cooldown]\nticks = 600\nagain = "ignore"\nkeep = true')
    roster.apply(a, a, "cooldown")
    run(roster, 60)
    roster.kill(a)
    assert roster.remaining(a, "cooldown") == 540
    run(roster, 40)
    roster.revive(a)
    assert (roster.remaining(a, "cooldown"), roster.apply(a, a, "cooldown")) == (500, False)


@pytest.mark.parametrize("begins_at", [0, 1, 299])
def test_a_cooldown_lasts_its_length_whenever_it_begins(begins_at):
    roster, a, _ = duel('[effects.cooldown]\nticks = 300\nagain = "ignore"')
    run(roster, begins_at)
    casts = [tick for tick in range(601) if (roster.apply(a, a, "cooldown"), roster.tick())[0]]
    assert casts == [0, 300, 600]


def test_a_huge_hit_neither_wraps_round_nor_raises():
    roster, a, b = duel("spawn = 30000")
    assert roster.hit(a, b, 90_000).killed
    assert roster.batch.hit(b, a, [65536]).killed.tolist() == [True]

"""Who is remembered as an attacker, and who counts as an ally."""

import pytest
from roster.support.games import duel, refused, run, unchanged
from roster.support.saved import Saved

from tiptap_actors import WORLD, SnapshotError

ATTACKERS = "[attackers]\ncount = 2\nticks = 5\n"


def test_the_latest_attackers_come_first_and_once():
    roster, a, victim = duel(ATTACKERS)
    b, c = roster.spawn(), roster.spawn()
    lists = [roster.hit(each, victim, 1) and roster.attackers(victim) for each in (a, b, a, a, c)]
    assert lists == [[a], [b, a], [a, b], [a, b], [c, a]]


def test_only_an_enemy_that_took_something_is_an_attacker():
    roster, ally, victim = duel(ATTACKERS + "[damage.default]\nally = {}\nflat = 3", teams=(1, 1))
    hits = roster.batch.hit([WORLD, victim, ally, roster.spawn(2)], victim, [9, 9, 9, 3])
    assert (hits.dealt.tolist(), roster.attackers(victim)) == ([6, 6, 6, 0], [])


def test_an_attacker_is_forgotten_in_the_nth_tick_after_its_last_hit():
    roster, a, victim = duel(ATTACKERS)
    roster.hit(a, victim, 1)
    run(roster, 3)
    roster.hit(a, victim, 1)
    assert [roster.tick() or roster.attackers(victim) for _ in range(5)] == [[a]] * 4 + [[]]


def test_a_push_into_lava_is_credited_until_the_return():
    roster, pusher, victim = duel(ATTACKERS)
    roster.hit(pusher, victim, 1)
    assert roster.hit(WORLD, victim, 500).killed
    run(roster, 20)
    assert roster.attackers(victim) == [pusher]
    roster.revive(victim)
    assert roster.attackers(victim) == []


def test_a_pulse_that_drains_credits_a_source_that_has_left():
    roster, a, b = duel(
        ATTACKERS + "[effects.x]\nticks = 1\npulse = { every_ticks = 1, drain = 1 }"
    )
    roster.apply(a, b, "x")
    roster.despawn(a)
    roster.tick()
    assert (roster.attackers(b), roster.attackers(a)) == ([a], [])


@pytest.mark.parametrize(
    ("rows", "ticks", "problem"),
    [
        ((1, 0), (5, 4), "is its own attacker"),
        ((0, 0), (5, 4), "has an attacker twice"),
        ((0, 2), (4, 5), "out of order"),
        ((0, 2), (6, 5), "remembered longer"),
    ],
)
def test_a_snapshot_with_attackers_that_play_cannot_give_is_refused(rows, ticks, problem):
    roster, _, _ = duel(ATTACKERS)
    saved = Saved.parse(roster.snapshot())
    for place in range(2):
        saved.combat["attackers"][place][1] = 1 << 24 | rows[place]
        saved.combat["attacker_ticks"][place][1] = ticks[place]
    with refused(roster, SnapshotError, f"row 1 of the snapshot .*{problem}"):
        roster.restore(saved.to_bytes())


def test_an_alliance_is_mutual_and_not_transitive():
    roster, a, b = duel("[teams]\nallied = [[1, 2], [3, 2]]")
    c = roster.spawn(3)
    relations = roster.batch.relation([a, b, b, a, a], [b, a, c, c, a])
    assert relations.tolist() == ["ally", "ally", "ally", "enemy", "self"]
    assert roster.batch.hit([b, c], a, 5).dealt.tolist() == [0, 5]


def test_alliances_change_in_play_and_roll_back():
    roster, a, b = duel("[teams]", teams=(1, 255))
    before = roster.snapshot()
    with unchanged(roster):
        changes = [roster.set_allied(1, 255, allied) for allied in (False, True, True, False)]
    assert changes == [False, True, False, True]
    roster.set_allied(255, 1)
    assert roster.relation(a, b) == "ally"
    roster.restore(before)
    assert roster.relation(a, b) == "enemy"


def test_relation_needs_no_table_and_takes_a_remembered_team():
    roster, a, b = duel(teams=(1, 1))
    assert (roster.relation(a, b), roster.relation(a, b, source_team=2)) == ("ally", "enemy")
    roster.despawn(a)
    assert (roster.relation(a, b), roster.relation(a, b, source_team=1)) == ("enemy", "ally")
    assert roster.relation(roster.spawn(), roster.spawn()) == "enemy"

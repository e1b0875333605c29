"""Bugs that released games have had. Those of checksums are in `test_determinism`."""

from roster.support.games import duel, run, unchanged

from tiptap_actors import WORLD


def test_two_hits_in_one_tick_pay_one_kill():
    roster, a, b = duel()
    assert [roster.hit(a, b, 100).killed for _ in range(2)] == [True, False]
    assert roster.batch.hit(b, a, [99, 1, 100]).killed.tolist() == [False, True, False]


def test_overkill_is_not_counted_as_damage():
    roster, a, b = duel()
    roster.set_level(b, "health", 3)
    hit = roster.hit(a, b, 500)
    assert (hit.dealt, hit.overkill) == (3, 497)


def test_boosted_health_does_not_wrap_round():
    kind = "[kinds.giant]\nresources.health = { max = 65535, regen.amount = 40000 }"
    roster, a, b = duel(kind)
    for actor in (a, b):
        roster.set_level(actor, "health", 32000)
    assert roster.refill(a, "health", 65535, ceiling=65535) == 33535
    roster.set_kind(b, "giant")
    run(roster, 2)
    assert roster.batch.level([a, b], "health").tolist() == [65535, 65535]


def test_a_scaled_hit_does_not_wrap_round():
    roster, a, b = duel("spawn = 32000\n[damage.default]\nenemy.scale = 4")
    hit = roster.hit(a, b, 16384)
    assert (hit.dealt, hit.overkill, hit.killed) == (32000, 33535, True)


def test_an_area_heal_does_not_stand_the_fallen_up():
    roster, hurt, fallen = duel()
    roster.drain(hurt, "health", 30)
    roster.kill(fallen)
    assert roster.batch.refill([hurt, fallen], "health", 50).tolist() == [30, 0]
    assert roster.revive(fallen) is True


def test_shooting_a_corpse_leaves_its_countdown():
    roster, a, b = duel("[respawn]\nticks = 3")
    roster.hit(a, b, 100)
    run(roster, 2)
    with unchanged(roster):
        roster.hit(a, b, 100)
    assert roster.tick() == [b]


def test_joining_a_team_gives_no_immunity_to_ones_own_explosives():
    roster, a, _ = duel(teams=(0, 0))
    roster.set_team(a, 1)
    assert roster.hit(a, a, 40).dealt == 40


def test_changing_sides_in_mid_flight_does_not_hurt_former_allies():
    roster, shooter, ally = duel(teams=(1, 1))
    team_when_fired = roster.team(shooter)
    roster.set_team(shooter, 2)
    assert not roster.hit(shooter, ally, 40, source_team=team_when_fired)
    assert roster.hit(shooter, ally, 40)


def test_blocked_friendly_fire_leaves_the_regen_delay():
    roster, a, b = duel("regen = { amount = 1, delay_ticks = 3 }", teams=(1, 1))
    roster.hit(WORLD, b, 10)
    run(roster, 2)
    with unchanged(roster):
        roster.hit(a, b, 10)
    roster.tick()
    assert roster.level(b, "health") == 91


def test_a_mispredicted_spawn_does_not_change_later_ids():
    (peer, a, _), (predictor, _, _) = duel(), duel()
    peer.despawn(a)
    predictor.despawn(a)
    confirmed = predictor.snapshot()
    predictor.despawn(predictor.spawn())
    predictor.restore(confirmed)
    assert predictor.batch.spawn(3).tolist() == peer.batch.spawn(3).tolist()

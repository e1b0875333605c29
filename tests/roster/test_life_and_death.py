"""Levels, dying, coming back, protection and the tick."""

import pytest
from roster.support.games import ARMOR, duel, levels, refused, run, unchanged

from tiptap_actors import WORLD, Roster, Rules

LIVES = "[resources.lives]\nmax = 3\nkeep = true\n"
RESPAWN = "[respawn]\nticks = 3\n"


def history(roster, actor, ticks, resource="health"):
    return [(roster.tick(), roster.level(actor, resource))[1] for _ in range(ticks)]


def test_drain_refill_and_spend_report_what_happened():
    roster, actor, _ = duel(ARMOR)
    assert [roster.spend(actor, "armor", 30), roster.spend(actor, "armor", 21)] == [True, False]
    assert roster.drain(actor, "armor", 99) == 20
    assert roster.refill(actor, "armor", 99) == 50
    assert roster.refill(actor, "armor", 99, ceiling=60) == 10
    assert [roster.refill(actor, "armor", 9), roster.refill(actor, "armor", 9, 0)] == [0, 0]
    assert roster.set_level(actor, 1, 999) is True
    assert levels(roster, actor) == {"health": 100, "armor": 999}


@pytest.mark.parametrize(
    "die",
    [
        lambda roster, actor: roster.unprotect(actor) and roster.hit(WORLD, actor, 100).killed,
        lambda roster, actor: roster.drain(actor, "health", 500) == 100,
        lambda roster, actor: roster.spend(actor, "health", 100),
        lambda roster, actor: roster.set_level(actor, "health", 0),
        lambda roster, actor: roster.kill(actor),
    ],
    ids=["hit", "drain", "spend", "set_level", "kill"],
)
def test_whatever_empties_life_is_one_death(die):
    roster, actor, _ = duel(RESPAWN + "protection_ticks = 9")
    assert die(roster, actor) is True
    assert (roster.is_alive(actor), roster.protection(actor), roster.countdown(actor)) == (0, 0, 3)
    assert roster.tick() == []
    with unchanged(roster):
        assert die(roster, actor) is False
    assert run(roster, 3) == [[], [actor], []]


def test_life_is_the_resource_that_the_rules_name():
    roster = Roster(Rules.loads(f'life = "armor"\n{ARMOR}[resources.health]\nmax = 5'), 1)
    actor = roster.spawn()
    roster.drain(actor, "health", 5)
    assert roster.is_alive(actor)
    assert roster.hit(WORLD, actor, 50).killed


def test_levels_freeze_while_down_unless_kept():
    roster, actor, _ = duel(ARMOR + LIVES)
    roster.drain(actor, "armor", 20)
    roster.kill(actor)
    with unchanged(roster):
        for name in ("health", "armor"):
            assert (roster.drain(actor, name, 1), roster.refill(actor, name, 1)) == (0, 0)
            assert (roster.spend(actor, name, 0), roster.set_level(actor, name, 1)) == (
                False,
                False,
            )
    assert roster.set_level(actor, "lives", 2) and roster.spend(actor, "lives", 1)
    assert (roster.refill(actor, "lives", 9), roster.drain(actor, "lives", 1)) == (2, 1)
    assert levels(roster, actor) == {"health": 0, "armor": 30, "lives": 2}
    roster.revive(actor)
    assert levels(roster, actor) == {"health": 100, "armor": 50, "lives": 2}


def test_coming_back_uses_spawn_or_else_the_actors_own_maximum():
    roster, actor, other = duel(f"per_actor_max = true\n{ARMOR}spawn = 50\nper_actor_max = true")
    roster.kill(actor)
    assert roster.set_maximum(actor, "health", 140) and roster.set_maximum(actor, "armor", 80)
    assert levels(roster, actor) == {"health": 0, "armor": 50}
    roster.revive(actor)
    assert levels(roster, actor) == {"health": 140, "armor": 50}
    assert roster.refill(actor, "armor", 99) == 30
    assert roster.maximum(other, "health") == 100


def test_coming_back_clears_regen_delays():
    roster, actor, _ = duel("spawn = 50\nregen = { amount = 1, delay_ticks = 99 }")
    roster.hit(WORLD, actor, 50)
    roster.revive(actor)
    assert history(roster, actor, 1) == [51]


def test_an_own_maximum_outlasts_death_and_a_change_of_kind():
    roster, own, plain = duel("per_actor_max = true\n[kinds.tank]\nresources.health.max = 300")
    roster.set_maximum(own, "health", 40)
    assert roster.level(own, "health") == 40
    for actor in (own, plain):
        roster.kill(actor)
        assert roster.set_kind(actor, "tank") and roster.set_team(actor, 9)
        roster.revive(actor)
    assert [roster.maximum(own, 0), roster.level(own, 0), roster.team(own)] == [40, 40, 9]
    assert [roster.maximum(plain, 0), roster.level(plain, 0)] == [300, 300]


def test_set_maximum_needs_per_actor_max():
    roster, actor, _ = duel()
    with refused(roster, ValueError, "resource is 'health'; .* per_actor_max = true"):
        roster.set_maximum(actor, "health", 5)


def test_set_kind_leaves_levels_and_timers():
    kind = "[kinds.tank]\nresources.health.max = 5\nrespawn = { ticks = 1, protection_ticks = 0 }"
    roster, up, down = duel(f"{RESPAWN}protection_ticks = 9\n{kind}")
    roster.kill(down)
    assert roster.set_kind(up, "tank") and roster.set_kind(down, 1)
    assert (roster.level(up, 0), roster.protection(up), roster.countdown(down)) == (100, 9, 3)
    assert roster.kind(down) == "tank"


def test_manual_respawn_waits_for_the_game():
    roster, actor, _ = duel()
    assert roster.begin_respawn(actor, 2) is False
    roster.kill(actor)
    assert (run(roster, 3), roster.countdown(actor)) == ([[]] * 3, 0)
    assert [roster.begin_respawn(actor, 2), roster.begin_respawn(actor, 9)] == [True, False]
    assert run(roster, 2) == [[], [actor]]


def test_a_countdown_of_zero_acts_as_one():
    for text in ("[respawn]\nticks = 0", ""):
        roster, actor, _ = duel(text)
        roster.kill(actor)
        roster.begin_respawn(actor, 0)
        assert (roster.countdown(actor), roster.tick()) == (1, [actor])


def test_revive_works_only_while_down_and_clears_the_countdown():
    roster, actor, _ = duel(RESPAWN)
    assert roster.revive(actor) is False
    roster.kill(actor)
    assert roster.revive(actor) is True
    assert (roster.countdown(actor), roster.protection(actor), run(roster, 4)) == (0, 0, [[]] * 4)


@pytest.mark.parametrize("arrival", ["spawn", "revive", "countdown"])
def test_protection_follows_every_arrival_and_ends_in_the_nth_later_tick(arrival):
    roster, actor, _ = duel(RESPAWN + "protection_ticks = 2")
    if arrival != "spawn":
        roster.kill(actor)
        roster.revive(actor) if arrival == "revive" else run(roster, 3)
    for left in (2, 1):
        assert (roster.protection(actor), roster.countdown(actor)) == (left, 0)
        assert not roster.hit(WORLD, actor, 1)
        assert roster.tick() == []
    assert roster.hit(WORLD, actor, 1)


def test_protect_only_lengthens_and_only_for_the_living():
    roster, actor, down = duel(RESPAWN)
    assert [roster.protect(actor, n) for n in (0, 5, 5, 4, 6)] == [False, True, False, False, True]
    assert [roster.unprotect(actor), roster.unprotect(actor)] == [True, False]
    roster.kill(down)
    with unchanged(roster):
        assert (roster.protect(down, 9), roster.unprotect(down)) == (False, False)


def test_tick_lists_returns_in_row_order():
    roster, first, second = duel(RESPAWN, capacity=2)
    roster.despawn(first)
    newer = roster.spawn()
    roster.kill(second)
    roster.kill(newer)
    assert (run(roster, 3)[-1], roster.elapsed) == ([newer, second], 3)


def test_regen_and_decay_run_on_multiples_of_elapsed_and_stop_at_max():
    text = "regen = { amount = 4, every_ticks = 2 }\ndecay = { amount = 4, every_ticks = 3 }"
    roster, actor, _ = duel(text)
    roster.tick()
    roster.set_level(actor, 0, 94)
    assert history(roster, actor, 4) == [98, 98, 100, 100]
    roster.set_level(actor, 0, 106)
    assert history(roster, actor, 7) == [102, 102, 102, 100, 100, 100, 100]


def test_regen_resumes_in_the_tick_that_ends_its_delay():
    roster, actor, _ = duel("regen = { amount = 1, delay_ticks = 3 }")
    roster.hit(WORLD, actor, 10)
    assert history(roster, actor, 4) == [90, 90, 91, 92]


def test_a_regen_delay_does_not_hold_up_decay():
    roster, actor, _ = duel(
        "spawn = 120\nregen = { amount = 1, delay_ticks = 9 }\ndecay.amount = 1"
    )
    roster.hit(WORLD, actor, 10)
    assert history(roster, actor, 2) == [109, 108]


@pytest.mark.parametrize(
    ("after", "call", "amount", "delayed"),
    [
        *[("hit", "hit", 1, True), ("hit", "drain", 1, False), ("hit", "spend", 1, False)],
        *[("use", "hit", 1, False), ("use", "drain", 1, True), ("use", "spend", 1, True)],
        *[("use", "drain", 0, False), ("use", "spend", 99, False), ("use", "set_level", 1, False)],
    ],
)
def test_what_restarts_a_regen_delay(after, call, amount, delayed):
    regen = f'regen = {{ amount = 1, delay_ticks = 5, delay_after = "{after}" }}'
    roster, actor, _ = duel(f"{ARMOR}spawn = 20\n{regen}")
    getattr(roster, call)(*((WORLD, actor) if call == "hit" else (actor, "armor")), amount)
    before = roster.level(actor, "armor")
    assert history(roster, actor, 1, "armor") == [before + (not delayed)]


@pytest.mark.parametrize("after", ["hit", "use"])
def test_a_restart_takes_the_new_kinds_delay_even_when_that_is_zero(after):
    regen = f'regen = {{ amount = 1, delay_ticks = 9, delay_after = "{after}" }}'
    roster, actor, _ = duel(f"{regen}\n[kinds.quick]\nresources.health.regen.delay_ticks = 0")
    for kind, level in (("default", 90), ("quick", 81)):
        roster.set_kind(actor, kind)
        roster.hit(WORLD, actor, 10) if after == "hit" else roster.drain(actor, "health", 10)
        assert history(roster, actor, 1) == [level]


def test_nothing_drifts_while_down_or_in_the_tick_of_return():
    roster, actor, _ = duel(f"spawn = 50\nregen.amount = 1\n{LIVES}decay.amount = 1\n{RESPAWN}")
    roster.set_level(actor, "lives", 9)
    roster.kill(actor)
    assert history(roster, actor, 4) == [0, 0, 50, 51]
    assert roster.level(actor, "lives") == 8

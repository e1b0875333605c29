"""How long an effect lasts, when it lands, and what it does to maximums."""

import pytest
from roster.support.games import ARMOR, duel, run, unchanged

from tiptap_actors import WORLD

FOREVER = 65535


def with_effect(text, more="", **options):
    """A duel with the effect "x", of 10 ticks."""
    return duel(f"{more}\n[effects.x]\nticks = 10\n{text}", **options)


def test_an_effect_of_n_ticks_ends_in_the_nth_tick():
    roster, a, b = with_effect("")
    assert roster.apply(a, b, "x") is True
    assert (roster.effects(a), roster.effects(b), roster.remaining(b, 0)) == ((), ("x",), 10)
    assert [ticked.ended for ticked in run(roster, 11)] == [[]] * 9 + [[(b, "x")], []]
    assert (roster.effects(b), roster.remaining(b, "x"), roster.stacks(b, "x")) == ((), 0, 0)


def test_an_effect_leaves_no_trace_once_it_has_gone():
    roster, a, b = with_effect("max_stacks = 3\npulse = { every_ticks = 4, hit = 1 }")
    with unchanged(roster):
        roster.apply(a, b, "x", amount=7)
        assert [roster.remove(b, "x") for _ in range(2)] == [True, False]


@pytest.mark.parametrize(
    ("again", "first", "second", "left"),
    [
        ("refresh", 9, 4, 8),
        ("refresh", 4, 9, 9),
        ("refresh", FOREVER, 4, FOREVER),
        ("extend", 9, 4, 12),
        ("extend", 40000, 40000, 65534),
        ("extend", 9, FOREVER, FOREVER),
        ("extend", FOREVER, 4, FOREVER),
        ("restart", 9, 4, 4),
        ("restart", FOREVER, 4, 4),
        ("ignore", 4, 9, 3),
    ],
)
def test_applying_again_a_tick_later(again, first, second, left):
    roster, a, b = with_effect(f'again = "{again}"')
    roster.apply(a, b, "x", ticks=first)
    roster.tick()
    assert roster.apply(a, b, "x", ticks=second) is (again != "ignore")
    assert roster.remaining(b, "x") == left


def test_stacks_stop_at_their_limit_and_multiply_only_pulses():
    roster, a, b = with_effect("max_stacks = 3\ntaken = 2\nmax.health = 10")
    assert roster.batch.apply(a, [b] * 5, "x").all()
    assert (roster.stacks(b, "x"), roster.maximum(b, 0), roster.hit(a, b, 5).dealt) == (3, 110, 10)


def test_the_target_must_be_alive_and_not_immune():
    roster, a, down = with_effect("keep = true", "[kinds.undead]\neffects.x = false")
    undead, gone = roster.spawn(kind="undead"), roster.spawn()
    roster.kill(down)
    roster.despawn(gone)
    with unchanged(roster):
        assert [roster.apply(a, each, "x") for each in (down, undead, gone, WORLD)] == [False] * 4
    assert (roster.effects(gone), roster.remove(gone, "x"), roster.stacks(gone, "x")) == ((), 0, 0)


def test_becoming_immune_leaves_what_is_running():
    roster, a, b = with_effect("", "[kinds.undead]\neffects.x = false")
    roster.apply(a, b, "x")
    roster.set_kind(b, "undead")
    assert roster.effects(b) == ("x",)


def test_an_effect_that_is_false_lands_on_nobody():
    roster, a, _ = duel("[effects]\nx = false\n[kinds.tank]")
    assert not roster.batch.apply(a, [a, roster.spawn(kind="tank")], "x").any()


@pytest.mark.parametrize("hostile", [False, True])
def test_a_hostile_effect_misses_whoever_a_hit_would(hostile):
    dodge = '[effects.dodge]\nticks = 9\ntaken = "blocked"'
    roster, a, ally = with_effect(
        f"hostile = {str(hostile).lower()}", dodge, teams=(1, 1), capacity=5
    )
    enemy, protected, dodging = roster.batch.spawn(3, team=2)
    roster.protect(protected, 5)
    roster.apply(dodging, dodging, "dodge")
    landed = roster.batch.apply(a, [a, enemy, ally, protected, dodging], "x")
    assert landed.tolist() == [True, True] + [not hostile] * 3


def test_a_cure_ends_an_effect_and_refuses_it_while_it_lasts():
    roster, a, b = with_effect("", '[effects.cure]\nticks = 2\ncures = ["x"]')
    roster.apply(a, b, "x")
    roster.apply(a, b, "cure")
    assert (roster.effects(b), roster.apply(a, b, "x")) == (("cure",), False)
    assert [ticked.ended for ticked in run(roster, 2)] == [[], [(b, "cure")]]
    assert roster.apply(a, b, "x")


@pytest.mark.parametrize(("level", "after"), [(150, 100), (120, 100), (90, 90), (400, 350)])
def test_a_level_loses_what_its_maximum_does_but_not_below_it(level, after):
    roster, a, _ = with_effect("max.health = 50")
    roster.apply(a, a, "x")
    assert (roster.level(a, "health"), roster.maximum(a, "health")) == (100, 150)
    roster.set_level(a, "health", level)
    run(roster, 10)
    assert (roster.level(a, "health"), roster.maximum(a, "health")) == (after, 100)


def test_a_maximum_is_held_in_range_and_cannot_kill():
    more = ARMOR + "[resources.mana]\nmax = 9"
    roster, a, _ = with_effect("max = { health = -500, armor = -500, mana = 65535 }", more)
    roster.apply(a, a, "x")
    assert [roster.maximum(a, number) for number in range(3)] == [1, 0, 65535]
    assert [roster.level(a, number) for number in range(3)] == [1, 0, 9]


def test_each_application_fills_up_to_the_maximum():
    roster, a, _ = with_effect("max.health = 50\nfill = true")
    roster.set_level(a, "health", 10)
    levels = [roster.apply(a, a, "x") and roster.level(a, "health") for _ in range(3)]
    assert levels == [60, 110, 150]


@pytest.mark.parametrize(("keep", "level"), [("true", 50), ("false", 80)])
def test_an_effect_that_ends_at_death_lowers_only_levels_that_are_not_frozen(keep, level):
    roster, a, _ = with_effect("max.armor = 30\nfill = true", f"{ARMOR}keep = {keep}")
    roster.apply(a, a, "x")
    roster.kill(a)
    assert (roster.effects(a), roster.level(a, "armor")) == ((), level)


def test_one_returns_at_the_maximum_that_a_kept_effect_gives():
    roster, a, _ = with_effect("max.health = 50\nkeep = true")
    roster.apply(a, a, "x")
    roster.kill(a)
    roster.revive(a)
    assert roster.level(a, "health") == 150


def test_an_own_maximum_takes_effects_and_can_be_given_up():
    roster, a, _ = with_effect("max.health = 50", "per_actor_max = true")
    roster.apply(a, a, "x")
    maximums = [roster.set_maximum(a, 0, own) and roster.maximum(a, 0) for own in (7, None)]
    assert maximums == [57, 150]


def test_each_of_64_effects_is_its_own():
    roster, a, b = duel("".join(f"[effects.e{n:02}]\nticks = {n + 1}\n" for n in range(64)))
    assert all(roster.apply(a, b, number) for number in range(64))
    assert roster.effects(b) == roster.rules.effects
    assert [ticked.ended for ticked in run(roster, 64)] == [[(b, n)] for n in roster.rules.effects]

"""When effects pulse, for how much and in whose name; and the rhythm of rates."""

import pytest
from roster.support.games import ARMOR, duel, run

POISON = "[effects.poison]\nticks = 6\nmax_stacks = 9\npulse = { every_ticks = 3, hit = 4 }\n"


def amounts(roster, ticks):
    return [sum(pulse.amount for pulse in ticked.pulses) for ticked in run(roster, ticks)]


@pytest.mark.parametrize("head_start", [0, 1, 2])
def test_the_rhythm_counts_from_the_beginning_and_includes_the_last_tick(head_start):
    roster, a, b = duel(POISON)
    run(roster, head_start)
    roster.apply(a, b, "poison")
    assert amounts(roster, 9) == [0, 0, 4, 0, 0, 4, 0, 0, 0]


@pytest.mark.parametrize(
    ("again", "expected"), [("refresh", [8, 0, 0]), ("extend", [8, 0, 0]), ("restart", [0, 0, 8])]
)
def test_only_restart_disturbs_the_rhythm(again, expected):
    roster, a, b = duel(POISON + f'again = "{again}"')
    roster.apply(a, b, "poison")
    run(roster, 2)
    roster.apply(a, b, "poison")
    assert amounts(roster, 3) == expected


def test_the_latest_application_gives_the_source_and_stacks_add_their_amounts():
    roster, a, b = duel(POISON)
    other = roster.spawn(3)
    roster.apply(a, b, "poison", amount=1)
    roster.apply(other, b, "poison", amount=60)
    ticked = run(roster, 3)[-1]
    assert isinstance(ticked, list) and ticked == []
    assert ticked.pulses == [("poison", other, b, 61, False)]
    assert ticked.pulses[0]._fields == ("effect", "source", "target", "amount", "killed")


def test_the_amount_times_the_stacks_stops_at_65535():
    roster, a, b = duel(POISON + '[damage.default]\nenemy.scale = "1/1000"')
    roster.batch.apply(a, [b] * 3, "poison", amount=40000)
    assert amounts(roster, 3) == [0, 0, 65]


@pytest.mark.parametrize("fate", ["kill", "despawn", "set_team"])
def test_a_pulse_is_from_the_source_as_it_was(fate):
    quad = "[effects.quad]\nticks = 99\ndealt = 3\nkeep = true\n"
    roster, a, b = duel(POISON + quad + "[damage.default]\nneeds_living_source = true")
    roster.apply(a, a, "quad")
    roster.apply(a, b, "poison")
    getattr(roster, fate)(a, *[2] * (fate == "set_team"))
    assert run(roster, 3)[-1].pulses == [("poison", a, b, 4, False)]


def test_pulses_go_by_effect_and_then_row_and_endings_follow():
    pulse = "ticks = 1\npulse = { every_ticks = 1, hit = 10 }\n"
    roster, a, b = duel(f'[effects.x]\n{pulse}taken = "1/2"\n[effects.y]\n{pulse}')
    for effect in "yx":
        roster.batch.apply(0, [b, a], effect)
    ticked, order = roster.tick(), [(a, "x"), (b, "x"), (a, "y"), (b, "y")]
    assert [(pulse.target, pulse.effect) for pulse in ticked.pulses] == ticked.ended == order
    assert [pulse.amount for pulse in ticked.pulses] == [5] * 4


def test_a_death_by_one_pulse_ends_the_next_unreported():
    pulse = "ticks = 1\npulse = { every_ticks = 1, drain = 500 }\n"
    roster, a, b = duel(f"[effects.x]\n{pulse}[effects.y]\n{pulse}")
    roster.apply(a, b, "x"), roster.apply(a, b, "y")
    ticked = roster.tick()
    assert (ticked.pulses, ticked.ended) == ([("x", a, b, 100, True)], [])


def test_a_pulse_that_changes_nothing_is_not_reported():
    mend = '[effects.x]\nticks = 9\npulse = { every_ticks = 1, refill = 4, resource = "armor" }'
    roster, a, _ = duel(f"{ARMOR}spawn = 44\n{mend}")
    roster.apply(a, a, "x")
    assert [[pulse.amount for pulse in ticked.pulses] for ticked in run(roster, 3)] == [
        [4],
        [2],
        [],
    ]


def levels_over(roster, actor, ticks):
    return [roster.tick() or roster.level(actor, "health") for _ in range(ticks)]


@pytest.mark.parametrize("head_start", [0, 7])
def test_after_k_ticks_a_rate_has_moved_the_floor_of_k_times_it(head_start):
    roster, a, b = duel('regen.rate = "19/800"\ndecay.rate = "7/3"')
    run(roster, head_start)
    roster.batch.set_level([a, b], "health", [1, 5000])
    for k in range(1, 900):
        roster.tick()
        assert (roster.level(a, 0), roster.level(b, 0)) == (1 + k * 19 // 800, 5000 - k * 7 // 3)


@pytest.mark.parametrize(
    ("calls", "first_step"),
    [
        ([("drain", 0, 1)], 1),
        ([("set_kind", "default")], 4),
        ([("kill",), ("revive",)], 4),
    ],
    ids=["goes on", "set_kind", "a return"],
)
def test_when_a_rates_count_starts_afresh(calls, first_step):
    roster, a, _ = duel('spawn = 50\nregen.rate = "1/4"')
    run(roster, 3)
    for name, *arguments in calls:
        getattr(roster, name)(a, *arguments)
    roster.set_level(a, "health", 20)
    assert levels_over(roster, a, first_step) == [20] * (first_step - 1) + [21]


def test_a_rates_count_waits_during_a_delay():
    roster, a, b = duel('spawn = 50\nregen = { rate = "1/4", delay_ticks = 3 }')
    run(roster, 3)
    roster.hit(b, a, 30)
    assert levels_over(roster, a, 3) == [20, 20, 21]


REACHING_THE_MAXIMUM = [
    (90, "refill", 0, 10),
    (90, "set_level", 0, 100),
    (90, "set_maximum", 0, 90),
    (90, "apply", "curse"),
    (110, "drain", 0, 10),
    (110, "spend", 0, 10),
    (110, "set_level", 0, 100),
    (110, "set_maximum", 0, 110),
    (110, "hit", 10),
    (110, "apply", "buff"),
]


@pytest.mark.parametrize("batch", [False, True], ids=["single", "batch"])
@pytest.mark.parametrize("case", REACHING_THE_MAXIMUM, ids=str)
def test_any_call_that_brings_level_and_maximum_together_restarts_the_count(case, batch):
    start, name, *arguments = case
    roster, a, b = duel(
        'per_actor_max = true\nregen.rate = "1/4"\ndecay.rate = "1/4"\n[effects]\n'
        "buff = { ticks = 99, max.health = 10 }\ncurse = { ticks = 99, max.health = -10 }"
    )
    roster.set_level(a, "health", start)
    run(roster, 3)
    actors = (b, a) if name in ("hit", "apply") else (a,)
    getattr(roster.batch if batch else roster, name)(*actors, *arguments)
    far, step = (20, 1) if start < 100 else (200, -1)
    roster.set_level(a, "health", far)
    assert levels_over(roster, a, 4) == [far, far, far, far + step]

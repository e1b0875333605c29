"""Cases that release 0.2.0 got wrong under its default settings."""

import pytest
from roster.support.games import duel, refused, rules_with, run

from tiptap_actors import WORLD, Instance, Roster, Rules

BURN = "[effects.burn]\nticks = 10\npulse = { every_ticks = 1, drain = 1 }\n"
FOREVER = 65535


@pytest.mark.parametrize(
    ("first", "second", "stays"),
    [
        ((10, 20), (1, 2), 0),
        ((10, 2), (1, 20), 1),
        ((10, 3), (1, 20), 0),
        ((FOREVER, 1), (60000, 60000), 0),
        ((60000, 60000), (FOREVER, 1), 1),
        ((FOREVER, 2), (FOREVER, 1), 0),
    ],
)
def test_of_two_burns_one_stays_whole(first, second, stays):
    roster, a, b = duel(BURN)
    roster.apply(a, b, "burn", *first)
    assert roster.apply(WORLD, b, "burn", *second) == bool(stays)
    ticks, amount = (first, second)[stays]
    assert roster.instances(b, "burn") == [Instance((a, WORLD)[stays], ticks, 1, amount)]


@pytest.mark.parametrize(
    ("keys", "amounts"),
    [
        ("max_stacks = 2", [20, 10, 5]),
        ('again = "extend"', [20, 10, 7]),
        ('again = "restart"', [20, 1, 1]),
    ],
)
def test_amounts_that_mix_become_their_mean(keys, amounts):
    roster, a, b = duel(BURN + keys)
    for given, expected in zip((20, 1, 1), amounts, strict=True):
        roster.apply(a, b, "burn", amount=given)
        assert roster.instances(b, "burn")[0].amount == expected


def test_a_buff_that_comes_and_goes_leaves_an_overheal():
    roster, a, _ = duel("[effects.buff]\nticks = 1\nmax.health = 50\nfill = true")
    roster.set_level(a, "health", 200)
    roster.apply(a, a, "buff")
    assert roster.level(a, "health") == 250
    roster.tick()
    assert roster.level(a, "health") == 200


def test_an_amount_must_have_a_use_and_a_use_must_have_an_amount():
    roster, a, b = duel('[effects]\nstun.ticks = 5\nshell = { ticks = 5, max.health = "amount" }')
    for apply in (roster.apply, roster.batch.apply):
        with refused(roster, ValueError, "amount is given, but 'stun'"):
            apply(a, b, "stun", amount=3)
        with refused(roster, ValueError, "amount is missing; 'shell'"):
            apply(a, b, "shell")
    with refused(roster, ValueError, "amount is missing; 'shell'"):
        roster.batch.apply(a, b, ["stun", "shell"], amount=[3, None])
    assert roster.batch.apply(a, b, ["stun", "shell"], amount=3).all()
    assert roster.maximum(b, "health") == 103


@pytest.mark.parametrize(
    ("pulse", "amounts", "first_pulse"), [("refill = 2", [2, 7], 2), ("hit = 1", [1, 1], 3)]
)
def test_a_running_effect_follows_a_patch(pulse, amounts, first_pulse):
    aura = '[effects.aura]\nticks = "forever"\npulse = { every_ticks = 3, refill = 20 }'
    roster, a, b = duel(aura)
    roster.batch.drain([a, b], "health", 50)
    roster.batch.apply(WORLD, [a, b], "aura", amount=[None, 7])
    roster.tick()
    patched = Roster(rules_with(aura.replace("refill = 20", pulse)), 4)
    patched.restore(roster.snapshot(), migrate=True)
    *before, due = run(patched, first_pulse)
    assert [each.amount for each in due.pulses] == amounts and not any(t.pulses for t in before)


@pytest.mark.parametrize(
    ("rate", "ticks", "expected"),
    [(10, 12000, 6000), (10, 5, 3), (1, 1, 1), (40, 32767, 65534), (10, FOREVER, FOREVER)],
)
def test_timers_keep_their_time_when_the_tick_rate_changes(rate, ticks, expected):
    text = "ticks_per_second = {}\nresources.health.max = 1\neffects.x.ticks = 1"
    roster, patched = (Roster(Rules.loads(text.format(each)), 1) for each in (20, rate))
    actor = roster.spawn()
    roster.apply(actor, actor, "x", ticks)
    patched.restore(roster.snapshot(), migrate=True)
    assert patched.remaining(actor, "x") == expected

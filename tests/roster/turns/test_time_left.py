"""Stacks that run out one at a time, and `set_remaining`."""

import pytest
from roster.support.games import duel, refused, run

from tiptap_actors import WORLD

RULES = """
[effects]
poison = { ticks = 1, max_stacks = 9, expires = "stack", pulse = { every_ticks = 1, hit = 1 } }
rot = { ticks = 3, max_stacks = 9, expires = "stack", pulse = { every_ticks = 2, hit = 1 } }
vigor = { ticks = 2, max_stacks = 9, expires = "stack", max.health = 10, max_per_stack = true, fill = true }
bleed = { ticks = 2, max_stacks = 9, expires = "stack", instances = 2 }
"""  # noqa: E501


def amounts(ticks):
    return [sum(pulse.amount for pulse in tick.pulses) for tick in ticks]


def test_five_stacks_deal_five_to_one_and_end_once():
    roster, source, target = duel(RULES)
    roster.apply(source, target, "poison", stacks=5)
    ticks = run(roster, 6)
    assert amounts(ticks) == [5, 4, 3, 2, 1, 0]
    assert [tick.ended for tick in ticks] == [[], [], [], [], [(target, "poison")], []]


def test_the_rules_own_ticks_start_again_and_pulses_keep_their_rhythm():
    roster, source, target = duel(RULES)
    roster.apply(source, target, "rot", ticks=1, stacks=3)
    assert amounts(run(roster, 8)) == [0, 2, 0, 2, 0, 1, 0, 0]


def test_a_maximum_falls_with_each_stack():
    roster, actor, _ = duel(RULES)
    roster.apply(actor, actor, "vigor", stacks=3)
    run(roster, 2)
    assert (roster.level(actor, "health"), roster.maximum(actor, "health")) == (120, 120)


def test_each_instance_loses_its_own_stacks():
    roster, source, target = duel(RULES)
    roster.apply(source, target, "bleed")
    roster.apply(WORLD, target, "bleed", stacks=2)
    assert [tick.ended for tick in run(roster, 2)] == [[], []]
    (left,) = roster.instances(target, "bleed")
    assert (left.source, left.remaining, left.stacks) == (WORLD, 2, 1)


def test_set_remaining_sets_every_instance_and_says_whether_it_ran():
    roster, source, target = duel(RULES)
    roster.batch.apply([source, WORLD], target, "bleed")
    assert roster.batch.set_remaining([source, target, WORLD], "bleed", 7).tolist() == [0, 1, 0]
    assert [each.remaining for each in roster.instances(target, "bleed")] == [7, 7]
    assert roster.effects(source) == ()


def test_zero_removes_and_the_limit_is_forever():
    roster, actor, _ = duel(RULES)
    roster.apply(actor, actor, "vigor", stacks=3)
    assert roster.set_remaining(actor, "vigor", roster.rules.limit)
    run(roster, 3)
    assert roster.remaining(actor, "vigor") == roster.rules.limit
    assert roster.set_remaining(actor, "vigor", 0)
    assert (roster.effects(actor), roster.level(actor, "health")) == ((), 100)


def test_set_remaining_leaves_the_rhythm_of_pulses():
    roster, source, target = duel(RULES)
    roster.apply(source, target, "rot")
    roster.tick()
    roster.set_remaining(target, "rot", 4)
    assert amounts(run(roster, 5)) == [1, 0, 1, 0, 0]


@pytest.mark.parametrize(
    ("ticks", "error"), [(-1, ValueError), (65536, ValueError), (None, TypeError)]
)
def test_a_time_left_out_of_range_is_refused(ticks, error):
    roster, actor, _ = duel(RULES)
    roster.apply(actor, actor, "vigor")
    for call in (roster.set_remaining, roster.batch.set_remaining):
        with refused(roster, error, "ticks is"):
            call(actor, "vigor", ticks)

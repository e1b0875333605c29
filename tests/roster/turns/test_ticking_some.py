"""`tick(actors)` does for some actors what `tick()` does for all."""

import copy

import numpy as np
import pytest
from roster.support.games import duel, refused, rules_with, unchanged

from tiptap_actors import EVERY_ROW, WORLD, Roster

RULES = """regen = { rate = "3/2", delay_ticks = 2 }
[respawn]
ticks = 2
[attackers]
count = 2
ticks = 2
[effects]
stun = { ticks = 1 }
burn = { ticks = 2, pulse = { every_ticks = 1, hit = 30 } }
bleed = { ticks = 3, instances = 2, pulse = { every_ticks = 2, hit = 1 } }
"""


def test_a_stun_of_one_tick_costs_one_turn_whoever_cast_it():
    roster, first, second = duel(RULES)
    roster.apply(first, second, "stun")
    assert roster.tick(first).ended == [] and roster.remaining(second, "stun") == 1
    roster.apply(second, first, "stun")
    assert roster.tick(second).ended == [(second, "stun")]
    assert roster.remaining(first, "stun") == 1 and roster.elapsed == 0


@pytest.mark.parametrize(
    "form",
    [
        np.int64,
        lambda actor: [actor, actor, WORLD],
        lambda actor: (actor,),
        lambda actor: range(actor, actor + 1),
        lambda actor: np.full((2, 2), actor),
    ],
)
def test_each_actor_is_ticked_once_in_any_form(form):
    roster, one, other = duel(RULES)
    roster.batch.apply(WORLD, [one, other], "burn")
    assert [pulse.target for pulse in roster.tick(form(other)).pulses] == [other]
    assert roster.batch.remaining([one, other], "burn").tolist() == [2, 1]


def test_no_actors_and_stale_ids_tick_nobody_and_report_nothing():
    roster, gone, other = duel(RULES, capacity=2)
    roster.despawn(gone)
    roster.batch.apply(WORLD, [roster.spawn(), other], "burn")
    assert roster.tick().pulses
    for actors in ([], np.zeros(0, np.int64), gone, [gone], WORLD):
        with unchanged(roster):
            assert roster.tick(actors).pulses == []


def test_the_dead_come_back_on_their_own_turns():
    roster, one, other = duel(RULES)
    roster.batch.kill([one, other])
    assert [roster.tick(other), roster.tick(other)] == [[], [other]]
    assert roster.countdown(one) == 2


@pytest.mark.parametrize("share", [1, 0.6])
def test_a_crowd_in_any_order_is_reported_as_by_a_whole_tick(share):
    random = np.random.default_rng(1)
    roster = Roster(rules_with(RULES), 4500)
    ids = roster.batch.spawn(4500)
    roster.batch.apply(*random.choice(ids, (2, 3000)), random.integers(0, 3, 3000))
    roster.batch.hit(*random.choice(ids, (2, 2000)), 60)
    chosen = random.permutation(ids)[: int(share * len(ids))]
    others = np.setdiff1d(ids, chosen)
    whole = copy.copy(roster)
    whole.batch.despawn(others)
    before = [roster.export(actor) for actor in others[::20]]
    for _ in range(3):
        got, expected = roster.tick(chosen), whole.tick()
        assert (got, got.pulses, got.ended) == (expected, expected.pulses, expected.ended)
    for actor in chosen[::20]:
        assert roster.export(actor) == whole.export(actor)
    assert [roster.export(actor) for actor in others[::20]] == before


def test_every_row_is_everyone_without_a_rise_of_elapsed():
    roster, one, other = duel(RULES)
    roster.batch.apply(WORLD, [one, other], "stun")
    assert roster.batch.tick(EVERY_ROW).ended.actor.tolist() == [one, other]
    assert roster.elapsed == 0


@pytest.mark.parametrize(
    ("actors", "error", "message"),
    [
        (1, IndexError, "actors is 1, which cannot be an id"),
        ([2**24, 1], IndexError, r"actors\[1\] is 1"),
        ({2**24}, TypeError, "a sequence or an array, not set"),
        ("attack", TypeError, "actors is 'attack'"),
    ],
)
def test_bad_actors_change_nothing(actors, error, message):
    roster, one, _ = duel(RULES)
    roster.apply(WORLD, one, "burn")
    with refused(roster, error, message):
        roster.tick(actors)


@pytest.mark.parametrize("key", ["regen", "decay", "[kinds.troll]\nresources.health.regen"])
def test_steps_that_keep_time_by_elapsed_are_refused_with_their_rate(key):
    roster, actor, _ = duel(key + " = { amount = 2, every_ticks = 5 }")
    for tick in (roster.tick, roster.batch.tick):
        with refused(roster, ValueError, 'health.*rate = "2/5"'):
            tick(actor)

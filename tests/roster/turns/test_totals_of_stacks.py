"""Stacks keep the exact total of their amounts, through every way of saving them."""

import copy
import json
import pickle
from types import SimpleNamespace

import pytest
from roster.support.games import duel, refused
from roster.support.saved import Saved

from tiptap_actors import WORLD, Roster, SnapshotError
from tiptap_actors.rollback import State, Timeline, diff

RULES = """
[resources.block]
max = 0
[stats]
power = 0
[effects.might]
ticks = 9
max_stacks = 4
stats.power = "amount"
[effects.aura]
ticks = 9
max_stacks = 4
instances = 2
stats.power = "amount"
[effects.bleed]
ticks = 1
max_stacks = 4
expires = "stack"
pulse = { every_ticks = 1, hit = 1 }
[effects.block]
ticks = 9
max_stacks = 4
max.block = "amount"
max_per_stack = true
fill = true
"""


def with_stacks(effect, amounts):
    roster, actor, other = duel(RULES)
    roster.batch.apply(WORLD, actor, effect, amount=amounts)
    return roster, actor, other


def test_a_stat_has_the_total():
    roster, actor, _ = duel(RULES)
    totals = []
    for amount in (5, 2, 1, 1):
        roster.apply(actor, actor, "might", amount=amount)
        totals.append(roster.stat(actor, "power"))
    assert totals == [5, 7, 8, 9]
    assert roster.instances(actor, "might")[0].amount == 2


def test_pulses_have_the_total_as_stacks_run_out():
    roster, _, _ = with_stacks("bleed", [5, 2, 2, 2])
    assert [pulse.amount for _ in range(5) for pulse in roster.tick().pulses] == [11, 9, 6, 3]


def test_a_maximum_has_the_total_and_each_application_fills_its_own_part():
    roster, actor, _ = with_stacks("block", [1, 10])
    assert (roster.level(actor, "block"), roster.maximum(actor, "block")) == (11, 11)
    roster.drain(actor, "block", 11)
    roster.apply(actor, actor, "block", amount=2)
    assert (roster.level(actor, "block"), roster.maximum(actor, "block")) == (2, 13)


def test_removing_stacks_takes_their_share_rounded_down():
    roster, actor, _ = with_stacks("might", [5, 2, 2, 2])
    roster.remove(actor, "might", stacks=3)
    assert roster.stat(actor, "power") == 11 - 11 * 3 // 4


def test_an_instance_keeps_its_total_when_an_older_one_goes():
    roster, actor, other = with_stacks("aura", [3, 3])
    roster.batch.apply(other, actor, "aura", amount=[3, 4])
    roster.remove(actor, "aura", source=WORLD)
    assert roster.stat(actor, "power") == 7


@pytest.mark.parametrize(("old", "new"), [(100, 1), (1, 100), (3, 2), (2, 3)])
def test_at_the_limit_new_stacks_replace_the_old_in_the_end(old, new):
    roster, actor, _ = with_stacks("might", [old] * 4 + [new] * 30)
    assert roster.stat(actor, "power") == 4 * new


def test_remainders_are_stored_only_while_there_are_any():
    roster, actor, _ = with_stacks("might", [3, 3])
    alike = roster.snapshot(), roster.checksum(), roster.export(actor)
    roster.remove(actor, "might")
    roster.batch.apply(WORLD, actor, "might", amount=[3, 4])
    assert Saved.parse(roster.snapshot()).combat["remainders"]["might"] == [1, 0, 0, 0]
    assert roster.checksum() != alike[1] and roster.export(actor)["version"] == 2
    roster.remove(actor, "might")
    roster.batch.apply(WORLD, actor, "might", amount=[2, 4])
    assert (roster.snapshot(), roster.checksum(), roster.export(actor)) == alike
    assert Saved.parse(alike[0]).version() == 3 and alike[2]["version"] == 1


def test_every_sort_of_copy_keeps_the_total():
    roster, actor, other = with_stacks("might", [5, 2, 1, 1])
    roster.put([other], pickle.loads(pickle.dumps(roster.take([actor]))))
    third = roster.spawn_from(json.loads(json.dumps(roster.export(actor))), away=2)
    roster.grow(9)
    for each in (roster, copy.copy(roster), pickle.loads(pickle.dumps(roster))):
        assert each.batch.stat([actor, other, third], "power").tolist() == [9, 9, 9]
    roster.batch.despawn([actor, other, third])
    assert "remainders" not in Saved.parse(roster.snapshot()).header


def test_a_taken_copy_in_a_saved_game_keeps_the_total():
    roster, actor, other = with_stacks("might", [5, 2, 1, 1])
    game = SimpleNamespace(roster=roster, template=roster.take([other]))
    state = State(game=game)
    game.template = roster.take([actor])
    saved = state.snapshot()
    game.template = None
    state.restore(saved)
    game.roster.put([other], game.template)
    assert game.roster.stat(other, "power") == 9


def test_a_rollback_undoes_a_change_of_only_the_remainder():
    roster, actor, _ = with_stacks("might", [2, 2, 2, 2])

    def step(inputs):
        roster.apply(actor, actor, "might", amount=3 - inputs[0])

    before = roster.checksum()
    timeline = Timeline(State(actors=roster), step, players=1)
    timeline.advance()
    assert roster.stat(actor, "power") == 9
    timeline.add_input(0, 0, 1)
    timeline.settle()
    assert (roster.stat(actor, "power"), roster.checksum()) == (8, before)


def test_diff_names_a_remainder_that_only_one_side_has():
    left, right = (with_stacks("might", amounts)[0].snapshot() for amounts in ([3, 3], [3, 4]))
    found = [(each.field, each.index, each.left, each.right) for each in diff(left, right)]
    assert found == [("might.remainder", 0, 0, 1)]


@pytest.mark.parametrize(
    ("remainders", "message"),
    [
        ([2, 0, 0, 0], "row 0 .* impossible total"),
        ([1, 0, 0, 1], "row 3 .* impossible total"),
        ([0, 0, 0, 0], "it has no remainders"),
    ],
)
def test_a_snapshot_with_impossible_remainders_is_refused(remainders, message):
    roster, _, _ = with_stacks("might", [3, 4])
    saved = Saved.parse(roster.snapshot())
    saved.combat["remainders"]["might"] = remainders
    with refused(roster, SnapshotError, message):
        roster.restore(saved.to_bytes())


@pytest.mark.parametrize("damage", [{"remainder": 2}, {"remainder": "1"}, {"amount": 65535}])
def test_a_character_with_an_impossible_remainder_is_refused(damage):
    roster, actor, _ = with_stacks("might", [3, 4])
    data = roster.export(actor)
    data["effects"]["might"]["instances"][0] |= damage
    elsewhere = Roster(roster.rules, 1)
    with refused(elsewhere, SnapshotError, "remainder is"):
        elsewhere.spawn_from(data)

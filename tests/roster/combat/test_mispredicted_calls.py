"""A timeline skips the columns that seldom change, so each call alone must mark those it writes."""

import pytest
from roster.support.games import rules_with

from tiptap_actors import Roster
from tiptap_actors.rollback import State, Timeline

# Where no maximum varies, working one out cannot mark the columns on a call's behalf.
FIXED = "[teams]\n[kinds.tank]\n[effects.x]\nticks = 5\nkeep = true\n"
VARYING = f"per_actor_max = true\n{FIXED}max.health = 9"
A, B, DOWN = (1 << 24 | row for row in range(3))
WITH_BATCH_FORMS = [
    ("despawn", A),
    ("set_team", A, 9),
    ("set_kind", A, "tank"),
    ("reset", B, None, "tank"),
    ("apply", A, B, "x"),
    ("remove", A, "x"),
    ("hit", B, A, 500),
    ("revive", DOWN),
]


def assert_undone(text, call):
    roster = Roster(rules_with(text), 8192)  # in a small one, skipping is not worth it
    roster.batch.spawn(3, [1, 2, 3])
    roster.apply(A, A, "x")
    roster.kill(DOWN)
    before = roster.snapshot()

    def step(inputs):
        if inputs[0] == 0:  # the guess, until the real input comes
            call(roster)

    timeline = Timeline(State(actors=roster), step, players=1)
    timeline.advance()
    assert roster.snapshot() != before
    timeline.add_input(0, 0, 1)
    timeline.settle()
    assert roster.snapshot() == before
    assert roster.batch.maximum([A, B], "health").tolist() == [100 + 9 * (text is VARYING), 100]


each_file = pytest.mark.parametrize("text", [FIXED, VARYING], ids=["fixed", "varying"])


@each_file
@pytest.mark.parametrize("call", WITH_BATCH_FORMS, ids=lambda call: call[0])
def test_a_call_and_its_batch_form(text, call):
    name, *arguments = call
    assert_undone(text, lambda roster: getattr(roster, name)(*arguments))
    assert_undone(text, lambda roster: getattr(roster.batch, name)(*arguments))


@each_file
def test_spawning_putting_and_allying(text):
    assert_undone(text, lambda roster: roster.spawn(4, "tank"))
    assert_undone(text, lambda roster: roster.batch.spawn(1, 4, "tank"))
    assert_undone(text, lambda roster: roster.put([B], roster.take([A])))
    assert_undone(text, lambda roster: roster.set_allied(1, 2))


def test_an_own_maximum_and_an_effect_that_runs_out():
    assert_undone(VARYING, lambda roster: roster.set_maximum(B, "health", 7))
    assert_undone(VARYING, lambda roster: [roster.tick() for _ in range(5)])

"""A timeline copies ids, teams and kinds only after they change, so it must see every change."""

import copy

import pytest

from tiptap_actors import WORLD, Roster, Rules
from tiptap_actors.rollback import State, Timeline

RULES = Rules.loads("resources.health = { max = 999, per_actor_max = true }\n[kinds.tank]")


def started():
    roster = Roster(RULES, 70)
    return roster, roster.batch.spawn(64).tolist()[-1]


CHANGES = {
    "spawn": lambda roster, actor: roster.spawn(),
    "batch.spawn": lambda roster, actor: roster.batch.spawn(2),
    "despawn": lambda roster, actor: roster.despawn(actor),
    "batch.despawn": lambda roster, actor: roster.batch.despawn([actor]),
    "set_team": lambda roster, actor: roster.set_team(actor, 3),
    "set_kind": lambda roster, actor: roster.set_kind(actor, "tank"),
    "set_maximum": lambda roster, actor: roster.set_maximum(actor, "health", 7),
    "restore": lambda roster, actor: roster.restore(Roster(RULES, 70).snapshot()),
    "State.restore": lambda roster, actor: State(a=roster).restore(
        State(a=Roster(RULES, 70)).snapshot()
    ),
}


@pytest.mark.parametrize("name", CHANGES)
@pytest.mark.parametrize("mispredicted", [True, False])
def test_a_change_is_saved_or_undone_after_the_ring_has_wrapped(name, mispredicted):
    """Player 0 asks for the change in tick 9, and player 1 may forbid it, two ticks late."""

    def step(roster, actor, inputs):
        roster.hit(WORLD, actor, 1)
        if inputs == (1, 0):
            CHANGES[name](roster, actor)
        roster.tick()

    (roster, actor), (straight, _) = started(), started()
    timeline = Timeline(State(a=roster), lambda inputs: step(roster, actor, inputs), 2, 3, keep=1)
    inputs = [(int(tick == 9), int(tick == 9 and mispredicted)) for tick in range(20)]
    for tick in range(20):
        timeline.add_input(0, tick, inputs[tick][0])
        timeline.advance()
        if tick >= 2:
            timeline.add_input(1, tick - 2, inputs[tick - 2][1])
            timeline.settle()
            step(straight, actor, inputs[tick - 2])
            assert timeline.snapshot(tick - 1) == State(a=straight).snapshot()
    for late in inputs[-2:]:
        step(straight, actor, late)
    assert roster.snapshot() == straight.snapshot()
    assert (len(roster), list(roster)) == (len(straight), list(straight))


class Recruiter:
    def __init__(self):
        self.roster = Roster(RULES, 4)
        self.timeline = Timeline(State(a=self.roster), self.step, players=1)

    def step(self, inputs):
        if not inputs[0]:
            self.roster.spawn()


def test_a_copied_timeline_can_undo_a_change_made_before_the_copy():
    original = Recruiter()
    original.timeline.advance()
    game = copy.deepcopy(original)
    game.timeline.add_input(0, 0, 1)
    game.timeline.settle()
    assert (len(game.roster), len(original.roster)) == (0, 1)

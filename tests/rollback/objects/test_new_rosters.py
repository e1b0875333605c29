"""Which rules and capacity a restore gives a roster that was made during play."""

from types import SimpleNamespace

import pytest
from rollback.support.programs import assert_refused

from tiptap_actors import Roster, Rules
from tiptap_actors.rollback import State


def rules(health):
    return Rules.loads(f"resources.health.max = {health}")


def start(are_parts, giants_health=500, giants_capacity=4):
    """Return a game that has mice and giants, each under rules of their own, and its state."""
    mice, giants = Roster(rules(10), 8), Roster(rules(giants_health), giants_capacity)
    if are_parts:
        game = SimpleNamespace(wave=None)
        return game, State(game=game, mice=mice, giants=giants)
    game = SimpleNamespace(mice=mice, giants=giants, wave=None)
    return game, State(game=game)


def save_with_wave(are_parts, health=500, capacity=4):
    game, state = start(are_parts)
    game.wave = Roster(rules(health), capacity)
    game.wave.spawn()
    return game.wave, state.snapshot()


@pytest.mark.parametrize("are_parts", [False, True])
@pytest.mark.parametrize("migrate", [False, True])
@pytest.mark.parametrize("capacity", [2, 4, 16])
def test_with_no_patch_it_comes_back_as_it_was(are_parts, migrate, capacity):
    wave, data = save_with_wave(are_parts, capacity=capacity)
    game, state = start(are_parts)
    state.restore(data, migrate=migrate)
    assert game.wave.snapshot() == wave.snapshot()


@pytest.mark.parametrize("are_parts", [False, True])
@pytest.mark.parametrize(("saved_capacity", "capacity"), [(4, 6), (2, 2)])
def test_after_a_patch_it_follows_the_rosters_that_had_its_rules(
    are_parts, saved_capacity, capacity
):
    _, data = save_with_wave(are_parts, capacity=saved_capacity)
    game, state = start(are_parts, giants_health=600, giants_capacity=6)
    state.restore(data, migrate=True)
    assert (game.wave.rules, game.wave.capacity, len(game.wave)) == (rules(600), capacity, 1)


@pytest.mark.parametrize("are_parts", [False, True])
def test_it_is_refused_if_nothing_tells_which_rules_are_its_own(are_parts):
    _, data = save_with_wave(are_parts, health=77)
    _, state = start(are_parts)
    assert_refused(state, data, "game.wave.*nothing tells which of the game's rules", migrate=True)

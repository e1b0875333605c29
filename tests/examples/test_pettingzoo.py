import numpy as np
import pytest
from pettingzoo.test import parallel_api_test, parallel_seed_test, render_test
from pettingzoo.utils import parallel_to_aec

from tiptap_actors.examples import pettingzoo_battle as recipe
from tiptap_actors.examples.pettingzoo_battle import Battle

# PettingZoo reports some breaches of its API only as warnings.
pytestmark = pytest.mark.filterwarnings("error::UserWarning")


def started(seed=1, **options):
    battle = Battle(**options)
    battle.reset(seed=seed)
    return battle


def played_out(battle, seed=0):
    rng, history = np.random.default_rng(seed), []
    while battle.agents:
        observations, *rest = battle.step(recipe.orders(battle, int(rng.integers(1, 4)), rng))
        assert all(battle.observation_space(a).contains(seen) for a, seen in observations.items())
        history.append(({agent: seen.tolist() for agent, seen in observations.items()}, rest))
    return history


@pytest.mark.parametrize("options", [{}, {"team_size": 1}, {"team_size": 5, "max_cycles": 4}])
def test_pettingzoo_accepts_the_environment(options):
    battle = Battle(**options)
    for seed, agent in enumerate(battle.possible_agents):
        battle.action_space(agent).seed(seed)
    parallel_api_test(battle, num_cycles=200)
    assert battle.agents == []
    parallel_seed_test(lambda: Battle(**options))


def test_the_seed_decides_the_whole_battle():
    assert played_out(started(1)) == played_out(started(1)) != played_out(started(2))


def test_a_clone_has_the_same_future_and_leaves_the_original_alone():
    battle = started()
    battle.step(dict.fromkeys(battle.agents, 1))
    before = battle.roster.snapshot(), list(battle.agents)
    future, other_future = played_out(battle.clone()), played_out(battle.clone(), seed=5)
    assert (battle.roster.snapshot(), battle.agents) == before
    assert played_out(battle) == future != other_future


def test_the_search_finishes_off_a_wounded_enemy():
    battle = started()
    battle.roster.set_level(battle.ids[battle.rows["blue_2"]], "health", 1)
    assert recipe.best_red_action(battle, np.random.default_rng(0), depth=1) == 3


def test_enemies_who_fire_in_the_same_step_can_trade():
    battle = started(team_size=1)
    battle.roster.batch.drain(battle.ids, "health", 99)
    _, rewards, ended, truncated, _ = battle.step({"red_0": 1, "blue_0": 1})
    assert min(rewards.values()) > recipe.KILL_REWARD
    assert (all(ended.values()), any(truncated.values()), battle.agents) == (True, False, [])


@pytest.mark.parametrize("action", [-1, 4, 1.7, np.float32(0.5), float("nan"), "1", None])
def test_an_action_outside_the_space_is_refused(action):
    battle = started()
    with pytest.raises(ValueError, match=f"red_0 chose {action}, not an integer 0 to 3"):
        battle.step(dict.fromkeys(battle.agents, action))
    assert played_out(battle) == played_out(started())


@pytest.mark.parametrize("action", [np.int64(2), np.uint8(2), np.array(2), 2.0])
def test_a_whole_number_of_any_type_is_that_action(action):
    rewards = [started().step(dict.fromkeys(Battle().rows, each))[1] for each in (action, 2)]
    assert rewards[0] == rewards[1]


def test_rendering(capsys):
    render_test(lambda render_mode: parallel_to_aec(Battle(render_mode=render_mode)))
    assert started(team_size=1, render_mode="ansi").render() == "red_0 100  blue_0 100"
    assert started(render_mode=None).render() is None
    capsys.readouterr()
    battle = started(team_size=1, render_mode="human")
    for each in battle.clone(), battle:
        each.step({"red_0": 0, "blue_0": 0})
    assert capsys.readouterr().out == "red_0 100  blue_0 100\n"
    with pytest.raises(ValueError, match="render_mode is 'rgb_array'"):
        Battle(render_mode="rgb_array")


def test_the_recipe_runs(capsys):
    recipe.main()
    assert capsys.readouterr().out.startswith("Standing after ")

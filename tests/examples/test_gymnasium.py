import numpy as np
import pytest
from gymnasium.vector import AutoresetMode
from gymnasium.wrappers.vector import DictInfoToList, RecordEpisodeStatistics

from tiptap_actors.examples import gymnasium_matches as recipe
from tiptap_actors.examples.gymnasium_matches import SIDE, WAIT, Matches

HEALTH, SHIELD, READY, KIND = range(4)

# Gymnasium reports some breaches of its API only as warnings.
pytestmark = pytest.mark.filterwarnings("error::UserWarning")


def started(seed=1, num_envs=3, **options):
    env = Matches(num_envs, **options)
    env.reset(seed=seed)
    return env


def everyone(env, action):
    return np.full((env.num_envs, SIDE), action)


def played(env, steps=8):
    results = (env.step(everyone(env, 1 + step % SIDE))[:4] for step in range(steps))
    return [[array.tolist() for array in result] for result in results]


def is_new(seen):
    most = np.array([[100, 50], [80, 80], [45, 0], [125, 0]])[seen[:, KIND].astype(int)]
    return np.array_equal(seen[:, :READY], most) and seen[:, READY].all()


def test_it_keeps_to_its_spaces_and_returns_fresh_arrays():
    env = Matches(3, max_steps=5)
    first, _ = env.reset(seed=1)
    env.action_space.seed(1)
    for _ in range(8):
        seen, rewards, terminated, truncated, _ = env.step(env.action_space.sample())
        assert seen in env.observation_space and seen[0] in env.single_observation_space
        assert rewards.shape == terminated.shape == truncated.shape == (3,)
    assert all(map(is_new, first))


def test_the_seed_decides_everything_even_in_a_used_environment():
    used = started(5)
    played(used, 3)
    used.reset(seed=1)
    assert played(used) == played(started(1)) != played(started(2))


def test_an_ended_match_shows_its_last_state_and_resets_in_place_in_the_next_step():
    env = started()
    assert env.metadata["autoreset_mode"] is AutoresetMode.NEXT_STEP
    env.roster.batch.kill(env.ids[1, SIDE:])
    seen, _, terminated, truncated, _ = env.step(everyone(env, WAIT))
    assert (terminated.tolist(), truncated.any()) == ([False, True, False], False)
    assert not seen[1, SIDE:, HEALTH].any()
    seen, rewards, terminated, truncated, _ = env.step(everyone(env, 1))
    assert [is_new(match) for match in seen] == [False, True, False]
    assert (rewards[1], terminated.any(), truncated.any()) == (0, False, False)
    assert env.roster.ids().tolist() == env.ids.ravel().tolist()


def test_gymnasiums_wrappers_count_whole_episodes():
    env = RecordEpisodeStatistics(Matches(2, max_steps=3))
    env.reset(seed=1)
    steps = [env.step(everyone(env, 1)) for _ in range(7)]
    assert [truncated[0] for *_, truncated, _ in steps] == [0, 0, 1, 0, 0, 0, 1]
    episodes = steps[-1][-1]["episode"]
    assert episodes["l"].tolist() == [3, 3]
    assert episodes["r"] == pytest.approx(sum(step[1] for step in steps[4:]))


def test_the_info_splits_by_match():
    _, infos = DictInfoToList(Matches(2)).reset(seed=1)
    assert [info["action_mask"].shape for info in infos] == [(SIDE, SIDE + 1)] * 2


def test_a_reset_mask_restarts_only_those_matches():
    env = started()
    played(env, 1)
    seen, _ = env.reset(options={"reset_mask": np.array([True, False, True])})
    assert [is_new(match) for match in seen] == [True, False, True]


@pytest.mark.parametrize(
    ("mask", "error"),
    [([0, 0, 1], TypeError), (np.arange(3), TypeError), (None, TypeError), (True, ValueError)],
)
def test_a_reset_mask_that_is_not_a_bool_for_each_match_changes_nothing(mask, error):
    env, twin = started(), started()
    assert played(env, 1) == played(twin, 1)
    with pytest.raises(error, match="reset_mask"):
        env.reset(seed=2, options={"reset_mask": mask})
    assert played(env) == played(twin)


def test_the_reward_is_what_blue_lost_less_what_red_did():
    env = started()
    before = env.observe()[0]
    after, rewards, *_ = env.step(everyone(env, 2))
    lost = (before - after)[:, :, :READY].sum(axis=2)
    assert np.flatnonzero(lost[0, SIDE:]).tolist() == [1]
    assert rewards == pytest.approx((lost[:, SIDE:] - lost[:, :SIDE]).sum(axis=1) / 100)


def test_each_kind_waits_out_its_cooldown():
    env = started(num_envs=1)
    env.kinds[0, :4] = range(4)
    env.roster.batch.reset(env.ids, kind=env.kinds)
    ready = [env.step(everyone(env, action))[0][0, :4, READY].tolist() for action in (1, 0, 0)]
    assert ready == [[0, 0, 1, 0], [1, 0, 1, 1], [1, 1, 1, 1]]


def test_the_mask_allows_just_the_attacks_that_do_damage():
    env = started(num_envs=1)
    env.roster.batch.kill(env.ids[0, [0, SIDE + 2]])
    env.roster.drain(env.ids[0, 1], "charge", 1)
    mask = env.observe()[1]["action_mask"][0]
    assert mask[:, WAIT].all()
    trials = env.clone(0, copies=3 * SIDE)
    actions = everyone(trials, WAIT)
    actions.reshape(3, SIDE, SIDE)[range(3), :, range(3)] = range(1, SIDE + 1)
    lost = (trials.observe()[0] - trials.step(actions)[0])[:, SIDE:, :READY].sum(axis=(1, 2))
    assert (lost > 0).reshape(3, SIDE).tolist() == mask[:3, 1:].tolist()
    assert env.single_action_space.sample(mask=tuple(mask))[:2].tolist() == [WAIT, WAIT]


def test_a_clone_has_the_same_future_given_the_same_dice():
    env = started(num_envs=1, max_steps=9)
    played(env, 4)
    copied = env.clone(0, seed=7)
    env.np_random = np.random.default_rng(7)
    assert played(copied) == played(env)


def test_a_clone_copies_the_chosen_match_and_leaves_the_original_alone():
    env, untouched = started(), started()
    assert played(env, 3) == played(untouched, 3)
    copies = env.clone(2, copies=2)
    assert copies.observe()[0].tolist() == [env.observe()[0][2].tolist()] * 2
    played(copies)
    assert played(env) == played(untouched)


def test_the_search_finds_the_only_enemy_left():
    env = started()
    env.roster.batch.kill(np.delete(env.ids[1, SIDE:], 5))
    assert recipe.best_focus(env, match=1, seed=0, rollouts=1) == 6


@pytest.mark.parametrize("actions", [[[-1] * 8], [[9] * 8], [[1.0] * 8], [1] * 8])
def test_actions_outside_the_space_are_refused(actions):
    with pytest.raises(ValueError, match="actions must be integers 0 to 8"):
        started(num_envs=1).step(actions)


def test_the_recipe_runs(capsys):
    recipe.main(max_steps=1)
    assert capsys.readouterr().out.startswith("After 1 steps, ")

"""The Numba variant of the Gymnasium recipe plays exactly as the original does."""

import numpy as np
from _numba.support import ONE_BUILD

from tiptap_actors.examples.gymnasium_matches import Matches
from tiptap_actors.examples.numba_matches import NumbaMatches, main

pytestmark = ONE_BUILD


def test_it_plays_as_the_original_does():
    envs, rng = (Matches(16, 70), NumbaMatches(16, 70)), np.random.default_rng(1)
    np.testing.assert_equal(*[env.reset(seed=3) for env in envs])
    ends = np.zeros(2, int)
    for _ in range(150):
        actions = rng.integers(0, 9, (16, 8), np.int8)
        original, ours = (env.step(actions) for env in envs)
        np.testing.assert_equal(ours, original)
        ends += ours[2].sum(), ours[3].sum()
    assert ends.all()
    assert envs[0].roster.snapshot() == envs[1].roster.snapshot()


def test_the_program_shows_one_reward_for_both(capsys):
    main(8, 5)
    first, second = (line.split()[2] for line in capsys.readouterr().out.splitlines())
    assert first == second != "0.00,"

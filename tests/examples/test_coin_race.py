"""The Arcade recipe. Its logic needs no display; its picture is tested in a process with one."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tiptap_actors.rollback import sync_test

coin_race = pytest.importorskip("tiptap_actors.examples.coin_race")
RIGHT, JUMP = coin_race.CONTROLS.pack(run=1), coin_race.CONTROLS.pack(jump=True)
NO_DISPLAY = 77


def test_a_runner_takes_a_coin_which_comes_back():
    game = coin_race.Game(1)
    sounds = [sound for _ in range(30) for sound in game.step([RIGHT, 0])]
    coin = next(iter(game.taken))
    assert sounds == ["coin"] * sum(runner.score for runner in game.runners)
    assert game.runners[0].score and coin not in game.scene["coins"]
    for _ in range(game.taken[coin] - game.tick):
        game.step([RIGHT, 0])
    assert coin in game.scene["coins"]


def test_it_passes_the_sync_test():
    state, step, game = coin_race.start(b"1")
    sync_test(state, step, [(RIGHT, 0)] * 14 + [(0, JUMP)] * 4, depth=2)
    assert game.taken and game.runners[1].change_y > 0


def test_the_picture_after_rollbacks_is_that_of_a_straight_run():
    needs_xvfb = sys.platform == "linux" and "DISPLAY" not in os.environ
    if needs_xvfb and not shutil.which("xvfb-run"):
        pytest.skip("there is no display, and no xvfb-run")
    command = [sys.executable, Path(__file__).with_name("coin_race_pictures.py")]
    done = subprocess.run(["xvfb-run", "-a"] * needs_xvfb + command, capture_output=True, text=True)
    if done.returncode == NO_DISPLAY:
        pytest.skip("no window with OpenGL can be opened")
    assert (done.returncode, done.stdout) == (0, "the pictures are equal\n"), done.stderr

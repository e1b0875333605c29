"""Saves of a script that starts at random, as each release wrote them, open in any launch of it."""

import contextlib

import pytest
from rollback.support.random_start import launched
from roster.support.games import GOLDEN

from tiptap_actors.rollback import RestoreWarning

pygame = pytest.importorskip("pygame")
pytestmark = pytest.mark.skipif(not hasattr(pygame, "IS_CE"), reason="pygame-ce recorded them")


@pytest.mark.parametrize("version", [3, 4])
@pytest.mark.parametrize("seed", [1, 2, 5])
@pytest.mark.parametrize("saved_seed", [1, 2])
def test_a_save_opens_whatever_the_start(monkeypatch, saved_seed, seed, version):
    saved = launched(saved_seed, monkeypatch)
    saved.play()
    script = launched(seed, monkeypatch)
    # Version 3 knows an original only if it started exactly alike, and not that fog was painted.
    keeps_hero = version == 4 or seed == saved_seed
    with contextlib.nullcontext() if keeps_hero else pytest.warns(RestoreWarning, match="'hero'"):
        script.state.restore(
            (GOLDEN / f"random_start_{saved_seed}_state_v{version}.bin").read_bytes()
        )
    game = script.game
    assert script.view() == saved.view() and game.fog.get_at((0, 0)).r == version + 1
    assert (game.hero is script.hero, hasattr(game.hero, "keys")) == (keeps_hero, keeps_hero)
    assert game.door is script.door and game.quests is script.quests
    assert game.hero.bag == [script.SWORD, script.shield]
    assert game.hero.image is script.HERO_IMAGE and game.door.image is script.door_image

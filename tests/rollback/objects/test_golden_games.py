"""Saves and replays of whole games, as each release wrote them, open and play on."""

import pytest
from rollback.support import dungeon
from rollback.support.games import feed
from roster.support.games import GOLDEN

from tiptap_actors.rollback import Replay, Timeline

VERSIONS = [2, 3, 4]


@pytest.fixture
def invaders():
    return pytest.importorskip("rollback.support.invaders")


def plays_on_as_recorded(game, name, version, inputs, tick):
    timeline = feed(Timeline(game.state, game.step, players=1), inputs[tick:])
    recorded = Replay.load(GOLDEN / f"{name}_replay_v{version}.bin").checksums()[tick:]
    return timeline.replay().checksums().tolist() == recorded.tolist()


@pytest.mark.parametrize("version", VERSIONS)
@pytest.mark.parametrize("ticks_before", [0, 33])
def test_a_save_opens_into_the_groups_that_classes_hold(invaders, version, ticks_before):
    picture = invaders.played(20)[0].picture()
    game, _ = invaders.played(ticks_before)
    game.state.restore((GOLDEN / f"invaders_state_v{version}.bin").read_bytes())
    assert invaders.Alien.containers == (game.aliens, game.everything, game.latest)
    assert game.picture() == picture and game.score > 0
    assert plays_on_as_recorded(game, "invaders", version, invaders.INPUTS, 20)


@pytest.mark.parametrize("version", VERSIONS)
def test_a_replay_of_sprites_verifies(invaders, version):
    game = invaders.Invaders()
    Replay.load(GOLDEN / f"invaders_replay_v{version}.bin").verify(game.state, game.step)
    assert game.picture() == invaders.played()[0].picture()


@pytest.mark.parametrize("version", VERSIONS)
def test_a_save_finds_what_it_shared_with_its_module(version):
    game = dungeon.Dungeon()
    torch = game.torch
    game.state.restore((GOLDEN / f"dungeon_state_v{version}.bin").read_bytes())
    assert [mob.breed for mob in game.mobs] == [{"bite": 9}] * 2 + [{"bite": 1}]
    assert game.mobs[0].breed is dungeon.BREEDS["ogre"] and game.floor.base is dungeon.HEIGHTS.base
    assert game.torch is torch and torch.glow == "drawn on this machine"
    assert (game.spell(0), game.log.getvalue()[:3]) == (5, b"\0\3\1")
    assert plays_on_as_recorded(game, "dungeon", version, dungeon.INPUTS, 12)


@pytest.mark.parametrize("version", VERSIONS)
def test_a_replay_with_constants_and_views_verifies(version):
    game = dungeon.Dungeon()
    Replay.load(GOLDEN / f"dungeon_replay_v{version}.bin").verify(game.state, game.step)
    assert game.gold == dungeon.played()[0].gold

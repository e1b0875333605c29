"""Files with every form of object, which every machine, build and release must read alike."""

import os
import subprocess
import sys

import numpy as np
import pytest
from rollback.support import gallery
from rollback.support.gallery import Gallery, Mood, Spot
from roster.support.games import GOLDEN

from tiptap_actors.rollback import Objects, Replay, State, diff

STATES = {version: GOLDEN / f"state_v{version}.bin" for version in (2, 3, 4)}
REPLAYS = {
    2: GOLDEN / "replay_of_objects.bin",
    3: GOLDEN / "replay_of_objects_v3.bin",
    4: GOLDEN / "replay_of_objects_v4.bin",
}
FIRST_CHECKSUM, LAST_CHECKSUM = 0x64340FDAFA779A63, 0x4BCCED16BFD5C6EE


@pytest.mark.parametrize("version", STATES)
def test_a_state_opens_whole(version):
    game, data = Gallery(), STATES[version].read_bytes()
    game.state.restore(data)
    assert (data[8], game.state.checksum()) == (version, LAST_CHECKSUM)
    assert diff(game.state.snapshot(), data) == []
    assert (game.actors.hits, game.actors.level(game.hero, "health"), next(game.ids)) == (9, 82, 14)
    assert repr(game.atoms) == repr(Gallery().furnish().atoms)
    assert (game.mobs[1].at, game.mobs[1].friend) == (Spot(15, 0.5), game.mobs[0])
    assert game.mobs[0].breed is gallery.GOBLIN and game.mobs[0].mode == game.mobs[0].walk
    assert sorted(mob.friend.at.x for mob in game.twins) == [0, 0, 0, 1, 1, 1]
    assert {"tag 3", frozenset({"a", "b", Mood.CALM}), (-2, 0)} < game.tags
    assert (game.timers[1](), game.last[0].dealt, game.words.tolist()) == (1, 1, [7])
    np.testing.assert_equal(game.numbers, (1.5, [[0, 1], [2, 3]], bytearray(b"ab")))


@pytest.mark.parametrize("version", REPLAYS)
def test_a_replay_of_objects_verifies(version):
    game, replay = Gallery(), Replay.load(REPLAYS[version])
    assert replay.checksums()[0] == FIRST_CHECKSUM == Gallery().furnish().state.checksum()
    replay.verify(game.state, game.step)
    assert diff(game.state.snapshot(), STATES[version].read_bytes()) == []


def test_another_process_with_another_hash_seed_writes_the_same_bytes(tmp_path):
    subprocess.run(
        [sys.executable, "-m", gallery.__name__, tmp_path],
        env=os.environ | {"PYTHONHASHSEED": "4242", "PYTHONPATH": os.pathsep.join(sys.path)},
        check=True,
        timeout=120,
    )
    (ours := tmp_path / "ours").mkdir()
    gallery.write(ours)
    # The fingerprint of a closure is of this Python's bytecode.
    expected = GOLDEN if sys.version_info[:2] == (3, 11) else ours
    for name in (STATES[4].name, REPLAYS[4].name):
        assert (tmp_path / name).read_bytes() == (expected / name).read_bytes()


def test_sprites_have_a_golden_checksum():
    pygame = pytest.importorskip("pygame")
    sprite, single = pygame.sprite.DirtySprite(), pygame.sprite.GroupSingle()
    sprite.image, sprite.rect = pygame.Surface((1, 1)), pygame.FRect(0.5, 1, 2, 3)
    sprite.speed, sprite.tint = pygame.Vector2(1, -1), pygame.Color(1, 2, 3)
    sprite.add(layers := pygame.sprite.LayeredDirty(), single)
    state = State(game=Objects([layers, single]))
    checksum = state.checksum()
    layers.draw(pygame.Surface((9, 9)))
    assert state.checksum() == checksum == 0xB9861685B4ACD0F8

"""What a game is told when it is first given to a State, and how it can answer."""

import io
import logging
import queue
import threading
from types import SimpleNamespace

import numpy as np
import pytest

from tiptap_actors.rollback import Objects, State


class Camera:
    def __init__(self):
        self.offset, self.zoom = 0, 1


class ShakyCamera(Camera):
    pass


class Mob:
    __slots__ = ("log", "offset")

    def __init__(self, log=None):
        self.offset, self.log = 0, log


def test_a_dotted_name_skips_that_attribute_of_that_class_alone():
    game = [Camera(), ShakyCamera(), Mob(), SimpleNamespace(offset=0)]
    state = State(game=Objects(game, skip=["Camera.offset"]))
    checkpoint, data = state.save(), state.snapshot()
    for go_back in (lambda: state.load(checkpoint), lambda: state.restore(data)):
        for each in game:
            each.offset = 5
        game[0].zoom = 2
        go_back()
        assert [each.offset for each in game] == [5, 5, 0, 0] and game[0].zoom == 1


@pytest.mark.parametrize("name", ["game.camera.offset", "Camera.", ".offset", "mobs[0].x", "a. b"])
def test_a_dotted_name_must_be_a_class_and_an_attribute(name):
    with pytest.raises(ValueError, match="must be a class and one of its attributes"):
        Objects([], skip=[name])


def test_every_branch_that_cannot_be_saved_is_listed_at_its_highest_point():
    jobs = queue.Queue()  # a library's object, with locks at several depths
    game = SimpleNamespace(
        jobs=jobs,
        level=SimpleNamespace(depth=1, jobs=jobs, files=[io.BytesIO(), io.BytesIO()]),
        mobs=[Mob(io.BytesIO()) for _ in range(1200)],
        data={"score": 0, "lock": threading.Lock()},
        logger=logging.getLogger("fine"),
    )
    with pytest.raises(TypeError) as error:
        State(game=game)
    *lines, advice = str(error.value).splitlines()
    assert sorted(line.partition(" cannot")[0] for line in lines) == [
        "game.data['lock']",
        "game.jobs",
        "game.level.files",
        "game.level.jobs",
        "game.mobs[0].log (and 1,199 more like it)",
    ]
    assert advice.startswith("Name each in skip=")
    State(game=Objects(game, skip=["jobs", "files", "Mob.log", type(threading.Lock())]))


def test_a_profile_shows_the_heaviest_branches_and_scenery_lightens_them():
    walls = [SimpleNamespace(at=[x, 0], tags=["solid"]) for x in range(400)]
    game = SimpleNamespace(
        level=SimpleNamespace(walls=list(walls)), mobs=[Mob() for _ in range(99)]
    )
    state = State(game=game, heights=np.zeros(4))
    checksum, profile = state.checksum(), state.profile()
    rows = {each.path: each for each in profile.branches}
    assert list(rows)[:3] == ["game", "game.level", "game.level.walls"]
    assert (rows["game.level.walls"].objects, rows["game.level.walls[*].at"].objects) == (1201, 400)
    assert rows["game.level.walls"].share > 5 * rows["game.mobs"].share > 0
    assert "    1,201  game.level.walls\n" in str(profile) and state.checksum() == checksum
    lighter = State(game=Objects(game, assets={"walls": walls})).profile()
    assert {each.path: each.objects for each in lighter.branches}["game.level.walls"] == 401

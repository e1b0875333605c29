"""Games that are broken on purpose are caught, at the right tick and field."""

import itertools
import random

import numpy as np
import pytest
from rollback.support.games import FIRE, Recorder, Score, Skirmish, recorded, script, straight

from tiptap_actors.rollback import DesyncError, State, diff, sync_test
from tiptap_actors.rollback.sync import sync_test as sync

QUIET = [(0, 0)] * 10
ONE_SHOT = [*QUIET, (FIRE, 0), *QUIET]


def desync(game, inputs=ONE_SHOT, **options):
    with pytest.raises(DesyncError) as caught:
        sync_test(game.state, game.step, inputs, **options)
    return caught.value.tick, [each.place for each in caught.value.differences]


@pytest.mark.parametrize("depth", [1, 8, 1024])
def test_a_sound_game_passes_and_ends_where_a_straight_run_does(depth):
    game, inputs = Skirmish(), script(2, 30)
    sync_test(game.state, game.step, iter(np.array(inputs)), depth)
    assert game.state.checksum() == straight(Skirmish(), inputs)[0][-1]


def test_a_straight_run_is_followed_by_wrong_and_right_steps_from_each_tick():
    game = Recorder()
    sync_test(game.state, game.step, [[1], [2], [2], [2], [3]], depth=2)
    by_start = ["12", "11" + "22", "22", "22" + "23", "2" + "3"]
    assert "".join(str(value) for (value,) in game.calls) == "12223" + "".join(by_start)


def test_the_default_depth_is_eight():
    game = Recorder()
    sync_test(game.state, game.step, [[value] for value in range(12)])
    assert [value for (value,) in game.calls[12:21]] == [*range(8), 0]


def test_endless_inputs_are_checked_a_stretch_at_a_time(monkeypatch):
    monkeypatch.setattr(sync, "STRETCH_TICKS", 10)
    game, inputs = Skirmish(), script(2, 35)
    sync_test(game.state, game.step, (row for row in inputs), depth=3)
    assert game.state.checksum() == straight(Skirmish(), inputs)[0][-1]
    broken = Recorder(lambda inputs: [len(broken.calls)] if inputs == (25,) else None)
    assert desync(broken, zip(itertools.count())) == (25, ["events"])


class Bomb:
    """A press lights a fuse that the state lacks."""

    def __init__(self):
        self.now, self.health, self.fuse = np.array(0), np.array(100), None
        self.state, self.rows = State(now=self.now, health=self.health), set()

    def step(self, inputs):
        self.rows.add(inputs)
        self.now += 1
        if inputs[1]:
            self.fuse = int(self.now) + 30
        if self.now == self.fuse:
            self.health -= 10


@pytest.mark.parametrize("depth", [1, 8])
@pytest.mark.parametrize(("pressed", "held"), [(0, 1), (5, 1), (5, 20)])
def test_a_timer_that_only_a_wrong_guess_would_move(pressed, held, depth):
    game, inputs = Bomb(), [(3, 0)] * pressed + [(4, 1)] * held + [(3, 0)] * 35
    with pytest.raises(DesyncError, match="the state lacks: self.fuse") as caught:
        sync_test(game.state, game.step, inputs, depth)
    assert caught.value.tick == pressed + held + 30
    assert [str(each) for each in caught.value.differences] == ["health is 90 here and 100 there"]
    assert game.rows == set(inputs)


@pytest.mark.parametrize("depth", [1, 8])
def test_a_counter_outside_the_state(depth):
    class Game(Skirmish):
        combo = 0

        def fire(self, actor, target):
            self.combo += 1
            self.actors.drain(target, "health", self.combo)
            return []

    assert desync(Game(), depth=depth) == (11, ["actors.health[1]"])


def test_an_unsaved_random_generator():
    class Game(Skirmish):
        recoil = random.Random(1)

        def fire(self, actor, target):
            self.position["speed"][0] = self.recoil.random()
            return []

    assert desync(Game()) == (11, ["position.speed[0]"])


def test_a_restore_that_forgets_a_field():
    class Forgetful(Score):
        def restore(self, data):
            pass

    game = Skirmish()
    game.score = Forgetful()
    game.state = State(actors=game.actors, dice=game.dice, score=game.score)
    assert desync(game, depth=3) == (0, ["score.shots"])


def test_an_event_that_depends_on_something_unsaved():
    class Game(Skirmish):
        announced = False

        def fire(self, actor, target):
            first, self.announced = not self.announced, True
            return ["first blood"] * first

    game = Game()
    with pytest.raises(DesyncError) as caught:
        sync_test(game.state, game.step, ONE_SHOT)
    assert str(caught.value).splitlines() == [
        "tick 10: events is ('first blood',) here and () there",
        "the step changed what the state lacks: self.announced",
    ]


def test_a_countdown_that_restarts_on_one_peer():
    class Restarts(Skirmish):
        def fire(self, actor, target):
            events = super().fire(actor, target)
            if 0 < self.actors.countdown(target) < 5:
                self.actors.revive(target)
                self.actors.set_level(target, "shield", 0)
                self.actors.kill(target)
            return events

    inputs = [(FIRE, 0)] * 12
    _, events = straight(Skirmish(), inputs)
    killed_in = next(tick for tick, event in events if event[0] == "kill")
    here, there = recorded(Skirmish(), inputs), recorded(Restarts(), inputs)
    game = Restarts()
    with pytest.raises(DesyncError) as caught:
        here.replay().verify(game.state, game.step)
    tick = caught.value.tick
    assert tick == killed_in + 2
    found = [str(each) for each in diff(here.snapshot(tick), there.snapshot(tick))]
    assert "actors.countdown[1] is 4 here and 5 there" in found


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"depth": 0}, ValueError, "depth is 0; it must be 1 to 1024"),
        ({"depth": 1025}, ValueError, "depth is 1025"),
        ({"depth": 2.0}, TypeError, "depth is 2.0"),
        ({"state": {}}, TypeError, "must be a State"),
        ({"inputs": [[-1]]}, ValueError, "an input of tick 0 is -1"),
        ({"inputs": [[True]]}, TypeError, "an input of tick 0 is True"),
    ],
)
def test_what_a_timeline_would_refuse_is_refused(arguments, error, message):
    game = Recorder()
    with pytest.raises(error, match=message):
        sync_test(**{"state": game.state, "step": game.step, "inputs": [[1]]} | arguments)
    assert game.calls == []

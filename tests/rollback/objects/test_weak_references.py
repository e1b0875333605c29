"""Weak references load, and a step cannot depend on one that saved ticks keep alive."""

import weakref

import pytest
from rollback.support import lag
from rollback.support.programs import assert_refused

from tiptap_actors.rollback import Objects, State, Timeline, sync_test


class Mob:
    def __init__(self, number=0):
        self.number = number

    def on_hit(self): ...


class Game:
    def __init__(self, watch):
        self.mobs = [Mob(0), Mob(1)]
        self.watched = watch(self.mobs)

    def step(self, inputs):
        if inputs[0]:
            del self.mobs[0]


CONTAINERS = {
    "set": weakref.WeakSet,
    "values": lambda mobs: weakref.WeakValueDictionary(enumerate(mobs)),
    "keys": lambda mobs: weakref.WeakKeyDictionary(dict.fromkeys(mobs, 5)),
}
WATCHERS = CONTAINERS | {
    "ref": lambda mobs: weakref.ref(mobs[0]),
    "method": lambda mobs: weakref.WeakMethod(mobs[0].on_hit),
}


@pytest.mark.parametrize("watch", CONTAINERS.values(), ids=CONTAINERS)
@pytest.mark.parametrize("is_original", [False, True])
def test_a_weak_container_loads_and_goes_on_losing_its_dead(watch, is_original):
    game = Game(watch if is_original else lambda mobs: None)
    state = State(game=Objects(game, types=[Mob]))
    game.mobs.append(Mob(2))
    state.restore(State(game=Game(watch)).snapshot())
    assert len(game.watched) == 2
    game.step([1])
    members = game.watched.values() if watch is CONTAINERS["values"] else game.watched
    assert (list(members), len(game.watched)) == (game.mobs, 1)


@pytest.mark.parametrize("watch", WATCHERS.values(), ids=WATCHERS)
def test_a_reference_that_outlives_its_mob_fails_that_step(watch):
    game = Game(watch)
    timeline = Timeline(State(game=game), game.step, players=1)
    for tick, value in enumerate([0, 0, 1]):
        timeline.add_input(0, tick, value)
    timeline.advance(), timeline.advance()
    message = r"game.watched\S* is held only by a weak reference"
    with pytest.raises(TypeError, match=message):
        timeline.advance()
    game = Game(watch)
    with pytest.raises(TypeError, match=message):
        sync_test(State(game=game), game.step, [(0,), (1,)])


def test_a_reference_that_goes_with_its_mob_or_has_another_holder_is_fine():
    def step(inputs):
        game.mobs.append(Mob(inputs[0]))
        game.watched.add(game.mobs[-1])
        game.watched.remove(game.mobs.pop(0))
        game.listener().number += 1

    game, listener = Game(weakref.WeakSet), Mob()
    game.listener = weakref.ref(listener)
    lag.run(State(game=game), step, lag.buttons(20, 3), 3)
    assert (set(game.watched), listener.number) == (set(game.mobs), 20)


def test_a_state_that_only_saves_lets_the_dead_go():
    game = Game(weakref.WeakSet)
    state = State(game=Objects(game, skip=["sprite"]))
    for left in (1, 0):
        state.snapshot(), state.checksum()
        game.step([1])
        assert len(game.watched) == left


def test_a_skipped_attribute_may_hold_a_target_and_a_restore_does_not_lose_it():
    def step(inputs):
        game.watched = weakref.ref(game.hud)

    state = State(game=Objects(game := Game(lambda mobs: None), skip=["hud"]))
    game.hud = Mob()
    lag.run(state, step, [0, 1], 1)
    assert_refused(state, state.snapshot(), "game.watched.target.*give its class in skip=")
    state = State(game=Objects(game, skip=["hud", Mob]))
    state.restore(state.snapshot())
    assert game.watched() is game.hud

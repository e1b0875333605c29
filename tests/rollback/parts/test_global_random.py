"""`State(rng=random)` in a game that calls its step itself, and in one that a timeline runs."""

import random

import pytest
from rollback.support.games import feed

from tiptap_actors.rollback import State, Timeline


@pytest.fixture(autouse=True)
def undisturbed_module():
    before = random.getstate()
    yield
    random.setstate(before)


def rolls():
    return [random.random(), random.gauss(0, 1), random.gauss(0, 1)]


def test_a_save_goes_on_with_the_rolls_that_the_saved_game_had_next():
    random.seed(1)
    state = State(rng=random)
    random.gauss(0, 1)  # which leaves a spare result
    data, checksum, future = state.snapshot(), state.checksum(), rolls()
    assert state.checksum() != checksum
    random.seed(2)
    continued = State(rng=random)
    continued.restore(data)
    assert continued.checksum() == checksum and rolls() == future


def test_a_checkpoint_does_too():
    state = State(rng=random)
    rolls()
    checkpoint, future = state.save(), rolls()
    for _ in range(2):
        state.load(checkpoint)
        assert rolls() == future


def played(state, drawn):
    return feed(Timeline(state, lambda _: drawn.append(random.random()), players=1), [(0,)] * 2)


def test_a_timeline_starts_from_the_seed_and_leaves_the_module_alone():
    random.seed(1)
    state, drawn = State(rng=random), []
    expected = [random.random(), random.random()]  # as a title screen might draw them
    outside = random.getstate()
    timeline = played(state, drawn)
    assert drawn == expected and random.getstate() == outside
    rolls()
    assert state.checksum() == timeline.checksum(2)
    outside = random.getstate()
    timeline.replay().verify(State(rng=random), lambda _: random.random() and None)
    assert random.getstate() == outside


def test_a_timeline_goes_on_from_a_save_that_was_opened_before_it():
    data, future = State(rng=random).snapshot(), [random.random(), random.random()]
    state, drawn = State(rng=random), []
    state.restore(data)
    rolls()
    played(state, drawn)
    assert drawn == future

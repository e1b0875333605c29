"""How a timeline treats Python's garbage collector."""

import gc

import pytest

from tiptap_actors.rollback import State, Timeline


@pytest.fixture(autouse=True)
def collector_put_back():
    yield
    gc.enable()


@pytest.mark.parametrize("is_collecting", [True, False])
def test_the_collector_waits_for_the_steps_and_is_then_as_it_was(is_collecting):
    seen = []
    timeline = Timeline(State(game=[]), lambda inputs: seen.append(gc.isenabled()))
    if not is_collecting:
        gc.disable()
    timeline.advance()
    assert seen == [False]
    assert gc.isenabled() == is_collecting


def test_the_collector_runs_again_after_a_step_has_raised():
    timeline = Timeline(State(game=[]), lambda inputs: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        timeline.advance()
    assert gc.isenabled()

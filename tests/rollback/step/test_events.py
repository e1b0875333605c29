"""Each event is new once, then confirmed or cancelled once."""

import dataclasses
import enum
from collections import namedtuple

import numpy as np
import pytest
from rollback.support.games import Recorder

from tiptap_actors.rollback import DesyncError, State, sync_test

Hurt, Blocked = namedtuple("Hurt", "actor"), namedtuple("Blocked", "actor")
Sound, Flash = enum.IntEnum("Sound", "BANG"), enum.IntEnum("Flash", "RED")
Sides = enum.Flag("Sides", "LEFT RIGHT")
Frozen = dataclasses.make_dataclass("Frozen", ["value"], frozen=True)


class Boom:
    pass


def emitting(*by_input):
    return Recorder(lambda inputs: list(by_input[inputs[0]]), players=1).timeline


def lists(report):
    return report.new, report.cancelled, report.confirmed


def at(tick, events):
    return [(tick, event) for event in events]


def test_an_event_on_real_inputs_is_new_and_confirmed_at_once():
    timeline = emitting("ba")
    timeline.add_input(0, 0, 0)
    assert lists(timeline.advance()) == (at(0, "ba"), [], at(0, "ba"))
    assert lists(timeline.settle()) == ([], [], [])


@pytest.mark.parametrize(
    ("predicted", "real", "new", "cancelled"),
    [
        ("a", "a", "", ""),
        ("a", "", "", "a"),
        ("", "a", "a", ""),
        ("ab", "ba", "", ""),
        ("aa", "aaa", "a", ""),
        ("abab", "a", "", "bab"),
        ("zay", "cab", "cb", "zy"),
    ],
)
def test_a_rollback_reports_only_what_changed(predicted, real, new, cancelled):
    timeline = emitting(predicted, real)
    assert lists(timeline.advance()) == (at(0, predicted), [], [])
    timeline.add_input(0, 0, 1)
    assert lists(timeline.settle()) == (at(0, new), at(0, cancelled), at(0, real))


def test_an_event_that_moves_to_another_tick_is_cancelled_and_new():
    timeline = emitting([], ["kill"])
    timeline.add_input(0, 1, 1)
    assert [timeline.advance().new for _ in range(2)] == [[], [(1, "kill")]]
    timeline.add_input(0, 0, 1)
    timeline.drop(0, 1)
    assert lists(timeline.settle()) == ([(0, "kill")], [(1, "kill")], [(0, "kill")])


def test_an_event_that_returns_after_being_cancelled_is_new_again():
    timeline = emitting("a", "")
    for _ in range(3):
        timeline.advance()
    timeline.add_input(0, 0, 1)
    assert timeline.settle().cancelled == [(0, "a"), (1, "a"), (2, "a")]
    timeline.add_input(0, 2, 0)
    assert lists(timeline.advance()) == ([(2, "a"), (3, "a")], [], [])


def test_a_step_may_be_a_generator_or_reuse_one_list():
    reused = []

    def reusing(inputs):
        reused[:] = inputs
        return reused

    def yielding(inputs):
        yield from inputs

    for events in (reusing, yielding):
        timeline = Recorder(events, players=1).timeline
        timeline.advance()
        timeline.add_input(0, 0, 1)
        assert lists(timeline.settle()) == ([(0, 1)], [(0, 0)], [(0, 1)])


def test_an_unhashable_event_is_refused_before_any_rollback():
    with pytest.raises(TypeError, match="hashable"):
        emitting([["kill", 1]]).advance()


ALIKE = [
    (Hurt(1), Blocked(1)),
    (Hurt(1), (1,)),
    (Sound.BANG, Flash.RED),
    (1, True),
    (("at", 3, (Sound.BANG,)), ("at", 3, (Flash.RED,))),
    (Hurt(Sound.BANG), Hurt(Flash.RED)),
    (frozenset([Sound.BANG]), frozenset([Flash.RED])),
]


@pytest.mark.parametrize(("predicted", "real"), ALIKE, ids=repr)
def test_equal_events_of_different_types_are_different_events(predicted, real):
    timeline = emitting(["step", predicted], ["step", real])
    timeline.advance()
    timeline.add_input(0, 0, 1)
    expected = [(0, real)], [(0, predicted)], [(0, "step"), (0, real)]
    assert repr(lists(timeline.settle())) == repr(expected)
    runs = iter([[predicted], [real]])
    with pytest.raises(DesyncError, match="events is"):
        sync_test(State(), lambda inputs: next(runs), [()])


def test_a_number_is_the_same_event_whether_or_not_numpy_made_it():
    timeline = emitting([("hit", np.int16(3))], [("hit", 3), "more"])
    timeline.advance()
    timeline.add_input(0, 0, 1)
    assert lists(timeline.settle())[:2] == ([(0, "more")], [])


@pytest.mark.parametrize("event", [Hurt(1), Sides.LEFT, Sound.BANG, Frozen(1), 7, "bang", b"!"])
def test_a_lone_event_is_refused(event):
    with pytest.raises(TypeError, match="it must give a list of events, even for one"):
        Recorder(lambda inputs: event).timeline.advance()


@pytest.mark.parametrize(
    ("make", "hint"),
    [
        (Boom, "each Boom equals only itself.*return a tuple"),
        (lambda: Hurt(Boom()), "each Boom equals only itself"),
        (lambda: ("speed", float("nan")), "NaN, which equals nothing; return None"),
        (lambda: Frozen(float("nan")), "two Frozen events look alike but are unequal"),
    ],
)
def test_sync_test_says_why_an_event_never_equals_itself(make, hint):
    with pytest.raises(DesyncError, match=hint):
        sync_test(State(), lambda inputs: ["fine", make()], [()])

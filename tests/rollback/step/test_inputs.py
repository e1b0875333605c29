"""Inputs in any order, predictions, and dropped players."""

import enum
import itertools

import numpy as np
import pytest
from rollback.support.games import Recorder, checksums_of, feed, straight


def solo(known=(), steps=0, **options):
    game = Recorder(players=1, **options)
    for tick, value in known:
        game.timeline.add_input(0, tick, value)
    for _ in range(steps):
        game.timeline.advance()
    return game, game.timeline


def played(timeline):
    viewer = Recorder()
    timeline.replay().verify(viewer.state, viewer.step)
    return [value for (value,) in viewer.calls]


def test_a_missing_input_repeats_the_nearest_earlier_one_or_is_zero():
    game, timeline = solo([(5, 9), (2, 7)], steps=7)
    assert game.calls == [(0,), (0,), (7,), (7,), (7,), (9,), (9,)]
    assert timeline.confirmed_tick == 0


def test_each_player_is_predicted_from_their_own_inputs():
    game = Recorder(players=3)
    feed(game.timeline, [(1, 2, 3)]).add_input(1, 1, 8)
    game.timeline.advance()
    assert game.calls == [(1, 2, 3), (1, 8, 3)]


def test_the_order_of_arrival_does_not_matter():
    values = [4, 4, 0, 6]
    expected, _ = straight(Recorder(), [(value,) for value in values])
    for order in itertools.permutations(enumerate(values)):
        _, timeline = solo(steps=4)
        for tick, value in order:
            timeline.add_input(0, tick, value)
            timeline.settle()
        assert checksums_of(timeline) == expected


@pytest.mark.parametrize("tick", [0, 1, 5], ids=["confirmed", "waiting", "beyond a gap"])
def test_an_equal_repeat_is_ignored_and_a_different_one_refused(tick):
    game, timeline = solo([(0, 7), (1, 7), (5, 7)], steps=1)
    timeline.add_input(0, tick, 7)
    with pytest.raises(
        ValueError, match=f"value is 8, .* tick {tick} is already 7; give one input"
    ):
        timeline.add_input(0, tick, 8)
    assert [timeline.advance().resimulated for _ in range(5)] == [0] * 5
    assert game.calls == [(7,)] * 6


def test_any_unsigned_64_bit_integer_reaches_step_as_a_python_int():
    given = [np.uint64(2**64 - 1), np.int8(3), enum.IntFlag("Buttons", "A B").B]
    game = Recorder(players=np.int64(3))
    for player, value in enumerate(given):
        game.timeline.add_input(np.uint8(player), np.int16(0), value)
    game.timeline.advance()
    assert game.calls == [(2**64 - 1, 3, 2)]
    assert {type(value) for value in game.calls[0]} == {int}


@pytest.mark.parametrize("method", ["add_input", "drop"])
@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ((1, 2, 5), IndexError, "player is 1; it must be 0 to 0"),
        ((-1, 2, 5), IndexError, "player is -1"),
        ((0, -1, 5), ValueError, "tick is -1"),
        ((0, 1027, 5), ValueError, "tick is 1027; it must be 0 to 1026"),
        ((0, 2**64, 5), ValueError, "tick is 18446744073709551616"),
        ((0, 2.0, 5), TypeError, "tick is 2.0"),
        ((0, 2, -1), ValueError, "value is -1"),
        ((0, 2, 2**64), ValueError, "value is 18446744073709551616"),
        ((0, 2, True), TypeError, "value is True"),
    ],
)
def test_a_bad_argument_is_named_and_changes_nothing(method, arguments, error, message):
    game, timeline = solo(steps=2)
    with pytest.raises(error, match=message):
        getattr(timeline, method)(*arguments)
    getattr(timeline, method)(0, 1026, 5)
    timeline.advance()
    assert game.calls == [(0,)] * 3


def test_a_dropped_player_is_never_waited_for():
    game, timeline = solo([(0, 5)], window=0)
    timeline.drop(0, 1)
    assert all(timeline.advance().stepped for _ in range(3))
    assert game.calls == [(5,), (0,), (0,)]
    assert played(timeline) == [5, 0, 0]


def test_drop_replaces_unconfirmed_inputs_and_ignores_late_ones():
    _, timeline = solo([(1, 5), (2, 5), (4, 5)], steps=5)
    timeline.drop(0, 2, value=9)
    timeline.add_input(0, 3, 5)
    assert timeline.settle().resimulated == 3
    assert timeline.confirmed_tick == 0  # tick 0 is still owed
    timeline.add_input(0, 0, 4)
    timeline.settle()
    assert played(timeline) == [4, 5, 9, 9, 9]


def test_drop_cannot_change_a_confirmed_input():
    _, timeline = solo(enumerate([5, 6, 6]), steps=4)
    with pytest.raises(
        ValueError, match="input for tick 0 is already 5; .* at confirmed_tick or later"
    ):
        timeline.drop(0, 0, value=6)
    timeline.drop(0, 1, value=6)
    assert timeline.settle().resimulated == 0
    assert played(timeline) == [5, 6, 6, 6]


def test_a_second_drop_can_only_move_earlier():
    _, timeline = solo(steps=3)
    for tick in (2, 1, 3):
        timeline.drop(0, tick, value=9)
    with pytest.raises(ValueError, match="already 9"):
        timeline.drop(0, 5, value=8)
    timeline.add_input(0, 0, 4)
    timeline.settle()
    assert played(timeline) == [4, 9, 9]

"""`portable`'s functions of pairs, against pygame's methods."""

import math
from collections import namedtuple

import numpy as np
import pytest
from platforms.support.floats import VECTORS, arguments

from tiptap_actors import portable

Point = namedtuple("Point", "x y")


@pytest.fixture
def vector():
    return pytest.importorskip("pygame").Vector2


def pygames_result(name, first, rest):
    """Two of its methods change the vector, and return nothing."""
    method = getattr(first, "distance_to" if name == "distance" else name)
    result = method(tuple(first)) if name == "from_polar" else method(*rest)
    return first if result is None else result


@pytest.mark.parametrize("name", VECTORS)
def test_results_are_pygames_to_within_rounding(name, vector):
    tolerance = 1e-9 if name == "dot" else 1e-11  # its results are a thousand times as large
    for first, *rest in arguments(name, 300):
        ours = getattr(portable, name)(vector(first), *rest)
        theirs = pygames_result(name, vector(first), rest)
        assert type(ours) is type(theirs)
        assert np.array(ours) == pytest.approx(np.array(theirs), rel=0, abs=tolerance)


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ((3, 4), (-4.0, 3.0)),
        ([3, 4], [-4.0, 3.0]),
        (Point(3, 4), Point(-4.0, 3.0)),
        (np.array([3, 4]), np.array([-4.0, 3.0])),
        (np.array([3, 4], np.float32), np.array([-4, 3], np.float32)),
    ],
)
def test_a_result_is_a_new_pair_of_the_type_given(given, expected):
    before = repr(given)
    assert repr(portable.rotate(given, 90)) == repr(expected) and repr(given) == before
    assert portable.move_towards(given, (0, 0), 0) is not given


def test_right_angles_are_exact_however_many_turns_come_first():
    for turns in 0, -1, 10**12:
        turned = [portable.rotate((2, 0), 360 * turns + 90 * n) for n in range(4)]
        assert repr(turned) == "[(2.0, 0.0), (0.0, 2.0), (-2.0, 0.0), (0.0, -2.0)]"
    assert [portable.angle_to((1, 0), each) for each in turned] == [0, 90, 180, -90]


def test_the_ends_of_a_move_are_exact():
    here, there = (0.1, 0.7), (5.3, -0.3)
    assert portable.lerp(here, there, 0) == portable.move_towards(here, there, 0) == here
    assert portable.lerp(here, there, 1) == portable.move_towards(here, there, 99) == there
    assert portable.move_towards(here, here, -1) == here
    assert portable.move_towards((0, 0), (3, 4), -10) == (-6, -8)


def test_simple_lengths_bounces_and_angles_are_exact():
    assert portable.scale_to_length((0, 3), 7) == (0, 7)
    assert [portable.clamp_magnitude((0, y), 2) for y in (0, 1, 5)] == [(0, 0), (0, 1), (0, 2)]
    assert portable.clamp_magnitude((0, -1), 2, 3) == (0, -2)
    assert portable.reflect((0.1, 0.7), (0, -9)) == (0.1, -0.7)
    assert portable.as_polar((0, 2)) == (2, 90) and portable.from_polar((2, 90)) == (0, 2)


def test_bad_arguments_are_refused():
    for call in (
        lambda: portable.scale_to_length((0, 0), 1),
        lambda: portable.clamp_magnitude((0, 0), 1, 2),
        lambda: portable.reflect((1, 1), (0, 0)),
    ):
        with pytest.raises(ValueError, match="length 0"):
            call()
    for limits in [-1], [3, 2]:
        with pytest.raises(ValueError, match="cannot clamp"):
            portable.clamp_magnitude((1, 0), *limits)
    with pytest.raises(ValueError, match="length 0"):
        portable.normalize((0, -0.0))
    with pytest.raises(ValueError, match="from 0 to 1, not 1.5"):
        portable.lerp((0, 0), (1, 1), 1.5)
    with pytest.raises(ValueError, match=r"a pair of numbers, not \(1, 2, 3\)"):
        portable.distance((0, 0), (1, 2, 3))
    for bad in 5, None, "12", (1, None), {1, 2}:
        with pytest.raises(TypeError):
            portable.length(bad)
    assert all(map(math.isnan, portable.rotate((1, 0), math.inf)))

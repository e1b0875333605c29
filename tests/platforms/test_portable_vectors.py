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


@pytest.mark.parametrize("name", VECTORS)
def test_results_are_pygames_to_within_rounding(name, vector):
    method = getattr(vector, "distance_to" if name == "distance" else name)
    for first, *rest in arguments(name, 300):
        ours, theirs = getattr(portable, name)(vector(first), *rest), method(vector(first), *rest)
        assert type(ours) is type(theirs)
        assert np.array(ours) == pytest.approx(np.array(theirs), rel=0, abs=1e-11)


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


def test_bad_arguments_are_refused():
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

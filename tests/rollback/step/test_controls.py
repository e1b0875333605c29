"""Named buttons and axes, as one input."""

import math
import pickle
from fractions import Fraction
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tiptap_actors.rollback import Controls, State

PAD = Controls("left", "fire", aim=range(800), turn=range(-2, 3), zoom=range(50, 9, -10))
AT_REST = {"left": False, "fire": False, "aim": 0, "turn": 0, "zoom": 10}
RANGES = st.builds(range, st.integers(-40, 40), st.integers(-40, 40), st.sampled_from([1, 2, -3]))


# Replays hold these numbers, so they can never change.
@pytest.mark.parametrize(
    ("values", "packed"),
    [
        ({}, 0),
        ({"left": True}, 0b000_000_0000000000_01),
        ({"fire": True}, 0b000_000_0000000000_10),
        ({"aim": 799}, 0b000_000_1100011111_00),
        ({"turn": 2}, 0b000_010_0000000000_00),
        ({"turn": -2}, 0b000_011_0000000000_00),
        ({"turn": -1}, 0b000_100_0000000000_00),
        ({"zoom": 50}, 0b001_000_0000000000_00),
        ({"fire": True, "aim": 5, "turn": 1, "zoom": 20}, 0b100_001_0000000101_10),
    ],
)
def test_the_layout_is_fixed(values, packed):
    assert PAD.pack(**values) == packed
    assert vars(PAD.unpack(packed)) == AT_REST | values


def test_the_layout_is_fixed_at_its_edges():
    assert list(vars(PAD.unpack(2**64 - 1)).values()) == [True, True, 223, 2, 40]
    edges = Controls(tie=range(-1, 2, 2), one=range(7, 8), four=range(4), last=range(2))
    assert vars(edges.unpack(0)) == {"tie": 1, "one": 7, "four": 0, "last": 0}
    assert (edges.pack(tie=-1), edges.pack(four=3), edges.pack(last=1)) == (1, 6, 8)
    assert Controls(wide=range(-(2**63), 2**63)).pack(wide=-1) == 2**64 - 1


@given(RANGES.filter(len), st.integers(-99, 99) | st.floats(-99, 99), st.integers(0, 2**64 - 1))
def test_an_axis_takes_its_nearest_value_and_any_input_is_in_range(values, given, packed):
    controls = Controls("fire", x=values)
    got = controls.unpack(controls.pack(x=given)).x
    assert got in values and abs(got - given) == pytest.approx(min(abs(v - given) for v in values))
    assert abs(controls.unpack(0).x) == min(map(abs, values))
    assert controls.unpack(packed).x in values


@pytest.mark.parametrize(
    ("value", "aim"),
    [(math.inf, 799), (-math.inf, 0), (10**400, 799), (np.uint8(200), 200), (Fraction(8, 3), 3)],
)
def test_any_number_will_do(value, aim):
    pad = PAD.unpack(np.uint64(PAD.pack(aim=value, left=np.True_, fire=0)))
    assert (pad.aim, pad.left, pad.fire) == (aim, True, False)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: Controls("a", x=range(2**64)), ValueError, "need 65 bits"),
        (lambda: Controls("a", a=range(2)), ValueError, "two controls are named 'a'"),
        (lambda: Controls("left right"), ValueError, "no attribute can be"),
        (lambda: Controls("pass"), ValueError, "no attribute can be"),
        (lambda: Controls(["left"]), TypeError, "give each by its name"),
        (lambda: Controls(x=800), TypeError, "x is 800; an axis must be a range"),
        (lambda: Controls(x=range(0)), ValueError, "empty"),
        (lambda: PAD.pack(fier=True), TypeError, "Did you mean 'fire'"),
        (lambda: PAD.pack(aim="3"), TypeError, "aim is '3'; it must be a number"),
        (lambda: PAD.pack(aim=math.nan), ValueError, "aim is NaN"),
        (lambda: PAD.unpack((1, 2)), TypeError, "must be an integer"),
        (lambda: PAD.unpack(-1), ValueError, "must be 0 to"),
    ],
)
def test_mistakes_are_named(call, error, message):
    with pytest.raises(error, match=message):
        call()


def test_a_game_may_keep_its_controls_and_the_last_pad():
    ours, theirs = (SimpleNamespace(controls=Controls("self", x=range(9)), last=None) for _ in "ab")
    state, other = State(game=ours), State(game=theirs)
    ours.last = ours.controls.unpack(ours.controls.pack(self=True, x=4))
    other.restore(state.snapshot())
    assert vars(theirs.last) == {"self": True, "x": 4}
    assert repr(pickle.loads(pickle.dumps(ours.controls))) == "Controls('self', x=range(0, 9))"

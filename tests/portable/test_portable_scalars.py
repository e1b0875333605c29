"""`portable`'s functions of numbers, against mpmath and `math`."""

import inspect
import math
import random
import statistics
import struct
from fractions import Fraction

import numpy as np
import pytest
from platforms.support.floats import SCALARS, arguments, odd_arguments

from tiptap_actors import portable

mpmath = pytest.importorskip("mpmath")


def units_off(name, given):
    """How far the result is from the true one, in units of the last place."""
    with mpmath.workprec(160):
        true = getattr(mpmath, "power" if name == "pow" else name)(*map(mpmath.mpf, given))
        return float(abs(getattr(portable, name)(*given) - true) / math.ulp(float(true)))


def outcome(function, given):
    try:
        return function(*given)
    except (ArithmeticError, TypeError, ValueError) as error:
        return type(error)


@pytest.mark.parametrize("name", SCALARS)
def test_results_are_within_four_units_in_the_last_place(name):
    assert max(units_off(name, given) for given in arguments(name, 300)) < 4


@pytest.mark.parametrize("name", ["sin", "cos", "tan"])
@pytest.mark.parametrize("angle", [45.553093477052, 321307.9594422229, 5.319372648326541e255])
def test_so_are_those_for_floats_very_near_a_quarter_turn(name, angle):
    assert min(abs(mpmath.sin(angle)), abs(mpmath.cos(angle))) < 1e-16
    assert units_off(name, [angle]) < 4


@pytest.mark.parametrize("name", SCALARS)
def test_zeros_infinities_nan_and_errors_are_those_of_math(name):
    for given in odd_arguments(name):
        ours, theirs = (outcome(getattr(each, name), given) for each in (portable, math))
        if isinstance(theirs, type):
            assert ours is theirs, given
        elif math.isnan(theirs):
            assert struct.pack(">d", ours).hex() == "7ff8000000000000", given
        elif theirs == 0 or math.isinf(theirs):
            assert repr(ours) == repr(theirs), given
        elif all(map(math.isfinite, given)) and 0 not in given:
            assert units_off(name, given) < 4, given
        else:
            assert ours == theirs, given


@pytest.mark.parametrize("name", SCALARS)
def test_arguments_are_those_of_math(name):
    ours, theirs = getattr(portable, name), getattr(math, name)
    numbers = 1, True, Fraction(1, 2), np.float32(0.5), np.int8(1), 10**400, -(10**400)
    for value in *numbers, "1", b"1", None, 1j, [1]:
        for given in (), (value,), (value, 2), (2, value), (value, 2, 2):
            result, expected = outcome(ours, given), outcome(theirs, given)
            assert type(result) is type(expected), given
            assert result is expected or result == pytest.approx(expected, rel=1e-15), given
    parameters = inspect.signature(ours).parameters.values()
    assert {each.kind for each in parameters} == {inspect.Parameter.POSITIONAL_ONLY}


def test_results_that_a_float_can_hold_exactly_are_exact():
    for base in range(-30, 31):
        for power in range(11):
            assert portable.pow(base, power) == base**power
        assert portable.pow(base * base, 0.5) == abs(base)
    assert all(portable.pow(2, power) == math.ldexp(1, power) for power in range(-1074, 1024))
    assert portable.exp(0) == portable.cos(0) == portable.sin(math.pi / 2) == 1
    assert portable.log(math.e) == 1 and portable.atan2(7, 7) == math.pi / 4


def test_the_last_results_before_overflow_and_underflow():
    assert units_off("exp", [709.782712893384]) < 1
    assert outcome(portable.exp, [math.nextafter(709.782712893384, 710)]) is OverflowError
    assert (portable.exp(-745.13), portable.exp(-745.14)) == (5e-324, 0)


@pytest.mark.parametrize("make", [random.Random, np.random.default_rng])
def test_gauss_is_normal_and_draws_twice(make):
    dice, twin = make(1), make(1)
    draws = sorted(portable.gauss(dice, mu=10, sigma=3) for _ in range(4000))
    normal = statistics.NormalDist(10, 3)
    gap = max(abs(normal.cdf(draw) - rank / 4000) for rank, draw in enumerate(draws))
    assert gap < 0.026  # Kolmogorov and Smirnov's limit, at one in a hundred
    assert [twin.random() for _ in range(8001)][-1] == dice.random()
    assert portable.gauss(make(2)) == portable.gauss(make(2), 0, 1)

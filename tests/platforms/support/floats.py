"""Arguments for `portable`, made with exact operations so that every platform has the same."""

import itertools
import math
import random

ODD = [0.0, 5e-324, 1e-300, 0.5, 1.0, 2.0, 2.5, 3.0, 1e300, 1.7976931348623157e308, math.inf]
ODD += [-each for each in ODD] + [math.nan, -math.nan]


def between(dice, low, high):
    return low + (high - low) * dice.random()


def any_size(dice, low=-1022, high=1023):
    """A positive number whose exponent is equally likely to be any in the range."""
    return math.ldexp(1 + dice.random(), int(between(dice, low, high)))


def signed(dice, low=-1022, high=1023):
    return math.copysign(any_size(dice, low, high), dice.random() - 0.5)


def _angles(dice):
    yield (between(dice, -7, 7),)
    yield (between(dice, -1e6, 1e6),)
    yield (int(between(dice, 0, 1.9e6)) * (math.pi / 2),)  # where most bits cancel
    yield (signed(dice),)


def _sines(dice):
    yield (between(dice, -1, 1),)
    yield (signed(dice, -60, -1),)
    yield (1 - any_size(dice, -53, -1),)


def _slopes(dice):
    yield (between(dice, -2, 2),)
    yield (signed(dice, -60, 60),)


def _points(dice):
    yield between(dice, -800, 800), between(dice, -800, 800)
    yield signed(dice), signed(dice)


def _exponents(dice):
    yield (between(dice, -5, 5),)
    yield (between(dice, -750, 709),)
    yield (signed(dice, -60, 0),)


def _logs(dice):
    yield (between(dice, 0.5, 2),)
    yield (1 + signed(dice, -52, -2),)
    yield (any_size(dice),)
    yield (any_size(dice, -52, 0) * 2.2250738585072014e-308,)
    yield between(dice, 1, 1e6), between(dice, 1.5, 20)


def _powers(dice):
    yield between(dice, 0, 100), between(dice, -5, 5)
    yield between(dice, -20, 0), int(between(dice, -200, 100))
    yield any_size(dice), between(dice, -1, 1)
    near = signed(dice, -50, -5)
    yield 1 + near, between(dice, -650, 650) / near  # the power multiplies the logarithm's error


SCALARS = {"sin": _angles, "cos": _angles, "tan": _angles, "asin": _sines, "acos": _sines}
SCALARS |= {"atan": _slopes, "atan2": _points, "exp": _exponents, "log": _logs, "pow": _powers}
# What each takes after its first pair: a pair, or a number in a range.
VECTORS = {"length": [], "normalize": [], "distance": [None], "angle_to": [None]}
VECTORS |= {"rotate": [(-999, 999)], "lerp": [None, (0, 1)], "move_towards": [None, (-50, 500)]}
VECTORS |= {"dot": [None], "reflect": [None], "as_polar": [], "from_polar": []}
VECTORS |= {"scale_to_length": [(-50, 500)], "clamp_magnitude": [(0, 500), (500, 900)]}


def arguments(name, rounds):
    dice = random.Random(1)
    for _ in range(rounds):
        if name in SCALARS:
            yield from SCALARS[name](dice)
        else:
            yield tuple(
                between(dice, *span) if span else next(_points(dice))
                for span in (None, *VECTORS[name])
            )


def odd_arguments(name):
    """Every combination of zeros, infinities, NaN and other edges."""
    if name in SCALARS:
        counts = {"atan2": [2], "pow": [2], "log": [1, 2]}.get(name, [1])
        return [each for count in counts for each in itertools.product(ODD, repeat=count)]
    few = [0.0, -0.0, 1.0, math.inf, -math.nan]
    pairs = list(itertools.product(few, repeat=2))
    return list(itertools.product(pairs, *(few if span else pairs for span in VECTORS[name])))

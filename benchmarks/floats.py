"""`portable` against `math`, `random` and pygame, whose results differ between machines."""

import math
import random

from pygame import Vector2

from benchmarks.measuring import LIBRARY, against_fastest, medians, over_arguments
from tiptap_actors import portable

CALLS = 2000
SCALARS = [
    *((name, [(-size, size)]) for name in ("sin", "cos", "tan") for size in (7, 1_000_000)),
    ("asin", [(-1, 1)]),
    ("acos", [(-1, 1)]),
    ("atan", [(-10, 10)]),
    ("atan2", [(-800, 800), (-600, 600)]),
    ("exp", [(-10, 10)]),
    ("log", [(0, 1000)]),
    ("pow", [(0, 100), (-3, 3)]),
]
# Each function, what it takes after the first pair, and what a game would otherwise call.
VECTORS = [
    ("length", "", "length"),
    ("distance", "b", "distance_to"),
    ("normalize", "", "normalize"),
    ("rotate", "30.5", "rotate"),
    ("angle_to", "b", "angle_to"),
    ("lerp", "b, 0.25", "lerp"),
    ("move_towards", "b, 5.0", "move_towards"),
]


def _compared(work, parameters, arguments, ours, peer, theirs, target=None):
    """`ours` and `theirs` are each the code, and the function that it calls `f`."""
    rivals = {
        name: over_arguments(code, parameters, lambda f=function: {"f": f}, arguments)
        for name, (code, function) in {LIBRARY: ours, peer: theirs}.items()
    }
    return against_fastest(work, medians(rivals, 41), [peer], target)


def rows():
    dice = random.Random(1)
    for name, spans in SCALARS:
        names = "x, y," if len(spans) == 2 else "x,"
        given = [[dice.uniform(*span) for span in spans] for _ in range(CALLS)]
        ours, theirs = ((f"f({names})", getattr(each, name)) for each in (portable, math))
        work = f"{name}, up to {spans[0][1]:,}"
        yield _compared(work, names, given, ours, f"math.{name}", theirs, 0.5)
    ours, theirs = (("f(x, 0, 1)", each.gauss) for each in (portable, random.Random))
    yield _compared("gauss", "x", [dice] * CALLS, ours, "Random.gauss", theirs, 0.5)

    pairs = [[(dice.uniform(0, 800), dice.uniform(0, 600)) for _ in "ab"] for _ in range(CALLS)]
    ours, theirs = (("f(a, b)", each) for each in (portable.distance, math.dist))
    yield _compared("distance, of tuples", "a, b", pairs, ours, "math.dist", theirs, 0.5)
    vectors = [list(map(Vector2, each)) for each in pairs]
    for name, rest, method in VECTORS:
        ours, theirs = (f"f(a, {rest})", getattr(portable, name)), (f"a.{method}({rest})", None)
        yield _compared(f"{name}, of Vector2", "a, b", vectors, ours, f"Vector2.{method}", theirs)

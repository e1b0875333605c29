"""The float operations that docs/floats.md calls safe give the same bits on every platform."""

import hashlib
import json
import math
import operator
import random
import struct
from pathlib import Path

import pytest
from platforms.support.floats import signed

GOLDEN = Path(__file__).parents[1] / "golden/float_operations.json"
SAFE = {
    **{name: getattr(operator, name) for name in ("add", "sub", "mul", "truediv")},
    **{name: getattr(operator, name) for name in ("floordiv", "mod")},
    **{name: getattr(math, name) for name in ("fmod", "copysign")},
    "round": lambda x, y: round(x, 3) + round(y),
    "floor, ceil and int": lambda x, y: math.floor(x) + math.ceil(y) + int(x),
    "sqrt": lambda x, _: math.sqrt(abs(x)),
    "hypot": math.hypot,
    "dist": lambda x, y: math.dist((x, 1), (2, y)),
    "degrees": lambda x, _: math.degrees(x),
    "radians": lambda x, _: math.radians(x),
    "fsum": lambda x, y: math.fsum([x, y, 0.1, x * y]),
}


def digest(name):
    dice = random.Random(1)
    operation = dice.uniform if name == "uniform" else SAFE[name]
    results = [operation(signed(dice, -8, 12), signed(dice, -8, 12)) for _ in range(5000)]
    return hashlib.sha256(struct.pack(f"<{len(results)}d", *results)).hexdigest()


@pytest.mark.parametrize("name", [*SAFE, "uniform"])
def test_every_bit_is_as_it_was_recorded(name):
    assert digest(name) == json.loads(GOLDEN.read_text("utf-8"))[name]

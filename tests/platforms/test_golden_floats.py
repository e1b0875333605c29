"""Replays depend on every bit that `portable` gives, so these digests may never change."""

import hashlib
import json
import random
import struct
from pathlib import Path

import pytest
from platforms.support.floats import arguments, odd_arguments

from tiptap_actors import portable

# Each file has the functions that one release added.
GOLDEN = sorted((Path(__file__).parents[1] / "golden").glob("portable_v*.json"))


def bits(function, given):
    try:
        result = function(*given)
    except (ArithmeticError, ValueError) as error:
        return type(error).__name__.encode()
    return struct.pack("<2d", *result) if isinstance(result, tuple) else struct.pack("<d", result)


def digest(name):
    if name == "gauss":
        cases = [(random.Random(1), 5, 3)] * 2000
    else:
        cases = [*arguments(name, 1000), *odd_arguments(name)]
    results = b"".join(bits(getattr(portable, name), given) for given in cases)
    return hashlib.sha256(results).hexdigest()


@pytest.mark.parametrize("name", portable.__all__)
def test_every_bit_is_as_it_was_recorded(name):
    files = [json.loads(path.read_text("utf-8")) for path in GOLDEN]
    assert [recorded[name] for recorded in files if name in recorded] == [digest(name)]

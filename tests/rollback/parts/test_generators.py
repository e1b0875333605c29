"""Random generators resume exactly, and never take a state that would crash or hang them."""

import copy
import random
import struct

import numpy as np
import pytest
from rollback.support.formats import with_field
from roster.support.games import refused

from tiptap_actors import SnapshotError
from tiptap_actors.rollback import State, diff, sync_test
from tiptap_actors.rollback.parts import generators

NAMES = ["Random", "MT19937", "PCG64", "PCG64DXSM", "Philox", "SFC64"]


def make(name, seed=1):
    if name == "Random":
        return random.Random(seed)
    return np.random.Generator(getattr(np.random, name)(seed))


def draw(rng):
    """Every other call leaves half a draw buffered."""
    return rng.gauss(0, 1) if isinstance(rng, random.Random) else rng.random(dtype=np.float32)


@pytest.mark.parametrize("draws", [0, 1, 2, 625])
@pytest.mark.parametrize("name", NAMES)
def test_a_restored_generator_goes_on_alike(name, draws):
    source, target = make(name), make(name, seed=2)
    draw(target)
    for _ in range(draws):
        draw(source)
    assert diff(State(rng=source).snapshot(), State(rng=target).snapshot())
    State(rng=target).restore(State(rng=source).snapshot())
    assert State(rng=target).checksum() == State(rng=source).checksum()
    assert [draw(target) for _ in range(5)] == [draw(source) for _ in range(5)]


@pytest.mark.parametrize("name", NAMES)
def test_a_generator_rolls_back(name):
    rng, alone = make(name), make(name)
    sync_test(State(rng=rng), lambda inputs: [draw(rng)], [()] * 6, depth=3, allow=[random.gauss])
    assert draw(rng) == [draw(alone) for _ in range(7)][-1]


@pytest.mark.parametrize("name", NAMES)
def test_another_kind_of_generator_is_refused(name):
    state = State(rng=make(name))
    for other in set(NAMES) - {name}:
        with refused(state, SnapshotError, "part 'rng'"):
            state.restore(State(rng=make(other)).snapshot())


@pytest.mark.parametrize("draws", [0, 1, 2, 625])
def test_reading_a_random_in_place_gives_what_getstate_does(draws, monkeypatch):
    rng, other = make("Random"), make("Random", seed=2)
    for _ in range(draws):
        draw(rng)
    in_place = State(rng=rng)
    monkeypatch.setattr(generators, "_twister_memory", lambda generator: None)
    by_calls = State(rng=other)
    by_calls.restore(in_place.snapshot())
    assert other.getstate() == rng.getstate()
    assert (by_calls.snapshot(), by_calls.checksum()) == (in_place.snapshot(), in_place.checksum())


def test_this_python_lets_a_random_be_read_in_place():
    assert generators._twister_memory(random.Random()) is not None


def test_a_copied_state_reads_the_copied_generator():
    rng = make("Random")
    state = State(rng=rng)
    before = state.checksum()
    copied_rng, copied = copy.deepcopy((rng, state))
    draw(copied_rng)
    assert state.checksum() == before != copied.checksum()


def test_a_subclasss_own_setstate_is_called():
    class Counting(random.Random):
        loads = 0

        def setstate(self, state):
            self.loads += 1
            super().setstate(state)

    state = State(rng=(rng := Counting()))
    state.restore(state.snapshot())
    assert rng.loads == 1


def wide(number):
    return number.to_bytes(16, "little")


@pytest.mark.parametrize(
    ("name", "field", "content"),
    [
        ("Random", "key", bytes(2496)),
        ("Random", "position", struct.pack("<I", 625)),
        ("Random", "gauss", struct.pack("<d", float("nan"))),
        ("Random", "has_gauss", b"\0"),
        ("Random", "has_gauss", b"\2"),
        ("MT19937", "key", bytes(2496)),
        ("MT19937", "pos", wide(625)),
        ("PCG64", "inc", wide(0)),
        ("PCG64", "bit_generator", b"SFC64"),
        ("PCG64DXSM", "has_uint32", wide(2)),
        ("Philox", "buffer_pos", wide(5)),
        ("SFC64", "uinteger", wide(2**32)),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_impossible_state_is_refused(name, field, content):
    state = State(rng=(rng := make(name)))
    draw(rng)
    with refused(state, SnapshotError, "generator"):
        state.restore(with_field(state.snapshot(), "rng", field, content))

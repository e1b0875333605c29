"""What differs between machines must not differ in a checksum."""

import array
import itertools
import struct
import sys

import pytest
from roster.support.games import GOLDEN

from tiptap_actors.rollback import Replay, State, diff
from tiptap_actors.rollback.objects.adapters import lookup
from tiptap_actors.rollback.objects.adapters.arrays import StdlibArrayAdapter

ARM_NAN, X86_NAN = struct.unpack(">2d", bytes.fromhex("7ff8000000000000 fff8000000000000"))


@pytest.mark.parametrize(
    "held", [lambda x: x, lambda x: (1, x), lambda x: {x: {x, 2.0}}, lambda x: complex(x, 1)]
)
def test_every_nan_counts_as_one(held):
    ours, theirs = State(game=[held(ARM_NAN)]), State(game=[held(X86_NAN)])
    assert ours.checksum() == theirs.checksum() != State(game=[held(1.0)]).checksum()
    assert diff(ours.snapshot(), theirs.snapshot()) == []


class WindowsLongs(array.array):
    """An array of "l" as Windows has it."""

    typecode = "l"


def test_an_array_of_longs_is_stored_alike_at_either_width():
    narrow, wide = WindowsLongs("i", [1, -2]), array.array("l", [1, -2])
    adapter = lookup.adapter_of(array.array, array.array, None)
    assert adapter.items(narrow) == adapter.items(wide)
    assert not adapter.fits(narrow, ["<i8", (1,), (1 << 40).to_bytes(8, "little"), "l"])
    as_v0_2 = list(StdlibArrayAdapter(widths={}).items(narrow))
    adapter.fill(made := adapter.make(array.array, as_v0_2), as_v0_2)
    assert as_v0_2[0] == "<i4" and made == wide


@pytest.mark.parametrize("start", [sys.maxsize - 1, sys.maxsize, sys.maxsize + 1])
def test_a_count_rolls_back_across_the_largest_small_number(start):
    game = [itertools.count(start)]
    state = State(game=game)
    saves = [(state.save(), state.snapshot(), next(game[0])) for _ in range(3)]
    for checkpoint, data, number in saves:
        state.load(checkpoint)
        assert next(game[0]) == number
        state.restore(data)
        assert next(game[0]) == number


def test_a_v0_2_replay_and_save_of_odd_numbers_still_open():
    meadow = pytest.importorskip("rollback.support.meadow")
    game, straight = meadow.Oddities(), meadow.Oddities()
    if game.longs.itemsize == 8:  # as where it was recorded; 0.2 counted the machine's width
        Replay.load(GOLDEN / "oddities_replay_v2.bin").verify(game.state, game.step)
    game.state.restore((GOLDEN / "oddities_state_v2.bin").read_bytes())
    meadow.played(straight, 12)
    assert game.state.checksum() == straight.state.checksum()

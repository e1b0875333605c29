"""However an array lies in memory, it saves, rolls back and compares by its values' bits."""

import struct

import numpy as np
import pytest
from rollback.support import formats
from roster.support.games import refused

from tiptap_actors import SnapshotError
from tiptap_actors.rollback import State, Timeline, diff

PADDED = np.dtype([("flag", "u1"), ("x", ">f8"), ("n", "<i2")], align=True)
NESTED = np.dtype([("id", ">u2"), ("body", PADDED, (2,)), ("at", "<f4", (3,))], align=True)
ARRAYS = {
    "strided": lambda: np.zeros((6, 6), "i4")[::2, ::-3],
    "fortran": lambda: np.zeros((2, 3), order="F"),
    "big-endian": lambda: np.zeros(3, ">i4"),
    "unaligned": lambda: np.zeros(17, "u1")[1:].view("i8"),
    "padded": lambda: np.zeros(3, PADDED),
    "nested": lambda: np.zeros((2, 2), NESTED),
    "packed, strided": lambda: np.zeros((4, 2), [("a", "u1"), ("b", "<f4", (2,))])[::2, ::-1],
    "0-d packed": lambda: np.zeros((), [("a", "u1"), ("b", "<f4")]),
    "some fields": lambda: np.zeros(3, PADDED)[["n", "flag"]],
    "record array": lambda: np.zeros(3, PADDED).view(np.recarray),
    "0-d": lambda: np.zeros((), ">u8"),
    "0-d nested": lambda: np.zeros((), NESTED),
    "32-d": lambda: np.zeros([1] * 31 + [2], "u1"),
    **{
        dtype: lambda dtype=dtype: np.zeros(2, dtype)
        for dtype in ("?", "f2", ">c16", "S3", ">U2", "V3", ">M8[ms]", "m8[25ns]")
    },
}


def fill(array, number):
    if array.dtype.names:
        for name in array.dtype.names:
            fill(array[name], number)
    elif array.dtype.kind == "V":
        array[...] = bytes([number] * 3)
    else:
        array[...] = (
            (np.arange(1, array.size + 1) * number).reshape(array.shape).astype(array.dtype)
        )
    return array


@pytest.mark.parametrize("make", ARRAYS.values(), ids=ARRAYS)
def test_an_odd_array_is_restored(make):
    source, target = State(a=fill(make(), 3)), State(a=(array := make()))
    assert diff(source.snapshot(), target.snapshot())
    assert source.checksum() != target.checksum()
    target.restore(source.snapshot())
    assert np.array_equal(array, fill(make(), 3))
    assert (target.snapshot(), target.checksum()) == (source.snapshot(), source.checksum())


@pytest.mark.parametrize("make", ARRAYS.values(), ids=ARRAYS)
def test_an_odd_array_rolls_back(make):
    def step(inputs):
        if not inputs[0]:
            fill(array, 5)

    state = State(a=(array := fill(make(), 0)))
    start, timeline = (state.snapshot(), state.checksum()), Timeline(state, step, players=1)
    timeline.advance()
    assert state.snapshot() != start[0]
    timeline.add_input(0, 0, 1)
    timeline.settle()
    assert (timeline.snapshot(1), timeline.checksum(1)) == start
    assert state.snapshot() == start[0]


def test_layout_and_byte_order_leave_no_trace():
    plain = np.arange(6, dtype="<i2").reshape(2, 3)
    for same in (plain.astype(">i2"), np.asfortranarray(plain), plain.repeat(2, axis=1)[:, ::2]):
        assert formats.opened(State(a=same).snapshot())[1] == struct.pack("<6h", *range(6))
        assert State(a=same).snapshot() == State(a=plain).snapshot()
        assert State(a=same).checksum() == State(a=plain).checksum()


def test_padding_leaves_no_trace():
    dirty = fill(np.full(2 * PADDED.itemsize, 0xAB, "u1").view(PADDED), 2)
    packed = fill(np.zeros(2, [("flag", "u1"), ("x", "<f8"), ("n", "<i2")]), 2)
    assert b"\xab" in dirty.view("u1").tobytes()
    assert State(a=dirty).snapshot() == State(a=packed).snapshot()
    assert State(a=dirty).checksum() == State(a=packed).checksum()


def test_restoring_a_view_leaves_the_rest_of_its_array():
    whole = np.zeros(2, PADDED)
    state = State(a=whole[["flag", "n"]], b=whole["x"][:1])
    saved = state.snapshot()
    fill(whole, 1)
    state.restore(saved)
    assert whole.tolist() == [(0, 0, 0), (0, 2, 0)]


@pytest.mark.parametrize("shape", [(0,), (3, 0), (0, 2)])
@pytest.mark.parametrize("dtype", ["f8", "U2", NESTED])
def test_an_empty_array_keeps_its_shape(shape, dtype):
    state = State(a=np.zeros(shape, dtype))
    timeline = Timeline(state, lambda inputs: None)
    timeline.advance()
    state.restore(timeline.snapshot(0))
    assert diff(state.snapshot(), timeline.snapshot(0)) == []
    with refused(state, SnapshotError):
        state.restore(State(a=np.zeros((0, 0), dtype)).snapshot())


@pytest.mark.parametrize(
    ("dtype", "bits"),
    [
        (">f4", np.array([0x7FC00000, 0x7F800001, 0xFFC00123, 0x80000000], ">u4")),
        ("?", np.array([0, 1, 255], "u1")),  # images give such masks
    ],
)
def test_every_bit_survives(dtype, bits):
    array = np.zeros(len(bits), dtype)
    State(a=array).restore(State(a=bits.view(dtype)).snapshot())
    assert array.tobytes() == bits.tobytes()


@pytest.mark.parametrize(
    ("array", "error", "message"),
    [
        (np.zeros(1, object), TypeError, "same on every machine"),
        (np.zeros(1, [("a", [("b", object)])]), TypeError, "same on every machine"),
        (np.zeros(1, "M8"), TypeError, "same on every machine"),
        (np.ma.zeros(1), TypeError, "masked"),
        (np.broadcast_to(0, 3), ValueError, "read-only"),
        (np.zeros(1, [("a.b", "u1"), ("a", [("b", "u1")])]), ValueError, "same dotted name"),
    ],
)
def test_an_array_that_cannot_be_saved_is_refused_at_once(array, error, message):
    with pytest.raises(error, match=f"part 'a': .*{message}"):
        State(a=array)


@pytest.mark.skipif(np.dtype(np.longdouble).itemsize == 8, reason="long double is double here")
def test_long_double_is_refused():
    with pytest.raises(TypeError, match="same on every machine"):
        State(a=np.zeros(1, np.longdouble))


@pytest.mark.skipif(np.__version__.startswith("1."), reason="needs NumPy 2")
def test_numpy_2_arrays_that_no_snapshot_could_hold_are_refused():
    with pytest.raises(ValueError, match="more than 32 dimensions"):
        State(a=np.zeros([1] * 33))
    with pytest.raises(TypeError, match="same on every machine"):
        State(a=np.array(["text"], "T"))


def test_text_beyond_unicode_is_refused():
    state = State(a=np.zeros(1, "U1"))
    with refused(state, SnapshotError, "not Unicode"):
        state.restore(formats.one_field("<U1", [1], struct.pack("<I", 0x110000)))

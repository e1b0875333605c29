"""Batches read an array's values, however it lies in memory."""

import array
import pickle
import tracemalloc

import numpy as np
import pytest
from roster.support.games import duel, refused

from tiptap_actors import WORLD


def unaligned(values):
    return np.frombuffer(bytearray(1) + np.array(values, np.int64).tobytes(), np.int64, offset=1)


def field_of_records(values):
    return np.array([(7, value) for value in values], [("pad", "u1"), ("value", "i8")])["value"]


FORMS = {
    **{code: lambda v, code=code: np.array(v, code) for code in ("u8", "q", "O")},
    **{code: lambda v, code=code: np.array(v, code) for code in (">i8", ">u8")},
    "unaligned": unaligned,
    "field": field_of_records,
    "strided": lambda v: np.repeat(v, 3)[::3],
    "reversed": lambda v: np.array(v[::-1])[::-1],
    "column": lambda v: np.stack([v, v], axis=1)[:, 1],
    "read-only": lambda v: np.frombuffer(np.array(v, np.int64).tobytes(), np.int64),
    "subclass": lambda v: np.array(v).view(np.recarray),
    "masked": np.ma.array,
    "tuple": tuple,
    "array": lambda v: array.array("q", v),
    "memoryview": lambda v: memoryview(np.array(v, ">i8")),
}


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_any_layout_of_array_gives_the_same_result(form):
    roster, a, b = duel("spawn = 1000\n[damage.fire]\nflat = 1")
    columns = [b, a, b], [a, b, a], [5, 300, 7], [0, 0, 1], [2, 1, 2]
    assert roster.batch.hit(*map(form, columns)).dealt.tolist() == [5, 300, 6]
    assert roster.batch.level(form([a, b, WORLD]), 0).tolist() == [989, 700, 0]
    with refused(roster, ValueError, r"amount\[1\] is (np.\w+\()?65536"):
        roster.batch.drain(a, 0, form([1, 65536]))


@pytest.mark.parametrize("dtype", ["i1", "u1", "i2", "u2", ">i2", ">u2", "i4", "u4", ">i4"])
def test_narrow_arrays_keep_their_sign(dtype):
    roster, actor, _ = duel("spawn = 65535")
    low, high = np.iinfo(dtype).min, min(np.iinfo(dtype).max, 65535)
    assert roster.batch.drain(actor, 0, np.array([0, high], dtype)).tolist() == [0, high]
    if low < 0:
        with refused(roster, ValueError, rf"amount\[0\] is {low};"):
            roster.batch.drain(actor, 0, np.array([low], dtype))


def test_a_broadcast_array_repeats_its_value():
    roster, actor, _ = duel()
    assert roster.batch.drain(np.broadcast_to(actor, 3), 0, 40).tolist() == [40, 40, 20]


def test_a_masked_element_is_not_read_as_its_hidden_value():
    roster, actor, _ = duel()
    with refused(roster, TypeError, r"^amount\[1\] is "):
        roster.batch.drain(actor, 0, np.ma.array([1, 2], mask=[False, True]))


@pytest.mark.parametrize(
    "form",
    [FORMS["read-only"], FORMS["q"], lambda v: pickle.loads(pickle.dumps(np.array(v, np.int64)))],
)
def test_an_int64_array_is_not_copied(form):
    roster, actor, _ = duel()
    actors = form([actor] * 20_000)
    tracemalloc.start()
    try:
        assert roster.batch.is_alive(actors).all()
        assert tracemalloc.get_traced_memory()[1] < actors.nbytes / 2
    finally:
        tracemalloc.stop()

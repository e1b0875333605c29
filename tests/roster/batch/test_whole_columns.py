"""`EVERY_ROW`, and reading into the caller's array."""

import copy
import pickle

import numpy as np
import pytest
from roster.support.games import refused
from roster.support.melee import BATCH_FORMS, READERS, RULES, arguments, listed, melee

from tiptap_actors import EVERY_ROW, Roster, Rules

ROSTER, IDS = melee()
FULL, _ = melee(free_rows=False)
NUMERIC = sorted(set(READERS) - {"kind", "relation"})


@pytest.mark.parametrize("shape", [None, (12,)], ids=["scalars", "arrays"])
@pytest.mark.parametrize("name", BATCH_FORMS)
def test_every_row_stands_for_the_ids(name, shape):
    start = FULL if "PRESENT" in BATCH_FORMS[name] else ROSTER
    given = arguments(name, start, IDS, [shape])
    places = [at for at, role in enumerate(BATCH_FORMS[name]) if role in ("ACTOR", "PRESENT")]
    for chosen in {*((at,) for at in places), tuple(places)}:
        outcomes = []
        for everyone in (EVERY_ROW, start.ids()):
            roster = copy.copy(start)
            call = [everyone if at in chosen else value for at, value in enumerate(given)]
            outcomes.append((listed(getattr(roster.batch, name)(*call)), roster.snapshot()))
        assert outcomes[0] == outcomes[1]


@pytest.mark.parametrize("name", ["level", "maximum"])
@pytest.mark.parametrize("resource", RULES.resources)
def test_a_free_row_reads_as_zero(name, resource):
    column = getattr(ROSTER.batch, name)(EVERY_ROW, resource)
    assert column.tolist() == [getattr(ROSTER, name)(actor, resource) for actor in ROSTER.ids()]
    assert column[[5, 9]].tolist() == [0, 0]


@pytest.mark.parametrize("name", ["row", "kind", "kind_number"])
def test_a_free_row_raises_where_a_stale_id_would(name):
    with refused(ROSTER, IndexError, r"actor\[5\]"):
        getattr(ROSTER.batch, name)(EVERY_ROW)


def test_every_row_covers_rows_that_were_never_used():
    roster = Roster(RULES, 3000)
    roster.spawn()
    assert roster.batch.level(EVERY_ROW, "health").tolist() == [100] + [0] * 2999


@pytest.mark.parametrize("shape", [(11,), (1,), (1, 12), (12, 1)])
def test_every_row_is_flat_and_as_long_as_the_capacity(shape):
    roster = copy.copy(ROSTER)
    with refused(roster, ValueError, "^amount has "):
        roster.batch.drain(EVERY_ROW, "health", np.ones(shape, int))


def test_every_row_is_only_for_actors_in_batch_forms():
    roster = copy.copy(ROSTER)
    with refused(roster, TypeError, "^amount is EVERY_ROW"):
        roster.batch.drain(IDS[0], "health", EVERY_ROW)
    with refused(roster, TypeError, "^actor is EVERY_ROW"):
        roster.kill(EVERY_ROW)


def test_every_row_survives_copying_and_pickling():
    for copied in (copy.deepcopy(EVERY_ROW), pickle.loads(pickle.dumps(EVERY_ROW))):
        assert ROSTER.batch.team(copied).tolist() == ROSTER.batch.team(EVERY_ROW).tolist()


def test_a_whole_column_is_a_copy():
    roster = copy.copy(FULL)
    column = roster.batch.level(EVERY_ROW, "gold")
    roster.batch.drain(EVERY_ROW, "gold", 3)
    assert column.tolist() == [10] * 12


@pytest.mark.parametrize("shape", [None, (7,), (2, 3), EVERY_ROW], ids=str)
@pytest.mark.parametrize("name", NUMERIC)
def test_out_is_filled_and_returned(name, shape):
    roster = FULL if "PRESENT" in READERS[name] else ROSTER
    given = arguments(name, roster, IDS, [None if shape is EVERY_ROW else shape])
    if shape is EVERY_ROW:
        given[0] = EVERY_ROW
    form = getattr(roster.batch, name)
    expected = form(*given)
    for dtype in (expected.dtype, np.float32):
        out = np.full(expected.shape, 77, dtype)
        assert form(*given, out=out) is out
        assert out.tolist() == expected.tolist()


@pytest.mark.parametrize("name", ["kind", "relation"])
def test_out_takes_names_too(name):
    form, given = getattr(ROSTER.batch, name), arguments(name, ROSTER, IDS, [(2, 3)])
    expected = form(*given)
    out = np.empty_like(expected)
    assert form(*given, out=out) is out
    assert out.tolist() == expected.tolist()


def test_out_may_be_one_plane_of_a_larger_array():
    seen = np.full((3, 12), -1, np.float32)
    ROSTER.batch.level(EVERY_ROW, "health", out=seen[1])
    health = ROSTER.batch.level(EVERY_ROW, "health").tolist()
    assert seen.tolist() == [[-1] * 12, health, [-1] * 12]


def test_out_may_be_the_array_of_ids_itself():
    ids = FULL.ids()[::-1].copy()
    assert FULL.batch.row(ids, out=ids).tolist() == list(range(11, -1, -1))


UNFIT = {
    "short": np.zeros(11, np.int32),
    "long": np.zeros(13, np.int32),
    "grid": np.zeros((3, 4), np.int32),
    "strided": np.zeros(24, np.int32)[::2],
    "read-only": np.frombuffer(bytes(48), np.int32),
    "swapped": np.zeros(12, np.dtype(np.int32).newbyteorder()),
    "int16": np.zeros(12, np.int16),
    "float64": np.zeros(12),
    "bool": np.zeros(12, bool),
    "list": [0] * 12,
}


@pytest.mark.parametrize("actors", [EVERY_ROW, IDS[:12]], ids=["every row", "ids"])
@pytest.mark.parametrize("unfit", UNFIT)
def test_an_unfit_out_is_refused_and_left_alone(unfit, actors):
    with pytest.raises((TypeError, ValueError), match="^out "):
        ROSTER.batch.level(actors, "health", out=UNFIT[unfit])
    assert not np.any(UNFIT[unfit])


def test_out_in_fortran_order_is_refused():
    with pytest.raises(ValueError, match="^out "):
        ROSTER.batch.team(IDS[:12].reshape(3, 4), out=np.zeros((3, 4), np.int32, order="F"))


@pytest.mark.parametrize(("name", "last"), [("team", 3), ("row", IDS[5])], ids=["bad", "stale"])
def test_a_refused_read_leaves_out_alone(name, last):
    out = np.full(3001, 77, np.float32)
    with pytest.raises(IndexError, match=r"actor\[3000\]"):
        getattr(ROSTER.batch, name)(np.append(np.full(3000, IDS[0]), last), out=out)
    assert (out == 77).all()


def test_names_are_numbers_in_float32():
    roster = Roster(Rules.loads("resources.health.max = 9\n[kinds.tank]"), 3)
    ids = roster.batch.spawn(3, team=[1, 1, 2], kind=["tank", "default", "tank"])
    out = np.empty(3, np.float32)
    assert roster.batch.kind(ids, out=out).tolist() == [1, 0, 1]
    assert roster.batch.relation(ids[0], ids, out=out).tolist() == [2, 1, 0]

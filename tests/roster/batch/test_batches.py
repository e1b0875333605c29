"""What batches take and give. `test_at_scale` compares their results with single calls."""

import copy
import pickle

import numpy as np
import pytest
from roster.support.games import duel, refused, rules_with, unchanged
from roster.support.pair import HIT_FIELDS

from tiptap_actors import WORLD, Roster, RosterFullError


def test_repeated_targets_are_hit_in_order():
    roster, a, b = duel()
    hits = roster.batch.hit(a, [b, b, b], [60, 60, 60])
    assert len(hits) == 3
    expected = [[60, 40, 0], [0, 0, 0], [0, 20, 0], [False, True, False]]
    for each in (hits, pickle.loads(pickle.dumps(hits)), copy.deepcopy(hits)):
        assert [getattr(each, name).tolist() for name in HIT_FIELDS] == expected


def test_scalars_alone_make_a_batch_of_one():
    roster, a, b = duel()
    assert roster.batch.hit(a, b, 5).dealt.tolist() == [5]
    assert roster.batch.level(b, "health").tolist() == [95]


def test_names_may_be_columns_of_names_or_numbers():
    roster = Roster(rules_with("[damage.fire]\nflat = 1\n[kinds.tank]"), 3)
    ids = roster.batch.spawn(3, team=range(3), kind=["tank", 0, 1])
    assert [roster.kind(actor) for actor in ids] == ["tank", "default", "tank"]
    types = np.array(["fire", "default", "fire"])
    assert roster.batch.hit(WORLD, ids, 5, types).dealt.tolist() == [4, 5, 4]


def test_resource_is_never_a_column():
    roster, a, _ = duel()
    with refused(roster, TypeError, "^resource is "):
        roster.batch.level([a], ["health"])


@pytest.mark.parametrize("nobody", [[], (), np.array([]), np.array([], np.uint64)])
def test_an_empty_batch_is_fine(nobody):
    roster, a, _ = duel(capacity=2)
    batch = roster.batch
    with unchanged(roster):
        results = [batch.spawn(0), batch.hit(a, nobody, 5).killed, batch.drain(a, 0, nobody)]
        results += [batch.refill(nobody, 0, 5), batch.spend(nobody, 0, 5)]
        results += [call(nobody, 0) for call in (batch.level, batch.maximum)]
        results += [call(nobody) for call in (batch.despawn, batch.revive, batch.is_alive)]
        results += [batch.team(nobody), batch.row(nobody)]
    assert {result.shape for result in results} == {(0,)}


def test_results_are_fresh_and_signed():
    roster, a, b = duel()
    before = roster.batch.level([a, b], "health")
    amounts = np.array([5, 6])
    hits = roster.batch.hit(WORLD, [a, b], amounts)
    amounts[:] = 50
    roster.batch.hit(WORLD, [a, b], 1)
    assert (-hits.dealt).tolist() == [-5, -6]
    assert (roster.batch.level([a, b], "health") - before).tolist() == [-6, -7]
    with unchanged(roster):
        before[:] = hits.dealt[:] = 0


@pytest.mark.parametrize("length", [0, 1, 3])
def test_lengths_must_agree_and_one_is_not_stretched(length):
    roster, a, b = duel()
    batch, odd = roster.batch, [0] * length
    for name, call in [
        ("target", lambda: batch.hit([a, b], odd, 1)),
        ("amount", lambda: batch.hit(a, [a, b], odd)),
        ("damage_type", lambda: batch.hit(a, b, [1, 1], odd)),
        ("source_team", lambda: batch.hit([a, b], b, 1, source_team=odd)),
        ("amount", lambda: batch.drain([a, b], 0, odd)),
        ("amount", lambda: batch.spend([a, b], 0, odd)),
        ("amount", lambda: batch.refill([a, b], 0, odd)),
        ("ceiling", lambda: batch.refill(a, 0, [1, 1], odd)),
        ("team", lambda: batch.spawn(2, odd)),
        ("kind", lambda: batch.spawn(2, kind=odd)),
    ]:
        with refused(roster, ValueError, f"^{name} has length {length}; it must be 2"):
            call()


@pytest.mark.parametrize("form", [np.array, memoryview])
def test_arrays_have_as_many_dimensions_as_each_other(form):
    roster, a, b = duel()
    with refused(roster, ValueError, r"amount has shape \(2, 1\); it must have as many dim"):
        roster.batch.drain([a, b], 0, form(np.ones((2, 1), int)))


@pytest.mark.parametrize("amounts", [np.ones(2), np.ones(2, bool), [1.0, 1], [True, 1], ["1", 1]])
def test_elements_must_be_integers(amounts):
    roster, a, _ = duel()
    with refused(roster, TypeError, r"^amount\[0\] is "):
        roster.batch.drain(a, 0, amounts)


@pytest.mark.parametrize("dtype", [np.uint64, np.int64])
@pytest.mark.parametrize("position", [0, 1, 127, 128, 1023, 4096, 4098])
def test_one_bad_element_anywhere_stops_the_whole_batch(position, dtype):
    roster, a, b = duel("spawn = 65535")
    good = {"source": a, "target": b, "amount": 1, "damage_type": 0, "source_team": 1}
    bad = {"source": 1, "target": a + 4, "amount": 2**31, "damage_type": 1, "source_team": 256}
    for name, value in bad.items():
        columns = {each: np.full(4099, number, dtype) for each, number in good.items()}
        columns[name][position] = value
        with refused(roster, (ValueError, IndexError), rf"^{name}\[{position}\] is {value}\b"):
            roster.batch.hit(**columns)


def test_an_unknown_name_in_a_column_gives_its_position():
    roster, _, _ = duel()
    with refused(roster, KeyError, r"kind\[1\] is 'tank'; it must be one of 'default'"):
        roster.batch.spawn(2, kind=["default", "tank"])


def test_spawn_is_all_or_nothing():
    roster, _, _ = duel(capacity=4)
    for count in (3, 10**15):
        with refused(roster, RosterFullError, f"count is {count}, but 2 of 4 rows are free"):
            roster.batch.spawn(count)
    with refused(roster, ValueError, "count is -1"):
        roster.batch.spawn(-1)
    assert roster.batch.row(roster.batch.spawn(2)).tolist() == [2, 3]


def test_row_names_the_first_stale_id():
    roster, a, b = duel()
    roster.despawn(b)
    with refused(roster, IndexError, rf"actor\[1\] is {b}, a stale id"):
        roster.batch.row([a, b, WORLD])

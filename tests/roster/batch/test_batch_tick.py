"""`batch.tick()` is `tick()` with arrays."""

import copy
import gc
import pickle
from itertools import chain

import numpy as np
import pytest
from roster.support.games import duel, run
from roster.support.melee import RULES, melee

from tiptap_actors import COMPILED, Roster

PULSE_FIELDS = "effect", "source", "target", "amount", "killed"


def as_tuples(table, *fields):
    return list(zip(*(getattr(table, field).tolist() for field in fields), strict=True))


def report(tick):
    ended = as_tuples(tick.ended, "actor", "effect")
    return tick.returned.tolist(), as_tuples(tick.pulses, *PULSE_FIELDS), ended


def single_report(tick):
    pulses = [tuple(getattr(pulse, field) for field in PULSE_FIELDS) for pulse in tick.pulses]
    return list(tick), pulses, list(tick.ended)


def busy_roster():
    roster, ids = melee()
    roster.batch.apply(ids[::-1, None], ids[:, None], [["poison", "poison", "mending"]])
    roster.batch.drain(ids[::2], "health", 95)
    return roster


def test_it_does_and_tells_what_tick_does_even_if_read_much_later():
    roster = busy_roster()
    single = copy.copy(roster)
    ticks = [roster.batch.tick() for _ in range(16)]
    expected = [single_report(tick) for tick in run(single, 16)]
    assert [report(tick) for tick in ticks] == expected
    assert roster.snapshot() == single.snapshot()
    returned, pulses, ended = (list(chain(*each)) for each in zip(*expected, strict=True))
    assert returned and ended and any(killed for *_, killed in pulses)


def test_a_whole_crowd_can_pulse_end_and_come_back_in_one_tick():
    roster = Roster(RULES, 1100)
    ids = roster.batch.spawn(1100)
    roster.batch.kill(ids[1050:])
    roster.batch.drain(ids, "health", 50)
    run(roster, 3)
    roster.batch.apply(ids[0], ids[:, None], [["poison", "mending"]], ticks=3)
    *_, tick = (roster.batch.tick() for _ in range(3))
    assert tick.returned.tolist() == ids[1050:].tolist()
    assert tick.pulses.target.tolist() == ids[:1050].tolist()
    assert tick.ended.effect.tolist() == ["mending"] * 1050 + ["poison"] * 1050


def test_a_quiet_tick_gives_empty_arrays_of_the_usual_types():
    for roster in (duel()[0], Roster(RULES, 2)):
        tick = roster.batch.tick()
        pulses = tick.pulses
        arrays = tick.returned, pulses.source, pulses.target, tick.ended.actor
        arrays += pulses.amount, pulses.killed
        assert [array.dtype for array in arrays] == [np.int64] * 4 + [np.int32, bool]
        assert report(tick) == ([], [], [])
        assert not (pulses.effect == "poison").any()


def test_pulses_can_be_picked_out_by_the_effects_name():
    roster = busy_roster()
    single = copy.copy(roster)
    *_, pulses = (roster.batch.tick().pulses for _ in range(3))
    expected = [p.target for p in run(single, 3)[-1].pulses if p.effect == "poison"]
    assert pulses.target[pulses.effect == "poison"].tolist() == expected != []


def test_the_result_can_be_copied_and_pickled():
    roster = busy_roster()
    *_, tick = (roster.batch.tick() for _ in range(3))
    assert report(pickle.loads(pickle.dumps(tick))) == report(copy.deepcopy(tick)) == report(tick)


@pytest.mark.skipif(not COMPILED, reason="the options are Cython's")
def test_the_build_applies_the_options_of_a_class():
    roster, red, blue = duel()
    assert not any(map(gc.is_tracked, (roster.batch.tick(), roster.batch.hit(red, blue, 1))))


def test_the_result_reads_the_same_from_mapped_files(tmp_path):
    """As joblib gives a pickle's arrays back."""
    roster = busy_roster()
    *_, tick = (roster.batch.tick() for _ in range(3))
    make, arrays = tick.__reduce__()
    paths = [tmp_path / f"{at}.npy" for at in range(len(arrays))]
    for path, array in zip(paths, arrays, strict=True):
        np.save(path, array)
    assert report(make(*(np.load(path, mmap_mode="r") for path in paths))) == report(tick)

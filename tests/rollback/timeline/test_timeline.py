"""Ticks, the window, kept states, and a game that misbehaves."""

import tracemalloc
import weakref

import numpy as np
import pytest
from rollback.support.games import Box, Recorder, Skirmish, checksums_of, feed, script, straight

from tiptap_actors.rollback import State, Timeline


def test_state_t_is_the_state_before_step_t():
    game = Recorder()
    timeline, start = game.timeline, (game.state.checksum(), game.state.snapshot())
    assert (timeline.tick, timeline.confirmed_tick, game.calls) == (0, 0, [])
    feed(timeline, [(3, 4)])
    assert (timeline.tick, timeline.confirmed_tick, game.calls) == (1, 1, [(3, 4)])
    assert (timeline.checksum(0), timeline.snapshot(0)) == start
    assert timeline.checksum(1) == game.state.checksum() != start[0]
    assert timeline.snapshot(1) == game.state.snapshot()
    assert repr(timeline) == "<Timeline at tick 1, confirmed to 1>"


@pytest.mark.parametrize(
    ("options", "window"),
    [({"window": 0}, 0), ({"window": 1}, 1), ({}, 8), ({"window": 1024}, 1024)],
)
def test_at_most_window_steps_are_unconfirmed(options, window):
    timeline = Recorder(**options).timeline
    assert [timeline.advance().stepped for _ in range(window + 2)] == [True] * window + [False] * 2
    timeline.add_input(0, 0, 0)
    assert not timeline.advance().stepped
    timeline.add_input(1, 0, 0)
    assert [timeline.advance().stepped for _ in range(2)] == [True, False]
    assert (timeline.tick, timeline.confirmed_tick) == (window + 1, 1)


def test_one_advance_runs_one_new_step_however_many_inputs_wait():
    timeline = Recorder(players=1).timeline
    for tick in range(5):
        timeline.add_input(0, tick, 1)
    timeline.advance()
    assert (timeline.tick, timeline.confirmed_tick) == (1, 1)


def test_advance_resimulates_from_the_earliest_wrong_prediction():
    game = Recorder(players=1)
    for _ in range(5):
        game.timeline.advance()
    game.calls.clear()
    for tick, value in [(3, 9), (0, 0), (2, 7), (1, 0)]:
        game.timeline.add_input(0, tick, value)
    report = game.timeline.advance()
    assert game.calls == [(7,), (9,), (9,), (9,)]
    assert (report.stepped, report.resimulated, game.timeline.confirmed_tick) == (True, 3, 4)


def test_only_confirmed_inputs_can_be_read():
    timeline = feed(Recorder().timeline, [(1, 2**64 - 1)])
    timeline.drop(1, 1, 9)
    timeline.add_input(0, 1, 3)
    timeline.advance()
    timeline.advance()
    assert [timeline.inputs(0), timeline.inputs(1)] == [(1, 2**64 - 1), (3, 9)]
    for tick in (-1, 2, 2**70):
        with pytest.raises(IndexError, match=f"tick is {tick}; it must be a confirmed step"):
            timeline.inputs(tick)


def test_a_right_prediction_is_confirmed_without_running_again():
    game = Recorder(players=1)
    game.timeline.advance()
    game.timeline.add_input(0, 0, 0)
    report = game.timeline.settle()
    assert (report.resimulated, game.calls, game.timeline.confirmed_tick) == (0, [(0,)], 1)


def test_settle_corrects_and_confirms_without_a_new_step():
    game = Recorder(players=1)
    game.timeline.advance()
    game.timeline.add_input(0, 0, 5)
    game.timeline.add_input(0, 1, 6)
    assert not game.timeline.settle().stepped
    assert (game.calls, game.timeline.tick, game.timeline.confirmed_tick) == ([(0,), (5,)], 1, 1)


@pytest.mark.parametrize("window", [0, 1, 8])
@pytest.mark.parametrize(("options", "keep"), [({"keep": n}, n) for n in (0, 1, 2)] + [({}, 64)])
def test_all_checksums_and_the_latest_snapshots_are_kept(options, keep, window):
    inputs, alone = script(2, 70), Recorder()
    snapshots = [alone.state.snapshot()]
    for row in inputs:
        alone.step(row)
        snapshots.append(alone.state.snapshot())
    timeline = Recorder(window=window, **options).timeline
    for tick, row in enumerate(inputs):
        while timeline.advance().stepped:  # as far ahead as may be, which fills the ring
            pass
        for player, value in enumerate(row):
            timeline.add_input(player, tick, value)
    while timeline.advance().stepped:
        pass
    assert (timeline.tick, timeline.confirmed_tick) == (70 + window, 70)
    assert checksums_of(timeline) == straight(Recorder(), inputs)[0]
    assert [timeline.snapshot(tick) for tick in range(71 - keep, 71)] == snapshots[71 - keep :]
    for tick in (-1, 70 - keep, 71, 2**70):
        with pytest.raises(IndexError, match=f"tick is {tick}"):
            timeline.snapshot(tick)
    for tick in (-1, 71, 2**70):
        with pytest.raises(IndexError, match=f"tick is {tick}; it must be 0 to 70"):
            timeline.checksum(tick)


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"players": 0}, ValueError, "players is 0; it must be 1 to 256"),
        ({"players": 257}, ValueError, "players is 257"),
        ({"players": True}, TypeError, "players is True"),
        ({"window": -1}, ValueError, "window is -1; it must be 0 to 1024"),
        ({"window": 1025}, ValueError, "window is 1025"),
        ({"keep": 65536}, ValueError, "keep is 65536; it must be 0 to 65535"),
        ({"keep": 1.0}, TypeError, "keep is 1.0"),
        ({"state": None}, TypeError, "state must be a State"),
        ({"step": None}, TypeError, "step must be callable"),
    ],
)
def test_bad_settings_are_named(options, error, message):
    with pytest.raises(error, match=message):
        Timeline(**{"state": State(), "step": print} | options)


def assert_refuses_work(timeline):
    for call in (
        timeline.advance,
        timeline.settle,
        lambda: timeline.add_input(0, 9, 0),
        lambda: timeline.drop(0, 9),
    ):
        with pytest.raises(RuntimeError, match="in the middle of a step"):
            call()


@pytest.mark.parametrize("error", [ZeroDivisionError, KeyboardInterrupt, StopIteration])
@pytest.mark.parametrize("predicted", [0, 3], ids=["in a new step", "in a rollback"])
def test_after_a_step_raises_only_the_confirmed_part_remains(error, predicted):
    def crash(inputs):
        if inputs == (13,):
            raise error

    timeline = feed(Recorder(crash, players=1).timeline, [(1,), (2,)])
    kept = timeline.snapshot(2)
    for _ in range(predicted):
        timeline.advance()
    timeline.add_input(0, 2, 13)
    with pytest.raises(error):
        timeline.advance()
    assert_refuses_work(timeline)
    viewer = Recorder()
    timeline.replay().verify(viewer.state, viewer.step)
    assert viewer.calls == [(1,), (2,)]
    assert viewer.state.snapshot() == timeline.snapshot(2) == kept


def test_a_part_that_fails_to_save_stops_the_timeline():
    box = Box()
    timeline = Timeline(State(box=box), lambda inputs: box.restore(None))
    with pytest.raises(TypeError, match="Box.snapshot"):
        timeline.advance()
    assert_refuses_work(timeline)


def test_a_step_can_read_its_timeline_but_not_drive_it():
    def meddle(inputs):
        assert_refuses_work(game.timeline)
        return [game.timeline.checksum(0), game.timeline.replay().ticks]

    game = Recorder(meddle)
    assert game.timeline.advance().new == [(0, game.timeline.checksum(0)), (0, 0)]
    assert game.timeline.advance().stepped


def test_a_timeline_whose_init_never_ran_raises_instead_of_crashing():
    for call in ("advance", "settle", "replay"):
        with pytest.raises((AttributeError, TypeError)):
            getattr(Timeline.__new__(Timeline), call)()


def test_attributes_and_weak_references_work_alike_on_both_builds():
    timeline = Recorder().timeline
    assert weakref.ref(timeline)() is timeline
    for name in ("tick", "anything"):
        with pytest.raises(AttributeError):
            setattr(timeline, name, 1)


def test_advancing_neither_writes_nor_reads_snapshots(monkeypatch):
    game = Skirmish()
    timeline = Timeline(game.state, game.step)
    for name in ("seal", "unseal"):
        monkeypatch.delattr(f"tiptap_actors._container.{name}")
    timeline.advance()
    timeline.add_input(1, 0, 7)
    assert timeline.advance().resimulated == 1


def growth(ticks):
    """Bytes gained by a two-player timeline whose second player is three ticks late."""
    position = np.zeros(2, np.int64)

    def step(inputs):
        position[0] += inputs[0] - inputs[1]
        return [("step", inputs)]

    timeline = Timeline(State(position=position), step)
    tracemalloc.start()
    try:
        for tick in range(ticks):
            timeline.add_input(0, tick, tick // 5 % 256)
            if tick >= 3:
                timeline.add_input(1, tick - 3, tick // 7 % 256)
            timeline.advance()
        return tracemalloc.get_traced_memory()[0], timeline.replay()
    finally:
        tracemalloc.stop()


def test_a_minute_costs_only_its_inputs_and_checksums(tmp_path):
    grown, replay = growth(3600)
    assert 3600 * 24 <= grown + 100 <= 3600 * 24 * 1.07 + 8192  # arrays keep some room in hand
    replay.save(tmp_path / "minute")
    assert 0 < (tmp_path / "minute").stat().st_size - replay.ticks * 10 < 256

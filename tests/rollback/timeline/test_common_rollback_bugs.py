"""Rollback bugs that shipped games have had."""

import pytest
from rollback.support.games import FIRE, LAUNCH, Skirmish, checksums_of, recorded, straight

from tiptap_actors.rollback import DesyncError, Timeline, diff


def ahead_of_player_1(own_inputs):
    game = Skirmish()
    timeline, reports = Timeline(game.state, game.step), []
    for tick, value in enumerate(own_inputs):
        timeline.add_input(0, tick, value)
        reports.append(timeline.advance())
    return game, timeline, reports


def arrive(timeline, values):
    for tick, value in enumerate(values):
        timeline.add_input(1, tick, value)


def test_only_confirmed_and_resimulated_ticks_have_a_checksum():
    game, timeline, _ = ahead_of_player_1([0, 0])
    predicted = game.state.checksum()
    arrive(timeline, [FIRE, 0])  # known now, but not yet run
    for tick in (1, 2):
        with pytest.raises(IndexError):
            timeline.checksum(tick)
    timeline.settle()
    assert checksums_of(timeline) == straight(Skirmish(), [(0, FIRE), (0, 0)])[0]
    assert timeline.checksum(2) != predicted


def test_a_mispredicted_spawn_leaves_ids_the_same_on_every_peer():
    game, timeline, _ = ahead_of_player_1([0] * 5)
    timeline.add_input(1, 0, LAUNCH)  # predicted to be held, so rows are issued and issued again
    assert len(timeline.settle().new) == 5
    arrive(timeline, [LAUNCH, 0, 0, 0, LAUNCH])
    timeline.settle()
    other = Skirmish()
    straight(other, [(0, LAUNCH), (0, 0), (0, 0), (0, 0), (0, LAUNCH)])
    assert list(game.actors) == list(other.actors)
    assert game.launch() == other.launch()


def test_a_sound_plays_once_under_lag():
    _, timeline, reports = ahead_of_player_1([0, FIRE, 0])
    arrive(timeline, [1, 1, 1])
    reports.append(timeline.settle())
    assert reports[-1].resimulated == 3
    assert [pair for report in reports for pair in report.new] == [(1, "bang")]


def test_a_sound_that_only_resimulation_makes_is_not_lost():
    _, timeline, _ = ahead_of_player_1([0, 0, 0])
    arrive(timeline, [0, FIRE, 0])
    assert timeline.settle().new == [(1, "bang")]


def test_a_desync_heard_of_late_is_still_named_to_the_field():
    class Cheat(Skirmish):
        def step(self, inputs):
            super().step(inputs)
            if self.actors.elapsed == 12:
                self.actors.drain(self.ids[1], "health", 5)

    here, there = (recorded(game, [(0, 0)] * 70) for game in (Skirmish(), Cheat()))
    tick = next(tick for tick in range(70) if here.checksum(tick) != there.checksum(tick))
    error = DesyncError(tick, diff(here.snapshot(tick), there.snapshot(tick)))
    assert str(error) == "tick 12: actors.health[1] is 40 here and 35 there"

"""Random combat under late and lost inputs ends as the reference does with no rollback."""

import functools

import pytest
from fuzz.support.cases import SCALE
from roster.support.calls import CHANGES, FIGHTING, Arguments
from roster.support.lcg import Lcg
from roster.support.pair import Pair
from roster.support.random_combat import random_combat_rules

from tiptap_actors import Roster
from tiptap_actors.rollback import State, Timeline

CAPACITY, TICKS = 6, 30


def make_calls(roster, call, inputs):
    """Each input seeds a few calls, so a wrong guess may write to any column."""
    for seed in inputs:
        random = Lcg(seed * 1000 + roster.elapsed)
        if len(roster) < CAPACITY:
            call("spawn", random.below(3), random.pick(roster.rules.kinds))
        arguments = Arguments(random, roster.rules, roster)
        for name in arguments.possible([*random.picks(FIGHTING, 3), random.pick([*CHANGES])]):
            call(name, *arguments.single(name))
        if "teams" in roster.rules.resolved() and not random.below(4):
            call("set_allied", 1, 2, bool(random.below(2)))


def step(roster, inputs):
    make_calls(roster, lambda name, *arguments: getattr(roster, name)(*arguments), inputs)
    ticked = roster.tick()
    return [*map(tuple, ticked.pulses), *map(tuple, ticked.ended)]


@pytest.mark.parametrize("seed", range(8 * SCALE))
def test_a_peer_that_guesses_wrong_ends_on_the_straight_runs_state_and_events(seed):
    random = Lcg(seed)
    pair, events = Pair(random_combat_rules(random.pick), CAPACITY), []
    inputs = [random.picks(range(250), 2) for _ in range(TICKS)]
    for tick, row in enumerate(inputs):
        make_calls(pair.roster, pair.call, row)
        ticked = pair.tick()
        events += [(tick, event) for event in ticked.pulses + ticked.ended]
    pair.check()

    roster = Roster(pair.roster.rules, CAPACITY)
    timeline = Timeline(State(actors=roster), functools.partial(step, roster), players=2, window=5)
    confirmed, resimulated = [], 0
    while timeline.confirmed_tick < TICKS:
        for tick in range(timeline.confirmed_tick, min(timeline.tick + 1, TICKS)):
            timeline.add_input(0, tick, inputs[tick][0])
            if not random.below(3):  # the rest are lost, and sent again in the next frame
                timeline.add_input(1, tick, inputs[tick][1])
        report = timeline.advance() if timeline.tick < TICKS else timeline.settle()
        confirmed += report.confirmed
        resimulated += report.resimulated
    assert (roster.snapshot(), confirmed) == (pair.roster.snapshot(), events)
    assert resimulated > TICKS / 2

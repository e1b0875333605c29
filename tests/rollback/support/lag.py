"""Runs a game under late inputs, so that most guesses are wrong."""

from roster.support.lcg import Lcg

from tiptap_actors.rollback import Timeline


def buttons(ticks, choices, seed=1):
    """Return one player's input for each tick. Each is below `choices`, and held for a while."""
    lcg = Lcg(seed)
    held = [0]
    for _ in range(ticks):
        held.append(held[-1] if lcg.below(3) else lcg.below(choices))
    return held[1:]


def run(state, step, inputs, late, draw=lambda: None):
    """Play one player's inputs, each of which arrives `late` frames after its tick.

    Return the timeline, with every tick confirmed, and how many steps were run again.
    """
    timeline = Timeline(state, step, players=1)
    resimulated = 0
    for frame in range(len(inputs) + late):
        if frame >= late:
            timeline.add_input(0, frame - late, inputs[frame - late])
        report = timeline.advance() if frame < len(inputs) else timeline.settle()
        resimulated += report.resimulated
        draw()
    assert timeline.confirmed_tick == len(inputs)
    return timeline, resimulated


def roll_back(state, change):
    """Run `change` as a mispredicted step, and then a step that does nothing in its place."""

    def step(inputs):
        is_predicted = inputs[0] == 0
        if is_predicted:
            change()

    timeline = Timeline(state, step, players=1)
    timeline.advance()
    timeline.add_input(0, 0, 1)
    assert timeline.settle().resimulated == 1

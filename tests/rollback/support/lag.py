"""Runs a game under late inputs, so that most guesses are wrong."""

from roster.support.lcg import Lcg

from tiptap_actors.rollback import Timeline


def buttons(ticks, choices, seed=1):
    lcg, held = Lcg(seed), [0]
    for _ in range(ticks):
        held.append(held[-1] if lcg.below(3) else lcg.below(choices))
    return held[1:]


def run(state, step, inputs, late, draw=lambda: None):
    """The timeline, with every tick confirmed, and how many steps were run again."""
    timeline, again = Timeline(state, step, players=1), 0
    for frame in range(len(inputs) + late):
        if frame >= late:
            timeline.add_input(0, frame - late, inputs[frame - late])
        again += (timeline.advance() if frame < len(inputs) else timeline.settle()).resimulated
        draw()
    assert timeline.confirmed_tick == len(inputs)
    return timeline, again


def roll_back(state, change):
    """Runs `change` as a mispredicted step, and then a step that does nothing in its place."""
    timeline = Timeline(state, lambda inputs: None if inputs[0] else change() and None, players=1)
    timeline.advance()
    timeline.add_input(0, 0, 1)
    assert timeline.settle().resimulated == 1

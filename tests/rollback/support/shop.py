"""A game in which every value and command leaves a mark. It recorded `replay_v2.bin`."""

import zlib

import numpy as np

from tiptap_actors.rollback import State, Timeline

COMMANDS = [(600, 1, b"sword"), (602, 0, b""), (602, 0, b"\0\xff"), (602, 1, b"shield")]


class Shop:
    """Its state is a hash of all inputs and commands so far. The commands are its events."""

    def __init__(self):
        self.till = np.zeros(1, np.uint32)
        self.state = State(till=self.till)

    def step(self, inputs):
        self.till[0] = zlib.crc32(repr((inputs, inputs.commands)).encode(), int(self.till[0]))
        return inputs.commands


def recorded():
    """Return the replay of four ticks from tick 600, with `COMMANDS`."""
    game = Shop()
    timeline = Timeline(game.state, game.step, first_tick=600)
    for tick in range(600, 604):
        for player in 0, 1:
            commands = [data for when, who, data in COMMANDS if (when, who) == (tick, player)]
            timeline.add_input(player, tick, tick * player, commands)
        timeline.advance()
    return timeline.replay()

"""A game so small that hundreds of matches take seconds, and in which every input leaves a mark."""

import zlib

import numpy as np

from tiptap_actors.rollback import State


class Tally:
    def __init__(self, setup=b"", padding=0):
        self.cells = np.array([0, int(setup or 0), 0], np.uint64)  # the tick, a hash, and a spare
        parts = {"padding": np.zeros(padding, np.uint8)} if padding else {}
        self.state = State(cells=self.cells, **parts)
        self.faulty_ticks = {}  # what to put in the spare cell at a tick

    def step(self, inputs):
        tick, mixed, _ = self.cells.tolist()
        orders = [(player, zlib.crc32(data)) for player, data in inputs.commands]
        mixed = hash((mixed, inputs, *orders)) % 2**61
        self.cells[:] = tick + 1, mixed, self.faulty_ticks.get(tick, 0)
        return [*inputs.commands, *[("roll", mixed % 1000)] * (mixed % 3 == 0)]


def start(setup, **options):
    game = Tally(setup, **options)
    return game.state, game.step, game

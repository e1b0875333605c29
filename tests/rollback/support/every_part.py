"""The game of the golden files, so its state and its step must never change.

It has every type of part. Its generators are set word by word and never drawn from, so nothing
here depends on a random stream. Run as a module, it writes its two files into a folder.
"""

import random
import sys
from pathlib import Path

import numpy as np
from rollback.support.games import Box, feed
from roster.support.games import GOLDEN
from roster.support.lcg import Lcg

from tiptap_actors import Roster, Rules
from tiptap_actors.rollback import State, Timeline

RULES = Rules.load(GOLDEN / "every_key.toml")
BIT_GENERATORS = ("MT19937", "PCG64", "PCG64DXSM", "Philox", "SFC64")
BODY = np.dtype(
    [
        ("solid", "?"),
        ("at", [("x", ">i4"), ("y", "<i2")]),
        ("speed", "<f4", (2,)),
        ("phase", "<c16"),
        ("label", "<U2"),
        ("code", "S3"),
        ("raw", "V2"),
        ("born", "<M8[ms]"),
        ("age", "<m8[10s]"),
    ],
    align=True,
)
INPUTS = [(tick * 37 % 50, tick // 3, 300 * (tick % 4 == 0)) for tick in range(24)]


class Museum:
    """Starts blank; `furnished` gives the golden state."""

    def __init__(self, rules=RULES, capacity=4):
        self.actors = Roster(rules, capacity)
        self.bodies = np.zeros(capacity, BODY)
        self.grid = np.zeros((2, 3), np.uint16, order="F")
        self.zoom = np.zeros((), np.float64)
        self.dice = random.Random(0)
        self.generators = {
            name: np.random.Generator(getattr(np.random, name)(0)) for name in BIT_GENERATORS
        }
        self.note, self.tally = Box(), Box({})
        names = ("actors", "bodies", "grid", "zoom", "dice", "note", "tally")
        self.state = State(**{name: getattr(self, name) for name in names}, **self.generators)

    def step(self, inputs):
        events = self.actors.tick()
        for actor, value in zip(self.actors, inputs, strict=False):
            events += [-actor] * self.actors.hit(0, actor, value % 512).killed
        self.grid[self.actors.elapsed % 2] ^= sum(inputs) % 512
        self.note.data = bytes([sum(inputs) % 256])
        return events


def furnished():
    """Return the game in the state that `state_v1.bin` holds."""
    game = Museum()
    lcg = Lcg(1)
    for team, kind in enumerate(RULES.kinds):
        game.actors.spawn(team, kind)
    game.bodies[1] = (True, (-2, 3), (0.5, -0.0), 1 - 2j, "é火", b"ab", b"\1\2", 86_400_000, 6)
    game.grid[...] = [[1, 2, 3], [4, 5, 65535]]
    game.zoom[...] = -np.inf
    game.note.data = b"\0\xff"
    game.tally.data = {"é": b"\7", "b": b"", "": b"xy"}
    game.dice.setstate((3, (*lcg.picks(range(2**31), 624), 17), 0.25))
    for generator in game.generators.values():
        generator.bit_generator.state = _filled(generator.bit_generator.state, lcg)
    return game


def _filled(state, lcg):
    """Overwrite each number in a bit generator's state with a repeatable one, and return it."""
    fixed = {"pos": 9, "buffer_pos": 2, "has_uint32": 1, "uinteger": 77}
    for key, old in sorted(state.items()):
        if isinstance(old, dict):
            _filled(old, lcg)
        elif isinstance(old, np.ndarray):
            state[key] = np.array(lcg.picks(range(2**31), len(old)), old.dtype)
        elif not isinstance(old, str):
            state[key] = fixed.get(key, lcg.below(2**31) << 96 | 1)
    return state


def write(folder):
    """Write the snapshot and the replay that the golden files must equal."""
    game = furnished()
    (folder / "state_v1.bin").write_bytes(game.state.snapshot())
    timeline = feed(Timeline(game.state, game.step, players=3), INPUTS)
    timeline.replay().save(folder / "replay_v1.bin")


if __name__ == "__main__":
    write(Path(sys.argv[1]))

"""A game that shares things with its module. Golden files hold it, so it must not change.

Even its lines must stay where they are, since a lambda at the top of a module is named by its line.
`python -m rollback.support.dungeon FOLDER VERSION` writes the files.
"""

import io
import re
import sys
import weakref
from pathlib import Path

import numpy as np
from rollback.support.games import feed

from tiptap_actors import WORLD, Roster, Rules
from tiptap_actors.rollback import Objects, Part, State, Timeline

RULES = Rules.loads("[resources.health]\nmax = 500")
INPUTS = [(tick * 3 % 5,) for tick in range(24)]
BREEDS = {"imp": {"bite": 1}, "ogre": {"bite": 9}}
HEIGHTS = np.arange(6, dtype="<i8").reshape(3, 2)
SPELLS = {
    "heal": lambda gold: gold + 5,
    "harm": lambda gold: gold - 2,
}


class Body:
    __slots__ = ("__weakref__", "at")


class Mob(Body):
    __slots__ = ("at", "breed", "sprite")

    def __init__(self, at, breed):
        self.at, self.breed = at, BREEDS[breed]


class Torch:
    def __init__(self):
        self.fuel, self.glow = 3, "drawn on this machine"


class LogPart(Part):
    def __init__(self, file):
        self.file = file

    def save(self, buffer):
        return self.file.getvalue()

    def load(self, value):
        self.file.seek(0)
        self.file.truncate()
        self.file.write(value)

    def fields(self, value):
        return {"text": np.frombuffer(value, np.uint8)}

    def parse(self, fields, migration):
        return fields["text"].tobytes()


class Dungeon:
    def __init__(self):
        self.roster, self.log, self.torch = Roster(RULES, 2), io.BytesIO(), Torch()
        self.hero, self.gold, self.floor = self.roster.spawn(), 10, HEIGHTS[0]
        self.positions, self.scores = np.zeros((8, 2), "<i4"), np.zeros(3, "<i4")
        self.mobs, self.best = [Mob(self.positions[0], "imp")], self.scores[:1]
        self.spell, self.timers, self.target = SPELLS["harm"], [], weakref.ref(self.mobs[0])
        self.motto, self.checkpoint = re.compile("first"), self.roster.take([self.hero])
        objects = Objects(
            self,
            skip=["sprite", "glow"],
            assets={"heights": HEIGHTS},
            types=list(SPELLS.values()),
            parts={io.BytesIO: LogPart},
        )
        self.state = State(game=objects, scores=self.scores)

    def step(self, inputs):
        (number,) = inputs
        for mob in self.mobs:
            mob.at += number
            self.roster.hit(WORLD, self.hero, mob.breed["bite"])
        self.gold = self.spell(self.gold) + sum(timer() for timer in self.timers)
        self.spell, self.floor = SPELLS["heal" if number % 2 else "harm"], HEIGHTS[number % 3]
        self.timers = [lambda: number, lambda: -1]
        if number == 4 and len(self.mobs) < len(self.positions):
            self.mobs.insert(0, Mob(self.positions[len(self.mobs)], "ogre"))
            self.target, self.checkpoint = weakref.ref(self.mobs[0]), self.roster.take([self.hero])
        self.best += int(self.floor[1]) + int(self.target().at[0])
        self.log.write(bytes([number]))


def played(ticks=None):
    game = Dungeon()
    return game, feed(Timeline(game.state, game.step, players=1), INPUTS[:ticks])


def write(folder, version):
    (folder / f"dungeon_state_v{version}.bin").write_bytes(played(12)[0].state.snapshot())
    played()[1].replay().save(folder / f"dungeon_replay_v{version}.bin")


if __name__ == "__main__":
    from rollback.support import dungeon  # since a snapshot tells each class's module

    dungeon.write(Path(sys.argv[1]), sys.argv[2])

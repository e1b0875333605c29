"""A game with one of each form of object, which golden files hold.

`python -m rollback.support.gallery FOLDER` writes the latest. Nothing that it holds may change.
"""

import array
import dataclasses
import enum
import functools
import itertools
import random
import re
import sys
from collections import OrderedDict, defaultdict, deque
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np

from tiptap_actors import EVERY_ROW, WORLD, Resources, Roster, Rules
from tiptap_actors.rollback import Objects, State, Timeline

RULES = Rules.loads("[resources.health]\nmax = 100")
INPUTS = [(tick * 7 % 4,) for tick in range(12)]


class Mood(enum.Enum):
    CALM, ANGRY = range(2)


class Spot(NamedTuple):
    x: int
    y: float


@dataclasses.dataclass(frozen=True)
class Breed:
    name: str
    speed: Fraction


class Score(msgspec.Struct):
    points: int = 0


class Mob:
    __slots__ = ("at", "breed", "friend", "mode", "unset")

    def __init__(self, x, friend=None):
        self.at, self.breed, self.friend, self.mode = Spot(x, 0.5), GOBLIN, friend, self.walk

    def walk(self):
        self.at = self.at._replace(x=self.at.x + 1)


class Tally(Roster):
    hits = 0


GOBLIN = Breed("góblin", Fraction(3, 2))


class Gallery:
    def __init__(self):
        self.actors, self.dice, self.ids = Tally(RULES, 2), random.Random(3), itertools.count(5)
        self.mobs, self.twins, self.tags, self.timers = [], set(), set(), deque(maxlen=3)
        self.look, self.camera, self.target = re.compile("asset"), 0, None
        types = [Mob, Breed, Fraction, Mood, Score, Spot]
        self.state = State(game=Objects(self, skip=["camera"], types=types), actors=self.actors)

    def furnish(self):
        self.hero, self.hurt, self.rows = self.actors.spawn(), self.actors.hit, EVERY_ROW
        self.atoms = [None, True, -(2**70), -0.0, float("inf"), "\udc80火", b"\xff", (1, "a"), 2j]
        self.numbers = np.float32(1.5), np.arange(4, dtype=">i2").reshape(2, 2), bytearray(b"ab")
        self.records, self.words = np.ones(1, [("at", "f4", 2), ("on", "?")]), array.array("H", [7])
        self.tables = OrderedDict(b=1, a=Score()), defaultdict(list, {Mood.ANGRY: [Resources(4)]})
        self.twins |= {Mob(0, Mob(number % 2)) for number in range(6)}
        self.tags |= {"wet", "cold", frozenset({"a", "b", Mood.CALM}), (-1, 0), (-2, 0)}
        return self

    def step(self, inputs):
        for mob in self.mobs:
            mob.mode()
        if number := inputs[0]:
            self.mobs.append(Mob(next(self.ids), self.target))
            self.target = self.mobs[self.dice.getrandbits(8) % len(self.mobs)]
            self.last = self.hurt(WORLD, self.hero, number), self.actors.tick()
            self.actors.hits += 1
            self.timers += [lambda: number for _ in "a"]
            self.timers.append(functools.partial(Mob.walk, self.target))
            self.tags.add(f"tag {number}")


def write(folder):
    game = Gallery().furnish()
    timeline = Timeline(game.state, game.step, players=1)
    for tick, (value,) in enumerate(INPUTS):
        timeline.add_input(0, tick, value)
        timeline.advance()
    timeline.replay().save(folder / "replay_of_objects_v4.bin")
    (folder / "state_v4.bin").write_bytes(game.state.snapshot())


if __name__ == "__main__":
    from rollback.support import gallery  # since a snapshot tells each class's module

    gallery.write(Path(sys.argv[1]))

"""A game whose units link at random to each other, to constants, and to things from a cache.

Run as a module, it opens the saves in a folder and prints how each game goes on.
"""

import functools
import json
import random
import sys
from pathlib import Path

import numpy as np
from rollback.support.graphs import Frozen, Plain

from tiptap_actors.rollback import Objects, State


def plain(**attributes):
    made = Plain()
    vars(made).update(attributes)
    return made


BREEDS = [plain(bite=bite, drops=[bite % 2]) for bite in (1, 1, 2, 3)]
CHARMS = Frozen(1, 2), Frozen(1, 2)
HEIGHTS = np.arange(8).reshape(4, 2)


@functools.cache
def tile(cost):
    return plain(cost=cost, tags=[[cost]])


def shared():
    return [BREEDS, CHARMS, HEIGHTS, [tile(cost) for cost in range(4)]]


class Unit(Plain):
    pass


class Realm(Plain):
    def __init__(self, seed):
        self.dice = random.Random(seed)
        self.seed = seed
        self.units = []
        self.everyone = []
        self.map = [self.pick(map(tile, range(4))) for _ in range(4)]
        self.at = np.zeros(4)
        self.count = 0
        for _ in range(5):
            self.spawn()

    def state(self):
        return State(game=Objects(self, skip=["sprite", "everyone"], types=[Unit, Frozen]))

    def pick(self, things):
        things = list(things)
        return things[int(self.dice.random() * len(things))]

    def spawn(self):
        unit = Unit()
        row = self.pick(range(4))
        unit.name = unit.sprite = f"{self.seed} {self.count} {self.dice.random()}"
        unit.hp = 9
        unit.bag = []
        unit.foe = self.pick([None, *self.units])
        unit.breed = self.pick(BREEDS)
        unit.charm = self.pick(CHARMS)
        unit.ground = HEIGHTS[row]
        unit.at = self.at[row:]
        self.units.insert(self.pick(range(len(self.units) + 1)), unit)
        self.everyone.append(unit)
        self.count += 1

    def step(self):
        unit, other = self.pick(self.units), self.pick(self.units)
        match self.pick(range(7)):
            case 0:
                self.spawn()
            case 1 if len(self.units) > 2:
                self.units.remove(unit)
            case 2:
                self.map[self.pick(range(4))] = tile(self.pick(range(4)))
            case 3:
                unit.foe = other
                unit.breed = self.pick(BREEDS)
            case 4:
                unit.bag = other.bag
            case 5:
                unit.bag.append(self.pick(self.map).tags[0][0])
            case 6 if unit.foe:
                unit.foe.hp -= unit.breed.bite
                unit.at += unit.ground[1]

    def play(self, ticks):
        """Run, and return all that shows at each tick, even which equal constant a unit has."""
        seen = []
        for _ in range(ticks):
            self.step()
            units = [
                (u.name, u.hp, u.bag, BREEDS.index(u.breed), u.charm is CHARMS[0], u.at.tolist())
                for u in self.units
            ]
            seen.append(repr([units, self.at.tolist(), [each.cost for each in self.map]]))
        return seen


def main(folder):
    """Open each save in a folder, and print its next 30 ticks as JSON."""
    futures = {}
    for path in folder.iterdir():
        realm = Realm(int(path.name) % 3)
        realm.state().restore(path.read_bytes())
        futures[path.name] = realm.play(30)
    print(json.dumps(futures))


if __name__ == "__main__":
    from rollback.support import random_links  # since a snapshot tells each class's module

    random_links.main(Path(sys.argv[1]))

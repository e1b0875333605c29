"""A tick of `sync_test` at its default depth, with every check on and its setup included, on 2,000
still tiles and 50 moving sprites. The input changes on each tick, so every guess is run too.
"""

import time

import pygame

from benchmarks.measuring import LIBRARY, Row, medians
from benchmarks.objects import Alien
from tiptap_actors.rollback import State, sync_test

TICKS, TILES, MOVERS = 120, 2_000, 50


class Level:
    def __init__(self, spawns):
        self.spawns, self.made = spawns, MOVERS
        self.tiles = pygame.sprite.Group(Alien(n, n % 50 * 8, n // 50 * 8) for n in range(TILES))
        self.movers = pygame.sprite.Group(Alien(n, n * 8, 0) for n in range(MOVERS))
        self.drawn = pygame.sprite.Group(self.tiles, self.movers)

    def step(self, inputs):
        self.movers.update(inputs[0])
        if self.spawns:
            self.movers.sprites()[0].kill()
            Alien(self.made, 0, 0).add(self.movers, self.drawn)
            self.made += 1


def tick_time(spawns):
    game = Level(spawns)
    state, start = State(game=game), time.perf_counter()
    sync_test(state, game.step, [(tick % 3,) for tick in range(TICKS)])
    return (time.perf_counter() - start) / TICKS


def rows():
    # The target is half of what version 0.2 took.
    for work, spawns, target in ("a tick", False, 0.020), ("with a sprite replaced", True, None):
        times = medians({LIBRARY: lambda spawns=spawns: tick_time(spawns)}, 3)
        yield Row(work, times[LIBRARY], target=target)

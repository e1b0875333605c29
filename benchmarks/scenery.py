"""A confirmed tick of games that are mostly still: the check that nothing changed outside the step,
one save and one checksum. The step's own time is left out. The peer is one `pickle.dumps`, which
gives no checksum. Each game is timed with no options, and with what is still in `assets=`.
"""

import dataclasses
import time

import pygame

from benchmarks.measuring import LIBRARY, Row, medians, timed
from benchmarks.objects import Alien
from benchmarks.saves import dumps
from tiptap_actors.rollback import Objects, State, Timeline

MOVING = 50


class Tile(pygame.sprite.Sprite):
    def __init__(self, number, *groups):
        super().__init__(*groups)
        self.image, self.rect = Alien.IMAGE, pygame.Rect(number % 50 * 8, number // 50 * 8, 8, 8)


class TileMap:
    """Sprites, in a group for drawing and one for collisions."""

    def __init__(self, count):
        self.visible, self.walls, self.mobs = (pygame.sprite.Group() for _ in range(3))
        for number in range(count):
            Tile(number, self.visible, self.walls)
        self.mobs.add(Alien(number, number, 0) for number in range(MOVING))
        self.visible.add(self.mobs)

    def still(self):
        return self.walls.sprites()

    def step(self):
        self.mobs.update(1)


class Overworld(TileMap):
    """Tiles with a hit box and a kind. Shots come and go, and now and then a tile is cut."""

    def __init__(self, count):
        super().__init__(count)
        self.shots, self.tick = [], 0
        for number, tile in enumerate(self.walls):
            tile.hitbox, tile.kind = tile.rect.inflate(0, -2), ("grass", "rock")[number % 2]

    def step(self):
        super().step()
        self.tick += 1
        self.shots = [*self.shots[self.tick % 3 :], pygame.Vector2(self.tick, 0.5)]
        if self.tick % 20 == 0:
            self.walls.sprites()[self.tick * 7919 % len(self.walls)].kill()


@dataclasses.dataclass
class Cell:
    terrain: str
    height: float
    at: tuple[int, int]
    items: list[str]


class Board:
    """No engine: a dictionary of dataclasses, and units that each stand on one."""

    def __init__(self, count):
        places = [divmod(number, 50) for number in range(count)]
        self.cells = {at: Cell("plain", at[0] / 7, at, []) for at in places}
        self.units = [{"hp": 9, "cell": self.cells[at]} for at in places[:MOVING]]

    def still(self):
        return self.cells

    def step(self):
        for unit in self.units:
            row, column = unit["cell"].at
            unit["cell"] = self.cells[row, (column + 1) % 50]


def confirmed_tick(game, state):
    in_step = [0.0]

    def step(inputs):
        in_step[0] = timed(game.step)()

    def tick():
        timeline.add_input(0, timeline.tick, 0)
        start = time.perf_counter()
        timeline.advance()
        return time.perf_counter() - start - in_step[0]

    timeline = Timeline(state, step, players=1)
    for _ in range(80):  # until each saved state has been used once
        tick()
    return lambda: tick() and tick()  # the first pays for what the peer did to the caches


def rows(sizes=(200, 2_000, 20_000)):
    for kind in (TileMap, Overworld, Board):
        for count in sizes:
            for options, target in (("no options", 3), ("assets=", 10)):
                game = kind(count)
                assets = {"still": game.still()} if options == "assets=" else {}
                ours = confirmed_tick(game, State(game=Objects(game, assets=assets)))
                peer = timed(lambda game=game: dumps(game), lambda game=game: dumps(game))
                times = medians({LIBRARY: ours, "pickle": peer}, 21 if count < 10_000 else 7)
                work = f"{kind.__name__} of {count:,}, {options}"
                aim = target if count == 2_000 else None
                yield Row(work, times[LIBRARY], "pickle.dumps", times["pickle"], aim)

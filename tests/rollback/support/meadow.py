"""Two small games with golden files: one that holds members of its assets, and one of odd numbers.

They use only what the first release with objects had, since that release recorded them.
"""

import array
import itertools
import struct

import pygame

from tiptap_actors.rollback import Objects, State, Timeline

INPUTS = [(tick * 7 % 5,) for tick in range(24)]
X86_NAN = struct.unpack(">d", bytes.fromhex("fff8000000000000"))[0]


class Tile(pygame.sprite.Sprite):
    IMAGE = pygame.Surface((8, 8))

    def __init__(self, x, y, *groups):
        super().__init__(*groups)
        self.image, self.rect = self.IMAGE, pygame.Rect(8 * x, 8 * y, 8, 8)


class Mower(pygame.sprite.Sprite):
    def __init__(self, *groups):
        super().__init__(*groups)
        self.image, self.rect, self.cut = Tile.IMAGE, pygame.Rect(0, 0, 4, 4), 0


class Meadow:
    """The grass is given as a list, the flowers as a group, and the breeds as a dictionary."""

    def __init__(self, width=8):
        self.visible, self.cuttable = pygame.sprite.Group(), pygame.sprite.Group()
        self.flowers = pygame.sprite.Group()
        grass = [Tile(x, 0, self.visible, self.cuttable) for x in range(0, width, 2)]
        for x in range(1, width, 2):
            Tile(x, 0, self.flowers, self.visible, self.cuttable)
        breeds = {"bee": {"sting": 1}, "wasp": {"sting": 3}}
        self.mower, self.pest, self.heights = Mower(self.visible), breeds["bee"], [3, 1, 2]
        assets = {"grass": grass, "flowers": self.flowers, "breeds": breeds}
        self.assets = assets | {"heights": self.heights}
        self.state = State(game=Objects(self, assets=self.assets, skip=["assets"]))

    def step(self, inputs):
        self.mower.rect.x += inputs[0]
        if inputs[0] == 4:
            self.mower.cut += len(pygame.sprite.spritecollide(self.mower, self.cuttable, True))
        self.pest = self.assets["breeds"]["wasp" if self.mower.cut % 2 else "bee"]

    def standing(self):
        return [tile.rect.x // 8 for tile in self.cuttable]


class Camera:
    def __init__(self):
        self.offset = 0


class Oddities:
    def __init__(self):
        self.ratio, self.pair, self.longs = X86_NAN, (1, X86_NAN), array.array("l", [1, -2])
        self.ids, self.camera = itertools.count(5), Camera()
        self.a, self.b = Tile(0, 0), Tile(1, 1)
        self.state = State(game=Objects(self, skip=["Camera.offset"]))

    def step(self, inputs):
        self.longs.append(next(self.ids) * inputs[0])
        self.camera.offset += inputs[0]
        self.touch = pygame.sprite.collide_circle(self.a, self.b)


def played(game, ticks=None):
    timeline = Timeline(game.state, game.step, players=1)
    for tick, (value,) in enumerate(INPUTS[:ticks]):
        timeline.add_input(0, tick, value)
        timeline.advance()
    return timeline

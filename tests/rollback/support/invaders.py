"""A pygame game whose classes hold its sprite groups. Golden files hold it, so it must not change.

`python -m rollback.support.invaders FOLDER VERSION` writes those files.
"""

import random
import sys
from pathlib import Path

import pygame
from rollback.support.games import feed

from tiptap_actors.rollback import Objects, State, Timeline

INPUTS = [(tick * 5 % 7,) for tick in range(40)]


def square(color):
    image = pygame.Surface((4, 4))
    image.fill(color)
    return image


class Alien(pygame.sprite.Sprite):
    images = square("green"), square("yellow")
    containers = ()

    def __init__(self, x):
        super().__init__(self.containers)
        self.image, self.rect, self.frame = self.images[0], pygame.Rect(x, 0, 4, 4), 0

    def update(self):
        self.frame += 1
        self.image = self.images[self.frame // 3 % 2]
        self.rect.y += self.frame % 2


class Shot(pygame.sprite.Sprite):
    IMAGE = square("white")
    containers = ()

    def __init__(self, x):
        super().__init__(self.containers)
        self.image, self.rect = self.IMAGE, pygame.Rect(x, 28, 4, 4)

    def update(self):
        self.rect.y -= 3
        if self.rect.y < 0:
            self.kill()


class Player(pygame.sprite.Sprite):
    def __init__(self, *groups):
        super().__init__(*groups)
        self.image, self.rect = square("red"), pygame.Rect(0, 28, 4, 4)


class Invaders:
    def __init__(self):
        self.aliens, self.shots = pygame.sprite.Group(), pygame.sprite.Group()
        self.everything, self.latest = pygame.sprite.RenderUpdates(), pygame.sprite.GroupSingle()
        Alien.containers = self.aliens, self.everything, self.latest
        Shot.containers = self.shots, self.everything
        self.player, self.score, self.label = Player(self.everything), 0, square("blue")
        for x in range(0, 32, 8):
            Alien(x)
        random.seed(7)
        self.state = State(game=Objects(self, types=[Shot]), rng=random)

    def step(self, inputs):
        self.everything.update()
        self.player.rect.x = (self.player.rect.x + inputs[0]) % 32
        if inputs[0] % 3 == 0:
            Shot(self.player.rect.x)
        if random.random() < 0.2:
            Alien(int(random.random() * 32))
        if hit := pygame.sprite.groupcollide(self.aliens, self.shots, True, True):
            self.score += len(hit)
            self.label = square((self.score, 0, 0))  # as rendered text is, it has no name

    def picture(self):
        screen = pygame.Surface((36, 36))
        screen.blits([(sprite.image, sprite.rect) for sprite in self.everything])
        return pygame.image.tobytes(screen, "RGB")


def played(ticks=None):
    game = Invaders()
    return game, feed(Timeline(game.state, game.step, players=1), INPUTS[:ticks])


def write(folder, version):
    (folder / f"invaders_state_v{version}.bin").write_bytes(played(20)[0].state.snapshot())
    played()[1].replay().save(folder / f"invaders_replay_v{version}.bin")


if __name__ == "__main__":
    from rollback.support import invaders  # since a snapshot tells each class's module

    invaders.write(Path(sys.argv[1]), sys.argv[2])

"""A script that starts at random, whose saves are golden files. Nothing that it holds may change.

It keeps its things as scripts do: in globals of either letter case, some of which its functions
read, and with images in a global, a class, a lazy cache and a sprite.
"""

import sys
import textwrap
from types import ModuleType

SOURCE = """
    import enum, random
    import pygame
    from tiptap_actors.rollback import Objects, State

    class Skill(enum.Flag):
        SWIM, FLY = enum.auto(), enum.auto()

    class Item:
        def __init__(self, name, power):
            self.name, self.power, self.tags = name, power, [name]

    def filled(shade):
        image = pygame.Surface((2, 2))
        image.fill((shade, 0, 0))
        return image

    SWORD, shield = Item("sword", 3), Item("shield", 1)
    HERO_IMAGE, door_image, cache = filled(1), filled(2), {}

    class Hero:
        def __init__(self, dice):
            self.x, self.hp, self.bag = dice.randrange(1000), 9, [SWORD, shield]
            self.image, self.skills, self.keys = HERO_IMAGE, Skill.SWIM, "arrows"

    class Door:
        def __init__(self):
            self.image, self.is_open, self.creak = door_image, False, "creak.wav"

    class Mob(pygame.sprite.Sprite):
        SHADOW = filled(3)

        def __init__(self, dice, *groups):
            super().__init__(*groups)
            self.shade = 10 + dice.randrange(2)
            self.image = cache.setdefault(self.shade, filled(self.shade))
            self.rect, self.shadow = pygame.Rect(dice.randrange(1000), 0, 2, 2), self.SHADOW

    class Game:
        def __init__(self, seed):
            self.dice = dice = random.Random(seed)
            self.hero, self.door, self.mobs = Hero(dice), Door(), pygame.sprite.Group()
            self.fog, self.quests = filled(4), []
            for _ in range(2 + dice.randrange(3)):
                Mob(dice, self.mobs)

    game = Game(SEED)
    hero, door, quests = game.hero, game.door, game.quests
    state = State(game=Objects(game, skip=["keys", "creak"]))

    def accept(quest):
        quests.append(quest)

    def play():
        game.hero.x += 1
        game.hero.hp, game.hero.skills = 4, Skill.SWIM | Skill.FLY
        game.door.is_open = True
        game.mobs.sprites()[0].kill()
        game.fog.fill((5, 0, 0))
        accept("find the key")

    def view():
        hero, shade = game.hero, lambda image: image.get_at((0, 0)).r
        return [
            (hero.x, hero.hp, hero.skills.name, [item.name for item in hero.bag]),
            [(mob.rect.x, shade(mob.image), shade(mob.shadow)) for mob in game.mobs],
            (shade(hero.image), shade(game.door.image), game.door.is_open, game.quests),
            game.dice.getstate(),
        ]
"""


def launched(seed, monkeypatch=None):
    """Runs the script as a new module, in place of any earlier launch."""
    script = ModuleType("random_start_script")
    if monkeypatch:
        monkeypatch.setitem(sys.modules, script.__name__, script)
    else:
        sys.modules[script.__name__] = script
    script.SEED = seed
    exec(textwrap.dedent(SOURCE), vars(script))
    return script

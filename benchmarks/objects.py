"""The rollback frame of ordinary objects: load the state of 7 ticks ago, save 8 ticks and take one
checksum. Every object moves in each tick, and every third tick one in a hundred is replaced. The
steps' own time is left out, and shown apart because saving an object can slow the code using it.
"""

import copy
import dataclasses
import pickle
import time

import msgspec
import pygame
from xxhash import xxh3_64_intdigest

from benchmarks.measuring import LIBRARY, Row, check_equal, medians
from tiptap_actors.rollback import State, Timeline

LATE, KEPT = 7, 73  # as many states as a timeline keeps by default
UNSAVED = "never saved"


@dataclasses.dataclass
class Mob:
    number: int
    x: float
    y: float
    dx: float = 0.5
    dy: float = -0.25
    health: int = 100
    cooldown: int = 0
    mode: str = "walk"

    def update(self, push):
        self.x += self.dx + push
        self.y += self.dy
        self.cooldown = (self.cooldown + 1) % 30

    def row(self):
        return self.number, self.x, self.y, self.dx, self.dy, self.health, self.cooldown, self.mode


SlottedMob = dataclasses.make_dataclass(
    "SlottedMob",
    [(field.name, field.type, field) for field in map(copy.copy, dataclasses.fields(Mob))],
    namespace={"update": Mob.update, "row": Mob.row, "__module__": __name__},
    slots=True,
)


class Alien(pygame.sprite.Sprite):
    IMAGE = pygame.Surface((8, 8))

    def __init__(self, number, x, y):
        super().__init__()
        self.image, self.rect = self.IMAGE, pygame.Rect(x, y, 8, 8)
        self.number, self.health, self.cooldown = number, 100, 0

    def update(self, push):
        self.rect.move_ip(push, 1)
        self.cooldown = (self.cooldown + 1) % 30

    def row(self):
        return self.number, *self.rect, self.health, self.cooldown


class Crowd:
    def __init__(self, kind, count):
        self.kind, self.tick, self.made = kind, 0, count
        self.mobs = self.holder([kind(number, number * 1.5, 0.0) for number in range(count)])

    def holder(self, mobs):
        return mobs

    def step(self, push):
        for mob in self.mobs:
            mob.update(push)
        if self.tick % 3 == 0:
            for _ in range(max(len(self.mobs) // 100, 1)):
                self.replace(self.made * 7919 % len(self.mobs), self.kind(self.made, 0.0, 0.0))
                self.made += 1
        self.tick += 1

    def replace(self, at, new):
        del self.mobs[at]
        self.mobs.append(new)


class Swarm(Crowd):
    holder = pygame.sprite.Group

    def replace(self, at, new):
        self.mobs.sprites()[at].kill()
        self.mobs.add(new)


class Rival:
    """`frame` gives the seconds that were not steps, and adds those that were to `in_steps`."""

    def __init__(self, game):
        self.game, self.in_steps, self.step_times = game, 0.0, []

    def step(self, inputs):
        start = time.perf_counter()
        self.game.step(inputs[0])
        self.in_steps += time.perf_counter() - start

    def frame(self):
        self.roll_back()  # untimed, so that nobody pays for what the rival before did to the caches
        self.in_steps, start = 0.0, time.perf_counter()
        self.roll_back()
        self.step_times.append(self.in_steps / (LATE + 1))
        return time.perf_counter() - start - self.in_steps


class ByTimeline(Rival):
    """The input is late and alternates, so every guess is wrong."""

    def __init__(self, game):
        super().__init__(game)
        self.timeline = Timeline(State(game=game), self.step, players=1)
        for _ in range(LATE):
            self.timeline.advance()

    def roll_back(self):
        timeline = self.timeline
        timeline.add_input(0, timeline.tick - LATE, 1 + (timeline.tick & 1))
        check_equal("steps rolled back", {LIBRARY: timeline.advance().resimulated, "wanted": LATE})
        timeline.checksum(timeline.confirmed_tick)


class ByHand(Rival):
    def __init__(self, game):
        super().__init__(game)
        self.saved = [self.save()] * KEPT
        for tick in range(LATE):
            self.run(tick, 0)

    def run(self, tick, push):
        self.step((push,))
        self.saved[(tick + 1) % KEPT] = self.save()

    def roll_back(self):
        now = self.game.tick
        self.load(self.saved[(now - LATE) % KEPT])
        for tick in range(now - LATE, now + 1):
            self.run(tick, 1 + (now & 1))
        self.checksum(self.saved[(now - LATE + 1) % KEPT])


class Unsaved(Rival):
    def roll_back(self):
        for _ in range(LATE + 1):
            self.step((1,))


class Pickle(ByHand):
    name, checksum = "pickle", staticmethod(xxh3_64_intdigest)

    def save(self):
        return pickle.dumps(self.game, pickle.HIGHEST_PROTOCOL)

    def load(self, saved):
        self.game = pickle.loads(saved)


class DeepCopy(ByHand):
    name = "deepcopy"

    def save(self):
        return copy.deepcopy(self.game)

    def load(self, saved):
        self.game = copy.deepcopy(saved)

    def checksum(self, saved):
        return xxh3_64_intdigest(msgspec.msgpack.encode([mob.row() for mob in saved.mobs]))


class Tuples(ByHand):
    name = "tuples by hand"

    def save(self):
        game = self.game
        rows = [(m.number, m.x, m.y, m.dx, m.dy, m.health, m.cooldown, m.mode) for m in game.mobs]
        return game.tick, game.made, rows, game.mobs.copy()

    def load(self, saved):
        game = self.game
        game.tick, game.made, rows, game.mobs[:] = saved
        for m, row in zip(game.mobs, rows, strict=True):
            m.number, m.x, m.y, m.dx, m.dy, m.health, m.cooldown, m.mode = row

    def checksum(self, saved):
        return xxh3_64_intdigest(msgspec.msgpack.encode(saved[:3]))


class SpriteTuples(Tuples):
    def save(self):
        game, mobs = self.game, self.game.mobs.sprites()
        rows = [(m.number, *m.rect, m.health, m.cooldown) for m in mobs]
        return game.tick, game.made, rows, mobs, [m.image for m in mobs]

    def load(self, saved):
        game = self.game
        game.tick, game.made, rows, mobs, images = saved
        game.mobs.empty()
        game.mobs.add(mobs)
        for m, row, m.image in zip(mobs, rows, images, strict=True):
            m.number, m.rect.x, m.rect.y, m.rect.w, m.rect.h, m.health, m.cooldown = row


def compared(work, new_game, targets):
    """A row for each peer's frame, and one for the step."""
    rivals = {LIBRARY: ByTimeline(new_game())} | {peer.name: peer(new_game()) for peer in targets}
    frames = 3 if DeepCopy in targets else KEPT  # enough to go twice round the saved states
    rivals[UNSAVED] = Unsaved(new_game())
    times = medians({name: rival.frame for name, rival in rivals.items()}, frames)
    steps = {name: sorted(rival.step_times)[frames // 2] for name, rival in rivals.items()}
    del rivals[UNSAVED]
    check_equal(work, {name: [m.row() for m in r.game.mobs] for name, r in rivals.items()})
    for peer, target in targets.items():
        yield Row(f"frame, {work}", times[LIBRARY], peer.name, times[peer.name], target)
    if DeepCopy not in targets:
        yield Row(f"the game's step, {work}", steps[LIBRARY], UNSAVED, steps[UNSAVED])


def rows(sizes=(100, 1_000, 10_000)):
    for count in sizes:
        plain = f"{count:,} objects", lambda count=count: Crowd(Mob, count)
        yield from compared(*plain, {Tuples: 1, Pickle: 5})
        yield from compared(*plain, {DeepCopy: 30})
        slotted = f"{count:,} objects with slots", lambda count=count: Crowd(SlottedMob, count)
        yield from compared(*slotted, {Tuples: 1})
        sprites = f"{count:,} sprites", lambda count=count: Swarm(Alien, count)
        yield from compared(*sprites, {SpriteTuples: 1})

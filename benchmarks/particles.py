"""The rollback frame of Arcade's particles, which are made and dropped all the time.

The frame is that of `objects`. The library's time is set against that of the frame's 8 steps.
"""

import random
import statistics

import arcade
from arcade.particles import EmitInterval, Emitter, FadeParticle

from benchmarks.measuring import Row
from benchmarks.objects import KEPT, LATE, ByTimeline

TEXTURE = arcade.make_soft_circle_texture(8, arcade.color.ORANGE)


class Fountains:
    """Arcade's own emitters, whose particles fade."""

    def __init__(self, count, lifetime_ticks, emitters=4):
        self.dice = random.Random(1)
        self.lifetime = lifetime_ticks / 60
        interval = self.lifetime * emitters / count
        self.emitters = [
            Emitter((100 * number, 0), EmitInterval(interval), self.new_particle)
            for number in range(emitters)
        ]

    def new_particle(self, emitter):
        velocity = self.dice.uniform(-2, 2), self.dice.uniform(1, 4)
        return FadeParticle(TEXTURE, velocity, self.lifetime * self.dice.uniform(0.5, 1.5))

    def step(self, push):
        for emitter in self.emitters:
            emitter.center_x += push
            emitter.update()


class Spark(arcade.SpriteCircle):
    def __init__(self, x, dice, lifetime_ticks):
        super().__init__(3, arcade.color.YELLOW)
        self.center_x = x
        self.velocity = dice.uniform(-3, 3), dice.uniform(-3, 3)
        self.ticks_left = lifetime_ticks

    def update(self, delta_time=1 / 60):
        self.center_x += self.change_x
        self.center_y += self.change_y
        self.change_y -= 0.05
        self.alpha = min(255, 8 * self.ticks_left)
        self.ticks_left -= 1
        if self.ticks_left == 0:
            self.remove_from_sprite_lists()


class Sparks:
    """Sprites of the game's own, in one list, which remove themselves."""

    def __init__(self, count, lifetime_ticks):
        self.dice = random.Random(1)
        self.lifetime_ticks = lifetime_ticks
        self.each_tick = count // lifetime_ticks
        self.sparks = arcade.SpriteList()

    def step(self, push):
        for _ in range(self.each_tick):
            self.sparks.append(Spark(push, self.dice, self.lifetime_ticks))
        for spark in list(self.sparks):
            spark.update()


GAMES = (Fountains, 1_600, 40), (Sparks, 1_600, 32), (Fountains, 300, 15), (Sparks, 4_000, 100)


def rows(games=GAMES, frames=KEPT // 2):
    for game_type, count, lifetime_ticks in games:
        game = game_type(count, lifetime_ticks)
        for _ in range(2 * lifetime_ticks):
            game.step(0)
        rival = ByTimeline(game)
        for _ in range(KEPT):  # until the timeline holds all the ticks that it keeps
            rival.timeline.add_input(0, rival.timeline.tick - LATE, 0)
            rival.timeline.advance()
        library_times = [rival.frame() for _ in range(frames)]
        library = statistics.median(library_times)
        steps = statistics.median(rival.step_times) * (LATE + 1)
        work = (
            f"frame, {count:,} particles of {game_type.__name__} that last {lifetime_ticks} ticks"
        )
        yield Row(work, library, "its steps", steps, 2)
        mean = statistics.mean(library_times) + statistics.mean(rival.step_times) * (LATE + 1)
        yield Row("the mean frame, with its steps and all garbage collections", mean)

"""Small games to roll back."""

import random
import struct

import numpy as np
from roster.support.lcg import Lcg

from tiptap_actors import Roster, Rules
from tiptap_actors.rollback import State, Timeline

RULES_TEXT = """
[resources.health]
max = 40
[resources.shield]
max = 10
per_actor_max = true
regen = { amount = 1, every_ticks = 2, delay_ticks = 6 }
[respawn]
ticks = 5
protection_ticks = 2
[damage.default]
absorb = [{ resource = "shield", share = "2/3" }]
[kinds.drone]
resources.health.max = 5
"""
RULES = Rules.loads(RULES_TEXT)
MOVE, FIRE, LAUNCH = 1, 2, 4


class Box:
    """A custom part that holds whatever it is given."""

    def __init__(self, data=b""):
        self.data = data

    def snapshot(self):
        return self.data

    def restore(self, data):
        self.data = data


class Score:
    """A custom part with named fields, which checks its data."""

    def __init__(self):
        self.kills = self.shots = 0

    def snapshot(self):
        return {"shots": struct.pack("<Q", self.shots), "kills": struct.pack("<Q", self.kills)}

    def restore(self, data):
        (self.shots,) = struct.unpack("<Q", data["shots"])
        (self.kills,) = struct.unpack("<Q", data["kills"])


class Skirmish:
    """Uses each type of part, and only those random streams that are promised never to change."""

    def __init__(self, players=2):
        self.actors = Roster(RULES, players + 3)
        self.ids = [self.actors.spawn(team=player + 1) for player in range(players)]
        self.position = np.zeros(players + 3, [("x", "<i2"), ("speed", "<f4")])
        self.dice = random.Random(7)
        self.wind = np.random.Generator(np.random.PCG64(7))
        self.score = Score()
        names = ("actors", "position", "dice", "wind", "score")
        self.state = State(**{name: getattr(self, name) for name in names})

    def step(self, inputs):
        events = [("back", actor) for actor in self.actors.tick()]
        for player, (actor, buttons) in enumerate(zip(self.ids, inputs, strict=True)):
            if buttons & MOVE:
                self.position[player] = self.wind.bit_generator.random_raw() % 100, buttons % 8 / 4
            if buttons & FIRE:
                events += self.fire(actor, self.ids[player - 1])
            if buttons & LAUNCH:
                events += self.launch()
        return events

    def fire(self, actor, target):
        self.score.shots = (self.score.shots + 1) % 2**64
        if not self.actors.hit(actor, target, 5 + int(self.dice.random() * 16)).killed:
            return ["bang"]
        self.score.kills = (self.score.kills + 1) % 2**64
        return ["bang", ("kill", actor, target)]

    def launch(self):
        if len(self.actors) == self.actors.capacity:
            self.actors.despawn(min(set(self.actors) - set(self.ids)))
        return [("launch", self.actors.spawn(kind="drone"))]


class Recorder:
    """Its state is a hash of all inputs so far. It logs each step, and emits what it is told to."""

    def __init__(self, events=lambda inputs: None, **options):
        self.total = np.zeros((), np.uint64)
        self.state = State(total=self.total)
        self.events = events
        self.calls = []
        self.timeline = Timeline(self.state, self.step, **options)

    def step(self, inputs):
        self.calls.append(inputs)
        for value in inputs:
            self.total[...] = (int(self.total) * 31 + value + 1) % 2**64
        return self.events(inputs)


def script(players, ticks, seed=1):
    """Return inputs by tick. Buttons are held for a while, so some predictions are right."""
    lcg = Lcg(seed)
    held = (0,) * players
    rows = []
    for _ in range(ticks):
        held = tuple(buttons if lcg.below(3) else lcg.below(8) for buttons in held)
        rows.append(held)
    return rows


def straight(game, inputs):
    """Run the inputs with no timeline. Return each state's checksum, and each `(tick, event)`."""
    checksums = [game.state.checksum()]
    events = []
    for tick, row in enumerate(inputs):
        events += [(tick, event) for event in game.step(row) or ()]
        checksums.append(game.state.checksum())
    return checksums, events


def feed(timeline, inputs):
    """Advance once for each row, with every input on time, and return the timeline."""
    for row in inputs:
        for player, value in enumerate(row):
            timeline.add_input(player, timeline.tick, value)
        timeline.advance()
    return timeline


def recorded(game, inputs, **options):
    """Return a new timeline of the game that has run all these inputs."""
    return feed(Timeline(game.state, game.step, len(inputs[0]), **options), inputs)


def checksums_of(timeline):
    """Return the checksum of each confirmed state."""
    return [timeline.checksum(tick) for tick in range(timeline.confirmed_tick + 1)]

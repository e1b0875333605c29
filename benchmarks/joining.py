"""A player comes back to a game of 2,000 still sprites and 50 that move, and trusts the host.

The link takes 50 ms each way. The time runs from making the guest until it plays, with its `start`,
and counts each of its frames as at least a sixtieth of a second. So that an hour can be played in
seconds, the sprites appear one second before the player does; the guest has to make them all.
"""

import math
import random
import statistics
import time
from functools import partial

import pygame

from benchmarks.measuring import Row, check_equal, medians, timed
from tiptap_actors.net import Guest, Host, SimulatedNetwork
from tiptap_actors.rollback import Objects, State

FRAME_SECONDS = 1 / 60
MINUTE = 3600
SNAPSHOT = "one snapshot"


class Thing(pygame.sprite.Sprite):
    IMAGE = pygame.Surface((8, 8))

    def __init__(self, dice):
        super().__init__()
        self.image, self.health = self.IMAGE, dice.randrange(100)
        self.rect = pygame.Rect(dice.randrange(4000), dice.randrange(4000), 8, 8)


class Level:
    def __init__(self, appears_at):
        self.tick, self.appears_at = 0, appears_at
        self.scenery, self.movers = pygame.sprite.Group(), pygame.sprite.Group()

    def step(self, inputs):
        if self.tick == self.appears_at:
            dice = random.Random(1)
            self.scenery.add(Thing(dice) for _ in range(2000))
            self.movers.add(Thing(dice) for _ in range(50))
        for mover in self.movers:
            mover.rect.move_ip(inputs[0] % 3 - 1, inputs[1] % 3 - 1)
        self.tick += 1


class Map:
    faulty = None

    def __init__(self, setup):
        self.cells = [[0] * 500 for _ in range(500)]

    def step(self, inputs):
        self.cells[0][0] += inputs[0]
        if self is Map.faulty and inputs[0] > 1:
            self.cells[499][499] = 1


class Match:
    """A host and one guest. The host's frames are timed."""

    def __init__(self, game_type, setup):
        self.network, self.game_type = SimulatedNetwork(1, latency=0.05), game_type
        self.host = Host(
            self.start, self.network.link(0), setup=b"%d" % setup, clock=self.network.clock
        )
        self.guest = Guest(self.start, self.network.link(1), 0, clock=self.network.clock)
        self.frame_seconds = []
        while self.guest.status != "playing":
            self.run_host(1)
            self.guest.frame()

    def start(self, setup):
        game = self.game_type(int(setup))
        return State(game=Objects(game, types=[Thing])), game.step, game

    def run_host(self, frames):
        for _ in range(frames):
            before = time.perf_counter()
            self.host.frame(self.host.timeline.tick // 15)
            self.frame_seconds.append(time.perf_counter() - before)
            self.network.advance(FRAME_SECONDS)

    def longest_delay(self):
        """By how much the host's longest frame since the last call was longer than a usual one."""
        seconds, self.frame_seconds = self.frame_seconds, []
        return max(seconds) - statistics.median(seconds)

    def snapshot_seconds(self):
        take = partial(self.host.timeline.snapshot, self.host.timeline.confirmed_tick)
        return medians({SNAPSHOT: timed(take)}, 5)[SNAPSHOT]

    def rejoin(self):
        """Returns the seconds that it took."""
        self.guest.close()
        self.run_host(70)
        self.frame_seconds.clear()
        link, began = self.network.link(self.host.timeline.tick), self.network.clock()
        frame_began = time.perf_counter()

        def clock():
            return self.network.clock() + time.perf_counter() - frame_began

        self.guest = Guest(
            self.start, link, 0, ticket=self.guest.ticket, trusts_host=True, clock=clock
        )
        while self.guest.status in ("waiting", "catching up"):
            frame_began = time.perf_counter()
            self.guest.frame()
            self.run_host(math.ceil((time.perf_counter() - frame_began) / FRAME_SECONDS))
        if not self.guest.replay().first_tick:
            raise SystemExit("joining: the host's snapshot was not used")
        tick = self.guest.timeline.confirmed_tick
        check_equal(
            "joining", {each: each.timeline.checksum(tick) for each in (self.host, self.guest)}
        )
        return self.network.clock() - began


def _joining(minutes):
    match = Match(Level, minutes * MINUTE)
    match.guest.close()
    match.run_host(minutes * MINUTE)
    seconds, delays = zip(*[(match.rejoin(), match.longest_delay()) for _ in range(3)], strict=True)
    yield Row(f"joining in minute {minutes + 1}", statistics.median(seconds), target=2)
    delay = statistics.median(delays)
    yield Row("longest delay to a frame of the host", delay, SNAPSHOT, match.snapshot_seconds(), 1)


def _desync():
    match = Match(Map, 0)
    Map.faulty = match.guest.game
    match.frame_seconds.clear()
    while match.guest.status != "ended":
        match.run_host(1)
        notices = match.guest.frame().notices
    check_equal("the desync", {"found": len(notices[-1].differences), "made": 1})
    yield Row(
        "the same for a desync on a map of 500 by 500",
        match.longest_delay(),
        SNAPSHOT,
        match.snapshot_seconds(),
        1,
    )


def rows():
    yield from _joining(1)
    yield from _joining(60)
    yield from _desync()

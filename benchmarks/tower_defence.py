"""A player comes back to a tower defence, and trusts the host. Every enemy and tower has loaded and
scaled its own frames of animation, so the host's snapshot must hold their pixels.

The host is another process, the link is UDP on loopback, and both run 60 frames a second. The time
runs from making the guest until it plays, with its `start`.
"""

import multiprocessing
import random
import statistics
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pygame

from benchmarks.measuring import Row
from tiptap_actors.net import Guest, Host, Udp
from tiptap_actors.rollback import Objects, State

FRAME_SECONDS = 1 / 60
TOWER_KINDS = 4
ROAD = [(0, 100), (700, 100), (700, 300), (100, 300), (100, 500), (800, 500)]


class Size(NamedTuple):
    """How large a game is. `frames` is the length of an animation, and `pixels` a sprite's side."""

    enemies: int
    enemy_kinds: int
    towers: int
    frames: int
    pixels: int


SIZES = Size(150, 6, 30, 24, 96), Size(400, 3, 60, 8, 48), Size(30, 4, 10, 10, 160)


def draw_art(folder, size):
    """Write a file for each frame: a shaded figure with some grain, on a clear background."""
    dice = np.random.default_rng(1)
    x, y = np.mgrid[-1:1:200j, -1:1:200j]
    for kind in range(size.enemy_kinds + TOWER_KINDS):
        colour = dice.integers(90, 220, 3)
        for frame in range(size.frames):
            distance = np.hypot(x * 1.5 + 0.1 * np.sin(frame + 4 * y), y * 1.15)
            shaded = colour * (1 - 0.5 * distance[..., None]) + dice.normal(0, 8, (200, 200, 3))
            pixels = np.dstack([shaded.clip(0, 255), np.full_like(x, 255)])
            pixels[distance > 0.9] = 0
            image = pygame.image.frombytes(pixels.astype(np.uint8).tobytes(), (200, 200), "RGBA")
            pygame.image.save(image, Path(folder, f"{kind}_{frame}.tga"))


class Animated(pygame.sprite.Sprite):
    def __init__(self, game, kind, position):
        super().__init__()
        self.frames = []
        for frame in range(game.frames):
            image = pygame.image.load(f"{game.folder}/{kind}_{frame}.tga")
            self.frames.append(pygame.transform.smoothscale(image, (game.pixels, game.pixels)))
        self.age = 0
        self.image = self.frames[0]
        self.rect = self.image.get_rect(center=position)

    def animate(self):
        self.age += 1
        self.image = self.frames[self.age // 3 % len(self.frames)]


class Enemy(Animated):
    def __init__(self, game, kind):
        super().__init__(game, kind, ROAD[0])
        self.position = pygame.Vector2(ROAD[0])
        self.corner = 1
        self.health = 100

    def update(self, game):
        self.animate()
        self.position.move_towards_ip(ROAD[self.corner], 1)
        self.rect.center = self.position
        if self.position == ROAD[self.corner]:
            self.corner += 1
        if self.health <= 0 or self.corner == len(ROAD):
            self.kill()


class Tower(Animated):
    def update(self, game):
        self.animate()
        if self.age % 30 == 0 and (target := pygame.sprite.spritecollideany(self, game.enemies)):
            target.health -= 5


class Defence:
    def __init__(self, folder, size):
        self.folder = folder
        self.most_enemies, self.enemy_kinds, self.most_towers, self.frames, self.pixels = size
        self.dice = random.Random(1)
        self.enemies = pygame.sprite.Group()
        self.towers = pygame.sprite.Group()

    def step(self, inputs):
        if len(self.enemies) < self.most_enemies:
            self.enemies.add(Enemy(self, self.dice.randrange(self.enemy_kinds)))
        elif len(self.towers) < self.most_towers:
            kind = self.enemy_kinds + self.dice.randrange(TOWER_KINDS)
            position = self.dice.randrange(800), self.dice.randrange(600)
            self.towers.add(Tower(self, kind, position))
        self.enemies.update(self)
        self.towers.update(self)


def start(setup):
    folder, *size = setup.decode().split("\n")
    game = Defence(folder, Size(*map(int, size)))
    return State(game=Objects(game, types=[Enemy, Tower])), game.step, game


def play(peer, is_done):
    """Run a peer at 60 frames a second until it is done, and return its longest frame's seconds."""
    longest = 0.0
    while not is_done():
        began = time.perf_counter()
        peer.frame()
        seconds = time.perf_counter() - began
        longest = max(longest, seconds)
        time.sleep(max(FRAME_SECONDS - seconds, 0))
    return longest


def serve(pipe, folder, size):
    """Play until the field is full and a seat is vacant. Then time the frames while it is taken."""
    link = Udp(("127.0.0.1", 0))
    host = Host(start, link, setup="\n".join(map(str, (folder, *size))).encode())
    with Guest(start, Udp(), link.address) as guest:
        while guest.status != "playing":
            host.frame()
            guest.frame()
    while len(host.game.towers) < size.towers:
        host.frame()
    pipe.send((link.address, guest.ticket))
    longest = play(host, pipe.poll)
    pipe.send((longest, len(host.timeline.snapshot(host.timeline.confirmed_tick))))


def join(folder, size):
    """Return the seconds of a join, of each side's longest frame, and the snapshot's bytes."""
    processes = multiprocessing.get_context("spawn")
    pipe, hosts_pipe = processes.Pipe()
    host = processes.Process(target=serve, args=(hosts_pipe, folder, size), daemon=True)
    host.start()
    hosts_pipe.close()
    address, ticket = pipe.recv()
    began = time.perf_counter()
    with Guest(start, Udp(), address, ticket=ticket, trusts_host=True) as guest:
        guests_longest = play(guest, lambda: guest.status in ("playing", "ended"))
        seconds = time.perf_counter() - began
        if guest.status != "playing" or not guest.replay().first_tick:
            raise SystemExit("tower defence: the guest did not go on from the host's snapshot")
    pipe.send("stop")
    hosts_longest, snapshot_bytes = pipe.recv()
    host.join()
    return seconds, hosts_longest, guests_longest, snapshot_bytes


def rows(sizes=SIZES, joins=3):
    for size in sizes:
        with tempfile.TemporaryDirectory() as folder:
            draw_art(folder, size)
            results = [join(folder, size) for _ in range(joins)]
        seconds, host, guest, snapshot_bytes = map(statistics.median, zip(*results, strict=True))
        images = (size.enemies + size.towers) * size.frames
        yield Row(f"joining, {images:,} images {size.pixels} pixels wide", seconds, target=2)
        yield Row("the host's longest frame", host, target=0.1)
        yield Row("the guest's longest frame", guest, target=0.1)
        yield Row("the snapshot", snapshot_bytes, unit="B")

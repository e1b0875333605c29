"""Guests that trust the host and come late, to a game whose sprites have made their own images."""

import itertools
import random
from functools import partial

import pytest
from net.support.party import Party

from tiptap_actors.net import SimulatedNetwork
from tiptap_actors.net.host import snapshots
from tiptap_actors.rollback import Objects, State, Timeline
from tiptap_actors.rollback.objects.format import pictures
from tiptap_actors.rollback.state import gradual

pygame = pytest.importorskip("pygame")

ENEMIES = 6
FRAMES = 4


class Enemy:
    def __init__(self, kind):
        self.frames = [
            pygame.image.frombytes(
                random.Random(10 * kind + frame).randbytes(4096), (32, 32), "RGBA"
            )
            for frame in range(FRAMES)
        ]
        self.image = self.frames[0]


class Field:
    def __init__(self):
        self.tick = 0
        self.enemies = []

    def step(self, inputs):
        self.tick += 1
        if len(self.enemies) < ENEMIES:
            self.enemies.append(Enemy(self.tick % 2))
        for enemy in self.enemies:
            enemy.image = enemy.frames[self.tick % FRAMES]


def start(setup):
    game = Field()
    return State(game=Objects(game, types=[Enemy])), game.step, game


def images_of(game):
    return [image for enemy in game.enemies for image in enemy.frames]


def pixels_of(game):
    return [pygame.image.tobytes(image, "RGBA") for image in images_of(game)]


def match_under_way():
    party = Party(2, SimulatedNetwork(), start, local_players=2)
    party.run(20)
    return party


def slow_clock(network):
    """Return the clock of a machine on which whatever lies between two readings takes 4 ms."""
    readings = itertools.count()
    return lambda: network.clock() + 0.004 * next(readings)


def test_a_guest_gets_the_same_pixels_and_no_two_sprites_share_an_image():
    party = match_under_way()
    late = party.join(start, spectate=True, trusts_host=True)
    party.until_playing(late)
    game = late.peer.game
    assert late.peer.replay().first_tick > ENEMIES
    assert pixels_of(game) == pixels_of(party.host.peer.game)
    for number, image in enumerate(images_of(game)):
        image.fill((number, 0, 0))
    assert len(set(pixels_of(game))) == ENEMIES * FRAMES
    assert all(enemy.image in enemy.frames for enemy in game.enemies)


def test_the_guests_replay_has_the_images_too():
    party = match_under_way()
    late = party.join(start, spectate=True, trusts_host=True)
    party.until_playing(late)
    state, step, game = start(b"")
    late.peer.replay().verify(state, step)
    assert pixels_of(game) == pixels_of(party.host.peer.game)


def test_a_snapshot_that_is_taken_gradually_is_that_of_the_tick_at_which_it_began():
    state, step, _ = start(b"")
    timeline = Timeline(state, step, players=1, window=0, keep=2)

    def advance():
        timeline.add_input(0, timeline.tick, 0)
        timeline.advance()

    for _ in range(3):
        advance()
    at_once = timeline.snapshot(3)
    job = gradual.take_snapshot(partial(timeline.snapshot, 3))
    with pytest.raises(StopIteration) as finished:
        while True:
            next(job)
            advance()
    assert timeline.tick == 3 + 3 * FRAMES
    assert finished.value.value.data == at_once


def test_a_slow_host_reads_the_images_over_many_frames(monkeypatch):
    monkeypatch.setattr(snapshots, "_SLICE_SECONDS", 0)
    party = match_under_way()
    late = party.join(start, spectate=True, trusts_host=True)
    assert party.until_playing(late) > ENEMIES * FRAMES
    assert all(report.stepped for report in party.host.reports[20:])
    assert late.peer.replay().first_tick
    assert pixels_of(late.peer.game) == pixels_of(party.host.peer.game)


def slow_guest_that_is_restoring(party):
    late = party.join(start, spectate=True, trusts_host=True, clock=slow_clock(party.network))
    party.until(lambda: late.peer._state == "restoring")
    return late


def test_a_slow_guest_makes_the_images_over_several_frames_and_hears_the_chat():
    party = match_under_way()
    late = slow_guest_that_is_restoring(party)
    party.host.peer.send(b"hello")
    party.until(lambda: late.notices("message"))
    assert late.peer._state == "restoring"
    party.until_playing(late)
    assert late.peer.replay().first_tick
    assert pixels_of(late.peer.game) == pixels_of(party.host.peer.game)


def test_the_host_may_close_while_a_guest_makes_the_images():
    party = match_under_way()
    late = slow_guest_that_is_restoring(party)
    party.finish()
    assert late.peer.reason == "closed"
    assert late.peer.game is None


def test_a_host_with_too_many_pixels_plays_on_and_the_guest_uses_the_inputs(monkeypatch, caplog):
    monkeypatch.setattr(pictures, "MAX_PIXEL_BYTES", 10_000)
    party = match_under_way()
    late = party.join(start, spectate=True, trusts_host=True)
    party.until_playing(late)
    assert late.peer.replay().first_tick == 0
    assert "1 GiB of pixels" in caplog.text

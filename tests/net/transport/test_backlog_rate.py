"""A channel sends a long backlog as fast as its path allows, without filling the path's queue."""

import random
from collections import deque
from typing import NamedTuple

import pytest

from tiptap_actors.net.limits import BACKLOG_PACKETS_A_FRAME
from tiptap_actors.net.transport.channel import Channel, GameProgress

BACKLOG = random.Random(1).randbytes(1_000_000)
USUAL_FRAMES = 122  # at the usual seven new packets a frame


class Path:
    """One direction of a connection, with a queue in front of its narrowest place."""

    def __init__(self, megabits, latency, loss):
        self.bytes_a_second = megabits * 125_000
        self.latency = latency
        self.loss = loss
        self.dice = random.Random(2)
        self.now = self.free_at = self.longest_wait = 0.0
        self.packets = deque()

    def send(self, packet):
        self.free_at = max(self.free_at, self.now) + len(packet) / self.bytes_a_second
        self.longest_wait = max(self.longest_wait, self.free_at - self.now)
        if self.dice.random() >= self.loss:
            self.packets.append((self.free_at + self.latency, packet))

    def deliver(self, channel):
        while self.packets and self.packets[0][0] <= self.now:
            channel.receive(self.packets.popleft()[1], self.now)


class Transfer(NamedTuple):
    frames: int
    longest_wait: float


def transfer(megabits, latency, loss=0.0):
    down = Path(megabits, latency, loss)
    up = Path(megabits, latency, loss)
    host = Channel(down.send, b"key", 0.0, is_host=True)
    guest = Channel(up.send, b"key", 0.0, is_host=False)
    frames = -30  # so that the round trip is known before the backlog comes
    while len(guest.inbox) < len(BACKLOG) and frames < 2000:
        frames += 1
        if frames == 0:
            host.outbox += BACKLOG
        for channel, incoming in (host, up), (guest, down):
            now = down.now = up.now = down.now + 1 / 120
            incoming.deliver(channel)
            channel.flush(GameProgress(), now, 1 + BACKLOG_PACKETS_A_FRAME)
    assert guest.inbox == BACKLOG
    return Transfer(frames, down.longest_wait)


def test_a_fast_path_is_used():
    assert transfer(1000, 0.001).frames < USUAL_FRAMES / 4


@pytest.mark.parametrize("megabits", [5, 8, 12, 20])
@pytest.mark.parametrize("latency", [0.002, 0.015, 0.05])
def test_the_queue_of_a_home_connection_stays_short(megabits, latency):
    frames, longest_wait = transfer(megabits, latency)
    assert longest_wait < 0.06
    assert frames < 1.1 * USUAL_FRAMES


@pytest.mark.parametrize("loss", [0.01, 0.1])
def test_a_lossy_path_is_not_much_slower_than_the_usual_pace(loss):
    assert transfer(100, 0.005, loss).frames < 1.5 * USUAL_FRAMES

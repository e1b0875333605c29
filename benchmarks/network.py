"""Matches of arena2d at a round trip of 100 ms, with 10 ms of jitter each way and 5% loss.

Each person moves the mouse in every frame and changes keys four times a second. The network is
simulated, but the host of eight sends and receives through a real socket on loopback. Its time
includes saving and hashing the state. Catching up counts each frame as at least a sixtieth of a
second, as in a window.
"""

import math
import random
import time
from itertools import count

from benchmarks.measuring import Row, check_equal, timed
from tiptap_actors import Rules
from tiptap_actors.examples.arena2d import RULE_FILE
from tiptap_actors.examples.arena2d.actions import Controls
from tiptap_actors.examples.arena2d.settings import Settings
from tiptap_actors.examples.arena2d.simulation import step
from tiptap_actors.examples.arena2d.world import World
from tiptap_actors.net import Guest, Host, SimulatedNetwork, Udp

FRAME_SECONDS = 1 / 60
MINUTE = 3600
LAG = {"latency": 0.05, "jitter": 0.01, "loss": 0.05}
# Without lives, nobody is out before the end.
RULES = Rules.loads(RULE_FILE.read_text("utf-8").replace("resources.lives", "resources.unused"))


class Arena:
    """The game, with a count of the time spent in its step."""

    def __init__(self, setup):
        self.world = World(RULES, Settings(players=8, ticks=20 * MINUTE, seats=int(setup)))
        self.seconds = 0.0

    def step(self, inputs):
        before = time.perf_counter()
        events = step(self.world, inputs)
        self.seconds += time.perf_counter() - before
        return events


def start(setup):
    arena = Arena(setup)
    return arena.world.state, arena.step, arena


def person(seed):
    dice, angle = random.Random(seed), 0.0
    for frame in count():
        if frame % 15 == 0:
            move = dice.randint(-1, 1), dice.randint(-1, 1)
            fire = dice.random() < 0.5, dice.random() < 0.1
        angle += dice.uniform(0.02, 0.2)
        aim = round(1000 * math.cos(angle)), round(1000 * math.sin(angle))
        yield Controls(*move, *aim, *fire).pack()


class Relay:
    """Stands at the host's address in the simulated network, with a socket for each guest."""

    def __init__(self, link, host):
        self.link, self.host, self.sockets = link, host, {}

    def carry(self):
        for guest, socket in self.sockets.items():
            for data, _ in socket.receive():
                self.link.send(data, guest)
        for data, guest in self.link.receive():
            if guest not in self.sockets:
                self.sockets[guest] = Udp(("127.0.0.1", 0))
            self.sockets[guest].send(data, self.host)


class Party:
    def __init__(self, seats, host_link=None, **lag):
        self.network = network = SimulatedNetwork(1, **lag)
        self.relay = host_link and Relay(network.link(0), host_link.address)
        link, setup = host_link or network.link(0), str(seats).encode()
        self.host = Host(start, link, seats, setup=setup, clock=network.clock)
        guests = [Guest(start, network.link(at), 0, clock=network.clock) for at in range(1, seats)]
        self.peers = {peer: person(at) for at, peer in enumerate([self.host, *guests])}
        self.host_seconds = 0.0
        while any(peer.status != "playing" for peer in self.peers):
            self.run(1)

    def run(self, frames):
        for _ in range(frames):
            for peer, inputs in self.peers.items():
                value, before = next(inputs), time.perf_counter()
                peer.frame(value)
                if peer is self.host:
                    self.host_seconds += time.perf_counter() - before
                    if self.relay:
                        self.relay.carry()
            self.network.advance(FRAME_SECONDS)
        if any(peer.status == "ended" for peer in self.peers):
            raise SystemExit("a peer dropped out of the match")


def _waiting():
    party = Party(4, **LAG)
    party.run(MINUTE)
    worst = max(peer.stats().waits for peer in party.peers)
    return Row("frames that wait, worst of 4 players", 100 * worst / MINUTE, target=1, unit="%")


def _packets():
    party, sizes = Party(2, **LAG), []
    party.run(60)
    for _ in range(MINUTE):  # in steady play, a frame sends one packet
        before = [peer.stats().bytes_sent for peer in party.peers]
        party.run(1)
        sizes += [p.stats().bytes_sent - sent for p, sent in zip(party.peers, before, strict=True)]
    yield Row("packet between 2 players, mean", sum(sizes) / len(sizes), unit="B")
    yield Row("packet between 2 players, largest", max(sizes), target=64, unit="B")


def _bytes(seats, released):
    """From the handshake to the goodbye. `released` is what 0.2.0 sends in this match."""
    party = Party(seats, **LAG)
    party.run(MINUTE // 6)
    party.host.close()
    while party.host.guests:
        for peer in party.peers:
            peer.frame()
        party.network.advance(FRAME_SECONDS)
    sent = sum(peer.stats().bytes_sent for peer in party.peers)
    return Row(f"all that {seats} players send in 10 seconds", sent, target=released, unit="B")


def _hosting():
    with Udp(("127.0.0.1", 0)) as link:
        party, frames = Party(8, link, **LAG), MINUTE // 3
        party.host_seconds = party.host.game.seconds = 0.0
        party.run(frames)
    seconds = (party.host_seconds - party.host.game.seconds) / frames
    return Row("frame of a host of 8, outside the step", seconds, target=0.5e-3)


def _catching_up():
    party = Party(2)  # no lag while the match is made, so that nobody steps twice
    party.run(10 * MINUTE)
    network, replay = party.network, party.host.replay()
    vars(network).update(LAG)
    seconds, began = 0.0, time.perf_counter()

    def clock():
        return seconds + time.perf_counter() - began

    late = Guest(start, network.link("late"), 0, spectate=True, clock=clock)
    while late.status in ("waiting", "catching up"):
        party.run(1)
        began = time.perf_counter()
        late.frame()
        seconds += max(time.perf_counter() - began, FRAME_SECONDS)
    ends = {"host": party.host, "spectator": late}
    check_equal("catching up", {k: p.timeline.checksum(replay.ticks) for k, p in ends.items()})
    verifying = timed(lambda: replay.verify(*start(b"2")[:2]))()
    return Row("catching up on 10 minutes, 8 fighters", seconds, "verifying its replay", verifying)


def rows():
    yield _waiting()
    yield from _packets()
    yield _bytes(2, 66_814)
    yield _bytes(8, 1_051_162)
    yield _hosting()
    yield _catching_up()

"""A host and its guests on a simulated network, with all that each has reported."""

import random
import time

import numpy as np
from net.support.games import start

from tiptap_actors.net import Guest, Host, SimulatedNetwork


class Machine:
    """One peer, and the person at it."""

    def __init__(self, peer, seed, local_players):
        self.peer, self.random = peer, random.Random(seed)
        self.speed = 1.0  # frames for each of the network's; 0 is a process that is frozen or gone
        self.value, self.fidgeting = 0, 0.2
        self.local_players, self.reports = local_players, []
        self.name, self.talking = seed, 0.0
        self.commands, self.messages = [], []  # those that the peer accepted
        self._due = 0.0

    def turn(self):
        self._due += self.speed
        while self._due >= 1:
            self._due -= 1
            if self.random.random() < self.fidgeting:
                self.value = self.random.getrandbits(self.random.choice([1, 4, 16, 64]))
            if self.talking:
                self._talk()
            self.reports.append(self.peer.frame(*self.values()))

    def _talk(self):
        """Each command and message begins with this machine's name and its own number."""
        dice, peer = self.random, self.peer
        padding = b"." * dice.choice([0, 0, 0, 30, 900])
        if dice.random() < self.talking and peer.local_seats:
            data = b"%d %d %s" % (self.name, len(self.commands), padding)
            seat = dice.choice(peer.local_seats)
            self.commands += [(seat, data)] * peer.command(data, player=seat)
        if dice.random() < self.talking:
            data = b"%d %d %s" % (self.name, len(self.messages), padding)
            self.messages += [data] * peer.send(data)

    def values(self):
        """Those of the players at one keyboard differ."""
        return [self.value ^ at for at in range(self.local_players)]

    def all(self, field):
        return [each for report in self.reports for each in getattr(report, field)]

    def notices(self, *kinds):
        return [notice for notice in self.all("notices") if notice.kind in kinds]


class Party:
    def __init__(self, players=2, network=None, start=start, link=None, **options):
        self.network = network or SimulatedNetwork(latency=0.05)
        self.machines = []
        link = link or self.network.link("host")
        self.host = self._add(
            Host(start, link, players, clock=self.network.clock, **options), options
        )

    def join(self, start=start, link=None, **options):
        link = link or self.network.link(len(self.machines))
        options.setdefault("clock", self.network.clock)
        return self._add(Guest(start, link, "host", **options), options)

    def run(self, frames):
        for _ in range(frames):
            for machine in self.machines:
                machine.turn()
            self.network.advance(1 / 60)

    def until(self, done, most_frames=1200):
        for frames in range(most_frames):
            if done():
                return frames
            self.run(1)
        raise AssertionError(f"still waiting: {[each.peer for each in self.machines]}")

    def until_playing(self, *machines):
        waited_for = machines or self.machines
        return self.until(lambda: all(each.peer.status == "playing" for each in waited_for))

    def finish(self):
        self.host.peer.close()
        self.until(lambda: all(m.peer.status == "ended" or not m.speed for m in self.machines))

    def check(self, machines=None):
        """All that each peer has confirmed is as in a baseline run of the host's replay."""
        replay, (state, step, _) = self.host.peer.replay(), start(b"")
        events = [(tick, event) for tick, each in replay.play(state, step) for event in each]
        checksums = replay.checksums().tolist()
        for machine in self.machines if machines is None else machines:
            if timeline := machine.peer.timeline:
                own = machine.peer.replay()
                ticks = range(own.first_tick, timeline.confirmed_tick)
                assert ticks.stop <= replay.ticks
                assert own.checksums().tolist() == checksums[ticks.start : ticks.stop + 1]
                assert np.array_equal(own.inputs(), replay.inputs()[ticks.start : ticks.stop])
                assert own.commands() == [each for each in replay.commands() if each[0] in ticks]
                assert machine.all("confirmed") == [each for each in events if each[0] in ticks]
                if own.first_tick:  # any other has the host's first state, and so verifies
                    own.verify(state, step)

    def _add(self, peer, options):
        self.machines.append(Machine(peer, len(self.machines), options.get("local_players", 1)))
        return self.machines[-1]


def playing(players=2, network=None, **options):
    """A party whose match has started. Its machines are in the order of their seats."""
    party = Party(players, network, **options)
    for _ in range(players - options.get("plays", True)):
        guest = party.join(password=options.get("password"))
        party.until(lambda guest=guest: guest.peer.player is not None)
    party.until_playing()
    return party


class Tap:
    """A link that records what it sends, and can be given packets or made mute."""

    def __init__(self, link):
        self.link, self.sent, self.planted, self.mute = link, [], [], False

    def send(self, data, to):
        self.sent.append((data, to))
        if not self.mute:
            self.link.send(data, to)

    def receive(self):
        planted, self.planted = self.planted, []
        return [*planted, *self.link.receive()]


class Damaging:
    """A link that spoils a bit of some packets, or cuts them short."""

    def __init__(self, link, seed, share):
        self.link, self.random, self.share = link, random.Random(seed), share

    def send(self, data, to):
        if self.random.random() < self.share:
            at = self.random.randrange(len(data))
            flipped = bytes([data[at] ^ 1 << self.random.randrange(8)]) + data[at + 1 :]
            data = data[:at] + self.random.choice([b"", flipped])
        self.link.send(data, to)

    def receive(self):
        return self.link.receive()


def check_talk(replay, sender, receivers, stayed):
    """Nothing is repeated, skipped or reordered. If the sender `stayed`, nothing is missing."""
    prefix = b"%d " % sender.name
    played = [each[1:] for each in replay.commands() if each[2].startswith(prefix)]
    for seat in {seat for seat, _ in sender.commands + played}:
        given, got = (
            [data for at, data in each if at == seat] for each in (sender.commands, played)
        )
        assert got == given[: None if stayed else len(got)]
    for heard, is_witness in receivers:
        got = [data for data in heard if data.startswith(prefix)]
        first = sender.messages.index(got[0]) if got else 0
        assert got == sender.messages[first : first + len(got)]
        assert got == sender.messages or not (stayed and is_witness)


def tapped(network=None, **options):
    """A match of two that is about to start, with the host's tap and the guest's."""
    network = network or SimulatedNetwork(latency=0.05)
    taps = Tap(network.link("host")), Tap(network.link("guest"))
    party = Party(2, network, link=taps[0], **options)
    party.join(link=taps[1], password=options.get("password"))
    return party, *taps


def run_until(done, *peers):
    """On a real link, in real time. The limit is only for a test that would hang."""
    deadline = time.monotonic() + 120
    while not done():
        assert time.monotonic() < deadline, f"still waiting: {peers}"
        for peer in peers:
            peer.frame(1)
        time.sleep(0.002)

"""This module simulates a bad network in memory. The same seed and calls give the same run.

A packet's fate is decided when it is sent. It is lost, or else it goes into its destination's queue
with the time at which it is due. A link receives the packets in its queue whose time has come.
"""

import heapq
import random
from collections.abc import Hashable, Iterator
from typing import TypeAlias

from tiptap_actors.net.limits import checked_number

# The clock is a sum of floats, and three frames of 1/60 must reach a latency of 0.05.
_ROUNDING_SECONDS = 1e-9

_QueuedPacket: TypeAlias = tuple[float, int, bytes, Hashable]
"""When a packet is due, its number, its data and its sender. The number breaks ties in sorting."""


class SimulatedNetwork:
    """A network in memory, and the clock for its peers. Time passes only in `advance`.

    A packet takes `latency` seconds one way, give or take up to `jitter`. It is lost with the
    chance `loss`, and arrives twice with the chance `repeats`. All four may be changed at any time.
    """

    __rollback_skip__ = True

    def __init__(
        self,
        seed: int = 0,
        *,
        latency: float = 0.0,
        jitter: float = 0.0,
        loss: float = 0.0,
        repeats: float = 0.0,
    ) -> None:
        self.latency = checked_number(latency, "latency", 0)
        self.jitter = checked_number(jitter, "jitter", 0)
        self.loss = checked_number(loss, "loss", 0, 1)
        self.repeats = checked_number(repeats, "repeats", 0, 1)
        # Of a generator's methods, only `random` gives the same numbers in every Python version.
        self._random = random.Random(seed).random
        self._now = 0.0
        self._packets_queued = 0
        self._queues: dict[Hashable, list[_QueuedPacket]] = {}  # a heap for each address
        self._outage_ends: dict[Hashable, float] = {}

    def link(self, address: Hashable) -> "SimulatedLink":
        """Return a link at an address, which is any hashable value."""
        self._queues.setdefault(address, [])
        return SimulatedLink(self, address)

    def clock(self) -> float:
        """Return the seconds since the network was made. Pass this method as a peer's `clock`."""
        return self._now

    def advance(self, seconds: float = 1 / 60) -> None:
        """Let time pass."""
        self._now += checked_number(seconds, "seconds", 0)

    def outage(self, address: Hashable, seconds: float) -> None:
        """Lose every packet that is sent to or from an address during the next `seconds`."""
        self._outage_ends[address] = self._now + checked_number(seconds, "seconds", 0)

    def _send(self, data: bytes, sender: Hashable, to: Hashable) -> None:
        """Lose a packet, or put it into its destination's queue once or twice."""
        is_lost = self._random() < self.loss
        outage_end = max(self._outage_ends.get(sender, 0), self._outage_ends.get(to, 0))
        if is_lost or self._now < outage_end or to not in self._queues:
            return

        copies = 2 if self._random() < self.repeats else 1
        for _ in range(copies):
            due = self._now + self.latency + self.jitter * (2 * self._random() - 1)
            self._packets_queued += 1
            heapq.heappush(self._queues[to], (due, self._packets_queued, data, sender))

    def _receive(self, address: Hashable) -> Iterator[tuple[bytes, Hashable]]:
        """Remove and yield the packets that are due at an address, with their senders."""
        queue = self._queues[address]
        while queue:
            due, _, data, sender = queue[0]
            if due > self._now + _ROUNDING_SECONDS:
                return
            heapq.heappop(queue)
            yield data, sender


class SimulatedLink:
    """A link at one `address` of a simulated `network`. Get one from `SimulatedNetwork.link`."""

    __rollback_skip__ = True

    def __init__(self, network: SimulatedNetwork, address: Hashable) -> None:
        self.network = network
        self.address = address

    def move(self, address: Hashable) -> None:
        """Take another address, as a phone does on another network. The old one hears nothing."""
        self.network.link(address)  # which makes the address known to the network
        self.address = address

    def send(self, data: bytes, to: Hashable) -> None:
        self.network._send(bytes(data), self.address, to)

    def receive(self) -> Iterator[tuple[bytes, Hashable]]:
        return self.network._receive(self.address)

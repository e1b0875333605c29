"""This module simulates a bad network in memory. The same seed and calls give the same run."""

import heapq
import random
from collections.abc import Hashable, Iterator

from tiptap_actors.net.limits import number

_ROUNDING_SECONDS = 1e-9  # three sixtieths must reach 0.05


class SimulatedNetwork:
    """Links, and the clock that their peers must be given. Time passes only in `advance`.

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
        self.latency, self.jitter = number(latency, "latency", 0), number(jitter, "jitter", 0)
        self.loss, self.repeats = number(loss, "loss", 0, 1), number(repeats, "repeats", 0, 1)
        self._random = random.Random(seed).random  # the one method that Python keeps stable
        self._now = 0.0
        self._sent = 0
        self._queues: dict[Hashable, list[tuple[float, int, bytes, Hashable]]] = {}
        self._down_until: dict[Hashable, float] = {}

    def link(self, address: Hashable) -> "SimulatedLink":
        """The link at an address, which is any hashable value."""
        self._queues.setdefault(address, [])
        return SimulatedLink(self, address)

    def clock(self) -> float:
        """Seconds since the network was made. Pass the method itself as a peer's `clock`."""
        return self._now

    def advance(self, seconds: float = 1 / 60) -> None:
        """Let time pass."""
        self._now += number(seconds, "seconds", 0)

    def outage(self, address: Hashable, seconds: float) -> None:
        """Lose all that is sent to or from an address, from now on for so long."""
        self._down_until[address] = self._now + number(seconds, "seconds", 0)

    def _carry(self, data: bytes, sender: Hashable, to: Hashable) -> None:
        down_until = max(self._down_until.get(sender, 0), self._down_until.get(to, 0))
        if self._random() < self.loss or self._now < down_until or to not in self._queues:
            return
        for _ in range(1 + (self._random() < self.repeats)):
            due = self._now + self.latency + self.jitter * (2 * self._random() - 1)
            self._sent += 1
            heapq.heappush(self._queues[to], (due, self._sent, data, sender))

    def _deliver(self, address: Hashable) -> Iterator[tuple[bytes, Hashable]]:
        queue = self._queues[address]
        while queue and queue[0][0] <= self._now + _ROUNDING_SECONDS:
            yield heapq.heappop(queue)[2:]


class SimulatedLink:
    """Get one from `SimulatedNetwork.link`."""

    __rollback_skip__ = True

    def __init__(self, network: SimulatedNetwork, address: Hashable) -> None:
        self.network, self.address = network, address

    def move(self, address: Hashable) -> None:
        """Take another address, as a phone does on another network. The old one hears nothing."""
        self.address = self.network.link(address).address

    def send(self, data: bytes, to: Hashable) -> None:
        self.network._carry(bytes(data), self.address, to)

    def receive(self) -> Iterator[tuple[bytes, Hashable]]:
        return self.network._deliver(self.address)

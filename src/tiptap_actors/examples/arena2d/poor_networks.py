"""Latency and loss, added on purpose for `--latency-ms` and `--loss`.

Offline, a `SimulatedMatch` runs a host and its guests in one process, and repeats exactly. Online,
a `PoorUdp` spoils a real socket.
"""

import math
import random
import time
from collections import deque
from collections.abc import Iterator
from typing import Any, NamedTuple

from tiptap_actors import Rules
from tiptap_actors.net import SimulatedNetwork, Udp
from tiptap_actors.rollback import Report

from .actions import Controls
from .bots import Autopilot
from .online import OnlineMatch, make_guest, make_host
from .settings import TICKS_PER_SECOND, Settings

_HOST_ADDRESS = 0  # on the simulated network, where the guests have the addresses from 1
_SIMULATED_TIMEOUT_SECONDS = 3600  # so long that the worst link drops nobody


class SimulatedMatch(OnlineMatch):
    """A host and its guests in one process, each with a world of its own.

    The local players are at the host, and a bot plays at each of the `guests`. The totals of
    rollbacks cover all the peers.
    """

    real_time = False

    def __init__(
        self, rules: Rules, settings: Settings, latency: float, loss: float, local_players: int = 1
    ) -> None:
        network = SimulatedNetwork(settings.seed, latency=latency, jitter=latency / 4, loss=loss)
        timing: dict[str, Any] = {"clock": network.clock, "timeout": _SIMULATED_TIMEOUT_SECONDS}
        host_link = network.link(_HOST_ADDRESS)
        host = make_host(rules, settings, host_link, local_players=local_players, **timing)
        super().__init__(host, "a simulated network", local_players)

        self._network = network
        self.guests = [
            make_guest([rules], network.link(address), _HOST_ADDRESS, **timing)
            for address in range(local_players, settings.seats)
        ]
        self._autopilots = [Autopilot() for _ in self.guests]

    def frame(self, *controls: Controls) -> Report:
        """Play one frame at the host and at each guest, and return the host's report."""
        host_report = super().frame(*controls)
        for guest, autopilot in zip(self.guests, self._autopilots, strict=True):
            guest_controls = autopilot.controls(guest.game, guest.player)
            guest_report = guest.frame(guest_controls.pack())
            self._count_rollback(guest_report)
        self._network.advance(1 / TICKS_PER_SECOND)

        all_guests_ended = all(guest.status == "ended" for guest in self.guests)
        self.finished = self._end_is_confirmed and all_guests_ended
        return host_report


class _DelayedPacket(NamedTuple):
    send_at: float  # by `time.perf_counter`
    data: bytes
    to: Any


class PoorUdp(Udp):
    """A link that delays and loses what it sends, to show how the game feels on a worse connection.

    `latency` is in seconds, and `loss` is the share of packets that are lost.
    """

    def __init__(self, address: tuple[str, int] | None, latency: float, loss: float) -> None:
        self._latency = latency
        self._loss = loss
        self._delayed: deque[_DelayedPacket] = deque()  # the oldest is first
        super().__init__(address)

    def send(self, data: bytes, to: Any) -> None:
        is_lost = random.random() < self._loss
        if not is_lost:
            send_at = time.perf_counter() + self._latency
            self._delayed.append(_DelayedPacket(send_at, data, to))
        self._send_due_packets(time.perf_counter())

    def receive(self) -> Iterator[tuple[bytes, Any]]:
        self._send_due_packets(time.perf_counter())
        return super().receive()

    def close(self) -> None:
        """Send all the delayed packets, since the peer's goodbye is among them, and close."""
        self._send_due_packets(now=math.inf)
        super().close()

    def _send_due_packets(self, now: float) -> None:
        while self._delayed and self._delayed[0].send_at <= now:
            packet = self._delayed.popleft()
            super().send(packet.data, packet.to)

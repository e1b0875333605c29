"""What carries packets: a UDP socket with its handshake, and a simulated bad network."""

import contextlib
import random
import secrets
import socket
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from tiptap_actors import Rules

from . import VERSION, Mistake, packets, tell
from .packets import Hello, Welcome
from .settings import TICKS_PER_SECOND, Settings

MAX_PACKETS_A_FRAME = 64  # so that a flood cannot keep a frame from ending

Wait = Callable[[str], object]
"""Lets about a frame pass, and may show the text meanwhile."""


class Address(NamedTuple):
    host: str
    port: int

    def __str__(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"


class Connection:
    """A UDP socket that, after `host` or `join`, talks to one other player."""

    def __init__(self, address: Address, hosting: bool) -> None:
        self.hosting = hosting
        self.match_id = 0  # the same on both sides; it names their desync snapshots
        self._other: Any = None
        self._welcome = b""
        try:
            family, kind, _, _, place = socket.getaddrinfo(*address, type=socket.SOCK_DGRAM)[0]
            with contextlib.ExitStack() as on_failure:
                self._socket = on_failure.enter_context(socket.socket(family, kind))
                self._socket.setblocking(False)
                if hosting:
                    self._socket.bind(place)
                else:
                    self._socket.connect(place)  # which listens only on the route to the host
                    self._other = self._socket.getpeername()
                on_failure.pop_all()
        except (OSError, ValueError) as error:
            reason = error.strerror if isinstance(error, OSError) else "not a valid name"
            verb = "host on" if hosting else "join"
            raise Mistake(f"cannot {verb} {address}: {reason}") from None
        self.address = Address(*(self._other or self._socket.getsockname())[:2])  # the host's

    def host(self, rules: Rules, settings: Settings, wait: Wait) -> None:
        """Wait, for as long as it takes, for a guest with our version and rules."""
        tell(notice := f"waiting for a player on {self.address}")
        refused = None
        while True:
            for data, sender in self._datagrams():
                if not isinstance(hello := packets.decode(data), Hello):
                    continue
                if problem := _mismatch(hello, rules):
                    self._send_to(packets.encode(Welcome(VERSION, rules.fingerprint)), sender)
                    if sender != refused:
                        tell(f"refused {Address(*sender[:2])}, which {problem}")
                    refused = sender
                    continue
                self._other, self.match_id = sender, secrets.randbits(32)
                welcome = Welcome(VERSION, rules.fingerprint, self.match_id, settings)
                self._welcome = packets.encode(welcome)
                self.send(self._welcome)
                return
            wait(notice)

    def join(self, rules: Rules, timeout_seconds: float, wait: Wait) -> Settings:
        """Knock until the host answers with the settings of its match."""
        deadline = time.monotonic() + timeout_seconds
        while time.monotonic() < deadline:
            self.send(packets.encode(Hello(VERSION, rules.fingerprint)))
            wait(f"calling {self.address}")
            for welcome in map(packets.decode, self.receive()):
                if not isinstance(welcome, Welcome):
                    continue
                if problem := _mismatch(welcome, rules):
                    raise Mistake(f"the host at {self.address} {problem}")
                if welcome.settings and welcome.settings.seats == 2:
                    self.match_id = welcome.match_id
                    return welcome.settings
        raise Mistake(f"no answer from {self.address} in {timeout_seconds:g} s; is it hosting?")

    def send(self, data: bytes) -> None:
        self._send_to(data, self._other)

    def receive(self) -> list[bytes]:
        """What the other player has sent since the last call."""
        received = [data for data, sender in self._datagrams() if sender == self._other]
        if self._welcome and any(isinstance(packets.decode(data), Hello) for data in received):
            self.send(self._welcome)  # the first one was lost
        return received

    def close(self) -> None:
        self._socket.close()

    def _send_to(self, data: bytes, receiver: Any) -> None:
        with contextlib.suppress(OSError):  # the same as a lost packet
            if not self.hosting:  # some systems refuse `sendto` on a connected socket
                self._socket.send(data)
            else:
                self._socket.sendto(data, receiver)

    def _datagrams(self) -> Iterator[tuple[bytes, Any]]:
        for _ in range(MAX_PACKETS_A_FRAME):
            try:
                # One byte more, or an overlong packet would be cut to a valid length.
                yield self._socket.recvfrom(packets.MAX_BYTES + 1)
            except BlockingIOError:
                return
            except OSError:  # an earlier packet bounced; the timeout decides when to give up
                continue


def _mismatch(theirs: Hello | Welcome, rules: Rules) -> str | None:
    if theirs.version != VERSION:
        return f"runs version {theirs.version} of arena2d, and this is version {VERSION}"
    if theirs.rules != rules.fingerprint:
        return "has other rules; both players must give the same --rules"
    return None


class Lag:
    """One direction of a bad link. It is seeded and counts frames, so a run can be repeated."""

    def __init__(self, latency_ms: int, loss: float, seed: int) -> None:
        self._frames_late, self._loss = latency_ms * TICKS_PER_SECOND / 1000, loss
        self._random = random.Random(seed).random  # the one method that Python keeps stable
        self._frame = 0
        self._due: defaultdict[int, list[bytes]] = defaultdict(list)

    def carry(self, packet: bytes) -> list[bytes]:
        """Send this frame's packet, and get those that arrive in this frame."""
        if self._random() >= self._loss:
            jitter = 0.75 + self._random() / 2  # enough to reorder packets
            self._due[self._frame + round(self._frames_late * jitter)].append(packet)
        self._frame += 1
        return self._due.pop(self._frame - 1, [])

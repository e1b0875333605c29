"""A link carries packets between peers. This module says what a link must do, and wraps one.

Links are the only things in `tiptap_actors.net` that do any I/O. The library has three: `Udp`,
`InternetLink` and `SimulatedLink`. A game may bring its own.
"""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from itertools import islice
from typing import Any, Protocol

from tiptap_actors.net import limits
from tiptap_actors.net.reports import LinkFailure
from tiptap_actors.net.transport.channel import Channel


class Link(Protocol):
    """Any transport. It may lose, repeat and reorder packets, and must never block.

    A link that takes time to connect may have two more methods, as `InternetLink` has. While
    `is_connecting(address)` is true, a guest's first timeout is held off, for up to 30 seconds.
    `failures()` returns a dictionary with a `LinkFailure` for each address that it has given up.

    If a game's objects hold a link of your own, give its class `__rollback_skip__ = True`.
    """

    def send(self, data: bytes, to: Any, /) -> object:
        """Send one packet. An address is any hashable value."""

    def receive(self) -> Iterable[tuple[bytes, Any]]:
        """Return each packet that has arrived since the last call, with its sender."""


class Traffic:
    """A peer's wrapper round its link. It limits what a frame reads, and counts the bytes.

    `is_connecting` and `failures` are the link's methods of those names. A link need not have them,
    and then it is never connecting and has no failures.
    """

    def __init__(self, link: Link) -> None:
        if not (hasattr(link, "send") and hasattr(link, "receive")):
            kind = type(link).__name__
            raise TypeError(f"link must have send and receive, as Udp() has; it is a {kind}")
        self._link = link
        self.is_connecting: Callable[[Hashable], bool] = getattr(
            link, "is_connecting", lambda address: False
        )
        self.failures: Callable[[], Mapping[Hashable, LinkFailure]] = getattr(
            link, "failures", lambda: {}
        )
        self.bytes_sent = 0
        self.bytes_received = 0

    def receive(self) -> Iterator[tuple[bytes, Hashable]]:
        """Yield one frame's packets with their senders, leaving out any that are too long."""
        for packet, sender in islice(self._link.receive(), limits.MAX_PACKETS_A_FRAME):
            if len(packet) <= limits.MAX_PACKET_BYTES:
                yield bytes(packet), sender

    def deliver(self, packet: bytes, channel: Channel, now: float) -> None:
        """Give a packet to a channel. Its bytes count as received only if the channel takes it."""
        if channel.receive(packet, now):
            self.bytes_received += len(packet)

    def send(self, to: Hashable, packet: bytes) -> None:
        self._link.send(packet, to)
        self.bytes_sent += len(packet)

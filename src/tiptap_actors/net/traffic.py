"""A peer uses its link through `Traffic`, which bounds what a frame reads and counts the bytes."""

from collections.abc import Callable, Hashable, Iterator, Mapping
from itertools import islice

from tiptap_actors.net import limits
from tiptap_actors.net.channel import Channel
from tiptap_actors.net.links import Link
from tiptap_actors.net.reports import LinkFailure


class Traffic:
    def __init__(self, link: Link) -> None:
        if not (hasattr(link, "send") and hasattr(link, "receive")):
            kind = type(link).__name__
            raise TypeError(f"link must have send and receive, as Udp() has; it is a {kind}")
        self.link = link
        # A link need not have these two methods.
        self.is_connecting: Callable[[Hashable], bool] = getattr(
            link, "is_connecting", lambda address: False
        )
        self.failures: Callable[[], Mapping[Hashable, LinkFailure]] = getattr(
            link, "failures", dict
        )
        self.bytes_sent = self.bytes_received = 0

    def packets(self) -> Iterator[tuple[bytes, Hashable]]:
        for packet, sender in islice(self.link.receive(), limits.MAX_PACKETS_A_FRAME):
            if len(packet) <= limits.MAX_PACKET_BYTES:
                yield bytes(packet), sender

    def deliver(self, packet: bytes, channel: Channel, now: float) -> None:
        if channel.receive(packet, now):
            self.bytes_received += len(packet)

    def send(self, to: Hashable, packet: bytes) -> None:
        self.link.send(packet, to)
        self.bytes_sent += len(packet)

"""An uplink is a guest's connection to the host.

It repeats the handshake until the host answers, and from then on has a channel for messages.
"""

from collections.abc import Hashable
from functools import partial

from tiptap_actors.net import limits, messages, roaming
from tiptap_actors.net.channel import Channel, Progress
from tiptap_actors.net.handshake import MAGIC, GuestHandshake
from tiptap_actors.net.traffic import Traffic


class Uplink:
    def __init__(self, traffic: Traffic, host: Hashable, handshake: GuestHandshake) -> None:
        self.handshake = handshake
        self._traffic, self._send_packet = traffic, partial(traffic.send, host)
        self._channel: Channel | None = None
        self._connecting_since: float | None = None
        # A bad address raises now, and no frame has to look a name up.
        self._send_packet(handshake.request)

    @property
    def channel(self) -> Channel | None:
        """None until the host has answered through it."""
        return self._channel if self._channel and self._channel.connected else None

    def restart(self, handshake: GuestHandshake) -> None:
        """Give the connection up without a goodbye, and begin another."""
        self.handshake = handshake
        self._channel = None
        self._connecting_since = None

    def receive(self, now: float) -> float:
        """Take in what has come. Returns for how many seconds the host has been silent."""
        for packet, _ in self._traffic.packets():
            if not packet.startswith(MAGIC):
                if self._channel:
                    self._traffic.deliver(packet, self._channel, now)
            elif self.channel:
                roaming.answer(packet, self.channel)
            else:
                self.handshake.hear(packet)
                if self.handshake.key and not self._channel:
                    self._channel = Channel(self._send_packet, self.handshake.key, False, now)
        if self._connecting_since is None:
            self._connecting_since = now
        return now - (self.channel.heard_at if self.channel else self._connecting_since)

    def send(self, message: messages.Message) -> None:
        if self._channel:
            self._channel.outbox += messages.encode(message)

    def flush(self, progress: Progress, now: float) -> None:
        if self.channel:
            self.channel.flush(progress, now, limits.BACKLOG_PACKETS_A_FRAME, False)
        else:
            self._send_packet(self.handshake.request)

    def disconnect(self, progress: Progress, now: float) -> None:
        """Also if the host has not answered yet, as it may have let this guest in."""
        if self._channel and not self.handshake.refusal:
            self.send(messages.Leave())
            for _ in range(limits.GOODBYE_PACKETS):
                self._channel.flush(progress, now, limits.BACKLOG_PACKETS_A_FRAME, True)

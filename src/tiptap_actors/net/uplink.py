"""An uplink is a guest's connection to the host.

It repeats the handshake until the host answers, and from then on has a channel for messages.
"""

from collections.abc import Hashable
from functools import partial

from tiptap_actors.net import limits, messages, roaming
from tiptap_actors.net.channel import Channel, Progress
from tiptap_actors.net.handshake import MAGIC, GuestHandshake
from tiptap_actors.net.reports import LinkFailure
from tiptap_actors.net.traffic import Traffic


class Uplink:
    def __init__(self, traffic: Traffic, host: Hashable, handshake: GuestHandshake) -> None:
        self.handshake = handshake
        self._traffic, self._send_packet = traffic, partial(traffic.send, host)
        self._host = host
        self._channel: Channel | None = None
        self._began_at: float | None = None
        self._silent_since = 0.0  # until there is a channel
        # A bad address raises now, and no frame has to look a name up.
        self._send_packet(handshake.request)

    @property
    def channel(self) -> Channel | None:
        """None until the host has answered through it."""
        return self._channel if self._channel and self._channel.connected else None

    @property
    def failure(self) -> LinkFailure | None:
        """Why the link cannot reach the host, if it has said so."""
        return self._traffic.failures().get(self._host)

    def restart(self, handshake: GuestHandshake) -> None:
        """Give the connection up without a goodbye, and begin another."""
        self.handshake = handshake
        self._channel = None
        self._began_at = None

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
        if self.channel:
            return now - self.channel.heard_at
        if self._began_at is None:
            self._began_at = self._silent_since = now
        may_wait = now - self._began_at <= limits.MAX_CONNECTING_SECONDS
        if may_wait and self._traffic.is_connecting(self._host):
            self._silent_since = now
        return now - self._silent_since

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

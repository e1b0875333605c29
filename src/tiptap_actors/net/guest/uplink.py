"""An uplink is a guest's connection to the host.

It goes through three stages. At first it repeats the handshake's Hello. The host's Challenge gives
it a key, so it makes a channel, but it repeats the handshake's Join because the host may not have
accepted it yet. The first packet that comes through the channel shows that the host has, and from
then on the uplink is *connected* and sends only the channel's packets.
"""

from collections import deque
from collections.abc import Hashable
from functools import partial

from tiptap_actors.net import limits, messages
from tiptap_actors.net.reports import LinkFailure
from tiptap_actors.net.transport import roaming
from tiptap_actors.net.transport.channel import Channel, GameProgress
from tiptap_actors.net.transport.handshake import MAGIC, GuestHandshake
from tiptap_actors.net.transport.links import Traffic


class Uplink:
    """A guest's `handshake`, and then its channel. The same uplink serves again to reconnect."""

    def __init__(self, traffic: Traffic, host_address: Hashable, handshake: GuestHandshake) -> None:
        self.handshake = handshake
        self._traffic = traffic
        self._host_address = host_address
        self._send_packet = partial(traffic.send, host_address)
        self._channel: Channel | None = None  # it exists before it is connected
        # These two time the wait for the host's first answer, from the handshake's first frame.
        self._handshake_began_at: float | None = None
        self._silent_since = 0.0

        # Sending at once makes a bad address raise here, and spares a frame the name's lookup.
        self._send_packet(handshake.request)

    @property
    def channel(self) -> Channel | None:
        """The channel, or None until the host has answered through it."""
        if self._channel and self._channel.is_connected:
            return self._channel
        return None

    @property
    def failure(self) -> LinkFailure | None:
        """Why the link cannot reach the host, if it has said so."""
        return self._traffic.failures().get(self._host_address)

    def restart(self, handshake: GuestHandshake) -> None:
        """Give the connection up without a goodbye, and begin another."""
        self.handshake = handshake
        self._channel = None
        self._handshake_began_at = None

    def receive(self, now: float) -> float:
        """Take in the packets that have come, and return the seconds of the host's silence."""
        # The sender is ignored, because a host that has several addresses may answer from any.
        for packet, _ in self._traffic.receive():
            self._take_packet(packet, now)

        channel = self.channel
        if channel:
            return now - channel.heard_at
        return self._time_handshake(now)

    def send(self, message: messages.Message) -> None:
        """Queue a message for the host. It is dropped if there is no channel."""
        if self._channel:
            self._channel.outbox += messages.encode(message)

    def flush(self, progress: GameProgress, now: float) -> None:
        """Send this frame's packets: the channel's if it is connected, or else the handshake's."""
        channel = self.channel
        if channel:
            channel.flush(progress, now, limits.BACKLOG_PACKETS_A_FRAME)
        else:
            self._send_packet(self.handshake.request)

    def disconnect(self, progress: GameProgress, now: float) -> None:
        """Send the host `Leave`, several times over.

        It is sent even if the host has not answered the Join, since the host may have accepted it.
        """
        if self._channel is None or self.handshake.refusal:
            return
        self.send(messages.Leave())
        for _ in range(limits.GOODBYE_PACKETS):
            self._channel.flush(progress, now, limits.BACKLOG_PACKETS_A_FRAME, closing=True)

    def _take_packet(self, packet: bytes, now: float) -> None:
        """Give a packet to the channel, to roaming or to the handshake."""
        if not packet.startswith(MAGIC):
            if self._channel:
                self._traffic.deliver(packet, self._channel, now)
        elif self.channel:
            roaming.answer_challenge(packet, self.channel)
        else:
            self.handshake.receive(packet)
            session_key = self.handshake.session_key
            if session_key and self._channel is None:
                self._channel = Channel(self._send_packet, session_key, now, is_host=False)

    def _time_handshake(self, now: float) -> float:
        """Return for how many seconds the handshake has waited for the host to accept it.

        Time in which the link says that it is still connecting does not count, up to a limit.
        """
        if self._handshake_began_at is None:
            self._handshake_began_at = now
            self._silent_since = now
        may_wait_for_link = now - self._handshake_began_at <= limits.MAX_CONNECTING_SECONDS
        if may_wait_for_link and self._traffic.is_connecting(self._host_address):
            self._silent_since = now
        return now - self._silent_since


class ChatSender:
    """A guest's side of chat, which `host.chat` explains.

    A message names its sender's seat, so messages wait here while the guest is not admitted.
    """

    def __init__(self, uplink: Uplink) -> None:
        self._uplink = uplink
        self._waiting: deque[bytes] = deque()
        self._unacknowledged = 0  # those that are waiting count too

    def send(self, data: bytes, seat: int | None) -> bool:
        """Send a message, or keep it if `seat` is None. Returns False if there is no room."""
        if self._unacknowledged >= limits.MAX_UNACKNOWLEDGED_CHATS:
            return False
        self._unacknowledged += 1
        self._waiting.append(data)
        self.send_waiting(seat)
        return True

    def send_waiting(self, seat: int | None) -> None:
        """Send the messages that are waiting, if there is a seat to send them from."""
        if seat is None:
            return
        while self._waiting:
            self._uplink.send(messages.Chat(seat, self._waiting.popleft()))

    def note_delivered(self) -> None:
        """Make room for another message, now that the host has acknowledged the oldest."""
        self._unacknowledged -= 1

    def forget_sent(self) -> None:
        """Stop waiting for the messages that went into a connection which is now lost."""
        self._unacknowledged = len(self._waiting)

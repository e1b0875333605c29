"""Roaming lets a guest play on when its address changes, as when a phone changes networks.

    guest  a channel's packet, from an address that the host does not know
    host   Challenge  a random token, sent to that address alone
    guest  Answer     the same token, from that address

This Challenge is not the handshake's packet of that name. Both it and the Answer are signed with
the channel's keys. These are the rules:

- The host finds whose packet it is by trying each guest's key, so packets need no field for that.
- Only a packet that is newer than all before it counts, so one that is replayed does nothing.
- Until the Answer comes, the host takes in packets from the new address, but goes on sending to the
  old one. A Challenge is shorter than the packet that caused it, so a forged sender gains nothing.
- If that packet or a later one comes from the old address too, then the guest is still there and
  someone has copied its packet. The Challenge is withdrawn.
- A kicked guest cannot move, and nobody can move to an address that another guest has.
"""

import secrets
from collections.abc import Hashable
from functools import partial
from typing import Generic, NamedTuple, Protocol, TypeVar

from tiptap_actors.net.transport.channel import Channel, packet_number
from tiptap_actors.net.transport.handshake import MAGIC
from tiptap_actors.net.transport.links import Traffic

CHALLENGE_PREFIX = MAGIC + b"M"
ANSWER_PREFIX = MAGIC + b"A"
_TOKEN_BYTES = 8
# Without this limit, a flood from strangers would cost a frame one try for each packet and guest.
_MAX_KEY_TRIES_A_FRAME = 1024


class AddressChallenge(NamedTuple):
    """A Challenge that the host has sent to what may be a guest's new address."""

    address: Hashable
    token: bytes
    first_packet: int  # the number of the first packet that came from that address


class RoamingGuest(Protocol):
    """The part of the host's `GuestRecord` that roaming uses."""

    address: Hashable
    channel: Channel
    challenge: AddressChallenge | None
    is_kicked: bool


Record = TypeVar("Record", bound=RoamingGuest)


class HostRoaming(Generic[Record]):
    """The host's side. It gives each packet of a channel to its guest, wherever it came from.

    `guests_by_address` is the host's own dictionary, which changes when a guest moves.
    """

    def __init__(self, guests_by_address: dict[Hashable, Record], traffic: Traffic) -> None:
        self._guests_by_address = guests_by_address
        self._traffic = traffic
        self._key_tries_left = 0

    def begin_frame(self) -> None:
        """Renew the allowance of keys that may be tried on packets from unknown addresses."""
        self._key_tries_left = _MAX_KEY_TRIES_A_FRAME

    def deliver(self, packet: bytes, sender: Hashable, now: float) -> None:
        """Give a channel's packet to the guest that it is from, if there is one."""
        guest = self._guests_by_address.get(sender)
        if guest is None:
            self._deliver_from_unknown_address(packet, sender, now)
            return

        self._traffic.deliver(packet, guest.channel, now)
        if guest.challenge:
            is_recent = packet_number(packet) >= guest.challenge.first_packet
            if is_recent and guest.channel.is_genuine(packet):  # it is still at its old address
                guest.challenge = None

    def take_answer(self, packet: bytes, sender: Hashable) -> None:
        """Move a guest to the sender's address, if the packet is the Answer to its Challenge."""
        if sender in self._guests_by_address:
            return
        guest = self._find_signer(packet)
        if guest is None or guest.challenge is None:
            return
        has_token = packet.startswith(ANSWER_PREFIX + guest.challenge.token)
        if has_token and sender == guest.challenge.address:
            self.move(guest, sender)

    def move(self, guest: Record, address: Hashable) -> None:
        """Give a guest a new address, at which it has proved that it receives."""
        self._guests_by_address[address] = self._guests_by_address.pop(guest.address)
        guest.address = address
        guest.challenge = None
        guest.channel.send_packet = partial(self._traffic.send, address)

    def _deliver_from_unknown_address(self, packet: bytes, sender: Hashable, now: float) -> None:
        """Take a packet in and challenge its sender, if it is the newest packet of some guest.

        Each such packet gets a Challenge, which makes up for any Challenge or Answer that is lost.
        The token stays the same for one address, so that an Answer which is on its way is valid.
        """
        guest = self._find_signer(packet)
        if guest is None:
            return
        number = packet_number(packet)
        if number <= guest.channel.newest_packet:
            return

        self._traffic.deliver(packet, guest.channel, now)
        if guest.challenge is None or guest.challenge.address != sender:
            guest.challenge = AddressChallenge(sender, secrets.token_bytes(_TOKEN_BYTES), number)
        self._traffic.send(sender, guest.channel.sign(CHALLENGE_PREFIX + guest.challenge.token))

    def _find_signer(self, packet: bytes) -> Record | None:
        """Return the guest whose key has signed a packet.

        Returns None if there is none, if that guest is kicked, or if the frame has no tries left.
        """
        self._key_tries_left -= len(self._guests_by_address)
        if self._key_tries_left < 0:
            return None
        for guest in self._guests_by_address.values():
            if not guest.is_kicked and guest.channel.is_genuine(packet):
                return guest
        return None


def answer_challenge(packet: bytes, channel: Channel) -> None:
    """Send a guest's Answer to the host's Challenge, and ignore any other packet."""
    if packet.startswith(CHALLENGE_PREFIX) and channel.is_genuine(packet):
        token = packet.removeprefix(CHALLENGE_PREFIX)[:_TOKEN_BYTES]
        channel.send_packet(channel.sign(ANSWER_PREFIX + token))

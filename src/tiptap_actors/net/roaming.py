"""Roaming lets a guest play on when its address changes, as when a phone changes networks.

    guest  a channel's packet, from an address that the host does not know
    host   Challenge  a random token, to that address alone
    guest  Answer     the same token, from that address

- The host finds whose packet it is by trying each guest's key, so packets need no field for it.
- Only a packet that is newer than all before it counts, so one that is replayed does nothing.
- Until the answer comes, the host takes such packets in, but sends to the old address. A challenge
  is shorter than the packet that caused it.
- If that packet or a later one comes from the old address too, then the guest is still there and
  someone has copied it. The challenge is withdrawn.
- A kicked guest cannot move, and nobody can move to an address that another guest has.
"""

import secrets
from collections.abc import Hashable
from functools import partial

from tiptap_actors.net.channel import Channel, packet_number
from tiptap_actors.net.handshake import MAGIC
from tiptap_actors.net.member import AddressChallenge, Member
from tiptap_actors.net.traffic import Traffic

CHALLENGE, ANSWER = MAGIC + b"M", MAGIC + b"A"
_TOKEN_BYTES = 8
_MAX_KEYS_A_FRAME = 1024  # or a flood would cost a frame one try for each packet and guest


class Roaming:
    """The host's side. It gives each packet of a channel to its guest, wherever it came from."""

    def __init__(self, by_address: dict[Hashable, Member], traffic: Traffic) -> None:
        self._by_address, self._traffic = by_address, traffic
        self._keys_left = 0

    def begin_frame(self) -> None:
        self._keys_left = _MAX_KEYS_A_FRAME

    def deliver(self, packet: bytes, sender: Hashable, now: float) -> None:
        if member := self._by_address.get(sender):
            self._traffic.deliver(packet, member.channel, now)
            is_recent = member.challenge and packet_number(packet) >= member.challenge.first_packet
            if is_recent and member.channel.is_genuine(packet):
                member.challenge = None
        elif (member := self._signer(packet)) and packet_number(packet) > member.channel.newest:
            self._traffic.deliver(packet, member.channel, now)
            if not member.challenge or member.challenge.address != sender:
                token = secrets.token_bytes(_TOKEN_BYTES)
                member.challenge = AddressChallenge(sender, token, packet_number(packet))
            self._traffic.send(sender, member.channel.signed(CHALLENGE + member.challenge.token))

    def take_answer(self, packet: bytes, sender: Hashable) -> None:
        member = None if sender in self._by_address else self._signer(packet)
        if member and (challenge := member.challenge):
            is_right = packet.startswith(ANSWER + challenge.token)
            if is_right and sender == challenge.address:
                self.move(member, sender)

    def move(self, member: Member, address: Hashable) -> None:
        self._by_address[address] = self._by_address.pop(member.address)
        member.address, member.challenge = address, None
        member.channel.send_packet = partial(self._traffic.send, address)

    def _signer(self, packet: bytes) -> Member | None:
        self._keys_left -= len(self._by_address)
        if self._keys_left < 0:
            return None
        movable = (each for each in self._by_address.values() if not each.kicked)
        return next((each for each in movable if each.channel.is_genuine(packet)), None)


def answer(packet: bytes, channel: Channel) -> None:
    """The guest's side. It ignores any packet but the host's challenge."""
    if packet.startswith(CHALLENGE) and channel.is_genuine(packet):
        token = packet[len(CHALLENGE) :][:_TOKEN_BYTES]
        channel.send_packet(channel.signed(ANSWER + token))

"""This module encrypts a tunnel's packets, and drops those that are damaged, forged or replayed.

A packet is its number in eight bytes, and then its data under ChaCha20-Poly1305. The number is the
nonce, so it cannot be changed either. Each direction has its own key, and one count that runs on
from route to route, so no nonce is used twice and a packet cannot be sent back to its sender.

The number is big-endian so that aioice never takes a packet for STUN: where STUN has its length,
the packet has 0, and yet it is longer than a STUN header.
"""

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import ChaCha20Poly1305

KEY_BYTES = 32
_NUMBER_BYTES = 8
_NONCE_BYTES = 12
# A cipher remembers which of the latest packets have come, and drops any packet that is older.
_REMEMBERED_PACKETS = 1024
_REMEMBERED_MASK = 2**_REMEMBERED_PACKETS - 1


class Cipher:
    """The encryption at one end of a tunnel. The other end has the same two keys, swapped."""

    def __init__(self, sending_key: bytes, receiving_key: bytes) -> None:
        self._encryptor = ChaCha20Poly1305(sending_key)
        self._decryptor = ChaCha20Poly1305(receiving_key)
        self._sent_packets = 0
        self._newest_packet = 0  # the highest number that has come
        self._seen_bits = 0  # bit n is set if the packet n before the newest has come

    def encrypt(self, data: bytes) -> bytes:
        """Return the next packet, with this data in it."""
        self._sent_packets += 1
        number = self._sent_packets
        nonce = number.to_bytes(_NONCE_BYTES)
        return number.to_bytes(_NUMBER_BYTES) + self._encryptor.encrypt(nonce, data, None)

    def decrypt(self, packet: bytes) -> bytes | None:
        """Return a packet's data, or None unless the other end made it and it is no repeat."""
        number = int.from_bytes(packet[:_NUMBER_BYTES])
        if not self._is_new(number):
            return None
        nonce = number.to_bytes(_NONCE_BYTES)
        try:
            data = self._decryptor.decrypt(nonce, packet[_NUMBER_BYTES:], None)
        except InvalidTag:
            return None
        self._mark_as_seen(number)  # only now, or a forged number could shut real packets out
        return data

    def _is_new(self, number: int) -> bool:
        """Return whether a packet is known not to have come before."""
        if number > self._newest_packet:
            return True
        age = self._newest_packet - number
        return age < _REMEMBERED_PACKETS and not self._seen_bits & (1 << age)

    def _mark_as_seen(self, number: int) -> None:
        """Remember that a genuine packet has come, so that a repeat of it is dropped."""
        if number > self._newest_packet:
            shift = min(number - self._newest_packet, _REMEMBERED_PACKETS)
            self._seen_bits = (self._seen_bits << shift) & _REMEMBERED_MASK
            self._newest_packet = number
        age = self._newest_packet - number
        self._seen_bits |= 1 << age

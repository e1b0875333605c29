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
_REMEMBERED_PACKETS = 1024
_REMEMBERED_BITS = 2**_REMEMBERED_PACKETS - 1


class Cipher:
    """One end of a tunnel. The other end has the same two keys, the other way round."""

    def __init__(self, sending_key: bytes, receiving_key: bytes) -> None:
        self._sending = ChaCha20Poly1305(sending_key)
        self._receiving = ChaCha20Poly1305(receiving_key)
        self._sent = 0
        self._newest = 0
        self._seen = 0  # bit n is set if the packet n before the newest has come

    def encrypt(self, data: bytes) -> bytes:
        self._sent += 1
        number = self._sent.to_bytes(_NUMBER_BYTES)
        return number + self._sending.encrypt(self._sent.to_bytes(_NONCE_BYTES), data, None)

    def decrypt(self, packet: bytes) -> bytes | None:
        """Return a packet's data, or None unless the other end made it and it is no repeat."""
        number = int.from_bytes(packet[:_NUMBER_BYTES])
        age = self._newest - number
        if age >= _REMEMBERED_PACKETS or (age >= 0 and self._seen >> age & 1):
            return None
        nonce = number.to_bytes(_NONCE_BYTES)
        try:
            data = self._receiving.decrypt(nonce, packet[_NUMBER_BYTES:], None)
        except InvalidTag:
            return None
        if age < 0:
            self._seen = self._seen << min(-age, _REMEMBERED_PACKETS) & _REMEMBERED_BITS
            self._newest = number
        self._seen |= 1 << (self._newest - number)
        return data

"""A channel turns packets that may be lost into an ordered stream of bytes in each direction.

The host has one channel for each guest.

- A packet ends in a tag made with its direction's key. One with a wrong tag changes nothing.
- Each frame's first packet repeats the stream from the first byte not yet acknowledged, so a loss
  costs one frame and no round trip. A longer backlog goes in extra packets, in rotation.
  On a path that has room for more, as `backlog_pace` tells, more of it goes in each frame.
- Packets are numbered. Only the newest so far is a sign of life, acknowledges bytes and gives the
  sender's progress. An overtaken one may still fill a gap in the stream, and a repeat does nothing.
"""

import hashlib
import hmac
import struct
from collections.abc import Callable

import msgspec

from tiptap_actors.net.backlog_pace import BacklogPace
from tiptap_actors.net.limits import BACKLOG_PACKETS_A_FRAME, MAX_MESSAGE_BYTES, MAX_PACKET_BYTES

# The packet's number, its place in the stream, the low bits of how many bytes and which packet the
# sender has heard, and a Progress.
_HEADER = struct.Struct("<IIHBIBbI")
_TAG_BYTES = 8
_CHUNK_BYTES = MAX_PACKET_BYTES - _HEADER.size - _TAG_BYTES
IN_FLIGHT_BYTES = 56 * _CHUNK_BYTES  # under 2**16, so that an acknowledgement's low bits suffice
_MAX_EARLY_CHUNKS = 256
_REMEMBERED_PACKETS = 256
_REMEMBERED_BITS = 2**_REMEMBERED_PACKETS - 1
_SMOOTHING = 1 / 16


class Progress(msgspec.Struct, frozen=True):
    """How far the sender's game has run. Every packet has one."""

    tick: int = 0
    unconfirmed: int = 0
    advantage: int = 0  # see `pacing`
    digest: int = 0  # see `desyncs`

    @property
    def confirmed_tick(self) -> int:
        return max(self.tick - self.unconfirmed, 0)


class Channel:
    def __init__(
        self, send: Callable[[bytes], object], key: bytes, hosting: bool, now: float
    ) -> None:
        self.outbox = bytearray()  # from the first byte that is not acknowledged
        self.inbox = bytearray()  # from the first byte that is not yet read
        self.progress = Progress()  # the other side's
        self.heard_at = now
        self.heard_since_flush = False  # whether a newest packet has come since the last `flush`
        self.round_trip = 0.0
        self.send_packet = send
        keys = [hmac.digest(key, direction, "sha256") for direction in (b"to host", b"to guest")]
        self._sending_key, self._receiving_key = keys[hosting], keys[not hosting]
        self.acknowledged_bytes = self._received = self._rotation = 0  # places in the streams
        self._first_unsent = 0
        self._acknowledged_at_flush = 0
        self._pace = BacklogPace()
        self._early: dict[int, bytes] = {}
        self._sent = self.newest = self._echoed = 0  # numbers of packets
        self._sent_at = [now] * _REMEMBERED_PACKETS
        self._seen = 0  # bit n is set if the packet n before the newest has come

    @property
    def connected(self) -> bool:
        """Whether the other side has shown that it has the key."""
        return self.newest > 0

    @property
    def loss(self) -> float:
        """The share of the latest packets that have not come."""
        expected = min(self.newest, _REMEMBERED_PACKETS)
        return 1 - self._seen.bit_count() / expected if expected else 0.0

    @property
    def written_bytes(self) -> int:
        """How long the outgoing stream is so far."""
        return self.acknowledged_bytes + len(self.outbox)

    def signed(self, body: bytes) -> bytes:
        return body + _tag(self._sending_key, body)

    def is_genuine(self, packet: bytes) -> bool:
        """Whether the other side has signed it."""
        body, tag = packet[:-_TAG_BYTES], packet[-_TAG_BYTES:]
        return hmac.compare_digest(tag, _tag(self._receiving_key, body))

    def receive(self, packet: bytes, now: float) -> bool:
        """Take a packet in. Returns whether it was genuine and no repeat."""
        if len(packet) < _HEADER.size + _TAG_BYTES or not self.is_genuine(packet):
            return False
        number, place, heard_bytes, heard_packet, *progress = _HEADER.unpack_from(packet)
        age = self.newest - number
        if age < 0:
            self._seen = (self._seen << min(-age, _REMEMBERED_PACKETS) | 1) & _REMEMBERED_BITS
            self.newest, self.heard_at, self.heard_since_flush = number, now, True
            self.progress = Progress(*progress)
            self._acknowledge(heard_bytes)
            self._time_round_trip(heard_packet, now)
        elif age >= min(self.newest, _REMEMBERED_PACKETS) or self._seen >> age & 1:
            return False
        else:
            self._seen |= 1 << age
        self._place(place, packet[_HEADER.size : -_TAG_BYTES])
        return True

    def flush(self, progress: Progress, now: float, extra_packets: int, closing: bool) -> int:
        """Send this frame's packet, and some more if there is a backlog. Returns how many more.

        Given all the extra packets that a frame has, it may go beyond them while the path has room.
        Those beyond are not counted.
        """
        # Waiting for answers eases off a path that is congested or gone.
        answering, self.heard_since_flush = self.heard_since_flush or closing, False
        delivered_bytes = self.acknowledged_bytes - self._acknowledged_at_flush
        self._acknowledged_at_flush = self.acknowledged_bytes
        if self._send_from(0, progress, now) == len(self.outbox) or not answering:
            return 0
        in_flight = min(len(self.outbox), IN_FLIGHT_BYTES)
        room = self._pace.next_frame(delivered_bytes / _CHUNK_BYTES, extra_packets)
        may_hurry = BACKLOG_PACKETS_A_FRAME <= extra_packets < room
        hurried = self._send_unsent(room, in_flight, progress, now) if may_hurry else 0
        extra_packets = min(extra_packets, (in_flight - 1) // _CHUNK_BYTES)
        for _ in range(extra_packets - hurried):
            start = self._rotation - self.acknowledged_bytes
            if not _CHUNK_BYTES <= start < in_flight:
                start = _CHUNK_BYTES
            self._rotation = self.acknowledged_bytes + self._send_from(start, progress, now)
        return extra_packets

    def _send_unsent(self, most: int, in_flight: int, progress: Progress, now: float) -> int:
        """Send up to `most` packets of bytes that have never been sent, and return how many."""
        packets = 0
        while packets < most and self._first_unsent < self.acknowledged_bytes + in_flight:
            self._send_from(self._first_unsent - self.acknowledged_bytes, progress, now)
            self._rotation = self._first_unsent
            packets += 1
        return packets

    def _send_from(self, start: int, progress: Progress, now: float) -> int:
        end = min(start + _CHUNK_BYTES, len(self.outbox), IN_FLIGHT_BYTES)
        self._sent += 1
        self._sent_at[self._sent % _REMEMBERED_PACKETS] = now
        place = (self.acknowledged_bytes + start) % 2**32
        numbers = self._sent, place, self._received % 2**16, self.newest % _REMEMBERED_PACKETS
        body = _HEADER.pack(*numbers, *msgspec.structs.astuple(progress)) + self.outbox[start:end]
        self.send_packet(self.signed(body))
        self._first_unsent = max(self._first_unsent, self.acknowledged_bytes + end)
        return end

    def _acknowledge(self, heard_bytes: int) -> None:
        count = (heard_bytes - self.acknowledged_bytes) % 2**16
        if count <= len(self.outbox):
            del self.outbox[:count]
            self.acknowledged_bytes += count

    def _time_round_trip(self, heard_packet: int, now: float) -> None:
        if heard_packet != self._echoed:  # else ours are being lost, which is not slowness
            self._echoed, seconds = heard_packet, now - self._sent_at[heard_packet]
            self._pace.note_round_trip(seconds)
            # An average far above a sample is from a stall, such as a guest's loading.
            plausible = 0 < self.round_trip < 4 * seconds
            self.round_trip += (seconds - self.round_trip) * (_SMOOTHING if plausible else 1)

    def _place(self, low_bits: int, chunk: bytes) -> None:
        gap = (low_bits - self._received + 2**31) % 2**32 - 2**31
        place = self._received + gap
        if gap > 0:
            if gap < IN_FLIGHT_BYTES and len(self._early) < _MAX_EARLY_CHUNKS:
                self._early[place] = chunk
        elif len(self.inbox) < MAX_MESSAGE_BYTES + IN_FLIGHT_BYTES:  # else it will be sent again
            self._append(place, chunk)
            for place in sorted(self._early):
                if place <= self._received:
                    self._append(place, self._early.pop(place))

    def _append(self, place: int, chunk: bytes) -> None:
        unheard = chunk[self._received - place :]
        self.inbox += unheard
        self._received += len(unheard)


def packet_number(packet: bytes) -> int:
    """One that is too short for a header has 0, which is never the newest."""
    return _HEADER.unpack_from(packet)[0] if len(packet) >= _HEADER.size + _TAG_BYTES else 0


def _tag(key: bytes, body: bytes) -> bytes:
    # Keyed BLAKE2 is a MAC as it stands, and several times quicker to start than an HMAC.
    return hashlib.blake2b(body, key=key, digest_size=_TAG_BYTES).digest()

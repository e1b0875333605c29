"""A channel turns packets that may be lost into an ordered stream of bytes in each direction.

The host has one channel for each guest, and a guest has one to the host. A peer appends bytes to
`outbox` and calls `flush` once a frame. The same bytes appear in the other side's `inbox`, once and
in order. An *offset* is the position of a byte in a stream, counted from the stream's beginning.

A packet is a header, a *chunk* of the stream, and a tag. The header has these fields:

    4 bytes   the packet's number, counted from 1
    4 bytes   the offset of the chunk (its low bits)
    2 bytes   the acknowledgement: how much of the other stream the sender has got (its low bits)
    1 byte    the echo: the number of the newest packet that the sender has got (its low bits)
    10 bytes  a `GameProgress`

The *tag* is the packet's signature, made with a key that belongs to the packet's direction. A
packet with a wrong tag changes nothing.

There are no timers for resending. Each frame's first packet repeats the stream from the first byte
that is not yet acknowledged, so a loss costs one frame and no round trip. Whatever does not fit in
that packet is the *backlog*, as when a snapshot is sent. A few extra packets in each frame carry
the backlog's chunks in *rotation*: each in turn, and then from the first again. On a path that has
room for more, as `BacklogRate` tells, further packets carry bytes that have never been sent.

Only a packet that is newer than all before it is a sign of life, acknowledges bytes and gives the
sender's progress. One that was overtaken may still fill a gap in the stream. A repeat does nothing.
"""

import hashlib
import hmac
import math
import struct
from collections.abc import Callable

import msgspec

from tiptap_actors.net.limits import BACKLOG_PACKETS_A_FRAME, MAX_MESSAGE_BYTES, MAX_PACKET_BYTES

_HEADER = struct.Struct("<IIHBIBbI")  # the last four fields are those of `GameProgress`, in order
# The header has only the low bits of these three numbers.
_OFFSET_MODULUS = 2**32
_ACKNOWLEDGEMENT_MODULUS = 2**16
_ECHO_MODULUS = 2**8

_TAG_BYTES = 8
_MIN_PACKET_BYTES = _HEADER.size + _TAG_BYTES
_CHUNK_BYTES = MAX_PACKET_BYTES - _MIN_PACKET_BYTES

MAX_IN_FLIGHT_BYTES = 56 * _CHUNK_BYTES
"""How much may be sent and not yet acknowledged. It must be below `_ACKNOWLEDGEMENT_MODULUS`."""
_MAX_INBOX_BYTES = MAX_MESSAGE_BYTES + MAX_IN_FLIGHT_BYTES
_MAX_EARLY_CHUNKS = 256  # how many chunks are kept while some bytes before them are missing

# A channel remembers which of the latest packets have come, and drops any packet that is older.
_REMEMBERED_PACKETS = 256
_REMEMBERED_MASK = 2**_REMEMBERED_PACKETS - 1

_ROUND_TRIP_SMOOTHING = 1 / 16  # the weight of a new sample in the average
_MAX_AVERAGE_TO_SAMPLE = 4  # a sample replaces an average that is this many times as long

_BACKLOG_GROWTH = 1.2  # the factor by which the rate may grow in a frame
_MAX_BACKLOG_PACKETS_A_FRAME = 48  # they must fit a socket's buffer, which is 64 KiB on Windows
# A round trip is measured in whole frames, so it varies by one frame even on an empty path.
_MAX_QUEUEING_SECONDS = 0.02


class GameProgress(msgspec.Struct, frozen=True):
    """How far the sender's game has run. The header of every packet has one."""

    tick: int = 0
    """The next step that the sender will run."""
    predicted_ticks: int = 0
    """How many of the steps before `tick` ran on a prediction."""
    advantage: int = 0
    """How far the sender seems to itself to be ahead; see `pacing`."""
    digest: int = 0
    """The sum of the sender's checksums up to `confirmed_tick`; see `desyncs`."""

    @property
    def confirmed_tick(self) -> int:
        """The sender ran the steps below this tick on real inputs."""
        return max(self.tick - self.predicted_ticks, 0)


class Channel:
    """One end of a pair of streams. It sends each of its packets by calling `send_packet`."""

    def __init__(
        self, send_packet: Callable[[bytes], object], key: bytes, now: float, *, is_host: bool
    ) -> None:
        self.send_packet = send_packet
        to_host_key = hmac.digest(key, b"to host", "sha256")
        to_guest_key = hmac.digest(key, b"to guest", "sha256")
        self._sending_key = to_guest_key if is_host else to_host_key
        self._receiving_key = to_host_key if is_host else to_guest_key

        # The outgoing stream.
        self.outbox = bytearray()  # the bytes that are not yet acknowledged
        self.acknowledged_bytes = 0  # which is also the offset of the outbox's first byte
        self._acknowledged_at_last_flush = 0
        self._first_unsent_offset = 0
        self._rotation_offset = 0  # where the next extra packet begins
        self._backlog_rate = BacklogRate()

        # The incoming stream.
        self.inbox = bytearray()  # the bytes that have come in order, and are not yet read
        self._received_bytes = 0  # which is also the offset of the first byte that is missing
        self._early_chunks: dict[int, bytes] = {}  # those that lie beyond a gap, by offset

        # The packets that this end has sent.
        self._sent_packets = 0
        self._send_times = [now] * _ECHO_MODULUS  # by the low bits of the packet's number
        self._latest_echo = 0
        self.round_trip = 0.0  # a running average, in seconds

        # The packets that the other end has sent.
        self.newest_packet = 0  # the highest number that has come
        self._seen_bits = 0  # bit n is set if the packet n before the newest has come
        self.remote_progress = GameProgress()  # from the newest packet
        self.heard_at = now  # when the newest packet came
        self.heard_since_flush = False  # whether it came after the last `flush`

    @property
    def is_connected(self) -> bool:
        """Whether the other side has shown that it has the key."""
        return self.newest_packet > 0

    @property
    def loss(self) -> float:
        """The share of the other side's latest packets that have not come."""
        expected = min(self.newest_packet, _REMEMBERED_PACKETS)
        if expected == 0:
            return 0.0
        return 1 - self._seen_bits.bit_count() / expected

    @property
    def written_bytes(self) -> int:
        """How long the outgoing stream is so far."""
        return self.acknowledged_bytes + len(self.outbox)

    def sign(self, body: bytes) -> bytes:
        """Return a packet that is `body` followed by this end's tag."""
        return body + _make_tag(self._sending_key, body)

    def is_genuine(self, packet: bytes) -> bool:
        """Return whether the other side has signed a packet."""
        body, tag = packet[:-_TAG_BYTES], packet[-_TAG_BYTES:]
        return hmac.compare_digest(tag, _make_tag(self._receiving_key, body))

    def receive(self, packet: bytes, now: float) -> bool:
        """Take a packet in. Returns False if it is forged, damaged, a repeat or too old."""
        if len(packet) < _MIN_PACKET_BYTES or not self.is_genuine(packet):
            return False
        number, offset, acknowledgement, echo, *progress = _HEADER.unpack_from(packet)

        is_newest = number > self.newest_packet
        if not self._mark_as_seen(number):
            return False
        if is_newest:
            self.heard_at = now
            self.heard_since_flush = True
            self.remote_progress = GameProgress(*progress)
            self._take_acknowledgement(acknowledgement)
            self._measure_round_trip(echo, now)

        self._take_chunk(offset, packet[_HEADER.size : -_TAG_BYTES])
        return True

    def flush(
        self, progress: GameProgress, now: float, max_extra_packets: int, *, closing: bool = False
    ) -> int:
        """Send this frame's packet, and up to `max_extra_packets` more if there is a backlog.

        Returns how many of the allowed extra packets it used, since a host shares them out among
        its guests. An allowance of at least `BACKLOG_PACKETS_A_FRAME` means that other channels
        have used hardly any. This channel may then go beyond its allowance while the path has room,
        and those further packets are not counted.

        Extra packets are sent only if a packet has come since the last flush, which eases off a
        path that is congested or gone. A peer that is `closing` cannot wait, and sends them anyway.
        """
        may_send_backlog = self.heard_since_flush or closing
        self.heard_since_flush = False
        delivered_bytes = self.acknowledged_bytes - self._acknowledged_at_last_flush
        self._acknowledged_at_last_flush = self.acknowledged_bytes

        first_chunk_end = self._send_chunk(0, progress, now)
        has_backlog = first_chunk_end < len(self.outbox)
        if not has_backlog or not may_send_backlog:
            return 0
        return self._send_backlog(delivered_bytes, max_extra_packets, progress, now)

    def _send_backlog(
        self, delivered_bytes: int, max_extra_packets: int, progress: GameProgress, now: float
    ) -> int:
        """Send a frame's extra packets, and return how many of `max_extra_packets` they used.

        `delivered_bytes` is how much the other side has acknowledged since the last flush.
        """
        sendable_bytes = min(len(self.outbox), MAX_IN_FLIGHT_BYTES)
        path_packets = self._backlog_rate.update(delivered_bytes / _CHUNK_BYTES, max_extra_packets)

        fresh_packets = 0
        has_whole_allowance = max_extra_packets >= BACKLOG_PACKETS_A_FRAME
        if has_whole_allowance and path_packets > max_extra_packets:
            fresh_packets = self._send_fresh_chunks(path_packets, sendable_bytes, progress, now)

        # The rest of the allowance goes round the chunks after the first, which is already sent.
        chunks_after_first = (sendable_bytes - 1) // _CHUNK_BYTES
        extra_packets = min(max_extra_packets, chunks_after_first)
        for _ in range(extra_packets - fresh_packets):
            start = self._rotation_offset - self.acknowledged_bytes
            if not _CHUNK_BYTES <= start < sendable_bytes:
                start = _CHUNK_BYTES
            end = self._send_chunk(start, progress, now)
            self._rotation_offset = self.acknowledged_bytes + end
        return extra_packets

    def _send_fresh_chunks(
        self, max_packets: int, sendable_bytes: int, progress: GameProgress, now: float
    ) -> int:
        """Send up to `max_packets` of bytes that have never been sent, and return how many.

        Only the first `sendable_bytes` of the outbox may go. Each call of `_send_chunk` moves
        `_first_unsent_offset` past the chunk that it sends.
        """
        stop_offset = self.acknowledged_bytes + sendable_bytes
        packets = 0
        while packets < max_packets and self._first_unsent_offset < stop_offset:
            self._send_chunk(self._first_unsent_offset - self.acknowledged_bytes, progress, now)
            # The rotation goes on after this chunk, and so sends the rest before it repeats any.
            self._rotation_offset = self._first_unsent_offset
            packets += 1
        return packets

    def _send_chunk(self, start: int, progress: GameProgress, now: float) -> int:
        """Send one packet with the chunk that begins at `outbox[start]`, and return its end there.

        The chunk may be empty, since the header is of use by itself.
        """
        end = min(start + _CHUNK_BYTES, len(self.outbox), MAX_IN_FLIGHT_BYTES)
        self._sent_packets += 1
        self._send_times[self._sent_packets % _ECHO_MODULUS] = now

        header = _HEADER.pack(
            self._sent_packets,
            (self.acknowledged_bytes + start) % _OFFSET_MODULUS,
            self._received_bytes % _ACKNOWLEDGEMENT_MODULUS,
            self.newest_packet % _ECHO_MODULUS,
            progress.tick,
            progress.predicted_ticks,
            progress.advantage,
            progress.digest,
        )
        self.send_packet(self.sign(header + self.outbox[start:end]))
        self._first_unsent_offset = max(self._first_unsent_offset, self.acknowledged_bytes + end)
        return end

    def _mark_as_seen(self, number: int) -> bool:
        """Note that a packet has come. Returns False if it came before, or is too old to tell."""
        if number > self.newest_packet:
            shift = min(number - self.newest_packet, _REMEMBERED_PACKETS)
            self._seen_bits = ((self._seen_bits << shift) | 1) & _REMEMBERED_MASK
            self.newest_packet = number
            return True

        age = self.newest_packet - number
        if age >= min(self.newest_packet, _REMEMBERED_PACKETS):
            return False
        if self._seen_bits & (1 << age):
            return False
        self._seen_bits |= 1 << age
        return True

    def _take_acknowledgement(self, low_bits: int) -> None:
        """Drop from the outbox the bytes that the other side has got, unless it claims too many."""
        new_bytes = (low_bits - self.acknowledged_bytes) % _ACKNOWLEDGEMENT_MODULUS
        if new_bytes <= len(self.outbox):
            del self.outbox[:new_bytes]
            self.acknowledged_bytes += new_bytes

    def _measure_round_trip(self, echo: int, now: float) -> None:
        """Update `round_trip` with the time since this end sent the packet that is echoed."""
        if echo == self._latest_echo:  # no later packet has arrived, so there is nothing to time
            return
        self._latest_echo = echo
        seconds = now - self._send_times[echo]
        self._backlog_rate.note_round_trip(seconds)

        # The first sample replaces the average. So does one that is far below it, since such an
        # average comes from a stall, as when a guest was loading.
        is_average_plausible = 0 < self.round_trip < _MAX_AVERAGE_TO_SAMPLE * seconds
        weight = _ROUND_TRIP_SMOOTHING if is_average_plausible else 1
        self.round_trip += (seconds - self.round_trip) * weight

    def _take_chunk(self, offset_low_bits: int, chunk: bytes) -> None:
        """Add a chunk to the inbox, or put it aside if some bytes before it are still missing.

        A chunk for which there is no room is dropped. It is not acknowledged, so it will come
        again.
        """
        # Of all the offsets with those low bits, take the nearest to the first missing byte.
        half_range = _OFFSET_MODULUS // 2
        gap = (offset_low_bits - self._received_bytes + half_range) % _OFFSET_MODULUS - half_range
        offset = self._received_bytes + gap

        if gap > 0:
            if gap < MAX_IN_FLIGHT_BYTES and len(self._early_chunks) < _MAX_EARLY_CHUNKS:
                self._early_chunks[offset] = chunk
        elif len(self.inbox) < _MAX_INBOX_BYTES:
            self._append_to_inbox(offset, chunk)
            for early_offset in sorted(self._early_chunks):
                if early_offset <= self._received_bytes:
                    self._append_to_inbox(early_offset, self._early_chunks.pop(early_offset))

    def _append_to_inbox(self, offset: int, chunk: bytes) -> None:
        """Append the part of a chunk that is new. There must be no gap before the chunk."""
        new_bytes = chunk[self._received_bytes - offset :]
        self.inbox += new_bytes
        self._received_bytes += len(new_bytes)


class BacklogRate:
    """Estimates how many packets of a long backlog the path can take in a frame.

    The usual few packets a frame leave a home connection room for the players, but waste a faster
    path. So the rate grows while all that is sent arrives, and arrives promptly. A round trip that
    has grown means that packets are queueing somewhere, in front of the players' inputs, and the
    rate falls back. A loss holds up the acknowledgements, and so has the same effect.
    """

    def __init__(self) -> None:
        self._packets_a_frame = 0.0
        self._shortest_round_trip = math.inf
        self._is_queueing = False

    def note_round_trip(self, seconds: float) -> None:
        self._shortest_round_trip = min(self._shortest_round_trip, seconds)
        self._is_queueing = seconds > self._shortest_round_trip + _MAX_QUEUEING_SECONDS

    def update(self, delivered_packets: float, usual_packets: int) -> int:
        """Return how many packets the path has room for in this frame.

        `delivered_packets` is how many were acknowledged in the last frame, and `usual_packets` is
        how many the channel may send anyway.
        """
        if self._is_queueing:
            self._packets_a_frame = 0
        else:
            # Acknowledgements can come in a burst, which proves no more than the rate of sending.
            sending_rate = max(self._packets_a_frame, usual_packets)
            proven_rate = min(delivered_packets, sending_rate)
            self._packets_a_frame = min(proven_rate * _BACKLOG_GROWTH, _MAX_BACKLOG_PACKETS_A_FRAME)
        return int(self._packets_a_frame)


def packet_number(packet: bytes) -> int:
    """Return the number of a channel's packet, or 0, which is never the newest, if it is short."""
    if len(packet) < _MIN_PACKET_BYTES:
        return 0
    number: int = _HEADER.unpack_from(packet)[0]
    return number


def _make_tag(key: bytes, body: bytes) -> bytes:
    # Keyed BLAKE2 is a MAC as it stands, and several times quicker to start than an HMAC.
    return hashlib.blake2b(body, key=key, digest_size=_TAG_BYTES).digest()

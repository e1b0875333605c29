"""This module defines the messages between a host and a guest, and their bytes in a channel.

An input is the next one of its seat, so it needs no tick. It is sent as its XOR with that seat's
previous input: one byte with the seat and a span, then the bytes in that span. So a held button
costs one byte a tick. Every other message is 0xFF, a length and MessagePack.
"""

import struct
from collections.abc import Iterator
from typing import Annotated, Literal, TypeAlias

import msgspec
from msgspec import Meta

from tiptap_actors.net import limits
from tiptap_actors.net.reports import Departure, Notice, Reason

Seat: TypeAlias = Annotated[int, Meta(ge=0, lt=limits.MAX_PLAYERS)]
Tick: TypeAlias = Annotated[int, Meta(ge=0, lt=1 << 32)]

_FRAMING = struct.Struct("<BI")
_NOT_AN_INPUT = 0xFF
# The first byte and the length of all that may differ: any start of the input, or any 16-bit words.
_SPANS = [(0, length) for length in range(9)] + [(2, 2), (2, 4), (2, 6), (4, 2), (4, 4), (6, 2)]
_SPAN_CODES = {span: code for code, span in enumerate(_SPANS)}


class ProtocolError(Exception):
    """The other side has the key, but sent what the protocol does not allow."""


class Message(msgspec.Struct, tag=True, array_like=True, frozen=True):
    pass


class Welcome(Message, frozen=True):
    """The host's first message: how to build the game."""

    setup: bytes
    players: Annotated[int, Meta(ge=2, le=limits.MAX_PLAYERS)]
    host_plays: bool
    input_delay: Annotated[int, Meta(ge=0, le=limits.MAX_DELAY_TICKS)]
    window: Annotated[int, Meta(ge=0, le=limits.MAX_WINDOW_TICKS)]
    tick_rate: Annotated[float, Meta(ge=1, le=limits.MAX_TICK_RATE)]

    def interrupts(self, silent_seconds: float) -> bool:
        """Whether a silence is long enough to tell the players of."""
        return silent_seconds > max(0.5, 4 / self.tick_rate)


class Ready(Message, frozen=True):
    """The guest has built the game, and this is the checksum of its first state."""

    checksum: int


class Admitted(Message, frozen=True):
    """The guest is in. The match's log follows, from its beginning."""

    seat: Seat | None
    ticket_honoured: bool
    late: bool
    present: list[Seat]
    old_announcements: int
    """How many of the log's announcements are from before this."""


class Announcement(Message, frozen=True, tag="News"):
    """A notice for everyone."""

    kind: Literal["joined", "started", "interrupted", "resumed", "left"]
    seat: Seat | None
    tick: Tick
    reason: Departure | None = None

    def notice(self) -> Notice:
        return Notice(self.kind, self.seat, self.tick, self.reason)


class CaughtUp(Message, frozen=True):
    """A returning player asks for its seat."""


class TakeOver(Message, frozen=True):
    """The seat's next input is the guest's to give."""


class End(Message, frozen=True):
    """The guest's match ends at `tick`. With it come the digests that it has yet to agree to."""

    reason: Reason
    tick: Tick = 0
    first_unchecked: Tick = 0
    digests: bytes = b""


class Snapshot(Message, frozen=True, tag="Evidence"):
    """The sender's state at the first tick that differs. Empty if it is gone or too large."""

    tick: Tick
    snapshot: bytes


class Leave(Message, frozen=True):
    """The guest's last message."""


_decode = msgspec.msgpack.Decoder(
    Welcome | Ready | Admitted | Announcement | CaughtUp | TakeOver | End | Snapshot | Leave
).decode


def encode(message: Message) -> bytes:
    body = msgspec.msgpack.encode(message)
    return _FRAMING.pack(_NOT_AN_INPUT, len(body)) + body


def encode_input(seat: int, change: int) -> bytes:
    first = max((change & -change).bit_length() - 1, 0) // 16 * 2
    change >>= 8 * first
    length = (change.bit_length() + 7) // 8
    if first:
        length += length % 2
    return (change << 8 | _SPAN_CODES[first, length] << 4 | seat).to_bytes(1 + length, "little")


def take(stream: bytearray, longest: int) -> Iterator[Message | tuple[int, int]]:
    """Remove and yield each whole message at the front. An input is `(seat, change)`."""
    while stream:
        code, seat = divmod(stream[0], 16)
        if code < len(_SPANS):
            first, length = _SPANS[code]
            if len(stream) <= length:
                return
            change = int.from_bytes(stream[1 : 1 + length], "little") << 8 * first
            del stream[: 1 + length]
            yield seat, change
            continue
        if len(stream) < _FRAMING.size:
            return
        marker, length = _FRAMING.unpack_from(stream)
        if marker != _NOT_AN_INPUT or length > longest:
            raise ProtocolError
        end = _FRAMING.size + length
        if len(stream) < end:
            return
        try:
            message = _decode(stream[_FRAMING.size : end])
        except (msgspec.DecodeError, UnicodeError, RecursionError):
            raise ProtocolError from None
        del stream[:end]
        yield message

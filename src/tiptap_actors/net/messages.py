"""This module defines the messages between a host and a guest, and their bytes in a channel.

An input is the next one of its seat, so it needs no tick. It is sent as its XOR with that seat's
previous input: one byte with the seat and a span, then the bytes in that span. So a held button
costs one byte a tick. An input with commands, and every other message, is 0xFF, a length and
MessagePack.
"""

import struct
from collections.abc import Iterator
from typing import Annotated, Any, Literal, TypeAlias

import msgspec
from msgspec import Meta

from tiptap_actors.net import limits
from tiptap_actors.net.reports import Departure, Notice, Refusal
from tiptap_actors.rollback.step.commands import MAX_COMMAND_BYTES, MAX_COMMANDS, fit_one_input

Seat: TypeAlias = Annotated[int, Meta(ge=0, lt=limits.MAX_PLAYERS)]
Seats: TypeAlias = Annotated[tuple[Seat, ...], Meta(max_length=limits.MAX_PLAYERS)]
Tick: TypeAlias = Annotated[int, Meta(ge=0, lt=1 << 32)]
Unsigned: TypeAlias = Annotated[int, Meta(ge=0)]  # MessagePack has none above 64 bits

_MAX_DETAIL_LETTERS = 200
Detail: TypeAlias = Annotated[str, Meta(max_length=_MAX_DETAIL_LETTERS)]

_FRAMING = struct.Struct("<BI")
_FRAMED = 0xFF
# The first byte and the length of all that may differ: any start of the input, or any 16-bit words.
_SPANS = [(0, length) for length in range(9)] + [(2, 2), (2, 4), (2, 6), (4, 2), (4, 4), (6, 2)]
_SPAN_CODES = {span: code for code, span in enumerate(_SPANS)}


class ProtocolError(Exception):
    """The other side has the key, but sent what the protocol does not allow."""

    def __init__(self, detail: str) -> None:
        self.detail = detail[:_MAX_DETAIL_LETTERS]
        super().__init__(self.detail)


class Message(msgspec.Struct, array_like=True, frozen=True):
    pass


class Input(Message, frozen=True, tag=0):
    """A seat's next input. `change` is the XOR of its value with the previous one."""

    seat: Seat
    change: Unsigned
    commands: tuple[bytes, ...] = ()


class Welcome(Message, frozen=True, tag=1):
    """The host's first message: how to build the game."""

    setup: bytes
    players: Annotated[int, Meta(ge=2, le=limits.MAX_PLAYERS)]
    host_seats: Annotated[int, Meta(ge=0, le=limits.MAX_PLAYERS)]
    """How many of the first seats are the host's."""
    input_delay: Annotated[int, Meta(ge=0, le=limits.MAX_DELAY_TICKS)]
    window: Annotated[int, Meta(ge=0, le=limits.MAX_WINDOW_TICKS)]
    tick_rate: Annotated[float, Meta(ge=1, le=limits.MAX_TICK_RATE)]
    timeout: Annotated[float, Meta(ge=limits.MIN_TIMEOUT_SECONDS)]
    match_id: bytes
    """It is random, so that a guest that reconnects can tell a later match from its own."""

    def interrupts(self, silent_seconds: float) -> bool:
        """Whether a silence is long enough to tell the players of."""
        return silent_seconds > max(0.5, 4 / self.tick_rate)


class Ready(Message, frozen=True, tag=2):
    """The guest has built the game. It gives its first state's checksum, and what it asks for."""

    checksum: int
    local_players: Annotated[int, Meta(ge=1, le=limits.MAX_PLAYERS)] = 1
    seat: Seat | None = None
    wants_snapshot: bool = False
    resumes_at: Tick = 0
    """The tick that a guest which is reconnecting has confirmed, and needs the inputs from."""


class JoinSnapshot(Message, frozen=True, tag=3):
    """A confirmed state for the guest to go on from. It is compressed, or empty if too large."""

    tick: Annotated[int, Meta(ge=0, lt=1 << 31)]  # which leaves room to play on
    checksum: int
    digest: Annotated[int, Meta(ge=0, lt=1 << 32)]
    previous_inputs: Annotated[tuple[Unsigned, ...], Meta(max_length=limits.MAX_PLAYERS)]
    data: bytes


class Restored(Message, frozen=True, tag=4):
    """The guest's answer to a JoinSnapshot. If it failed, the guest is at tick 0 again."""

    succeeded: bool


class Admitted(Message, frozen=True, tag=5):
    """The guest is in. The match's log follows, from the tick that the guest has reached."""

    seats: Seats
    ticket_honoured: bool
    late: bool
    present: Seats
    old_announcements: int
    """How many of the announcements that follow are from before this."""


class Announcement(Message, frozen=True, tag=6):
    """A notice for everyone."""

    kind: Literal["joined", "started", "interrupted", "resumed", "left"]
    seat: Seat | None
    tick: Tick
    reason: Departure | None = None
    detail: Detail = ""

    def notice(self) -> Notice:
        return Notice(self.kind, self.seat, self.tick, self.reason, detail=self.detail)


class CaughtUp(Message, frozen=True, tag=7):
    """A returning player asks for its seats."""


class TakeOver(Message, frozen=True, tag=8):
    """The next input of each of its seats is the guest's to give."""


class Chat(Message, frozen=True, tag=9):
    """What a peer gave to `send`. `seat` is its first, or None for a host that has none."""

    seat: Seat | None
    data: Annotated[bytes, Meta(max_length=limits.MAX_CHAT_BYTES)]


class Delivered(Message, frozen=True, tag=10):
    """The host acknowledges the guest's oldest Chat, which every player now has."""


class End(Message, frozen=True, tag=11):
    """The guest's match ends at `tick`. With it come the digests that it has yet to agree to."""

    reason: Refusal | Departure
    tick: Tick = 0
    first_unchecked: Tick = 0
    digests: bytes = b""
    detail: Detail = ""


class Compare(Message, frozen=True, tag=12):
    """The guest asks for the host's state at the first tick that differs."""

    tick: Tick


class Snapshot(Message, frozen=True, tag=13):
    """The host's answer. It is compressed, or empty if it is gone or too large."""

    data: bytes


class Description(msgspec.Struct, frozen=True):
    text: str


Value: TypeAlias = bool | int | float | str | tuple[bytes] | Description | None
"""One side of a difference. Bytes are in a tuple, since msgspec allows no union of them and str."""
Index: TypeAlias = int | Annotated[tuple[int, ...], Meta(max_length=32)] | None


class Differences(Message, frozen=True, tag=14):
    """The first of those that the guest found: part, field, index, the host's value and its own."""

    first: Annotated[
        list[tuple[str, str, Index, Value, Value]], Meta(max_length=limits.MAX_REPORTED_DIFFERENCES)
    ]
    total: Unsigned


class Leave(Message, frozen=True, tag=15):
    """The guest's last message."""


_ANY_MESSAGE: Any = (
    Input | Welcome | Ready | JoinSnapshot | Restored | Admitted | Announcement | CaughtUp
) | (TakeOver | Chat | Delivered | End | Compare | Snapshot | Differences | Leave)
_decode = msgspec.msgpack.Decoder(_ANY_MESSAGE).decode


def encode(message: Message) -> bytes:
    if isinstance(message, Input) and not message.commands:
        return encode_input(message.seat, message.change)
    body = msgspec.msgpack.encode(message)
    return _FRAMING.pack(_FRAMED, len(body)) + body


def encode_input(seat: int, change: int) -> bytes:
    first = max((change & -change).bit_length() - 1, 0) // 16 * 2
    change >>= 8 * first
    length = (change.bit_length() + 7) // 8
    if first:
        length += length % 2
    return (change << 8 | _SPAN_CODES[first, length] << 4 | seat).to_bytes(1 + length, "little")


def take(stream: bytearray, longest: int) -> Iterator[Message]:
    """Remove and yield each whole message at the front."""
    while stream:
        code, seat = divmod(stream[0], 16)
        if code < len(_SPANS):
            first, length = _SPANS[code]
            if len(stream) <= length:
                return
            change = int.from_bytes(stream[1 : 1 + length], "little") << 8 * first
            del stream[: 1 + length]
            yield Input(seat, change)
            continue
        if len(stream) < _FRAMING.size:
            return
        marker, length = _FRAMING.unpack_from(stream)
        if marker != _FRAMED:
            raise ProtocolError(f"no message begins with the byte {marker}")
        if length > longest:
            raise ProtocolError(f"a message has {length} bytes, and the limit is {longest}")
        end = _FRAMING.size + length
        if len(stream) < end:
            return
        message = _decoded(stream[_FRAMING.size : end])
        del stream[:end]
        yield message


def share_received(stream: bytearray) -> float:
    """Return how much has come of the message at the front, or 0 unless it is a long one."""
    if len(stream) < _FRAMING.size:
        return 0.0
    marker, length = _FRAMING.unpack_from(stream)
    if marker != _FRAMED or length <= limits.MAX_PACKET_BYTES:
        return 0.0
    return min(len(stream) / (_FRAMING.size + int(length)), 1.0)


def _decoded(body: bytearray) -> Message:
    try:
        message: Message = _decode(body)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise ProtocolError(f"a message is malformed: {error}") from None
    if isinstance(message, Input) and not fit_one_input(message.commands):
        limit = f"{MAX_COMMANDS} commands or {MAX_COMMAND_BYTES} bytes of them"
        raise ProtocolError(f"an input has more than {limit}")
    return message

"""This module defines the messages between a host and a guest, and their bytes in a channel.

A message has one of two forms.

The *short form* is for an input without commands, which is nearly all of the traffic. An input is
always the next one of its seat, so it needs no tick. It is sent as its *change*, which is its XOR
with the seat's previous input, and only the *span* of bytes in which the change is not 0 is sent.
The first byte has a code for the span in its high four bits, and the seat in its low four:

    seat 1, change 0x0000    01          so a button that is held costs one byte a tick
    seat 1, change 0x0304    21 04 03    code 2 is the span of two bytes from byte 0

The *long form* is for every other message. It is the byte 0xFF, a length in four bytes, and then a
MessagePack array of the class's `tag` and its fields in order.

To add a message:

1. Define its class here with the next unused tag, and add the class to `_ANY_MESSAGE`. Give each
   field a bounded type, since the other side may send anything.
2. If the host sends it, send it with `MatchLog.send`, list it in `guest.states.TRANSITIONS` for
   each state in which it can arrive, and act on it in `Guest._handle`.
3. If a guest sends it, send it with `Uplink.send`. In `Dispatcher._handle` in `host.dispatch`, add
   a case for the phases in which it can arrive, since the host dismisses a guest that sends it in
   another. The host accepts only `_MAX_ORDINARY_MESSAGE_BYTES` of it.
4. If the game should hear of it, append a `Notice` to `MatchLog.host_notices` on the host, or to
   `_notices` on a guest. A new kind of notice goes in `NoticeKind` in `reports`, and in the
   docstring and `_headline` of `Notice`. docs/network.md lists the kinds too.
5. Raise `PROTOCOL` in `transport.handshake`, as for any change to a message's fields.
6. Add an example to `MESSAGES` in tests/fuzz/test_packets.py.

`MatchLog.send` reaches one guest. To tell every guest something as it joins, send the message in
`GuestList.connect`, after `Welcome`. It arrives again after each reconnection. What never changes
during a match can be a field of `Welcome`, by which a guest that reconnects knows its match.
"""

import struct
from collections.abc import Iterator
from typing import Annotated, Any, Literal, NamedTuple, TypeAlias

import msgspec
from msgspec import Meta

from tiptap_actors.net import limits
from tiptap_actors.net.reports import DepartureReason, Notice, RefusalReason
from tiptap_actors.rollback.step.commands import MAX_COMMAND_BYTES, MAX_COMMANDS, fit_one_input

_MAX_DETAIL_CHARACTERS = 200
# A player is reported as interrupted after a silence that is longer than both of these.
_INTERRUPTION_SECONDS = 0.5
_INTERRUPTION_FRAMES = 4

# msgspec checks these bounds as it decodes a message.
Seat: TypeAlias = Annotated[int, Meta(ge=0, lt=limits.MAX_PLAYERS)]
Seats: TypeAlias = Annotated[tuple[Seat, ...], Meta(max_length=limits.MAX_PLAYERS)]
TickNumber: TypeAlias = Annotated[int, Meta(ge=0, lt=1 << 32)]
Unsigned: TypeAlias = Annotated[int, Meta(ge=0)]  # MessagePack has no integer above 64 bits
Detail: TypeAlias = Annotated[str, Meta(max_length=_MAX_DETAIL_CHARACTERS)]


class ProtocolError(Exception):
    """The other side has the channel's key, but sent something that the protocol does not allow.

    `detail` says what, and is short enough to be passed on in a message.
    """

    def __init__(self, detail: str) -> None:
        self.detail = detail[:_MAX_DETAIL_CHARACTERS]
        super().__init__(self.detail)


class Message(msgspec.Struct, array_like=True, frozen=True):
    """The base class of all messages."""


class Input(Message, frozen=True, tag=0):
    """Either way: a seat's next input. `change` is the XOR of its value with the previous one."""

    seat: Seat
    change: Unsigned
    commands: tuple[bytes, ...] = ()


class Welcome(Message, frozen=True, tag=1):
    """Host to guest: the first message, with the match's settings and the setup for `start`."""

    setup: bytes
    players: Annotated[int, Meta(ge=2, le=limits.MAX_PLAYERS)]
    host_seats: Annotated[int, Meta(ge=0, le=limits.MAX_PLAYERS)]
    """How many of the first seats are the host's."""
    input_delay: Annotated[int, Meta(ge=0, le=limits.MAX_DELAY_TICKS)]
    window: Annotated[int, Meta(ge=0, le=limits.MAX_WINDOW_TICKS)]
    tick_rate: Annotated[float, Meta(ge=1, le=limits.MAX_TICK_RATE)]
    timeout: Annotated[float, Meta(ge=limits.MIN_TIMEOUT_SECONDS)]
    match_id: bytes
    """Random bytes, by which a guest that reconnects can tell a later match from its own."""

    def is_interruption(self, silent_seconds: float) -> bool:
        """Return whether a silence is long enough, in this match, to tell the players about."""
        return silent_seconds > max(_INTERRUPTION_SECONDS, _INTERRUPTION_FRAMES / self.tick_rate)


class Ready(Message, frozen=True, tag=2):
    """Guest to host: the guest has built the game, and asks to be admitted."""

    checksum: int
    """The checksum of the guest's state at tick 0."""
    local_players: Annotated[int, Meta(ge=1, le=limits.MAX_PLAYERS)] = 1
    seat: Seat | None = None
    """The seat that the guest would like as its first."""
    wants_snapshot: bool = False
    resumes_at: TickNumber = 0
    """The tick that a guest which is reconnecting has confirmed, and needs the inputs from."""


class JoinSnapshot(Message, frozen=True, tag=3):
    """Host to guest: a confirmed state, from which a guest that comes late can go on."""

    tick: Annotated[int, Meta(ge=0, lt=1 << 31)]  # half the range, which leaves room to play on
    checksum: int
    digest: Annotated[int, Meta(ge=0, lt=1 << 32)]
    """The sum of the checksums up to `tick`; see `desyncs`."""
    previous_inputs: Annotated[tuple[Unsigned, ...], Meta(max_length=limits.MAX_PLAYERS)]
    """Each seat's input for the step before `tick`, to which its next change applies."""
    data: bytes
    """The compressed snapshot, or no bytes if the host has none that it can send."""


class Restored(Message, frozen=True, tag=4):
    """Guest to host: the answer to a JoinSnapshot. If it failed, the guest is at tick 0 again."""

    succeeded: bool


class Admitted(Message, frozen=True, tag=5):
    """Host to guest: the guest is in. The match log follows, from the tick that it has reached."""

    seats: Seats
    """The guest's seats. A spectator has none."""
    ticket_honoured: bool
    """Whether the seats are those of the guest's ticket. If not, the guest has a new ticket."""
    late: bool
    """Whether the match has already started."""
    present: Seats
    """The other seats that somebody is playing."""
    old_announcements: int
    """How many of the announcements that follow were made before this, and so are not news."""


class Announcement(Message, frozen=True, tag=6):
    """Host to every guest, through the match log: a notice that all peers give to their games."""

    kind: Literal["joined", "started", "interrupted", "resumed", "left"]
    seat: Seat | None
    tick: TickNumber
    reason: DepartureReason | None = None
    detail: Detail = ""

    def notice(self) -> Notice:
        return Notice(self.kind, self.seat, self.tick, self.reason, detail=self.detail)


class CaughtUp(Message, frozen=True, tag=7):
    """Guest to host: a player that came late has run the past, and asks to play its seats."""


class TakeOver(Message, frozen=True, tag=8):
    """Host to guest: the answer to CaughtUp. The guest gives its seats' inputs from here on."""


class Chat(Message, frozen=True, tag=9):
    """Either way: the bytes that a game gave to `peer.send`."""

    seat: Seat | None
    """The sender's first seat, or None for a host that has none."""
    data: Annotated[bytes, Meta(max_length=limits.MAX_CHAT_BYTES)]


class Delivered(Message, frozen=True, tag=10):
    """Host to guest: every player has got the guest's oldest unacknowledged Chat."""


class End(Message, frozen=True, tag=11):
    """Host to guest: the guest is refused, or its match ends at `tick`.

    `digests` has the host's digest of each tick from `first_unchecked` on, which is the first tick
    that the two are not yet known to agree on. The guest looks for a desync in them.
    """

    reason: RefusalReason | DepartureReason
    tick: TickNumber = 0
    first_unchecked: TickNumber = 0
    digests: bytes = b""
    detail: Detail = ""


class Compare(Message, frozen=True, tag=12):
    """Guest to host: a request for the host's state at the first tick that differs."""

    tick: TickNumber


class Snapshot(Message, frozen=True, tag=13):
    """Host to guest: the answer to Compare. It is compressed, or empty if gone or too large."""

    data: bytes


class Description(msgspec.Struct, frozen=True):
    """Words that stand for a value which cannot be sent as it is."""

    text: str


SentValue: TypeAlias = bool | int | float | str | tuple[bytes] | Description | None
"""One side of a difference. Bytes are in a tuple, since msgspec allows no union of them and str."""
SentIndex: TypeAlias = int | Annotated[tuple[int, ...], Meta(max_length=32)] | None
"""The `index` of a `Difference`. A tuple has a number for each of up to 32 array dimensions."""
SentDifference: TypeAlias = tuple[str, str, SentIndex, SentValue, SentValue]
"""The part, the field, the index, the host's value and the guest's value."""


class Differences(Message, frozen=True, tag=14):
    """Guest to host: the `first` of the `total` differences between the two snapshots."""

    first: Annotated[list[SentDifference], Meta(max_length=limits.MAX_REPORTED_DIFFERENCES)]
    total: Unsigned


class Leave(Message, frozen=True, tag=15):
    """Guest to host: the guest's last message."""


_ANY_MESSAGE: Any = (
    Input
    | Welcome
    | Ready
    | JoinSnapshot
    | Restored
    | Admitted
    | Announcement
    | CaughtUp
    | TakeOver
    | Chat
    | Delivered
    | End
    | Compare
    | Snapshot
    | Differences
    | Leave
)
_DECODER = msgspec.msgpack.Decoder(_ANY_MESSAGE)


class _Span(NamedTuple):
    """The bytes of an input's change that the short form sends. Byte 0 is the lowest."""

    first_byte: int
    length: int


# A span's code is its position here. There are only 15 codes, since 0xFF begins the long form. So a
# span from byte 0 may have any length, and the others cover whole 16-bit words.
_SPANS = [
    *(_Span(0, length) for length in range(9)),
    *(_Span(2, length) for length in (2, 4, 6)),
    *(_Span(4, length) for length in (2, 4)),
    _Span(6, 2),
]
_SPAN_CODES: dict[tuple[int, int], int] = {span: code for code, span in enumerate(_SPANS)}
_SEAT_BITS = 4

_LONG_MARKER = 0xFF
_LONG_HEADER = struct.Struct("<BI")  # the marker, and the length of the MessagePack


def encode(message: Message) -> bytes:
    """Return the bytes of a message, in the short form if it has one."""
    if isinstance(message, Input) and not message.commands:
        return encode_input(message.seat, message.change)
    body = msgspec.msgpack.encode(message)
    return _LONG_HEADER.pack(_LONG_MARKER, len(body)) + body


def encode_input(seat: int, change: int) -> bytes:
    """Return the short form of an input, with the smallest span that covers its change."""
    lowest_set_bit = change & -change
    trailing_zero_bits = max(lowest_set_bit.bit_length() - 1, 0)
    first_byte = trailing_zero_bits // 16 * 2  # skip the whole 16-bit words that are 0

    span_value = change >> (8 * first_byte)
    length = (span_value.bit_length() + 7) // 8
    if first_byte > 0:
        length += length % 2  # round up to whole words

    header = (_SPAN_CODES[first_byte, length] << _SEAT_BITS) | seat
    return ((span_value << 8) | header).to_bytes(1 + length, "little")


def take_messages(stream: bytearray, max_bytes: int) -> Iterator[Message]:
    """Remove each whole message from the front of a stream, and yield it.

    The caller may stop at any message, and the rest stay in the stream. Raises ProtocolError for a
    message that is malformed, or whose header gives a length above `max_bytes`.
    """
    while stream:
        span_code, seat = divmod(stream[0], 1 << _SEAT_BITS)
        if span_code >= len(_SPANS):
            message = _take_long_form(stream, max_bytes)
            if message is None:
                return
            yield message
            continue

        # The short form is read in place, since there is one for each seat in every tick.
        first_byte, length = _SPANS[span_code]
        end = 1 + length
        if len(stream) < end:
            return
        change = int.from_bytes(stream[1:end], "little") << (8 * first_byte)
        del stream[:end]
        yield Input(seat, change)


def share_received(stream: bytearray) -> float:
    """Return how much of the message at the front of a stream has come, from 0 to 1.

    This is for a progress bar, so it is 0 for a message that is no longer than a packet.
    """
    if len(stream) < _LONG_HEADER.size:
        return 0.0
    marker, length = _LONG_HEADER.unpack_from(stream)
    if marker != _LONG_MARKER or length <= limits.MAX_PACKET_BYTES:
        return 0.0
    return min(len(stream) / (_LONG_HEADER.size + int(length)), 1.0)


def _take_long_form(stream: bytearray, max_bytes: int) -> Message | None:
    """Remove and return the message at the front of a stream, or None if part of it is missing."""
    if len(stream) < _LONG_HEADER.size:
        return None
    marker, length = _LONG_HEADER.unpack_from(stream)
    if marker != _LONG_MARKER:
        raise ProtocolError(f"no message begins with the byte {marker}")
    if length > max_bytes:
        raise ProtocolError(f"a message has {length} bytes, and the limit is {max_bytes}")

    end = _LONG_HEADER.size + length
    if len(stream) < end:
        return None
    message = _decode(stream[_LONG_HEADER.size : end])
    del stream[:end]
    return message


def _decode(body: bytearray) -> Message:
    """Return the message in some MessagePack. Raises ProtocolError unless it is a valid one."""
    try:
        message: Message = _DECODER.decode(body)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise ProtocolError(f"a message is malformed: {error}") from None
    if isinstance(message, Input) and not fit_one_input(message.commands):
        limit = f"{MAX_COMMANDS} commands or {MAX_COMMAND_BYTES} bytes of them"
        raise ProtocolError(f"an input has more than {limit}")
    return message

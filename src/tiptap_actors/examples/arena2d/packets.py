"""The three packets, little-endian. `decode` gives None for anything else, and never raises."""

import struct
from dataclasses import astuple, dataclass

from .settings import Settings

MAX_RUN = 64  # inputs or checksums in one packet, which keeps it within one Ethernet frame

# Every version must keep `_GREETING`, so that any two can tell each other that they differ.
_GREETING = struct.Struct("<5sIQ")
_MATCH = struct.Struct("<6I")
_UPDATE = struct.Struct("<5s4I2B2?")
_HELLO_TAG, _WELCOME_TAG, _UPDATE_TAG = b"ar2dH", b"ar2dW", b"ar2dU"

MAX_BYTES = _UPDATE.size + 2 * 8 * MAX_RUN


@dataclass(frozen=True)
class Hello:
    """The guest repeats this until it is answered."""

    version: int
    rules: int  # their fingerprint


@dataclass(frozen=True)
class Welcome:
    """The host's answer. Without settings it is a refusal."""

    version: int
    rules: int
    match_id: int = 0
    settings: Settings | None = None


@dataclass(frozen=True)
class Update:
    """Sent every frame. It repeats all that is unacknowledged, so any packet may be lost."""

    inputs_heard: int  # how many of the receiver's inputs the sender has
    checksums_agreed: int  # how many of the receiver's checksums it found equal to its own
    first_input: int
    inputs: tuple[int, ...]
    first_checksum: int
    checksums: tuple[int, ...]
    done: bool = False  # the sender needs nothing more
    leaving: bool = False


Packet = Hello | Welcome | Update


def encode(packet: Packet) -> bytes:
    if isinstance(packet, Hello):
        return _GREETING.pack(_HELLO_TAG, packet.version, packet.rules)
    if isinstance(packet, Welcome):
        match = _MATCH.pack(packet.match_id, *astuple(packet.settings)) if packet.settings else b""
        return _GREETING.pack(_WELCOME_TAG, packet.version, packet.rules) + match
    ticks = packet.inputs_heard, packet.checksums_agreed, packet.first_input, packet.first_checksum
    counts, values = (len(packet.inputs), len(packet.checksums)), packet.inputs + packet.checksums
    head = _UPDATE.pack(_UPDATE_TAG, *ticks, *counts, packet.done, packet.leaving)
    return head + struct.pack(f"<{len(values)}Q", *values)


def decode(data: bytes) -> Packet | None:
    try:
        if data.startswith(_HELLO_TAG):
            return Hello(*_GREETING.unpack(data)[1:])
        if data.startswith(_WELCOME_TAG):
            return _welcome(data)
        if data.startswith(_UPDATE_TAG):
            return _update(data)
    except (struct.error, ValueError):  # the wrong length, or impossible settings
        pass
    return None


def _welcome(data: bytes) -> Welcome:
    _, version, rules = _GREETING.unpack_from(data)
    if len(data) == _GREETING.size:
        return Welcome(version, rules)
    match_id, *settings = _MATCH.unpack(data[_GREETING.size :])
    return Welcome(version, rules, match_id, Settings(*settings))


def _update(data: bytes) -> Update | None:
    head = _UPDATE.unpack_from(data)
    _, heard, agreed, first_input, first_checksum, inputs, checksums, *flags = head
    if max(inputs, checksums) > MAX_RUN:
        return None
    values = struct.unpack(f"<{inputs + checksums}Q", data[_UPDATE.size :])
    return Update(
        heard, agreed, first_input, values[:inputs], first_checksum, values[inputs:], *flags
    )

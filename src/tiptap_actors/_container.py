"""Roster snapshots, state snapshots and replays share one envelope, which this module handles.

    magic         8 bytes that say which format this is
    version       u32, little-endian like the other numbers
    header size   u32
    header        JSON, padded with spaces so that the body starts at a multiple of 8
    body          whatever the format puts there
    checksum      u64, the XXH3 of everything before it

Each format counts its own versions from 1. Its writer uses the oldest version that can hold the
content, so that equal content keeps its bytes, and its reader opens them all.

The snapshots of `Resources` and `Respawn`, in `counters.py`, have no envelope. Each is a fixed
number of bytes, which `freeze_exactly` checks.
"""

import io
import struct
from typing import Any, TypeAlias, TypeVar

import msgspec
import xxhash

from tiptap_actors.errors import SnapshotError, escape_controls

Bytes: TypeAlias = bytes | bytearray | memoryview

# The magic that begins each format.
ROSTER = b"TTAROSTR"
STATE = b"TTASTATE"
REPLAY = b"TTAREPLY"
MAGIC_BYTES = 8
DESCRIPTIONS = {ROSTER: "roster snapshot", STATE: "state snapshot", REPLAY: "replay"}
MAX_HEADER_BYTES = 16 << 20

_PREFIX = struct.Struct("<8sII")  # the magic, the version and the header's size
_CHECKSUM_BYTES = 8
_BODY_ALIGNMENT = 8
_MOST_QUOTED = 200  # how many characters of the JSON decoder's complaint a message repeats
_Header = TypeVar("_Header")


def freeze_bytes(data: Bytes) -> bytes:
    """Return the data as `bytes`, which cannot change between being checked and being used.

    Raise TypeError if it is not a buffer at all.
    """
    if isinstance(data, bytes):
        return data
    try:
        return memoryview(data).tobytes()
    except TypeError:
        raise TypeError(f"data must be bytes, not {type(data).__name__}") from None


def freeze_exactly(size: int, data: Bytes, owner: str) -> bytes:
    """Return the data as `bytes`, or raise SnapshotError unless it has the size that it should.

    This is for the snapshots in `counters.py`. They have no envelope, so only their size can show
    that the data is of the wrong sort. `owner` is the class's name, for the message.
    """
    data = freeze_bytes(data)
    if len(data) != size:
        raise SnapshotError(f"data has {len(data)} bytes; a {owner} snapshot has {size}")
    return data


def seal(magic: bytes, version: int, header: object, *body: Any) -> bytes:
    """Return a header and a body in the envelope. The body may be given as several buffers."""
    text = msgspec.json.encode(header)
    text += b" " * (-len(text) % _BODY_ALIGNMENT)
    _check_header_size(len(text))

    data = io.BytesIO()
    data.writelines([_PREFIX.pack(magic, version, len(text)), text, *body])
    # The checksum is taken of the copy, since another thread may change the body meanwhile.
    checksum = xxhash.xxh3_64_intdigest(data.getbuffer())
    data.write(checksum.to_bytes(_CHECKSUM_BYTES, "little"))
    return data.getvalue()


def check_magic(start: bytes, *magics: bytes) -> None:
    """Raise SnapshotError unless `start` is one of the magics. The message says what it is."""
    if start not in magics:
        expected = " or ".join(DESCRIPTIONS[magic] for magic in magics)
        actual = f"a {DESCRIPTIONS[start]}" if start in DESCRIPTIONS else "something else"
        raise SnapshotError(f"expected a {expected}, but the data is {actual}")


def unseal(
    magic: bytes, data: Bytes, *header_types: type[_Header]
) -> tuple[int, _Header, memoryview]:
    """Open an envelope, and return its version, its decoded header and its body.

    `header_types` has the header's type in each version from 1 on. Raise SnapshotError if the data
    is of another format or a newer version, or is damaged. The checksum finds only accidents, so
    the caller must still check what the header and the body say.
    """
    view = memoryview(freeze_bytes(data))
    description = DESCRIPTIONS[magic]
    if len(view) < _PREFIX.size + _CHECKSUM_BYTES:
        raise SnapshotError(f"the data has {len(view)} bytes, too few for a {description}")

    start, version, header_size = _PREFIX.unpack_from(view)
    check_magic(start, magic)
    _check_version(version, len(header_types), description)

    body_stop = len(view) - _CHECKSUM_BYTES
    stored_checksum = int.from_bytes(view[body_stop:], "little")
    if xxhash.xxh3_64_intdigest(view[:body_stop]) != stored_checksum:
        raise SnapshotError(
            f"the {description} is damaged or cut short: its checksum does not match"
        )

    _check_header_size(header_size)
    body_start = _PREFIX.size + header_size
    if body_start > body_stop:
        raise SnapshotError(f"the {description} is damaged: its header runs past its end")

    header_text = view[_PREFIX.size : body_start]
    try:
        header = msgspec.json.decode(header_text, type=header_types[version - 1])
    except (msgspec.DecodeError, UnicodeError) as error:
        problem = escape_controls(str(error)[:_MOST_QUOTED])
        raise SnapshotError(f"the {description} has a damaged header: {problem}") from None
    return version, header, view[body_start:body_stop]


def _check_version(version: int, newest_version: int, description: str) -> None:
    """Raise SnapshotError unless this release can read a format's version."""
    if not 1 <= version <= newest_version:
        known = "version 1" if newest_version == 1 else f"versions 1 to {newest_version}"
        raise SnapshotError(
            f"the {description} has format version {version}, and this release reads {known}; "
            "it is damaged, or it needs a newer tiptap-actors"
        )


def _check_header_size(size: int) -> None:
    if size > MAX_HEADER_BYTES:
        raise SnapshotError(f"the header has {size} bytes; the limit is {MAX_HEADER_BYTES}")

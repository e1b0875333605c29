"""The envelope of every stored format: magic, version, a JSON header, a body and a checksum.

Each format counts its own versions from 1. Its writer uses the oldest version that can hold the
content, so that equal content keeps its bytes, and its reader opens them all.
"""

import io
import struct
from typing import Any, TypeAlias, TypeVar

import msgspec
import xxhash

from tiptap_actors.errors import SnapshotError, printable

Bytes: TypeAlias = bytes | bytearray | memoryview

ROSTER, STATE, REPLAY = b"TTAROSTR", b"TTASTATE", b"TTAREPLY"
DESCRIPTIONS = {ROSTER: "roster snapshot", STATE: "state snapshot", REPLAY: "replay"}
MAX_HEADER_BYTES = 16 << 20

_PREFIX = struct.Struct("<8sII")
_Header = TypeVar("_Header")


def frozen(data: Bytes) -> bytes:
    """Bytes that cannot change between being checked and being used."""
    if isinstance(data, bytes):
        return data
    try:
        return memoryview(data).tobytes()
    except TypeError:
        raise TypeError(f"data must be bytes, not {type(data).__name__}") from None


def exactly(size: int, data: Bytes, owner: str) -> bytes:
    data = frozen(data)
    if len(data) != size:
        raise SnapshotError(f"data has {len(data)} bytes; a {owner} snapshot has {size}")
    return data


def seal(magic: bytes, version: int, header: object, *body: Any) -> bytes:
    text = msgspec.json.encode(header)
    text += b" " * (-len(text) % 8)  # so that the body is aligned
    _check_header_size(len(text))
    data = io.BytesIO()
    data.writelines([_PREFIX.pack(magic, version, len(text)), text, *body])
    # Of the copy, since another thread may change the body meanwhile.
    data.write(xxhash.xxh3_64_intdigest(data.getbuffer()).to_bytes(8, "little"))
    return data.getvalue()


def check_magic(start: bytes, *magics: bytes) -> None:
    if start not in magics:
        expected = " or ".join(DESCRIPTIONS[magic] for magic in magics)
        found = f"a {DESCRIPTIONS[start]}" if start in DESCRIPTIONS else "something else"
        raise SnapshotError(f"expected a {expected}, but the data is {found}")


def unseal(
    magic: bytes, data: Bytes, *header_types: type[_Header]
) -> tuple[int, _Header, memoryview]:
    """The version, the header and the body, given the header's type in each version from 1 on.

    The checksum finds accidents only, so callers check the rest.
    """
    view = memoryview(frozen(data))
    what = DESCRIPTIONS[magic]
    if len(view) < _PREFIX.size + 8:
        raise SnapshotError(f"the data has {len(view)} bytes, too few for a {what}")
    start, version, header_size = _PREFIX.unpack_from(view)
    check_magic(start, magic)
    if not 1 <= version <= len(header_types):
        known = "version 1" if len(header_types) == 1 else f"versions 1 to {len(header_types)}"
        raise SnapshotError(
            f"the {what} has format version {version}, and this release reads {known}; "
            "it is damaged, or it needs a newer tiptap-actors"
        )
    if xxhash.xxh3_64_intdigest(view[:-8]) != int.from_bytes(view[-8:], "little"):
        raise SnapshotError(f"the {what} is damaged or cut short: its checksum does not match")
    _check_header_size(header_size)
    body_start = _PREFIX.size + header_size
    if body_start > len(view) - 8:
        raise SnapshotError(f"the {what} is damaged: its header runs past its end")
    try:
        header = msgspec.json.decode(
            view[_PREFIX.size : body_start], type=header_types[version - 1]
        )
    except (msgspec.DecodeError, UnicodeError) as error:
        problem = printable(str(error)[:200])
        raise SnapshotError(f"the {what} has a damaged header: {problem}") from None
    return version, header, view[body_start:-8]


def _check_header_size(size: int) -> None:
    if size > MAX_HEADER_BYTES:
        raise SnapshotError(f"the header has {size} bytes; the limit is {MAX_HEADER_BYTES}")

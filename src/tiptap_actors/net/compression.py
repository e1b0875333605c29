"""Snapshots cross the network compressed. One that is too large or missing goes as no bytes."""

import zlib
from collections.abc import Generator

from tiptap_actors.errors import SnapshotError
from tiptap_actors.net import limits

_BYTES_A_FRAME = 64 << 10  # about a millisecond's work


def compressed(snapshot: bytes) -> Generator[None, None, bytes]:
    """Yields before each piece of the work, so that a host can spread it over frames."""
    if not _can_be_sent(snapshot):
        return b""
    compressor, pieces = zlib.compressobj(level=1), []
    for start in range(0, len(snapshot), _BYTES_A_FRAME):
        yield
        pieces.append(compressor.compress(snapshot[start : start + _BYTES_A_FRAME]))
    return b"".join([*pieces, compressor.flush()])


def uncompressed(snapshot: bytes) -> bytes:
    """Return a snapshot in the same form as `compressed` does, but at once and no smaller."""
    return zlib.compress(snapshot, level=0) if _can_be_sent(snapshot) else b""


def _can_be_sent(snapshot: bytes) -> bool:
    return 0 < len(snapshot) <= limits.MAX_SNAPSHOT_BYTES


def decompressed(data: bytes) -> bytes:
    """Raises SnapshotError, and never makes more than the limit."""
    if not data:
        raise SnapshotError(f"the host has none of up to {limits.MAX_SNAPSHOT_BYTES} bytes")
    decompressor = zlib.decompressobj()
    try:
        snapshot = decompressor.decompress(data, limits.MAX_SNAPSHOT_BYTES + 1)
    except zlib.error as error:
        raise SnapshotError(f"the host's snapshot is damaged: {error}") from None
    if not decompressor.eof or len(snapshot) > limits.MAX_SNAPSHOT_BYTES:
        raise SnapshotError("the host's snapshot is cut short or too large")
    return snapshot

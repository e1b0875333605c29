"""This module has what the host and a guest both need in order to pass a snapshot between them.

A snapshot crosses the network in zlib's format. One that is missing or too large goes as no bytes.

Taking, compressing and restoring a snapshot can each last far longer than a frame, and the game
must go on drawing. So such work is written as a *job*: a generator that yields wherever the
work can pause, and returns its result. A peer advances a job by one yield in each frame.
"""

import zlib
from collections.abc import Callable, Generator
from typing import TypeAlias, TypeVar

from tiptap_actors.errors import SnapshotError
from tiptap_actors.net import limits

_COMPRESSED_BYTES_A_FRAME = 64 << 10  # about a millisecond's work

Result = TypeVar("Result")
Job: TypeAlias = Generator[None, None, Result]


def run_in_slices(job: Job[Result], seconds: float, clock: Callable[[], float]) -> Job[Result]:
    """Run a job that yields very often, but pause only after each *slice* of `seconds` of work.

    A peer advances a job once a frame, so a job of thousands of short pieces would otherwise take
    thousands of frames. A slice can overrun, because the clock is read only between pieces.
    """
    deadline = clock() + seconds
    while True:
        try:
            next(job)
        except StopIteration as finished:
            result: Result = finished.value
            return result
        if clock() >= deadline:
            yield
            deadline = clock() + seconds


def compress(snapshot: bytes) -> Job[bytes]:
    """Compress a snapshot, one piece in each frame. Returns no bytes if it is empty or too large.

    This job pauses before its first piece too, because the frame that begins it has already spent
    time on taking the snapshot.
    """
    if not _can_be_sent(snapshot):
        return b""
    compressor = zlib.compressobj(level=1)  # the fastest level, since the host is playing too
    pieces = []
    for start in range(0, len(snapshot), _COMPRESSED_BYTES_A_FRAME):
        yield
        pieces.append(compressor.compress(snapshot[start : start + _COMPRESSED_BYTES_A_FRAME]))
    pieces.append(compressor.flush())
    return b"".join(pieces)


def wrap_uncompressed(snapshot: bytes) -> bytes:
    """Return a snapshot in the same format as `compress` does, but at once and no smaller."""
    if not _can_be_sent(snapshot):
        return b""
    return zlib.compress(snapshot, level=0)


def decompress(data: bytes) -> bytes:
    """Return the snapshot that the host has sent.

    Raises SnapshotError if it is missing, damaged or too large. Decompression stops at the limit,
    so a small message cannot fill the guest's memory.
    """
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


def _can_be_sent(snapshot: bytes) -> bool:
    return 0 < len(snapshot) <= limits.MAX_SNAPSHOT_BYTES

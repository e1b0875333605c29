"""Compress and decompress *pictures*: the pixels of the images and masks that a snapshot holds.

`identity.asset_clues` decides which images need their pixels stored.
"""

import zlib
from collections.abc import Callable

from tiptap_actors.errors import SnapshotError
from tiptap_actors.rollback.objects.adapters.assets import Picture
from tiptap_actors.rollback.objects.format.entries import Index, StoredPicture

MAX_PIXEL_BYTES = 1 << 30
"""The most bytes of pixels, before compression, that a snapshot may hold.

Reading applies this limit too, so a lower one would refuse existing saves. The message below and
`docs/formats.md` state the figure.
"""
_TOO_MANY_PIXELS = "the images that it must hold have more than 1 GiB of pixels, which is the limit"


class PictureWriter:
    """Collects a snapshot's pictures in `stored`, where equal pictures appear once."""

    def __init__(self) -> None:
        self.stored: list[StoredPicture] = []
        self._positions: dict[int, int] = {}  # by content hash
        self._pixel_bytes = 0

    def add(self, content_hash: int, read_picture: Callable[[], Picture]) -> int:
        """Return a picture's position in `stored`. It is read only if its content hash is new.

        Raise SnapshotError once the images exceed `MAX_PIXEL_BYTES`. A repeated picture counts each
        time, because a restore makes each image separately.
        """
        position = self._positions.setdefault(content_hash, len(self.stored))
        if position < len(self.stored):
            self._count_against_limit(self.stored[position].size)
            return position

        picture = read_picture()
        self._count_against_limit(len(picture.pixels))
        # The level is no part of the stored format, since zlib reads every level alike.
        compressed = zlib.compress(picture.pixels, zlib.Z_BEST_SPEED)
        self.stored.append(StoredPicture(picture.format, len(picture.pixels), compressed))
        return position

    def _count_against_limit(self, size: int) -> None:
        self._pixel_bytes += size
        if self._pixel_bytes > MAX_PIXEL_BYTES:
            raise SnapshotError(f"{_TOO_MANY_PIXELS}; give the largest in assets=")


def check_pictures(index: Index) -> None:
    """Raise SnapshotError if an asset's picture is missing, or if the pictures are too large.

    Call this before decompressing any, since a few bytes can stand for a great many pixels.
    """
    positions = [clues.picture for clues in index.assets.values() if clues.picture is not None]
    if not all(0 <= position < len(index.pictures) for position in positions):
        raise SnapshotError("the objects are damaged: a picture is lost")
    if sum(abs(index.pictures[position].size) for position in positions) > MAX_PIXEL_BYTES:
        raise SnapshotError(_TOO_MANY_PIXELS)


def decompress(stored: StoredPicture) -> Picture:
    """Decompress a picture. Raise ValueError unless it has exactly the size that it claims."""
    stream = zlib.decompressobj()
    output_limit = max(stored.size, 0) + 1  # never 0, which to zlib means no limit
    pixels = stream.decompress(stored.compressed, output_limit)
    if len(pixels) != stored.size or not stream.eof:
        raise ValueError("its pixels are damaged")
    return Picture(stored.format, pixels)

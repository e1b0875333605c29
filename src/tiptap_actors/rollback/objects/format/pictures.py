"""A snapshot holds the pixels of the images and masks that another launch may lack, compressed."""

import zlib
from collections.abc import Callable

from tiptap_actors.errors import SnapshotError
from tiptap_actors.rollback.objects.adapters.assets import Picture
from tiptap_actors.rollback.objects.format.entries import Index, StoredPicture

MAX_PIXEL_BYTES = 1 << 30
_TOO_MANY = "the images that it must hold have more than 1 GiB of pixels, which is the limit"
_FASTEST = 1


class PictureWriter:
    """Equal pictures are stored once."""

    def __init__(self) -> None:
        self.stored: list[StoredPicture] = []
        self._numbers: dict[int, int] = {}
        self._bytes = 0

    def add(self, content: int, read_picture: Callable[[], Picture]) -> int:
        """Return the place of the picture with this content. It is read only if it is new."""
        number = self._numbers.setdefault(content, len(self.stored))
        if number == len(self.stored):
            picture = read_picture()
            self._count(len(picture.pixels))
            compressed = zlib.compress(picture.pixels, _FASTEST)
            self.stored.append(StoredPicture(picture.format, len(picture.pixels), compressed))
        else:
            self._count(self.stored[number].size)  # a restore makes each image separately
        return number

    def _count(self, size: int) -> None:
        self._bytes += size
        if self._bytes > MAX_PIXEL_BYTES:
            raise SnapshotError(f"{_TOO_MANY}; give the largest in assets=")


def check_pictures(index: Index) -> None:
    """Goes before any is opened, since a few bytes can stand for a great many pixels."""
    numbers = [each.picture for each in index.assets.values() if each.picture is not None]
    if not all(0 <= number < len(index.pictures) for number in numbers):
        raise SnapshotError("the objects are damaged: a picture is lost")
    if sum(abs(index.pictures[number].size) for number in numbers) > MAX_PIXEL_BYTES:
        raise SnapshotError(_TOO_MANY)


def opened(stored: StoredPicture) -> Picture:
    stream = zlib.decompressobj()
    pixels = stream.decompress(stored.compressed, max(stored.size, 0) + 1)
    if len(pixels) != stored.size or not stream.eof:
        raise ValueError("its pixels are damaged")
    return Picture(stored.format, pixels)

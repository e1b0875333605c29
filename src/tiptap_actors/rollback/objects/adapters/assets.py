"""An asset is something that does not roll back, such as an image. It is kept by reference.

A snapshot holds only what it takes to find one again. It holds an image's pixels if another launch
may lack that image, or if play has painted on it.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

from msgspec.msgpack import Ext, decode, encode

from tiptap_actors.rollback.objects.adapters.base import Adapter, Handle

_SCENERY = 5  # the MessagePack extension that stands for a member in a checksum


class Picture(NamedTuple):
    """All that it takes to make an image again. Only its adapter knows what `format` means."""

    format: tuple[int, ...]
    pixels: bytes


class AssetAdapter(Adapter[Handle]):
    style, has_attributes = "asset", False

    def __init__(self, describe: Callable[[Any], object] | None = None) -> None:
        self.describe = describe

    def content(self, live: Handle) -> object:
        """Plain values that tell it from others of its class in any process, or None."""
        return self.describe(live) if self.describe else None


class SceneryAdapter(AssetAdapter[bytes]):
    """For a member of a collection in `assets=`. Its handle is its bytes in a checksum."""

    labels = ("name",)

    def __init__(self, name_of: Callable[[object], str | None]) -> None:
        super().__init__()
        self.name_of = name_of

    def handle(self, live: object) -> bytes:
        return encode(Ext(_SCENERY, str(self.name_of(live)).encode(errors="surrogatepass")))

    def items(self, token: bytes) -> tuple[str]:
        return (bytes(decode(token).data).decode(errors="surrogatepass"),)


class PictureAdapter(AssetAdapter[Handle]):
    """For an asset that can be made again from its pixels."""

    def picture(self, live: Handle) -> Picture:
        raise NotImplementedError

    def from_picture(self, picture: Picture) -> Handle:
        """The picture may have come from anywhere, and any error will do."""
        raise NotImplementedError

    def content(self, live: Handle) -> object:
        return self.picture(live)


class PaintableAdapter(PictureAdapter[Handle]):
    """For an image that a game may paint on as it plays, as it does on its fog of war."""

    def digest(self, live: Handle) -> int:
        """Return a quick hash that changes when the picture does, for use within this process."""
        raise NotImplementedError

    def can_take(self, live: Handle, picture: Picture) -> bool:
        """Return whether the image has the size and the format that `paint` needs."""
        raise NotImplementedError

    def paint(self, live: Handle, picture: Picture) -> None:
        """Make the image show this picture, in place."""
        raise NotImplementedError

"""These adapters are for *assets*: things that do not roll back, such as images and sounds.

A capture keeps an asset by reference, and a checksum does not count it. A snapshot holds only what
it takes to find the asset again: its name if it has one, and a hash of its *content*. It also holds
an image's *picture*, which is its pixels with their format, if another launch may lack that image
or if play has painted on it.

An engine's adapter derives from the class here that says how much can be done with its assets:

    AssetAdapter       It can be recognised by its content.
    PictureAdapter     It can also be made again from a picture.
    PaintableAdapter   It can also be given a picture in place.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

from msgspec.msgpack import Ext, decode, encode

from tiptap_actors.rollback.objects.adapters.base import Adapter, Handle

_SCENERY_EXTENSION = 5  # the code of the MessagePack extension for scenery in a checksum


class Picture(NamedTuple):
    """All that it takes to make an image again. Only its adapter knows what `format` means."""

    format: tuple[int, ...]
    pixels: bytes


class AssetAdapter(Adapter[Handle]):
    """For any object that a walk does not enter. Local and refused objects have it too."""

    style = "asset"
    has_attributes = False

    def __init__(self, describe: Callable[[Any], object] | None = None) -> None:
        """`describe` gives an asset's content. Without it, the asset has none."""
        self.describe = describe

    def content(self, live: Handle) -> object:
        """Return plain values that identify the asset in any process, or None."""
        return self.describe(live) if self.describe else None


class SceneryAdapter(AssetAdapter[bytes]):
    """For a member of a collection in `assets=`, whose only item is its name.

    Its handle is that name as a checksum encodes it, so that no tick has to encode it again.
    """

    labels = ("name",)

    def __init__(self, name_of: Callable[[object], str | None]) -> None:
        super().__init__()
        self.name_of = name_of

    def handle(self, live: object) -> bytes:
        name = str(self.name_of(live))
        return encode(Ext(_SCENERY_EXTENSION, name.encode(errors="surrogatepass")))

    def items(self, encoded_name: bytes) -> tuple[str]:
        extension = decode(encoded_name)
        return (bytes(extension.data).decode(errors="surrogatepass"),)


class PictureAdapter(AssetAdapter[Handle]):
    """For an image that can be made again from its pixels. Its content is its picture."""

    def picture(self, live: Handle) -> Picture:
        """Return the picture that the image shows now."""
        raise NotImplementedError

    def from_picture(self, picture: Picture) -> Handle:
        """Return a new image. The picture may be damaged, and any exception refuses it."""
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

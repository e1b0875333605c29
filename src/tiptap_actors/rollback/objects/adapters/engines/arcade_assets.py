"""These adapters are for Arcade's textures, sounds and hit-box algorithms.

Each is known by its content, and never by its file's path, which differs between machines.
"""

import sys
from operator import attrgetter
from pathlib import PurePath
from typing import TYPE_CHECKING, Any

import msgspec

from tiptap_actors.rollback.objects.adapters.assets import AssetAdapter, Picture, PictureAdapter
from tiptap_actors.rollback.objects.adapters.base import AnyAdapter

if TYPE_CHECKING:
    import arcade

_Point = tuple[int | float, int | float]
_ALGORITHMS = "algo_bounding_box", "algo_detailed", "algo_simple"
_RGBA_BYTES = 4


class _TextureFormat(msgspec.Struct, array_like=True):
    """All that is stored of a texture but its pixels."""

    image_size: tuple[int, int]
    size: _Point
    corners: tuple[int, int, int, int]
    """The order of the corners. A flipped texture has another order, and the same pixels."""
    hit_box: tuple[_Point, ...]


class TextureAdapter(PictureAdapter["arcade.Texture"]):
    """For a `Texture`, whose pixels are stored as RGBA.

    Its picture's format is the bytes of a `_TextureFormat` in JSON, which keeps 1 apart from 1.0.
    """

    def picture(self, live: "arcade.Texture") -> Picture:
        fields = live.image.size, live.size, live._vertex_order, live.hit_box_points
        format_json = msgspec.json.encode(fields, enc_hook=_from_numpy)
        return Picture(tuple(format_json), live.image.convert("RGBA").tobytes())

    def from_picture(self, picture: Picture) -> "arcade.Texture":
        import arcade
        from PIL import Image

        saved = msgspec.json.decode(bytes(picture.format), type=_TextureFormat)
        width, height = saved.image_size
        if min(width, height) < 1 or _RGBA_BYTES * width * height != len(picture.pixels):
            raise ValueError("its pixels do not fit its size")
        if sorted(saved.corners) != [0, 1, 2, 3]:
            raise ValueError("its corners are damaged")

        image = Image.frombytes("RGBA", saved.image_size, picture.pixels)
        texture = arcade.Texture(image, hit_box_points=saved.hit_box)
        texture.size = saved.size  # type: ignore[assignment]
        texture._vertex_order = saved.corners
        texture._update_cache_names()  # type: ignore[no-untyped-call]
        return texture


def _from_numpy(number_or_array: Any) -> object:
    """Return a NumPy value as plain numbers. A hit box may have been worked out with NumPy."""
    return number_or_array.tolist()


def _samples_of(source: object) -> object:
    """Return the samples of one of pyglet's sources, or None if it streams them from its file."""
    return getattr(source, "_data", None)


def _describe_sound(sound: "arcade.Sound") -> object:
    """Return a sound's samples, or for one that streams, its file's name without the folder."""
    return _samples_of(sound.source) or PurePath(sound.file_name).name


def named_assets() -> dict[str, object]:
    """Return Arcade's default texture and its hit-box algorithms, by name.

    A restore must find the very same texture, since Arcade compares a sprite's with it by identity.
    """
    arcade = sys.modules.get("arcade")
    if arcade is None or not hasattr(arcade, "get_default_texture"):  # another module of that name
        return {}

    algorithms = {f"arcade.hitbox.{name}": getattr(arcade.hitbox, name) for name in _ALGORITHMS}
    return {"arcade.get_default_texture()": arcade.get_default_texture(), **algorithms}


ADAPTERS: dict[str, AnyAdapter] = {
    "arcade.HitBoxAlgorithm": AssetAdapter(attrgetter("cache_name")),
    "arcade.Sound": AssetAdapter(_describe_sound),
    "arcade.SpriteSheet": AssetAdapter(lambda sheet: sheet.image.tobytes()),
    "arcade.Texture": TextureAdapter(),
    "pyglet.Source": AssetAdapter(_samples_of),
    "PIL.Image.Image": AssetAdapter(lambda image: (image.size, image.tobytes())),
}

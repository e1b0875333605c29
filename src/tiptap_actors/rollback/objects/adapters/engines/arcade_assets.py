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


class _Format(msgspec.Struct, array_like=True):
    """All of a texture but its pixels. A flipped one has other corners, and the same pixels."""

    image_size: tuple[int, int]
    size: _Point
    corners: tuple[int, int, int, int]
    hit_box: tuple[_Point, ...]


class TextureAdapter(PictureAdapter["arcade.Texture"]):
    """A format is the bytes of a `_Format` in JSON, which keeps 1 apart from 1.0."""

    def picture(self, live: "arcade.Texture") -> Picture:
        fields = live.image.size, live.size, live._vertex_order, live.hit_box_points
        described = msgspec.json.encode(fields, enc_hook=_plain)
        return Picture(tuple(described), live.image.convert("RGBA").tobytes())

    def from_picture(self, picture: Picture) -> "arcade.Texture":
        import arcade
        from PIL import Image

        saved = msgspec.json.decode(bytes(picture.format), type=_Format)
        width, height = saved.image_size
        if min(width, height) < 1 or 4 * width * height != len(picture.pixels):
            raise ValueError("its pixels do not fit its size")
        if sorted(saved.corners) != [0, 1, 2, 3]:
            raise ValueError("its corners are damaged")
        image = Image.frombytes("RGBA", saved.image_size, picture.pixels)
        made = arcade.Texture(image, hit_box_points=saved.hit_box)
        made.size, made._vertex_order = saved.size, saved.corners  # type: ignore[assignment]
        made._update_cache_names()  # type: ignore[no-untyped-call]
        return made


def _plain(number_or_array: Any) -> object:
    """A hit box may have been worked out with NumPy."""
    return number_or_array.tolist()


def _samples(source: object) -> object:
    """A sound that streams from its file has none."""
    return getattr(source, "_data", None)


def built_in() -> dict[str, object]:
    """Arcade compares a sprite's texture with its default one by identity."""
    arcade = sys.modules.get("arcade")
    if arcade is None or not hasattr(arcade, "get_default_texture"):  # or a namesake of Arcade
        return {}
    algorithms = {f"arcade.hitbox.{name}": getattr(arcade.hitbox, name) for name in _ALGORITHMS}
    return {"arcade.get_default_texture()": arcade.get_default_texture(), **algorithms}


ADAPTERS: dict[str, AnyAdapter] = {
    "arcade.HitBoxAlgorithm": AssetAdapter(attrgetter("cache_name")),
    "arcade.Sound": AssetAdapter(lambda s: _samples(s.source) or PurePath(s.file_name).name),
    "arcade.SpriteSheet": AssetAdapter(lambda sheet: sheet.image.tobytes()),
    "arcade.Texture": TextureAdapter(),
    "pyglet.Source": AssetAdapter(_samples),
    "PIL.Image.Image": AssetAdapter(lambda image: (image.size, image.tobytes())),
}

"""These adapters are for pygame's images, masks, sounds and fonts."""

import sys
from typing import TYPE_CHECKING, Any

import numpy as np
from xxhash import xxh3_64_intdigest

from tiptap_actors.rollback.objects.adapters.assets import AssetAdapter, PaintableAdapter, Picture
from tiptap_actors.rollback.objects.adapters.base import AnyAdapter

if TYPE_CHECKING:
    import pygame

_NONE = -1
_LAYOUT = 7  # how many numbers of a surface's format tell how its pixels lie in memory
_FONT_ATTRIBUTES = (
    *("name", "style_name", "point_size", "get_height", "get_ascent"),
    *("bold", "italic", "underline", "strikethrough", "style"),
)


class SurfaceAdapter(PaintableAdapter["pygame.Surface"]):
    """A format is the width, height, bits a pixel, four masks, alpha, key and palette."""

    def picture(self, live: "pygame.Surface") -> Picture:
        alpha = live.get_alpha()
        key = live.get_colorkey()
        drawing = _NONE if alpha is None else alpha, _NONE if key is None else _number(key)
        colors = live.get_palette() if live.get_bitsize() == 8 else ()
        palette = (_number(tuple(color)[:3]) for color in colors)
        whole = live if live.get_parent() is None else live.copy()
        return Picture((*_layout(live), *drawing, *palette), _rows(whole).tobytes())

    def from_picture(self, picture: Picture) -> "pygame.Surface":
        import pygame

        width, height, bits, *masks = picture.format[:_LAYOUT]
        if bits not in (8, 12, 15, 16, 24, 32):
            raise ValueError(f"no image has {bits} bits a pixel")
        _check_size(picture, width, height, -(-bits // 8))
        red, green, blue, opacity = masks
        flags = pygame.SRCALPHA if opacity else 0
        made = pygame.Surface((width, height), flags, bits, (red, green, blue, opacity))
        self.paint(made, picture)
        return made

    def digest(self, live: "pygame.Surface") -> int:
        whole = live if live.get_parent() is None else live.copy()
        palette = tuple(map(tuple, live.get_palette())) if live.get_bitsize() == 8 else ()
        drawing = hash((live.get_alpha(), live.get_colorkey(), palette))
        pixels: Any = whole.get_buffer() if all(whole.get_size()) else b""
        return xxh3_64_intdigest(pixels) ^ drawing

    def can_take(self, live: "pygame.Surface", picture: Picture) -> bool:
        return _layout(live) == picture.format[:_LAYOUT]

    def paint(self, live: "pygame.Surface", picture: Picture) -> None:
        alpha, key, *palette = picture.format[_LAYOUT:]
        if live.get_parent() is None:
            _fill_rows(live, picture.pixels)
        elif picture.pixels:
            x, y = live.get_abs_offset()
            width, height = live.get_size()
            size = live.get_bytesize()
            region = _rows(live.get_abs_parent())[y : y + height, x * size : (x + width) * size]
            region[...] = np.frombuffer(picture.pixels, np.uint8).reshape(region.shape)
            del region  # it locks the surface
        if palette:
            live.set_palette([tuple(color.to_bytes(3)) for color in palette])
        live.set_alpha(None if alpha == _NONE else alpha)
        live.set_colorkey(None if key == _NONE else tuple(key.to_bytes(4)))


class MaskAdapter(PaintableAdapter["pygame.Mask"]):
    """A format is the width and the height. A pixel is a byte, since a mask's own words vary."""

    def picture(self, live: "pygame.Mask") -> Picture:
        drawn = live.to_surface(setcolor=(1, 1, 1, 1), unsetcolor=(0, 0, 0, 0))
        return Picture(live.get_size(), _rows(drawn)[:, ::4].tobytes())

    def from_picture(self, picture: Picture) -> "pygame.Mask":
        import pygame

        width, height = picture.format
        _check_size(picture, width, height, 1)
        drawn = pygame.Surface((width, height), 0, 8)
        _fill_rows(drawn, picture.pixels)
        drawn.set_colorkey(0)
        return pygame.mask.from_surface(drawn)

    def digest(self, live: "pygame.Mask") -> int:
        words: Any = live  # a mask lends its memory, though its type hints do not say so
        return xxh3_64_intdigest(memoryview(words)) if all(live.get_size()) else 0

    def can_take(self, live: "pygame.Mask", picture: Picture) -> bool:
        return live.get_size() == picture.format

    def paint(self, live: "pygame.Mask", picture: Picture) -> None:
        painted = self.from_picture(picture)
        live.clear()
        live.draw(painted, (0, 0))


def _layout(surface: "pygame.Surface") -> tuple[int, ...]:
    # A mask comes with a sign in some versions of pygame.
    masks = [mask & 0xFFFFFFFF for mask in surface.get_masks()]
    return *surface.get_size(), surface.get_bitsize(), *masks


def _fill_rows(surface: "pygame.Surface", pixels: bytes) -> None:
    rows = _rows(surface)
    rows[...] = np.frombuffer(pixels, np.uint8).reshape(rows.shape)


def _number(color: tuple[int, ...]) -> int:
    return int.from_bytes(bytes(color))


def _rows(surface: "pygame.Surface") -> "np.ndarray[tuple[int, ...], np.dtype[np.uint8]]":
    """A view of the pixels' bytes, without the padding at the end of each row."""
    width, height = surface.get_size()
    if not width * height:
        return np.zeros((height, width * surface.get_bytesize()), np.uint8)
    rows = np.asarray(surface.get_buffer()).reshape(height, -1)
    return rows[:, : width * surface.get_bytesize()]


def _check_size(picture: Picture, width: int, height: int, pixel_bytes: int) -> None:
    if min(width, height) < 0 or width * height * pixel_bytes != len(picture.pixels):
        raise ValueError("its pixels do not fit its size")


def _typeface(font: object) -> object:
    """Each version of pygame, and its `freetype`, has some of these."""
    found = [getattr(font, name, None) for name in _FONT_ATTRIBUTES]
    return [each() if callable(each) else each for each in found]


def display() -> dict[str, object]:
    """The window has a name, since what is drawn on a copy of it would never be seen."""
    module = sys.modules.get("pygame.display")
    window = module.get_surface() if module else None
    return {} if window is None else {"pygame.display": window}


ADAPTERS: dict[str, AnyAdapter] = {
    "pygame.Channel": AssetAdapter(),
    "pygame.Font": AssetAdapter(_typeface),
    "pygame.Image": AssetAdapter(),
    "pygame.Mask": MaskAdapter(),
    "pygame.Sound": AssetAdapter(lambda sound: sound.get_raw()),
    "pygame.Surface": SurfaceAdapter(),
    "pygame.Texture": AssetAdapter(),
}

"""These adapters are for pygame's images, masks, sounds and fonts."""

import sys
from typing import TYPE_CHECKING, Any

import numpy as np
from xxhash import xxh3_64_intdigest

from tiptap_actors.rollback.objects.adapters.assets import AssetAdapter, PaintableAdapter, Picture
from tiptap_actors.rollback.objects.adapters.base import AnyAdapter

if TYPE_CHECKING:
    import pygame

_NOT_SET = -1  # in a surface's format, for an alpha or a colour key of None
_LAYOUT_LENGTH = 7  # how many numbers of a surface's format tell how its pixels lie in memory
_PALETTE_BITS = 8  # only a surface with this many bits a pixel has a palette
_FONT_ATTRIBUTES = (
    *("name", "style_name", "point_size", "get_height", "get_ascent"),
    *("bold", "italic", "underline", "strikethrough", "style"),
)


class SurfaceAdapter(PaintableAdapter["pygame.Surface"]):
    """For a `Surface`. Its pixels are its rows as they lie in memory, without padding.

    Its picture's format begins with the layout: the width, the height, the bits a pixel, and four
    channel masks. Then come the alpha, the colour key, and the colours of any palette.
    """

    def picture(self, live: "pygame.Surface") -> Picture:
        alpha = live.get_alpha()
        colour_key = live.get_colorkey()
        stored_alpha = _NOT_SET if alpha is None else alpha
        stored_key = _NOT_SET if colour_key is None else _colour_number(colour_key)
        palette = [_colour_number(colour[:3]) for colour in _palette_of(live)]

        picture_format = *_layout_of(live), stored_alpha, stored_key, *palette
        return Picture(picture_format, _rows_of(_with_own_pixels(live)).tobytes())

    def from_picture(self, picture: Picture) -> "pygame.Surface":
        import pygame

        width, height, bits, *masks = picture.format[:_LAYOUT_LENGTH]
        if bits not in (8, 12, 15, 16, 24, 32):
            raise ValueError(f"no image has {bits} bits a pixel")
        _check_size(picture, width, height, bytes_per_pixel=(bits + 7) // 8)

        red, green, blue, opacity = masks
        flags = pygame.SRCALPHA if opacity else 0
        made = pygame.Surface((width, height), flags, bits, (red, green, blue, opacity))
        self.paint(made, picture)
        return made

    def digest(self, live: "pygame.Surface") -> int:
        surface = _with_own_pixels(live)
        pixels: Any = surface.get_buffer() if all(surface.get_size()) else b""
        settings = live.get_alpha(), live.get_colorkey(), _palette_of(live)
        return xxh3_64_intdigest(pixels) ^ hash(settings)

    def can_take(self, live: "pygame.Surface", picture: Picture) -> bool:
        return _layout_of(live) == picture.format[:_LAYOUT_LENGTH]

    def paint(self, live: "pygame.Surface", picture: Picture) -> None:
        alpha, colour_key, *palette = picture.format[_LAYOUT_LENGTH:]
        if live.get_parent() is None:
            _write_pixels(live, picture.pixels)
        elif picture.pixels:
            _write_subsurface_pixels(live, picture.pixels)

        if palette:
            live.set_palette([tuple(colour.to_bytes(3)) for colour in palette])
        live.set_alpha(None if alpha == _NOT_SET else alpha)
        live.set_colorkey(None if colour_key == _NOT_SET else tuple(colour_key.to_bytes(4)))


class MaskAdapter(PaintableAdapter["pygame.Mask"]):
    """For a `Mask`. Its picture's format is its width and height.

    Each pixel is stored as a byte, since the words in which a mask keeps them vary by platform.
    """

    def picture(self, live: "pygame.Mask") -> Picture:
        drawn = live.to_surface(setcolor=(1, 1, 1, 1), unsetcolor=(0, 0, 0, 0))
        one_channel = _rows_of(drawn)[:, ::4]  # the surface has four bytes a pixel
        return Picture(live.get_size(), one_channel.tobytes())

    def from_picture(self, picture: Picture) -> "pygame.Mask":
        """Return a new mask, in which a bit is set for each of the picture's bytes that is not 0.

        The bytes become the pixels of an 8-bit surface, whose colour key is 0. `from_surface` then
        sets a bit for each pixel that differs from the colour key.
        """
        import pygame

        width, height = picture.format
        _check_size(picture, width, height, bytes_per_pixel=1)

        drawn = pygame.Surface((width, height), 0, 8)
        _write_pixels(drawn, picture.pixels)
        drawn.set_colorkey(0)
        return pygame.mask.from_surface(drawn)

    def digest(self, live: "pygame.Mask") -> int:
        buffer: Any = live  # a mask is a buffer, though its type hints do not say so
        return xxh3_64_intdigest(memoryview(buffer)) if all(live.get_size()) else 0

    def can_take(self, live: "pygame.Mask", picture: Picture) -> bool:
        return live.get_size() == picture.format

    def paint(self, live: "pygame.Mask", picture: Picture) -> None:
        painted = self.from_picture(picture)
        live.clear()
        live.draw(painted, (0, 0))


def _layout_of(surface: "pygame.Surface") -> tuple[int, ...]:
    """Return a surface's width, height, bits a pixel and four channel masks."""
    # A channel mask comes with a sign in some versions of pygame.
    masks = [mask & 0xFFFFFFFF for mask in surface.get_masks()]
    return *surface.get_size(), surface.get_bitsize(), *masks


def _palette_of(surface: "pygame.Surface") -> tuple[tuple[int, ...], ...]:
    """Return the colours of a surface's palette as tuples, or none if it has no palette."""
    if surface.get_bitsize() != _PALETTE_BITS:
        return ()
    return tuple(map(tuple, surface.get_palette()))


def _colour_number(channels: tuple[int, ...]) -> int:
    """Return a colour as one number, with a byte for each channel and red the highest."""
    return int.from_bytes(bytes(channels))


def _with_own_pixels(surface: "pygame.Surface") -> "pygame.Surface":
    """Return the surface, or a copy if it is a subsurface, whose rows lie among its parent's."""
    return surface if surface.get_parent() is None else surface.copy()


def _rows_of(surface: "pygame.Surface") -> "np.ndarray[tuple[int, ...], np.dtype[np.uint8]]":
    """Return a view of the bytes of a surface's rows, without the padding at the end of each."""
    width, height = surface.get_size()
    row_size = width * surface.get_bytesize()
    if width == 0 or height == 0:  # then it has no buffer
        return np.zeros((height, row_size), np.uint8)
    padded_rows = np.asarray(surface.get_buffer()).reshape(height, -1)
    return padded_rows[:, :row_size]


def _write_pixels(surface: "pygame.Surface", pixels: bytes) -> None:
    """Write the pixels of a surface that is not a subsurface."""
    rows = _rows_of(surface)
    rows[...] = np.frombuffer(pixels, np.uint8).reshape(rows.shape)


def _write_subsurface_pixels(subsurface: "pygame.Surface", pixels: bytes) -> None:
    """Write a subsurface's pixels into its region of the surface that owns them."""
    x, y = subsurface.get_abs_offset()
    width, height = subsurface.get_size()
    pixel_size = subsurface.get_bytesize()

    owner_rows = _rows_of(subsurface.get_abs_parent())
    region = owner_rows[y : y + height, x * pixel_size : (x + width) * pixel_size]
    region[...] = np.frombuffer(pixels, np.uint8).reshape(region.shape)


def _check_size(picture: Picture, width: int, height: int, bytes_per_pixel: int) -> None:
    """Raise ValueError unless the picture has exactly the pixels that this size needs."""
    if min(width, height) < 0 or width * height * bytes_per_pixel != len(picture.pixels):
        raise ValueError("its pixels do not fit its size")


def _describe_font(font: object) -> object:
    """Return a font's content. Each version of pygame, and its `freetype`, has some of these."""
    attributes = [getattr(font, name, None) for name in _FONT_ATTRIBUTES]
    return [attribute() if callable(attribute) else attribute for attribute in attributes]


def named_assets() -> dict[str, object]:
    """Return the window's surface by name, if there is one.

    A restore must find it again, since what is drawn on a copy of it would never be seen.
    """
    display = sys.modules.get("pygame.display")
    window = display.get_surface() if display else None
    return {} if window is None else {"pygame.display": window}


ADAPTERS: dict[str, AnyAdapter] = {
    "pygame.Channel": AssetAdapter(),
    "pygame.Font": AssetAdapter(_describe_font),
    "pygame.Image": AssetAdapter(),
    "pygame.Mask": MaskAdapter(),
    "pygame.Sound": AssetAdapter(lambda sound: sound.get_raw()),
    "pygame.Surface": SurfaceAdapter(),
    "pygame.Texture": AssetAdapter(),
}

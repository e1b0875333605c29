"""The surface that a match is drawn on: its layout, its colours, and its few kinds of shape.

    +-------------------------+---------+
    |                         |  side   |
    |          FIELD          |  panel  |
    |                         |         |
    +-------------------------+---------+
    |            status bar             |
    +-----------------------------------+

All sizes here, and in `drawing` and `hud`, are pixels of the canvas unless they come from the
world. `to_pixels` converts those.
"""

from functools import cache
from math import ceil

import pygame
from pygame import Color, Rect, Surface, Vector2

from .arena import HEIGHT, PIXEL, WIDTH
from .world import Fighter, World

FIELD = Rect(0, 0, WIDTH // PIXEL, HEIGHT // PIXEL)
SIDE_PANEL_WIDTH = 290
STATUS_BAR_HEIGHT = 44
CANVAS_WIDTH = FIELD.width + SIDE_PANEL_WIDTH
CANVAS_SIZE = CANVAS_WIDTH, FIELD.height + STATUS_BAR_HEIGHT

PANEL_COLOUR = "#10131a"
FLOOR_COLOUR = "#1b202b"
GRID_COLOUR = "#222836"
WALL_COLOUR = "#3d475e"
TEXT_COLOUR = "#eef1f7"
FAINT_COLOUR = "#8f99ad"
FLASH_COLOUR = "#fff3c4"
FIRE_COLOUR = "#ffb347"
EMBER_COLOUR = "#ff5a1f"
SIDE_COLOURS = (
    "#4da3ff",  # blue
    "#ff5d5d",  # red
    "#58d68d",  # green
    "#f5cd47",  # gold
    "#c58bff",  # from here on, only a free-for-all has so many sides
    "#ff9248",
    "#4fe0d8",
    "#ff8fc7",
)
SUPPLY_COLOURS = {"health": "#6fdc7c", "shield": "#7fd8f5", "ammo": "#f2c85b"}
POWER_UP_COLOURS = {"quad": "#e26bff", "suit": "#3ff0c0"}
ITEM_COLOURS = SUPPLY_COLOURS | POWER_UP_COLOURS

NORMAL_FONT_SIZE = 22
_OVERSAMPLING = 4  # how many times too large a disc is drawn, before it is scaled down


def to_pixels(x: int, y: int) -> Vector2:
    """Convert a position or a speed from the world's units to the canvas's."""
    return Vector2(x, y) / PIXEL


def side_colour(side: int) -> str:
    return SIDE_COLOURS[side - 1]


class Canvas:
    """A pygame `surface` of `CANVAS_SIZE`, with methods to draw text, discs and bars on it."""

    def __init__(self) -> None:
        self.surface = Surface(CANVAS_SIZE)
        self._fonts: dict[int, pygame.font.Font] = {}  # by size

    def draw_text(
        self,
        text: str,
        position: Vector2 | tuple[float, float],
        colour: str,
        *,
        size: int = NORMAL_FONT_SIZE,
        anchor: str = "midleft",
    ) -> None:
        """Draw one line. `anchor` names the point of its `Rect` that goes at `position`."""
        image = self._font(size).render(text, True, colour)
        self.surface.blit(image, image.get_rect(**{anchor: position}))

    def text_width(self, text: str) -> int:
        """Return how wide `text` is at the normal size."""
        width, _height = self._font(NORMAL_FONT_SIZE).size(text)
        return width

    def draw_disc(self, centre: Vector2, radius: int, colour: str, opacity: float = 1) -> None:
        sprite = _make_smooth_disc(radius, colour)
        sprite.set_alpha(int(255 * opacity))
        self.surface.blit(sprite, centre - Vector2(radius))

    def draw_resource_bar(self, world: World, fighter: Fighter, item: str, box: Rect) -> None:
        """Draw a fighter's "health", "shield" or "ammo" as a bar, unless the rules lack it."""
        resource = world.features.supply_resources[item]
        if resource is None:
            return
        level = world.roster.level(fighter.actor, resource)
        maximum = world.roster.maximum(fighter.actor, resource)
        full_level = max(maximum, level, 1)  # a level may be above its maximum, and both may be 0
        filled_width = ceil(box.width * level / full_level)  # so the last point still shows

        self.surface.fill("black", box.inflate(2, 2))
        self.surface.fill(WALL_COLOUR, box)
        self.surface.fill(SUPPLY_COLOURS[item], (box.left, box.top, filled_width, box.height))

    def _font(self, size: int) -> pygame.font.Font:
        if size not in self._fonts:
            self._fonts[size] = pygame.font.Font(None, size)
        return self._fonts[size]


@cache
def _make_smooth_disc(radius: int, colour: str) -> Surface:
    """Return a sprite of a disc, which is drawn large and scaled down to give it a soft edge."""
    large_radius = _OVERSAMPLING * radius
    large = Surface((2 * large_radius, 2 * large_radius), pygame.SRCALPHA)
    # The clear pixels have the disc's colour too, or scaling would blend a dark rim into its edge.
    clear = Color(colour)
    clear.a = 0
    large.fill(clear)
    pygame.draw.circle(large, colour, large.get_rect().center, large_radius)
    return pygame.transform.smoothscale(large, (2 * radius, 2 * radius))

"""The pygame front end, which shows a match and gives it the controls at the pace of real time.

The match is drawn on a canvas of a fixed size. The window scales that canvas to fit, with borders
if their shapes differ, and undoes the scaling to find what the mouse points at.
"""

import os
from collections.abc import Iterator

import pygame

from tiptap_actors.net import FrameReport
from tiptap_actors.rollback import Report

from . import StartError
from .actions import Controls
from .arena import PIXEL, Point
from .canvas import CANVAS_SIZE, CANVAS_WIDTH, PANEL_COLOUR
from .drawing import Renderer
from .front_ends import Pacer
from .hud import draw_chat
from .keyboard import Keyboard
from .matches import Match

# The pixels of the desktop to leave for the window's border, its title bar and a task bar.
DESKTOP_MARGIN_X = 24
DESKTOP_MARGIN_Y = 96


class Window:
    """A `FrontEnd` for people. The constructor raises StartError if there is no display."""

    def __init__(self, speed: float = 1) -> None:
        try:
            window_size = _open_display()
        except pygame.error as error:
            pygame.quit()
            raise StartError(f"cannot open a window: {error}; try --headless") from None
        pygame.font.init()
        self._renderer = Renderer()
        self._pacer = Pacer(speed)
        self._keyboard = Keyboard()
        self._canvas_area = pygame.Rect((0, 0), window_size)  # where the canvas is in the window

    def controls(self, match: Match) -> Iterator[list[Controls]]:
        """Yield the players' controls as each frame falls due, until the end or until they quit."""
        while not match.finished and not self._keyboard.wants_to_quit:
            frames_due = self._refresh(match)
            for _ in range(frames_due):
                if match.finished:
                    return
                yield self._keyboard.controls(match.local_players, self._mouse_aim(match))

    def handle_report(self, report: Report) -> None:
        """Pass a frame's events to the renderer, and forget the taps that the frame used."""
        self._renderer.handle_report(report)
        # An online frame may leave its input untaken, and a tap must then be offered again.
        input_taken = report.input_taken if isinstance(report, FrameReport) else report.stepped
        if input_taken:
            self._keyboard.forget_taps()

    def show_result(self, match: Match) -> None:
        """Leave the result on the screen until the player quits."""
        while not self._keyboard.wants_to_quit:
            self._refresh(match)

    def close(self) -> None:
        pygame.quit()

    def _refresh(self, match: Match) -> int:
        """Draw the match, wait for a frame, read the input, and return how many frames are due."""
        self._renderer.draw(match)
        if match.chat:
            draw_chat(self._renderer.canvas, match.chat, self._keyboard.typed_line)
        self._show_canvas()

        frames_due = self._pacer.wait()
        for event in pygame.event.get():
            self._keyboard.handle_event(event, match.chat)
        return frames_due

    def _show_canvas(self) -> None:
        """Scale the canvas to the window's present size, and put it on the screen."""
        screen = pygame.display.get_surface()
        assert screen is not None
        drawn = self._renderer.canvas.surface
        self._canvas_area = drawn.get_rect().fit(screen.get_rect())
        scaled = pygame.transform.smoothscale(drawn, self._canvas_area.size)

        screen.fill(PANEL_COLOUR)
        screen.blit(scaled, self._canvas_area)
        pygame.display.flip()

    def _mouse_aim(self, match: Match) -> Point | None:
        """Return the vector from the first local fighter to the mouse, if there are both."""
        if not self._keyboard.mouse_position or not match.local_seats:
            return None
        mouse_x, mouse_y = self._keyboard.mouse_position
        area = self._canvas_area
        shown_width = max(area.width, 1)  # a window can be squeezed to nothing

        # The canvas keeps its shape, so the ratio of the widths serves for both axes.
        world_x = (mouse_x - area.left) * PIXEL * CANVAS_WIDTH // shown_width
        world_y = (mouse_y - area.top) * PIXEL * CANVAS_WIDTH // shown_width
        fighter = match.world.fighters[match.local_seats[0]]
        return world_x - fighter.x, world_y - fighter.y


def _open_display() -> tuple[int, int]:
    """Open a window of the canvas's size, or smaller to fit the desktop, and return its size.

    Raises pygame.error if there is no display.
    """
    pygame.display.init()
    # With no display, SDL quietly picks a driver that shows nothing.
    is_invisible = pygame.display.get_driver() in ("offscreen", "dummy")
    if is_invisible and not os.environ.get("SDL_VIDEODRIVER"):
        raise pygame.error("there is no display")
    pygame.display.set_caption("arena2d")

    desktop = pygame.Rect((0, 0), pygame.display.get_desktop_sizes()[0])
    free_area = desktop.inflate(-DESKTOP_MARGIN_X, -DESKTOP_MARGIN_Y)
    largest_size = pygame.Rect((0, 0), CANVAS_SIZE).fit(free_area).size
    size = min(CANVAS_SIZE, largest_size)
    # pygame.SCALED would scale for us, but its window cannot be smaller than what is drawn.
    pygame.display.set_mode(size, pygame.RESIZABLE)
    return size

"""The window shows a match through pygame, and gives it the controls at the pace of real time."""

import os
from collections.abc import Iterator

import pygame

from tiptap_actors.net import FrameReport
from tiptap_actors.rollback import Report

from . import Mistake
from .actions import Controls
from .arena import PIXEL
from .drawing import PANEL, SIZE, View
from .keyboard import Keyboard
from .matches import Match, Pacer

DESKTOP_MARGIN = -24, -96  # room for a frame, a title bar and a task bar


class Window:
    def __init__(self, speed: float = 1) -> None:
        try:
            pygame.display.init()
            # With no display, SDL quietly picks a driver that shows nothing.
            invisible = pygame.display.get_driver() in ("offscreen", "dummy")
            if invisible and not os.environ.get("SDL_VIDEODRIVER"):
                raise pygame.error("there is no display")
            pygame.display.set_caption("arena2d")
            room = pygame.Rect((0, 0), pygame.display.get_desktop_sizes()[0]).inflate(
                DESKTOP_MARGIN
            )
            # Not pygame.SCALED, under which a window cannot be smaller than what is drawn.
            size = min(SIZE, pygame.Rect((0, 0), SIZE).fit(room).size)
            pygame.display.set_mode(size, pygame.RESIZABLE)
        except pygame.error as error:
            pygame.quit()
            raise Mistake(f"cannot open a window: {error}; try --headless") from None
        pygame.font.init()
        self._view, self._pacer = View(pygame.Surface(SIZE)), Pacer(speed)
        self._picture = pygame.Rect((0, 0), size)  # where the view is in the window
        self._keyboard = Keyboard()

    def controls(self, match: Match) -> Iterator[list[Controls]]:
        """The players', for each frame as it falls due, until the match ends or they quit."""
        while not match.finished and not self._keyboard.quit:
            for _ in range(self._show(match)):
                if not match.finished:
                    yield self._keyboard.controls(match.people, self._towards_mouse(match))

    def note(self, report: Report) -> None:
        self._view.note(report)
        if report.input_taken if isinstance(report, FrameReport) else report.stepped:
            self._keyboard.forget_taps()

    def linger(self, match: Match) -> None:
        """Leave the result on the screen until the player has read it."""
        while not self._keyboard.quit:
            self._show(match)

    def close(self) -> None:
        pygame.quit()

    def _show(self, match: Match) -> int:
        """Draw, wait, and read the input. Returns how many frames are due."""
        self._view.draw(match)
        if match.chat:
            self._view.draw_chat(match.chat, self._keyboard.typed)
        screen, drawn = pygame.display.get_surface(), self._view.screen
        assert screen is not None
        self._picture = drawn.get_rect().fit(screen.get_rect())
        screen.fill(PANEL)
        screen.blit(pygame.transform.smoothscale(drawn, self._picture.size), self._picture)
        pygame.display.flip()
        due = self._pacer.wait()
        for event in pygame.event.get():
            self._keyboard.take(event, match.chat)
        return due

    def _towards_mouse(self, match: Match) -> tuple[int, int] | None:
        if not self._keyboard.mouse or not match.seats:
            return None
        me = match.world.fighters[match.seats[0]]
        (x, y), (left, top, width, _) = self._keyboard.mouse, self._picture
        x, y = (pixels * PIXEL * SIZE[0] // max(width, 1) for pixels in (x - left, y - top))
        return x - me.x, y - me.y

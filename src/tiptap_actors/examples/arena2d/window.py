"""The pygame window: keys and mouse in, frames out."""

import os
import warnings

import pygame

from . import Mistake
from .actions import Controls
from .arena import PIXEL
from .drawing import SIZE, View
from .matches import Match, Pacer

# Scancodes name a key's place, so WASD is the same shape on every layout.
MOVE = pygame.KSCAN_A, pygame.KSCAN_D, pygame.KSCAN_W, pygame.KSCAN_S
AIM = pygame.KSCAN_LEFT, pygame.KSCAN_RIGHT, pygame.KSCAN_UP, pygame.KSCAN_DOWN
# Mouse buttons are negated, to share a set with the keys.
BULLET = {pygame.KSCAN_SPACE, -pygame.BUTTON_LEFT, *AIM}
ROCKET = {pygame.KSCAN_E, -pygame.BUTTON_RIGHT}


class Window:
    def __init__(self, speed: float = 1) -> None:
        try:
            pygame.display.init()
            # With no display, SDL quietly picks a driver that shows nothing.
            invisible = pygame.display.get_driver() in ("offscreen", "dummy")
            if invisible and not os.environ.get("SDL_VIDEODRIVER"):
                raise pygame.error("there is no display")
            pygame.display.set_caption("arena2d")
            with warnings.catch_warnings(action="ignore"):  # scaling works without a GPU too
                screen = pygame.display.set_mode(SIZE, pygame.SCALED | pygame.RESIZABLE)
        except pygame.error as error:
            pygame.quit()
            raise Mistake(f"cannot open a window: {error}; try --headless") from None
        pygame.font.init()
        self._view, self._pacer = View(screen), Pacer(speed)
        self._held: set[int] = set()
        self._tapped: set[int] = set()  # since the last tick; a quick tap is never seen held
        self._mouse: tuple[int, int] | None = None  # None while the keyboard aims
        self._dismissed = False

    def wait(self, notice: str) -> None:
        """Show a notice for one frame, before there is a match."""
        self._view.draw_notice(notice)
        self._show()
        if self._dismissed:
            raise SystemExit

    def play(self, match: Match) -> None:
        while not match.finished and not self._dismissed:
            self._view.draw(match)
            for _ in range(self._show()):
                if not match.finished:
                    report = match.frame(self._controls(match))
                    self._view.note(report)
                    if report.stepped:
                        self._tapped.clear()

    def linger(self, match: Match) -> None:
        """Leave the result on the screen until the player has read it."""
        while not self._dismissed:
            self._view.draw(match)
            self._show()

    def close(self) -> None:
        pygame.quit()

    def _show(self) -> int:
        """Show what was drawn, wait, and read the input. Returns how many frames are due."""
        pygame.display.flip()
        due = self._pacer.wait()
        for event in pygame.event.get():
            if event.type in (pygame.KEYDOWN, pygame.MOUSEBUTTONDOWN):
                self._held.add(_button(event))
                self._tapped.add(_button(event))
            elif event.type in (pygame.KEYUP, pygame.MOUSEBUTTONUP):
                self._held.discard(_button(event))
            if event.type in (pygame.MOUSEMOTION, pygame.MOUSEBUTTONDOWN):
                self._mouse = event.pos
            escape = event.type == pygame.KEYDOWN and event.key == pygame.K_ESCAPE
            self._dismissed |= escape or event.type == pygame.QUIT
        return due

    def _controls(self, match: Match) -> Controls:
        down = self._held | self._tapped
        aim = _direction(down, *AIM)
        if any(aim):
            self._mouse = None
        elif self._mouse and match.seat is not None:
            me = match.world.fighters[match.seat]
            aim = self._mouse[0] * PIXEL - me.x, self._mouse[1] * PIXEL - me.y
        return Controls(*_direction(down, *MOVE), *aim, bool(down & BULLET), bool(down & ROCKET))


def _button(event: pygame.event.Event) -> int:
    return int(event.scancode if event.type in (pygame.KEYDOWN, pygame.KEYUP) else -event.button)


def _direction(down: set[int], left: int, right: int, up: int, below: int) -> tuple[int, int]:
    return (right in down) - (left in down), (below in down) - (up in down)

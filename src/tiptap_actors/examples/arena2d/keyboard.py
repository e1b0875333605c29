"""This module turns pygame's events into controls for one or two people, and into lines of chat."""

from typing import NamedTuple

import pygame

from .actions import Controls
from .chat import MAX_LETTERS, Chat

# Scancodes name a key's place, so WASD is the same shape on every layout.
WASD = pygame.KSCAN_A, pygame.KSCAN_D, pygame.KSCAN_W, pygame.KSCAN_S
ARROWS = pygame.KSCAN_LEFT, pygame.KSCAN_RIGHT, pygame.KSCAN_UP, pygame.KSCAN_DOWN
ENTER = pygame.K_RETURN, pygame.K_KP_ENTER


class Keys(NamedTuple):
    """One person's. Mouse buttons are negated, to share a set with the keys."""

    move: tuple[int, int, int, int]
    aim: tuple[int, int, int, int]
    bullet: set[int]
    rocket: set[int]


_BULLET, _ROCKET = {pygame.KSCAN_SPACE, -pygame.BUTTON_LEFT}, {pygame.KSCAN_E, -pygame.BUTTON_RIGHT}
ALONE = Keys(WASD, ARROWS, _BULLET | set(ARROWS), _ROCKET)
# Two people leave no keys for aiming, so each aims the way they move, or the first with the mouse.
PAIR = (
    Keys(WASD, WASD, _BULLET, _ROCKET),
    Keys(ARROWS, ARROWS, {pygame.KSCAN_PERIOD}, {pygame.KSCAN_COMMA}),
)


class Keyboard:
    def __init__(self) -> None:
        self.quit = False
        self.mouse: tuple[int, int] | None = None  # None while the keys aim
        self.typed: str | None = None  # None unless a line of chat is being typed
        self._held: set[int] = set()
        self._tapped: set[int] = set()  # since the last input; a quick tap is never seen held
        self._stop_typing()

    def take(self, event: pygame.event.Event, chat: Chat | None) -> None:
        key = event.key if event.type == pygame.KEYDOWN else None
        if event.type == pygame.QUIT:
            self.quit = True
        elif self.typed is not None and chat:
            self._type(event, self.typed, chat)
        elif key in ENTER and chat and chat.can_speak:
            self._start_typing()
        elif key == pygame.K_ESCAPE:
            self.quit = True
        elif event.type in (pygame.KEYDOWN, pygame.MOUSEBUTTONDOWN):
            self._held.add(_button(event))
            self._tapped.add(_button(event))
        elif event.type in (pygame.KEYUP, pygame.MOUSEBUTTONUP):
            self._held.discard(_button(event))
        if event.type in (pygame.MOUSEMOTION, pygame.MOUSEBUTTONDOWN):
            self.mouse = event.pos

    def controls(self, people: int, towards_mouse: tuple[int, int] | None) -> list[Controls]:
        """`towards_mouse` is the first person's aim, unless they are alone and aim with keys."""
        down = self._held | self._tapped
        everyone = [_controls(keys, down) for keys in ([ALONE] if people == 1 else PAIR)]
        if people == 1 and (everyone[0].aim_x or everyone[0].aim_y):
            self.mouse = None
        elif towards_mouse:
            everyone[0] = everyone[0]._replace(aim_x=towards_mouse[0], aim_y=towards_mouse[1])
        return everyone

    def forget_taps(self) -> None:
        self._tapped.clear()

    def _type(self, event: pygame.event.Event, typed: str, chat: Chat) -> None:
        key = event.key if event.type == pygame.KEYDOWN else None
        if event.type == pygame.TEXTINPUT:
            self.typed = (typed + "".join(filter(str.isprintable, event.text)))[:MAX_LETTERS]
        elif key == pygame.K_BACKSPACE:
            self.typed = typed[:-1]
        elif key == pygame.K_ESCAPE:
            self._stop_typing()
        elif key in ENTER:
            self._stop_typing()
            chat.enter(typed)

    def _start_typing(self) -> None:
        self.typed = ""
        self._held.clear()  # their release will not be seen
        pygame.key.start_text_input()

    def _stop_typing(self) -> None:
        self.typed = None
        pygame.key.stop_text_input()  # or an input method takes a held key for typing


def _controls(keys: Keys, down: set[int]) -> Controls:
    move, aim = _direction(down, *keys.move), _direction(down, *keys.aim)
    return Controls(*move, *aim, bool(down & keys.bullet), bool(down & keys.rocket))


def _button(event: pygame.event.Event) -> int:
    return int(event.scancode if event.type in (pygame.KEYDOWN, pygame.KEYUP) else -event.button)


def _direction(down: set[int], left: int, right: int, up: int, below: int) -> tuple[int, int]:
    return (right in down) - (left in down), (below in down) - (up in down)

"""Turns pygame's events into controls for one or two people, and into lines of chat.

A *button* is a key or a mouse button, as one integer. A key is its scancode, which names its place,
so WASD has the same shape on every layout. A mouse button is its number negated, so that both kinds
can share a set.
"""

from typing import NamedTuple

import pygame

from .actions import Controls
from .arena import Point
from .chat import MAX_LETTERS, Chat


class DirectionKeys(NamedTuple):
    """Four buttons that together give a direction."""

    left: int
    right: int
    up: int
    down: int


class Bindings(NamedTuple):
    """One person's buttons. Any button in a weapon's set fires that weapon."""

    move: DirectionKeys
    aim: DirectionKeys
    bullet: set[int]
    rocket: set[int]


WASD = DirectionKeys(pygame.KSCAN_A, pygame.KSCAN_D, pygame.KSCAN_W, pygame.KSCAN_S)
ARROWS = DirectionKeys(pygame.KSCAN_LEFT, pygame.KSCAN_RIGHT, pygame.KSCAN_UP, pygame.KSCAN_DOWN)
BULLET_BUTTONS = {pygame.KSCAN_SPACE, -pygame.BUTTON_LEFT}
ROCKET_BUTTONS = {pygame.KSCAN_E, -pygame.BUTTON_RIGHT}
ENTER_KEYS = pygame.K_RETURN, pygame.K_KP_ENTER  # these are key codes, and not buttons

# For a person who plays alone, the arrow keys both aim and shoot.
SOLO_BINDINGS = Bindings(
    move=WASD, aim=ARROWS, bullet=BULLET_BUTTONS | set(ARROWS), rocket=ROCKET_BUTTONS
)
# Two people leave no keys for aiming, so each aims the way they move, or the first with the mouse.
PAIR_BINDINGS = (
    Bindings(move=WASD, aim=WASD, bullet=BULLET_BUTTONS, rocket=ROCKET_BUTTONS),
    Bindings(move=ARROWS, aim=ARROWS, bullet={pygame.KSCAN_PERIOD}, rocket={pygame.KSCAN_COMMA}),
)


class Keyboard:
    """The state of the keyboard and the mouse, which either steer or type a line of chat."""

    def __init__(self) -> None:
        self.wants_to_quit = False
        self.mouse_position: Point | None = None  # in the window's pixels; None while the keys aim
        self.typed_line: str | None = None  # None unless a line of chat is being typed
        self._held: set[int] = set()
        # The buttons pressed since the match last took an input. A quick tap is never seen held.
        self._tapped: set[int] = set()
        self._stop_typing()

    def handle_event(self, event: pygame.event.Event, chat: Chat | None) -> None:
        """Take in one of pygame's events. `chat` is None in a match that has none."""
        key = _pressed_key(event)
        if event.type == pygame.QUIT:
            self.wants_to_quit = True
        elif self.typed_line is not None and chat:
            self._edit_line(event, self.typed_line, chat)
        elif key in ENTER_KEYS and chat and chat.can_speak:
            self._start_typing()
        elif key == pygame.K_ESCAPE:
            self.wants_to_quit = True
        elif event.type in (pygame.KEYDOWN, pygame.MOUSEBUTTONDOWN):
            self._held.add(_button_of(event))
            self._tapped.add(_button_of(event))
        elif event.type in (pygame.KEYUP, pygame.MOUSEBUTTONUP):
            self._held.discard(_button_of(event))

        if event.type in (pygame.MOUSEMOTION, pygame.MOUSEBUTTONDOWN):
            self.mouse_position = event.pos

    def controls(self, local_players: int, mouse_aim: Point | None) -> list[Controls]:
        """Return the controls of each person at this keyboard.

        `mouse_aim` is the first person's aim, unless that person is alone and aims with the keys.
        Aiming with the keys puts the mouse aside until it is next moved or clicked.
        """
        pressed = self._held | self._tapped
        is_alone = local_players == 1
        all_bindings = [SOLO_BINDINGS] if is_alone else PAIR_BINDINGS
        first, *others = [_read_controls(bindings, pressed) for bindings in all_bindings]

        if is_alone and (first.aim_x or first.aim_y):
            self.mouse_position = None
        elif mouse_aim:
            aim_x, aim_y = mouse_aim
            first = first._replace(aim_x=aim_x, aim_y=aim_y)
        return [first, *others]

    def forget_taps(self) -> None:
        """Stop reporting the buttons that were tapped, once the match has taken them as input."""
        self._tapped.clear()

    def _edit_line(self, event: pygame.event.Event, line: str, chat: Chat) -> None:
        """Apply an event to the line that is being typed. Enter sends it, and Esc drops it."""
        key = _pressed_key(event)
        if event.type == pygame.TEXTINPUT:
            letters = "".join(letter for letter in event.text if letter.isprintable())
            self.typed_line = (line + letters)[:MAX_LETTERS]
        elif key == pygame.K_BACKSPACE:
            self.typed_line = line[:-1]
        elif key == pygame.K_ESCAPE:
            self._stop_typing()
        elif key in ENTER_KEYS:
            self._stop_typing()
            chat.enter(line)

    def _start_typing(self) -> None:
        self.typed_line = ""
        self._held.clear()  # their release will not be seen
        pygame.key.start_text_input()

    def _stop_typing(self) -> None:
        self.typed_line = None
        pygame.key.stop_text_input()  # or an input method takes a held key for typing


def _pressed_key(event: pygame.event.Event) -> int | None:
    """Return the key code of a key press, or None for any other event."""
    return int(event.key) if event.type == pygame.KEYDOWN else None


def _button_of(event: pygame.event.Event) -> int:
    """Return the button that an event of the keyboard or the mouse is about."""
    if event.type in (pygame.KEYDOWN, pygame.KEYUP):
        return int(event.scancode)
    return -int(event.button)


def _read_controls(bindings: Bindings, pressed: set[int]) -> Controls:
    """Return one person's controls, given the buttons that are pressed."""
    move = _read_direction(bindings.move, pressed)
    aim = _read_direction(bindings.aim, pressed)
    bullet = bool(pressed & bindings.bullet)
    rocket = bool(pressed & bindings.rocket)
    return Controls(*move, *aim, bullet, rocket)


def _read_direction(keys: DirectionKeys, pressed: set[int]) -> Point:
    return _read_axis(keys.left, keys.right, pressed), _read_axis(keys.up, keys.down, pressed)


def _read_axis(negative_button: int, positive_button: int, pressed: set[int]) -> int:
    """Return -1, 0 or 1. Opposite buttons cancel each other."""
    value = 0
    if negative_button in pressed:
        value -= 1
    if positive_button in pressed:
        value += 1
    return value

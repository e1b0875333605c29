"""The head-up display: the text and the bars that are drawn around the field and over it.

The side panel has the clock, the scoreboard and the kill feed. The status bar has the local
players' resources and a reminder of the keys. Banners, news and chat are drawn over the field.
"""

from collections.abc import Sequence
from math import ceil

import pygame
from pygame import Rect, Surface

from .actions import Killed
from .canvas import (
    CANVAS_WIDTH,
    FAINT_COLOUR,
    FIELD,
    FIRE_COLOUR,
    GRID_COLOUR,
    PANEL_COLOUR,
    POWER_UP_COLOURS,
    STATUS_BAR_HEIGHT,
    SUPPLY_COLOURS,
    TEXT_COLOUR,
    Canvas,
    side_colour,
)
from .chat import Chat
from .matches import Match
from .scores import describe_result, side_name, standings
from .settings import NAMES, TICKS_PER_SECOND
from .world import Fighter, World

MARGIN = 16

# The side panel. Each y is that of the middle of a line of text.
PANEL_LEFT = FIELD.right + MARGIN
PANEL_RIGHT = CANVAS_WIDTH - MARGIN
PANEL_TEXT_WIDTH = PANEL_RIGHT - PANEL_LEFT
LINE_HEIGHT = 24
CLOCK_Y = 32
TEAM_KILLS_Y = 72
SCOREBOARD_Y = 108
KILL_FEED_Y = 348
# How far from PANEL_RIGHT the scoreboard's columns end: kills, assists, deaths, dealt and lives.
SCORE_COLUMN_INSETS = 192, 138, 86, 42, 0

STATUS_Y = FIELD.bottom + STATUS_BAR_HEIGHT // 2
BOTTOM_WALL_Y = FIELD.bottom - 15  # text here is over the wall, where it hides nothing
CHAT_LINE_HEIGHT = 22

# The reminder of the keys, by how many fighters are controlled from this machine.
KEY_HELP = {
    0: "Watching    Esc: quit",
    1: "WASD: move    Mouse or arrows: shoot    Right click or E: rocket    Esc: quit",
    2: "WASD, Space, E  |  arrows, period, comma:  move, shoot, rocket",
}


def draw_hud(canvas: Canvas, match: Match, kill_feed: Sequence[Killed]) -> None:
    """Draw the whole display of a match that has started, except for the chat."""
    world = match.world
    local_fighters = [world.fighters[seat] for seat in match.local_seats]

    _draw_clock(canvas, world)
    if world.settings.teams:
        _draw_team_kills(canvas, world)
    _draw_scoreboard(canvas, world, match.local_seats)
    _draw_kill_feed(canvas, world, kill_feed)
    _draw_status_bar(canvas, world, local_fighters)
    canvas.draw_text("      ".join(match.news), (32, BOTTOM_WALL_Y), TEXT_COLOUR)

    banner = _choose_banner(match, local_fighters)
    if banner:
        draw_banner(canvas, *banner)


# The side panel.


def _draw_clock(canvas: Canvas, world: World) -> None:
    """Draw the time that is left."""
    ticks_left = world.settings.ticks - world.tick
    minutes, seconds = divmod(ceil(ticks_left / TICKS_PER_SECOND), 60)
    canvas.draw_text(f"{minutes}:{seconds:02}", (PANEL_LEFT, CLOCK_Y), TEXT_COLOUR, size=44)


def _draw_team_kills(canvas: Canvas, world: World) -> None:
    """Draw each team's name and kills, spread across one line."""
    teams = world.settings.teams
    size = 30 if teams == 2 else 18
    for side, kills in world.kills_by_side().items():
        x = PANEL_LEFT + (side - 1) * (PANEL_TEXT_WIDTH + 12) // teams
        text = f"{side_name(world, side)} {kills}"
        canvas.draw_text(text, (x, TEAM_KILLS_Y), side_colour(side), size=size)


def _draw_scoreboard(canvas: Canvas, world: World, local_seats: Sequence[int]) -> None:
    """Draw the standings, with local fighters highlighted and those that are out in grey."""
    assists_heading = "assists" if world.features.has_assists else None
    lives_heading = "lives" if world.features.lives else None
    headings = "kills", assists_heading, "deaths", "dealt", lives_heading
    _draw_score_cells(canvas, headings, SCOREBOARD_Y, FAINT_COLOUR, size=18)

    for line, score in enumerate(standings(world), start=1):
        y = SCOREBOARD_Y + LINE_HEIGHT * line
        fighter = world.fighters[NAMES.index(score.name)]
        if fighter.row in local_seats:
            highlight = Rect(PANEL_LEFT - 6, y - 12, PANEL_TEXT_WIDTH + 12, 22)
            pygame.draw.rect(canvas.surface, GRID_COLOUR, highlight, border_radius=4)

        colour = FAINT_COLOUR if world.is_out(fighter) else side_colour(fighter.side)
        canvas.draw_text(score.name, (PANEL_LEFT, y), colour)
        numbers = score.kills, score.assists, score.deaths, score.dealt, score.lives
        _draw_score_cells(canvas, numbers, y, colour, size=22)


def _draw_score_cells(
    canvas: Canvas, cells: Sequence[str | int | None], y: int, colour: str, size: int
) -> None:
    """Draw a cell in each of the scoreboard's columns. None leaves its column empty."""
    for inset, cell in zip(SCORE_COLUMN_INSETS, cells, strict=True):
        if cell is not None:
            position = PANEL_RIGHT - inset, y
            canvas.draw_text(str(cell), position, colour, size=size, anchor="midright")


def _draw_kill_feed(canvas: Canvas, world: World, kill_feed: Sequence[Killed]) -> None:
    """Draw the killer, the weapon and the victim of each kill, with the latest at the top."""
    canvas.draw_text("latest kills", (PANEL_LEFT, KILL_FEED_Y), FAINT_COLOUR, size=18)
    for line, kill in enumerate(reversed(kill_feed), start=1):
        y = KILL_FEED_Y + LINE_HEIGHT * line
        _draw_fighter_name(canvas, world.fighters[kill.killer], PANEL_LEFT, y)
        _draw_fighter_name(canvas, world.fighters[kill.victim], PANEL_LEFT + 116, y)
        canvas.draw_text(kill.weapon, (PANEL_LEFT + 50, y), FAINT_COLOUR, size=20)
        if kill.out:
            canvas.draw_text("out", (PANEL_RIGHT, y), TEXT_COLOUR, size=20, anchor="midright")


def _draw_fighter_name(canvas: Canvas, fighter: Fighter, x: int, y: int) -> None:
    canvas.draw_text(NAMES[fighter.row], (x, y), side_colour(fighter.side))


# The status bar.


def _draw_status_bar(canvas: Canvas, world: World, local_fighters: list[Fighter]) -> None:
    """Draw each local fighter's resources and power-ups from the left, and the keys' reminder."""
    key_help = KEY_HELP[len(local_fighters)]
    canvas.draw_text(key_help, (PANEL_RIGHT, STATUS_Y), FAINT_COLOUR, size=19, anchor="midright")

    is_pair = len(local_fighters) > 1
    bar_width = 80 if is_pair else 170
    x = MARGIN
    for fighter in local_fighters:
        if is_pair:
            _draw_fighter_name(canvas, fighter, x, STATUS_Y)
            x += 40
        x = _draw_resources(canvas, world, fighter, x, bar_width)
        _draw_power_up_timers(canvas, world, fighter, x)
        x += 70


def _draw_resources(canvas: Canvas, world: World, fighter: Fighter, x: int, bar_width: int) -> int:
    """Draw a labelled bar for each resource, starting at `x`, and return the x after the last."""
    max_letters = bar_width // 13  # of a resource's name, so that its level fits too
    gap = bar_width // 8
    for item, resource in world.features.supply_resources.items():
        if resource:
            level = world.roster.level(fighter.actor, resource)
            label = f"{resource[:max_letters]} {level}"
            canvas.draw_text(label, (x, STATUS_Y - 7), SUPPLY_COLOURS[item], size=20)
            canvas.draw_resource_bar(world, fighter, item, Rect(x, STATUS_Y + 4, bar_width, 8))
            x += bar_width + gap
    return x


def _draw_power_up_timers(canvas: Canvas, world: World, fighter: Fighter, x: int) -> None:
    """Draw the seconds left of each of a fighter's power-ups. Each kind has a line of its own."""
    effects = world.roster.effects(fighter.actor)
    for line, (power_up, colour) in enumerate(POWER_UP_COLOURS.items()):
        if power_up in effects:
            seconds = world.roster.remaining(fighter.actor, power_up) / TICKS_PER_SECOND
            y = STATUS_Y - 7 + 16 * line
            canvas.draw_text(f"{power_up} {seconds:.1f}", (x, y), colour, size=20)


# Over the field.


def _choose_banner(match: Match, local_fighters: list[Fighter]) -> tuple[str, str] | None:
    """Return the title and the detail of the most important banner, or None if none is needed."""
    world = match.world
    if match.finished:
        if match.failure:
            failure_in_short, _, _ = match.failure.partition(":")  # the terminal has the rest
            return describe_result(world), failure_in_short
        return describe_result(world), "Press Esc to quit"
    if match.waiting_for:
        return "Waiting", match.waiting_for
    if local_fighters and all(world.is_out(fighter) for fighter in local_fighters):
        return "Out of lives", "Watch the rest, or press Esc to quit"

    for fighter in local_fighters:
        respawn_ticks = world.roster.countdown(fighter.actor)
        if respawn_ticks:
            subject = "You are" if len(local_fighters) == 1 else f"{NAMES[fighter.row]} is"
            return f"Back in {respawn_ticks / TICKS_PER_SECOND:.1f}", f"{subject} down"
    return None


def draw_banner(canvas: Canvas, title: str, detail: str) -> None:
    """Draw two lines in a box at the top of the field, where they hide little of the fight.

    The box widens to fit the detail. The title is not measured, so it must be only a few words.
    """
    width = max(canvas.text_width(detail) + 40, 260)
    box = Rect(0, 0, width, 70)
    box.midtop = FIELD.centerx, 8
    pygame.draw.rect(canvas.surface, PANEL_COLOUR, box, border_radius=8)
    canvas.draw_text(title, (box.centerx, box.top + 26), TEXT_COLOUR, size=44, anchor="center")
    canvas.draw_text(detail, (box.centerx, box.top + 54), FAINT_COLOUR, anchor="center")


def draw_chat(canvas: Canvas, chat: Chat, typed_line: str | None) -> None:
    """Draw the chat at the bottom left of the field, with the line that is being typed, if any."""
    is_typing = typed_line is not None
    lines = [(text, TEXT_COLOUR) for text in chat.lines(include_old=is_typing)]
    if typed_line:
        lines.append((f"> {typed_line}_", FIRE_COLOUR))
    elif is_typing:
        lines.append((f"> {chat.hint}", FAINT_COLOUR))
    elif chat.can_speak:
        position = PANEL_RIGHT, BOTTOM_WALL_Y
        canvas.draw_text("Enter: chat", position, FAINT_COLOUR, size=19, anchor="midright")

    y = FIELD.bottom - 48
    for text, colour in reversed(lines):
        dark_backing = Surface((canvas.text_width(text) + 12, CHAT_LINE_HEIGHT))
        dark_backing.set_alpha(170)
        canvas.surface.blit(dark_backing, (38, y - 12))
        canvas.draw_text(text, (44, y), colour)
        y -= CHAT_LINE_HEIGHT

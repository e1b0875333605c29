"""Draws a match. It only reads the world, so floats are safe here."""

from collections import deque
from collections.abc import Sequence
from functools import cache
from math import ceil

import pygame
from pygame import Color, Rect, Surface, Vector2

from tiptap_actors.rollback import Report

from .actions import Event, Exploded, Hurt, Killed, PickedUp
from .arena import HEIGHT, MAP, PADS, PIXEL, RADIUS, TILE, WIDTH
from .chat import Chat
from .matches import Match
from .scores import side_name, standings, verdict
from .settings import NAMES, TICKS_PER_SECOND
from .weapons import BLAST_RADIUS
from .world import Fighter, World

FIELD = Rect(0, 0, WIDTH // PIXEL, HEIGHT // PIXEL)
SIZE = FIELD.width + 290, FIELD.height + 44
LEFT, RIGHT = FIELD.right + 16, SIZE[0] - 16  # of the text in the side panel

PANEL, FLOOR, GRID, WALL = "#10131a", "#1b202b", "#222836", "#3d475e"
TEXT, FAINT, FIRE, EMBER = "#eef1f7", "#8f99ad", "#ffb347", "#ff5a1f"
SIDES = "#4da3ff", "#ff5d5d", "#58d68d", "#f5cd47", "#c58bff", "#ff9248", "#4fe0d8", "#ff8fc7"
ITEMS = {"health": "#6fdc7c", "shield": "#7fd8f5", "ammo": "#f2c85b"}
POWERS = {"quad": "#e26bff", "suit": "#3ff0c0"}
KEYS = (  # by how many play here
    "Watching    Esc: quit",
    "WASD: move    Mouse or arrows: shoot    Right click or E: rocket    Esc: quit",
    "WASD, Space, E  |  arrows, period, comma:  move, shoot, rocket",
)

EFFECT_TICKS = 24
FEED_LINES = 8

Place = Vector2 | tuple[float, float]


class View:
    def __init__(self, screen: Surface) -> None:
        self.screen = screen
        self._floor, self._walls = _layers()
        self._font = cache(lambda size: pygame.font.Font(None, size))
        self.effects: list[tuple[int, Event]] = []
        self.feed: deque[Killed] = deque(maxlen=FEED_LINES)

    def note(self, report: Report) -> None:
        """Effects show at once and may be taken back. The feed waits until a kill is certain."""
        for entry in report.cancelled:
            if entry in self.effects:
                self.effects.remove(entry)
        self.effects += report.new
        self.feed += (event for _, event in report.confirmed if isinstance(event, Killed))

    def draw(self, match: Match) -> None:
        world = match.world
        mine = [world.fighters[seat] for seat in match.seats]
        self.screen.blit(self._floor, (0, 0))
        if not match.started:
            self.screen.blit(self._walls, (0, 0))
            self._banner("arena2d", match.waiting_for or "")
            return
        self._pickups(world)
        self.effects = [entry for entry in self.effects if world.tick - entry[0] < EFFECT_TICKS]
        for tick, event in self.effects:
            self._effect(world, event, max(world.tick - tick, 0) / EFFECT_TICKS)
        self.screen.blit(self._walls, (0, 0))  # over the blasts, which they stop
        self._shots(world)
        for fighter in world.living():
            self._fighter(world, fighter, match.seats)
        self._scoreboard(world, match.seats)
        self._kill_feed(world)
        self._status(world, mine)
        self._text("      ".join(match.news), (32, FIELD.bottom - 15), 22, TEXT)  # on the wall
        if match.finished:
            self._banner(verdict(world), (match.failure or "Press Esc to quit").partition(":")[0])
        elif match.waiting_for:
            self._banner("Waiting", match.waiting_for)
        elif mine and all(map(world.is_out, mine)):
            self._banner("Out of lives", "Watch the rest, or press Esc to quit")
        elif down := [each for each in mine if world.roster.countdown(each.actor)]:
            seconds = world.roster.countdown(down[0].actor) / TICKS_PER_SECOND
            who = "You are" if len(mine) == 1 else f"{NAMES[down[0].row]} is"
            self._banner(f"Back in {seconds:.1f}", f"{who} down")

    def draw_chat(self, chat: Chat, typed: str | None) -> None:
        """Over the bottom left of the field. `typed` is the line that is being written, if any."""
        lines = [(line, TEXT) for line in chat.lines(old_too=typed is not None)]
        if typed is not None:
            lines.append((f"> {typed}_", FIRE) if typed else (f"> {chat.hint}", FAINT))
        elif chat.can_speak:
            self._text("Enter: chat", (RIGHT, FIELD.bottom - 15), 19, FAINT, "midright")
        for from_bottom, (line, colour) in enumerate(reversed(lines)):
            y = FIELD.bottom - 48 - 22 * from_bottom
            backing = Surface((self._font(22).size(line)[0] + 12, 22))
            backing.set_alpha(170)
            self.screen.blit(backing, (38, y - 12))
            self._text(line, (44, y), 22, colour)

    def _pickups(self, world: World) -> None:
        for pickup, (item, x, y) in zip(world.pickups, world.balance.pickups, strict=True):
            box, there = Rect(_at(x, y) - (10, 10), (20, 20)), pickup.back_at <= world.tick
            if item in POWERS:
                self._disc(_at(x, y), 17 + abs(world.tick // 6 % 8 - 4), POWERS[item], there / 5)
                self._disc(_at(x, y), 15, POWERS[item] if there else GRID)
                self._text(item, box.center, 16, FLOOR, "center")
            elif world.balance.refills[item]:
                pygame.draw.rect(self.screen, ITEMS[item] if there else GRID, box, border_radius=4)
                self._text(item[0].upper(), (box.centerx, box.centery + 1), 20, FLOOR, "center")

    def _shots(self, world: World) -> None:
        for shot in world.shots:
            if shot.ticks_left:
                head, speed = _at(shot.x, shot.y), _at(shot.speed_x, shot.speed_y)
                colour = _colour(world.fighters[shot.owner])
                if shot.is_rocket:
                    for age in range(4, 0, -1):
                        self._disc(head - speed * age * 0.8, 6 - age, FIRE, 1 - age / 5)
                    self._disc(head, 6, colour)
                else:
                    pygame.draw.line(self.screen, colour, head - speed, head, 3)
                    self._disc(head, 2, TEXT)

    def _fighter(self, world: World, fighter: Fighter, seats: Sequence[int]) -> None:
        is_me = fighter.row in seats
        place, radius = _at(fighter.x, fighter.y), RADIUS // PIXEL
        if world.roster.protection(fighter.actor):
            self._disc(place, radius + 8, TEXT, 0.2)
        effects = world.roster.effects(fighter.actor)
        for ring, power in enumerate(each for each in effects if each in POWERS):
            self._disc(place, radius + 10 + 4 * ring, POWERS[power], 0.25)
            pygame.draw.circle(self.screen, POWERS[power], place, radius + 6 + 4 * ring, 2)
        aim = Vector2(fighter.aim_x, fighter.aim_y).normalize()
        for along in range(radius, radius + 7):
            self._disc(place + aim * along, 3, TEXT)
        self._disc(place, radius + 2, TEXT if is_me else PANEL)
        self._disc(place, radius, _colour(fighter))
        if world.balance.burn in effects:
            for flame, x in enumerate((-8, 3, -3, 8, 0)):
                age = (world.tick + 5 * flame) % EFFECT_TICKS / EFFECT_TICKS
                colour = FIRE if flame % 2 else EMBER
                self._disc(place + Vector2(x, -5 - 16 * age), int(7 - 4 * age), colour, 1 - age**2)
        self._bar(world, fighter, "health", Rect(place + Vector2(-16, -24), (32, 4)))
        self._bar(world, fighter, "shield", Rect(place + Vector2(-16, -28), (32, 3)))
        hurts = [e for _, e in self.effects if isinstance(e, Hurt) and e.victim == fighter.row]
        if hurts:
            colour = ITEMS["shield"] if hurts[-1].absorbed == hurts[-1].dealt else FIRE
            self._text(f"-{sum(e.dealt for e in hurts)}", place + Vector2(20, -23), 22, colour)
        name = NAMES[fighter.row]
        if is_me:
            name += (
                " (you)" if len(seats) == 1 else (" (WASD)", " (arrows)")[seats.index(fighter.row)]
            )
        self._text(name, place + Vector2(0, 25), 18, TEXT if is_me else FAINT, "center")

    def _effect(self, world: World, event: Event, age: float) -> None:
        """`age` runs from 0 to 1."""
        match event:
            case Exploded(x, y):
                radius = int(BLAST_RADIUS // PIXEL * min(0.4 + 2 * age, 1))
                for quarters, colour in (4, EMBER), (3, FIRE), (1, "#fff3c4"):
                    self._disc(_at(x, y), radius * quarters // 4, colour, (1 - age) / quarters**0.5)
            case PickedUp(row, item, added):
                fighter = world.fighters[row]
                place = _at(fighter.x, fighter.y) - Vector2(20, 26 * age)
                self._text(f"+{added or item}", place, 22, (ITEMS | POWERS)[item], "midright")
            case Killed(_, row):
                fighter = world.fighters[row]
                for angle in range(0, 360, 40):
                    spark = _at(fighter.x, fighter.y) + Vector2(8 + 36 * age, 0).rotate(angle)
                    self._disc(spark, 4, _colour(fighter), 1 - age)

    def _scoreboard(self, world: World, seats: Sequence[int]) -> None:
        seconds = ceil((world.settings.ticks - world.tick) / TICKS_PER_SECOND)
        self._text(f"{seconds // 60}:{seconds % 60:02}", (LEFT, 32), 44, TEXT)
        if world.settings.teams:
            for side, kills in world.kills_by_side().items():
                x = LEFT + (side - 1) * (RIGHT - LEFT + 12) // world.settings.teams
                size = 30 if world.settings.teams == 2 else 18
                self._text(f"{side_name(world, side)} {kills}", (x, 72), size, SIDES[side - 1])
        assists, lives = "assists" if world.balance.has_assists else None, world.balance.lives
        self._score_line(108, FAINT, 18, "", "kills", assists, "deaths", "dealt", lives)
        for line, (name, _, *numbers) in enumerate(standings(world)):
            fighter, y = world.fighters[NAMES.index(name)], 132 + 24 * line
            if fighter.row in seats:
                pygame.draw.rect(self.screen, GRID, (LEFT - 6, y - 12, RIGHT - LEFT + 12, 22), 0, 4)
            colour = FAINT if world.is_out(fighter) else _colour(fighter)
            self._score_line(y, colour, 22, name, *numbers)

    def _score_line(self, y: int, colour: str, size: int, name: str, *cells: object) -> None:
        self._text(name, (LEFT, y), size, colour)
        for inset, cell in zip((192, 138, 86, 42, 0), cells, strict=True):
            self._text(
                "" if cell is None else str(cell), (RIGHT - inset, y), size, colour, "midright"
            )

    def _kill_feed(self, world: World) -> None:
        self._text("latest kills", (LEFT, 348), 18, FAINT)
        for line, kill in enumerate(reversed(self.feed)):
            y = 372 + 24 * line
            for row, x in (kill.killer, LEFT), (kill.victim, LEFT + 116):
                self._text(NAMES[row], (x, y), 22, _colour(world.fighters[row]))
            self._text(kill.weapon, (LEFT + 50, y), 20, FAINT)
            self._text("out" if kill.out else "", (RIGHT, y), 20, TEXT, "midright")

    def _status(self, world: World, mine: list[Fighter]) -> None:
        x, y = 16, FIELD.bottom + 22
        self._text(KEYS[len(mine)], (RIGHT, y), 19, FAINT, "midright")
        for me in mine:
            width = 170 if len(mine) == 1 else 80
            if len(mine) > 1:
                self._text(NAMES[me.row], (x, y), 22, _colour(me))
                x += 40
            for item, resource in world.balance.refills.items():
                if resource:
                    level = world.roster.level(me.actor, resource)
                    self._text(f"{resource[: width // 13]} {level}", (x, y - 7), 20, ITEMS[item])
                    self._bar(world, me, item, Rect(x, y + 4, width, 8))
                    x += width * 9 // 8
            for line, power in enumerate(POWERS):
                if power in world.roster.effects(me.actor):
                    seconds = world.roster.remaining(me.actor, power) / TICKS_PER_SECOND
                    self._text(f"{power} {seconds:.1f}", (x, y - 7 + 16 * line), 20, POWERS[power])
            x += 70

    def _bar(self, world: World, fighter: Fighter, item: str, box: Rect) -> None:
        if resource := world.balance.refills[item]:
            level = world.roster.level(fighter.actor, resource)
            full = max(world.roster.maximum(fighter.actor, resource), level, 1)
            width = ceil(box.width * level / full)  # the last point still shows
            self.screen.fill("black", box.inflate(2, 2))
            self.screen.fill(WALL, box)
            self.screen.fill(ITEMS[item], (*box.topleft, width, box.height))

    def _banner(self, title: str, detail: str) -> None:
        """At the top, where it hides little of the fight."""
        box = Rect(0, 0, max(self._font(22).size(detail)[0] + 40, 260), 70)
        box.midtop = FIELD.centerx, 8
        pygame.draw.rect(self.screen, PANEL, box, border_radius=8)
        self._text(title, (box.centerx, box.y + 26), 44, TEXT, "center")
        self._text(detail, (box.centerx, box.y + 54), 22, FAINT, "center")

    def _disc(self, centre: Vector2, radius: int, colour: str, opacity: float = 1) -> None:
        sprite = _smooth_disc(radius, colour)
        sprite.set_alpha(int(255 * opacity))
        self.screen.blit(sprite, centre - Vector2(radius))

    def _text(self, text: str, at: Place, size: int, colour: str, anchor: str = "midleft") -> None:
        image = self._font(size).render(text, True, colour)
        self.screen.blit(image, image.get_rect(**{anchor: at}))


def _at(x: int, y: int) -> Vector2:
    return Vector2(x, y) / PIXEL


def _colour(fighter: Fighter) -> str:
    return SIDES[fighter.side - 1]


@cache
def _smooth_disc(radius: int, colour: str) -> Surface:
    """Drawn large and scaled down, for a soft edge."""
    large = Surface((8 * radius, 8 * radius), pygame.SRCALPHA)
    large.fill((*Color(colour)[:3], 0))
    pygame.draw.circle(large, colour, large.get_rect().center, 4 * radius)
    return pygame.transform.smoothscale(large, (2 * radius, 2 * radius))


def _layers() -> tuple[Surface, Surface]:
    """The floor, and the walls on a clear sheet."""
    floor, walls, side = Surface(SIZE), Surface(SIZE, pygame.SRCALPHA), TILE // PIXEL
    walls.fill(PANEL)
    walls.fill((0, 0, 0, 0), FIELD)
    floor.fill(GRID)
    for row, line in enumerate(MAP):
        for column, letter in enumerate(line):
            floor.fill(FLOOR, (column * side, row * side, side - 1, side - 1))
            if letter == "#":
                walls.fill(WALL, (column * side, row * side, side, side))
    for pad in PADS:
        pygame.draw.circle(floor, GRID, _at(*pad), 13, 3)
    return floor, walls

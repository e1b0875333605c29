"""Draws a match: the field here, and the text around it through `hud`.

Drawing only reads the world, so floats are safe here. Most of the screen is drawn afresh from the
world in each frame, and so is right after a rollback with no more work. What outlasts its tick is
drawn from events, in one of two ways:

- An *animation*, such as a blast, starts as soon as its event is `new`, so that the game feels
  quick. It is removed if a rollback cancels the event.
- The kill feed waits until a kill is `confirmed`, so that it never has to take a line back.
"""

from collections import deque
from collections.abc import Sequence

import pygame
from pygame import Rect, Surface, Vector2

from tiptap_actors.rollback import Report

from . import hud
from .actions import Event, Exploded, Hurt, Killed, PickedUp
from .arena import FIGHTER_RADIUS, MAP, PADS, PIXEL, TILE, WALL_LETTER
from .canvas import (
    CANVAS_SIZE,
    EMBER_COLOUR,
    FAINT_COLOUR,
    FIELD,
    FIRE_COLOUR,
    FLASH_COLOUR,
    FLOOR_COLOUR,
    GRID_COLOUR,
    ITEM_COLOURS,
    PANEL_COLOUR,
    POWER_UP_COLOURS,
    SUPPLY_COLOURS,
    TEXT_COLOUR,
    WALL_COLOUR,
    Canvas,
    side_colour,
    to_pixels,
)
from .matches import Match
from .settings import NAMES
from .weapons import BLAST_RADIUS
from .world import Fighter, World

ANIMATION_TICKS = 24
KILL_FEED_LINES = 8

TILE_PIXELS = TILE // PIXEL
BODY_RADIUS = FIGHTER_RADIUS // PIXEL
BARREL_LENGTH = 7
FLAME_X_OFFSETS = -8, 3, -3, 8, 0  # from the centre of a burning fighter
BLAST_LAYERS = (4, EMBER_COLOUR), (3, FIRE_COLOUR), (1, FLASH_COLOUR)  # quarters of the radius
PAIR_LABELS = "WASD", "arrows"  # for the two people at one keyboard


class Renderer:
    """Draws a match on its `canvas`, and remembers the events that are still on the screen."""

    def __init__(self) -> None:
        self.canvas = Canvas()
        self._floor = _make_floor_layer()
        self._walls = _make_wall_layer()
        self._recent_events: list[tuple[int, Event]] = []  # each with its tick, as in a report
        self._kill_feed: deque[Killed] = deque(maxlen=KILL_FEED_LINES)

    def handle_report(self, report: Report) -> None:
        """Start and cancel animations, and add the confirmed kills to the feed."""
        for timed_event in report.cancelled:
            if timed_event in self._recent_events:
                self._recent_events.remove(timed_event)
        self._recent_events += report.new

        for _tick, event in report.confirmed:
            if isinstance(event, Killed):
                self._kill_feed.append(event)

    def draw(self, match: Match) -> None:
        """Draw everything but the chat, from the back to the front."""
        canvas = self.canvas
        canvas.surface.blit(self._floor, (0, 0))
        if not match.started:
            canvas.surface.blit(self._walls, (0, 0))
            hud.draw_banner(canvas, "arena2d", match.waiting_for or "")
            return

        world = match.world
        self._forget_old_events(world.tick)
        _draw_pickups(canvas, world)
        for tick, event in self._recent_events:
            progress = max(world.tick - tick, 0) / ANIMATION_TICKS
            _draw_animation(canvas, world, event, progress)
        canvas.surface.blit(self._walls, (0, 0))  # over the blasts, which walls stop

        _draw_shots(canvas, world)
        for fighter in world.living_fighters():
            _draw_fighter(canvas, world, fighter, is_local=fighter.row in match.local_seats)
            _draw_damage_number(canvas, fighter, self._recent_hurts(fighter))
            _draw_name(canvas, fighter, match.local_seats)
        hud.draw_hud(canvas, match, self._kill_feed)

    def _forget_old_events(self, now: int) -> None:
        self._recent_events = [
            (tick, event) for tick, event in self._recent_events if now - tick < ANIMATION_TICKS
        ]

    def _recent_hurts(self, fighter: Fighter) -> list[Hurt]:
        return [
            event
            for _tick, event in self._recent_events
            if isinstance(event, Hurt) and event.victim == fighter.row
        ]


# The map, which is drawn once.


def _make_floor_layer() -> Surface:
    """Return an image of the floor, with its grid and its pads."""
    floor = Surface(CANVAS_SIZE)
    floor.fill(GRID_COLOUR)
    inner_size = TILE_PIXELS - 1  # which leaves a line of the grid showing
    for top in range(0, FIELD.height, TILE_PIXELS):
        for left in range(0, FIELD.width, TILE_PIXELS):
            floor.fill(FLOOR_COLOUR, (left, top, inner_size, inner_size))
    for pad in PADS:
        pygame.draw.circle(floor, GRID_COLOUR, to_pixels(*pad), radius=13, width=3)
    return floor


def _make_wall_layer() -> Surface:
    """Return an image of the walls and the panels' background, which is clear over the floor."""
    walls = Surface(CANVAS_SIZE, pygame.SRCALPHA)
    walls.fill(PANEL_COLOUR)
    walls.fill((0, 0, 0, 0), FIELD)
    for row, line in enumerate(MAP):
        for column, letter in enumerate(line):
            if letter == WALL_LETTER:
                tile = Rect(column * TILE_PIXELS, row * TILE_PIXELS, TILE_PIXELS, TILE_PIXELS)
                walls.fill(WALL_COLOUR, tile)
    return walls


# Pickups and shots.


def _draw_pickups(canvas: Canvas, world: World) -> None:
    """Draw each pickup, in grey if it is away. A supply that the rules lack is left out."""
    features = world.features
    for pickup, (item, x, y) in zip(world.pickups, features.pickup_spots, strict=True):
        centre = to_pixels(x, y)
        is_available = pickup.back_at <= world.tick
        colour = ITEM_COLOURS[item] if is_available else GRID_COLOUR

        if features.is_power_up(item):
            if is_available:
                throb = abs(world.tick // 6 % 8 - 4)  # from 4 down to 0 and back, in 48 ticks
                canvas.draw_disc(centre, 17 + throb, colour, opacity=0.2)
            canvas.draw_disc(centre, 15, colour)
            canvas.draw_text(item, centre, FLOOR_COLOUR, size=16, anchor="center")
        elif features.supply_resources[item]:
            box = Rect(centre - (10, 10), (20, 20))
            pygame.draw.rect(canvas.surface, colour, box, border_radius=4)
            initial = item[0].upper()
            canvas.draw_text(
                initial, centre + Vector2(0, 1), FLOOR_COLOUR, size=20, anchor="center"
            )


def _draw_shots(canvas: Canvas, world: World) -> None:
    """Draw each rocket with a fading trail of fire, and each bullet as a streak."""
    for shot in world.shots:
        if not shot.ticks_left:
            continue
        head = to_pixels(shot.x, shot.y)
        speed = to_pixels(shot.speed_x, shot.speed_y)
        colour = side_colour(world.fighters[shot.owner].side)

        if shot.is_rocket:
            for puff in (4, 3, 2, 1):  # the farthest is drawn first, and is the smallest
                centre = head - speed * puff * 0.8
                canvas.draw_disc(centre, 6 - puff, FIRE_COLOUR, opacity=1 - puff / 5)
            canvas.draw_disc(head, 6, colour)
        else:
            pygame.draw.line(canvas.surface, colour, head - speed, head, width=3)
            canvas.draw_disc(head, 2, TEXT_COLOUR)


# Fighters.


def _draw_fighter(canvas: Canvas, world: World, fighter: Fighter, is_local: bool) -> None:
    """Draw a living fighter, with its protection, its effects and its bars."""
    centre = to_pixels(fighter.x, fighter.y)
    effects = world.roster.effects(fighter.actor)

    if world.roster.protection(fighter.actor):
        canvas.draw_disc(centre, BODY_RADIUS + 8, TEXT_COLOUR, opacity=0.2)
    _draw_power_up_rings(canvas, centre, effects)

    aim = Vector2(fighter.aim_x, fighter.aim_y).normalize()
    for distance in range(BODY_RADIUS, BODY_RADIUS + BARREL_LENGTH):
        canvas.draw_disc(centre + aim * distance, 3, TEXT_COLOUR)
    outline_colour = TEXT_COLOUR if is_local else PANEL_COLOUR
    canvas.draw_disc(centre, BODY_RADIUS + 2, outline_colour)
    canvas.draw_disc(centre, BODY_RADIUS, side_colour(fighter.side))

    if world.features.burn in effects:
        _draw_flames(canvas, centre, world.tick)
    canvas.draw_resource_bar(world, fighter, "health", Rect(centre + Vector2(-16, -24), (32, 4)))
    canvas.draw_resource_bar(world, fighter, "shield", Rect(centre + Vector2(-16, -28), (32, 3)))


def _draw_power_up_rings(canvas: Canvas, centre: Vector2, effects: Sequence[str]) -> None:
    """Draw a glowing ring for each power-up among a fighter's effects, each outside the last."""
    ring_radius = BODY_RADIUS + 6
    for effect in effects:
        if effect in POWER_UP_COLOURS:
            colour = POWER_UP_COLOURS[effect]
            canvas.draw_disc(centre, ring_radius + 4, colour, opacity=0.25)
            pygame.draw.circle(canvas.surface, colour, centre, ring_radius, width=2)
            ring_radius += 4


def _draw_flames(canvas: Canvas, centre: Vector2, tick: int) -> None:
    """Draw flames that rise from a burning fighter, and shrink and fade as they go."""
    for number, x_offset in enumerate(FLAME_X_OFFSETS):
        head_start_ticks = 5 * number
        progress = (tick + head_start_ticks) % ANIMATION_TICKS / ANIMATION_TICKS
        position = centre + Vector2(x_offset, -5 - 16 * progress)
        radius = int(7 - 4 * progress)
        colour = FIRE_COLOUR if number % 2 else EMBER_COLOUR
        canvas.draw_disc(position, radius, colour, opacity=1 - progress**2)


def _draw_damage_number(canvas: Canvas, fighter: Fighter, hurts: list[Hurt]) -> None:
    """Draw the sum of recent damage, in the shield's colour if the last hit was all absorbed."""
    if not hurts:
        return
    total = sum(hurt.dealt for hurt in hurts)
    latest = hurts[-1]
    colour = SUPPLY_COLOURS["shield"] if latest.absorbed == latest.dealt else FIRE_COLOUR
    position = to_pixels(fighter.x, fighter.y) + Vector2(20, -23)
    canvas.draw_text(f"-{total}", position, colour)


def _draw_name(canvas: Canvas, fighter: Fighter, local_seats: Sequence[int]) -> None:
    """Draw a fighter's name under it, and say who controls it if that is somebody here."""
    text = NAMES[fighter.row]
    colour = FAINT_COLOUR
    if fighter.row in local_seats:
        label = "you" if len(local_seats) == 1 else PAIR_LABELS[local_seats.index(fighter.row)]
        text += f" ({label})"
        colour = TEXT_COLOUR
    position = to_pixels(fighter.x, fighter.y) + Vector2(0, 25)
    canvas.draw_text(text, position, colour, size=18, anchor="center")


# Animations. In each of these functions, `progress` runs from 0 at the event to 1 at the end.


def _draw_animation(canvas: Canvas, world: World, event: Event, progress: float) -> None:
    """Draw an event's animation, if it has one. A `Hurt` is drawn with its fighter instead."""
    if isinstance(event, Exploded):
        _draw_blast(canvas, to_pixels(event.x, event.y), progress)
    elif isinstance(event, PickedUp):
        _draw_pickup_text(canvas, world.fighters[event.fighter], event, progress)
    elif isinstance(event, Killed):
        _draw_death_sparks(canvas, world.fighters[event.victim], progress)


def _draw_blast(canvas: Canvas, centre: Vector2, progress: float) -> None:
    """Draw nested discs that grow quickly to the blast's real radius, and fade."""
    growth = min(0.4 + 2 * progress, 1)
    radius = int(BLAST_RADIUS // PIXEL * growth)
    for quarters, colour in BLAST_LAYERS:
        opacity = (1 - progress) / quarters**0.5  # the larger discs are fainter
        canvas.draw_disc(centre, radius * quarters // 4, colour, opacity)


def _draw_pickup_text(canvas: Canvas, fighter: Fighter, event: PickedUp, progress: float) -> None:
    """Draw what a fighter gained, such as "+30" or "+quad", rising beside it."""
    text = f"+{event.added or event.item}"
    position = to_pixels(fighter.x, fighter.y) - Vector2(20, 26 * progress)
    canvas.draw_text(text, position, ITEM_COLOURS[event.item], anchor="midright")


def _draw_death_sparks(canvas: Canvas, victim: Fighter, progress: float) -> None:
    """Draw a ring of sparks that spreads from a dead fighter, and fades."""
    centre = to_pixels(victim.x, victim.y)
    offset = Vector2(8 + 36 * progress, 0)
    for degrees in range(0, 360, 40):
        spark = centre + offset.rotate(degrees)
        canvas.draw_disc(spark, 4, side_colour(victim.side), opacity=1 - progress)

"""How a bot chooses its controls.

A bot's choice depends on the world alone. So the bots without a seat run inside `simulation.step`,
where every peer computes the same choice and nothing has to be sent. An `Autopilot` makes the same
choices from outside the simulation, in place of a person in a seat.
"""

from .actions import Controls
from .arena import TILE, Point, can_stand_at, in_sight, length, next_waypoint, with_length
from .weapons import BLAST_RADIUS, BULLET, ROCKET
from .world import Fighter, World

THINK_EVERY_TICKS = 8  # which is also their reaction time
SIGHT_RANGE = 11 * TILE
PICKUP_RANGE = 8 * TILE
FAVOURITE_RANGE = 6 * TILE
SAFE_ROCKET_RANGE = 2 * BLAST_RADIUS
ROCKET_ONE_IN = 10  # the odds that a bot at a safe range chooses a rocket
STRAFE_TICKS = 48  # how long a bot keeps circling one way before it tosses a coin again
MAX_AIM_ERROR_PERCENT = 14  # sideways, as a share of the distance: about eight degrees


def is_time_to_think(world: World, bot: Fighter) -> bool:
    """Return whether the bot chooses again in this tick. Bots take turns, to spread the work."""
    return (world.tick + bot.row) % THINK_EVERY_TICKS == 0


def think(world: World, bot: Fighter) -> Controls:
    """Choose the controls that a bot holds until it next thinks.

    It goes for a pickup that it wants, or else circles an enemy that it can see, or else walks
    towards the nearest enemy. Wherever it goes, it shoots at the nearest enemy that it can see,
    unless that one has spawn protection.
    """
    enemies = [other for other in world.living_fighters() if other.side != bot.side]
    enemies.sort(key=lambda enemy: _distance(bot, enemy))
    target = _first_visible(bot, enemies)
    pickup_position = _find_wanted_pickup(world, bot)

    if pickup_position:
        move = _walk_towards(bot, *pickup_position)
    elif target:
        move = _circle_around(world, bot, target)
    elif enemies:
        nearest = enemies[0]
        move = _walk_towards(bot, nearest.x, nearest.y)
    else:
        move = 0, 0

    if not target or world.roster.protection(target.actor):
        return Controls(*move, *move)  # it holds its fire, and looks where it is going

    distance = _distance(bot, target)
    feels_like_rocket = world.roll(ROCKET_ONE_IN, world.tick, bot.row) == 0
    weapon = ROCKET if distance > SAFE_ROCKET_RANGE and feels_like_rocket else BULLET
    aim = _aim_at(world, bot, target, flight_ticks=distance // weapon.speed)
    return Controls(*move, *aim, bullet=weapon is BULLET, rocket=weapon is ROCKET)


def _distance(one: Fighter, other: Fighter) -> int:
    return length(other.x - one.x, other.y - one.y)


def _first_visible(bot: Fighter, enemies: list[Fighter]) -> Fighter | None:
    """Return the first of `enemies` that is in the bot's range of sight and not behind a wall."""
    for enemy in enemies:
        if _distance(bot, enemy) < SIGHT_RANGE and in_sight(bot.x, bot.y, enemy.x, enemy.y):
            return enemy
    return None


def _find_wanted_pickup(world: World, bot: Fighter) -> Point | None:
    """Return the position of the nearest power-up or needed supply, if one is in range."""
    needed_supplies = _needed_supplies(world, bot)
    candidates = []
    for pickup, (item, x, y) in zip(world.pickups, world.features.pickup_spots, strict=True):
        is_wanted = item in needed_supplies or world.features.is_power_up(item)
        if is_wanted and pickup.back_at <= world.tick:
            candidates.append((length(x - bot.x, y - bot.y), x, y))
    if not candidates:
        return None

    distance, x, y = min(candidates)
    return (x, y) if distance < PICKUP_RANGE else None


def _needed_supplies(world: World, bot: Fighter) -> list[str]:
    """Return the items for the bot's resources that are below a third of their maximum."""
    roster = world.roster
    items = []
    for item, resource in world.features.supply_resources.items():
        if resource and 3 * roster.level(bot.actor, resource) < roster.maximum(bot.actor, resource):
            items.append(item)
    return items


def _walk_towards(bot: Fighter, to_x: int, to_y: int) -> Point:
    """Return the direction in which to set off for a position, going around walls."""
    x, y = next_waypoint(bot.x, bot.y, to_x, to_y)
    return x - bot.x, y - bot.y


def _circle_around(world: World, bot: Fighter, target: Fighter) -> Point:
    """Return a direction that strafes around the target and keeps to the bot's favourite range."""
    dx, dy = target.x - bot.x, target.y - bot.y
    approach = 1 if length(dx, dy) > FAVOURITE_RANGE else -1
    coin = world.roll(2, world.tick // STRAFE_TICKS, bot.row)
    turn = 1 if coin else -1

    # It goes two parts sideways, along (-dy, dx), for one part towards the target or away from it.
    direction_x = approach * dx - 2 * turn * dy
    direction_y = approach * dy + 2 * turn * dx
    step_x, step_y = with_length(direction_x, direction_y, TILE // 2)
    if can_stand_at(bot.x + step_x, bot.y + step_y):
        return step_x, step_y
    return _walk_towards(bot, target.x, target.y)


def _aim_at(world: World, bot: Fighter, target: Fighter, flight_ticks: int) -> Point:
    """Return a direction that leads the target, and misses a little so that a person can win."""
    # It aims at where the target would be halfway through the shot's flight.
    dx = target.x + target.speed_x * flight_ticks // 2 - bot.x
    dy = target.y + target.speed_y * flight_ticks // 2 - bot.y

    roll = world.roll(2 * MAX_AIM_ERROR_PERCENT + 1, world.tick, bot.row)
    error_percent = roll - MAX_AIM_ERROR_PERCENT
    # The error is sideways, along (-dy, dx). Only the direction counts, so nothing is divided.
    return 100 * dx - error_percent * dy, 100 * dy + error_percent * dx


class Autopilot:
    """A bot in a seat. It plays from outside the simulation, as a person does."""

    def __init__(self) -> None:
        self._held_controls = Controls()

    def controls(self, world: World, seat: int | None) -> Controls:
        """Return this frame's controls, which are the last ones until the bot next thinks.

        `seat` is None for a spectator, and for a guest that the host has not yet admitted. Such a
        guest has no world yet, so the world is not looked at.
        """
        if seat is not None:
            bot = world.fighters[seat]
            if world.roster.is_alive(bot.actor) and is_time_to_think(world, bot):
                self._held_controls = think(world, bot)
        return self._held_controls

"""One tick of the game: movement, pickups and the end of the match.

`step` is the function that the library calls, once for each tick and again after each rollback.
So it reads only the world and the inputs, and changes only the world. It draws nothing and plays no
sound: it returns events, and the library tells the window which of them really happened.
"""

from itertools import combinations

from . import bots, weapons
from .actions import Controls, Ended, Event, PickedUp
from .arena import FIGHTER_RADIUS, PIXEL, can_stand_at, scale, with_length
from .world import DRAW, UNDECIDED, Fighter, Pickup, World

# Speeds are distances per tick.
RUN_SPEED = 3 * PIXEL
SHOVE_SPEED = 5 * PIXEL // 4  # seven shoves at once still cannot throw a fighter over a wall
PICKUP_REACH = FIGHTER_RADIUS + 10 * PIXEL
SUPPLY_RETURN_TICKS = 600
POWER_UP_RETURN_TICKS = 1200


def step(world: World, inputs: tuple[int, ...]) -> list[Event]:
    """Advance the world by one tick, and return what happened in it.

    `inputs` holds the packed controls of each seat. A match that is over no longer changes.
    """
    if world.over:
        return []
    events: list[Event] = []
    living = world.living_fighters()
    seats = len(inputs)

    for fighter in living:
        if fighter.row >= seats and bots.is_time_to_think(world, fighter):
            fighter.plan = bots.think(world, fighter).pack()

    _shove_apart(living)

    # Everyone acts before any shot lands, so a low row number wins no duels.
    for fighter in living:
        packed = inputs[fighter.row] if fighter.row < seats else fighter.plan
        controls = Controls.unpack(packed)
        _aim_and_move(fighter, controls)
        weapons.pull_triggers(world, fighter, controls)
        events += _collect_pickups(world, fighter)

    for shot in world.shots:
        if shot.ticks_left:
            events += weapons.advance_shot(world, shot, living)

    events += _tick_roster(world)

    world.result.winner = _find_winner(world)
    if world.over:
        events.append(Ended())
    return events


def _shove_apart(fighters: list[Fighter]) -> None:
    """Push apart the fighters that overlap, or a team would merge into one dot."""
    width = 2 * FIGHTER_RADIUS
    # A field of a row is slow to read, so each position is read once, and not once for each pair.
    positions = [(fighter, fighter.x, fighter.y) for fighter in fighters]
    for (one, one_x, one_y), (other, other_x, other_y) in combinations(positions, 2):
        dx, dy = other_x - one_x, other_y - one_y
        if abs(dx) < width and abs(dy) < width:
            if dx == 0:
                dx = 1  # so that two fighters on the same spot have a direction to part in
            shove_x, shove_y = with_length(dx, dy, SHOVE_SPEED)
            one.speed_x -= shove_x
            one.speed_y -= shove_y
            other.speed_x += shove_x
            other.speed_y += shove_y


def _aim_and_move(fighter: Fighter, controls: Controls) -> None:
    """Turn a fighter to its new aim, if it has one, and move it by one tick."""
    if controls.aim_x or controls.aim_y:
        fighter.aim_x, fighter.aim_y = controls.aim_x, controls.aim_y

    # The speed goes a quarter of the way to the wanted speed, which also lets a blast's push fade.
    wanted_x, wanted_y = with_length(controls.move_x, controls.move_y, RUN_SPEED)
    fighter.speed_x = scale(3 * fighter.speed_x + wanted_x, 1, 4)
    fighter.speed_y = scale(3 * fighter.speed_y + wanted_y, 1, 4)

    # Moving along one axis at a time lets a fighter slide along a wall.
    if can_stand_at(fighter.x + fighter.speed_x, fighter.y):
        fighter.x += fighter.speed_x
    else:
        fighter.speed_x = 0
    if can_stand_at(fighter.x, fighter.y + fighter.speed_y):
        fighter.y += fighter.speed_y
    else:
        fighter.speed_y = 0


def _collect_pickups(world: World, fighter: Fighter) -> list[Event]:
    """Let a fighter take each item that is within its reach and would do something for it."""
    events: list[Event] = []
    fighter_x, fighter_y = fighter.x, fighter.y
    for pickup, (item, x, y) in zip(world.pickups, world.features.pickup_spots, strict=True):
        in_reach = abs(x - fighter_x) < PICKUP_REACH and abs(y - fighter_y) < PICKUP_REACH
        if not in_reach or pickup.back_at > world.tick:
            continue
        if world.features.is_power_up(item):
            events += _take_power_up(world, fighter, pickup, item)
        else:
            events += _take_supply(world, fighter, pickup, item)
    return events


def _take_power_up(world: World, fighter: Fighter, pickup: Pickup, item: str) -> list[Event]:
    """Give a fighter the effect that is named `item`. The item stays if the rules refuse it."""
    if not world.roster.apply(fighter.actor, fighter.actor, item):
        return []
    pickup.back_at = world.tick + POWER_UP_RETURN_TICKS
    return [PickedUp(fighter.row, item, added=0)]


def _take_supply(world: World, fighter: Fighter, pickup: Pickup, item: str) -> list[Event]:
    """Refill a resource by half of its maximum. An item that would add nothing stays."""
    resource = world.features.supply_resources[item]
    if resource is None:
        return []
    half_rounded_up = (world.roster.maximum(fighter.actor, resource) + 1) // 2
    added = world.roster.refill(fighter.actor, resource, half_rounded_up)
    if not added:
        return []
    pickup.back_at = world.tick + SUPPLY_RETURN_TICKS
    return [PickedUp(fighter.row, item, added)]


def _tick_roster(world: World) -> list[Event]:
    """Run the roster's regen, effects and countdowns for one tick, and act on what they did."""
    roster_tick = world.roster.tick()
    for respawned_actor in roster_tick:
        world.place_on_pad(world.fighter_by_actor[respawned_actor])

    events: list[Event] = []
    for pulse in roster_tick.pulses:
        events += weapons.score_pulse(world, pulse)
    return events


def _find_winner(world: World) -> int:
    """Return the side that has won, or DRAW, or UNDECIDED if the match goes on."""
    sides_left = {fighter.side for fighter in world.fighters if not world.is_out(fighter)}
    time_is_up = world.tick >= world.settings.ticks
    if not sides_left:
        return DRAW
    if len(sides_left) > 1:
        return _side_with_most_kills(world, sides_left) if time_is_up else UNDECIDED

    # One side is left, but a loser's last shot may still kill it and make the match a draw.
    (last_side,) = sides_left
    loser_has_shot_in_flight = any(
        shot.ticks_left and world.fighters[shot.owner].side != last_side for shot in world.shots
    )
    if loser_has_shot_in_flight and not time_is_up:
        return UNDECIDED
    return last_side


def _side_with_most_kills(world: World, sides: set[int]) -> int:
    """Return the one of `sides` that has the most kills, or DRAW if there is a tie."""
    kills = world.kills_by_side()
    most_kills = max(kills[side] for side in sides)
    leaders = [side for side in sides if kills[side] == most_kills]
    return leaders[0] if len(leaders) == 1 else DRAW

"""Bullets and rockets, from the trigger to the kill.

`pull_triggers` spends ammo and puts a shot in the air. `advance_shot` moves it until it meets a
wall or a fighter, or runs out of time. A bullet hurts the fighter that it touches, and a rocket
explodes wherever it stops.

The game decides only who is hit and how hard. `Roster.hit` then applies the rules, such as shields,
friendly fire, spawn protection and power-ups, and says what came of it. `_score_damage` turns that
into scores, lost lives and events.
"""

from typing import NamedTuple

from tiptap_actors import Pulse, friendly

from .actions import Controls, Event, Exploded, Hurt, Killed
from .arena import FIGHTER_RADIUS, PIXEL, in_sight, is_wall, length, with_length
from .world import Fighter, Shot, World


class Weapon(NamedTuple):
    """The numbers that define one kind of shot."""

    name: str
    damage: int  # before the rules change it
    ammo: int  # the cost of one shot
    reload_ticks: int
    speed: int  # per tick; it must be under a fighter's width, or a shot could skip over one
    flight_ticks: int  # how long a shot flies if it meets nothing


BULLET = Weapon("bullet", damage=14, ammo=1, reload_ticks=9, speed=12 * PIXEL, flight_ticks=50)
ROCKET = Weapon("rocket", damage=90, ammo=6, reload_ticks=90, speed=7 * PIXEL, flight_ticks=90)
BLAST_RADIUS = 72 * PIXEL
BLAST_PUSH = 14 * PIXEL  # the speed at which a direct hit throws a fighter
SHOT_REACH = FIGHTER_RADIUS + 3 * PIXEL  # a shot touches a fighter whose centre is this near
MANUAL_RESPAWN_TICKS = 120  # for rules that leave the time of a respawn to the game


def pull_triggers(world: World, fighter: Fighter, controls: Controls) -> None:
    """Fire each weapon that the controls ask for, if it has reloaded and there is ammo for it."""
    now = world.tick

    rocket_is_due = controls.rocket and now >= fighter.rocket_ready_at
    if rocket_is_due and _spend_ammo(world, fighter, ROCKET):
        _launch_shot(world, fighter, ROCKET)
        fighter.rocket_ready_at = now + ROCKET.reload_ticks

    bullet_is_due = controls.bullet and now >= fighter.bullet_ready_at
    if bullet_is_due and _spend_ammo(world, fighter, BULLET):
        _launch_shot(world, fighter, BULLET)
        fighter.bullet_ready_at = now + BULLET.reload_ticks


def _spend_ammo(world: World, fighter: Fighter, weapon: Weapon) -> bool:
    """Pay for one shot, and return whether the fighter could. Without ammo rules it is free."""
    ammo = world.features.ammo
    if ammo is None:
        return True
    return world.roster.spend(fighter.actor, ammo, weapon.ammo)


def _launch_shot(world: World, fighter: Fighter, weapon: Weapon) -> None:
    """Fill the first free row of the shots' table with a shot along the fighter's aim."""
    world.roster.unprotect(fighter.actor)  # nobody shoots from behind spawn protection

    shot = next(shot for shot in world.shots if not shot.ticks_left)  # MAX_SHOTS leaves one free
    shot.ticks_left = weapon.flight_ticks
    shot.is_rocket = weapon is ROCKET
    shot.owner = fighter.row
    shot.team = world.roster.team(fighter.actor)
    shot.x, shot.y = fighter.x, fighter.y
    shot.speed_x, shot.speed_y = with_length(fighter.aim_x, fighter.aim_y, weapon.speed)


def advance_shot(world: World, shot: Shot, targets: list[Fighter]) -> list[Event]:
    """Move a shot by one tick, and land it if it meets a wall or one of `targets`."""
    events: list[Event] = []
    shot.ticks_left -= 1
    x, y = shot.x + shot.speed_x, shot.y + shot.speed_y

    if is_wall(x, y):
        shot.ticks_left = 0  # it stays outside the wall, so that a blast has a line of sight
    else:
        shot.x, shot.y = x, y
        for target in targets:
            is_touching = (target.x - x) ** 2 + (target.y - y) ** 2 <= SHOT_REACH**2
            if is_touching and target.row != shot.owner:
                events += _touch_fighter(world, shot, target)
                if not shot.ticks_left:
                    break

    if shot.is_rocket and not shot.ticks_left:
        events += _explode(world, shot)
    return events


def _touch_fighter(world: World, shot: Shot, target: Fighter) -> list[Event]:
    """Hit the target if the shot is a bullet, and end the shot if the target stops it.

    A living enemy stops any shot. An ally stops only a bullet that the rules let hurt it. A rocket
    does no damage here, because its blast does it all.
    """
    roster = world.roster
    is_enemy = roster.is_alive(target.actor) and not friendly(shot.team, roster.team(target.actor))
    events = [] if shot.is_rocket else _deal_damage(world, shot, target, BULLET, BULLET.damage)
    if is_enemy or events:
        shot.ticks_left = 0
    return events


def _explode(world: World, shot: Shot) -> list[Event]:
    """Hurt and throw each fighter that a rocket's blast reaches, less with distance."""
    events: list[Event] = [Exploded(shot.x, shot.y)]
    # The blast hits its owner and allies too. The rules say what that costs them.
    for target in world.living_fighters():
        dx, dy = target.x - shot.x, target.y - shot.y
        gap = max(length(dx, dy) - SHOT_REACH, 0)  # 0 for a direct hit
        closeness = BLAST_RADIUS - gap
        if closeness <= 0 or not in_sight(shot.x, shot.y, target.x, target.y):
            continue

        damage = ROCKET.damage * closeness // BLAST_RADIUS
        events += _deal_damage(world, shot, target, ROCKET, damage)
        push = BLAST_PUSH * closeness // BLAST_RADIUS
        target.speed_x, target.speed_y = with_length(dx, dy, push)
    return events


def _deal_damage(
    world: World, shot: Shot, target: Fighter, weapon: Weapon, damage: int
) -> list[Event]:
    """Hit a fighter through the roster, and return the events, or none if the hit did nothing.

    A rocket that hurts a fighter also sets it on fire.
    """
    owner = world.fighters[shot.owner]
    damage_type = world.features.damage_types[weapon.name]
    # An owner that is out has a stale id and so no team, which is why the shot remembers it.
    hit = world.roster.hit(owner.actor, target.actor, damage, damage_type, source_team=shot.team)
    if not hit:
        return []

    if weapon is ROCKET and world.features.burn:
        world.roster.apply(owner.actor, target.actor, world.features.burn, source_team=shot.team)
    hurt = Hurt(target.row, hit.dealt, hit.absorbed)
    return _score_damage(world, owner, hurt, hit.killed, weapon.name)


def score_pulse(world: World, pulse: Pulse) -> list[Event]:
    """Score the damage that the roster has already dealt for one pulse of an effect.

    Only a burn or a fatal pulse counts, since other rules may give a power-up a pulse that heals.
    """
    if pulse.effect != world.features.burn and not pulse.killed:
        return []
    attacker = world.fighter_by_actor[pulse.source]
    victim = world.fighter_by_actor[pulse.target]
    hurt = Hurt(victim.row, dealt=pulse.amount, absorbed=0)
    return _score_damage(world, attacker, hurt, pulse.killed, pulse.effect)


def _score_damage(
    world: World, attacker: Fighter, hurt: Hurt, killed: bool, weapon_name: str
) -> list[Event]:
    """Credit damage to its attacker, take a life if it killed, and return the events to show."""
    victim = world.fighters[hurt.victim]
    if attacker.side != victim.side:  # friendly fire never scores
        attacker.dealt += hurt.dealt
        if killed:
            attacker.kills += 1
    if not killed:
        return [hurt]

    if world.features.has_assists:
        _credit_assists(world, attacker, victim)
    _take_life(world, victim)
    return [hurt, Killed(attacker.row, victim.row, weapon_name, out=world.is_out(victim))]


def _credit_assists(world: World, killer: Fighter, victim: Fighter) -> None:
    """Give an assist to each recent attacker of the victim, other than its killer."""
    for actor in world.roster.attackers(victim.actor):
        if actor != killer.actor:
            world.assists[world.fighter_by_actor[actor].row] += 1


def _take_life(world: World, fighter: Fighter) -> None:
    """Count a death and begin the respawn, or remove the fighter if that was its last life."""
    roster = world.roster
    fighter.deaths += 1
    # This does nothing where the rules have already begun a countdown.
    roster.begin_respawn(fighter.actor, MANUAL_RESPAWN_TICKS)

    lives = world.features.lives
    if lives:
        roster.drain(fighter.actor, lives, 1)
        if roster.level(fighter.actor, lives) == 0:
            roster.despawn(fighter.actor)

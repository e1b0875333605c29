"""The rules of the game, one staged scene at a time."""

import random
from functools import partial

import pytest
from examples.arena2d.support import FUZZ, RULES, new_world

from tiptap_actors import Rules
from tiptap_actors.examples import RULE_FILES
from tiptap_actors.examples.arena2d import arena
from tiptap_actors.examples.arena2d.actions import Controls, Ended, Hurt, Killed, PickedUp
from tiptap_actors.examples.arena2d.arena import FIGHTER_RADIUS, POWER_UP_SPOTS, SUPPLY_SPOTS, TILE
from tiptap_actors.examples.arena2d.scores import describe_result, standings
from tiptap_actors.examples.arena2d.simulation import SUPPLY_RETURN_TICKS, step
from tiptap_actors.examples.arena2d.world import POWER_UPS_APPEAR_AT
from tiptap_actors.rollback import sync_test

IDLE = Controls()
EAST, WEST = Controls(aim_x=1, bullet=True), Controls(aim_x=-1, bullet=True)
ROCKET_EAST = Controls(aim_x=1, rocket=True)
CORRIDOR = 6.5  # a row with no wall from column 5 to 28


def scene(*columns, rules=RULES, **settings):
    """Unprotected fighters in the corridor. `run` gives each a seat, so no bot interferes."""
    world = new_world(rules, players=len(columns), **settings)
    for fighter, column in zip(world.fighters, columns, strict=True):
        put(fighter, column, CORRIDOR)
        world.roster.unprotect(fighter.actor)
    return world


def put(fighter, column, row):
    fighter.x, fighter.y = int(column * TILE), int(row * TILE)


def run(world, *controls, ticks=1, then=0):
    """Hold `controls` for some ticks, then stand still for more."""
    idle = (0,) * len(world.fighters)
    held = (*(each.pack() for each in controls), *idle[len(controls) :])
    return [event for inputs in [held] * ticks + [idle] * then for event in step(world, inputs)]


def level(world, row, resource):
    return world.roster.level(world.fighters[row].actor, resource)


def give(world, row, **levels):
    for resource, amount in levels.items():
        assert world.roster.set_level(world.fighters[row].actor, resource, amount)


def test_a_bullet_costs_ammo_and_meets_the_shield_first():
    world = scene(10, 14)
    give(world, 1, shield=3)  # and one more regenerates while the bullet flies
    assert run(world, EAST, then=15) == [Hurt(victim=1, dealt=14, absorbed=4)]
    assert (level(world, 0, "ammo"), level(world, 1, "health")) == (39, 90)
    assert world.fighters[0].dealt == 14


def test_a_held_trigger_fires_at_the_reload_rate():
    world = scene(10, 5.5)
    run(world, EAST, ticks=19)
    assert level(world, 0, "ammo") == 37


def test_a_rocket_needs_all_of_its_ammo():
    world = scene(10, 14)
    give(world, 0, ammo=5)
    assert run(world, ROCKET_EAST, then=18) == []
    assert level(world, 0, "ammo") == 5


@pytest.mark.parametrize(("teams", "victim"), [(2, 1), (0, 2)])
def test_a_bullet_passes_through_an_ally(teams, victim):
    assert run(scene(10, 16, 13, teams=teams), EAST, then=20) == [Hurt(victim, 14, 14)]


def test_friendly_fire_hurts_where_the_rules_allow_it_but_never_scores():
    world = scene(10, 16, 13, rules=Rules.load(RULE_FILES["doom"]))
    give(world, 2, health=3)
    assert run(world, EAST, then=20) == [Hurt(2, 3, 0), Killed(0, 2, "bullet", out=False)]
    assert (world.fighters[0].kills, world.fighters[0].dealt) == (0, 0)


def test_a_blast_fades_with_distance_and_spares_allies_but_not_its_owner():
    world = scene(10, 11.5, 10.75, 12.5)
    hurts = {e.victim: e.dealt for e in run(world, ROCKET_EAST, then=9) if isinstance(e, Hurt)}
    assert hurts == {0: 31, 1: 90, 3: 51}  # 35, 13 and 45 pixels away; half for the owner
    assert world.fighters[0].dealt == 90 + 51


@pytest.mark.parametrize("shot", [EAST, ROCKET_EAST])
def test_a_wall_stops_bullets_and_blasts(shot):
    world = scene(10, 14)
    put(world.fighters[0], 5, 1.5)
    put(world.fighters[1], 10.5, 1.5)
    assert not any(isinstance(event, Hurt) for event in run(world, shot, then=40))
    assert level(world, 0, "ammo") < 40


def test_a_fighter_slides_along_a_wall():
    world = scene(10, 14)
    fighter = world.fighters[0]
    put(fighter, 12, 1.5)
    run(world, Controls(1, -1), ticks=40)
    assert TILE + FIGHTER_RADIUS <= fighter.y < 1.5 * TILE and fighter.x > 14 * TILE


def test_fighters_on_one_spot_drift_apart():
    world = scene(12, 12)
    run(world, ticks=20)
    one, other = world.fighters
    assert other.x - one.x >= 2 * FIGHTER_RADIUS and one.x + other.x == 24 * TILE


def test_no_direction_is_faster():
    def distance(x, y):
        world = scene(10, 14)
        put(fighter := world.fighters[0], 15, 9)
        run(world, Controls(x, y), ticks=15)
        return arena.length(fighter.x - 15 * TILE, fighter.y - 9 * TILE)

    assert distance(1, 0) == distance(-1, 0) == distance(0, -1) >= distance(1, 1) > TILE


def test_spawn_protection_holds_until_its_owner_fires():
    world = scene(10, 14)
    world.roster.protect(world.fighters[1].actor, 100)
    assert run(world, EAST, then=15) == []
    assert run(world, EAST, EAST, then=15) == [Hurt(1, 14, 14)]


@pytest.mark.parametrize(("item", "full"), [("health", 100), ("shield", 50), ("ammo", 60)])
def test_a_pickup_stays_until_it_adds_something_and_comes_back_later(item, full):
    world = scene(10, 14)
    fighter = world.fighters[0]
    fighter.x, fighter.y = next((x, y) for kind, x, y in SUPPLY_SPOTS if kind == item)
    give(world, 0, **{item: full})
    assert run(world, ticks=3) == []
    give(world, 0, **{item: full - 7})
    assert run(world) == [PickedUp(0, item, 7)]
    for _ in range(SUPPLY_RETURN_TICKS - 1):
        give(world, 0, **{item: 1})
        assert run(world) == []
    assert run(world) == [PickedUp(0, item, full // 2)]


def effects(world, row):
    return world.roster.effects(world.fighters[row].actor)


def test_a_rocket_sets_enemies_alight_and_the_fire_passes_the_shield():
    world = scene(10, 16, 15)
    run(world, ROCKET_EAST, then=30)
    assert [effects(world, row) for row in range(3)] == [(), ("burn",), ()]
    give(world, 1, shield=50)
    assert run(world, ticks=200) == [Hurt(1, 3, 0)] * 6
    assert world.fighters[0].dealt == 90 + 18


def test_a_fire_scores_for_its_owner_who_is_out_and_an_ally_gets_the_assist():
    world = scene(10, 16, 20)
    run(world, ROCKET_EAST, IDLE, WEST, then=30)
    world.roster.despawn(world.fighters[0].actor)
    give(world, 1, health=2)
    assert run(world, ticks=30) == [Hurt(1, 2, 0), Killed(0, 1, "burn", out=False)]
    scores = {score.name: (score.kills, score.assists) for score in standings(world)}
    assert scores == {"Ash": (1, 0), "Bo": (0, 0), "Cy": (0, 1)}


@pytest.mark.parametrize(("power", "row", "dealt"), [("quad", 0, 42), ("suit", 1, 7)])
def test_a_power_up_appears_is_taken_once_and_changes_the_damage(power, row, dealt):
    world = scene(10, 13)
    fighter = world.fighters[row]
    home = fighter.x, fighter.y
    fighter.x, fighter.y = next((x, y) for kind, x, y in POWER_UP_SPOTS if kind == power)
    assert run(world, ticks=POWER_UPS_APPEAR_AT) == []
    assert run(world, ticks=5) == [PickedUp(row, power, 0)]
    fighter.x, fighter.y = home
    assert run(world, EAST, then=15) == [Hurt(1, dealt, dealt)]


@pytest.mark.parametrize(("respawn", "ticks"), [(30, 30), ("manual", 120)])
def test_a_death_costs_a_life_and_ends_on_a_pad(respawn, ticks):
    world = scene(
        10, 10.5, rules=Rules.from_dict(RULES.resolved() | {"respawn": {"ticks": respawn}})
    )
    victim = world.fighters[1]
    give(world, 1, health=1, shield=0)
    assert run(world, EAST) == [Hurt(1, 1, 0), Killed(0, 1, "bullet", out=False)]
    assert (world.fighters[0].kills, victim.deaths, level(world, 1, "lives")) == (1, 1, 4)
    assert run(world, IDLE, WEST, ticks=ticks - 2) == []
    assert not world.roster.is_alive(victim.actor)
    run(world)
    assert (level(world, 1, "health"), level(world, 1, "lives")) == (100, 4)
    assert (victim.x, victim.y) in arena.PADS


def last_lives():
    world = scene(10, 16)
    for row in 0, 1:
        give(world, row, health=1, shield=0, lives=1)
    return world


def test_the_last_side_standing_wins_and_then_nothing_moves():
    world = last_lives()
    assert run(world, EAST, then=20)[1:] == [Killed(0, 1, "bullet", out=True), Ended()]
    assert describe_result(world) == "Blue wins"
    final = world.state.checksum()
    assert run(world, Controls(1, 1, bullet=True), ticks=5) == []
    assert world.state.checksum() == final


def test_the_last_two_trading_in_one_tick_is_a_draw():
    world = last_lives()
    run(world, EAST, WEST, then=20)
    assert describe_result(world) == "Draw"


def test_a_shot_from_beyond_the_grave_still_makes_a_draw():
    world = last_lives()
    run(world, EAST, then=5)
    run(world, IDLE, WEST, then=20)
    assert describe_result(world) == "Draw"


def test_a_shot_keeps_its_team_when_its_owner_is_out():
    world = scene(10, 28, 16)
    run(world, EAST)
    world.roster.despawn(world.fighters[0].actor)
    assert run(world, ticks=49) == [Hurt(1, 14, 14)]


@pytest.mark.parametrize(
    ("teams", "kills", "result"),
    [(2, (2, 3, 2), "Blue wins"), (0, (2, 3, 2), "Bo wins"), (2, (1, 2, 1), "Draw")],
)
def test_at_the_time_limit_kills_decide(teams, kills, result):
    world = scene(10, 14, 18, teams=teams, ticks=5)
    for fighter, count in zip(world.fighters, kills, strict=True):
        fighter.kills = count
    assert run(world, ticks=4) == []
    assert run(world) == [Ended()]
    assert describe_result(world) == result


@pytest.mark.parametrize("teams", [0, 2, 3, 4])
def test_eight_players_start_on_eight_pads(teams):
    world = new_world(players=8, teams=teams)
    assert sorted((fighter.x, fighter.y) for fighter in world.fighters) == sorted(arena.PADS)


def test_the_game_passes_the_sync_test_through_deaths_and_respawns():
    rules = Rules.from_dict(RULES.resolved() | {"respawn": {"ticks": 20}})
    world, rng = new_world(rules, players=8, teams=0), random.Random(1)
    inputs = [(rng.getrandbits(64), rng.getrandbits(64)) for _ in range(300)]
    sync_test(world.state, partial(step, world), inputs, depth=3)
    assert any(fighter.deaths for fighter in world.living_fighters())


def test_fuzz_any_input_is_a_legal_move():
    rules = Rules.loads("[resources.health]\nmax = 60000")  # endless ammo fills the air with shots
    world, rng = new_world(rules, players=8, teams=0, ticks=1_000_000), random.Random(2)
    for _ in range(20 * FUZZ):
        held = tuple(rng.getrandbits(64) for _ in world.fighters)
        for _ in range(20):
            step(world, held)
            assert all(arena.can_stand_at(fighter.x, fighter.y) for fighter in world.fighters)
    assert any(fighter.dealt for fighter in world.fighters)

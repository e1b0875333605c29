"""Opening a save after a balance patch."""

import pytest
from roster.support.games import ARMOR, duel, levels, refused, rules_with, run

from tiptap_actors import WORLD, Roster, Rules, SnapshotError


def migrated(old, rules, capacity=4, renamed=None):
    new = Roster(rules, capacity)
    new.batch.spawn(capacity, team=9)
    new.restore(old.snapshot(), migrate=True, renamed=renamed)
    Roster(rules, capacity).restore(new.snapshot())  # raises unless every row is sound
    return new


def test_the_same_rules_migrate_to_the_same_state():
    old, _, _ = duel(ARMOR)
    assert migrated(old, old.rules).snapshot() == old.snapshot()


def test_ids_teams_timers_and_the_allocator_survive():
    old, a, b = duel("[respawn]\nticks = 9\nprotection_ticks = 5")
    gone = old.spawn()
    old.despawn(gone)
    old.kill(b)
    run(old, 2)
    new = migrated(old, rules_with("[respawn]\nticks = 1"))
    assert (list(new), len(new), new.elapsed, new.team(b)) == ([a, b], 2, 2, 2)
    assert (new.protection(a), new.countdown(b), gone in new) == (3, 7, False)
    assert new.batch.spawn(2).tolist() == old.batch.spawn(2).tolist()


def test_resources_and_kinds_match_by_name_though_their_numbers_move():
    old, a, b = duel(f"{ARMOR}[resources.mana]\nmax = 9\n[kinds.tank]\n[kinds.unused]")
    old.set_kind(b, "tank")
    old.drain(a, "armor", 5)
    text = "[resources.ammo]\nmax = 30\nspawn = 12\n[resources.armor]\nmax = 20\n"
    text += "[kinds.boss]\n[kinds.tank]\nresources.ammo.spawn = 3"
    new = migrated(old, rules_with(text), renamed={"mana": None})
    assert levels(new, a) == {"health": 100, "ammo": 12, "armor": 45}
    assert levels(new, b) == {"health": 100, "ammo": 3, "armor": 50}
    assert (new.kind(a), new.kind(b)) == ("default", "tank")


def test_a_new_resource_starts_at_spawn_for_those_down_too():
    old, _, down = duel()
    old.kill(down)
    new = migrated(old, rules_with(ARMOR + "keep = true\nper_actor_max = true"))
    new.revive(down)
    assert new.level(down, "armor") == 50


def test_capacity_may_grow_but_not_shrink():
    old, a, b = duel(capacity=2)
    new = migrated(old, old.rules, 5000)
    assert list(new) == [a, b]
    assert new.batch.row(new.batch.spawn(4998)).tolist() == list(range(2, 5000))
    with refused(old, SnapshotError, "capacity can only grow"):
        old.restore(new.snapshot(), migrate=True)


@pytest.mark.parametrize(("new_delay", "wait"), [(50, 6), (3, 3), (0, 1)])
def test_a_regen_delay_survives_up_to_the_longest_new_one(new_delay, wait):
    old, a, _ = duel("regen = { amount = 1, delay_ticks = 6 }")
    old.hit(WORLD, a, 10)
    new = migrated(old, rules_with(f"regen = {{ amount = 1, delay_ticks = {new_delay} }}"))
    run(new, wait)
    assert new.level(a, "health") == 91


@pytest.mark.parametrize(("still_allowed", "maximum"), [("true", 77), ("false", 50)])
def test_an_own_maximum_survives_while_the_rules_allow_one(still_allowed, maximum):
    old, a, _ = duel(ARMOR + "per_actor_max = true")
    old.set_maximum(a, "armor", 77)
    new = migrated(old, rules_with(f"per_actor_max = true\n{ARMOR}per_actor_max = {still_allowed}"))
    assert (new.maximum(a, "health"), new.maximum(a, "armor")) == (100, maximum)


def test_a_new_life_resource_leaves_the_dead_dead():
    old, alive, down = duel()
    old.kill(down)
    rules = Rules.loads('life = "hull"\n[resources.hull]\nmax = 7')
    new = migrated(old, rules, renamed={"health": None})
    assert new.batch.level([alive, down], "hull").tolist() == [7, 0]


def test_a_change_of_life_that_would_kill_or_revive_is_an_error():
    new = Roster(Rules.loads(f'life = "armor"\n{ARMOR}'), 4)
    for resource in ("health", "armor"):
        old, _, b = duel(ARMOR)
        old.set_level(b, resource, 0)
        with refused(new, SnapshotError, "would kill or revive the actor in row 1"):
            new.restore(old.snapshot(), migrate=True, renamed={"health": None})


def purse(name, more=""):
    return rules_with(f"[resources.{name}]\nmax = 60000\nper_actor_max = true\n{more}")


@pytest.fixture
def miser():
    roster = Roster(purse("gold", "[kinds.tank]"), 4)
    actor = roster.spawn(kind="tank")
    roster.set_level(actor, "gold", 12)
    roster.set_maximum(actor, "gold", 99)
    return roster, actor


def test_a_rename_keeps_what_the_old_name_had(miser):
    old, actor = miser
    renamed = {"gold": "coins", "tank": "brute", "silver": "coins"}  # the last is for older saves
    new = migrated(old, purse("coins", "[kinds.brute]\n[kinds.able]"), renamed=renamed)
    assert (new.level(actor, "coins"), new.maximum(actor, "coins")) == (12, 99)
    assert new.kind(actor) == "brute"
    assert migrated(new, new.rules, renamed=renamed).snapshot() == new.snapshot()


@pytest.mark.parametrize(("now", "level"), [("", 100), (500, 600), (200, 300), (900, 600)])
def test_health_does_not_outlast_the_buff_that_gave_it(now, level):
    def buff(bonus):
        return f"[effects.buff]\nticks = 9\nfill = true\nmax.health = {bonus}" if bonus else ""

    old, a, _ = duel(buff(500))
    old.apply(a, a, "buff")
    new = migrated(old, rules_with(buff(now)), renamed={"buff": None} if not now else None)
    assert new.level(a, "health") == level
    run(new, 9)
    assert new.level(a, "health") == 100


@pytest.mark.parametrize("rule", ["stats.power", "max.health"])
@pytest.mark.parametrize("pulse", ["", "pulse.every_ticks = 5"])
def test_a_running_effect_cannot_start_to_take_an_amount(rule, pulse):
    def sword(value):
        return f"[stats]\npower = 1\n[effects.sword]\nticks = 9\n{pulse}\n{rule} = {value}"

    old, armed, unarmed = duel(sword(50))
    new = Roster(rules_with(sword('"amount"')), 4)
    new.restore(old.snapshot(), migrate=True)  # nobody has the effect yet
    old.apply(armed, armed, "sword")
    advice = "'sword' now takes an .amount.*give the new effect a new name"
    with refused(new, SnapshotError, advice):
        new.restore(old.snapshot(), migrate=True)
    with refused(new, SnapshotError, advice):
        new.spawn_from(old.export(armed))
    assert new.effects(new.spawn_from(old.export(unarmed))) == ()


def timed_rules(ticks_per_second, bits=16):
    text = f"bits = {bits}\nticks_per_second = {ticks_per_second}\n"
    return Rules.loads(text + "resources.health.max = 1\neffects.rested.ticks = 1")


TIMERS = {
    "rested.remaining": lambda roster, actor, ticks: roster.apply(actor, actor, "rested", ticks),
    "protection": lambda roster, actor, ticks: roster.protect(actor, ticks),
    "countdown": lambda roster, actor, ticks: (
        roster.kill(actor) and roster.begin_respawn(actor, ticks)
    ),
}


@pytest.mark.parametrize("timer", TIMERS)
@pytest.mark.parametrize(("bits", "ticks"), [(16, 45 * 60 * 20), (32, 2**30)])
def test_a_timer_that_outgrows_its_bits_at_a_higher_tick_rate_is_refused(timer, bits, ticks):
    old = Roster(timed_rules(20, bits), 1)
    actor = old.spawn()
    assert TIMERS[timer](old, actor, ticks)
    new = Roster(timed_rules(60, bits), 1)
    message = f"= {3 * ticks}, which does not fit in {bits} bits"
    with refused(new, SnapshotError, f"row 0 of the snapshot .*{message}"):
        new.restore(old.snapshot(), migrate=True)
    with refused(new, SnapshotError, f"the character .*{message}"):
        new.spawn_from(old.export(actor))


def test_45_minutes_survive_a_higher_tick_rate_with_32_bits():
    old = Roster(timed_rules(20), 1)
    actor = old.spawn()
    old.apply(actor, actor, "rested", "45min")
    assert migrated(old, timed_rules(60, bits=32)).remaining(actor, "rested") == 45 * 60 * 60


def test_a_large_roster_is_converted_whole():
    text = "ticks_per_second = {}\nresources.health.max = 1\n"
    text += "effects = {{ a.ticks = 10, b.ticks = 20, c.ticks = 30 }}"
    old = Roster(Rules.loads(text.format(10)), 30_000)  # whose effects take more than one piece
    actor = old.spawn()
    old.batch.apply(actor, actor, ["a", "b", "c"])
    new = Roster(Rules.loads(text.format(20)), 30_000)
    new.restore(old.snapshot(), migrate=True)
    assert [new.remaining(actor, name) for name in "abc"] == [20, 40, 60]

"""`export`, `spawn_from` and `grow`."""

import json
from decimal import Decimal

import pytest
from roster.support.games import GOLDEN, duel, levels, refused, unchanged
from roster.support.heroes import PATCHED, RULES, patch, veteran
from roster.support.saved import Saved

from tiptap_actors import EVERY_ROW, WORLD, Instance, Roster, RosterFullError, SnapshotError
from tiptap_actors.rollback import State, Timeline


def stored():
    return json.loads((GOLDEN / "character_v1.json").read_text("utf-8"))


def assert_is_the_veteran(roster, hero, enemy):
    assert levels(roster, hero) == {"health": 700_000, "barrier": 78_800, "gold": 1_234_567_890}
    assert (roster.maximum(hero, "health"), roster.base_maximum(hero, "health")) == (
        1_260_000,
        900_000,
    )
    assert [roster.stat(hero, name) for name in ("armor", "speed")] == [-25, 110]
    assert roster.instances(hero, "bleed") == [
        Instance(enemy, 1_727_999, 2, 70_000),
        Instance(hero, 179, 1, 5),
    ]
    assert (roster.remaining(hero, "vigor"), roster.protection(hero)) == (2**31 - 1, 11)
    assert (roster.kind(hero), roster.team(hero)) == ("vampire", 1)


def test_a_version_1_character_opens_whole():
    roster = Roster(RULES, 3)
    roster.spawn()
    hero = roster.spawn_from(stored())
    assert_is_the_veteran(roster, hero, WORLD)
    assert roster.attackers(hero) == [] and roster.export(hero) == stored()


def test_a_version_3_snapshot_opens_whole():
    data, roster = (GOLDEN / "roster_v3.bin").read_bytes(), Roster(RULES, 4)
    roster.restore(data)
    assert_is_the_veteran(roster, *roster)
    assert roster.checksum() == veteran()[0].checksum() and Saved.parse(data).to_bytes() == data


def test_an_export_leaves_out_what_is_not_running():
    roster, actor, _ = duel("[effects.x]\nticks = 5")
    assert list(roster.export(actor))[-3:] == ["kind", "team", "levels"]
    roster.despawn(actor)
    with pytest.raises(IndexError, match="stale"):
        roster.export(actor)


@pytest.mark.parametrize("rules", [RULES, patch(("100_000", "99_000"))], ids=["same", "patched"])
@pytest.mark.parametrize(
    ("path", "value", "message"),
    [
        ("version", 3, "version is 3, and this release reads 1 to 2"),
        ("rules", 5, "rules is 5"),
        ("team", True, "team is True"),
        ("kind", "vampyre", "kinds? .*'vampyre'"),
        ("colour", 1, "colour is unknown"),
        ("countdown", 5, "countdown is 5; one who is alive has none"),
        ("levels.gold", -1, "levels.gold is -1"),
        ("levels.gold", 5.5, "levels.gold is 5.5"),
        ("levels.gold", float("inf"), "levels.gold is inf"),
        ("levels.gold", Decimal("1e99999999"), "levels.gold is Decimal"),
        ("levels.gold", "9", "levels.gold is '9'"),
        ("stats.armor", 2**31, "stats.armor is 2147483648"),
        ("maximums.mana", 9, "maximums.mana is unknown"),
        ("effects.bleed.instances", [], r"effects.bleed.instances is \[\]"),
        ("effects.bleed.instances.1.stacks", 0, r"effects.bleed.instances\[1\].stacks is 0"),
        ("effects.bleed.instances.0.source", 7, r"instances\[0\].source is 7"),
        ("effects.bleed.rule.pulse", 7, "effects.bleed.rule is"),
    ],
)
def test_damage_is_refused_by_its_key(rules, path, value, message):
    roster, table = Roster(rules, 2), (data := stored())
    *parents, key = [int(each) if each.isdigit() else each for each in path.split(".")]
    for parent in parents:
        table = table[parent]
    table[key] = value
    with refused(roster, SnapshotError, message):
        roster.spawn_from(data)


def test_a_full_roster_refuses_a_character():
    roster = Roster(RULES, 1)
    roster.spawn()
    with refused(roster, RosterFullError):
        roster.spawn_from(stored())


def retyped(value, number_type):
    """The value as a database might give it back: with other numbers, and no empty tables."""
    if isinstance(value, dict):
        return {key: retyped(item, number_type) for key, item in value.items() if item != {}}
    if isinstance(value, list):
        return [retyped(item, number_type) for item in value]
    return number_type(value) if type(value) is int else value


@pytest.mark.parametrize("rules", [RULES, PATCHED], ids=["same", "patched"])
@pytest.mark.parametrize("number_type", [int, float, Decimal, lambda n: Decimal(f"{n}.00")])
def test_a_character_from_a_database_is_the_same_actor(rules, number_type):
    source, hero, _ = veteran()
    source.apply(hero, hero, "ward")
    character = source.export(hero)
    assert character["effects"]["ward"]["rule"] == {}
    roster = Roster(rules, 2)
    expected = roster.export(roster.spawn_from(character))
    opened = roster.export(roster.spawn_from(retyped(character, number_type)))
    assert json.dumps(opened) == json.dumps(expected)


def test_put_under_other_rules_points_to_export():
    (roster, hero, _), other = veteran(), Roster(patch(("100_000", "9")), 1)
    with pytest.raises(ValueError, match="export"):
        other.put([other.spawn()], roster.take([hero]))


class Game:
    def __init__(self, roster):
        self.roster = roster


@pytest.mark.parametrize("part", [lambda roster: roster, Game], ids=["a part", "in an object"])
def test_growing_keeps_ids_the_batch_and_a_state_but_not_under_a_timeline(part):
    roster, hero, enemy = veteran()
    batch, state = roster.batch, State(game=part(roster))
    before, _ = state.snapshot(), state.checksum()
    timeline = Timeline(state, lambda inputs: None)
    with refused(roster, RuntimeError, "cannot grow under a timeline"):
        roster.grow(5000)
    del timeline
    state.restore(before)
    roster.grow(5000)
    assert_is_the_veteran(roster, hero, enemy)
    newcomers = batch.spawn(4998)
    assert batch.apply(hero, newcomers, "haste").all() and batch.is_alive(EVERY_ROW).sum() == 5000
    with unchanged(state):
        saved = state.snapshot()
        roster.tick()
        state.restore(saved)
    state.restore(before, migrate=True)
    assert len(roster) == 2
    with refused(roster, ValueError, "capacity is 4; it must be 5000 to"):
        roster.grow(4)


def test_a_game_can_keep_the_results_of_32_bit_rules():
    roster, hero, enemy = veteran()
    roster.unprotect(hero)
    game = Game(roster)
    game.told, game.running = roster.explain(enemy, hero, 9), roster.instances(hero, "bleed")
    game.hits, state = roster.batch.hit(enemy, [[hero]], 2**30), State(game=game)
    expected, saved = repr((game.told, game.running, game.hits)), state.snapshot()
    game.told = game.running = game.hits = None
    state.restore(saved)
    assert repr((game.told, game.running, game.hits)) == expected
    assert game.hits.dealt.tolist() == [[778_800]]

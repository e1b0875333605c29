"""`export`, `spawn_from` and `grow`."""

import json

import pytest
from core.support.games import GOLDEN, duel, levels, refused, rules_with, run, unchanged
from core.support.heroes import RULES, patch, veteran
from core.support.lcg import Lcg
from core.support.random_rpg import random_rpg_rules
from core.support.saved import Saved
from fuzz.support.cases import SCALE

from tiptap_actors import EVERY_ROW, WORLD, Instance, Roster, RosterFullError, Rules, SnapshotError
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
        ("version", 2, "version is 2, and this release reads 1"),
        ("rules", 5, "rules is 5"),
        ("team", True, "team is True"),
        ("kind", "vampyre", "kind .*'vampyre'"),
        ("colour", 1, "colour is unknown"),
        ("countdown", 5, "countdown is 5; one who is alive has none"),
        ("levels.gold", -1, "levels.gold is -1"),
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


def test_a_character_is_asked_about_a_lost_name_only_if_another_is_new():
    without = ('slow = { ticks = "5s", stats.speed = "-amount" }', ""), ('["slow"]', "[]")
    roster = Roster(patch(*without), 1)
    assert "slow" not in roster.effects(roster.spawn_from(stored()))
    roster = Roster(patch(("slow", "chill")), 1)
    with refused(roster, SnapshotError, "'slow' has gone and .* is new"):
        roster.spawn_from(stored())
    assert roster.stat(roster.spawn_from(stored(), renamed={"slow": "chill"}), "speed") == 110


def test_a_name_that_is_used_again_is_renamed_only_in_characters_from_before():
    def rules(*names):
        return rules_with("".join(f"[effects.{name}]\nticks = 5\n" for name in names))

    renamed, before, after = {"burn": "scorch"}, rules("burn"), rules("burn", "scorch")
    later = rules("burn", "scorch", "stun")
    for old, new, effect in ((before, after, "scorch"), (after, later, "burn")):
        roster, patched = Roster(old, 1), Roster(new, 1)
        roster.apply(WORLD, actor := roster.spawn(), "burn")
        assert patched.effects(patched.spawn_from(roster.export(actor), None, renamed)) == (effect,)


def test_put_under_other_rules_points_to_export():
    (roster, hero, _), other = veteran(), Roster(patch(("100_000", "9")), 1)
    with pytest.raises(ValueError, match="export"):
        other.put([other.spawn()], roster.take([hero]))


def test_years_away_take_no_time():
    roster = Roster(RULES, 2)
    hero = roster.spawn()
    roster.set_level(hero, "health", 99_000)
    roster.apply(hero, hero, "curse", ticks=2**31 - 1)
    roster.apply(hero, hero, "ward", ticks=2_000_000_000)
    back = roster.spawn_from(roster.export(hero), away=1_999_999_000)
    assert (roster.level(back, "health"), roster.remaining(back, "ward")) == (100_000, 1_000)
    roster.despawn(back)
    assert roster.effects(roster.spawn_from(roster.export(hero), away=2**62)) == ("curse",)


def test_time_away_is_exactly_what_ticks_would_give():
    for seed in range(25 * SCALE):
        random = Lcg(seed)
        rules = Rules.from_dict(random_rpg_rules(random.pick))
        roster, alone = Roster(rules, 2), Roster(rules, 1)
        actor = roster.spawn(kind=random.pick(rules.kinds))
        for effect in rules.effects:
            roster.batch.apply(actor, actor, [effect], random.pick((None, 150, 400)), 3)
        roster.hit(WORLD, actor, random.below(30))
        data, away = roster.export(actor), 200 + random.below(400)
        expected = alone.spawn_from(data)
        run(alone, away)
        assert roster.export(roster.spawn_from(data, away=away)) == alone.export(expected), seed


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

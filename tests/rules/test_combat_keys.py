"""What effects, seconds, rates and the game's own table resolve to."""

import copy
import pickle

import numpy as np
import pytest
from roster.support.games import ARMOR, GOLDEN, HEALTH, rules_with

from tiptap_actors import Rules

EVERY_COMBAT_KEY = Rules.load(GOLDEN / "every_combat_key.toml")


def timed(text, per_second=60):
    return Rules.loads(f"ticks_per_second = {per_second}\n{HEALTH}{text}")


def effect(text):
    return rules_with(f"[damage.fire]\n[effects.x]\nticks = 5\n{text}").resolved()["effects"]["x"]


def test_rules_without_the_new_tables():
    rules = rules_with()
    assert (rules.effects, rules.ticks_per_second, rules.game) == ((), None, {})
    assert rules == rules_with("[effects]\n[game]") != rules_with("[teams]")


def test_an_effects_defaults():
    assert effect("") == {
        **{"ticks": 5, "again": "refresh", "max_stacks": 1, "keep": False, "hostile": False},
        **{"pulse": False, "dealt": 1, "taken": 1, "max": {}, "fill": False, "cures": []},
    }


def test_a_pulse_that_hits_is_hostile_and_one_that_drains_takes_life():
    hits, drains = (effect(f"pulse = {{ every_ticks = 2, {key} = 3 }}") for key in ("hit", "drain"))
    assert hits["pulse"] == {"every_ticks": 2, "hit": 3, "damage_type": "default"}
    assert drains["pulse"] == {"every_ticks": 2, "drain": 3, "resource": "health"}
    assert (hits["hostile"], drains["hostile"]) == (True, False)


def test_default_covers_the_damage_types_not_named():
    assert effect("taken = { default = 0.5 }") == effect('taken = { default = "50%", fire = 0.5 }')
    assert effect('taken.fire = "blocked"')["taken"] == {"default": 1, "fire": "blocked"}


def test_effects_are_sorted_and_lists_that_are_sets_have_no_order():
    def having(cures, allied):
        effects = f"[effects]\nz = {{ ticks = 1, cures = {cures} }}\nb.ticks = 1\na.ticks = 1"
        return rules_with(f"{effects}\n[teams]\nallied = {allied}")

    rules = having(["b", "a", "b"], [[9, 3], [1, 2], [2, 1]])
    assert rules == having(["a", "b"], [[1, 2], [3, 9]])
    assert rules.effects == ("a", "b", "z")


def test_an_effect_is_false_for_a_kind_that_is_immune():
    rules = rules_with("[effects]\nx.ticks = 1\noff = false\n[kinds.a]\neffects.x = false")
    assert rules.resolved("a")["effects"] == {"off": False, "x": False}
    assert [bool(each) for each in rules.resolved()["effects"].values()] == [False, True]


def test_spawn_follows_a_maximum_that_an_effect_changes():
    resources = rules_with(ARMOR + "[effects.x]\nticks = 1\nmax.armor = -5").resolved()["resources"]
    assert (resources["health"]["spawn"], "spawn" in resources["armor"]) == (100, False)


@pytest.mark.parametrize(
    ("time", "per_second", "ticks"),
    [
        ("2.5s", 60, 150),
        (" 2.5 s ", 60, 150),
        ("300ms", 60, 18),
        ("1/3s", 60, 20),
        ("0.25s", 10, 3),
        ("0.35s", 10, 4),
        ("249ms", 10, 2),
        ("1ms", 20, 1),
        ("0s", 20, 0),
    ],
)
def test_a_time_is_the_nearest_tick_with_halves_up_and_only_zero_is_none(time, per_second, ticks):
    rules = timed(f'[respawn]\nprotection_ticks = "{time}"', per_second)
    assert rules.resolved()["respawn"]["protection_ticks"] == ticks


def test_every_tick_count_may_be_a_time():
    text = """
        regen = { amount = 1, every_ticks = T, delay_ticks = T }
        decay = { amount = 1, every_ticks = T }
        [respawn]
        ticks = T
        protection_ticks = T
        [effects]
        x = { ticks = T, pulse = { every_ticks = T, hit = 1 } }
        [attackers]
        count = 1
        ticks = T
        [kinds.a]
        respawn.ticks = T
    """
    assert timed(text.replace("T", '"2s"')) == timed(text.replace("T", "120"))


@pytest.mark.parametrize("rate", ['"1/24"', '"2.5/s"', '"2.5 / s"', '"5/2/s"', '"2/48"'])
def test_a_rate_is_held_by_the_tick(rate):
    assert timed(f"decay.rate = {rate}").resolved()["resources"]["health"]["decay"] == {
        "rate": "1/24"
    }


def test_a_kinds_rate_replaces_an_amount_and_the_reverse():
    resources = EVERY_COMBAT_KEY.resolved("undead")["resources"]
    delay = {"delay_ticks": 3, "delay_after": "hit"}
    assert resources["health"]["regen"] == {"amount": 1, "every_ticks": 3} | delay
    assert resources["mana"]["regen"] == {"rate": "1/4"} | delay | {"delay_ticks": 0}


def test_flat_and_resist_merge_by_key():
    boss, undead = (EVERY_COMBAT_KEY.resolved(kind)["damage"] for kind in ("boss", "undead"))
    assert (boss["lava"]["flat"], boss["poison"]["flat"]) == ({"amount": 5, "leak": 2}, 0)
    assert undead["poison"]["resist"] == {"resource": "armor", "half_at": 40}
    assert undead["lava"]["resist"] is False


def test_the_games_table_keeps_its_types_and_sorts_its_keys():
    assert repr(EVERY_COMBAT_KEY.game) == (
        "{'hardcore': False, 'title': 'Épée', "
        "'weapons': {'sword': {'combo': (1, 1, 2), 'damage': 12, 'reach': 1.5}}}"
    )


def test_the_games_table_is_read_only_throughout_and_can_be_copied():
    game = rules_with("[[game.waves]]\nsize = 3").game
    for table, key in [(game, "waves"), (game["waves"], 0), (game["waves"][0], "size")]:
        with pytest.raises(TypeError):
            table[key] = 1
    assert copy.deepcopy(game) == pickle.loads(pickle.dumps(game)) == {"waves": ({"size": 3},)}
    assert pickle.loads(pickle.dumps(EVERY_COMBAT_KEY)).game == EVERY_COMBAT_KEY.game


def test_peers_cannot_differ_unnoticed_in_the_games_table():
    values = ("1", "1.0", "true", '"1"', "[1]", "{ a = 1 }", "1.0000000000000002", "inf")
    rules = [rules_with(f"[game]\nx = {value}") for value in values]
    assert len(set(rules)) == len({each.fingerprint for each in rules}) == len(values)


def test_the_games_table_takes_numpy_numbers():
    file = {"resources": {"health": {"max": 100}}, "game": {"x": (np.int8(1), np.float32(0.5))}}
    assert Rules.from_dict(file) == rules_with("[game]\nx = [1, 0.5]")

"""Defaults, merging, numbering, and Rules as a value."""

import copy
import pickle
import tomllib
import types
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest
from roster.support.games import ARMOR, GOLDEN, HEALTH, rules_with

from tiptap_actors import Rules

FULL = {"scale": 1, "round": "down", "min": 0}
EVERY_KEY = GOLDEN / "every_key.toml"
each_golden_file = pytest.mark.parametrize("path", [EVERY_KEY, GOLDEN / "every_combat_key.toml"])


def damage(text, kind="default", name="default"):
    return rules_with(text).resolved(kind)["damage"][name]


def with_scale(scale):
    file = {"resources": {"health": {"max": 1}}, "damage": {"default": {"enemy": {"scale": scale}}}}
    return Rules.from_dict(file)


def test_defaults():
    health = {"max": 100, "spawn": 100, "keep": False, "per_actor_max": False}
    plain = {"absorb": [], "flat": 0, "enemy": FULL, "ally": "blocked", "self": FULL}
    plain |= {
        "floor": 0,
        "resist": False,
        "ignores_protection": False,
        "needs_living_source": False,
    }
    assert rules_with().resolved() == {
        "life": "health",
        "resources": {"health": health | {"regen": False, "decay": False}},
        "respawn": {"ticks": "manual", "protection_ticks": 0},
        "damage": {"default": plain},
        "effects": {},
    }


def test_defaults_of_regen_decay_and_layers():
    text = (
        f'regen.amount = 2\ndecay.amount = 3\n{ARMOR}[[damage.default.absorb]]\nresource = "armor"'
    )
    health = rules_with(text).resolved()["resources"]["health"]
    assert health["regen"] == {
        "amount": 2,
        "every_ticks": 1,
        "delay_ticks": 0,
        "delay_after": "hit",
    }
    assert health["decay"] == {"amount": 3, "every_ticks": 1}
    assert damage(text)["absorb"] == [{"resource": "armor", "share": 1, "round": "down", "leak": 0}]


@each_golden_file
def test_the_three_readers_agree(path):
    text = path.read_text("utf-8")
    rules = Rules.load(path)
    assert rules == Rules.load(str(path)) == Rules.loads(text)
    assert rules == Rules.from_dict(types.MappingProxyType(tomllib.loads(text)))


def test_life_and_the_defaults_are_number_zero_and_the_rest_are_sorted():
    rules = rules_with(f"[resources.zeal]\nmax = 1\n{ARMOR}[kinds.z]\n[kinds.a]\n[damage.acid]")
    assert rules.resources == ("health", "armor", "zeal")
    assert (rules.kinds, rules.damage_types) == (("default", "a", "z"), ("default", "acid"))


@each_golden_file
def test_the_order_of_keys_never_matters(path):
    def backwards(value):
        if isinstance(value, dict):
            return {key: backwards(value[key]) for key in reversed(value)}
        return [backwards(item) for item in value] if isinstance(value, list) else value

    rules = Rules.from_dict(backwards(tomllib.loads(path.read_text("utf-8"))))
    assert (rules, rules.fingerprint) == (Rules.load(path), Rules.load(path).fingerprint)


def test_changing_any_one_number_changes_the_rules_and_their_fingerprint():
    file = tomllib.loads(EVERY_KEY.read_text("utf-8"))

    def numbers(table):
        for key, value in table.items() if isinstance(table, dict) else enumerate(table):
            if isinstance(value, (dict, list)):
                yield from numbers(value)
            elif type(value) is int:
                yield table, key

    variants = [Rules.from_dict(file)]
    for table, key in numbers(file):
        table[key] += 1
        variants.append(Rules.from_dict(file))
        table[key] -= 1
    assert (
        len(set(variants)) == len({rules.fingerprint for rules in variants}) == len(variants) > 30
    )


def test_tables_merge_by_key_and_anything_else_replaces():
    rules = rules_with(
        f"regen = {{ amount = 2, delay_ticks = 9 }}\ndecay.amount = 1\n{ARMOR}"
        '[damage.default]\nabsorb = [{ resource = "armor", share = 0.5, leak = 4 }]\n'
        "[kinds.a]\nresources.health = { regen.amount = 5, decay = false }\n"
        'damage.default.absorb = [{ resource = "armor" }]'
    ).resolved("a")
    health = rules["resources"]["health"]
    assert (health["regen"]["amount"], health["regen"]["delay_ticks"]) == (5, 9)
    assert health["decay"] is False
    assert rules["damage"]["default"]["absorb"][0]["leak"] == 0


@pytest.mark.parametrize(("top", "spawn"), [("", 300), ("spawn = 100\n", 100)])
def test_defaults_fill_in_last(top, spawn):
    rules = rules_with(top + "[kinds.tank]\nresources.health.max = 300")
    assert rules.resolved("tank")["resources"]["health"]["spawn"] == spawn


@pytest.mark.parametrize("count", [1, 2, 3, 4])
def test_later_tables_win_for_a_damage_type(count):
    tables = ["damage.default", "kinds.a.damage.default", "damage.fire", "kinds.a.damage.fire"]
    text = "".join(
        f"[{table}]\n" + (f"flat = {at}\n" if at <= count else "")
        for at, table in enumerate(tables, 1)
    )
    assert damage(text, "a", "fire")["flat"] == count


def test_a_relation_starts_from_full_damage_not_from_another_relation():
    got = damage('[damage.default]\nenemy = { scale = 3, round = "up" }\nself.min = 2\nally = {}')
    assert (got["self"], got["ally"]) == (FULL | {"min": 2}, FULL)


def test_a_table_over_blocked_starts_afresh():
    text = '[damage.default]\nenemy.scale = 3\n[damage.fire]\nenemy = "blocked"\n'
    text += "[kinds.a]\ndamage.fire.enemy.min = 2"
    assert damage(text, "a", "fire")["enemy"] == FULL | {"min": 2}


@pytest.mark.parametrize(
    "scale",
    [
        0.66,
        "0.66",
        ".66",
        "66%",
        "66/100",
        "6.6/10",
        Fraction(33, 50),
        Decimal("0.660"),
        np.float32(0.66),
    ],
)
def test_a_ratio_is_exact_however_it_is_typed(scale):
    assert with_scale(scale).resolved()["damage"]["default"]["enemy"]["scale"] == "33/50"


def test_the_limit_on_a_ratio_applies_after_reducing():
    assert with_scale("100000/200000") == with_scale(0.5)


def test_from_dict_takes_any_integer_and_numpy_flags():
    class Fifty:
        def __index__(self):
            return 50

    armor = {"max": Fifty(), "keep": np.True_}
    rules = Rules.from_dict({"resources": {"health": {"max": np.uint8(100)}, "armor": armor}})
    assert rules.fingerprint == rules_with(ARMOR + "keep = true").fingerprint


def test_from_dict_neither_changes_nor_keeps_its_argument():
    file = tomllib.loads(EVERY_KEY.read_text("utf-8"))
    before = copy.deepcopy(file)
    rules = Rules.from_dict(file)
    assert file == before
    file["resources"]["hull"]["regen"]["amount"] = 9
    rules.resolved()["resources"].clear()
    assert rules.resolved() == Rules.load(EVERY_KEY).resolved()


@each_golden_file
def test_resolved_rules_load_again(path):
    rules = Rules.load(path)
    for kind in rules.kinds:
        assert Rules.from_dict(rules.resolved(kind)).resolved() == rules.resolved(kind)
    with pytest.raises(KeyError, match="Did you mean 'default'"):
        rules.resolved("defualt")


def test_rules_are_values():
    rules = Rules.load(EVERY_KEY)
    copies = {copy.copy(rules), copy.deepcopy(rules), pickle.loads(pickle.dumps(rules))}
    assert copies == {rules}
    assert rules_with() == rules_with("spawn = 100") != HEALTH
    assert repr(rules_with()) == (
        "<Rules resources=('health',) kinds=('default',) damage_types=('default',)>"
    )


def test_rules_are_immutable():
    rules = rules_with()
    for name in ("resources", "kinds", "damage_types", "effects", "game", "fingerprint", "other"):
        with pytest.raises(AttributeError):
            setattr(rules, name, ())
    with pytest.raises(TypeError, match="immutable"):
        rules.__setstate__(rules_with(ARMOR).__getstate__())
    assert rules == rules_with()

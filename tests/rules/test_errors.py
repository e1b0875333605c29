"""Bad rules are refused with the key's path, its value and what is allowed."""

import numpy as np
import pytest
from roster.support.games import ARMOR, HEALTH, rules_with

from tiptap_actors import Rules, RulesError

DAMAGE, KIND = "[damage.default]\n", "[kinds.tank]\n"
LAYERS = ARMOR + DAMAGE + "absorb = "
WHOLE = "it must be a whole number, 0 to 65535"

# What follows 100 health, how the message starts, and what else it says.
MISTAKES = [
    ("spwan = 5", "resources.health.spwan is 5", "Did you mean 'spawn'?"),
    ("[resource.armor]", "resource is {'armor': {}}", "Did you mean 'resources'?"),
    (
        "regen = { amount = 1, evry_ticks = 2 }",
        "resources.health.regen.evry_ticks is 2",
        "'every_t",
    ),
    (
        "decay = { amount = 1, delay_ticks = 2 }",
        "resources.health.decay.delay_ticks is 2",
        "unknown",
    ),
    ("spawn = 65536", "resources.health.spawn is 65536", WHOLE),
    ("spawn = -1", "resources.health.spawn is -1", WHOLE),
    ("spawn = 1.5", "resources.health.spawn is 1.5", WHOLE),
    ("spawn = inf", "resources.health.spawn is Infinity", WHOLE),
    ("spawn = true", "resources.health.spawn is true", WHOLE),
    ('spawn = "5"', "resources.health.spawn is '5'", "without quotes"),
    ("spawn = 0", "resources.health.spawn is 0", "life resource it must be 1 to 65535"),
    ("keep = true", "resources.health.keep is true", "life resource cannot be kept"),
    ("per_actor_max = 1", "resources.health.per_actor_max is 1", "true or false"),
    ("regen = true", "resources.health.regen is true", "a table or false"),
    ("regen = 0", "resources.health.regen is 0", "a table or false"),
    ("regen.every_ticks = 2", "resources.health.regen.amount is missing", WHOLE),
    ("decay = { amount = 1, every_ticks = 0 }", "resources.health.decay.every_ticks is 0", "1 to"),
    ('regen.delay_after = "used"', "resources.health.regen.delay_after is 'used'", "mean 'use'?"),
    ('[resources."my armor"]', "resources.'my armor'.max is missing", WHOLE),
    ('[resources.""]', "resources has the name ''", "1 to 64 characters"),
    ('[kinds."a\\u001b"]', "kinds has the name 'a\\x1b'", "no control characters"),
    ('[kinds."\u00e9"]\n[kinds."e\u0301"]', "kinds has 'e\u0301' twice", "Unicode"),
    ("[respawn]\nticks = 65536", "respawn.ticks is 65536", '0 to 65535, or "manual"'),
    ('[respawn]\nticks = "Manual"', "respawn.ticks is 'Manual'", '0 to 65535, or "manual"'),
    (DAMAGE + "enemy = 0.5", "damage.default.enemy is 0.5", '{ scale = "1/2" }, or "blocked"'),
    (DAMAGE + 'self.round = "near"', "damage.default.self.round is 'near'", "'down', 'up'"),
    (DAMAGE + "enemy.scale = -1", "damage.default.enemy.scale is -1", "a ratio, 0 to 65535"),
    (DAMAGE + "enemy.scale = nan", "damage.default.enemy.scale is NaN", "a ratio"),
    (DAMAGE + 'enemy.scale = "1/0"', "damage.default.enemy.scale is '1/0'", "a ratio"),
    (DAMAGE + 'enemy.scale = "0,66"', "damage.default.enemy.scale is '0,66'", "as in '0.66'"),
    (DAMAGE + "enemy.scale = 0.333333", "damage.default.enemy.scale is 0.333333", 'as "1/3"'),
    (DAMAGE + 'self.scale = "1/65536"', "damage.default.self.scale is '1/65536'", 'as "1/65535"'),
    (DAMAGE + "self.scale = 0.00033", "damage.default.self.scale is 0.00033", 'as "1/3030"'),
    (LAYERS + '{ resource = "armor" }', "damage.default.absorb is {", "it must be a list"),
    (LAYERS + "[{ share = 1 }]", "damage.default.absorb[0].resource is missing", "a layer needs"),
    (LAYERS + '[{ resource = "armour" }]', "damage.default.absorb[0].resource is", "mean 'armor'?"),
    (LAYERS + '[{ resource = "health" }]', "damage.default.absorb[0].resource is", "life resource"),
    (LAYERS + "[{ share = 66 }]", "damage.default.absorb[0].share is 66", "a ratio, 0 to 1,"),
    (
        LAYERS + '[{ resource = "armor" }, { resource = "armor" }]',
        "damage.default.absorb[1].resource is 'armor'",
        "only once",
    ),
    ("[damage.defualt]\nflat = 1", "damage.defualt would be a new", "Did you mean 'default'?"),
    ("[damage.Default]\nflat = 1", "damage.Default would be a new", "an empty [damage.default]"),
    ("[kinds.default]", "kinds.default is not allowed", "top-level"),
    (KIND + 'life = "health"', "kinds.tank.life is 'health'", "above the first table"),
    (
        KIND + "resources.helth.max = 1",
        "kinds.tank.resources.helth: a kind cannot add",
        "'health'?",
    ),
    (KIND + "damage.fire.flat = 1", "kinds.tank.damage.fire: a kind cannot add", "'default'"),
    (KIND + "resources.health.max = 0", "kinds.tank.resources.health.max is 0", "life resource"),
    (
        KIND + "resources.health.per_actor_max = true",
        "kinds.tank.resources.health.per_actor_max is true",
        "a kind cannot change it",
    ),
    (
        ARMOR + KIND + "resources.armor.keep = true",
        "kinds.tank.resources.armor.keep is true",
        "set it in resources.armor",
    ),
    (
        KIND + 'damage.default.absorb = [{ resource = "armor" }]',
        "kinds.tank.damage.default.absorb[0].resource is 'armor'",
        "add it under [resources]",
    ),
]


@pytest.mark.parametrize(("text", "start", "advice"), MISTAKES)
def test_a_mistake_gives_the_file_the_path_the_value_and_what_is_allowed(
    text, start, advice, tmp_path
):
    path = tmp_path / "game.toml"
    path.write_text(HEALTH + text, "utf-8")
    with pytest.raises(RulesError) as caught:
        Rules.load(path)
    assert str(caught.value).startswith(f"{path}: {start}")
    assert advice in str(caught.value)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "resources is missing; rules need 1 to 16"),
        ("[resources.hp]\nmax = 1", "life is missing from the top, .* one of 'hp'"),
        (f'life = "helth"\n{HEALTH}', "life is 'helth'; .* Did you mean 'health'"),
        ("[resources.health]\nmax = 0", "resources.health.max is 0; for the life resource"),
        ("resources = 5", "resources is 5; it must be a table"),
    ],
)
def test_rules_need_a_life_resource(text, message):
    with pytest.raises(RulesError, match=f"^{message}"):
        Rules.loads(text)


def test_a_damage_type_may_resemble_default():
    assert rules_with("[damage.assault]\n[damage.fault]").damage_types[1:] == ("assault", "fault")
    assert rules_with("[damage.defaults]\n[damage.default]").damage_types[1:] == ("defaults",)


@pytest.mark.parametrize(
    ("line", "hint"),
    [
        ("scale = 0,66", "with a point"),
        ("scale = .5", "with a point"),
        ("scale = 2/3", "put a ratio in quotes"),
        ("scale = 66 %  # Bob’s idea", "put a ratio in quotes"),
        ("scale = “2/3”", "straight quotes"),
        ("ticks = manual", "put a word in quotes"),
        ("keep = True", "lower case"),
        ("```toml", "Markdown fence"),
        ("spawn = 100  // or so", "start a comment with #"),
        ("; by Bob", "start a comment with #"),
        ("spawn: 100", "with =, as in"),
        ("[resources.броня]", "put a name in quotes"),
        ("[kinds.heavy tank]", "put a name in quotes"),
        ("spawn =\u00a0100", "no-break"),
        ("\u00a0\u00a0spawn = 100", "no-break"),
        ("\u200bspawn = 100", "invisible"),
    ],
)
def test_bad_toml_gives_the_line_and_what_to_write(line, hint):
    for ending in ("\n", "\r\n"):
        with pytest.raises(RulesError, match=f"^not valid TOML: .*line 3.*{hint}"):
            rules_with(line + ending)


def test_a_repeated_key_is_not_silently_overwritten():
    with pytest.raises(RulesError, match=r"line 3.*'max = 5'$"):
        rules_with("max = 5\n")


@pytest.mark.parametrize(
    "value", [None, b"5", [5], 5j, np.array([1, 2]), np.timedelta64(5, "s"), np.True_, object()]
)
def test_from_dict_refuses_other_values_anywhere(value):
    health = {"health": {"max": 1}}
    for file in (
        value,
        {"resources": value},
        {"resources": {"health": {"max": value}}},
        {"resources": {"health": {"max": 1, "regen": value}}},
        {"resources": health, "life": value},
        {"resources": health, "respawn": {"ticks": value}},
        {"resources": health, "damage": {"default": {"enemy": {"scale": value}}}},
        {"resources": health, "damage": {"default": {"enemy": {"round": value}}}},
        {"resources": health, "damage": {"default": {"absorb": [value]}}},
    ):
        with pytest.raises(RulesError, match="; "):
            Rules.from_dict(file)


def test_keys_must_be_text():
    for file in ({1: 2}, {"resources": {1: {"max": 1}}}, {"resources": {"\ud800": {"max": 1}}}):
        with pytest.raises(RulesError, match="the key is unknown|a name is text"):
            Rules.from_dict(file)


def test_a_missing_file_and_bytes_are_the_callers_mistakes(tmp_path):
    with pytest.raises(FileNotFoundError):
        Rules.load(tmp_path / "none.toml")
    with pytest.raises(TypeError, match="text must be a str, not bytes"):
        Rules.loads(HEALTH.encode())

"""Mistakes in effects, times, rates, credit, alliances and the game's own table."""

import pytest
from roster.support.games import ARMOR, HEALTH, rules_with

from tiptap_actors import Rules, RulesError

TIMED = "ticks_per_second = 60\n" + HEALTH
EFFECT = "[effects.x]\nticks = 5\n"
PULSE = EFFECT + "pulse.every_ticks = 1\n"
DAMAGE, KIND = "[damage.default]\n", "[kinds.a]\n"

# What follows 100 health at 60 ticks a second, how the message starts, and what else it says.
MISTAKES = [
    ("[effects.x]", "effects.x.ticks is missing", '1 to 65534, or "forever"'),
    ("[effects.x]\nticks = 0", "effects.x.ticks is 0", '1 to 65534, or "forever", or a time'),
    ("[effects.x]\nticks = 65535", "effects.x.ticks is 65535", "1 to 65534"),
    ('[effects.x]\nticks = "0s"', "effects.x.ticks is '0s'", "that is 0 ticks"),
    ('[effects.x]\nticks = "3600s"', "effects.x.ticks is '3600s'", "that is 216000 ticks"),
    ('[effects.x]\nticks = "2 weeks"', "effects.x.ticks is '2 weeks'", '"2.5s" or "300ms"'),
    ('[effects.x]\nticks = "3 seconds"', "effects.x.ticks is '3 seconds'", '"2.5s" or "300ms"'),
    ('[effects.x]\nticks = "-1s"', "effects.x.ticks is '-1s'", "1 to 65534"),
    ('[effects.x]\nticks = "2,5s"', "effects.x.ticks is '2,5s'", "as in '2.5s'"),
    ("[effects.x]\nticks = 2.5", "effects.x.ticks is 2.5", '"2.5s"'),
    ("[effects.x]\nticks = 2.5s", "not valid TOML", "put a time or rate in quotes"),
    (EFFECT + 'again = "extends"', "effects.x.again is 'extends'", "Did you mean 'extend'?"),
    (EFFECT + "stacks = 2", "effects.x.stacks is 2", "Did you mean 'max_stacks'?"),
    (EFFECT + "max_stacks = 256", "effects.x.max_stacks is 256", "1 to 255"),
    (EFFECT + "pulse = 4", "effects.x.pulse is 4", "{ every_ticks = 30, hit = 4 }"),
    (EFFECT + "pulse.hit = 4", "effects.x.pulse.every_ticks is missing", "1 to 65535"),
    (
        PULSE + "pulse.resource = 'health'",
        "effects.x.pulse has no amount",
        "one of hit, refill and drain",
    ),
    (PULSE + "pulse.hit = 1\npulse.drain = 1", "effects.x.pulse has hit and drain", "one of"),
    (
        PULSE + 'pulse.hit = 1\npulse.resource = "health"',
        "effects.x.pulse.resource is 'health'",
        "takes damage_type instead",
    ),
    (
        PULSE + 'pulse.drain = 1\npulse.damage_type = "default"',
        "effects.x.pulse.damage_type is 'default'",
        "takes resource instead",
    ),
    (
        PULSE + 'pulse.hit = 1\npulse.damage_type = "fire"',
        "effects.x.pulse.damage_type is 'fire'",
        "one of 'default'",
    ),
    (
        PULSE + 'pulse.refill = 1\npulse.resource = "helth"',
        "effects.x.pulse.resource is 'helth'",
        "Did you mean 'health'?",
    ),
    (EFFECT + 'taken = "block"', "effects.x.taken is 'block'", 'or "blocked"'),
    (EFFECT + "dealt.default = -1", "effects.x.dealt.default is -1", "a ratio"),
    (EFFECT + "taken.defualt = 0", "effects.x.taken has the name 'defualt'", "mean 'default'?"),
    (EFFECT + "max = 50", "effects.x.max is 50", "{ health = 50 }"),
    (EFFECT + "max.health = -65536", "effects.x.max.health is -65536", "-65535 to 65535"),
    (EFFECT + 'max.health = "50%"', "effects.x.max.health is '50%'", "a whole number"),
    (EFFECT + "max.helth = 5", "effects.x.max has the name 'helth'", "Did you mean 'health'?"),
    (EFFECT + 'cures = "x"', "effects.x.cures is 'x'", "a list of effects"),
    (EFFECT + 'cures = ["y"]', "effects.x.cures[0] is 'y'", "one of 'x'"),
    (EFFECT + 'cures = ["x"]', "effects.x.cures[0] is 'x'", "cannot cure itself"),
    (EFFECT + KIND + "effects.x.ticks = 9", "kinds.a.effects.x is {'ticks': 9}", "only set"),
    (EFFECT + KIND + "effects.x = 1", "kinds.a.effects.x is 1", "makes it immune"),
    (KIND + "effects.x = false", "kinds.a.effects.x: a kind cannot add", "under [effects]"),
    ("regen = { rate = 1, amount = 1 }", "resources.health.regen.amount is 1", "either rate"),
    (
        'decay = { rate = 1, every_ticks = "1s" }',
        "resources.health.decay.every_ticks is '1s'",
        "either rate",
    ),
    ('regen.rate = "5%/s"', "resources.health.regen.rate is '5%/s'", "not in percent"),
    ('regen.rate = "2/week"', "resources.health.regen.rate is '2/week'", '"2.5/s"'),
    ('regen.rate = "2,5/s"', "resources.health.regen.rate is '2,5/s'", "as in '2.5/s'"),
    ('regen.rate = "0.3333/s"', "resources.health.regen.rate is '0.3333/s'", 'as "1/180"'),
    ("regen.rate = -1", "resources.health.regen.rate is -1", "0 to 65535 points a tick"),
    (
        "regen.rate = 1\n" + KIND + "resources.health.regen.every_ticks = 2",
        "kinds.a.resources.health.regen.amount is missing",
        "0 to 65535",
    ),
    (DAMAGE + "flat.leak = 1", "damage.default.flat.amount is missing", "0 to 65535"),
    (DAMAGE + "resist = 100", "damage.default.resist is 100", "half_at = 100 }, or false"),
    (DAMAGE + "resist.half_at = 0", "damage.default.resist.half_at is 0", "1 to 65535"),
    (DAMAGE + "resist.half_at = 9", "damage.default.resist.resource is missing", "it names"),
    (
        ARMOR + KIND + 'damage.default.resist.resource = "armor"',
        "kinds.a.damage.default.resist.half_at is missing",
        "halves damage",
    ),
    (
        ARMOR + DAMAGE + 'resist = { resource = "armour", half_at = 9 }',
        "damage.default.resist.resource is 'armour'",
        "Did you mean 'armor'?",
    ),
    ("[attackers]\nticks = 9", "attackers.count is missing", "1 to 16"),
    ("[attackers]\ncount = 17", "attackers.count is 17", "1 to 16"),
    ("[attackers]\ncount = 4", "attackers.ticks is missing", "1 to 65535"),
    ("[teams]\nallied = [1, 2]", "teams.allied[0] is 1", "a pair of different teams"),
    ("[teams]\nallied = [[1, 2, 3]]", "teams.allied[0] is [1, 2, 3]", "a pair"),
    ("[teams]\nallied = [[2, 2]]", "teams.allied[0] is [2, 2]", "different teams"),
    ("[teams]\nallied = [[0, 2]]", "teams.allied[0][0] is 0", "1 to 255"),
    ("ticks_per_second = 60", "resources.health.ticks_per_second is 60", "above the first table"),
    ("[game]\nday = 2024-01-01", "game.day is datetime.date(2024, 1, 1)", "text in quotes"),
    ("[game]\nodds = [1, nan]", "game.odds[1] is NaN", "a 64-bit number"),
    ("[game]\nfar = 1e999", "game.far is 1E+999", "a 64-bit number"),
    (f"[game]\nseed = {2**63}", f"game.seed is {2**63}", "a 64-bit number"),
    ("[game]\nx = " + "[" * 16 + "]" * 16, "game.x is nested", "more than 16 deep"),
]


@pytest.mark.parametrize(("text", "start", "advice"), MISTAKES)
def test_a_mistake_gives_the_path_the_value_and_what_is_allowed(text, start, advice):
    with pytest.raises(RulesError) as caught:
        Rules.loads(TIMED + text)
    assert str(caught.value).startswith(start)
    assert advice in str(caught.value)


@pytest.mark.parametrize("text", ['[respawn]\nticks = "3s"', 'regen.rate = "2/s"'])
def test_seconds_need_a_tick_rate(text):
    with pytest.raises(RulesError, match="s'; to use seconds, put a line like ticks_per_second"):
        rules_with(text)


@pytest.mark.parametrize("rate", ["0", "59.94", "true", '"60"', "[60]"])
def test_the_tick_rate_is_a_whole_number(rate):
    with pytest.raises(RulesError, match="^ticks_per_second is .* a whole number, 1 to 65535"):
        Rules.loads(f"ticks_per_second = {rate}\n{HEALTH}")


def test_a_game_table_that_holds_itself_is_refused():
    game = {}
    game["again"] = game
    with pytest.raises(RulesError, match="game.again is nested more than 16 deep"):
        Rules.from_dict({"resources": {"health": {"max": 1}}, "game": game})

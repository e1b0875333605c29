"""`init` and `check`, and mistakes on the command line."""

from pathlib import Path

import pytest
from roster.support.games import GOLDEN, HEALTH

from tiptap_actors import Rules
from tiptap_actors.examples import RULE_FILES

EVERY_KEY = GOLDEN / "every_key.toml"


@pytest.mark.parametrize("name", RULE_FILES)
def test_init_writes_an_example_that_check_accepts(cli, name):
    assert cli("init", name) == (0, f"Wrote {name}.toml\n", "")
    assert Path(f"{name}.toml").read_bytes() == RULE_FILES[name].read_bytes()
    assert cli("check", f"{name}.toml").out.startswith(f"{name}.toml is valid.")


def test_init_writes_where_it_is_told(cli):
    assert cli.json("init", "doom.toml", "-o", "my game") == {"name": "doom", "file": "my game"}
    assert Rules.load("my game") == Rules.load(RULE_FILES["doom"])


def test_init_never_overwrites(cli):
    Path("doom.toml").write_text("mine")
    assert "doom.toml already exists" in cli.refusal("init", "doom")
    assert Path("doom.toml").read_text() == "mine"


def test_check_gives_each_kind_in_a_form_that_loads_again(cli):
    rules, found = Rules.load(EVERY_KEY), cli.json("check", EVERY_KEY)
    assert int(found["fingerprint"], 16) == rules.fingerprint
    assert list(found["kinds"]) == ["default", "scout", "tank"]
    for kind, tables in found["kinds"].items():
        assert Rules.from_dict(tables).resolved() == rules.resolved(kind)


def test_check_gives_each_kind_its_own_immunities_in_the_order_of_the_effects(cli):
    lines = ["resources.health.max = 9", "effects.burn.ticks = 3", "effects.stun.ticks = 5"]
    lines += ["kinds.golem.effects.burn = false", "kinds.imp.effects.stun = false"]
    Path("rules.toml").write_text("\n".join(lines))
    kinds = cli.json("check", "rules.toml")["kinds"]
    ticks = {
        kind: [(name, rule and rule["ticks"]) for name, rule in tables["effects"].items()]
        for kind, tables in kinds.items()
    }
    assert ticks == {
        "default": [("burn", 3), ("stun", 5)],
        "golem": [("burn", False), ("stun", 5)],
        "imp": [("burn", 3), ("stun", False)],
    }


def test_check_shows_every_setting(cli):
    lines = cli("check", EVERY_KEY, "--kind", "tank").out.splitlines()
    assert [" ".join(line.split()) for line in lines[1:] if line.strip("- ")] == [
        "Kind tank: manual respawn, protected for 2 ticks",
        "resource max spawn regen decay notes",
        "hull 300 125 1 per 3 ticks, 6 after hit 2 per 2 ticks life, per_actor_max",
        "armor 50 50 - 1 per tick keep",
        "shield 70 70 - - per_actor_max",
        "énergie 40 10 2 per tick, 3 after use - -",
        "damage absorb flat enemy self ally",
        "default shield x2/3 up, then armor x1/2 down leak 3 5 x1 x1/2 down min 1 blocked",
        "fire armor x1 leak 1 5 x3/2 up min 4 blocked x1/4 down",
    ]


def test_check_shows_every_combat_setting(cli):
    lines = cli("check", GOLDEN / "every_combat_key.toml", "--kind", "undead").out.splitlines()
    assert [" ".join(line.split()) for line in lines[1:] if line.strip("- ")] == [
        "Ticks: 10 a second",
        "Attackers: the latest 3, for 8 ticks",
        "Allied teams: 1 and 2, 3 and 200",
        "The game's own keys: hardcore, title, weapons",
        "effect ticks again pulse dealt taken max notes",
        "barrier 10 refresh - - - barrier +30 fill",
        "burn 7 restart hit 25 default per 3 ticks - - - hostile",
        "bénédiction 6 refresh refill 9 health per 2 ticks - - - cures leech, cures poison",
        "dodge 3 ignore - - blocked, poison x3/2 - -",
        "leech 9 refresh drain 3 mana per tick - - health -30, armor -20 hostile",
        "poison 12 refresh hit 4 poison per 2 ticks - - - 3 stacks, hostile",
        "quad 8 extend - x3, poison blocked - - -",
        "relic forever refresh - x2/3 x9/10 health +15 keep",
        "Kind undead: respawn after 4 ticks, protected for 1 tick; immune to poison",
        "resource max spawn regen decay notes",
        "health 120 120 1 per 3 ticks, 3 after hit 2/3 per tick life, per_actor_max",
        "armor 60 60 - - keep",
        "barrier 0 0 - - -",
        "mana 40 10 1/4 per tick - -",
        "damage absorb flat enemy self ally resist notes",
        "default barrier x1 5 leak 1 x1 x1 blocked half at 40 armor needs_living_source",
        "lava barrier x1 5 leak 1 x1 x1 blocked - ignores_protection",
        "poison - 0 x1 x1 blocked half at 40 armor floor 1, needs_living_source",
    ]


def test_invalid_rules_are_a_no_from_check_and_trouble_for_ttk(cli):
    Path("game.toml").write_text(HEALTH + "spwan = 1")
    message = cli.refusal("check", "game.toml", "--json", status=1)
    assert "game.toml: resources.health.spwan is 1" in message
    assert cli.refusal("ttk", "game.toml", "--amount", 1) == message


MISTAKES = {
    "": "required: command",
    "chek": "invalid choice: 'chek'",
    "init quake": "Did you mean 'quake3'?",
    "init doom -o nowhere/doom.toml": "nowhere/doom.toml: No such file",
    "check missing.toml": "missing.toml: No such file",
    "check shields.toml --kind tnak": "Did you mean 'tank'?",
    "ttk shields.toml": "required: --amount",
    "ttk shields.toml --amount 0": "'0' is not a whole number from 1 to",
    "ttk shields.toml --amount 65536": "without bits = 32, the limit is 65535",
    "ttk shields.toml --amount 2.5": "'2.5' is not a whole number",
    "ttk shields.toml --amount 1 --fire-rate 0": "'0' is not a number above 0",
    "ttk shields.toml --amount 1 --fire-rate 2,5": "like 8, 2.5 or 20/3",
    "ttk shields.toml --amount 1 --tick-rate 1/0": "--tick-rate: '1/0'",
    "ttk shields.toml --amount 1 --tick-rate 1e999999999": "--tick-rate",
    "ttk shields.toml --amount 1 --damage-type fall": "Did you mean 'falling'?",
    "ttk shields.toml --amount 1 --start shield": "like armor=50",
    "ttk shields.toml --amount 1 --start sheild=1": "Did you mean 'shield'?",
    "ttk shields.toml --amount 1 --start health=0": "life must be at least 1",
    "inspect shields.toml": "shields.toml: expected a roster snapshot",
    "inspect shields.toml --limit some": "or all",
    "diff missing shields.toml": "missing: No such file",
}


@pytest.mark.parametrize(("line", "message"), MISTAKES.items(), ids=MISTAKES)
def test_a_mistake_gets_one_line(cli, line, message):
    cli("init", "shields")
    assert message in cli.refusal(*line.split())


def test_diff_keeps_a_quote_that_ends_a_string(cli):
    Path("old.toml").write_text(HEALTH + "[game]\nmotto = 'run'")
    Path("new.toml").write_text(HEALTH + """[game]\nmotto = 'say "hi"'""")
    assert r"say \"hi\"" in cli("diff", "old.toml", "new.toml").out

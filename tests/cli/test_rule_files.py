"""`init` and `check`, and mistakes on the command line."""

from pathlib import Path

import pytest
from core.support.games import GOLDEN, HEALTH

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
    "ttk shields.toml --amount 0": "'0' is not a whole number from 1 to 65535",
    "ttk shields.toml --amount 65536": "from 1 to 65535",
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

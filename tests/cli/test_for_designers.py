"""`diff` of rule files, the short form of `check`, and the options of `ttk` for an RPG."""

import ast
import json

import pytest
from roster.support.heroes import TEXT, veteran

from tiptap_actors import Roster, Rules, SnapshotError
from tiptap_actors.cli import main


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "old.toml").write_text(TEXT)
    new = TEXT.replace("\ngold =", "\ncoins =").replace("hit = 70_000", "hit = 9")
    (tmp_path / "new.toml").write_text(new.replace("140", "150").replace("100_000", "90_000"))

    def run(line, status=0):
        assert main(line.split()) == status
        out, err = capsys.readouterr()
        return json.loads(out) if "--json" in line else out + err

    return run


def test_diff_lists_each_change_once_and_what_migration_would_do(command):
    found = command("diff old.toml new.toml --json", 1)
    assert [tuple(each.values()) for each in found["differences"]] == [
        ("resources.health.max", 100_000, 90_000),
        ("resources.gold", "present", None),
        ("resources.coins", None, "present"),
        ("effects.bleed.pulse.hit", 70_000, 9),
        ("kinds.vampire.stats.speed.base", 140, 150),
    ]
    assert "change a running 'bleed' of 70000 to 9" in found["migration_would"]
    assert found["migration_would_refuse"] == [
        "every save, for the resource 'gold', unless it is in renamed"
    ]
    assert found["renamed"] == {"gold": "..."}
    assert "Migration would refuse:" in command("diff old.toml new.toml", 1)
    assert command("diff old.toml old.toml") == "old.toml and old.toml are the same\n"


def test_diff_prints_the_table_that_a_migration_asks_for(command, tmp_path):
    text = TEXT.replace("\ngold =", "\ncoins =").replace("armor", "toughness")
    text = text.replace("vampire", "ghoul").replace("\nshell =", "\n# shell =")
    (tmp_path / "new.toml").write_text(text.replace("\nvigor =", "\n# vigor ="))
    with pytest.raises(SnapshotError) as refusal:
        Roster(Rules.load("new.toml"), 4).restore(veteran()[0].snapshot(), migrate=True)
    table = "{'gold': ..., 'vampire': ..., 'shell': ..., 'vigor': ..., 'armor': ...}"
    assert str(refusal.value).endswith(f": {table}")
    assert command("diff old.toml new.toml --limit 1", 1).endswith(f":\n{table}\n")
    found = command("diff old.toml new.toml --json", 1)
    assert found["renamed"] == dict.fromkeys(ast.literal_eval(table), "...")
    assert len(found["migration_would_refuse"]) == 5


@pytest.mark.parametrize(
    ("old", "new", "refusal"),
    [
        ('"+30%"', '"amount"', "'haste', which now takes an \"amount\"; keep the effect as it was"),
        ("second = 20", "second = 60", "a timer of more than 35791394 seconds"),
        ("second = 20", "second = 10", None),
        ('"-amount"', "-30", None),
    ],
)
def test_diff_foresees_other_refusals(command, tmp_path, old, new, refusal):
    (tmp_path / "new.toml").write_text(TEXT.replace(old, new))
    found = command("diff old.toml new.toml --json", 1)
    assert [refusal in each for each in found["migration_would_refuse"]] == [True] * bool(refusal)
    assert found["renamed"] == {}


def test_check_shows_how_a_kind_differs_unless_asked_for_all(command):
    short = command("check old.toml").partition("Kind vampire")[2]
    assert "speed" in short and "barrier" not in short and "immune to curse" in short
    for option in ("--full", "--kind vampire"):
        assert "barrier" in command(f"check old.toml {option}").partition("Kind vampire")[2]


@pytest.mark.parametrize(
    ("options", "hits"),
    [
        ("", 2),
        ("--maximum health=500000", 10),
        ("--stat armor=100", 4),
        ("--stat armor=-300", 2),
        ("--effect shell=100000", 4),
        ("--effect vigor --effect vigor", 3),
        ("--maximum health=400000 --effect bleed", 6),
    ],
)
def test_ttk_options(command, options, hits):
    line = f"ttk old.toml --kind default --damage-type default --amount 50000 --json {options}"
    assert command(line)["cases"][0]["hits"] == hits


def test_ttk_says_that_an_effect_needs_an_amount(command):
    assert "'shell' needs one" in command("ttk old.toml --amount 5 --effect shell", 2)

"""The terminal game, played through its own prompts."""

import io
import sys

import pytest

from tiptap_actors.examples import RULE_FILES
from tiptap_actors.examples.catacombs import main


@pytest.fixture
def play(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def run(answers, *options):
        monkeypatch.setattr(sys, "stdin", io.StringIO("".join(f"{each}\n" for each in answers)))
        main(list(options))
        return capsys.readouterr().out

    return run


def test_the_game_can_be_won_and_lost(play):
    assert play("1" * 200).endswith("You win!\n")
    assert play("2" * 200).endswith("The party has fallen on floor 2.\n")


def test_a_stun_costs_one_turn_and_poison_fades(play):
    shown = play("21" + "x22" + "12" + "2" + "q")
    assert shown.count("The rat 2 loses a turn.") == 1
    assert "rat 1 is poisoned.\n  The rat 1 takes 5." in shown
    assert "rat 1 is poisoned.\n  The rat 1 takes 4." in shown


def test_quitting_at_every_prompt_changes_nothing(play, tmp_path):
    def moves(shown):
        return [line for line in shown.splitlines() if line.startswith("  The ")]

    shown = play("22")
    while "Saved in" in shown.splitlines()[-1]:
        shown += play("22")
    assert not (tmp_path / "catacombs.json").exists()
    assert moves(shown) == moves(play("2" * 200))


def test_a_saved_game_continues_under_a_patch(play, tmp_path):
    play("21q")
    patched = RULE_FILES["catacombs"].read_text().replace("stats.power = 10", "stats.power = 15")
    (tmp_path / "patched.toml").write_text(patched)
    shown = play("12q", "--rules", "patched.toml")
    assert "poisoned 5" in shown and "The rat 2 takes 15." in shown


def test_a_damaged_save_is_named_and_kept(play, tmp_path, capsys):
    (tmp_path / "catacombs.json").write_text("{")
    with pytest.raises(SystemExit):
        play("")
    assert "cannot continue from catacombs.json" in capsys.readouterr().err
    assert (tmp_path / "catacombs.json").read_text() == "{"


def test_a_save_that_could_not_be_written_is_found_before_play(play, capsys):
    with pytest.raises(SystemExit):
        play("q", "--save", "nowhere/save.json")
    assert "there is no folder nowhere" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("right", "wrong", "message"),
    [
        ('["skeleton", "lich"]', '["skeleton", "litch"]', "unknown kind, 'litch'"),
        ('["hex", "strike"]', '["hexx", "strike"]', "'lich' knows an unknown move, 'hexx'"),
        ('["hex", "strike"]', '["hex"]', "'lich' needs a move that has no cooldown"),
        ('effect = "guarded"', 'effect = "gaurded"', "'guard' has an unknown effect, 'gaurded'"),
        ("heal = 18", "heel = 18", "unknown field `heel`"),
        (', game.knows = ["strike"]', "", "'rat': Object missing required field `knows`"),
    ],
)
def test_a_mistake_in_the_game_table_is_found_before_play(
    play, tmp_path, capsys, right, wrong, message
):
    (tmp_path / "mine.toml").write_text(RULE_FILES["catacombs"].read_text().replace(right, wrong))
    with pytest.raises(SystemExit):
        play("q", "--rules", "mine.toml")
    assert message in capsys.readouterr().err


def test_a_pulse_that_heals_is_not_shown_as_damage(play, tmp_path):
    rules = RULE_FILES["catacombs"].read_text()
    (tmp_path / "kind.toml").write_text(
        rules.replace('hit = 1, damage_type = "poison"', "refill = 1")
    )
    shown = play("21" + "21" + "q", "--rules", "kind.toml")
    assert "rat 1 is poisoned.\n  The rat 1 regains " in shown
    assert "is poisoned.\n  The rat 1 takes" not in shown

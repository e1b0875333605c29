"""The command shows clocks, expiring stacks and remainders."""

import re
from pathlib import Path

from roster.support.games import GOLDEN

RULES = GOLDEN / "every_turn_key.toml"


def test_check_shows_clocks_and_what_expires(cli):
    shown = cli("check", RULES).out
    assert "Clocks: attack, turn_start\n" in shown
    assert re.search(r"^poison +2 +refresh +turn_start .* expires stack$", shown, re.M)
    assert "1/72000 per tick" in shown


def test_inspect_shows_clocks_and_remainders(cli):
    effects = cli.json("inspect", GOLDEN / "roster_v4.bin")["effects"]
    shown = [(each["effect"], each["clock"], each["remainder"]) for each in effects]
    assert shown == [("focus", "attack", None), ("might", None, 1), ("poison", "turn_start", 0)]
    assert re.search("clock .* remainder", cli("inspect", GOLDEN / "roster_v4.bin").out)


def test_diff_foresees_the_cut_of_a_moved_effect(cli):
    text = RULES.read_text("utf-8").replace("ticks = 100_000", 'ticks = 3, clock = "attack"')
    Path("moved.toml").write_text(text.replace('expires = "stack"', ""))
    shown = " ".join(cli("diff", RULES, "moved.toml").out.split())
    assert (
        "effects.might.clock absent attack" in shown and "effects.poison.expires stack all" in shown
    )
    assert "cut the count of 'might' to 3, since it has moved to another clock" in shown

"""Recordings, by arena2d.VERSION. They must play for ever, so never record them again."""

from pathlib import Path

import pytest
from examples.arena2d.support import play

GOLDEN = Path(__file__).parents[2] / "golden" / "arena2d"


@pytest.mark.parametrize(
    ("name", "ending"),
    [
        ("teams_v1", ("Draw", 700, 6, "4921755c1209650d")),
        ("free_for_all_v1", ("Hal wins", 500, 5, "a0830bb2c61b69bf")),
        ("solo_v1", ("Unfinished", 600, 3, "ce1d1a8c14ef8c6b")),
        ("quake3_v1", ("Red wins", 500, 3, "ceb25446194361d4")),
        ("rpg_v2", ("Draw", 900, 8, "e4e574c20420c80a")),
        ("effects_v2", ("Red wins", 800, 8, "dd4190cdeb109457")),
    ],
)
def test_a_stored_replay_plays_and_verifies(name, ending, capsys):
    code, result, err = play(capsys, "--replay", GOLDEN / f"{name}.bin")
    assert (code, err, result["desyncs"]) == (0, "", 0)
    assert (result["result"], result["ticks"], result["kills"], result["checksum"]) == ending

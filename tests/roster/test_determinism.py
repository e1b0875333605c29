"""Golden values, which hold on every machine, build and release.

If one changes, then saved games, replays and peers on older releases have stopped matching.
"""

import os
import subprocess
import sys
import tomllib

import pytest
from roster.support import match
from roster.support.games import GOLDEN, levels, rules_with
from roster.support.pair import Pair
from roster.support.saved import Saved

from tiptap_actors import COMPILED, WORLD, Roster, Rules
from tiptap_actors.examples import RULE_FILES
from tiptap_actors.examples.arena2d import RETIRED_RULE_FILES

EVERY_KEY = GOLDEN / "every_key.toml"
MATCH = "d61695b86b8dc45b 3f5fbb64e0c546fc 0df6d74a61cf84fe 6cdc03fe94916ca6 973fce917b7f6e7f"


def test_fingerprints():
    files = RULE_FILES | {path.stem: path for path in GOLDEN.glob("every*.toml")}
    files["retired rpg"] = RETIRED_RULE_FILES[0]
    assert {name: Rules.load(path).fingerprint for name, path in files.items()} == {
        "catacombs": 0x2AAA3A35EC8F4166,
        "doom": 0xFB527808E77B02B9,
        "quake3": 0xE4E38CE0809ED107,
        "quake3_powerups": 0xC85BE734BF4EA9D1,
        "rpg": 0x11A3024303A7A7B4,
        "retired rpg": 0x598F86341D387215,
        "sauerbraten": 0xEC82E5A0A85A8DF1,
        "shields": 0x09D68B8C5980C46E,
        "teeworlds": 0xF5A6B759EBCB6258,
        "every_rpg_key": 0xDF4FB251B0C9C325,
        "every_turn_key": 0x22D0FBE91C8AA454,
        "every_key": 0xF7AE1326D9FE7E30,
        "every_combat_key": 0xAE8472AF70C73125,
    }


def test_a_version_1_snapshot_opens_whole():
    data = (GOLDEN / "roster_v1.bin").read_bytes()
    roster = Roster(Rules.load(EVERY_KEY), 5)
    roster.restore(data)
    assert (roster.snapshot(), roster.checksum(), roster.elapsed) == (data, 0xEDB40DB59295C5B4, 4)
    hurt, newer, scout, tank = ids = [0x1000000, 0x2000001, 0x1000002, 0x1000003]
    assert roster.ids().tolist() == [*ids, 0]
    assert [roster.kind(actor) for actor in ids] == ["default", "default", "scout", "tank"]
    assert [roster.team(actor) for actor in ids] == [1, 3, 2, 255]
    assert [roster.protection(actor) for actor in ids] == [0, 299, 0, 0]
    assert [roster.countdown(actor) for actor in ids] == [0, 0, 1, 0]
    assert {name: roster.batch.level(ids, name).tolist() for name in roster.rules.resources} == {
        "hull": [112, 121, 0, 0],
        "armor": [40, 50, 50, 50],
        "shield": [30, 70, 70, 70],
        "énergie": [9, 18, 16, 16],
    }
    assert roster.batch.maximum(ids, "hull").tolist() == [100, 100, 60, 513]
    assert roster.batch.maximum(ids, "shield").tolist() == [90, 70, 70, 70]
    assert Saved.parse(data).delays == {
        name: [ticks, 0, 0, 0, 0] for name, ticks in [("hull", 5), ("shield", 3), ("énergie", 2)]
    }
    assert [roster.tick() for _ in range(4)] == [[scout], [], [], []]
    assert levels(roster, hurt) == {"hull": 108, "armor": 40, "shield": 33, "énergie": 15}
    assert roster.despawn(newer) and roster.revive(tank)
    assert roster.batch.spawn(2).tolist() == [0x2000004, 0x3000001]


def test_checksums_of_a_long_match():
    assert match.checksums() == MATCH.split()


def test_the_golden_match_is_what_the_model_plays():
    pair = Pair(tomllib.loads(EVERY_KEY.read_text("utf-8")), match.CAPACITY)
    for _ in match.play(pair.call, pair.batch, 1000):
        pair.check()
    assert f"{pair.roster.checksum():016x}" == MATCH.split()[0]


@pytest.mark.parametrize("hash_seed", ["1", "4242"])
def test_checksums_do_not_differ_between_processes(hash_seed):
    result = subprocess.run(
        [sys.executable, "-m", match.__name__],
        env=os.environ | {"PYTHONHASHSEED": hash_seed, "PYTHONPATH": os.pathsep.join(sys.path)},
        capture_output=True,
        text=True,
    )
    assert result.stdout.strip() == MATCH, result.stderr


def test_ten_million_ticks():
    rules = rules_with(
        "spawn = 65535\ndecay = { amount = 1, every_ticks = 251 }\n"
        "[resources.mana]\nmax = 65535\nspawn = 0\nregen = { amount = 3, every_ticks = 997 }\n"
        "[respawn]\nticks = 700"
    )
    roster, leap = Roster(rules, 2), 10_000_000 - 2000
    survivor, victim = roster.spawn(), roster.spawn()
    saved = Saved.parse(roster.snapshot())
    saved.elapsed = leap
    saved.levels = {"health": [65535 - leap // 251] * 2, "mana": [3 * (leap // 997)] * 2}
    if COMPILED:
        for _ in range(leap):
            roster.tick()
        assert Saved.parse(roster.snapshot()) == saved
    else:  # ticking all the way there would take minutes
        roster.restore(saved.to_bytes())
    for _ in range(2000):
        roster.hit(WORLD, victim, 1000)
        roster.tick()
    assert levels(roster, survivor) == {"health": 65535 - 10**7 // 251, "mana": 3 * (10**7 // 997)}
    assert (roster.elapsed, roster.checksum()) == (10_000_000, 0xEB05CA27EE00ADC6)


@pytest.mark.parametrize("elapsed", [2**16, 2**31, 2**32, 2**53, 2**62 - 9])
def test_regen_keeps_its_period_past_each_width_of_integer(elapsed):
    roster = Roster(rules_with("spawn = 1\nregen = { amount = 1, every_ticks = 7 }"), 1)
    actor = roster.spawn()
    saved = Saved.parse(roster.snapshot())
    saved.elapsed = start = elapsed - 9
    roster.restore(saved.to_bytes())
    for now in range(start + 1, start + 19):
        roster.tick()
        assert (roster.elapsed, roster.level(actor, 0)) == (now, 1 + now // 7 - start // 7)

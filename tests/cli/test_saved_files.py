"""`inspect` and `diff`."""

from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from rollback.support import shop
from rollback.support.graphs import World
from roster.support.lcg import Lcg
from roster.support.saved import Saved

from tiptap_actors import WORLD, Resources, Roster, Rules
from tiptap_actors.rollback import State, Timeline

FILES = ("roster", "state", "replay")


def save(path, **parts):
    Path(path).write_bytes(State(**parts).snapshot())


def differences(cli, *files):
    return [tuple(each.values()) for each in cli.json("diff", *files, status=1)["differences"]]


def test_inspect_reads_a_roster_as_the_roster_does(cli, saved):
    roster = saved.roster
    roster.despawn(roster.spawn())
    roster.kill(roster.spawn(team=9))
    roster.set_maximum(saved.tank, "shield", 90)
    Path("roster").write_bytes(roster.snapshot())
    found = cli.json("inspect", "roster")
    assert int(found["checksum"], 16) == roster.checksum()
    assert int(found["fingerprint"], 16) == roster.rules.fingerprint
    assert [found[key] for key in ("elapsed", "capacity", "spawned", "alive")] == [3, 4, 3, 2]
    for actor, shown in zip(roster, found["actors"], strict=True):
        assert (shown["id"], shown["alive"]) == (actor, roster.is_alive(actor))
        assert shown["levels"] == {n: roster.level(actor, n) for n in roster.rules.resources}
        for key in ("row", "team", "kind", "protection", "countdown"):
            assert shown[key] == getattr(roster, key)(actor)
    assert [" ".join(line.split()) for line in cli("inspect", "roster").out.splitlines()[-3:]] == [
        "0 16777216 1 scout alive 60 3 30 150 89 -",
        "1 16777217 2 tank protected 57 300 3 70 100 - 90",
        "3 16777219 9 default back in 300 0 3 70 100 - -",
    ]


COMBAT = """
resources.health.max = 100
attackers = { count = 2, ticks = 50 }
teams.allied = [[1, 2]]
effects."a.curse".ticks = "forever"
effects.poison = { ticks = 90, max_stacks = 5, pulse = { every_ticks = 30, hit = 4 } }
"""


def test_inspect_and_diff_show_effects_attackers_and_alliances(cli):
    roster = Roster(Rules.loads(COMBAT), 4)
    red, blue, green = (roster.spawn(team) for team in (1, 2, 3))
    Path("before").write_bytes(roster.snapshot())
    roster.apply(WORLD, red, "a.curse")
    for attacker in (red, blue):
        roster.apply(attacker, green, "poison")
        roster.hit(attacker, green, 1)
        roster.tick()
    roster.set_allied(3, 4)
    Path("after").write_bytes(roster.snapshot())
    lines = [" ".join(line.split()) for line in cli("inspect", "after").out.splitlines()]
    assert [line for line in lines[3:] if line.strip("- ")] == [
        "Allied: [1, 2], [3, 4]",
        "row id team kind status health",
        f"0 {red} 1 default alive 100",
        f"1 {blue} 2 default alive 100",
        f"2 {green} 3 default alive 98",
        "row effect remaining stacks next_pulse amount source source_team",
        "0 a.curse forever - - - - -",
        f"2 poison 89 2 28 4 {blue} 2",
        "row attacker remaining",
        f"2 {blue} 49",
        f"2 {red} 48",
    ]
    found = cli.json("inspect", "after", "--limit", 2)
    (curse,) = found["effects"]
    assert (curse["effect"], curse["remaining"], curse["stacks"]) == ("a.curse", "forever", None)
    assert (found["attackers"], found["fields"]) == ([], {"allied": [[1, 2], [3, 4]]})
    changes = differences(cli, "before", "after")
    assert ("roster", "allied", [3, 4], False, True) in changes
    assert ("roster", "poison.stacks", 2, 0, 2) in changes
    assert ("roster", "attacker.0", 2, 0, blue) in changes


def test_inspect_reads_each_part_of_a_state(cli, saved):
    parts = cli.json("inspect", "state")["parts"]
    assert [part["type"] for part in parts.values()] == ["roster", "array", "random"]
    assert parts["actors"]["actors"] == cli.json("inspect", "roster")["actors"]
    assert "Part position (array)\n  int32[2, 2]: 0 0 6 0\n" in cli("inspect", "state").out


def test_inspect_and_diff_show_objects_by_path(cli, saved):
    boss = SimpleNamespace(x=1, name="a\nb", loot={"gold": [1, 2, 3]})
    game = SimpleNamespace(boss=boss, aliens=[boss, None], actors=saved.roster)
    save("a", game=game)
    lines = cli("inspect", "a", "--limit", 4).out.splitlines()
    assert lines[2:10] == [
        "Objects",
        "  game (SimpleNamespace): boss=<SimpleNamespace> aliens=<list> actors=<Roster>",
        r"  game.boss (SimpleNamespace): x=1 name='a\nb' loot=<dict>",
        "  game.aliens (list): [0]=<SimpleNamespace at game.boss> [1]=None",
        "  game.boss.loot (dict): ['gold']=<list>",
        "... and 1 more object (--limit all shows them)",
        "",
        "Part game.actors (roster)",
    ]
    (objects,) = cli.json("inspect", "a")["parts"].values()
    assert objects["objects"][-1]["items"] == [["[0]", 1], ["[1]", 2], ["[2]", 3]]
    assert objects["parts"]["game.actors"]["actors"] == cli.json("inspect", "roster")["actors"]
    boss.loot["gold"][2] = 4
    save("b", game=game)
    assert cli("diff", "a", "b").out.split()[-3:] == ["game.boss.loot['gold'][2]", "3", "4"]


@pytest.mark.parametrize("seed", range(10))
def test_inspect_lists_every_object_of_a_random_game(cli, seed):
    save("state", game=World(Lcg(seed)).root)
    (found,) = cli.json("inspect", "state", "--limit", "all")["parts"].values()
    text = cli("inspect", "state", "--limit", "all").out
    assert len(found["objects"]) == found["object_count"] > 1
    assert text.count("\n  game") == found["object_count"]


def test_inspect_reads_a_replay(cli, saved):
    found = cli.json("inspect", "replay")
    assert (found["format"], found["players"], found["ticks"]) == ("replay", 2, 3)
    assert [step["inputs"] for step in found["steps"]] == [[10, 1], [0, 2], [30, 3]]
    checksums = [step["checksum"] for step in found["steps"]] + [found["final_checksum"]]
    assert [int(each, 16) for each in checksums] == [saved.timeline.checksum(t) for t in range(4)]
    assert found["first_state"]["parts"]["actors"]["elapsed"] == 0
    assert "3 ticks, 2 players" in cli("inspect", "replay").out


def test_inspect_lists_a_replays_commands_under_its_own_tick_numbers(cli):
    shop.recorded().save("replay")
    found = cli.json("inspect", "replay")
    assert (found["first_tick"], found["command_count"]) == (600, 4)
    assert [step["tick"] for step in found["steps"]] == [600, 601, 602, 603]
    assert [(each["tick"], each["player"]) for each in found["commands"][:2]] == [
        (600, 1),
        (602, 0),
    ]
    out = cli("inspect", "replay", "--limit", 3).out
    assert "from tick 600" in out and r"b'\x00\xff'" in out and "1 more command " in out


def test_diff_lines_up_replays_that_begin_at_different_ticks_and_finds_a_command(cli):
    shop.recorded().save("whole")
    game, whole = shop.Shop(), shop.recorded()
    next(whole.play(game.state, game.step))
    timeline = Timeline(game.state, game.step, first_tick=601)
    for tick, commands in (601, []), (602, [b"", b"other"]):
        timeline.add_input(0, tick, 0, commands)
        timeline.add_input(1, tick, tick)
        timeline.advance()
    timeline.replay().save("late")
    assert [each[1:3] for each in differences(cli, "whole", "late")] == [
        ("ticks", None),
        ("first_tick", None),
        ("checksum", 603),
        ("command", [602, 0, 1]),
        ("command", [602, 1, 0]),
    ]


def test_a_limit_says_what_it_left_out(cli, saved):
    assert "... and 1 more actor " in cli("inspect", "roster", "--limit", 1).out
    assert "... and 3 more ticks " in cli("inspect", "replay", "--limit", 0).out
    assert "... and 604 more" in cli("inspect", "state").out
    assert "more" not in cli("inspect", "state", "--limit", "all").out


def test_json_carries_awkward_values_exactly(cli):
    save(
        "state",
        big=np.array([2**53, 2**64 - 1], np.uint64),
        blob=np.array([b"\xff"]),
        odd=np.array([np.nan, -np.inf, 0.5]),
        wave=np.array([1j]),
    )
    parts = cli.json("inspect", "state")["parts"]
    assert [part["fields"][""]["values"] for part in parts.values()] == [
        [2**53, "0xffffffffffffffff"],
        ["ff"],
        ["nan", "-inf", 0.5],
        ["1j"],
    ]


@pytest.mark.parametrize("file", FILES)
def test_a_file_is_the_same_as_itself(cli, saved, file):
    assert cli("diff", file, file) == (0, f"{file} and {file} are the same\n", "")


def test_diff_names_the_field_and_row(cli, saved):
    saved.roster.drain(saved.tank, "health", 1)
    saved.position[0, 1] = -4
    Path("roster2").write_bytes(saved.roster.snapshot())
    Path("state2").write_bytes(saved.state.snapshot())
    assert differences(cli, "roster", "roster2") == [("roster", "health", 1, 300, 299)]
    assert differences(cli, "state", "state2") == [
        ("actors", "health", 1, 300, 299),
        ("position", "", [0, 1], 0, -4),
    ]


def test_diff_shows_where_long_bytes_part_ways_and_what_is_absent(cli):
    class Blob(bytes):
        snapshot, restore = bytes.__bytes__, None

    save("a", blob=Blob(bytes(100) + b"\x01"), extra=Resources(1))
    save("b", blob=Blob(bytes(100) + b"\x02\x03"))
    assert [line.split() for line in cli("diff", "a", "b").out.splitlines()[-2:]] == [
        ["blob[100:108]", "01", "02", "03"],
        ["extra", "'array'", "absent"],
    ]


def test_diff_of_replays_finds_the_tick_and_the_input(cli, saved, new_game):
    other = new_game()
    other.record("other", [(10, 1), (0, 2**63), (30, 3), (0, 0)])
    checksums = [f"{game.timeline.checksum(2):016x}" for game in (saved, other)]
    assert differences(cli, "replay", "other") == [
        ("replay", "ticks", None, 3, 4),
        ("replay", "checksum", 2, *checksums),
        ("replay", "input", [1, 1], 2, hex(2**63)),
    ]


def test_diff_of_replays_compares_players_and_first_states(cli, saved, new_game):
    other = new_game()
    other.position[0, 0] = 5
    other.record("other", [(10,), (0,), (30,)])
    assert [each[:3] for each in differences(cli, "replay", "other")] == [
        ("replay", "players", None),
        ("replay", "checksum", 0),
        ("position", "", [0, 0]),
    ]


def test_an_integer_too_long_to_print_is_described(cli):
    save("a", game=[1])
    save("b", game=[10**5000])
    assert "a 16610-bit number" in cli("diff", "a", "b").out
    assert "a 16610-bit number" in cli("inspect", "b").out
    assert differences(cli, "a", "b")[0][-1] == hex(10**5000)


def test_a_count_that_stopped_early_says_so(cli):
    save("a", cells=np.zeros(100_001, np.uint8))
    save("b", cells=np.ones(100_001, np.uint8))
    assert cli("diff", "a", "b").out.startswith("At least 100000 differences")


def test_diff_refuses_files_of_different_sorts(cli, saved):
    assert "state is a state snapshot, but replay is a replay" in cli.refusal(
        "diff", "state", "replay"
    )


@pytest.mark.parametrize("file", FILES)
def test_a_damaged_file_is_refused_by_name(cli, saved, file):
    data = Path(file).read_bytes()
    places = (0, 7, 8, 12, 20, len(data) // 2, len(data) - 1)
    flipped = [data[:at] + bytes([data[at] ^ 1]) + data[at + 1 :] for at in places]
    for damaged in [*flipped, *(data[:at] for at in places), data + b"\n"]:
        Path("bad").write_bytes(damaged)
        assert ": bad: " in cli.refusal("inspect", "bad")
        assert ": bad: " in cli.refusal("diff", file, "bad")


def test_an_impossible_row_is_refused_despite_a_good_checksum(cli, saved):
    snapshot = Saved.parse(saved.roster.snapshot())
    snapshot.kinds[1] = 200
    Path("bad").write_bytes(snapshot.to_bytes())
    assert "bad: row 1 of the snapshot has an unknown kind" in cli.refusal("inspect", "bad")

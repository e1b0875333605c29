"""The command line: the demo, rule files, replays and mistakes."""

import socket
import sys
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import pytest
from examples.arena2d.support import RULES, new_world, outcome, play

from tiptap_actors import Roster
from tiptap_actors.examples import RULE_FILES
from tiptap_actors.examples.arena2d import OTHER_RULE_FILES, StartError, recording, simulation
from tiptap_actors.examples.arena2d.__main__ import main
from tiptap_actors.examples.arena2d.matches import SoloMatch
from tiptap_actors.rollback import Replay, State, Timeline

DEMO = "--seed 1 --ticks 3600 --latency-ms 80 --loss 0.05"
# The bots act on predictions, so these also move when the network's timing changes.
GOLDEN = {"checksum": "532096af29ba6520", "kills": 27, "rollbacks": 587, "desyncs": 0}


def refusal(capsys, *flags):
    assert main(flags) == 2
    out, err = capsys.readouterr()
    assert out == "" and err.startswith("arena2d: ") and err.count("\n") == 1
    return err


def test_the_demo_is_golden_under_any_hash_seed_and_without_pygame(launch, tmp_path):
    (tmp_path / "pygame.py").write_text("raise ImportError")  # `-m` looks in this folder first
    for process in [launch(*DEMO.split(), PYTHONHASHSEED=seed) for seed in ("0", "4242")]:
        code, result, err = outcome(process)
        assert (code, err) == (0, "")
        assert {key: result[key] for key in GOLDEN} == GOLDEN


def test_the_scoreboard_shows_what_the_json_holds(capsys):
    _, result, _ = play(capsys, "--ticks", 240)
    assert main(["--headless", "--ticks", "240"]) == 0
    lines = [line.split() for line in capsys.readouterr().out.splitlines()]
    assert all([str(value) for value in player.values()] in lines for player in result["players"])
    assert lines[-1][-2:] == ["checksum", result["checksum"]]


def test_the_seed_changes_the_match(capsys):
    one, two = (play(capsys, "--ticks", 240, "--seed", seed)[1] for seed in (1, 2))
    assert one["players"] != two["players"]


@pytest.mark.parametrize("name", OTHER_RULE_FILES)
def test_bots_fight_under_each_example_rule_file(name, capsys):
    code, result, _ = play(capsys, "--rules", name, "--ticks", 330)
    assert (code, result["ticks"], result["desyncs"]) == (0, 330, 0)
    assert sum(player["dealt"] for player in result["players"]) > 50


def test_an_example_goes_by_its_name_unless_a_file_has_that_name(capsys):
    def checksum(rules):
        return play(capsys, "--rules", rules, "--ticks", 1)[1]["checksum"]

    assert checksum("quake3") == checksum(RULE_FILES["quake3"]) != checksum("doom")
    Path("quake3").write_bytes(RULE_FILES["doom"].read_bytes())
    assert checksum("quake3") == checksum("doom")


def test_a_replay_gives_the_recorded_match(capsys):
    flags = "--ticks 300 --players 5 --teams 0 --seed 9 --latency-ms 50 --loss 0.2 --record match"
    _, recorded, _ = play(capsys, *flags.split())
    code, replayed, _ = play(capsys, "--replay", "match")
    assert recorded["rollbacks"] > 0
    assert (code, replayed) == (0, recorded | {"rollbacks": 0, "resimulated": 0})


def test_a_replay_of_another_version_stops_where_it_differs(capsys, monkeypatch):
    play(capsys, "--ticks", 30, "--record", "match")
    monkeypatch.setattr(simulation, "RUN_SPEED", 20)
    code, result, err = play(capsys, "--replay", "match")
    assert (code, result["desyncs"]) == (1, 1)
    assert "desync at tick 3:" in err


def test_ctrl_c_keeps_the_recording(capsys, monkeypatch):
    def step(world, inputs):
        if world.tick == 50:
            raise KeyboardInterrupt
        return simulation.step(world, inputs)

    monkeypatch.setattr("tiptap_actors.examples.arena2d.online.step", step)
    code, stopped, _ = play(capsys, "--record", "match", "--latency-ms", 80)
    assert (code, stopped["result"]) == (130, "Unfinished")
    assert 30 < Replay.load("match").ticks == stopped["ticks"] < 50
    assert play(capsys, "--replay", "match")[1]["checksum"] == stopped["checksum"]


def test_a_crash_leaves_the_match_up_to_the_last_save(capsys, monkeypatch):
    """The clock is the match's own, and each look at the file is what a kill would leave."""
    seconds, saved = [0], []

    def step(world, inputs):
        seconds[0] = world.tick / 60
        if Path("match").exists() and world.tick % 60 == 0:
            writers[0].submit(int).result()  # let a save that is under way finish
            saved.append((world.tick, Replay.load("match").ticks))
        return simulation.step(world, inputs)

    writers = [recording.ThreadPoolExecutor(1)]
    monkeypatch.setattr(recording, "ThreadPoolExecutor", lambda _: writers[0])
    monkeypatch.setattr(recording, "time", SimpleNamespace(monotonic=lambda: seconds[0]))
    monkeypatch.setattr("tiptap_actors.examples.arena2d.online.step", step)
    play(capsys, "--record", "match", "--players", 2, "--ticks", 800, "--rules", "doom")
    assert saved[-1][0] == 780 and max(now - kept for now, kept in saved) < 600


def test_a_host_that_is_killed_while_waiting_leaves_no_file(launch):
    process = launch("--host", "127.0.0.1:0", "--record", "match")
    assert "waiting" in process.stderr.readline()
    process.kill()
    process.wait()
    assert list(Path().iterdir()) == []


def test_a_file_that_appears_before_the_match_starts_is_not_replaced():
    late = recording.Recording("notes")
    Path("notes").write_text("a day's work")
    with pytest.raises(StartError, match="cannot record to notes"):
        late.save_if_due(SoloMatch(new_world()).timeline)
    assert Path("notes").read_text() == "a day's work"


@pytest.mark.parametrize("content", ["", "a day's work"])
def test_recording_never_replaces_a_file(content, capsys):
    Path("notes").write_text(content)
    assert "cannot record to notes" in refusal(capsys, "--headless", "--record", "notes")
    assert Path("notes").read_text() == content


def test_replays_that_cannot_be_played(capsys):
    def attempt(name):
        return refusal(capsys, "--headless", "--replay", name)

    Path("own.toml").write_text("[resources.health]\nmax = 7")
    play(capsys, "--ticks", 5, "--rules", "own.toml", "--record", "own.replay")
    assert "--rules" in attempt("own.replay")
    assert play(capsys, "--replay", "own.replay", "--rules", "own.toml")[0] == 0
    Path("cut").write_bytes(Path("own.replay").read_bytes()[:-9])
    assert "cut: " in attempt("cut")
    other_game = State(actors=Roster(RULES, 2))
    Timeline(other_game, print).replay().save("other")
    assert "cannot play other" in attempt("other")
    world = new_world()
    world.fighters[0].x = 10**9
    Timeline(world.state, partial(simulation.step, world)).replay().save("edited")
    assert "start of a match" in attempt("edited")


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--players 9", "--players is 9; it must be 2 to 8"),
        ("--players 2 --teams 3", "--teams is 3"),
        ("--ticks 0", "--ticks is 0"),
        ("--seed -1", "--seed is -1"),
        ("--seed x", "--seed"),
        ("--loss 5", "from 0 to 0.9"),
        ("--loss nan", "from 0 to 0.9"),
        ("--latency-ms 1.5", "a whole number"),
        ("--fullscreen", "--fullscreen"),
        ("--host 7777", "such as 127.0.0.1:7777"),
        ("--host 127.0.0.1:65536", "such as 127.0.0.1:7777"),
        ("--join 127.0.0.1:0", "not 0"),
        ("--join 127.0.0.1:0 --seed 1", "the host chooses"),
        ("--host 127.0.0.1:0 --replay x", "not allowed"),
        ("--seats 9", "from 2 to 8"),
        ("--seats 4 --players 3", "--seats is 4"),
        ("--spectate", "without --host or --join"),
        ("--password x", "without --host or --join"),
        ("--host 127.0.0.1:0 --ticket x", "without --join"),
        ("--join 127.0.0.1:9 --ticket x", "ticket"),
        ("--invite", "an invitation needs --servers"),
        ("--servers ws://127.0.0.1:9/v1", "without --invite or --code"),
        ("--invite --servers 127.0.0.1", "name each server once"),
        ("--invite --servers ws://127.0.0.1:9/v1 --loss 0.1", "with an invitation"),
        ("--code guitar --servers ws://127.0.0.1:9/v1", "a number and two words"),
        ("--host 127.0.0.1:0 --reconnect 5", "without --join or --code"),
        ("--replay x --record y", "--record cannot be used with --replay"),
        ("--replay gone", "gone: "),
        ("--rules [/bold]:smile:\x1b", "[/bold]:smile:\\x1b: "),
        ("--rules .", ".: "),
        ("--rules bad.toml", "resources.health.mxa"),
        ("--record no/folder", "cannot record to"),
    ],
)
def test_a_mistake_is_one_line(flags, message, capsys):
    Path("bad.toml").write_text("[resources.health]\nmxa = 1")
    assert message in refusal(capsys, "--headless", *flags.split())


def test_a_port_in_use_is_one_line_and_leaves_no_recording(capsys):
    with socket.socket(type=socket.SOCK_DGRAM) as taken:
        taken.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{taken.getsockname()[1]}"
        message = refusal(capsys, "--headless", "--host", address, "--record", "match")
    assert f"cannot host on {address}" in message
    assert not Path("match").exists()


def test_a_window_without_pygame_says_what_to_install(capsys, monkeypatch):
    monkeypatch.setitem(sys.modules, "pygame", None)
    monkeypatch.delitem(sys.modules, "tiptap_actors.examples.arena2d.window", raising=False)
    assert "[arena]" in refusal(capsys)

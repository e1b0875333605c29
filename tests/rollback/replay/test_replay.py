"""Replays hold the confirmed match, check it, and reach the disk whole or not at all."""

import errno
import functools
import os
import random
import tempfile
import threading
from pathlib import Path

import pytest
from rollback.support.formats import REPLAY, one_field, sealed
from rollback.support.games import RULES, Recorder, Skirmish, feed, recorded, script, straight
from roster.support.games import refused

from tiptap_actors import Roster, SnapshotError, _files
from tiptap_actors.rollback import DesyncError, Replay, State, Timeline
from tiptap_actors.rollback.replay import older_checksums

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs links, modes and pipes")


@pytest.fixture
def path(tmp_path):
    return tmp_path / "match.replay"


def short_replay():
    return recorded(Recorder(), [(1, 2), (3, 4)]).replay()


def test_a_saved_replay_plays_the_match_from_its_first_state(path):
    game, viewer, inputs = Skirmish(3), Skirmish(3), script(3, 20)
    game.step((7, 7, 7))
    first = game.state.snapshot()
    recorded(game, inputs).replay().save(str(path))
    replay = Replay.load(path)
    assert (replay.players, replay.ticks, replay.first_state) == (3, 20, first)
    steps = replay.play(viewer.state, viewer.step)
    assert viewer.state.snapshot() == first
    seen = [(tick, event) for tick, events in steps for event in events]
    assert viewer.state.snapshot() == game.state.snapshot()
    game.state.restore(first)
    assert seen == straight(game, inputs)[1] != []


@pytest.mark.parametrize(
    ("largest", "width"), [(0, 1), (255, 1), (256, 2), (2**16, 4), (2**32, 8), (2**64 - 1, 8)]
)
def test_inputs_are_stored_as_narrowly_as_they_fit(largest, width, path):
    inputs, viewer = [(0, largest), (largest // 2, 0), (0, 0)], Recorder()
    recorded(Recorder(), inputs).replay().save(path)
    assert b'"input_bytes":%d' % width in path.read_bytes()
    Replay.load(path).verify(viewer.state, viewer.step)
    assert viewer.calls == inputs


@pytest.mark.parametrize("confirmed", [0, 2])
def test_a_replay_has_only_what_was_confirmed_when_it_was_taken(confirmed, path):
    timeline, viewer = feed(Recorder().timeline, [(1, 2)] * confirmed), Recorder()
    timeline.add_input(0, confirmed, 9)
    timeline.advance()
    replay = timeline.replay()
    timeline.add_input(1, confirmed, 9)
    timeline.settle()
    replay.save(path)
    Replay.load(path).verify(viewer.state, viewer.step)
    assert viewer.calls == [(1, 2)] * confirmed


def test_a_replay_can_end_at_any_confirmed_tick():
    inputs = script(2, 5)
    timeline = feed(Recorder().timeline, inputs)
    timeline.advance()
    for ticks in range(6):
        viewer = Recorder()
        timeline.replay(ticks).verify(viewer.state, viewer.step)
        assert viewer.calls == inputs[:ticks]
    for ticks in (-1, 6):
        with pytest.raises(IndexError, match=f"ticks is {ticks}; it must be 0 to 5"):
            timeline.replay(ticks)


def test_verify_stops_at_the_first_checksum_that_differs():
    replay = recorded(Recorder(), [(n,) for n in range(9)]).replay()
    game = Recorder(lambda inputs: game.total.fill(0) if inputs == (4,) else None)
    message = "^tick 5: the checksums differ\n.*diff the two states' snapshots$"
    with pytest.raises(DesyncError, match=message) as caught:
        replay.verify(game.state, game.step)
    assert (caught.value.tick, caught.value.differences, len(game.calls)) == (5, [], 5)


def test_verify_checks_the_first_state_too():
    game = Skirmish()
    replay = Timeline(game.state, game.step).replay()
    game.score.shots, game.score.restore = 1, lambda data: None
    with pytest.raises(DesyncError, match="tick 0"):
        replay.verify(game.state, game.step)


def test_a_subclasss_attributes_are_verified_if_the_first_state_has_them():
    class Striding(Roster):
        def step(self, stride, inputs):
            self.count += stride
            self.tick()

    def game(stride):
        roster = Striding(RULES, 1)
        roster.count = 0
        return State(actors=roster), functools.partial(roster.step, stride)

    plain = Roster(RULES, 1)
    without = Timeline(State(actors=plain), lambda inputs: plain.tick(), 1)
    feed(without, [(0,)] * 3).replay().verify(*game(1))
    replay = feed(Timeline(*game(1), 1), [(0,)] * 3).replay()
    replay.verify(*game(1))
    with pytest.raises(DesyncError, match="tick 1"):
        replay.verify(*game(2))


def test_another_games_replay_is_refused():
    game = Skirmish()
    with refused(game.state, SnapshotError, "has the parts"):
        short_replay().verify(game.state, game.step)


def test_every_truncation_and_every_damaged_byte_is_refused(path):
    short_replay().save(path)
    data = path.read_bytes()
    for at in range(len(data)):
        for damaged in (data[:at], data[:at] + bytes([data[at] ^ 1]) + data[at + 1 :]):
            path.write_bytes(damaged)
            with pytest.raises(SnapshotError, match="match.replay: "):
                Replay.load(path)


def test_a_damaged_roster_in_the_first_state_is_refused_on_loading(path):
    header = {"players": 1, "ticks": 0, "input_bytes": 1}
    first_state = one_field("|u1", [2], b"no", "roster")
    path.write_bytes(sealed(REPLAY, header, bytes(8) + first_state))
    with pytest.raises(SnapshotError, match="too few for a roster"):
        Replay.load(path)


def test_other_files_are_told_apart(path):
    with pytest.raises(FileNotFoundError):
        Replay.load(path)
    path.write_bytes(Recorder().state.snapshot())
    with pytest.raises(SnapshotError, match="expected a replay, but the data is a state snapshot"):
        Replay.load(path)
    short_replay().save(path)
    path.write_bytes(path.read_bytes().replace(b"TTAREPLY\1", b"TTAREPLY\3"))
    with pytest.raises(SnapshotError, match="format version 3"):
        Replay.load(path)


@pytest.mark.parametrize("error", [OSError(errno.ENOSPC, "No space left"), KeyboardInterrupt()])
@pytest.mark.parametrize("failing", ["os.fsync", "pathlib.Path.replace"])
def test_a_failed_save_leaves_the_old_file_and_nothing_else(error, failing, path, monkeypatch):
    def fail(*arguments):
        raise error

    path.write_bytes(b"old")
    monkeypatch.setattr(failing, fail)
    with pytest.raises(type(error)):
        short_replay().save(path)
    assert (list(path.parent.iterdir()), path.read_bytes()) == ([path], b"old")


def test_an_error_names_the_callers_path(tmp_path):
    for target in (tmp_path / "missing" / "match.replay", tmp_path):
        with pytest.raises(OSError) as caught:
            short_replay().save(target)
        assert caught.value.filename == str(target)
    assert list(tmp_path.iterdir()) == []


@pytest.fixture
def folder_with_permissions():
    """The superuser may write to any file, so it becomes nobody for the test."""
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o777)
        user = os.geteuid()
        os.seteuid(user or 65534)
        yield Path(folder)
        os.seteuid(user)


@posix_only
@pytest.mark.parametrize(
    "name", ["locked", "to_locked", "old/", "new/", "old/.", "new/.", "new/../old", "loop", "."]
)
def test_saving_is_refused_wherever_open_is(name, folder_with_permissions):
    folder = folder_with_permissions
    (folder / "old").touch()
    (folder / "locked").touch(0o444)
    (folder / "to_locked").symlink_to("locked")
    (folder / "loop").symlink_to("loop")
    before = {each: each.lstat().st_size for each in folder.iterdir()}
    with pytest.raises(OSError) as by_open, open(f"{folder}/{name}", "wb"):
        pass
    with pytest.raises(OSError) as by_save:
        short_replay().save(f"{folder}/{name}")
    assert str(by_save.value) == str(by_open.value)
    assert {each: each.lstat().st_size for each in folder.iterdir()} == before


@posix_only
def test_saving_follows_a_link_and_keeps_the_mode(path):
    path.touch(0o600)
    (link := path.with_name("latest")).symlink_to(path)
    short_replay().save(link)
    assert (link.is_symlink(), path.stat().st_mode & 0o777) == (True, 0o600)
    assert Replay.load(path).ticks == 2


@posix_only
def test_the_size_limit_holds_for_a_pipe_and_for_saving(path, monkeypatch):
    monkeypatch.setattr(_files, "MAX_FILE_BYTES", 100)
    with pytest.raises(SnapshotError, match="the limit is 100"):
        short_replay().save(path)
    os.mkfifo(path)
    writer = threading.Thread(target=path.write_bytes, args=[b"TTAREPLY" + bytes(99)], daemon=True)
    writer.start()
    with pytest.raises(SnapshotError, match="the limit is 100"):
        Replay.load(path)
    writer.join()


def test_a_replay_gives_copies_of_its_inputs_and_checksums():
    timeline = Timeline(State(), lambda inputs: None)
    feed(timeline, [(1, 2**64 - 1), (3, 0)])
    replay = timeline.replay()
    replay.inputs()[:] = replay.checksums()[:] = 0
    assert replay.inputs().tolist() == [[1, 2**64 - 1], [3, 0]]
    assert replay.checksums().tolist() == [timeline.checksum(tick) for tick in range(3)]


def test_only_a_replay_that_may_be_old_is_tried_against_older_checksums(monkeypatch):
    monkeypatch.setattr(older_checksums, "matches_older_checksum", lambda parts, recorded: True)

    def replay_of(state):
        return feed(Timeline(state, lambda inputs: None, players=1), [(0,)]).replay()

    dice = random.Random(0)
    without_objects = State(dice=dice)
    replay_of(without_objects).verify(without_objects, lambda inputs: dice.seed(1))

    scores = []
    with_objects = State(scores=scores)
    with pytest.raises(DesyncError):
        replay_of(with_objects).verify(with_objects, lambda inputs: scores.append(1))

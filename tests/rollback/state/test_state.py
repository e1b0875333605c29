"""State as a whole: its parts, all-or-none restore, migration, and copies of a game."""

import copy
import pickle
import random

import numpy as np
import pytest
from rollback.support import formats
from rollback.support.games import (
    RULES,
    RULES_TEXT,
    Box,
    Score,
    Skirmish,
    checksums_of,
    script,
    straight,
)
from roster.support.games import refused

from tiptap_actors import Resources, Respawn, Roster, Rules, SnapshotError
from tiptap_actors.rollback import State, Timeline, diff, sync_test


def played(ticks):
    game = Skirmish()
    straight(game, script(2, ticks))
    return game


@pytest.mark.parametrize("wrap", [bytes, bytearray, memoryview])
def test_every_type_of_part_is_restored_in_place(wrap):
    source, game = played(30), Skirmish()
    game.state.restore(wrap(source.state.snapshot()))
    assert game.actors.snapshot() == source.actors.snapshot()
    assert game.position.tolist() == source.position.tolist()
    assert game.dice.random() == source.dice.random()
    assert game.wind.random() == source.wind.random()
    assert vars(game.score) == vars(source.score) != vars(Score())


@pytest.mark.parametrize(
    "change",
    [
        lambda game: game.actors.tick(),
        lambda game: game.position["speed"].fill(-0.0),
        lambda game: game.dice.random(),
        lambda game: game.wind.random(),
        lambda game: setattr(game.score, "kills", 1),
    ],
)
def test_checksum_and_snapshot_cover_every_part(change):
    game = Skirmish()
    checksum, snapshot = game.state.checksum(), game.state.snapshot()
    change(game)
    assert game.state.checksum() != checksum and game.state.snapshot() != snapshot
    game.state.restore(snapshot)
    assert game.state.checksum() == checksum


def test_the_order_of_parts_and_of_keys_does_not_matter():
    one = State(a=Box({"x": b"1", "y": b"2"}), b=np.ones(2))
    other = State(b=np.ones(2), a=Box({"y": bytearray(b"2"), "x": b"1"}))
    assert (one.snapshot(), one.checksum()) == (other.snapshot(), other.checksum())


def test_bytes_that_move_between_parts_or_keys_change_the_checksum():
    states = [
        State(a=Box(b"12"), b=Box(b"")),
        State(a=Box(b"1"), b=Box(b"2")),
        State(a=Box(b"2"), b=Box(b"1")),
        State(a=Box(b"2"), c=Box(b"1")),
        State(a=Box({"x": b"12", "y": b""})),
        State(a=Box({"x": b"1", "y": b"2"})),
        State(a=Box({"x": b"1", "z": b"2"})),
    ]
    assert len({state.checksum() for state in states}) == len(states)


@pytest.mark.parametrize("data", [b"", b"abc", {}, {"": b"abc"}, {"é": b"", "a.b": b"\0"}])
def test_a_custom_part_gets_back_what_it_gave(data):
    box = Box(b"other")
    State(box=box).restore(State(box=Box(data)).snapshot())
    assert (type(box.data), box.data) == (type(data), data)


def test_counters_a_nested_state_and_a_roster_with_its_own_snapshot_are_parts():
    class Tagged(Roster):
        tag = b"a"

        def snapshot(self):
            return self.tag + super().snapshot()

        def restore(self, data):
            self.tag = data[:1]
            super().restore(data[1:])

    levels, timer, tagged = Resources(100), Respawn(3), Tagged(RULES, 1)
    state = State(self=levels, inner=State(timer=timer), tagged=tagged)
    saved = state.snapshot()
    levels[0], tagged.tag = 1, b"b"
    timer.tick()
    state.restore(saved)
    assert (levels[0], timer.remaining, tagged.tag) == (100, 3, b"a")


def test_diff_names_the_field_inside_counters_and_nested_states():
    levels, timer, roster = Resources(100, 30), Respawn(3), Roster(RULES, 1)
    actor, state = roster.spawn(), State(hero=levels, party=State(timer=timer, actors=roster))
    before = state.snapshot()
    levels.drain(1, 5), timer.tick(), roster.set_team(actor, 2)
    assert list(map(str, diff(before, state.snapshot()))) == [
        "hero[1] is 30 here and 25 there",
        "party.actors.team[0] is 0 here and 2 there",
        "party.timer is 3 here and 2 there",
    ]
    with refused(state, SnapshotError, "part 'hero': the array is"):
        state.restore(State(hero=np.zeros(3), party=State(timer=timer, actors=roster)).snapshot())


class Counting(Roster):
    restores = 0

    def restore(self, data, migrate=False):
        super().restore(data, migrate)
        self.restores += 1


@pytest.mark.parametrize("kind", [Roster, Counting])
def test_migration_reaches_a_roster_in_a_nested_state(kind):
    old, new = kind(RULES, 1), kind(RULES, 5)
    actor = old.spawn()
    State(a=State(b=new)).restore(State(a=State(b=old)).snapshot(), migrate=True)
    assert list(new) == [actor]


def test_a_rollback_calls_a_subclasss_own_restore():
    roster = Counting(RULES, 1)
    sync_test(State(actors=roster), lambda inputs: roster.tick(), [(0,)] * 3)
    assert (roster.restores, roster.elapsed) == (4, 3)


def test_a_bare_event_or_input_is_refused():
    with pytest.raises(TypeError, match="step gave 'boom'; it must give a list"):
        sync_test(State(), lambda inputs: "boom", [(0,)])
    with pytest.raises(TypeError, match=r"inputs\[0\] is 7; it must be a tuple"):
        sync_test(State(), lambda inputs: None, [7])


@pytest.mark.parametrize(
    ("parts", "error", "message"),
    [
        ({"score": 5}, TypeError, "part 'score' is of type int"),
        ({"old": np.random.rand.__self__}, TypeError, "part 'old': NumPy's global generator"),
        ({"dice": random.SystemRandom()}, TypeError, "part 'dice': a SystemRandom"),
        ({"a.b": Box(), "a": State(b=Box())}, ValueError, "two parts are named 'a.b'"),
        ({"": Box()}, ValueError, "1 to 64 characters"),
        ({"n" * 65: Box()}, ValueError, "1 to 64 characters"),
        ({"a\nb": Box()}, ValueError, "control characters"),
    ],
)
def test_what_cannot_be_a_part_is_named(parts, error, message):
    with pytest.raises(error, match=message):
        State(**parts)


@pytest.mark.parametrize("data", [None, "text", 5, {"a": 5}, {1: b""}])
def test_a_custom_part_must_give_bytes(data):
    with pytest.raises(TypeError, match=r"Box.snapshot\(\) gave .* bytes or a dict"):
        State(box=Box(data)).snapshot()


def parts(fill):
    actors = Roster(RULES, 2)
    actors.spawn(team=fill)
    score = Score()
    score.shots = fill
    return {"a": Box(bytes([fill])), "b": np.full(2, fill), "c": actors, "z": score}


@pytest.mark.parametrize(
    ("others", "message"),
    [
        ({"extra": Box()}, "has the parts"),
        ({"z": np.zeros(1)}, "part 'z': it is array in the snapshot and custom in the game"),
        ({"b": np.zeros(3, np.int64)}, r"part 'b': the array is int64\[3\] in the snapshot"),
        ({"c": Roster(RULES, 3)}, "part 'c': the snapshot has capacity 3"),
        ({"z": Box({"shots": bytes(8)})}, "part 'z' refused its data: KeyError"),
    ],
)
def test_one_unfit_part_leaves_all_as_they_were(others, message):
    state = State(**parts(1))
    with refused(state, SnapshotError, message):
        state.restore(State(**parts(2) | others).snapshot())


def test_an_interrupted_restore_is_undone():
    class Interrupted(Box):
        def restore(self, data):
            self.data = data
            if data:
                raise KeyboardInterrupt

    state = State(**parts(1), y=Interrupted())
    with refused(state, KeyboardInterrupt):
        state.restore(State(**parts(2), y=Box(b"!")).snapshot())


def test_an_array_that_became_read_only_stops_the_whole_restore():
    live = parts(1)
    state = State(**live)
    live["b"].flags.writeable = False
    with refused(state, ValueError, "read-only"):
        state.restore(State(**parts(2)).snapshot())


def test_other_data_is_refused():
    state = State(**parts(1))
    saved = state.snapshot()
    for data in [*(saved[:size] for size in range(len(saved))), saved + b"\0"]:
        with refused(state, SnapshotError):
            state.restore(data)
    with refused(state, SnapshotError, "the data is a roster snapshot"):
        state.restore(Roster(RULES, 2).snapshot())
    with refused(state, SnapshotError, "1 bytes that no part describes"):
        header, body = formats.opened(saved)
        state.restore(formats.sealed(formats.STATE, header, body + b"\0"))
    with refused(state, TypeError, "must be bytes"):
        state.restore("save.bin")


def test_migrate_opens_a_save_after_a_patch_that_added_rows():
    old = Roster(RULES, 2)
    actor = old.spawn()
    old.drain(actor, "health", 9)
    saved = State(actors=old, position=np.ones((2, 2))).snapshot()
    actors = Roster(Rules.loads(RULES_TEXT + "[resources.ammo]\nmax = 6"), 3)
    position = np.full((3, 2), 7.0)
    state = State(actors=actors, position=position)
    with refused(state, SnapshotError, "migrate=True"):
        state.restore(saved)
    state.restore(saved, migrate=True)
    assert (actors.level(actor, "health"), actors.level(actor, "ammo")) == (31, 6)
    assert position.tolist() == [[1, 1], [1, 1], [0, 0]]


@pytest.mark.parametrize(
    "old", [np.ones((4, 2)), np.ones((3, 1)), np.ones((2, 2), "f4"), np.ones(())]
)
def test_migrate_never_cuts_reshapes_or_converts_an_array(old):
    state = State(position=np.zeros((3, 2)))
    with refused(state, SnapshotError, "in the snapshot and float64"):
        state.restore(State(position=old).snapshot(), migrate=True)


@pytest.mark.parametrize(
    "clone",
    [copy.deepcopy, *(lambda x, p=p: pickle.loads(pickle.dumps(x, p)) for p in (2, 4, 5))],
    ids=["deepcopy", "pickle 2", "pickle 4", "pickle 5"],
)
@pytest.mark.parametrize("from_timeline", [False, True])
def test_a_copy_of_a_game_is_linked_within_and_free_of_the_original(clone, from_timeline):
    game, inputs = Skirmish(), script(2, 8)
    game.timeline = Timeline(game.state, game.step, keep=2)
    for tick, row in enumerate(inputs):
        game.timeline.add_input(0, tick, row[0])
        game.timeline.advance()
    before = game.state.snapshot()
    copied = clone((game.timeline, game))[1] if from_timeline else clone(game)
    alone = Skirmish()
    checksums, events = straight(alone, inputs)
    for each in (copied, game):
        assert game.state.snapshot() == before
        for tick, row in enumerate(inputs):
            each.timeline.add_input(1, tick, row[1])
        report = each.timeline.settle()
        assert report.resimulated and report.confirmed == events
        assert checksums_of(each.timeline) == checksums
        assert each.actors.snapshot() == alone.actors.snapshot()

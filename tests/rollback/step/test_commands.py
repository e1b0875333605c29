"""Commands, and timelines that begin after tick 0."""

import copy
import pickle
import random
import struct

import pytest
from rollback.support import formats, shop
from rollback.support.shop import Shop
from roster.support.games import GOLDEN
from roster.support.saved import envelope

from tiptap_actors import SnapshotError
from tiptap_actors.rollback import DesyncError, Inputs, Objects, Replay, State, Timeline, sync_test


def timeline_of(game, **options):
    return Timeline(game.state, game.step, **options)


def test_inputs_are_a_tuple_of_ints_with_commands_by_player_and_then_as_sent():
    inputs = Inputs([5, 6], [(1, b"c"), (0, bytearray(b"b")), (1, b"a")])
    assert inputs.commands == ((0, b"b"), (1, b"c"), (1, b"a")) and Inputs([5]).commands == ()
    assert inputs == (5, 6) and {(5, 6): "found"}[inputs] and repr(inputs) == "(5, 6)"
    for again in copy.deepcopy(inputs), pickle.loads(pickle.dumps(inputs)):
        assert (again, again.commands) == (inputs, inputs.commands)
    with pytest.raises(ValueError, match="a command's player is 2; it must be 0 to 1"):
        Inputs([5, 6], [(2, b"")])


def test_a_command_is_never_predicted_and_rolls_back_a_right_guess():
    timeline = timeline_of(Shop())
    timeline.add_input(0, 0, 1, [b"sword"])
    shown = [event for _ in range(8) for event in timeline.advance().new]
    assert shown == [(0, (0, b"sword"))]
    timeline.add_input(1, 3, 0, (b"shield",))
    report = timeline.settle()
    assert (report.resimulated, report.new) == (5, [(3, (1, b"shield"))])
    timeline.add_input(1, 4, 0)
    assert timeline.settle().resimulated == 0


@pytest.mark.parametrize("tick", [0, 3])
def test_a_repeat_must_have_equal_commands(tick):
    timeline = timeline_of(Shop())
    timeline.add_input(0, tick, 1, [b"a", b"b"])
    timeline.add_input(0, tick, 1, iter([b"a", memoryview(b"b")]))
    timeline.add_input(1, tick, 1)
    for player, commands in (0, ()), (0, [b"b", b"a"]), (1, [b""]):
        with pytest.raises(ValueError, match="already has the commands"):
            timeline.add_input(player, tick, 1, commands)


@pytest.mark.parametrize(
    ("commands", "error", "message"),
    [
        (b"buy", TypeError, "a list of bytes, even for one"),
        (None, TypeError, "commands is None"),
        (["buy"], TypeError, "a command is 'buy'; it must be bytes"),
        ([b""] * 9, ValueError, "this one has 9 of 0"),
        ([bytes(1000), bytes(25)], ValueError, "this one has 2 of 1025"),
    ],
)
def test_bad_commands_change_nothing(commands, error, message):
    timeline = timeline_of(Shop(), players=1)
    with pytest.raises(error, match=message):
        timeline.add_input(0, 0, 1, commands)
    timeline.add_input(0, 0, 2, [bytes(128)] * 8)
    assert len(timeline.advance().confirmed) == 8


def test_a_drop_discards_commands_from_its_tick_but_never_a_confirmed_one():
    timeline = timeline_of(Shop())
    timeline.add_input(0, 0, 0)
    for tick in range(3):
        timeline.add_input(1, tick, 0, [b"%d" % tick])
        timeline.advance()
    with pytest.raises(ValueError, match="already has the commands"):
        timeline.drop(1, 0)
    timeline.drop(1, 2)
    timeline.drop(0, 1)
    assert timeline.settle().cancelled == [(2, (1, b"2"))]
    assert timeline.replay().commands() == [(0, 1, b"0"), (1, 1, b"1")]
    assert timeline.replay(1).commands() == [(0, 1, b"0")]
    assert [timeline.inputs(tick).commands for tick in (1, 2)] == [((1, b"1"),), ()]


@pytest.mark.parametrize("seed", range(20))
def test_in_any_order_and_from_any_tick_a_timeline_agrees_with_a_straight_run(seed, tmp_path):
    dice = random.Random(seed)
    first, straight, events, arrivals = dice.choice([0, 7, 2**32 - 1]), Shop(), [], []
    for tick in range(first, first + 30):
        values = [dice.randrange(2) for _ in range(3)]
        commands = [(dice.randrange(3), dice.randbytes(3)) for _ in range(dice.choice([0, 0, 3]))]
        events += [(tick, event) for event in straight.step(Inputs(values, commands))]
        for player, value in enumerate(values):
            own = [data for who, data in commands if who == player]
            arrivals.append((tick + dice.uniform(0, 6), player, tick, value, own))
    timeline, confirmed = timeline_of(Shop(), players=3, first_tick=first), []
    for _, *arrival in sorted(arrivals):
        timeline.add_input(*arrival)
        confirmed += timeline.advance().confirmed
        if dice.random() < 0.02:
            timeline = copy.deepcopy(timeline)
    while timeline.confirmed_tick < first + 30:
        confirmed += timeline.advance().confirmed
    assert confirmed == events and timeline.checksum(first + 30) == straight.state.checksum()
    timeline.replay().save(tmp_path / "match")
    game = Shop()
    played = Replay.load(tmp_path / "match").play(game.state, game.step)
    assert [(tick, event) for tick, each in played for event in each] == events


def test_ticks_before_the_first_are_refused():
    timeline = timeline_of(Shop(), players=1, first_tick=100)
    timeline.add_input(0, 100, 1)
    timeline.advance()
    assert (timeline.tick, timeline.confirmed_tick, timeline.replay().ticks) == (101, 101, 1)
    for method in timeline.checksum, timeline.snapshot, timeline.inputs:
        with pytest.raises(IndexError, match="tick is 99; .*100"):
            method(99)
    with pytest.raises(ValueError, match="tick is 99; it must be 100 to 1125"):
        timeline.add_input(0, 99, 0)
    with pytest.raises(DesyncError, match="tick 101"):
        timeline.replay().verify(Shop().state, lambda inputs: None)
    with pytest.raises(ValueError, match="first_tick is -1"):
        timeline_of(Shop(), first_tick=-1)


@pytest.mark.parametrize("at", [0, 2])
def test_sync_test_takes_commands_and_guesses_without_them(at):
    game, given = Shop(), []
    rows = [Inputs([1], [(0, b"buy")] * (tick == at)) for tick in range(at + 1)]
    sync_test(game.state, lambda inputs: given.append(inputs.commands), rows[at:], depth=1)
    assert given == [((0, b"buy"),), (), ((0, b"buy"),)]

    def forgetful(inputs):
        unsaved["idle"] += not inputs.commands
        game.till[0] = unsaved["idle"] > 2 * at if inputs.commands else 0

    unsaved = {"idle": 0}
    with pytest.raises(DesyncError):
        sync_test(game.state, forgetful, rows, depth=1)


def test_only_a_replay_with_commands_or_a_first_tick_is_version_2(tmp_path):
    def version(commands, ticks, first_tick):
        timeline = timeline_of(Shop(), players=1, first_tick=first_tick)
        timeline.add_input(0, first_tick, 1, commands)
        timeline.advance()
        timeline.replay(ticks).save(tmp_path / "match")
        return (tmp_path / "match").read_bytes()[8]

    assert [version((), 1, 0), version([b""], 0, 0)] == [1, 1]
    assert [version([b""], 1, 0), version((), 0, 1)] == [2, 2]


def test_a_version_2_replay_opens_whole_and_is_written_alike(tmp_path):
    golden, game = GOLDEN / "replay_v2.bin", Shop()
    replay = Replay.load(golden)
    assert (replay.players, replay.first_tick, replay.ticks) == (2, 600, 4)
    assert replay.commands() == shop.COMMANDS
    replay.verify(game.state, game.step)
    for each in replay, shop.recorded():
        each.save(tmp_path / "again")
        assert (tmp_path / "again").read_bytes() == golden.read_bytes()


def with_commands(entries, data, count=None):
    """The golden replay as the manual describes it, with other commands."""
    replay = shop.recorded()
    count = len(entries) if count is None else count
    header = b'{"players":2,"ticks":4,"input_bytes":2,"first_tick":600,"commands":%d}' % count
    body = struct.pack("<5Q8H", *replay.checksums().tolist(), *replay.inputs().ravel().tolist())
    body += b"".join(struct.pack("<IBH", *entry) for entry in entries) + data + replay.first_state
    return envelope(header, body, formats.REPLAY, version=2)


def test_the_manual_describes_version_2():
    entries = [(tick - 600, player, len(data)) for tick, player, data in shop.COMMANDS]
    data = b"".join(data for _, _, data in shop.COMMANDS)
    assert with_commands(entries, data) == (GOLDEN / "replay_v2.bin").read_bytes()


@pytest.mark.parametrize(
    ("entries", "data", "count", "message"),
    [
        ([], b"", 2**62, "too short for its"),
        ([(0, 0, 999)], b"", None, "too short for its 1 commands"),
        ([(4, 0, 0)], b"", None, "a tick or a player that it lacks"),
        ([(0, 2, 0)], b"", None, "a tick or a player that it lacks"),
        ([(1, 1, 0), (1, 0, 0)], b"", None, "out of order"),
        ([(0, 0, 0)] * 9, b"", None, "more than 8 commands"),
        ([(0, 0, 1000), (0, 0, 25)], bytes(1025), None, "or 1024 bytes"),
    ],
    ids=range(7),
)
def test_impossible_commands_in_a_file_are_refused(entries, data, count, message, tmp_path):
    (tmp_path / "match").write_bytes(with_commands(entries, data, count))
    with pytest.raises(SnapshotError, match=message):
        Replay.load(tmp_path / "match")


class Remembering:
    """As a game does to tell a press from a hold."""

    def __init__(self, keep):
        self.previous, self.seen, self.history = None, set(), []
        self.keep = keep

    def step(self, inputs):
        self.previous = kept = inputs if self.keep else tuple(inputs)
        self.seen.add(kept)
        self.history.append((kept, 1))


@pytest.mark.parametrize("players", [2, 17])
def test_a_game_that_keeps_its_inputs_is_saved_as_if_they_were_a_plain_tuple(players):
    results = []
    for keep in True, False:
        game = Remembering(keep)
        state = State(game=Objects(game, skip=["keep"]))
        timeline = Timeline(state, game.step, players)
        timeline.advance()
        timeline.advance()
        timeline.add_input(0, 1, 5, [b"buy"])
        timeline.advance()
        assert not keep or game.history[0][0].commands == ()  # a rollback keeps the very object
        results.append((state.checksum(), state.snapshot()))
    assert results[0] == results[1]
    state.restore(results[0][1])

"""What was shared when a snapshot was taken is shared after a restore, and nothing else is."""

import functools
import pickle
import random
import sys
from types import ModuleType
from types import SimpleNamespace as Game

import msgspec
import numpy as np
import pytest
from rollback.support.lag import roll_back

from tiptap_actors import WORLD, Roster, Rules, SnapshotError
from tiptap_actors.rollback import Objects, State, diff
from tiptap_actors.rollback.parts import records
from tiptap_actors.roster.cloning import numbers_of
from tiptap_actors.roster.stored_results import load_taken

RULES = Rules.loads("""
[resources.health]
max = 100
[effects.poison]
ticks = 9
pulse = { every_ticks = 1, hit = 4 }
""")
TABLE = np.arange(6).reshape(3, 2)


def restore(state, other, **options):
    state.restore(other.snapshot(), **options)
    assert options or diff(state.snapshot(), other.snapshot()) == []


def module(monkeypatch, name, source):
    monkeypatch.setitem(sys.modules, name, made := ModuleType(name))
    exec(source, vars(made))
    return made


@pytest.mark.parametrize(
    ("source", "table"),
    [
        ("class Mob:\n breeds = {'a': [1], 'b': [2]}", "Mob.breeds"),
        ("class Mob: ...\nclass Data:\n class Of:\n  b = {'a': [1], 'b': [2]}", "Data.Of.b"),
        ("import the_data\nclass Mob: ...", "the_data.BREEDS"),
        ("import the_data\nclass Mob: ...\nBREEDS = [[0]]", "the_data.BREEDS"),
        ("class Mob:\n def f(self, b={'a': [1], 'b': [2]}): ...", "Mob.f.__defaults__[0]"),
    ],
)
def test_a_constant_is_not_written_over(monkeypatch, source, table):
    module(monkeypatch, "the_data", "BREEDS = {'a': [1], 'b': [2]}")
    code = module(monkeypatch, "the_game", source)
    breeds, ours, theirs = eval(table, vars(code)), code.Mob(), code.Mob()
    ours.breed, theirs.breed = breeds["a"], breeds["b"]
    restore(State(game=ours), State(game=theirs))
    assert ours.breed is breeds["b"] and breeds == {"a": [1], "b": [2]}


def test_a_register_of_instances_does_not_join_two_games(monkeypatch):
    code = module(monkeypatch, "the_game", "class Mob:\n all = []")
    code.Mob.all += (ours := code.Mob()), (theirs := code.Mob())
    theirs.x, game = 5, Game(mob=ours)
    restore(State(game=game), State(game=Game(mob=theirs)))
    assert game.mob not in (ours, theirs) and game.mob.x == 5 and not hasattr(ours, "x")


def test_two_variables_that_now_hold_one_constant_stay_two_objects(monkeypatch):
    code = module(monkeypatch, "the_game", "class Mob: ...\nIMP, chosen = [1], [2]")
    theirs, ours = code.Mob(), code.Mob()
    theirs.breeds = [code.IMP, code.chosen]
    data, code.chosen = State(game=theirs).snapshot(), code.IMP
    with pytest.raises(SnapshotError, match="'chosen' is not as it was saved"):
        State(game=ours).restore(data)
    State(game=ours).restore(data, migrate=True)
    assert ours.breeds == [[1], [2]] and ours.breeds[0] is code.IMP


def test_a_new_object_is_linked_to_the_other_parts():
    def new_state(count):
        parts = {"dice": random.Random(count), "actors": Roster(RULES, 2), "at": np.zeros(2)}
        mobs = [Game(**parts) for _ in range(count)]
        return State(mobs=mobs, **parts), mobs, parts

    state, mobs, parts = new_state(0)
    restore(state, new_state(1)[0])
    assert all(getattr(mobs[0], name) is part for name, part in parts.items())


def test_a_closures_attributes_and_a_wrapped_ones_variables_are_state():
    def counted(function):
        calls = 0

        @functools.wraps(function)
        def call():
            nonlocal calls
            calls, call.calls = calls + 1, call.calls + 1
            return calls, call.calls

        call.calls = 0
        return call

    ours, theirs = Game(think=counted(restore)), Game(think=counted(restore))
    roll_back(state := State(game=theirs), theirs.think)
    assert theirs.think() == (1, 1)
    restore(State(game=ours), state)
    assert ours.think() == theirs.think() == (2, 2)


def bodies(rows, *fields):
    return np.zeros(rows, np.dtype([(name, "i4") for name in fields] + [("on", "?")], align=True))


@pytest.mark.parametrize("place", ["within", "part", "both"])
@pytest.mark.parametrize(
    ("new", "view"),
    [
        (lambda: np.zeros((3, 2)), lambda array, row: array[row]),
        (lambda: np.zeros((2, 3)).T, lambda array, row: array[row, ::-1]),
        (lambda: bodies(3, "x"), lambda array, row: array[row]),
        (lambda: bodies(3, "x").view(np.recarray), lambda array, row: array[row]),
        (lambda: bodies(3, "x"), lambda array, row: array["x"][row:]),
    ],
)
def test_views_share_memory_again(new, view, place):
    def new_state(*rows):
        array = new()
        game = Game(mobs=[view(array, row) for row in rows], all=None if place == "part" else array)
        return State(game=game, **{} if place == "within" else {"all": array}), game, array

    (state, game, array), (other, _, values) = new_state(0), new_state(2, 1)
    values[1], values[2] = 1, 2
    restore(state, other)
    assert array.tolist() == values.tolist() and (game.all is array or place == "part")
    array[...] = 7
    assert [each.tolist() for each in game.mobs] == [view(array, row).tolist() for row in (2, 1)]


def test_views_are_made_where_the_game_has_no_array():
    memory, game = np.arange(5), Game()
    restore(State(game=game), State(game=Game(left=memory[:3], right=memory[2:])))
    game.left += 10
    assert (game.left.tolist(), game.right.tolist()) == ([10, 11, 12], [12, 3, 4])


def test_arrays_that_were_apart_are_apart_again():
    game = Game(head=(body := np.zeros(3))[:1], body=body)
    restore(State(game=game), State(game=Game(head=np.ones(1), body=np.arange(3.0))))
    assert not np.shares_memory(game.head, game.body) and body.tolist() == [0, 0, 0]


@pytest.mark.parametrize("row", [TABLE[2], TABLE[2].copy()])
def test_a_constant_is_not_written_over_through_a_view(row):
    def new_state(game):
        return State(game=Objects(game, assets={"table": TABLE}))

    restore(new_state(game := Game(row=TABLE[0])), new_state(Game(row=row)))
    assert np.shares_memory(game.row, TABLE) == np.shares_memory(row, TABLE)
    assert (game.row.tolist(), TABLE[0].tolist()) == ([4, 5], [0, 1])


def test_the_checksum_follows_a_row_of_a_structured_array():
    game = Game(row=bodies(1, "x")[0])
    checksum = (state := State(game=game)).checksum()
    roll_back(state, lambda: game.row.__setitem__("x", 5))
    assert state.checksum() == checksum and game.row["x"] == 0
    game.row["x"] = 1
    assert state.checksum() != checksum


@pytest.mark.parametrize("is_part", [False, True])
def test_views_follow_an_array_that_has_grown(is_part):
    def new_state(array, row):
        game = Game(actors=Roster(RULES, len(array)), all=array, x=array["x"], hero=array[row])
        return State(game=game, **{"all": array} if is_part else {}), game

    old, new = bodies(2, "x"), bodies(3, "x")
    old["x"] = 1, 2
    (other, _), (state, game) = new_state(old, 1), new_state(new, 0)
    restore(state, other, migrate=True)
    game.hero["x"] += 10
    assert (game.all is new) == is_part
    assert game.x.tolist() == game.all["x"].tolist() == [1, 12, 0]
    with pytest.raises(SnapshotError, match="layout has changed"):
        restore(new_state(bodies(2, "y", "x"), 0)[0], other, migrate=True)


def test_views_of_an_array_of_objects_share_it_again():
    theirs = Game(board=(board := np.full((2, 2), None)), column=board[::-1, 1])
    restore(State(game=(game := Game())), State(game=theirs))
    game.column[0] = "rook"
    assert game.board.tolist() == [[None, None], [None, "rook"]]


@pytest.mark.parametrize(
    ("size", "view"),
    [(16, [16, [8], True]), (16, [0, [-8], True]), (16, [0, [2**62], True]), (16, [0, [], True])]
    + [(size, [0, [8], True]) for size in (-1, 0, 2**33)],
)
def test_a_view_outside_its_memory_is_refused(size, view):
    parts = records.read(State(game=Game(a=(a := np.ones(2)), b=a[:])).snapshot())
    fields = parts[records.OBJECTS].fields
    index = msgspec.msgpack.decode(fields["index"].tobytes())
    index["memories"] = [[None, size, 0, {1: view}]]
    fields["index"] = records.as_field(msgspec.msgpack.encode(index))
    with pytest.raises(SnapshotError, match=r"game\.a"):
        State(game=Game()).restore(records.write(parts))


def poisoned(roster):
    source, *victims = (roster.spawn() for _ in range(3))
    roster.apply(source, victims[0], "poison")
    roster.apply(victims[0], victims[1], "poison")
    return source, victims


@pytest.mark.parametrize("is_part", [False, True])
@pytest.mark.parametrize("origin", ["own", "second", "pickled"])
def test_a_checkpoint_opens_in_a_fresh_game_and_knows_its_roster(is_part, origin):
    def new_state():
        rosters, game = {"own": Roster(RULES, 3), "second": Roster(RULES, 3)}, Game()
        game.rosters = None if is_part else rosters
        return State(game=game, **rosters if is_part else {}), game, rosters

    (state, game, rosters), (other, theirs, their_rosters) = new_state(), new_state()
    (source, victims), _ = map(poisoned, their_rosters.values())
    theirs.saved = their_rosters.get(origin, their_rosters["own"]).take(victims)
    if origin == "pickled":
        theirs.saved = pickle.loads(pickle.dumps(theirs.saved))
    restore(state, other)
    rosters["own"].put(victims, game.saved)
    sources = [pulse.source for pulse in rosters["own"].tick().pulses]
    assert sources == [source if origin == "own" else WORLD, victims[0]]


def test_a_checkpoint_under_other_rules_is_refused():
    taken = (roster := Roster(RULES, 1)).take([roster.spawn()])
    with pytest.raises(SnapshotError, match=r"game\.saved.*no roster of the game has its rules"):
        restore(State(game=Game()), State(game=Game(saved=taken)))


def test_a_checkpoint_that_outlives_its_roster_is_restored():
    game = Game(roster=(roster := Roster(RULES, 1)), saved=None)
    state = State(game=game)
    game.saved, game.roster = roster.take([roster.spawn(team=7)]), None
    state.restore(state.snapshot())
    other = Roster(RULES, 1)
    other.put([actor := other.spawn()], game.saved)
    assert other.team(actor) == 7


def test_damaged_numbers_are_refused_or_give_a_sound_roster():
    roster, refused = Roster(RULES, 3), 0
    _, victims = poisoned(roster)
    numbers = numbers_of(roster.take(victims))
    for at in range(len(numbers)):
        for value in (-3, -1, 0, 1, 255, 256, 65535, 65536, 1 << 24 | 3, 1 << 62):
            damaged = numbers.copy()
            damaged[at] = value
            try:
                taken = load_taken(damaged.tobytes(), RULES, roster)
            except SnapshotError:
                refused += 1
                continue
            roster.put(victims, taken)
            roster.restore(roster.snapshot())
    assert 0 < refused < 10 * len(numbers)
    assert len(load_taken(b"", RULES, None)) == 0
    with pytest.raises(SnapshotError, match="size"):
        load_taken(numbers[1:].tobytes(), RULES, roster)


def test_a_large_array_of_numbers_does_not_count_against_the_limit_on_arrays_of_objects():
    state = State(game=(arrays := []))
    numbers, objects = np.zeros(40_000_000, np.uint8), np.empty(4, object)
    arrays += numbers, numbers[:2], objects, objects[:2]
    data = state.snapshot()
    arrays.clear()
    state.restore(data)
    arrays[2][0] = "shared"
    assert arrays[3][0] == "shared"

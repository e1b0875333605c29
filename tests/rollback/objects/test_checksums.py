"""Equal games give equal checksums and bytes, and `diff` names what is not equal."""

import dataclasses
import enum
import re
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pytest
from rollback.support import formats
from roster.support.lcg import Lcg

from tiptap_actors.rollback import State, diff
from tiptap_actors.rollback.objects.format.packing import Packer, pack


class Thing:
    def __init__(self, **attributes):
        vars(self).update(attributes)

    def chase(self): ...
    def flee(self): ...


@dataclasses.dataclass(frozen=True)
class Spot:
    x: object


class Hurt(NamedTuple):
    amount: int


class Level(enum.IntEnum):
    ONE = 1


def lines(left, right):
    return [str(each) for each in diff(State(game=left).snapshot(), State(game=right).snapshot())]


def test_values_that_python_calls_equal_are_told_apart():
    thing, lambdas = Thing(), [lambda: 1, lambda: 2]
    values = [1, 1.0, True, Level.ONE, np.int8(1), np.int64(1), (1,), Hurt(1), [1], {1}, Spot(1)]
    values += [0.0, -0.0, float("nan"), "a", b"a", thing.chase, thing.flee, *lambdas]
    values += [{"a": 1, "b": 2}, {"b": 2, "a": 1}, [None], []]
    assert len({State(game=[each]).checksum() for each in values}) == len(values)
    for left, right in pairwise(values):
        (found,) = diff(State(game=[left]).snapshot(), State(game=[right]).snapshot())
        assert len(set(re.fullmatch(r".* is (.*) here and (.*) there", str(found)).groups())) == 2


@pytest.mark.parametrize(
    "make", [lambda x: tuple(range(30)), lambda x: (x, 1), Spot, Hurt, lambda x: x.chase]
)
def test_the_identity_of_an_immutable_value_does_not_count(make):
    thing = Thing()
    shared, apart = State(game=[make(thing)] * 2), State(game=[make(thing), make(thing)])
    assert shared.checksum() == apart.checksum()
    assert diff(shared.snapshot(), apart.snapshot()) == []


def test_the_identity_of_a_mutable_object_counts():
    assert State(game=[[]] * 2).checksum() != State(game=[[], []]).checksum()
    assert lines([[]] * 2, [[], []]) == ["game[1] is game[0] here and another <list> there"]


def test_a_value_that_is_shared_at_every_level_takes_no_time():
    value = ([],)
    for _ in range(80):
        value = value, value
    state = State(game=[value])
    state.restore(data := state.snapshot())
    assert diff(data, state.snapshot()) == []


def copies(lcg, odd=0):
    """Members that only their links tell apart, made in a random order."""
    things = sorted((Thing() for _ in range(40)), key=lambda _: lcg.below(1000))
    homes, members, loners = things[:3], things[3:18], things[18:]
    for at, member in enumerate(members):
        member.home = homes[at % 3 if at else odd]
    return Thing(all={*members, *loners}, pairs={frozenset(members[:2]), (members[4], 1)})


def test_the_order_of_a_set_of_objects_does_not_count():
    states = [State(game=copies(Lcg(seed))) for seed in range(8)]
    entries = [formats.split(state.snapshot())[1]["(objects)", "objects"] for state in states]
    assert len({state.checksum() for state in states}) == len(set(entries)) == 1
    assert State(game=copies(Lcg(0), odd=2)).checksum() != states[0].checksum()


def crowd(count=150):
    game = Thing()
    game.mobs = [Thing(game=game, at=Thing(x=number), hp=9) for number in range(count)]
    game.target, game.by_name = game.mobs[-1], {"first": game.mobs[0], 7: {1, 2}}
    return game


def test_one_object_more_or_less_is_one_difference():
    left, right = crowd(), crowd()
    del right.mobs[120], right.mobs[31]
    right.mobs[50].at.x = -5
    right.mobs.insert(100, Thing())
    assert lines(left, right) == [
        "game.mobs[31] is <Thing> here and absent there",
        "game.mobs[100] is absent here and <Thing> there",
        "game.mobs[120] is <Thing> here and absent there",
        "game.mobs[51].at.x is 51 here and -5 there",
    ]


def test_a_missing_object_is_found_when_all_the_others_differ_too():
    left, right = crowd(50), crowd(50)
    del right.mobs[20]
    for mob in right.mobs:
        mob.hp = 8
    found = [line for line in lines(left, right) if ".hp is 9 here and 8" not in line]
    assert found == ["game.mobs[20] is <Thing> here and absent there"]


def test_references_keys_and_members_are_named():
    left, right = crowd(5), crowd(5)
    right.target, right.mode, left.mode = right.mobs[2], right.flee, left.chase
    right.by_name[7] = {2, 3}
    left.grid, right.grid = np.eye(2), np.ones((2, 2))[:, ::-1] * [[1, 0], [5, 1]]
    left.speed, right.speed = None, 2
    assert sorted(lines(left, right)) == [
        "game.by_name[7][1] is 1 here and absent there",
        "game.by_name[7][3] is absent here and 3 there",
        "game.grid[1, 0] is 0.0 here and 5.0 there",
        "game.mode.__func__ is Thing.chase here and Thing.flee there",
        "game.speed is None here and 2 there",
        "game.target is game.mobs[4] here and game.mobs[2] there",
    ]


def test_a_path_down_a_long_chain_loses_its_middle():
    def chain(last):
        for _ in range(300):
            last = Thing(next=last)
        return last

    (line,) = lines(chain(1), chain(2))
    assert line.startswith("game.next") and line.endswith(".next is 1 here and 2 there")
    assert len(line) < 250


@pytest.mark.parametrize("repeats", [0, 1, 1500])
def test_the_packer_writes_what_msgspec_would(repeats):
    numbers = [
        sign * (1 << bits) - less
        for bits in (5, 7, 8, 16, 32, 63, 64)
        for sign in (1, -1)
        for less in (0, 1)
    ]
    tokens = [*numbers, 0, 0.1, -0.0, None, True, False, "", "é" * 40, "\ud800", b"\0" * 300]
    tokens += [(), (1, "a", None), tuple(range(15)), tuple(range(16)), (1 << 70, 0.5), 1, 2]
    packer = Packer()
    for token in tokens * repeats:
        packer.put(token)
    assert packer.array() == pack(tokens * repeats)

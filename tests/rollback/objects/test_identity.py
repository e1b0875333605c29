"""Which objects a restore brings back as themselves, and how a class rebuilds the others."""

import copy
import dataclasses
import datetime
import gc
import io
import operator
import weakref
import zoneinfo

import numpy as np
import pytest
from rollback.support.dungeon import LogPart
from rollback.support.lag import roll_back
from rollback.support.programs import assert_refused

from tiptap_actors import WORLD, Roster, Rules
from tiptap_actors.rollback import Objects, State, Timeline, diff, sync_test


class Thing:
    def __init__(self, **attributes):
        vars(self).update(attributes)


def reopened(**attributes):
    """A game that began with nothing, and opened the save of one with these."""
    state = State(game=Objects(game := Thing(), types=[Cell, Frozen, Record, Derived, Shadowed]))
    state.restore(data := State(game=Thing(**attributes)).snapshot())
    assert diff(state.snapshot(), data) == []
    return game


def army(*names):
    return Thing(units=[Thing(name=name, sprite=f"{name} {at}") for at, name in enumerate(names)])


def state_of(game):
    return State(game=Objects(game, skip=["sprite"]))


@pytest.mark.parametrize("names", [("knight", "archer", "mage"), ("pawn",) * 3])
@pytest.mark.parametrize("in_another_game", [False, True])
def test_each_unit_keeps_its_own_sprite(names, in_another_game):
    state = state_of(game := army(*names))
    data = state.snapshot()
    if in_another_game:
        state = state_of(game := army(*names))
    del game.units[0]
    gc.collect()
    state.restore(data)
    assert [unit.sprite for unit in game.units] == [unit.sprite for unit in army(*names).units]


def test_a_later_state_over_the_same_game_keeps_the_first_ones_marks():
    data = state_of(game := army("pawn", "pawn", "pawn")).snapshot()
    del game.units[0]
    game.units[0].name = "queen"
    state_of(game).restore(data)
    assert [vars(unit).get("sprite") for unit in game.units] == [None, "pawn 1", "pawn 2"]


def test_a_new_match_in_the_same_game_object_has_originals_of_its_own():
    first = state_of(game := army("knight"))
    (old,), data = game.units, first.snapshot()
    (new,) = game.units = army("knight").units
    old.name = "retired"
    state_of(game).restore(data)
    assert game.units == [new] and old.name == "retired"


def test_a_state_keeps_no_game_alive_and_no_plain_object_that_it_has_dropped():
    game = army("knight")
    game.units[0].game = game
    state, unit, whole = State(game=game), weakref.ref(game.units[0]), weakref.ref(game)
    game.units.clear()
    assert unit() is None
    state.snapshot()
    del state, game
    gc.collect()
    assert whole() is None


def test_a_copy_of_a_state_has_the_copies_as_its_originals():
    state = state_of(game := army("knight", "mage"))
    game.call = (lambda held: lambda: held)([])
    state, game = copy.deepcopy((state_of(game), game))
    data, units = state.snapshot(), list(game.units)
    game.units.reverse()
    state.restore(data)
    assert game.units == units


def test_an_object_that_only_the_game_can_make_is_written_into_the_one_at_its_path():
    def new_state(**attributes):
        return State(game=Objects(game := Thing(**attributes), parts={io.BytesIO: LogPart})), game

    data = new_state(log=io.BytesIO(b"saved"))[0].snapshot()
    state, game = new_state(log=(log := io.BytesIO(b"live")))
    state.restore(data)
    assert game.log is log and log.getvalue() == b"saved"
    assert_refused(new_state()[0], data, "game.log.*must have one there")


def test_a_checkpoint_brings_back_the_very_same_objects():
    roster = Roster(Rules.loads("resources.health.max = 9"), 1)
    state = State(game=(game := army()), actors=roster, at=(at := np.zeros(1)))
    game.units.append(unit := Thing(hp=5, actor=roster.spawn()))
    checkpoint, checksum = state.save(), state.checksum()
    for _ in range(2):
        game.units.pop().hp, at[0] = 0, 7
        roster.hit(WORLD, unit.actor, 4)
        game.undo = [checkpoint, state.save()]
        state.load(checkpoint)
        assert game.units[0] is unit and (unit.hp, state.checksum()) == (5, checksum)
    with pytest.raises(ValueError, match="of another State"):
        State(game=game).load(checkpoint)
    with pytest.raises(TypeError, match="not bytes; restore opens bytes"):
        state.load(state.snapshot())


@pytest.mark.parametrize("is_part", [False, True])
def test_a_checkpoint_from_before_a_roster_grew_is_refused_whole(is_part):
    roster, log = Roster(Rules.loads("resources.health.max = 9"), 1), []
    state = State(log=log, actors=roster if is_part else [roster])
    checkpoint = state.save()
    roster.grow(2)
    log.append("later")
    with pytest.raises(ValueError, match="a roster has grown"):
        state.load(checkpoint)
    assert log == ["later"]


class Labelled(Thing):
    def __rollback_loaded__(self):
        self.sprite = f"{self.name} {self.marks} {self.score[0]}"


def labelled_game():
    score = np.zeros(1, int)
    game = Thing(units=[Labelled(name=name, marks=[], score=score) for name in "ab"])
    return game, State(game=Objects(game, skip=["sprite"]), score=score)


def test_the_hook_runs_once_everything_is_restored():
    (source, theirs), (game, ours) = labelled_game(), labelled_game()
    source.units.append(Labelled(name="c", marks=[1], score=source.units[0].score))
    source.units[0].score += 4
    ours.restore(theirs.snapshot())
    assert [unit.sprite for unit in game.units] == ["a [] 4", "b [] 4", "c [1] 4"]


@pytest.mark.parametrize("change", ["a.name = 'x'", "a.marks.append(1)"])
def test_the_hook_runs_for_what_a_rollback_or_a_checkpoint_has_changed(change):
    game, state = labelled_game()
    a, b = game.units
    checkpoint = state.save()
    for undo in (roll_back, lambda state, change: (change(), state.load(checkpoint))):
        a.sprite = b.sprite = "untouched"
        undo(state, lambda: exec(change, {"a": a}))
        assert (a.sprite, b.sprite) == ("a [] 0", "untouched")


def test_the_hooks_exception_passes_through():
    game, state = labelled_game()
    del game.units[0].name
    with pytest.raises(AttributeError, match="name"):
        state.restore(state.snapshot())


class Base:
    __slots__ = ("x",)


class Derived(Base):
    __slots__ = ("x",)


class Shadowed(Base):
    x = 0


@pytest.mark.parametrize("cls", [Derived, Shadowed])
def test_a_slot_that_a_subclass_hides_keeps_its_value(cls):
    thing = cls()
    thing.x = 5
    state = State(game=[thing])
    roll_back(state, lambda: setattr(thing, "x", 6))
    assert thing.x == reopened(thing=thing).thing.x == 5
    sync_test(state, lambda inputs: setattr(thing, "x", thing.x + inputs[0]), [(1,), (2,), (0,)])
    assert thing.x == 8


@dataclasses.dataclass(frozen=True)
class Frozen:
    x: object


def test_equal_frozen_objects_stay_two_and_a_shared_one_stays_one():
    one, other = Frozen(1), Frozen(1)
    game = reopened(held=[one, other, one, (other,)], keys={Frozen((one, frozenset([other]))): 1})
    assert game.held[0] is game.held[2] is not game.held[1] is game.held[3][0]
    assert game.keys[Frozen((one, frozenset([other])))] == 1


class Record(dict):
    def __init__(self, **attributes):
        self.__dict__ = self
        self.update(attributes)


def test_a_shared_dictionary_of_attributes_is_shared_again():
    first, second, third = Thing(x=1), Thing(), Thing(y=2)
    second.__dict__ = vars(first)
    game = reopened(record=Record(x=1), first=first, second=second, third=third, held=vars(third))
    game.record.x, game.first.x, game.third.y = 5, 6, 7
    assert (game.record, game.second.x, game.held) == ({"x": 5}, 6, {"y": 7})


@pytest.mark.parametrize("axes", [(0, 1, 2), (2, 1, 0), (1, 2, 0)])
def test_an_array_keeps_the_order_of_its_axes(axes):
    array = np.arange(24.0).reshape(2, 3, 4).transpose(axes).copy("K")
    made = reopened(array=array).array
    assert (made.strides, made.tolist()) == (array.strides, array.tolist())


def test_a_saved_game_and_its_restored_one_have_their_sets_in_one_order():
    members = set(range(0, 6400, 64))
    members -= set(range(0, 6000, 64))
    assert list(reopened(members=members).members) == list(members)


EAST = datetime.timezone(datetime.timedelta(hours=2), "east")


@pytest.mark.parametrize(
    "value",
    [
        datetime.date(2024, 2, 29),
        datetime.time(1, 2, 3, 4, datetime.UTC, fold=1),
        datetime.datetime(2024, 2, 29, 1, 2, 3),
        datetime.datetime(2024, 2, 29, tzinfo=EAST),
        *map(zoneinfo.ZoneInfo, zoneinfo.available_timezones() & {"Europe/Paris"}),
        operator.attrgetter("rect.x", "hp"),
        operator.itemgetter(0, slice(1, None)),
    ],
    ids=lambda value: type(value).__name__,
)
def test_dates_and_getters_are_ordinary(value):
    assert repr(reopened(value=value).value) == repr(value)


def test_a_getter_cannot_reach_a_functions_globals():
    data = State(game=Thing(get=operator.attrgetter("step.__globals__"))).snapshot()
    assert_refused(State(game=Thing()), data, "game.get.*two underscores")


@pytest.mark.parametrize("bits", [np.random.MT19937, np.random.PCG64])
def test_numpys_older_generator_is_ordinary_and_may_be_a_part(bits):
    dice = np.random.RandomState(bits(1))
    dice.normal()  # which leaves a spare result
    made, expected = reopened(dice=dice).dice, copy.deepcopy(dice).normal(size=3).tolist()
    timeline = Timeline(state := State(dice=dice), lambda inputs: dice.normal() and None, players=1)
    timeline.advance()
    state.restore(timeline.snapshot(0))
    assert made.normal(size=3).tolist() == dice.normal(size=3).tolist() == expected


class Cell(Thing):
    def __hash__(self):
        return hash((*self.at, self.data["id"]))

    def __eq__(self, other):
        return vars(self) == vars(other)


def test_a_key_may_hash_by_what_its_containers_hold():
    cells = [Cell(at=[x, 0], data={"id": x}) for x in range(2)]
    nested = frozenset([Frozen(frozenset([Frozen(1)]))])
    game = reopened(walls=frozenset(cells), by_cell=dict.fromkeys(cells), nested=nested)
    assert all(cell in game.walls and cell in game.by_cell for cell in cells)
    assert game.nested == nested


def test_a_subclass_that_sets_rollback_skip_to_false_rolls_back():
    class Widget:
        __rollback_skip__ = True
        clicks = 0

    class Lever(Widget):
        __rollback_skip__ = False

    game = Thing(widget=Widget(), lever=Lever())
    state = State(game=game)
    checkpoint = state.save()
    game.widget.clicks = game.lever.clicks = 1
    state.load(checkpoint)
    assert (game.widget.clicks, game.lever.clicks) == (1, 0)


def test_a_roster_of_a_size_that_the_game_has_not_is_made_with_the_rules_of_another():
    rules = Rules.loads("resources.health.max = 9")
    (wave := Roster(rules, 8)).batch.spawn(7)
    State(game=(game := Thing(wave=Roster(rules, 4)))).restore(
        State(game=Thing(wave=wave)).snapshot()
    )
    assert game.wave.snapshot() == wave.snapshot()

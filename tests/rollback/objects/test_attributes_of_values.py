"""A value is saved as its arguments, so a save that would lose its attributes is refused."""

import datetime
import decimal
import fractions
import functools
import pathlib
import weakref
from types import SimpleNamespace

import numpy as np
import pytest
from rollback.support.games import feed

from tiptap_actors import SnapshotError
from tiptap_actors.rollback import Objects, State, Timeline


class Mob:
    def on_hit(self): ...


class Money(decimal.Decimal):
    def __new__(cls, amount, currency="gold"):
        money = super().__new__(cls, amount)
        money.currency = currency
        return money

    @functools.cached_property
    def label(self):
        return f"{self} {self.currency}"


class Day(datetime.date):
    def __new__(cls, number, season):
        day = super().__new__(cls, 1, 1, number)
        day.season = season
        return day


SUMMON = functools.partial(Mob)
SUMMON.cost = 7
MOB = Mob()
ARGUMENTS = {
    decimal.Decimal: ("1.5",),
    fractions.Fraction: (1, 3),
    complex: (1, 2),
    datetime.datetime: (2000, 1, 1),
    datetime.timedelta: (1,),
    pathlib.PurePosixPath: ("maps",),
    np.float64: (1,),
    functools.partial: (Mob,),
    weakref.ref: (MOB,),
    weakref.WeakMethod: (MOB.on_hit,),
}


def new_game(**options):
    game = SimpleNamespace(mob=MOB, value=None)
    return game, State(game=Objects(game, **options))


def reopened(game, state):
    saved = state.snapshot()
    game.value = None
    state.restore(saved)
    return game.value


@pytest.mark.parametrize("namespace", [{}, {"__slots__": ["score"]}], ids=["dict", "slots"])
@pytest.mark.parametrize("base", ARGUMENTS, ids=lambda base: base.__name__)
def test_a_subclass_is_saved_until_it_has_an_attribute(base, namespace):
    game, state = new_game()
    game.value = value = type("Own", (base,), {**namespace, "__module__": __name__})(
        *ARGUMENTS[base]
    )
    remade = reopened(game, state)
    assert remade.func is Mob if base is functools.partial else remade == value

    game.value = value
    value.score = 3
    with pytest.raises(SnapshotError, match=r"game\.value is a Own.*lose its attribute 'score'"):
        state.snapshot()


def test_an_attribute_is_refused_only_if_the_class_would_not_set_it_alike():
    game, state = new_game()
    game.value = [Money("5")]
    assert game.value[0].label == "5 gold"
    assert reopened(game, state)[0].currency == "gold"

    game.value.append(Money("5", "silver"))
    with pytest.raises(SnapshotError, match=r"game\.value\[1\] is a Money.*'currency'"):
        state.snapshot()


def test_a_class_that_needs_the_attribute_as_an_argument_is_refused():
    game, state = new_game()
    game.value = Day(3, "spring")
    with pytest.raises(SnapshotError, match="'season'"):
        state.snapshot()


@pytest.mark.parametrize("name", ["currency", "Money.currency"])
def test_a_skipped_attribute_may_be_lost(name):
    game, state = new_game(skip=[name])
    game.value = Money("5", "silver")
    assert reopened(game, state).currency == "gold"


def test_a_partial_from_the_start_or_from_a_global_keeps_its_attributes():
    spawn = functools.partial(Mob)
    spawn.cost = 3
    game = SimpleNamespace(mob=Mob(), value=[spawn])
    state = State(game=game)
    game.value.append(SUMMON)
    assert [spell.cost for spell in reopened(game, state)] == [3, 7]


def test_a_partial_may_wrap_its_function():
    game, state = new_game()
    game.value = functools.update_wrapper(functools.partial(Mob.on_hit, MOB), Mob.on_hit)
    assert reopened(game, state).args == (MOB,)


def test_a_timeline_still_takes_such_a_game():
    game = SimpleNamespace(purse=Money("5", "silver"))
    timeline = feed(Timeline(State(game=game), lambda inputs: None, players=1), [(0,), (0,)])
    assert timeline.replay().ticks == 2

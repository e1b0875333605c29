"""`sync_test` names the part that a step replaced, and what it changed outside the state."""

import enum
import functools
import logging
import random
from types import SimpleNamespace

import numpy as np
import pytest
from rollback.support.games import RULES, Box

from tiptap_actors import Roster
from tiptap_actors.rollback import DesyncError, Objects, State, sync_test
from tiptap_actors.rollback.state import reach

INPUTS = [(0,), (0,), (1,), (0,), (0,)]
combo = 0


def failure(state, step):
    with pytest.raises(DesyncError) as caught:
        sync_test(state, step, INPUTS)
    return caught.value


class Game:
    """Runs a line of code when the button is pressed."""

    waves = 0

    def __init__(self, line):
        self.x, self.grid, self.dice = np.zeros(2), np.zeros((2, 2)), random.Random(1)
        self.world = SimpleNamespace(actors=Roster(RULES, 2), boxes={"a": [Box()]})
        self.before = self.x
        parts = {"x": self.x, "row": self.grid[0], "rng": self.dice, "actors": self.world.actors}
        self.state, self.line = State(**parts, box=self.world.boxes["a"][0]), line

    def step(self, inputs):
        if inputs[0]:
            exec(self.line, globals() | {"self": self})


@pytest.mark.parametrize(
    ("line", "part", "home"),
    [
        ("self.x = self.x + 1", "x", "self.x"),
        ("self.grid = self.grid + 1", "row", "self.grid"),
        ("self.dice = random.Random(2)", "rng", "self.dice"),
        ("self.world.actors = Roster(RULES, 2)", "actors", "self.world.actors"),
        ("self.world = SimpleNamespace(boxes=self.world.boxes)", "actors", "self.world.actors"),
        ("self.world.boxes['a'][0] = Box()", "box", "self.world.boxes['a'][0]"),
    ],
)
def test_a_replaced_part_is_named_at_its_tick(line, part, home):
    game = Game(line)
    error = failure(game.state, game.step)
    assert (error.tick, [each.part for each in error.differences]) == (3, [part])
    assert f"the step replaced {home}, so the part {part!r} is" in str(error)


def test_a_part_replaced_in_a_closure_or_through_a_partial():
    x = np.zeros(2)

    def closure(inputs):
        nonlocal x
        x = x + 1

    def given(game, inputs):
        game.x = game.x + 1

    game = SimpleNamespace(x=np.zeros(2))
    assert "replaced x," in str(failure(State(position=x), closure))
    assert "replaced args[0].x," in str(failure(State(x=game.x), functools.partial(given, game)))


@pytest.mark.parametrize(
    "line", ["self.x += 1", "self.before = self.x.copy(); self.x += 1", "self.target = self.x"]
)
def test_a_second_name_for_a_part_may_change(line):
    game, alone = Game(line), Game(line)
    sync_test(game.state, game.step, INPUTS)
    alone.step((1,))
    assert game.state.snapshot() == alone.state.snapshot()


class Slotted:
    __slots__ = ("heat", "unset")


@pytest.mark.parametrize(
    ("line", "names"),
    [
        ("self.fresh = 1", "self.fresh"),
        ("Game.waves += 1", "self.waves"),
        ("self.gun.heat += 1", "self.gun.heat"),
        ("self.log.append(Slotted())", "self.log"),
        ("self.seen.add(len(self.seen))", "self.seen"),
        ("self.recoil.random()", "self.recoil"),
        ("self.grid[1] += 1", "self.grid"),
        ("self.spare.tick()", "self.spare"),
        ("self.mode = self.__init__", "self.mode"),
        ("self.ammo['shells'] -= 1; self.fresh = 1", "self.fresh, self.ammo['shells']"),
    ],
)
def test_a_failure_names_what_changed_outside_the_state_and_nothing_else(line, names):
    runs = iter(range(99))
    game = Game(f"{line}; self.dice.random(); self.logger.info(''); self.x += next(self.runs)")
    game.gun, game.log, game.seen, game.ammo = Slotted(), [], set(), {"shells": 5}
    game.recoil, game.spare, game.mode = random.Random(1), Roster(RULES, 1), game.step
    game.gun.heat, game.nan, game.logger = 0, float("nan"), logging.Logger("game")
    game.runs = (run for run in runs)
    error = failure(game.state, game.step)
    assert error.hints == [f"the step changed what the state lacks: {names}"]
    assert game.x.tolist() == [1, 1]  # as the run that failed left it


def test_a_global_is_named():
    def step(inputs):
        global combo
        combo += 1
        return [combo]

    assert failure(State(), step).hints == ["the step changed what the state lacks: combo"]


def test_the_random_module_is_named_until_it_is_in_the_state():
    def step(inputs):
        return [random.random()]

    assert failure(State(), step).hints == ["the step changed what the state lacks: random"]
    sync_test(State(rng=random), step, INPUTS)


def test_an_object_in_the_state_may_replace_its_attributes_but_not_be_replaced():
    app = SimpleNamespace(game=SimpleNamespace(x=np.zeros(2), combo=0))

    def step(inputs):
        app.game.combo += 1
        app.game.x = app.game.x + app.game.combo

    def restart(inputs):
        app.game = SimpleNamespace()

    sync_test(State(game=app.game, x=app.game.x), step, INPUTS)
    assert (app.game.combo, app.game.x.tolist()) == (5, [15, 15])
    skipping = State(game=Objects(app.game, skip=["combo"]))
    assert failure(skipping, step).hints[0].endswith("lacks: app.game.combo")
    assert "replaced app.game, so the part 'game'" in str(failure(State(game=app.game), restart))


def test_an_error_that_only_a_rollback_causes_says_so():
    waves = ["first"]
    with pytest.raises(IndexError) as caught:
        sync_test(State(), lambda inputs: [waves.pop()], [()])
    assert caught.value.__notes__ == [
        "raised only after a rollback\nthe step changed what the state lacks: waves"
    ]


def test_a_long_list_of_names_is_cut_and_a_huge_game_is_not_walked_whole(monkeypatch):
    monkeypatch.setattr(reach, "MAX_VALUES", 50)
    counts = [0] * 1000

    def step(inputs):
        counts[:] = [count + 1 for count in counts]
        return counts[:1]

    assert failure(State(), step).hints[0].endswith("counts[9] and 37 more")


@pytest.mark.parametrize(
    ("line", "name"),
    [
        ("self.weapon.ammo = 0", "Weapon.BOW.ammo"),
        ("self.weapon.kills.append(1)", "Weapon.BOW.kills"),
        ("self.weapon.fresh = 1", "Weapon.BOW.fresh"),
        ("del self.weapon.ammo", "Weapon.BOW.ammo"),
        ("self.weapon.label", None),
    ],
)
def test_a_step_must_not_change_an_enum_member(line, name):
    class Weapon(enum.Enum):
        BOW, AXE = 20, 1

        def __init__(self, ammo):
            self.ammo, self.kills = ammo, []

        @functools.cached_property
        def label(self):
            return self.name.title()

    game = Game(line)
    game.weapon = Weapon.BOW
    if name is None:
        sync_test(game.state, game.step, INPUTS)
        assert vars(Weapon.BOW)["label"] == "Bow"
    else:
        error = failure(game.state, game.step)
        assert error.tick == 3 and f"the step changed {name}, but an enum member" in str(error)

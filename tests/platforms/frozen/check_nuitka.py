"""A game's module compiled with Nuitka. Only `make test-platforms` runs these."""

import importlib
import subprocess
import sys

import pytest

from tiptap_actors.rollback import Objects, State

SOURCE = """
import functools

def counter():
    count = 0
    def think():
        nonlocal count
        count += 1
        return count
    return think

def logger():
    return lambda entry, log=[]: log.append(entry)

def doubler():
    return lambda x: 2 * x

def traced(function):
    @functools.wraps(function)
    def wrapper(*arguments):
        return function(*arguments)
    return wrapper

class Walker:
    def __init__(self):
        super().__init__()
        self.place, self.mode, self.made_by = 0, self.walk, Walker.__init__

    @traced
    def walk(self):
        self.place += 1
        self.mode = self.run

    def run(self):
        self.place += 10
"""


@pytest.fixture(scope="module")
def game(tmp_path_factory):
    folder = tmp_path_factory.mktemp("nuitka")
    (folder / "nuitka_game.py").write_text(SOURCE)
    command = sys.executable, "-m", "nuitka", "--module", "nuitka_game.py"
    subprocess.run(command, cwd=folder, check=True, stdin=subprocess.DEVNULL)
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(folder)
        module = importlib.import_module("nuitka_game")
    assert hasattr(module, "__compiled__")
    return module


@pytest.mark.parametrize("maker", ["counter", "logger"])
def test_a_closure_that_holds_anything_is_refused_by_its_path(game, maker):
    with pytest.raises(TypeError, match=r"(?s)think.*compiled.*method"):
        State(game={"think": getattr(game, maker)()})


def test_a_closure_among_the_assets_is_left_alone(game):
    think = game.counter()
    held = {"think": think}
    state = State(game=Objects(held, assets={"think": think}))
    before, held["think"] = state.snapshot(), None
    state.restore(before)
    assert held["think"] is think


def test_methods_and_functions_that_hold_nothing_roll_back(game):
    walker = game.Walker()
    walker.double = game.doubler()
    state = State(walker=walker)
    before = state.snapshot()
    for _ in range(2):
        walker.mode()
        walker.mode()
        assert walker.place == 11
        state.restore(before)
    assert walker.double(2) == 4

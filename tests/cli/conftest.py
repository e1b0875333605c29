"""Runs the command in an empty folder, and makes files for it to read."""

import json
import random
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest

from tiptap_actors import Roster, Rules
from tiptap_actors.cli import main
from tiptap_actors.examples import RULE_FILES
from tiptap_actors.rollback import State, Timeline


class Result(NamedTuple):
    status: int
    out: str
    err: str


class Command:
    def __init__(self, capsys):
        self.capsys = capsys

    def __call__(self, *arguments):
        status = main([str(each) for each in arguments])
        return Result(status, *self.capsys.readouterr())

    def json(self, *arguments, status=0):
        result = self(*arguments, "--json")
        assert (result.status, result.err) == (status, "")
        return json.loads(result.out, parse_constant=pytest.fail)

    def refusal(self, *arguments, status=2):
        result = self(*arguments)
        assert (result.status, result.out) == (status, "")
        assert result.err.startswith("tiptap-actors: ")
        assert result.err.removesuffix("\n").isprintable()
        return result.err


@pytest.fixture
def cli(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Command(capsys)


class Game:
    """A scout, a tank and a walk. Player 0's input is damage to the scout."""

    def __init__(self):
        self.roster = Roster(Rules.load(RULE_FILES["shields"]), 4)
        self.scout, self.tank = self.roster.spawn(1, "scout"), self.roster.spawn(2, "tank")
        self.roster.unprotect(self.scout)
        self.position = np.zeros((2, 2), np.int32)
        self.state = State(actors=self.roster, position=self.position, rng=random.Random(7))

    def step(self, inputs):
        self.roster.hit(self.tank, self.scout, inputs[0])
        self.position[1, 0] += inputs[-1] % 100
        self.roster.tick()

    def record(self, path, inputs):
        self.timeline = Timeline(self.state, self.step, players=len(inputs[0]))
        for tick, values in enumerate(inputs):
            for player, value in enumerate(values):
                self.timeline.add_input(player, tick, value)
            self.timeline.advance()
        self.timeline.replay().save(path)


@pytest.fixture
def new_game():
    return Game


@pytest.fixture
def saved(cli):
    """A game of three ticks, saved as the files `roster`, `state` and `replay`."""
    game = Game()
    game.record("replay", [(10, 1), (0, 2), (30, 3)])
    Path("roster").write_bytes(game.roster.snapshot())
    Path("state").write_bytes(game.state.snapshot())
    return game

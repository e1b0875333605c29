"""Pickles of a roster, its rules and its results are stored data, so they must keep opening.

Version 0.3.0 wrote each `.pickle` in `golden/pickles`, and both of its builds gave the same bytes.
The `.json` beside it says what that release read from the objects. Never regenerate either.
"""

import json
import pickle

import pytest
from roster.support.games import GOLDEN
from roster.support.pickled import describe

import tiptap_actors
from tiptap_actors import Rules

RULE_FILES = {16: "every_combat_key.toml", 32: "every_rpg_key.toml"}
TYPES = {
    "rules": tiptap_actors.Rules,
    "roster": tiptap_actors.Roster,
    "hit": tiptap_actors.Hit,
    "hits": tiptap_actors.Hits,
    "pulse": tiptap_actors.Pulse,
    "instance": tiptap_actors.Instance,
    "tick": tiptap_actors.Tick,
    "batch_tick": tiptap_actors.BatchTick,
    "explanation": tiptap_actors.Explanation,
    "taken": tiptap_actors.Taken,
}

pytestmark = pytest.mark.parametrize("bits", [16, 32])


def unpickle(bits):
    return pickle.loads((GOLDEN / "pickles" / f"{bits}_bits.pickle").read_bytes())


def test_each_object_opens_whole(bits):
    stored = unpickle(bits)
    expected = json.loads((GOLDEN / "pickles" / f"{bits}_bits.json").read_text("utf-8"))
    assert json.loads(json.dumps(describe(stored))) == expected
    assert {name: type(stored[name]) for name in TYPES} == TYPES


def test_unpickled_rules_equal_those_of_their_file(bits):
    stored = unpickle(bits)
    rules = Rules.load(GOLDEN / RULE_FILES[bits])
    assert stored["rules"] == stored["roster"].rules == rules
    assert stored["game"] == rules.game
    for kind in rules.kinds:
        assert stored["rules"].resolved(kind) == rules.resolved(kind)


def test_an_unpickled_roster_plays_on_as_it_did(bits):
    stored = unpickle(bits)
    tick = stored["roster"].tick()
    assert tick == stored["tick"]
    assert tick.pulses == stored["tick"].pulses
    assert tick.ended == stored["tick"].ended

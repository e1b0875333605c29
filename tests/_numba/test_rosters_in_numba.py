"""A roster that compiled code has used: rollback, memory, threads and the cache."""

import gc
import os
import shutil
import subprocess
import sys
import threading
import time
from pathlib import Path
from types import SimpleNamespace

import numba
import numpy as np
import pytest
from _numba.support import ONE_BUILD, RULES, TEXT, duel, every_call
from numba.core.errors import NumbaError, TypingError
from roster.support.games import refused

import tiptap_actors
from tiptap_actors import Roster, RosterFullError, Rules
from tiptap_actors.rollback import State, Timeline
from tiptap_actors.roster.roster import storage_of

pytestmark = ONE_BUILD
GLOBAL = Roster(RULES, 1)


@numba.njit(nogil=True)
def churn(roster, actor, fails):
    """Changes columns that a timeline copies only after an edit."""
    roster.set_team(actor, 9)
    roster.spawn()
    if fails:
        roster.spawn(999)


@pytest.mark.parametrize("fails", [False, True])
def test_a_timeline_takes_back_what_numba_did(fails):
    roster, red, _ = duel()
    before = roster.snapshot()

    def step(inputs):
        if not inputs[0] and fails:
            with pytest.raises(ValueError, match="team is 999"):
                churn(roster, red, True)
        elif not inputs[0]:
            churn(roster, red, False)

    timeline = Timeline(State(actors=roster), step, players=1)
    timeline.advance()
    assert roster.team(red) == 9
    timeline.add_input(0, 0, 1)
    timeline.settle()
    assert roster.snapshot() == before


class Callback:
    """Python that runs in the middle of a compiled function."""

    run = None


@numba.njit
def call_back(roster, actor):
    roster.set_team(actor, 9)
    with numba.objmode():
        Callback.run()
    return roster.team(actor)


def test_python_can_roll_a_roster_back_in_the_middle_of_a_call(monkeypatch):
    roster, red, _ = duel()
    storage = storage_of(roster)
    saved = storage.save(None)
    monkeypatch.setattr(Callback, "run", lambda: storage.load(saved))
    assert call_back(roster, red) == 1


def test_a_roster_cannot_grow_in_the_middle_of_a_call(monkeypatch):
    roster, red, _ = duel()
    monkeypatch.setattr(Callback, "run", lambda: roster.grow(9))
    with pytest.raises(RuntimeError, match="a Numba function is using it"):
        call_back(roster, red)
    roster.grow(9)
    assert (roster.capacity, roster.team(red)) == (9, 9)


def test_equal_rules_share_a_compile_at_any_capacity_and_with_any_game_table():
    size = numba.njit(lambda roster: roster.capacity)
    roster = Roster(RULES, 2)
    assert (size(roster), size(Roster(Rules.loads(TEXT), 5000))) == (2, 5000)
    roster.grow(7)
    assert (size(roster), len(size.signatures)) == (7, 1)
    size(Roster(Rules.loads(TEXT + "[game]\ngravity = 9\n[kinds.tank.game]\nprice = 5"), 2))
    assert len(size.signatures) == 1
    size(Roster(Rules.loads(TEXT.replace("300", "301")), 2))
    assert len(size.signatures) == 2


def test_a_crowd_of_several_pages_ticks_as_in_python():
    ours, theirs = Roster(RULES, 9000), Roster(RULES, 9000)
    for roster in (ours, theirs):
        ids = roster.batch.spawn(8999)
        roster.batch.apply(ids[0], ids[1::2], "burn", amount=40)
        roster.batch.kill(ids[::3])
    for _ in range(6):
        got, expected = every_call("tick", ours)(ours, None, None), theirs.tick()
        assert (got, got.pulses, got.ended) == (expected, expected.pulses, expected.ended)
    assert ours.snapshot() == theirs.snapshot()


def test_a_column_is_read_only_and_outlives_its_roster():
    roster, red, _ = duel()
    column = every_call("column", roster)(roster, 0)
    roster.drain(red, "health", 1)

    def write(roster):
        roster.column("health")[0] = 1

    with refused(roster, TypingError, "readonly"):
        numba.njit(write)(roster)
    del roster
    gc.collect()
    assert (column.tolist(), column.flags.writeable) == ([99, 100, 0], False)


def test_a_roster_cannot_grow_from_under_a_column_that_numba_gave():
    roster, red, _ = duel()
    column = every_call("column", roster)(roster, 0)
    with refused(roster, RuntimeError, "a view from column"):
        roster.grow(9)
    del column
    roster.grow(9)
    roster.drain(red, "health", 1)
    assert every_call("column", roster)(roster, 0).tolist() == [99, 100] + [0] * 7


def test_a_roster_can_grow_after_a_function_that_held_a_column_has_raised():
    @numba.njit
    def reinforce(roster):
        health = roster.column("health")
        return health[roster.row(roster.spawn())]

    roster = duel()[0]
    roster.spawn()
    with pytest.raises(RosterFullError):
        reinforce(roster)
    roster.grow(4)
    assert reinforce(roster) == 100


def test_a_state_refuses_a_column_that_numba_gave():
    roster = duel()[0]
    game = SimpleNamespace(roster=roster, seen=every_call("column", roster)(roster, 1)[1:])
    with pytest.raises(TypeError, match=r"game\.seen.*roster\.column"):
        State(game=game).snapshot()


def test_a_call_keeps_no_reference():
    roster, red, _ = duel()
    level = every_call("level", roster)
    before = sys.getrefcount(roster)
    level(roster, red, 0)
    with pytest.raises(IndexError):
        level(roster, red, 9)
    gc.collect()
    assert sys.getrefcount(roster) == before


def test_a_tuple_can_hold_a_roster_beside_other_things():
    roster = duel()[0]
    assert numba.njit(lambda pair: len(pair[0]) + pair[1])((roster, 5)) == 7
    roster.grow(9)  # the call has let go of it


def in_a_generator(roster):
    yield len(roster)


def under_prange(roster):
    total = 0
    for _ in numba.prange(2):
        total += roster.spawn()
    return total


@pytest.mark.parametrize(
    "function",
    [lambda roster: len(GLOBAL), lambda roster: len([roster]), in_a_generator, under_prange],
)
def test_a_roster_cannot_be_kept_past_the_call(function):
    with pytest.raises(NumbaError, match="must be an argument"):
        numba.njit(parallel=function is under_prange)(function)(duel()[0])


def test_a_subclass_works_but_for_what_it_replaces():
    class Immortal(Roster):
        def kill(self, actor):
            return False

    roster = Immortal(RULES, 1)
    actor = roster.spawn()
    assert numba.njit(lambda one, same: len(one) + len(same))(roster, roster) == 2
    with refused(roster, TypingError, "its own kill"):
        numba.njit(lambda roster: roster.kill(actor))(roster)


def test_nogil_frees_the_gil_and_keeps_a_second_thread_out():
    @numba.njit(nogil=True)
    def hold(roster, signals):
        signals[0] = 1
        while not signals[1]:
            roster.tick()

    (roster, red, _), signals = duel(), np.zeros(2, np.int64)
    level, other = every_call("level", roster), duel()[0]
    thread, drained = threading.Thread(target=hold, args=(roster, signals)), []
    drain = threading.Thread(target=lambda: drained.append(roster.drain(red, 0, 30)))
    thread.start()
    try:
        while thread.is_alive() and not signals[0]:
            time.sleep(0.01)
        assert level(other, red, 0) == 100
        with pytest.raises(RuntimeError, match="another thread"):
            level(roster, red, 0)
        drain.start()
        drain.join(0.1)
        assert drain.is_alive() and not drained
    finally:
        signals[1] = 1
        thread.join()
    drain.join()
    assert drained == [30] and level(roster, red, 0) == 70


PROGRAM = """
import sys, numba
from tiptap_actors import Roster, RosterFullError, Rules

@numba.njit(cache=True)
def drain(roster, actor, amount):
    return roster.drain(actor, "health", amount)

for most in sys.argv[1:]:
    roster = Roster(Rules.loads(f"resources.health.max = {most}"), 1)
    numba.typeof(roster)  # works before any compile
    print(drain(roster, roster.spawn(), 500))
try:
    drain(roster, 0, -1)
except ValueError as error:
    print(error)
print(drain.stats.cache_hits.total(), "from the cache")
"""


def test_the_cache_follows_the_rules_and_the_library(tmp_path):
    library = tmp_path / "tiptap_actors"  # its plain source, so this covers the uncompiled build
    compiled = shutil.ignore_patterns("*.so", "*.pyd")
    shutil.copytree(Path(tiptap_actors.__file__).parent, library, ignore=compiled)
    (tmp_path / "game.py").write_text(PROGRAM)

    def run(*maximums):
        command, env = [sys.executable, "game.py", *maximums], os.environ | {"PYTHONPATH": ""}
        done = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True)
        assert not done.stderr
        return done.stdout.splitlines()

    error = "amount is -1; it must be 0 to 65535"
    assert run("100") == ["100", error, "0 from the cache"]
    assert run("100", "70") == ["100", "70", error, "1 from the cache"]
    with (library / "_kernel" / "arithmetic.py").open("a") as file:
        file.write("\n\ndef amount_taken(level: int, amount: int) -> int:\n    return 1\n")
    assert run("100") == ["1", error, "0 from the cache"]

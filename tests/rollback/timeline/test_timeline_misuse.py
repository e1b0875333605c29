"""Changes behind a timeline's back, interrupts, and copies."""

import copy
import functools
import itertools
import pickle
import sys
from types import SimpleNamespace

import numpy as np
import pytest
from rollback.support.games import Recorder, Skirmish, checksums_of, feed, script, straight

from tiptap_actors import COMPILED
from tiptap_actors.rollback import Objects, Part, State, Timeline, sync_test

CHANGES = {
    "actors.*spawned": lambda game: game.actors.despawn(game.ids[1]),
    "actors.team": lambda game: game.actors.set_team(game.ids[0], 9),
    "actors.health": lambda game: game.actors.drain(game.ids[0], "health", 1),
    "position.x": lambda game: game.position["x"].fill(-1),
    "dice.": lambda game: game.dice.random(),
    "wind.state": lambda game: game.wind.random(),
    "score.kills": lambda game: setattr(game.score, "kills", 99),
    "actors.elapsed": lambda game: game.state.restore(Skirmish().state.snapshot()),
    "actors.": lambda game: game.timeline.replay().verify(game.state, game.step),
}


@pytest.mark.parametrize("place", CHANGES)
@pytest.mark.parametrize("call", ["advance", "settle"])
def test_a_change_between_steps_is_refused_until_it_is_undone(place, call):
    game, inputs = Skirmish(), script(2, 8)
    game.timeline = timeline = feed(Timeline(game.state, game.step), inputs[:4])
    timeline.advance()
    left = game.state.snapshot()
    CHANGES[place](game)
    changed = game.state.snapshot()
    for player, value in enumerate(inputs[4]):
        timeline.add_input(player, 4, value)
    with pytest.raises(RuntimeError, match=f"^{place}.* changed outside step.*skip="):
        getattr(timeline, call)()
    assert (game.state.snapshot(), timeline.tick, timeline.confirmed_tick) == (changed, 5, 4)
    game.state.restore(left)
    assert checksums_of(feed(timeline, inputs[5:])) == straight(Skirmish(), inputs)[0]


@pytest.mark.parametrize("options", [{}, {"window": 0, "keep": 0}])
def test_a_change_before_the_first_step_is_refused_too(options):
    game = Recorder(**options)
    game.total += np.uint64(1)
    with pytest.raises(RuntimeError, match="^total changed outside step"):
        game.timeline.advance()


def test_skip_mends_an_attribute_that_drawing_changes():
    game = SimpleNamespace(fps=0, aliens=[SimpleNamespace(x=1)])
    whole, skipping = State(game=game), State(game=Objects(game, skip=["fps"]))
    refusing, mended = (Timeline(each, lambda inputs: None) for each in (whole, skipping))
    game.fps = 60
    with pytest.raises(RuntimeError, match="^game.fps changed outside step"):
        refusing.advance()
    game.aliens = [SimpleNamespace(x=1)]  # other objects, with equal values
    assert mended.advance().stepped


def interrupt(call, instructions):
    """Raise KeyboardInterrupt that far into a call, and say whether the call was so long."""
    countdown = itertools.count(instructions, -1)

    def trace(frame, event, argument):
        if not frame.f_globals.get("__name__", "").startswith("tiptap_actors"):
            return None  # a garbage collector's callback, say
        frame.f_trace_opcodes = True
        if event == "opcode" and next(countdown) == 0:
            raise KeyboardInterrupt
        return trace

    before = sys.gettrace()
    sys._getframe().f_trace_opcodes = True  # Python 3.12 traces none unless a frame already does
    sys.settrace(trace)
    try:
        call()
    except KeyboardInterrupt:
        return True
    finally:
        sys.settrace(before)
    return False


@pytest.mark.skipif(COMPILED, reason="Python raises no KeyboardInterrupt inside compiled code")
@pytest.mark.parametrize("retried", [False, True])
@pytest.mark.parametrize(
    "call",
    [
        ("add_input", 0, 1, 7),
        ("add_input", 0, 4, 7),
        ("add_input", 0, 1, 7, [b"buy"]),
        ("drop", 0, 0, 7),
        ("drop", 0, 3, 7),
    ],
)
def test_an_interrupted_call_applies_whole_or_not_at_all(call, retried):
    def outcome(instructions):
        game = Recorder(players=1, keep=0)
        for tick in (0, 2, 3):
            game.timeline.add_input(0, tick, 7 * (tick < 3) + tick)
        for _ in range(6):
            game.timeline.advance()
        apply = functools.partial(getattr(game.timeline, call[0]), *call[1:])
        interrupted = interrupt(apply, instructions)
        if retried:
            apply()
        game.timeline.settle()
        return interrupted, (game.state.checksum(), *checksums_of(game.timeline))

    outcomes = set()
    for instructions in itertools.count():
        interrupted, whole = outcome(instructions)
        if not interrupted:
            break
        outcomes.add(whole)
    assert instructions > 50
    assert outcomes | {whole} == {whole, outcome(0)[1]}
    assert not retried or outcomes == {whole}


class Labelled(Timeline):
    __slots__ = ("__dict__", "label")


def move(x, inputs):
    x += 1


GLOBAL_X = np.zeros(1)


class UsesAGlobal:
    def step(self, inputs):
        GLOBAL_X[0] += 1


def global_step(inputs):
    GLOBAL_X[0] += 1


CLONES = [copy.deepcopy, lambda timeline: pickle.loads(pickle.dumps(timeline))]


def test_a_shallow_copy_is_refused():
    with pytest.raises(TypeError, match="use copy.deepcopy"):
        copy.copy(Recorder().timeline)


@pytest.mark.parametrize("clone", CLONES)
def test_a_copy_that_would_step_the_original_is_refused(clone):
    x = GLOBAL_X
    closure = functools.partial(lambda by, inputs: move(x, inputs), 1)
    for step in (lambda inputs: move(x, inputs), closure, global_step, UsesAGlobal().step, x.fill):
        with pytest.raises(TypeError, match="would step the original game"):
            clone(Timeline(State(x=x), step))


@pytest.mark.parametrize("clone", CLONES)
def test_a_copy_keeps_a_subclasss_attributes_and_steps_its_own_game(clone):
    x = np.zeros(1)
    timeline = Labelled(State(x=x), functools.partial(move, x))
    timeline.label, timeline.x = "ours", x
    copied = clone(timeline)
    copied.advance()
    assert (type(copied), copied.label, copied.tick, copied.x[0]) == (Labelled, "ours", 1, 1)
    assert (timeline.tick, x[0]) == (0, 0)


class Hooked(Part):
    """Logs its hooks and saves."""

    def __init__(self):
        self.log = ""

    def save(self, buffer):
        self.log += "s"

    def load(self, value):
        pass

    def fields(self, value):
        return {}

    def parse(self, fields, migration):
        return None

    def current(self):
        return None

    def begin_steps(self):
        self.log += "("

    def after_step(self):
        self.log += "."

    def end_steps(self):
        self.log += ")"


def test_every_way_of_running_steps_calls_a_parts_hooks():
    def step(inputs):
        part.log += str(1 // (9 - inputs[0]))

    def log_of(call):
        part.log = ""
        call()
        return part.log

    state = State(part=(part := Hooked()))
    timeline = Timeline(state, step, players=1)
    assert log_of(timeline.advance) == "(0.s)"
    timeline.add_input(0, 0, 8)
    assert log_of(timeline.advance) == "(1.s1.s)"
    assert log_of(lambda: timeline.replay().verify(state, step)) == "(1.)"
    assert log_of(lambda: sync_test(state, step, [(0,)])).replace("s", "") == "(0.)(0.)"
    timeline.add_input(0, 1, 9)
    for failing in (timeline.advance, lambda: sync_test(state, step, [(9,)])):
        with pytest.raises(ZeroDivisionError):
            failing()
        assert part.log.endswith("()")

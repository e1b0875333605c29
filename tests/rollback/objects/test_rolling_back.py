"""What a rollback puts back, what it leaves, and what it refuses."""

import copy
import dataclasses
import gc
import io
import itertools
import pickle
import random
import threading
import time
import weakref
from concurrent.futures import ThreadPoolExecutor
from types import ModuleType, SimpleNamespace

import numpy as np
import pytest
from rollback.support import lag
from rollback.support.lag import roll_back

from tiptap_actors import COMPILED
from tiptap_actors.rollback import DesyncError, Objects, Part, State, Timeline, diff, sync_test


class Thing:
    def __init__(self, **attributes):
        vars(self).update(attributes)

    def step(self, inputs):
        self.x = self.x + inputs[0]


class Hud(Thing):
    pass


def test_a_replaced_attribute_is_as_right_as_one_changed_in_place():
    game = Thing(x=np.zeros(2, int))
    first = game.x
    roll_back(State(game=game), lambda: game.step([5]))
    assert game.x is first and first.tolist() == [0, 0]


def test_a_long_chain_overflows_nothing():
    game = last = [0, None]
    for number in range(50_000 if COMPILED else 1_000):
        link = [number, None]
        last[1], last = (number, link), link
    state = State(game=game)
    checksum = state.checksum()
    roll_back(state, lambda: last.append("changed"))
    assert state.checksum() == checksum
    last.append("changed")
    assert state.checksum() != checksum


def test_an_assigned_class_and_a_dictionary_of_its_own_attributes_roll_back():
    class Record(dict):
        def __init__(self):
            self.__dict__ = self

    game = Thing(mode=Thing(), record=Record())
    state = State(game=game)
    checksum = state.checksum()

    def change():
        game.mode.__class__ = Hud
        assert state.checksum() != checksum
        game.record.x = 1

    roll_back(state, change)
    assert (type(game.mode), game.record, state.checksum()) == (Thing, {}, checksum)


@pytest.mark.parametrize("late", [1, 3, 7])
@pytest.mark.parametrize("member", [lambda n: n * 64, lambda n: (n % 3 - 2, n // 3)])
def test_a_sets_order_does_not_depend_on_rollbacks(member, late):
    def played(late):
        game = Thing(members=set(), seen=[], tick=0)

        def step(inputs):
            game.tick += 1
            game.members |= {member(game.tick * each % 23) for each in range(inputs[0] * 4)}
            game.members -= {member(game.tick * each % 23) for each in range(5)}
            game.seen.append((list(game.members), game.members and game.members.pop()))

        lag.run(State(game=game), step, lag.buttons(40, 4), late)
        return [(order, popped or None) for order, popped in game.seen]

    assert played(late) == played(0)


@pytest.mark.parametrize("start", [(), (5, 2), (0.5,), (2**63 - 3,)])
def test_a_count_winds_back_for_all_who_hold_it(start):
    count, expected = itertools.count(*start), itertools.count(*start)
    game = Thing(new_id=count.__next__)
    roll_back(State(game=game), lambda: [game.new_id() for _ in range(4)])
    assert [next(count) for _ in range(4)] == [next(expected) for _ in range(4)]


def test_a_closures_variables_roll_back():
    total = 0

    def add():
        nonlocal total
        total += 1

    roll_back(State(game=Thing(add=add)), add)
    assert total == 0


def test_a_module_or_a_class_rolls_back_its_data_alone():
    module = ModuleType("world")
    exec("import os\nscore = 0\ndef walk(): ...\ndef run(): ...\nmode = walk", vars(module))

    class Settings:
        speed, names = 1, ["a"]

        def method(self): ...

    def change():
        module.score, module.mode, module.fresh = 5, module.run, 1
        Settings.speed, Settings.fresh = 2, 1
        Settings.names.append("b")

    state = State(world=module, settings=Settings)
    data = state.snapshot()
    for undo in (roll_back, lambda state, change: (change(), state.restore(data))):
        undo(state, change)
        assert (module.score, module.mode, Settings.speed, Settings.names) == (
            0,
            module.walk,
            1,
            ["a"],
        )
        assert not hasattr(module, "fresh") and not hasattr(Settings, "fresh")
        assert hasattr(module, "os") and hasattr(Settings, "method")


def test_the_random_module_is_the_states_own_while_steps_run():
    def played(late, draw):
        random.seed(9)
        rolls = []
        state = State(rolls=rolls, rng=random)
        step = lambda inputs: rolls.extend(random.random() for _ in range(inputs[0]))  # noqa: E731
        timeline, _ = lag.run(state, step, lag.buttons(20, 3), late, draw)
        return rolls, timeline.checksum(20)

    shakes = []
    assert played(4, lambda: shakes.append(random.random())) == played(0, lambda: None)
    assert shakes == [each.random() for each in [random.Random(9)] * 24]


def test_two_matches_in_two_threads_each_have_the_random_module_to_themselves():
    def match(seed):
        random.seed(seed)
        return State(total=(total := [0.0]), rng=random), total

    def play(state, total):
        def step(inputs):
            for _ in range(3):
                total[0] += random.random()
                time.sleep(0.0001)  # so that the other thread runs

        lag.run(state, step, lag.buttons(15, 2), 2)
        return total

    alone = [play(*match(seed)) for seed in (1, 2)]
    with ThreadPoolExecutor(2) as threads:
        assert list(threads.map(play, *zip(match(1), match(2), strict=True))) == alone


def test_what_is_skipped_is_neither_hashed_nor_put_back():
    hud, spark = Hud(text=""), Hud()
    game = Thing(x=0, fps=60, hud=hud, sprites=[Thing(fps=1), hud], by_name={"a": 1})
    state = State(game=Objects(game, skip=["fps", Hud]))
    checksum, data = state.checksum(), state.snapshot()

    def change():
        game.fps, game.sprites[0].fps, hud.text, game.hud = 30, 2, "late", spark
        game.sprites[:] = spark, game.sprites[0]
        game.by_name["spark"] = spark
        assert (state.checksum(), state.snapshot()) == (checksum, data)
        game.sprites.append(5)
        game.by_name.pop("a")

    roll_back(state, change)
    for _ in range(2):
        assert (game.fps, game.sprites[1].fps, hud.text, game.hud) == (30, 2, "late", spark)
        assert game.sprites[0] is spark and len(game.sprites) == 2
        assert game.by_name == {"a": 1, "spark": spark}
        state.restore(data)


@pytest.mark.parametrize("at_first", [{}, {"timeline": None, "report": None}])
def test_a_game_may_hold_its_own_timeline(at_first):
    def new_game():
        game = Thing(x=0, **at_first, y=0)
        game.state = State(game=game)
        return game

    game = new_game()
    timeline = game.timeline = Timeline(game.state, game.step, players=1)
    assert game.state.snapshot() == timeline.snapshot(0)
    for tick in range(4):
        timeline.advance()
        timeline.add_input(0, tick, tick + 1)
        game.report = timeline.settle()
    assert game.timeline is timeline and game.x == 10
    spare = new_game()
    timeline.replay().verify(spare.state, spare.step)
    game.state.restore(timeline.snapshot(0))
    assert game.timeline is timeline and game.x == 0


def test_a_change_between_advances_is_named():
    game = Thing(x=0, fps=60, at=(1.0, 2))
    timeline = Timeline(State(game=game), game.step, players=1)
    game.at = (game.at[0] + 0, 2)  # equal values are no change
    timeline.advance()
    game.fps = 59
    with pytest.raises(RuntimeError, match=r"game.fps changed outside step"):
        timeline.advance()


def test_a_root_that_the_step_replaces_is_found():
    class Game:
        def step(self, inputs):
            self.mobs = [*self.mobs, 1]

    game = Game()
    game.mobs = []
    with pytest.raises(DesyncError, match="replaced self.mobs, so the part 'mobs'"):
        sync_test(State(mobs=game.mobs), game.step, [(0,)] * 3)


@pytest.mark.parametrize(
    "thing",
    [(n for n in ()), io.BytesIO(), threading.Lock(), iter([]), np.zeros(1, "m8"), OSError()],
    ids=lambda thing: type(thing).__name__,
)
def test_what_cannot_roll_back_is_refused_with_its_path(thing):
    game = Thing(levels={"cave": [Thing(x=0, y=0)]})
    state = State(game=game)
    game.levels["cave"][0].x = thing
    message = r"game.levels\['cave'\]\[0\].x cannot be rolled back: .*skip=.*assets=.*a Part"
    for call in (state.checksum, state.snapshot, lambda: State(game=game)):
        with pytest.raises(TypeError, match=message):
            call()
    for options in ({"skip": ["x"]}, {"skip": [type(thing)]}, {"assets": {"it": thing}}):
        State(game=Objects(game, **options)).snapshot()


@pytest.mark.parametrize("bare", [5, "text", (1, 2), ([],), None, frozenset(), Objects(2.5)])
def test_a_bare_value_must_be_put_in_an_object(bare):
    with pytest.raises(TypeError, match="part 'x' is of type .*put it in an object"):
        State(x=bare)


@pytest.mark.parametrize(
    "options", [{"skip": "fps"}, {"skip": [5]}, {"types": Hud}, {"assets": [1]}, {"parts": {1: 2}}]
)
def test_wrong_options_are_named(options):
    with pytest.raises(TypeError, match=f"{min(options)} is .*; it must be a"):
        Objects([], **options)


class BufferPart(Part):
    def __init__(self, file):
        self.file, self.written = file, 0

    def save(self, buffer):
        return self.file.getvalue()

    def load(self, value):
        self.file.__init__(value)

    def fields(self, value):
        self.written += 1
        return {"text": np.frombuffer(value, np.uint8)}

    def parse(self, fields, migration):
        return fields["text"].tobytes()


def test_a_part_teaches_another_type_and_makes_no_bytes_for_a_guess():
    game = Thing(log=io.BytesIO(b"ab"))
    part = BufferPart(game.log)
    state = State(game=Objects(game, parts={io.BytesIO: lambda file: part}))
    data = state.snapshot()
    timeline = Timeline(state, lambda inputs: game.log.write(b"x") and None, players=1)
    part.matches, written = lambda value: True, part.written
    timeline.advance(), timeline.advance()
    assert part.written == written
    assert str(diff(data, state.snapshot())[0]) == "game.log.text[0] is 97 here and 120 there"
    state.restore(data)
    assert game.log.getvalue() == b"ab"


def test_a_part_cannot_write_what_could_not_be_read():
    part = BufferPart(io.BytesIO())
    part.fields = lambda value: {"": np.zeros(1, ">i4")}
    with pytest.raises(TypeError, match="part 'log' has a field of >i4, which is not portable"):
        State(log=part).snapshot()


@dataclasses.dataclass
class Match:
    x: int = 0
    ids: object = dataclasses.field(default_factory=lambda: random.Random(1))

    def step(self, inputs):
        self.x += inputs[0] * self.ids.randrange(9)


@pytest.mark.parametrize("copied", [copy.deepcopy, lambda each: pickle.loads(pickle.dumps(each))])
def test_a_copy_of_a_game_rolls_back_by_itself(copied):
    game = Match()
    game.timeline = Timeline(State(game=game), game.step, players=1)
    game.timeline.add_input(0, 0, 1)
    for _ in range(4):
        game.timeline.advance()
    copied, x = copied(game), game.x
    for each in (copied, game):
        assert game.x == x
        each.timeline.add_input(0, 1, 7)
        assert each.timeline.settle().resimulated == 3
    assert copied.x == game.x != x and copied.timeline.snapshot(2) == game.timeline.snapshot(2)


def test_what_the_game_has_dropped_is_freed():
    game = SimpleNamespace(x=Thing())
    state, gone = State(game=game), weakref.ref(game.x)
    timeline = Timeline(state, lambda inputs: setattr(game, "x", Thing()), 1, window=0, keep=2)
    gc.disable()
    try:
        for tick in range(40):
            timeline.add_input(0, tick, 0)
            timeline.advance()
        assert gone() is None
    finally:
        gc.enable()

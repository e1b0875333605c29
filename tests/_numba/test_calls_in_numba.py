"""Calls in compiled code have Python's arguments, results and errors."""

import copy
import enum
import inspect
import itertools

import numba
import numpy as np
import pytest
from _numba.support import ONE_BUILD, RULES, duel, every_call, tick_in_numba
from numba.core.errors import TypingError
from roster.support.games import refused

from tiptap_actors import WORLD, Hit, Roster, RosterFullError, Rules, Tick
from tiptap_actors._numba.calls import CALLS

pytestmark = ONE_BUILD
EDGES = -(2**63), -(2**31) - 1, -(2**31), -1, 0, 1, 2, 3, 255, 256, 65535, 65536, 2**31 - 1, 2**31
EDGES += 2**24 - 1, 2**24, 2**24 + 2, 2**24 + 3, 2**47 - 2**24, 2**47, 2**63 - 1, None


def outcome(call, roster, *arguments):
    roster = copy.copy(roster)
    try:
        result = repr(call(roster, *arguments))
    except (TypeError, ValueError, LookupError, RosterFullError) as error:
        result = repr(error)
    return result, roster.snapshot()


def assert_as_in_python(function, roster, *arguments):
    expected = outcome(function, roster, *arguments)
    assert outcome(numba.njit(function), roster, *arguments) == expected
    return expected[0]


@pytest.mark.parametrize("name", CALLS)
def test_each_argument_at_the_edges_of_its_range(name):
    roster, red, blue = duel()
    call = every_call(name, roster)
    _, *parameters = inspect.signature(getattr(Roster, name)).parameters
    usual = {"actor": blue, "actors": blue, "target": blue, "source": red, "b": 2, "allied": True}
    for at, edge in itertools.product(range(len(parameters)), EDGES):
        if parameters[at] != "allied":
            given = [usual.get(each, 1) for each in parameters]
            given[at] = edge
            assert outcome(call, roster, *given) == outcome(getattr(Roster, name), roster, *given)


def test_literal_names_defaults_and_keywords():
    def play(roster, red, blue):
        tank = roster.spawn(kind="tank", team=2)
        roster.apply(red, tank, "burn", ticks="2s", stacks=2)
        hit = roster.hit(red, target=blue, amount=500, source_team=None)
        left = roster.remaining(tank, "burn"), roster.level(tank, "health")
        return hit, bool(hit), not hit, left, len(roster), WORLD in roster, roster.capacity

    assert "killed=True), True, False, (20, 300), 3, False, 3" in assert_as_in_python(play, *duel())


class Side(enum.IntEnum):
    RED = 1


@pytest.mark.parametrize(
    ("function", "shown"),
    [
        (lambda roster, actor: roster.drain(actor, "health", 1.0), "not float"),
        (lambda roster, actor: roster.drain(actor, "health", True), "not bool"),
        (lambda roster, actor: roster.kill(np.int32(actor)), "ids need 64 bits"),
        (lambda roster, actor: roster.set_team(np.uint64(actor), Side.RED), "True"),
        (lambda roster, actor: roster.set_allied(1, 2, 1), "True or False"),
        (lambda roster, actor: roster.apply(actor, actor, "burn", "soon"), "TypeError"),
        (lambda roster, actor: roster.apply(actor, actor, "ward"), "amount is missing"),
        (lambda roster, actor: roster.apply(actor, actor, "burn", "0s"), "1 to 65534"),
        (lambda roster, actor: roster.apply(actor, actor, "zeal", "1s"), "with a clock"),
        (lambda roster, actor: roster.set_remaining(actor, "zeal", "1s"), "with a clock"),
        (lambda roster, actor: roster.set_remaining(actor, "burn", "0s"), "False"),
        (lambda roster, actor: roster.tick([actor, 1]), "actors[1] is 1, which cannot"),
        (lambda roster, actor: roster.tick(np.array([[actor], [1]])), "actors[1, 0] is 1"),
        (lambda roster, actor: roster.spawn() + roster.spawn(), "all 3 rows"),
    ],
)
def test_arguments_of_other_types(function, shown):
    assert shown in assert_as_in_python(function, *duel()[:2])


def test_names_that_vary():
    roster, red, _ = duel()
    apply = numba.njit(nogil=True)(lambda roster, *given: roster.apply(*given))
    for effect, time in [("burn", "3s"), ("cafe\u0301", "forever"), ("bun", "1s"), ("burn", "")]:
        given = red, red, effect, time
        assert outcome(apply, roster, *given) == outcome(Roster.apply, roster, *given)


def test_each_name_that_varies_is_found_without_python(monkeypatch):
    names = ["é", "火", "火火", "kp", "🔥", *(f"fire{number}" for number in range(200))]
    rules = Rules.from_dict(
        {"resources": {"health": {"max": 9}}, "kinds": {name: {} for name in names}}
    )
    roster = Roster(rules, 1)
    actor = roster.spawn()

    @numba.njit
    def become(roster, actor, kind):
        roster.set_kind(actor, kind)
        return roster.kind_number(actor)

    for wrong in ("", "fire", "fire200", "Fire1", "\x00"):
        with refused(roster, KeyError, "kind is"):
            become(roster, actor, wrong)
    monkeypatch.setattr("tiptap_actors._numba.arguments.number_of_text", None)
    assert [become(roster, actor, kind) for kind in rules.kinds] == list(range(len(rules.kinds)))


def test_compiled_code_can_catch_an_error():
    @numba.njit
    def spawn_all(roster):
        for count in range(10):
            try:
                roster.spawn()
            except Exception:
                return count
        return -1

    assert spawn_all(Roster(RULES, 4)) == 4


def test_a_tick_is_a_sequence_with_pulses_and_endings():
    def run(roster, red, blue):
        roster.apply(blue, red, "burn", 2)
        roster.kill(blue)
        first, tick = roster.tick(), roster.tick()
        back = len(tick), tick[-1], [each for each in tick], blue in tick, red in tick  # noqa: C416
        return back, bool(first), first.pulses, tick.ended, roster.elapsed

    assert "amount=5, killed=False)], [(16777216, 'burn')], 2" in assert_as_in_python(run, *duel())


def test_turns_for_each_sort_of_sequence():
    def run(roster, red, blue):
        roster.apply(blue, red, "burn", 9)
        roster.apply(red, blue, "burn", 9)
        roster.apply(red, red, "zeal", stacks=2)
        of_list = roster.tick([blue, WORLD, red, blue]).pulses
        of_tuple = roster.tick((blue, blue)).pulses
        of_array = roster.tick(np.array([red, blue, blue])[::2]).pulses
        ended = roster.tick(red, "turn").ended, roster.tick(clock="turn").ended
        return len(of_tuple), len(of_array), of_list, ended, roster.elapsed

    shown = assert_as_in_python(run, *duel())
    assert shown.startswith("(1, 2, [") and shown.endswith("([], [(16777216, 'zeal')]), 0)")


def test_turns_of_neighbours_and_of_actors_that_only_look_like_them():
    roster = Roster(RULES, 5000)
    ids = roster.batch.spawn(5000)
    roster.batch.apply(WORLD, ids[::2], "burn", 1)
    roster.batch.kill(ids[::3])
    roster.tick(ids[1::2])  # some of the dead are now about to come back
    roster.despawn(ids[0])
    roster.despawn(ids[20])
    assert roster.spawn() not in ids  # so one old id names a free row, and one another's
    past_the_end = ids[-2:] + 1
    for actors in (ids[:0], ids[1:9], ids[:9], ids[15:25], ids[30:], ids[-9:], past_the_end):
        for clock in (None, 1):
            expected = outcome(turn_with_reports, roster, Roster.tick, actors, clock)
            assert outcome(turn_with_reports, roster, tick_in_numba, actors, clock) == expected


def turn_with_reports(roster, tick, actors, clock):
    result = tick(roster, actors, clock)
    return result, result.pulses, result.ended


def test_steps_that_keep_time_by_elapsed_refuse_a_turn():
    rules = Rules.loads("resources.health = { max = 9, regen = { amount = 1, every_ticks = 5 } }")
    roster = Roster(rules, 1)
    actor = roster.spawn()
    for function in (lambda r, actor: r.tick(actor), lambda r, actor: r.tick((actor,))):
        assert 'rate = "1/5"' in assert_as_in_python(function, roster, actor)


def test_results_cross_to_python_and_back():
    roster, red, blue = duel()
    hit = every_call("hit", roster)(roster, red, blue, 30, 0, None)
    assert hit == Hit(30, 0, 0, False) == numba.njit(lambda hit: hit)(hit)
    assert type(every_call("tick", roster)(roster, None, None)) is Tick


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda roster: roster.snapshot(), "works only in Python"),
        (lambda roster: roster.kind(0), "call kind_number"),
        (lambda roster: roster.level(0, "helth"), "resource is 'helth'.*Did you mean 'health'"),
        (lambda roster: roster.tick(0, clock="atack"), "clock is 'atack'.*Did you mean 'attack'"),
        (lambda roster: roster.kill(), "missing a required argument"),
        (lambda roster: roster.tick(np.zeros(2, np.int32)), "ids need 64 bits"),
        (lambda roster: roster.kill(np.zeros(2)), "must be an integer or a name"),
    ],
)
def test_what_cannot_work_is_refused_when_compiling(function, message):
    roster = duel()[0]
    with refused(roster, TypingError, message):
        numba.njit(function)(roster)


NEARLY_ONE = "41000/41001"
LARGE_PRODUCTS = {
    "scale": (32769, "kinds.glass.damage.default.enemy.scale = 65535\neffects.ward.ticks = 5"),
    "rounding up": (
        1,
        f"""
        kinds.glass = {{}}
        damage.default.enemy = {{ scale = "{NEARLY_ONE}", round = "up" }}
        damage.default.resist = {{ resource = "armor", half_at = 65535 }}
        effects.ward = {{ ticks = 5, dealt = "{NEARLY_ONE}", taken = "{NEARLY_ONE}" }}
        """,
    ),
}


@pytest.mark.parametrize(("amount", "text"), LARGE_PRODUCTS.values(), ids=LARGE_PRODUCTS)
def test_a_hit_whose_product_fills_a_whole_word(amount, text):
    roster = Roster(Rules.loads("resources = { health.max = 100, armor.max = 65535 }\n" + text), 2)
    source, target = roster.spawn(), roster.spawn(kind="glass")
    roster.batch.apply(WORLD, [source, target], "ward")
    assert_as_in_python(lambda r, a, b, n: r.hit(a, b, n), roster, source, target, amount)

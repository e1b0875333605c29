"""Each batch form against its single call, on arrays of every shape."""

import copy
import inspect

import numpy as np
import pytest
from roster.support.games import duel, refused, unchanged
from roster.support.melee import BATCH_FORMS, READERS, RULES, arguments, listed, melee, one_by_one

from tiptap_actors import WORLD, Roster

ROSTER, IDS = melee()
SHAPES = {
    "scalars": [None],
    "flat": [(40,)],
    "flat and scalars": [(9,), None],
    "scalars and flat": [None, (9,)],
    "grid": [(4, 5)],
    "column by row": [(6, 1), (1, 4)],
    "three dimensions": [(2, 1, 3), (1, 4, 1), None, (2, 4, 3)],
    "no rows": [(0, 3), (1, 3)],
}
FLAGS = set(BATCH_FORMS) - set(READERS) - {"hit", "drain", "refill"} | {"is_alive"}


@pytest.fixture
def roster():
    return copy.copy(ROSTER)


def assert_batch_form_equals_single_calls(name, given):
    batched, single = copy.copy(ROSTER), copy.copy(ROSTER)
    assert listed(getattr(batched.batch, name)(*given)) == one_by_one(single, name, given)
    assert batched.snapshot() == single.snapshot()


def test_every_call_on_an_actor_has_a_batch_form_unless_it_gives_a_structure(roster):
    on_actors = {
        name
        for name, call in inspect.getmembers(roster, callable)
        if name[0] != "_" and {"actor", "target"} & set(inspect.signature(call).parameters)
    }
    assert on_actors - {"effects", "attackers", "instances", "explain", "export"} == set(
        BATCH_FORMS
    )


@pytest.mark.parametrize("shapes", SHAPES)
@pytest.mark.parametrize("name", BATCH_FORMS)
def test_a_batch_form_gives_what_single_calls_give_in_c_order(name, shapes):
    assert_batch_form_equals_single_calls(name, arguments(name, ROSTER, IDS, SHAPES[shapes]))


@pytest.mark.parametrize(
    "form",
    [np.asfortranarray, lambda grid: grid[::-1, ::2], np.ndarray.tolist],
    ids=["fortran", "strided", "lists"],
)
@pytest.mark.parametrize("name", BATCH_FORMS)
def test_the_order_in_memory_makes_no_difference(name, form):
    given = arguments(name, ROSTER, IDS, [(4, 6)])
    assert_batch_form_equals_single_calls(name, [a if type(a) is str else form(a) for a in given])


@pytest.mark.parametrize(
    ("name", "needed"),
    [("hit", 3), ("refill", 3), ("apply", 3), ("remove", 2), ("reset", 1), ("relation", 2)],
)
def test_optional_arguments_default_as_in_single_calls(name, needed):
    given = arguments(name, ROSTER, IDS, [(30,)])
    for count in range(needed, len(given)):
        assert_batch_form_equals_single_calls(name, given[:count])


@pytest.mark.parametrize("name", BATCH_FORMS)
def test_a_batch_form_takes_the_keywords_of_its_single_call(name, roster):
    given = arguments(name, ROSTER, IDS, [(5,)])
    keywords = dict(zip(inspect.signature(getattr(roster, name)).parameters, given, strict=True))
    expected = one_by_one(copy.copy(roster), name, given)
    assert listed(getattr(roster.batch, name)(**keywords)) == expected


@pytest.mark.parametrize("name", sorted(set(BATCH_FORMS) - {"hit"}))
def test_results_have_the_documented_types(name, roster):
    result = getattr(roster.batch, name)(*arguments(name, roster, IDS, [(2, 3)]))
    if name in ("kind", "relation"):
        assert all(isinstance(text, str) for text in result.flat)
    else:
        assert result.dtype == (bool if name in FLAGS else np.int64 if name == "row" else np.int32)


@pytest.mark.parametrize("name", READERS)
def test_readers_change_nothing(name, roster):
    with unchanged(roster):
        getattr(roster.batch, name)(*arguments(name, roster, IDS, [(20,)]))


def test_spawn_gives_what_single_calls_give(roster):
    single = copy.copy(roster)
    ids = roster.batch.spawn(2, [7, 8], ["tank", "undead"])
    assert ids.tolist() == [single.spawn(7, "tank"), single.spawn(8, "undead")]
    assert roster.snapshot() == single.snapshot()


def test_begin_respawn_starts_only_the_first_countdown():
    roster, a, b = duel()
    roster.kill(a)
    assert roster.batch.begin_respawn([[a, b], [a, a]], [[3, 4], [5, 6]]).tolist() == [
        [True, False],
        [False, False],
    ]
    assert roster.batch.countdown([a, b]).tolist() == [3, 0]


def test_set_maximum_of_none_returns_each_to_its_kinds(roster):
    assert roster.batch.set_maximum([IDS[2], WORLD], "mana", None).tolist() == [True, False]
    assert roster.maximum(IDS[2], "mana") == 80


def test_effects_may_be_given_by_number(roster):
    numbers = np.arange(len(RULES.effects))[None]
    by_number = roster.batch.remaining(IDS[:, None], numbers)
    assert by_number.any()
    assert by_number.tolist() == roster.batch.remaining(IDS[:, None], [RULES.effects]).tolist()


def test_a_source_killed_earlier_in_a_grid_strikes_no_more():
    roster, a, b = duel("[damage.default]\nneeds_living_source = true")
    hits = roster.batch.hit([[a, b], [b, a]], [[b, a], [a, b]], [[60, 10], [90, 60]])
    assert hits.dealt.tolist() == [[60, 10], [90, 0]]


def test_hits_on_a_grid_have_the_length_of_their_arrays():
    roster, a, b = duel()
    hits = roster.batch.hit(a, b, np.ones((2, 3), int))
    assert len(hits) == len(hits.dealt)


@pytest.mark.parametrize(
    ("first", "second"),
    [((3,), (2, 3)), ((2, 3), (3,)), ((1,), (1, 1)), ((2, 3), (2, 2)), ((2, 1), (2, 1, 1))],
)
def test_arrays_must_have_as_many_dimensions_and_fit(first, second, roster):
    with refused(roster, ValueError, "^amount has "):
        roster.batch.drain(np.full(first, IDS[3]), "health", np.ones(second, int))


def test_a_flat_array_of_one_is_not_stretched(roster):
    with refused(roster, ValueError, "^ticks has length 1; it must be 3"):
        roster.batch.protect(IDS[:3], np.ones(1, int))


def test_ragged_lists_are_refused(roster):
    with refused(roster, (TypeError, ValueError), "^actor"):
        roster.batch.kill([IDS[:2].tolist(), IDS[:3].tolist()])


BAD = {
    "BASE": (2**31, ValueError),
    "ACTOR": (3, IndexError),
    "PRESENT": (3, IndexError),
    "AMOUNT": (-1, ValueError),
    "TEAM": (256, ValueError),
    "KIND": ("nope", KeyError),
    "TYPE": ("nope", KeyError),
    "EFFECT": ("nope", KeyError),
}


@pytest.mark.parametrize(
    ("shape", "at", "shown"), [((7,), 6, r"\[6\]"), ((3, 4), (2, 1), r"\[2, 1\]")], ids=["1", "2"]
)
@pytest.mark.parametrize("name", BATCH_FORMS)
def test_a_bad_element_is_named_and_stops_the_whole_call(name, shape, at, shown, roster):
    parameters = list(inspect.signature(getattr(roster, name)).parameters)
    for position, role in enumerate(BATCH_FORMS[name]):
        if role in BAD:
            given = arguments(name, roster, IDS, [shape])
            given[position][at], error = BAD[role]
            with refused(roster, error, parameters[position] + shown):
                getattr(roster.batch, name)(*given)


def test_a_position_is_in_the_array_as_given_before_it_is_stretched(roster):
    with refused(roster, ValueError, r"^amount\[1, 0\] is -5"):
        roster.batch.drain(IDS[None, :4], "health", np.array([[1], [-5]]))


def test_kind_names_the_first_stale_id(roster):
    with refused(roster, IndexError, r"actor\[1, 1\] is \d+, a stale id"):
        roster.batch.kind(IDS[:12].reshape(3, 4))


@pytest.mark.parametrize("dtype", [np.int32, np.uint32, np.int16])
def test_ids_in_a_type_too_narrow_for_later_generations_are_refused(dtype):
    roster = Roster(RULES, 2)
    ids = roster.batch.spawn(2)
    with refused(roster, TypeError, "^actor"):
        roster.batch.kill(ids.astype(dtype))
    assert roster.batch.kill(ids.astype(np.uint64)).all()


@pytest.mark.parametrize("name", ["set_level", "set_maximum", "drain"])
def test_resource_is_never_an_array(name, roster):
    with refused(roster, TypeError, "^resource is "):
        getattr(roster.batch, name)(IDS[:2], ["mana", "mana"], 5)

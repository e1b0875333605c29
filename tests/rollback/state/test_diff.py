"""What diff names, and how a desync reads."""

import pickle
import random
from types import SimpleNamespace

import numpy as np
import pytest
from rollback.support.formats import one_field
from rollback.support.games import RULES, RULES_TEXT, Box, Skirmish

from tiptap_actors import Roster, Rules, SnapshotError
from tiptap_actors.rollback import DesyncError, State, diff


def between(left, right):
    return diff(State(a=left).snapshot(), State(a=right).snapshot())


def found(left, right):
    return [(each.field, each.index, each.left, each.right) for each in between(left, right)]


def lines(left, right):
    return [str(each) for each in between(left, right)]


def pair(rules=RULES, capacity=4):
    roster = Roster(rules, capacity)
    roster.spawn()
    return roster, roster.spawn()


def test_equal_states_have_no_differences():
    assert diff(Skirmish().state.snapshot(), bytearray(Skirmish().state.snapshot())) == []


@pytest.mark.parametrize(
    ("call", "arguments", "expected"),
    [
        ("drain", ("health", 5), [("health", 1, 40, 35)]),
        ("set_team", (9,), [("team", 1, 0, 9)]),
        ("set_kind", ("drone",), [("kind", 1, "default", "drone")]),
        ("set_maximum", ("shield", 20), [("shield.maximum", 1, 0, 20)]),
        ("protect", (9,), [("protection", 1, 2, 9)]),
        ("kill", (), [("health", 1, 40, 0), ("countdown", 1, 0, 5), ("protection", 1, 2, 0)]),
    ],
)
def test_a_roster_differs_by_column_and_row(call, arguments, expected):
    roster, actor = pair()
    getattr(roster, call)(actor, *arguments)
    assert found(pair()[0], roster) == expected


def test_a_rosters_clock_allocator_and_delays_are_named():
    (left, _), (right, actor) = pair(), pair()
    right.despawn(right.spawn())
    assert found(left, right) == [("next_row", None, 2, 3), ("generation", 2, 0, 1)]
    right.tick()
    right.unprotect(actor)
    right.hit(0, actor, 1)
    right.spawn()
    expected = {("elapsed", None, 0, 1), ("shield.delay", 1, 0, 6), ("spawned", 3, False, True)}
    assert expected < set(found(left, right))


def test_two_roster_snapshots_compare_alone():
    roster, actor = pair()
    before = roster.snapshot()
    roster.drain(actor, "shield", 1)
    (only,) = diff(before, roster.snapshot())
    assert (only.part, only.field, only.index, only.left, only.right) == (
        "roster",
        "shield",
        1,
        10,
        9,
    )


def test_rosters_under_other_rules_compare_what_they_share():
    other, actor = pair(Rules.loads(RULES_TEXT + "[resources.ammo]\nmax = 6"), capacity=5)
    other.drain(actor, "shield", 1)
    places = [each.place for each in between(pair()[0], other)]
    assert places == ["a.rules", "a.capacity", "a.resources", "a.shield[1]"]


@pytest.mark.parametrize("capacity", [4, 5])
def test_rosters_of_16_and_32_bits_compare_by_value(capacity):
    narrow, _ = pair(capacity=capacity)
    wide, actor = pair(Rules.loads("bits = 32\n" + RULES_TEXT), capacity)
    wide.drain(actor, "health", 5)
    assert found(narrow, wide)[1:] == [("bits", None, 16, 32), ("health", 1, 40, 35)]
    assert found(wide, narrow)[1:] == [("bits", None, 32, 16), ("health", 1, 35, 40)]


def test_a_resource_named_like_a_column_hides_nothing():
    rules = Rules.loads(RULES_TEXT + "[resources.team]\nmax = 6")
    roster, actor = pair(rules)
    roster.drain(actor, "team", 1)
    roster.set_team(actor, 9)
    assert found(pair(rules)[0], roster) == [("team", 1, 0, 9), ("team", 1, 6, 5)]


def test_an_array_differs_by_index():
    assert lines(np.array(1), np.array(2)) == ["a is 1 here and 2 there"]
    assert found(np.array([1, 2, 3]), np.array([1, 5, 4])) == [("", 1, 2, 5), ("", 2, 3, 4)]
    assert lines(np.zeros((2, 3)), np.eye(2, 3, 2)) == ["a[0, 2] is 0.0 here and 1.0 there"]
    assert found(np.array(["ab", "c"]), np.array(["ab", "é"])) == [("", 1, "c", "é")]


def test_a_structured_array_differs_by_dotted_field():
    left, right = np.zeros((2, 3), [("id", "u1"), ("body", [("at", "i2", (2,))])])
    right["body"]["at"][2, 1] = -4
    assert lines(left, right) == ["a.body.at[2, 1] is 0 here and -4 there"]


def test_floats_compare_by_bits():
    left, right = np.array([np.nan, 0.0, np.nan]), np.array([np.nan, -0.0, -np.nan])
    assert lines(left, right) == [
        "a[1] is 0.0 here and -0.0 there",
        "a[2] is nan (bits 7ff8000000000000) here and nan (bits fff8000000000000) there",
    ]


def test_not_a_time_is_a_value_like_any_other():
    (line,) = lines(np.array(["NaT", "NaT"], "M8[D]"), np.array(["NaT", "2020-01-02"], "M8[D]"))
    assert line.startswith("a[1] is ") and "NaT" in line and "2020-01-02" in line


def test_other_shapes_types_and_parts_differ_whole():
    assert lines(np.zeros(2), np.zeros(3, "i1")) == ["a is 'float64[2]' here and 'int8[3]' there"]
    assert found(Box(), np.zeros(1)) == [("", None, "custom", "array")]
    assert [str(each) for each in diff(State(b=Box()).snapshot(), State(a=Box()).snapshot())] == [
        "a is absent here and 'custom' there",
        "b is 'custom' here and absent there",
    ]


def test_a_generator_differs_by_its_own_fields():
    left, right = random.Random(1), random.Random(1)
    left.random(), right.random(), right.random()
    assert found(left, right) == [("position", None, 2, 4)]
    left, right = np.random.default_rng(1), np.random.default_rng(1)
    right.random()
    numbers = [rng.bit_generator.state["state"]["state"] for rng in (left, right)]
    assert found(left, right) == [("state", None, *numbers)]


def test_a_custom_part_differs_by_key():
    left, right = Box({"same": b"1", "other": b"2"}), Box({"same": b"1", "other": b"3", "new": b""})
    assert found(left, right) == [("other", None, b"2", b"3"), ("new", None, None, b"")]


def test_long_bytes_are_shown_from_where_they_part():
    assert lines(Box(b"." * 99 + b"ab"), Box(b"." * 99 + b"c")) == [
        "a[99:115] is b'ab' here and b'c' there"
    ]


def test_long_texts_are_shown_from_where_they_part():
    left, right = (SimpleNamespace(log="." * 99 + middle + "." * 99) for middle in "ab")
    assert lines(left, right) == [f"a.log[99:163] is 'a{'.' * 63}' here and 'b{'.' * 63}' there"]


def test_a_field_name_cannot_steer_a_terminal():
    assert lines(Box({"\x1b[2J": b""}), Box({})) == [r"a.\x1b[2J is b'' here and absent there"]


def test_a_long_list_is_cut_short_with_a_count():
    error = DesyncError(412, between(np.zeros(25, int), np.ones(25, int)))
    assert len(error.differences) == 25
    assert str(error).splitlines()[9:] == ["tick 412: a[9] is 0 here and 1 there", "and 15 more"]
    assert str(pickle.loads(pickle.dumps(error))) == str(error)


def test_past_the_limit_each_field_gives_only_its_first_difference():
    left, right = (State(a=np.full(100_005, n), b=np.full(3, n)).snapshot() for n in (0, 1))
    differences = diff(left, right)
    assert [each.place for each in differences[99_999:]] == ["a[99999]", "b[0]"]
    assert str(DesyncError(0, differences)).endswith("and at least 99991 more")


def test_a_damaged_roster_is_refused_even_with_no_counterpart():
    damaged, other = one_field("|u1", [2], b"no", "roster"), State().snapshot()
    for pair in ((damaged, other), (other, damaged)):
        with pytest.raises(SnapshotError, match="too few for a roster"):
            diff(*pair)


def test_damaged_or_unlike_snapshots_are_refused():
    state, roster = Skirmish().state.snapshot(), pair()[0].snapshot()
    for one, other in [(state, roster), (state, state[:-1]), (roster, roster[:-1]), (state, b"")]:
        for arguments in [(one, other), (other, one)]:
            with pytest.raises(SnapshotError):
                diff(*arguments)


def test_two_rules_for_an_effect_differ_by_the_key_of_its_note():
    def snapshot(damage):
        poison = f"effects.poison = {{ ticks = 9, pulse = {{ every_ticks = 1, hit = {damage} }} }}"
        rules = Rules.loads(f"resources.health.max = 9\n{poison}")
        return State(actors=Roster(rules, 1)).snapshot()

    _fingerprints, note = diff(snapshot(1), snapshot(2))
    assert str(note) == "actors.notes.poison.pulse is ('hit', 1) here and ('hit', 2) there"

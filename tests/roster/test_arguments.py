"""Every integer argument of every call: what it takes, and how it refuses the rest."""

import enum
import re
from decimal import Decimal

import numpy as np
import pytest
from roster.support.games import ARMOR, duel, refused, rules_with, unchanged

import tiptap_actors
from tiptap_actors import Resources, Respawn, Roster, Rules, damage, friendly

ID = 1 << 24  # the first actor's
RULES = (
    f"per_actor_max = true\n{ARMOR}[damage.fire]\n[kinds.tank]\n[effects]\na.ticks = 5\nb.ticks = 5"
    "\na.pulse.every_ticks = 9\nb.pulse.every_ticks = 9\n[stats]\nluck = 0\nwit = 0"
)
# By name: a good value, the limits, and the error past them.
LIMITS = {
    **dict.fromkeys(("amount", "ceiling", "level", "ticks"), (1, 0, 65535, ValueError)),
    **dict.fromkeys(("team", "source_team"), (1, 0, 255, ValueError)),
    **dict.fromkeys(("resource", "kind", "damage_type", "effect", "stat"), (0, 0, 1, IndexError)),
    **dict.fromkeys(("actor", "source", "target"), (ID, ID, ID + 3, IndexError)),
    "base": (1, -(2**31), 2**31 - 1, ValueError),
    "stacks": (1, 1, 255, ValueError),
    "maximum": (1, 1, 65535, ValueError),
}
EXCEPTIONS = {
    ("hit", "amount"): (1, 0, 2**31 - 1, ValueError),
    ("explain", "amount"): (1, 0, 2**31 - 1, ValueError),
    ("apply", "ticks"): (1, 1, 65535, ValueError),
}
COUNTER_LIMITS = LIMITS | {
    **dict.fromkeys(("a", "b", "source", "target", "ticks"), (1, 0, 255, ValueError)),
    "slot": (0, 0, 3, IndexError),
}
BATCH_FORMS = {
    "hit": "source target amount damage_type source_team",
    "refill": "actor resource amount ceiling",
    **dict.fromkeys(("drain", "spend"), "actor resource amount"),
    **dict.fromkeys(("level", "maximum", "base_maximum"), "actor resource"),
    **dict.fromkeys(("stat", "base_stat"), "actor stat"),
    "set_stat": "actor stat base",
    **dict.fromkeys(("despawn", "revive", "is_alive", "team", "row", "kind_number"), "actor"),
    "spawn": "team kind",
    "reset": "actor team kind",
    "apply": "source target effect ticks amount source_team stacks",
    **dict.fromkeys(("remove", "remaining", "stacks"), "actor effect"),
    "relation": "source target source_team",
    "set_level": "actor resource level",
    "set_maximum": "actor resource maximum",
    "set_team": "actor team",
    "set_kind": "actor kind",
    **dict.fromkeys(("begin_respawn", "protect"), "actor ticks"),
    **dict.fromkeys(("kill", "unprotect", "countdown", "protection", "kind"), "actor"),
}
SINGLES = BATCH_FORMS | {
    "effects": "actor",
    "instances": "actor effect",
    "explain": BATCH_FORMS["hit"],
}
COUNTERS = {
    "refill": "slot amount ceiling",
    **dict.fromkeys(("drain", "spend"), "slot amount"),
    "empty": "slot",
    "begin": "ticks",
    "friendly": "a b",
    "damage": "slot amount source target",
}
CASES = [
    (layer, call, name)
    for layer, calls in (("counters", COUNTERS), ("roster", SINGLES), ("batch", BATCH_FORMS))
    for call, names in calls.items()
    for name in names.split()
]
every_argument = pytest.mark.parametrize(("layer", "call", "name"), CASES)
NOT_INTEGERS = (1.0, np.float32(1), True, np.True_, Decimal(1), {1})


class Index:
    def __init__(self, number):
        self.number = number

    def __index__(self):
        return self.number


def prepare(layer, call, name):
    """Something with a snapshot, a function of the one argument, and that argument's limits."""
    limits, given = LIMITS, {}
    if layer == "counters":
        limits, subject = COUNTER_LIMITS, Respawn() if call == "begin" else Resources(50)
        function = {"friendly": friendly, "damage": damage}.get(call) or getattr(subject, call)
        given = {"resources": subject} if call == "damage" else {}
    else:
        subject, _, _ = duel(RULES)
        function = getattr(subject.batch if layer == "batch" else subject, call)
        given = {"count": 2} if (layer, call) == ("batch", "spawn") else {}
    for each in (COUNTERS if layer == "counters" else SINGLES)[call].split():
        given[each] = limits[each][0]
    limit = EXCEPTIONS.get((call, name), limits[name])
    return subject, lambda value: function(**given | {name: value}), limit


@every_argument
def test_anything_with_index_is_an_integer(layer, call, name):
    outcomes = set()
    for form in (
        int,
        np.int64,
        np.uint64,
        np.array,
        Index,
        lambda n: enum.IntEnum("E", {"A": n}).A,
    ):
        subject, function, (good, *_) = prepare(layer, call, name)
        outcomes.add((repr(function(form(good))), subject.snapshot()))
    assert len(outcomes) == 1


@every_argument
@pytest.mark.parametrize("form", [np.int32, np.uint32, lambda n: np.array(n, np.int32)])
def test_only_ids_need_64_bits(layer, call, name, form):
    subject, function, (good, *_) = prepare(layer, call, name)
    copied, on_copy, _ = prepare(layer, call, name)
    if good != ID:
        assert repr(function(form(good))) == repr(on_copy(good))
        assert subject.snapshot() == copied.snapshot()
        return
    values = [form(good)]
    if layer == "batch":
        values += [[form(good)], np.full(2, form(good)), [np.full(2, form(good))]]
    for value in values:
        with refused(subject, TypeError, f"^{name}.* is of type u?int32; ids need 64 bits"):
            function(value)


@every_argument
def test_floats_bools_and_the_like_are_type_errors(layer, call, name):
    subject, function, _ = prepare(layer, call, name)
    for value in NOT_INTEGERS:
        with refused(subject, TypeError, f"^{name} is .*; it must be an integer"):
            function(value)


@pytest.mark.parametrize("layer", ["roster", "batch"])
def test_a_numpy_duration_is_no_integer(layer):
    roster, function, _ = prepare(layer, "drain", "amount")
    with refused(roster, TypeError, "^amount is .*; it must be an integer"):
        function(np.timedelta64(1, "ns"))


@every_argument
def test_out_of_range_names_the_argument_the_value_and_the_limit(layer, call, name):
    subject, function, (_, low, high, error) = prepare(layer, call, name)
    limit = "4 rows" if low == ID else f"{low} to {high}"
    for value in (low - 1, high + 1, -1, -2, -(2**63), 2**63, 2**64 + abs(low), 10**30):
        if low <= value <= high:  # a stat may be negative
            continue
        with refused(subject, error, f"^{name} is {value}[;,] .*{limit}"):
            function(value)
        if layer == "batch" and name not in ("resource", "stat"):
            columns = [[low, value]]
            if -(2**63) <= value < 2**64:
                columns.append(
                    np.array([max(low, 0), value], np.int64 if value < 2**63 else np.uint64)
                )
            for column in columns:
                with refused(subject, error, rf"^{name}\[1\] is {value}[;,] .*{limit}"):
                    function(column)


@pytest.mark.parametrize("value", [np.array([1]), np.array([1, 2]), np.array(1.0), [1], "1", None])
def test_a_single_call_names_an_argument_that_is_no_scalar(value):
    roster, actor, _ = duel()
    with refused(roster, TypeError, "^amount is "):
        roster.drain(actor, 0, value)
    with refused(roster, TypeError, r"^amount\[1\] is "):
        roster.batch.drain(actor, 0, [1, value])


def test_a_number_too_long_to_print_is_still_refused_properly():
    with pytest.raises(ValueError, match=r"level is a \d+-bit number; it must be 0 to 65535"):
        Resources(10**5000)


@pytest.mark.parametrize("layer", ["roster", "batch"])
@pytest.mark.parametrize(
    ("call", "name", "wrong", "message"),
    [
        ("drain", "resource", "armour", "'health', 'armor'. Did you mean 'armor'?"),
        ("spawn", "kind", "TANK", "'default', 'tank'. Did you mean 'tank'?"),
        ("hit", "damage_type", "cold", "'default', 'fire'"),
    ],
)
def test_an_unknown_name_lists_the_known_ones(layer, call, name, wrong, message):
    roster, function, _ = prepare(layer, call, name)
    with refused(roster, KeyError) as caught:
        function(wrong)
    assert caught.value.args == (f"{name} is {wrong!r}; it must be one of {message}",)


def test_setting_a_slot_checks_both_arguments():
    resources = Resources(5)
    for slot, level, error in [(-1, 1, IndexError), (0, 65536, ValueError), (0, 1.0, TypeError)]:
        with refused(resources, error):
            resources[slot] = level


def test_arguments_are_checked_even_when_the_call_would_do_nothing():
    roster, actor, _ = duel()
    roster.despawn(actor)
    with unchanged(roster):
        for call in (
            lambda: roster.drain(actor, 0, -1),
            lambda: roster.hit(actor, actor, 0, source_team=256),
            lambda: roster.batch.drain([], 0, -1),
            lambda: Respawn(5).begin(-1),
            lambda: damage(Resources(), 0, -1, 1, 1),
        ):
            with pytest.raises(ValueError, match="it must be 0 to"):
                call()


@pytest.mark.parametrize("capacity", [0, -1, 2**24 + 1])
def test_capacity_has_limits(capacity):
    with pytest.raises(ValueError, match=f"capacity is {capacity}; it must be 1 to 16777216"):
        Roster(rules_with(), capacity)


def test_a_roster_needs_rules():
    with pytest.raises(TypeError, match="rules must be a Rules, not dict"):
        Roster({"resources": {"health": {"max": 1}}}, 1)


def test_bad_data_errors_are_value_errors():
    assert issubclass(tiptap_actors.RulesError, ValueError)
    assert issubclass(tiptap_actors.SnapshotError, ValueError)


def test_compiled_says_which_build_is_in_use():
    is_python = re.match("<function ", repr(Resources.drain)) is not None
    assert tiptap_actors.COMPILED is not is_python


def test_a_message_says_what_else_the_argument_could_be():
    roster = Roster(Rules.loads("resources.health.max = 1"), 1)
    with refused(roster, TypeError, "kind is None; it must be an integer or a name"):
        roster.spawn(kind=None)
    with refused(roster, TypeError, "a sequence or an array, not set"):
        roster.batch.despawn({0})

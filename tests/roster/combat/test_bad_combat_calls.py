"""A mistake in a combat call raises, names the cause and changes nothing."""

import pytest
from roster.support.games import duel, refused

RULES = "[effects.poison]\nticks = 9\n[teams]\n[attackers]\ncount = 1\nticks = 9"
A, B = 1 << 24, 1 << 24 | 1  # the ids of a duel

# The call, its arguments with the bad one in a list, the error and its message.
MISTAKES = [
    ("apply", (A, B, "poison", [0]), ValueError, "ticks.* is 0; it must be 1 to 65535"),
    ("apply", (A, B, "poison", [65536]), ValueError, "ticks.* is 65536"),
    ("apply", (A, B, "poison", [2.5]), TypeError, "ticks"),
    ("apply", (A, B, "poison", None, [-1]), ValueError, "amount.* is -1"),
    ("apply", (A, B, "poison", None, [65536]), ValueError, "amount.* is 65536"),
    ("apply", (A, B, "poison", None, None, [256]), ValueError, "source_team.* is 256"),
    ("apply", ([1], B, "poison"), IndexError, "source"),
    ("apply", (A, [-1], "poison"), IndexError, "target"),
    ("remove", ([1], "poison"), IndexError, "actor"),
    ("relation", (A, [1]), IndexError, "target"),
    ("relation", (A, B, [256]), ValueError, "source_team.* is 256"),
    ("hit", (A, B, [2**31]), ValueError, "amount.* is 2147483648; it must be 0 to 2147483647"),
]


@pytest.mark.parametrize(("name", "arguments", "error", "message"), MISTAKES)
def test_a_bad_number_alone_or_after_a_good_one_in_a_batch(name, arguments, error, message):
    roster, _, _ = duel(RULES)
    roster.apply(A, A, "poison")
    good = A if error is IndexError else 1
    with refused(roster, error, message):
        getattr(roster, name)(*[each[0] if type(each) is list else each for each in arguments])
    with refused(roster, error, r"\[1\]"):
        getattr(roster.batch, name)(*[[good, *a] if type(a) is list else a for a in arguments])


@pytest.mark.parametrize("name", ["apply", "remove", "remaining", "stacks"])
@pytest.mark.parametrize(
    ("effect", "error", "message"),
    [
        ("posion", KeyError, "Did you mean 'poison'"),
        (1, IndexError, "effect"),
        (-1, IndexError, "effect"),
        (None, TypeError, "effect"),
    ],
)
def test_an_effect_that_does_not_exist(name, effect, error, message):
    roster, a, b = duel(RULES)
    actors = (a, b) if name == "apply" else (b,)
    for calls in (roster, roster.batch):
        with refused(roster, error, message):
            getattr(calls, name)(*actors, effect)


@pytest.mark.parametrize("teams", [(0, 1), (1, 0), (2, 2), (1, 256), (-1, 1)])
def test_an_alliance_needs_two_real_teams(teams):
    roster, _, _ = duel(RULES)
    with refused(roster, ValueError):
        roster.set_allied(*teams)


def test_a_call_that_needs_a_table_says_which():
    roster, a, b = duel()
    with refused(roster, ValueError, r"\[attackers\]"):
        roster.attackers(a)
    with refused(roster, ValueError, r"\[teams\]"):
        roster.set_allied(1, 2)
    with refused(roster, KeyError, "effect"):
        roster.apply(a, b, "poison")
    assert (roster.effects(a), roster.tick().pulses, roster.tick().ended) == ((), [], [])

"""What it costs to pass a roster to Numba, and to give a name that varies in a loop there."""

import numba
import numpy as np

from benchmarks.measuring import LIBRARY, Row, check_equal, medians, statement, timed
from tiptap_actors import Roster, Rules

SYLLABLES = "fro", "st", "bur", "ning", "ve", "nom", "ha", "ste", "wa", "rd", "_of_", "li", "ght"
CALLS = 20_000


@numba.njit
def _length(sized):
    return len(sized)


def _total_stacks(roster, actor, names, picks):
    total = 0
    for pick in picks:
        total += roster.stacks(actor, names[pick])
    return total


_total_stacks_in_numba = numba.njit(_total_stacks)


def _roster_with_effects(count, random):
    """Return a roster whose effects have made-up names, and its one actor, who has half of them."""
    names = set()
    while len(names) < count:
        names.add("".join(random.choice(SYLLABLES, random.integers(2, 7))))
    effects = {name: {"ticks": 9} for name in names}
    roster = Roster(Rules.from_dict({"resources": {"health": {"max": 9}}, "effects": effects}), 1)
    actor = roster.spawn()
    for name in roster.rules.effects[::2]:
        roster.apply(actor, actor, name)
    return roster, actor


def _passing_row(roster):
    rivals = {}
    for name, argument in ((LIBRARY, roster), ("an array", np.zeros(1))):
        _length(argument)
        rivals[name] = statement("length(argument)", {"length": _length, "argument": argument})
    times = medians(rivals, 41)
    yield Row("a call that takes a roster", times[LIBRARY], target=1e-6)
    yield Row("the same call", times[LIBRARY], "one that takes an array", times["an array"])


def _names_row(count, random):
    roster, actor = _roster_with_effects(count, random)
    names = roster.rules.effects
    picks = random.integers(0, count, CALLS)
    listed_picks = picks.tolist()
    calls = {
        LIBRARY: lambda: _total_stacks_in_numba(roster, actor, names, picks),
        "Python": lambda: _total_stacks(roster, actor, names, listed_picks),
    }
    check_equal("stacks by name", {name: call() for name, call in calls.items()})
    times = medians({name: timed(call) for name, call in calls.items()}, 21)
    work = f"a name that varies among {count}"
    return Row(work, times[LIBRARY] / CALLS, "the same loop in Python", times["Python"] / CALLS, 1)


def rows(sizes=(3, 30, 200)):
    random = np.random.default_rng(5)
    yield from _passing_row(_roster_with_effects(3, random)[0])
    for count in sizes:
        yield _names_row(count, random)

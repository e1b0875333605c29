"""A mutated character is refused with nothing changed, or gives an actor that is valid in play."""

import pytest
from fuzz.support import cases, invariants
from roster.support.heroes import PATCHED, RULES, veteran

from tiptap_actors import Roster, SnapshotError

VALUES = (
    0,
    1,
    2,
    16,
    32,
    255,
    256,
    65535,
    2**31 - 1,
    2**31,
    -1,
    10**5000,
    1.0,
    float("nan"),
    True,
    None,
)
VALUES += (
    "",
    "self",
    "forever",
    "health",
    "gold",
    "undead",
    "0" * 16,
    "\x1b[2J",
    "\ud800",
    "x" * 99,
)
VALUES += ([], [[]], [{}], {}, {"health": 1}, {"remaining": 1}, ["hit", 1], [["health", 0, 0, 1]])
KEYS = (
    "countdown",
    "carries",
    "health.regen",
    "health",
    "haste",
    "amount",
    "source",
    "\x1b",
    "\ud800",
    5,
)


def places(value):
    """Every table or list within, with each of its keys."""
    for key in value if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], (dict, list)):
            yield from places(value[key])


@pytest.mark.parametrize("rules", [RULES, PATCHED], ids=["same rules", "patched"])
def test_fuzz_characters(rules):
    source, hero, _ = veteran()

    def case(lcg):
        data, roster = source.export(hero), Roster(rules, 3)
        table, key = lcg.pick(list(places(data)))
        match lcg.below(5):
            case 0:
                del table[key]
            case 1 if isinstance(table, dict):
                table[lcg.pick(KEYS)] = table.pop(key) if lcg.below(2) else lcg.pick(VALUES)
            case _:
                table[key] = lcg.pick(lcg.pick((VALUES, VALUES[:9])))
        try:
            roster.spawn_from(data, renamed=lcg.pick((None, {})), away=lcg.pick((0, 0, 3)))
        except SnapshotError as error:
            assert roster.snapshot() == Roster(rules, 3).snapshot()
            assert "snapshot" not in str(error)
            return cases.refusal(error)
        invariants.play_on(lcg, roster)
        return "accepted"

    cases.assert_reached(
        cases.run(400, case), "is missing", "is unknown", "whole number", "rule is"
    )

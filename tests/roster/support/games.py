"""Short ways to set a test's roster up."""

from contextlib import contextmanager
from pathlib import Path

import pytest

from tiptap_actors import Roster, Rules

GOLDEN = Path(__file__).parents[2] / "golden"
HEALTH = "[resources.health]\nmax = 100\n"
ARMOR = "[resources.armor]\nmax = 50\n"


def rules_with(text=""):
    """Return rules with 100 health followed by `text`, whose first keys belong to health."""
    return Rules.loads(HEALTH + text)


def duel(text="", teams=(1, 2), capacity=4):
    """Return a roster under `rules_with(text)`, and two actors in it."""
    roster = Roster(rules_with(text), capacity)
    return roster, roster.spawn(teams[0]), roster.spawn(teams[1])


def run(roster, ticks):
    """Run so many ticks, and return the result of each."""
    return [roster.tick() for _ in range(ticks)]


def levels(roster, actor):
    return {name: roster.level(actor, name) for name in roster.rules.resources}


@contextmanager
def unchanged(thing):
    """Assert that the `with` block leaves the snapshot of a roster or a state as it was."""
    before = thing.snapshot()
    yield
    assert thing.snapshot() == before


@contextmanager
def refused(thing, error, match=None):
    """Assert that the `with` block raises `error`, and leaves the thing unchanged."""
    with unchanged(thing), pytest.raises(error, match=match) as caught:
        yield caught

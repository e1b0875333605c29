"""Short ways to set a test's roster up."""

from contextlib import contextmanager
from pathlib import Path

import pytest

from tiptap_actors import Roster, Rules

GOLDEN = Path(__file__).parents[2] / "golden"
HEALTH = "[resources.health]\nmax = 100\n"
ARMOR = "[resources.armor]\nmax = 50\n"


def rules_with(text=""):
    """100 health, then `text`, whose first keys are health's."""
    return Rules.loads(HEALTH + text)


def duel(text="", teams=(1, 2), capacity=4):
    """A roster under `rules_with(text)`, and two actors in it."""
    roster = Roster(rules_with(text), capacity)
    return roster, roster.spawn(teams[0]), roster.spawn(teams[1])


def run(roster, ticks):
    return [roster.tick() for _ in range(ticks)]


def levels(roster, actor):
    return {name: roster.level(actor, name) for name in roster.rules.resources}


@contextmanager
def unchanged(thing):
    before = thing.snapshot()
    yield
    assert thing.snapshot() == before


@contextmanager
def refused(thing, error, match=None):
    with unchanged(thing), pytest.raises(error, match=match) as caught:
        yield caught

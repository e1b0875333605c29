"""`set_maximum` takes a level down, exactly as the end of a buff does."""

import pytest
from roster.support.games import duel

RULES = """per_actor_max = true
[resources.gold]
max = 50
keep = true
per_actor_max = true
[resources.mana]
max = 50
per_actor_max = true
"""


@pytest.mark.parametrize(
    ("level", "maximum", "expected"), [(80, 12, 12), (5, 12, 5), (80, 200, 80), (110, 60, 90)]
)
def test_the_level_loses_no_more_than_the_maximum_did(level, maximum, expected):
    roster, one, other = duel(RULES)
    roster.batch.set_maximum([one, other], "health", 80)
    roster.batch.set_level([one, other], "health", level)
    roster.set_maximum(one, "health", maximum)
    roster.batch.set_maximum([other], "health", maximum)
    assert roster.batch.level([one, other], "health").tolist() == [expected, expected]


def test_going_back_to_the_kinds_maximum_lowers_the_level_too():
    roster, actor, _ = duel(RULES)
    roster.set_maximum(actor, "health", 300)
    roster.refill(actor, "health", 300)
    roster.set_maximum(actor, "health", None)
    assert roster.level(actor, "health") == 100


def test_of_the_dead_only_kept_levels_follow():
    roster, actor, _ = duel(RULES)
    roster.kill(actor)
    for resource in roster.rules.resources:
        roster.set_maximum(actor, resource, 10)
    assert [roster.level(actor, name) for name in ("health", "gold", "mana")] == [0, 10, 50]

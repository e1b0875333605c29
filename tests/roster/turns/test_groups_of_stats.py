"""For each stat, a group counts only its largest gain and its largest loss of each sort."""

import pytest
from roster.support.games import duel

RULES = """
[stats]
speed = 200
armor = 0
[effects]
chill = { ticks = 9, group = "pace", stats = { speed = "-45%", armor = -9 } }
web = { ticks = 9, group = "pace", stats = { speed = "-65%", armor = -2 } }
mud = { ticks = 9, group = "pace", max_stacks = 3, instances = 2, stats.speed = "-20%" }
haste = { ticks = 9, group = "pace", stats.speed = "+30%" }
limp = { ticks = 9, group = "pace", stats.speed = -20 }
load = { ticks = 9, group = "pace", stats.speed = "-amount" }
fear = { ticks = 9, group = "mind", stats.speed = "-10%" }
wound = { ticks = 9, stats.speed = "-5%" }
"""


@pytest.mark.parametrize(
    ("effects", "speed"),
    [
        ("chill web", 70),
        ("chill web haste", 130),
        ("chill web limp", 63),
        ("chill web fear wound", 40),
        ("chill mud mud", 110),
        ("chill mud mud mud", 80),
    ],
)
def test_the_largest_of_each_sort_counts(effects, speed):
    roster, actor, _ = duel(RULES)
    for effect in effects.split():
        roster.apply(actor, actor, effect)
    assert roster.stat(actor, "speed") == speed
    assert roster.batch.stat([actor], "speed").tolist() == [speed]


def test_each_stat_has_its_own_largest_and_the_next_takes_over():
    roster, actor, _ = duel(RULES)
    roster.batch.apply(actor, actor, ["chill", "web"])
    assert (roster.stat(actor, "speed"), roster.stat(actor, "armor")) == (70, -9)
    roster.remove(actor, "web")
    assert roster.stat(actor, "speed") == 110


def test_instances_add_up_before_they_are_compared():
    roster, actor, other = duel(RULES)
    roster.apply(actor, actor, "web")
    roster.batch.apply([actor, other], actor, "mud", stacks=2)
    assert roster.stat(actor, "speed") == 40


@pytest.mark.parametrize(("amount", "speed"), [(5, 180), (50, 150)])
def test_an_amount_is_a_whole_number(amount, speed):
    roster, actor, _ = duel(RULES)
    roster.apply(actor, actor, "limp")
    roster.apply(actor, actor, "load", amount=amount)
    assert roster.stat(actor, "speed") == speed

"""An effect on a clock counts only that clock's ticks."""

import pytest
from roster.support.games import HEALTH, refused, run, unchanged
from roster.support.saved import Saved

from tiptap_actors import WORLD, Roster, Rules, RulesError

TEXT = """
ticks_per_second = 10
clocks = ["turn_start", "attack"]
resources.health = { max = 100, regen = { amount = 1, every_ticks = 1000 } }
effects.poison = { clock = "turn_start", ticks = 3, pulse = { every_ticks = 1, hit = 4 } }
effects.focus = { clock = "attack", ticks = 2, dealt = 2 }
effects.haste = { ticks = 50 }
"""


def duel(text=TEXT):
    roster = Roster(Rules.loads(text), 4)
    return roster, roster.spawn(1), roster.spawn(2)


def test_focus_doubles_the_next_two_attacks():
    roster, hero, foe = duel()
    roster.apply(hero, hero, "focus")
    run(roster, 5)
    dealt = []
    for _ in range(3):
        dealt.append(roster.hit(hero, foe, 10).dealt)
        roster.tick(hero, clock="attack")
    assert dealt == [20, 20, 10]


def test_a_clock_runs_its_own_effects_and_nothing_else():
    roster, hero, foe = duel()
    for effect in roster.rules.effects:
        roster.batch.apply(WORLD, [hero, foe], effect)
    roster.protect(foe, 9)
    assert [pulse.target for pulse in roster.tick(clock="turn_start").pulses] == [hero]
    assert roster.batch.tick([hero], 1).pulses.amount.tolist() == [4]
    assert roster.batch.remaining(hero, ["focus", "haste", "poison"]).tolist() == [2, 50, 1]
    assert (roster.remaining(foe, "poison"), roster.protection(foe), roster.elapsed) == (2, 9, 0)


def test_clocks_are_listed_in_order_and_written_back():
    rules = Rules.loads(TEXT)
    assert rules.clocks == ("attack", "turn_start")
    assert Rules.from_dict(rules.resolved()) == rules
    assert Rules.loads("clocks = []\n" + HEALTH) == Rules.loads(HEALTH)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('clock = "attack"', 'clock = "atack"', "focus.clock is 'atack'.*Did you mean 'attack'"),
        ('clocks = ["turn_start", "attack"]', "", r"declare it .* clocks = \['attack'\]"),
        ('["turn_start", "attack"]', '"attack"', "it must be a list"),
        ("ticks = 2", 'ticks = "2s"', "focus.ticks is '2s'; an effect with a clock"),
        ("every_ticks = 1,", 'every_ticks = "1s",', "every_ticks is '1s'; an effect with a clock"),
        ("ticks = 50 }", 'ticks = 50, clocks = ["a"] }', "belongs at the top"),
        ("ticks = 50 }", 'ticks = 50, expires = "stacks" }', "Did you mean 'stack'"),
    ],
)
def test_mistakes_in_the_rules(old, new, message):
    with pytest.raises(RulesError, match=message):
        Rules.loads(TEXT.replace(old, new))


def test_mistakes_in_calls():
    roster, hero, _ = duel()
    roster.apply(hero, hero, "focus")
    with refused(roster, KeyError, "Did you mean 'attack'"):
        roster.tick(hero, clock="atack")
    with refused(roster, ValueError, "an effect with a clock"):
        roster.apply(hero, hero, "focus", "2s")
    with refused(roster, ValueError, "an effect with a clock"):
        roster.set_remaining(hero, "focus", "2s")
    with unchanged(roster):
        roster.tick([], clock="attack")


def test_only_an_effect_on_a_clock_needs_the_new_snapshot():
    unused = TEXT.replace('clock = "attack", ', "").replace('clock = "turn_start", ', "")
    versions = [Saved.parse(duel(text)[0].snapshot()).version() for text in (TEXT, unused)]
    assert versions == [4, 3]


def test_a_clock_that_is_only_renamed_keeps_its_counts():
    roster = Roster(Rules.loads(TEXT), 1)
    hero = roster.spawn()
    roster.apply(hero, hero, "focus", ticks=9)
    patched = Roster(Rules.loads(TEXT.replace('"attack"', '"swing"')), 1)
    for renamed, left in ({"attack": "swing"}, 9), (None, 2):
        patched.restore(roster.snapshot(), migrate=True, renamed=renamed)
        assert patched.remaining(hero, "focus") == left

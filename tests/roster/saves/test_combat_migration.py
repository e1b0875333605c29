"""Effects, attackers and alliances after a balance patch."""

import pytest
from roster.support.games import duel, refused, rules_with, run

from tiptap_actors import WORLD, Roster, SnapshotError

BUFF = "[effects.buff]\nticks = 9\nmax.health = 50\nfill = true\n"


def migrated(old, text, **options):
    new = Roster(rules_with(text), old.capacity)
    new.restore(old.snapshot(), migrate=True, **options)
    Roster(new.rules, new.capacity).restore(new.snapshot())  # raises unless every row is sound
    return new


def test_a_save_from_before_effects_opens_with_none_and_the_files_alliances():
    old, a, b = duel()
    new = migrated(old, BUFF + "[teams]\nallied = [[1, 2]]\n[attackers]\ncount = 2\nticks = 5")
    assert (new.effects(a), new.attackers(a), new.relation(a, b)) == ((), [], "ally")


def test_alliances_made_or_broken_in_play_survive():
    old, a, b = duel("[teams]\nallied = [[1, 2]]")
    old.set_allied(1, 2, False)
    assert migrated(old, BUFF + "[teams]\nallied = [[1, 2]]").relation(a, b) == "enemy"


def test_an_effect_that_may_have_been_renamed_needs_the_games_word():
    old, a, _ = duel(BUFF)
    old.apply(a, a, "buff")
    rage = BUFF.replace("buff", "rage")
    new = Roster(rules_with(rage), old.capacity)
    with refused(new, SnapshotError, "{'buff': ...}"):
        new.restore(old.snapshot(), migrate=True)
    same = migrated(old, rage, renamed={"buff": "rage"})
    other = migrated(old, rage, renamed={"buff": None})
    assert (same.effects(a), same.level(a, "health")) == (("rage",), 150)
    assert (other.effects(a), other.level(a, "health")) == ((), 100)


@pytest.mark.parametrize(("bonus", "level"), [(20, 120), (80, 150)])
def test_a_level_follows_a_buff_that_has_shrunk(bonus, level):
    old, a, _ = duel(BUFF)
    old.apply(a, a, "buff")
    new = migrated(old, BUFF.replace("50", str(bonus)))
    assert (new.level(a, "health"), new.maximum(a, "health")) == (level, 100 + bonus)


def test_a_level_loses_no_more_than_its_maximum_did():
    curse = "[effects.curse]\nticks = 9\nmax.health = -140\n"
    old, a, _ = duel(BUFF + curse)
    old.apply(a, a, "buff"), old.apply(a, a, "curse")
    old.set_level(a, "health", 70)
    new = migrated(old, curse, renamed={"buff": None})
    assert (old.maximum(a, "health"), new.maximum(a, "health"), new.level(a, "health")) == (
        10,
        1,
        61,
    )


def test_an_effect_that_is_no_longer_kept_leaves_those_down():
    old, alive, down = duel(BUFF + "keep = true")
    old.batch.apply(WORLD, [alive, down], "buff")
    old.kill(down)
    new = migrated(old, BUFF)
    assert (new.effects(alive), new.effects(down)) == (("buff",), ())


def test_an_effect_that_gains_a_pulse_starts_it_from_the_world():
    old, a, b = duel(BUFF)
    old.apply(a, b, "buff")
    new = migrated(old, BUFF + "pulse = { every_ticks = 2, hit = 4 }")
    assert [ticked.pulses for ticked in run(new, 2)] == [[], [("buff", WORLD, b, 4, False)]]

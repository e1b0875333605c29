"""Copying a group of actors, within a roster and between rosters."""

import copy
import pickle

import numpy as np
import pytest
from roster.support.games import refused, run, unchanged
from roster.support.melee import RULE_TEXT, RULES, brawl, portrait

from tiptap_actors import WORLD, Roster, Rules


def two_matches(seed=0, ticks=11):
    """A roster with one match under way, the match, and as many actors who stood by."""
    roster = Roster(RULES, 14)
    match = roster.batch.spawn(6, np.arange(6) % 2 + 1, np.arange(6) % 3)
    spare = roster.batch.spawn(6)
    roster.set_maximum(match[0], "mana", 300)
    roster.refill(match[1], "gold", 7)
    brawl(roster, match, ticks, seed)
    return roster, match, spare


def poisoned_by_an_outsider():
    """Also gives the victim and the outsider, who is on team 2."""
    roster = Roster(RULES, 4)
    victim, outsider = roster.spawn(1), roster.spawn(2)
    run(roster, 2)
    roster.hit(outsider, victim, 1)
    roster.apply(outsider, victim, "poison")
    return roster, victim, outsider


def pulses(roster, target):
    return [p for tick in run(roster, 3) for p in tick.pulses if p.target == target]


@pytest.mark.parametrize("seed", range(3))
def test_a_copy_in_the_same_roster_plays_as_the_original_does(seed):
    roster, match, spare = two_matches(seed)
    ids, before = roster.ids().tolist(), portrait(roster, match)
    roster.put(spare[::-1], roster.take(match))
    assert portrait(roster, spare[::-1]) == portrait(roster, match) == before
    assert roster.ids().tolist() == ids
    assert brawl(copy.copy(roster), spare[::-1], 12) == brawl(roster, match, 12)


@pytest.mark.parametrize("seed", range(3))
def test_a_copy_in_another_roster_plays_the_same_whatever_elapsed_is(seed):
    roster, match, _ = two_matches(seed)
    other = Roster(Rules.loads(RULE_TEXT), 9)
    other.batch.despawn(other.batch.spawn(8))
    actors = other.batch.spawn(6)
    run(other, seed)
    other.put(actors, roster.take(match))
    assert other.elapsed == seed
    assert brawl(other, actors, 12) == brawl(roster, match, 12)


def test_put_overwrites_all_that_was_there():
    roster, match, spare = two_matches()
    roster.put(match, roster.take(spare))
    assert brawl(copy.copy(roster), match, 12) == brawl(roster, spare, 12)


def test_putting_a_group_back_rewinds_it_again_and_again():
    roster, match, _ = two_matches()
    saved, future = roster.take(match), brawl(roster, match, 8)
    for _ in range(2):
        roster.put(match, saved)
        assert brawl(roster, match, 8) == future


def test_take_changes_nothing_and_nor_does_putting_it_straight_back():
    roster, match, _ = two_matches()
    with unchanged(roster):
        roster.put(match, roster.take(match))


def test_groups_may_overlap():
    roster, match, _ = two_matches()
    before, moved = portrait(roster, match), np.roll(match, 1)
    roster.put(moved, roster.take(match))
    assert portrait(roster, moved) == before


def test_what_was_taken_outlives_its_actors():
    roster, match, spare = two_matches()
    before, saved = portrait(roster, match), roster.take(match)
    roster.batch.despawn(match)
    match[:] = WORLD
    roster.put(spare, saved)
    assert portrait(roster, spare) == before


def test_a_roster_is_valid_after_a_put():
    roster, match, spare = two_matches()
    roster.put(spare, roster.take(match))
    restored = Roster(RULES, roster.capacity)
    restored.restore(roster.snapshot())
    assert brawl(restored, spare, 6) == brawl(roster, spare, 6)
    assert restored.checksum() == roster.checksum()


def test_references_within_the_group_follow_it():
    roster, victim, poisoner = poisoned_by_an_outsider()
    copies = roster.batch.spawn(2).tolist()
    roster.put(copies, roster.take([victim, poisoner]))
    assert roster.attackers(copies[0]) == [copies[1]]
    assert [pulse.source for pulse in pulses(roster, copies[0])] == [copies[1]]


def test_an_outsider_stays_itself_in_the_same_roster():
    roster, victim, outsider = poisoned_by_an_outsider()
    copied = roster.spawn()
    roster.put([copied], roster.take([victim]))
    assert roster.attackers(copied) == [outsider]
    assert [pulse.source for pulse in pulses(roster, copied)] == [outsider]


def test_in_another_roster_an_outsider_becomes_the_world_and_keeps_its_team():
    roster, victim, outsider = poisoned_by_an_outsider()
    other = Roster(RULES, 4)
    copied, stranger = other.spawn(), other.spawn()
    assert stranger == outsider
    other.put([copied], roster.take([victim]))
    assert other.attackers(copied) == []
    assert [pulse.source for pulse in pulses(other, copied)] == [WORLD]
    other.set_team(copied, 2)
    assert (pulses(other, copied), other.effects(copied)) == ([], ("poison",))


def test_dropping_an_outside_attacker_keeps_the_order_of_the_rest():
    roster = Roster(RULES, 4)
    victim, first, outsider, last = roster.batch.spawn(4).tolist()
    run(roster, 2)
    roster.batch.hit([first, outsider, last], victim, 1)
    other = Roster(RULES, 3)
    copies = other.batch.spawn(3).tolist()
    other.put(copies, roster.take([last, first, victim]))
    assert other.attackers(copies[2]) == copies[:2]
    other.restore(other.snapshot())


def test_alliances_are_not_copied():
    roster, match, _ = two_matches()
    roster.set_allied(1, 2)
    other = Roster(RULES, 6)
    actors = other.batch.spawn(6)
    other.put(actors, roster.take(match))
    assert (roster.relation(*match[:2]), other.relation(*actors[:2])) == ("ally", "enemy")


def test_ids_of_any_shape_count_in_c_order():
    roster, match, spare = two_matches()
    saved = roster.take(match.reshape(3, 2).T)
    roster.put(spare.reshape(1, 3, 2).tolist(), saved)
    assert len(saved) == 6
    assert portrait(roster, spare) == portrait(roster, match[[0, 2, 4, 1, 3, 5]])


def test_one_actor_or_none_is_a_group_too():
    roster, match, spare = two_matches()
    with unchanged(roster):
        roster.put([], roster.take([]))
    roster.put(int(spare[0]), roster.take(int(match[0])))
    assert roster.maximum(spare[0], "mana") == 300


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda saved: pickle.loads(pickle.dumps(saved))])
def test_what_was_taken_can_be_copied_and_pickled(clone):
    roster, match, spare = two_matches()
    roster.put(spare, clone(roster.take(match)))
    assert portrait(roster, spare) == portrait(roster, match)


def test_a_copy_of_the_roster_and_a_pickled_group_count_as_from_another_roster():
    roster, victim, outsider = poisoned_by_an_outsider()
    saved, other = roster.take([victim]), copy.copy(roster)
    other.put([victim], saved)
    roster.put([victim], copy.deepcopy(saved))
    assert (roster.attackers(victim), other.attackers(victim)) == ([outsider], [])
    roster.put([victim], pickle.loads(pickle.dumps(saved)))
    assert roster.attackers(victim) == []


@pytest.mark.parametrize(
    ("last", "error"),
    [("repeated", ValueError), ("stale", IndexError), ("world", IndexError), ("row", IndexError)],
)
def test_a_bad_actor_is_named_and_changes_nothing(last, error):
    roster, match, spare = two_matches()
    saved = roster.take(match)
    roster.despawn(spare[5])
    spare[5] = {"repeated": spare[0], "stale": spare[5], "world": WORLD, "row": 3}[last]
    with refused(roster, error, r"actors\[5\]"):
        roster.take(spare)
    with refused(roster, error, r"actors\[5\]"):
        roster.put(spare, saved)
    roster.put(match, saved)


@pytest.mark.parametrize("count", [0, 1, 4, 6])
def test_lengths_must_be_equal(count):
    roster, match, spare = two_matches()
    with refused(roster, ValueError, "5"):
        roster.put(spare[:count], roster.take(match[:5]))


def test_rules_must_be_equal():
    roster, match, _ = two_matches()
    other = Roster(Rules.loads(RULE_TEXT.replace("max = 200", "max = 201")), 6)
    actors = other.batch.spawn(6)
    with refused(other, ValueError, "rules"):
        other.put(actors, roster.take(match))


def test_put_takes_only_what_take_gave():
    roster, match, _ = two_matches()
    for saved in (None, roster.snapshot(), match):
        with refused(roster, TypeError, "saved"):
            roster.put(match, saved)

"""`reset` makes an actor new, in place."""

import copy

import numpy as np
import pytest
from roster.support.games import refused, unchanged
from roster.support.melee import RULES, brawl, melee, portrait

from tiptap_actors import WORLD, Roster


def test_reset_actors_look_and_play_like_new_ones():
    roster, ids = melee(free_rows=False)
    roster.batch.refill(ids, "gold", 100)
    roster.batch.apply(ids, ids, "cooldown")
    fresh = Roster(RULES, 12)
    new = fresh.batch.spawn(12, roster.batch.team(ids), roster.batch.kind(ids))
    assert all(roster.reset(actor) is True for actor in ids)
    assert portrait(roster, ids) == portrait(fresh, new)
    assert brawl(roster, ids, 15, seed=3) == brawl(fresh, new, 15, seed=3)


def test_the_id_the_row_and_the_next_spawn_stay_as_they_were():
    roster, ids = melee()
    untouched = copy.copy(roster)
    roster.reset(ids[1], team=9, kind="tank")
    assert roster.ids().tolist() == untouched.ids().tolist()
    assert (len(roster), roster.spawn()) == (len(untouched), untouched.spawn())


def test_nobody_else_changes():
    roster, ids = melee(free_rows=False)
    before = portrait(roster, np.delete(ids, 3))
    roster.reset(ids[3])
    assert portrait(roster, np.delete(ids, 3)) == before


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ({}, (2, "tank", 200)),
        ({"team": 0}, (0, "tank", 200)),
        ({"kind": "default"}, (2, "default", 100)),
        ({"team": 5, "kind": 0}, (5, "default", 100)),
    ],
)
def test_team_and_kind_stay_unless_given(given, expected):
    roster = Roster(RULES, 1)
    actor = roster.spawn(2, "tank")
    roster.kill(actor)
    roster.reset(actor, **given)
    assert (roster.team(actor), roster.kind(actor), roster.level(actor, "health")) == expected


def test_a_reset_actor_does_not_also_come_back_later():
    roster = Roster(RULES, 1)
    actor = roster.spawn()
    roster.kill(actor)
    roster.reset(actor)
    assert [roster.tick() for _ in range(8)] == [[]] * 8


def test_a_stale_id_resets_nobody():
    roster, ids = melee()
    roster.batch.spawn(2)
    with unchanged(roster):
        assert (roster.reset(ids[5], team=1), roster.reset(WORLD)) == (False, False)


@pytest.mark.parametrize(
    ("given", "error"),
    [
        ({"team": 256}, ValueError),
        ({"team": 1, "kind": "elf"}, KeyError),
        ({"kind": 3}, IndexError),
    ],
)
def test_a_bad_reset_changes_nothing(given, error):
    roster, ids = melee()
    with refused(roster, error):
        roster.reset(ids[1], **given)

"""Ids, rows and the order in which they are issued."""

import numpy as np
import pytest
from roster.support.games import duel, refused, rules_with, unchanged
from roster.support.saved import Saved, tag

from tiptap_actors import TEAM_NONE, WORLD, Roster, RosterFullError

GENERATION = 1 << 24
LAST_GENERATION = 2**23 - 1


def test_a_new_roster_is_empty():
    rules = rules_with()
    roster = Roster(rules, 3)
    assert (roster.rules, roster.capacity, roster.elapsed, len(roster)) == (rules, 3, 0, 0)
    assert (list(roster), roster.ids().tolist()) == ([], [0, 0, 0])
    assert repr(roster) == "<Roster with 0 of 3 rows at tick 0>"


def test_spawn_defaults_to_no_team_and_the_default_kind():
    roster = Roster(rules_with("[kinds.a]"), 2)
    plain, other = roster.spawn(), roster.spawn(team=255, kind="a")
    assert (roster.team(plain), roster.kind(plain)) == (TEAM_NONE, "default")
    assert (roster.team(other), roster.kind(other)) == (255, "a")
    assert (roster.kind_number(plain), roster.kind_number(other)) == (0, 1)


def test_an_id_is_a_row_under_a_generation_that_starts_at_one():
    roster, a, b = duel()
    assert (a, b, roster.row(a), roster.row(b)) == (GENERATION, GENERATION + 1, 0, 1)


def test_spawn_takes_the_first_free_row_after_the_last_issued_and_wraps():
    roster, a, _ = duel(capacity=3)
    roster.despawn(a)
    assert [roster.spawn(), roster.spawn()] == [GENERATION + 2, 2 * GENERATION]


def test_a_full_roster_refuses_and_the_fallen_keep_their_rows():
    roster, a, _ = duel(capacity=2)
    roster.kill(a)
    with refused(roster, RosterFullError, "all 2 rows"):
        roster.spawn()


def test_len_iter_and_in_cover_the_spawned_in_row_order():
    roster, gone, down = duel(capacity=3)
    alive = roster.spawn()
    roster.kill(down)
    assert roster.despawn(gone) is True
    assert (len(roster), roster.ids().tolist()) == (2, [0, down, alive])
    newest = roster.spawn()
    assert list(roster) == [newest, down, alive]
    assert [actor in roster for actor in (gone, down, alive, WORLD)] == [False, True, True, False]


def test_despawning_while_iterating_is_safe():
    roster, _, _ = duel()
    assert [roster.despawn(actor) for actor in roster] == [True, True]


def test_ids_gives_a_fresh_signed_array():
    roster, a, _ = duel()
    ids = roster.ids()
    ids[0] = 0
    assert (ids.dtype, roster.ids()[0]) == ("int64", a)


@pytest.mark.parametrize("which", ["despawned", "world", "not yet issued"])
@pytest.mark.parametrize("tenant_is_down", [False, True])
def test_a_stale_id_never_reaches_the_rows_next_tenant(which, tenant_is_down):
    roster = Roster(rules_with("spawn = 50\nper_actor_max = true\n[kinds.tank]"), 1)
    old = roster.spawn(1)
    roster.despawn(old)
    tenant = roster.spawn(2)
    roster.kill(tenant) if tenant_is_down else roster.protect(tenant, 3)
    stale = {"despawned": old, "world": WORLD, "not yet issued": tenant + GENERATION}[which]
    with unchanged(roster):
        assert not roster.hit(tenant, stale, 5)
        for name in ("despawn", "kill", "revive", "unprotect", "is_alive"):
            assert getattr(roster, name)(stale) is False
        for name in ("begin_respawn", "protect", "set_team", "set_kind"):
            assert getattr(roster, name)(stale, 1) is False
        for name in ("spend", "set_level", "set_maximum"):
            assert getattr(roster, name)(stale, 0, 1) is False
        zeros = [roster.team(stale), roster.countdown(stale), roster.protection(stale)]
        zeros += [roster.level(stale, 0), roster.maximum(stale, 0)]
        zeros += [roster.drain(stale, 0, 1), roster.refill(stale, 0, 1)]
        assert repr(zeros) == repr([0] * 7)
    for call in (roster.row, roster.kind):
        with refused(roster, IndexError, f"actor is {stale}, a stale id"):
            call(stale)


@pytest.mark.parametrize("number", [1, 3, GENERATION - 1, GENERATION + 4, -GENERATION, 2**47])
def test_a_number_that_cannot_be_an_id_is_an_error(number):
    roster, _, _ = duel(capacity=4)
    for call in (roster.is_alive, roster.__contains__, roster.batch.is_alive):
        with refused(roster, IndexError, f"actor is {number}, which cannot be an id"):
            call(number)


@pytest.mark.parametrize("form", ["level", "maximum", "is_alive", "team", "row"])
def test_a_living_id_with_stray_high_bits_is_an_error_in_an_array(form):
    roster, actor, _ = duel(capacity=4)
    arguments = [np.array([actor, actor + 2**47])] + [0] * (form in ("level", "maximum"))
    with refused(roster, IndexError, "which cannot be an id"):
        getattr(roster.batch, form)(*arguments)


def test_a_new_tenant_inherits_nothing():
    text = "per_actor_max = true\n[resources.lives]\nmax = 3\nkeep = true\n[respawn]\nticks = 2"
    roster = Roster(rules_with(text), 1)
    old = roster.spawn()
    roster.set_maximum(old, "health", 7)
    roster.drain(old, "lives", 2)
    roster.kill(old)
    roster.despawn(old)
    assert [roster.tick(), roster.tick()] == [[], []]
    new = roster.spawn()
    assert (roster.maximum(new, "health"), roster.level(new, "lives")) == (100, 3)


def test_the_generation_wraps_to_one():
    roster = Roster(rules_with(), 1)
    saved = Saved.parse(roster.snapshot())
    saved.tags[0] = tag(LAST_GENERATION - 1, spawned=False)
    roster.restore(saved.to_bytes())
    last = roster.spawn(team=255)
    assert (last, roster.team(last)) == (LAST_GENERATION * GENERATION, 255)
    assert list(roster) == roster.ids().tolist() == [last]
    assert roster.batch.hit(WORLD, roster.ids(), 5).dealt.tolist() == [5]
    roster.restore(roster.snapshot())
    assert roster.despawn(last) is True
    assert roster.spawn() == GENERATION
    assert last not in roster


def test_the_largest_capacity_accepts_its_last_row():
    roster = Roster(rules_with(), 2**24)
    assert roster.is_alive(roster.spawn()) is True
    assert roster.is_alive(2 * GENERATION - 1) is False

"""Resources, Respawn and the team rule."""

import copy
import itertools
import pickle

import pytest
from roster.support.games import refused, unchanged

from tiptap_actors import (
    MAX_RESOURCES,
    SLOT_HEALTH,
    TEAM_NONE,
    Resources,
    Respawn,
    SnapshotError,
    Team,
    damage,
    friendly,
)

EDGES = (0, 1, 2, 100, 32767, 32768, 65534, 65535)


def test_constants():
    assert (MAX_RESOURCES, SLOT_HEALTH, TEAM_NONE, Team) == (4, 0, 0, int)


def test_levels_not_given_are_zero():
    assert tuple(Resources()) == (0, 0, 0, 0)
    assert tuple(Resources(100, 30)) == (100, 30, 0, 0)
    assert len(Resources(1)) == 4


def test_slots_are_read_and_written_by_number():
    resources = Resources(1, 2, 3, 4)
    resources[2] = 65535
    assert [resources[slot] for slot in range(4)] == [1, 2, 65535, 4]


def test_a_slot_cannot_be_deleted():
    resources = Resources(1)
    with refused(resources, TypeError):
        del resources[0]


def test_drain_returns_what_was_taken_and_never_wraps():
    for level, amount in itertools.product(EDGES, EDGES):
        resources = Resources(7, level, 7)
        assert resources.drain(1, amount) == min(level, amount)
        assert tuple(resources) == (7, max(0, level - amount), 7, 0)


def test_refill_returns_what_was_added_and_stops_at_the_ceiling():
    for level, amount, ceiling in itertools.product(EDGES, repeat=3):
        resources = Resources(7, level, 7)
        after = max(level, min(level + amount, ceiling))
        assert resources.refill(1, amount, ceiling) == after - level
        assert tuple(resources) == (7, after, 7, 0)


@pytest.mark.parametrize("level", [100, 125])
def test_refill_at_or_above_the_ceiling_adds_nothing_and_lowers_nothing(level):
    resources = Resources(level)
    with unchanged(resources):
        assert resources.refill(0, 25, 100) == 0


def test_spend_takes_all_or_nothing():
    resources = Resources(0, 5)
    with unchanged(resources):
        assert resources.spend(1, 6) is False
    assert resources.spend(1, 5) is True
    assert resources[1] == 0
    assert resources.spend(1, 0) is True


def test_empty_means_zero():
    assert [Resources(1, 0, 256).empty(slot) for slot in range(4)] == [False, True, False, True]


def test_a_countdown_of_zero_means_alive():
    assert (Respawn().remaining, Respawn().alive) == (0, True)
    assert (Respawn(3).remaining, Respawn(3).alive) == (3, False)


@pytest.mark.parametrize("ticks", [1, 2, 255])
def test_tick_is_true_once_when_the_countdown_ends(ticks):
    timer = Respawn()
    assert timer.begin(ticks) is True
    assert [timer.tick() for _ in range(ticks + 2)] == [False] * (ticks - 1) + [True, False, False]
    assert timer.remaining == 0


@pytest.mark.parametrize("ticks", [0, 1, 200])
def test_a_running_countdown_is_never_restarted(ticks):
    timer = Respawn(3)
    with unchanged(timer):
        assert timer.begin(ticks) is False


def test_an_actor_killed_on_every_tick_still_comes_back():
    timer, returns = Respawn(), []
    for _ in range(6):
        timer.begin(3)
        returns.append(timer.tick())
    assert returns == [False, False, True] * 2


def test_begin_zero_acts_as_one():
    timer = Respawn()
    assert timer.begin(0) is True
    assert (timer.remaining, timer.alive) == (1, False)
    assert timer.tick() is True


def test_only_members_of_one_real_team_are_friendly():
    for a, b in itertools.product((0, 1, 2, 128, 255), repeat=2):
        assert friendly(a, b) is (a == b != TEAM_NONE)


def test_damage_reports_what_landed_and_one_kill():
    resources = Resources(100)
    hits = [damage(resources, SLOT_HEALTH, 60, 1, 2) for _ in range(3)]
    assert repr(hits) == "[(60, False), (40, True), (0, False)]"
    assert resources[0] == 0


def test_damage_spares_friends_but_not_the_free_for_all_team():
    resources = Resources(100)
    with unchanged(resources):
        assert damage(resources, 0, 500, 3, 3) == (0, False)
    assert damage(resources, 0, 10, TEAM_NONE, TEAM_NONE) == (10, False)


def test_no_damage_is_no_kill():
    assert damage(Resources(), 0, 0, 1, 2) == (0, False)


@pytest.mark.parametrize("slot", range(4))
def test_no_slot_is_special(slot):
    resources = Resources()
    resources[slot] = 5
    assert damage(resources, slot, 5, 1, 2) == (5, True)
    assert resources.refill(slot, 3, 10) == 3


def test_snapshots_have_fixed_widths_and_byte_order():
    assert Resources(1, 0x0203, 0, 65535).snapshot() == b"\x01\x00\x03\x02\x00\x00\xff\xff"
    assert Respawn(200).snapshot() == b"\xc8"


@pytest.mark.parametrize("form", [bytes, bytearray, memoryview])
def test_restore_undoes_everything(form):
    resources, timer = Resources(9, 9, 9, 9), Respawn(9)
    resources.restore(form(Resources(1, 65535).snapshot()))
    timer.restore(form(b"\xff"))
    assert (resources, timer) == (Resources(1, 65535), Respawn(255))


@pytest.mark.parametrize(("counter", "size"), [(Resources(5), 8), (Respawn(5), 1)])
def test_restore_refuses_other_sizes(counter, size):
    for wrong in (0, size - 1, size + 1):
        with refused(counter, SnapshotError, f"data has {wrong} bytes; .* has {size}"):
            counter.restore(bytes(wrong))
    with refused(counter, TypeError, "data must be bytes, not int"):
        counter.restore(size)


def test_counters_compare_by_value_and_show_it():
    assert Resources(1, 2) == Resources(1, 2, 0) != Resources(1, 2, 0, 1)
    assert Respawn(2) == Respawn(2) != Respawn(3)
    assert Resources() != (0, 0, 0, 0)
    assert Respawn() != 0
    assert repr([Resources(1, 2), Respawn(3)]) == "[Resources(1, 2, 0, 0), Respawn(3)]"


@pytest.mark.parametrize(
    "clone", [copy.copy, copy.deepcopy, lambda value: pickle.loads(pickle.dumps(value))]
)
def test_copies_are_equal_and_independent(clone):
    resources, timer = Resources(1, 2, 3, 4), Respawn(9)
    copies = clone(resources), clone(timer)
    resources.drain(3, 1)
    timer.tick()
    assert copies == (Resources(1, 2, 3, 4), Respawn(9))


@pytest.mark.parametrize(
    ("call", "error"),
    [
        (lambda: Resources(1, 2, 3, 4, 5), ValueError),
        (lambda: Resources()[4], IndexError),
        (lambda: Respawn(256), ValueError),
        (lambda: Respawn().begin(256), ValueError),
    ],
)
def test_this_layers_limits_point_to_roster(call, error):
    with pytest.raises(error, match="Roster"):
        call()


def test_damage_needs_resources():
    with pytest.raises(TypeError, match="resources must be a Resources, not list"):
        damage([100], 0, 1, 1, 2)

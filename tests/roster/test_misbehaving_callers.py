"""Callers that break the rules get an error or a sound roster, never a crash."""

import contextlib
import copy
import dataclasses
import pickle

import numpy as np
import pytest
from roster.support.games import ARMOR, duel, refused, rules_with, unchanged

from tiptap_actors import (
    EVERY_ROW,
    WORLD,
    Batch,
    BatchTick,
    Hit,
    Hits,
    Resources,
    Respawn,
    Roster,
    RosterFullError,
    Rules,
    Taken,
    damage,
)


class Meddler:
    """An integer that does something when it is read."""

    def __init__(self, number, action):
        self.number, self.action = number, action

    def __index__(self):
        self.action()
        return self.number


def assert_sound(roster):
    """A restore checks every row and counts them afresh."""
    copied = Roster(roster.rules, roster.capacity)
    copied.restore(roster.snapshot())
    assert (len(copied), list(copied)) == (len(roster), list(roster))


@pytest.mark.parametrize(
    "call",
    [
        lambda roster, actor, n: roster.hit(WORLD, actor, n),
        lambda roster, actor, n: roster.hit(WORLD, actor, 1, source_team=n),
        lambda roster, actor, n: roster.drain(actor, 0, n),
        lambda roster, actor, n: roster.refill(actor, 0, 1, n),
        lambda roster, actor, n: roster.spend(actor, 0, n),
        lambda roster, actor, n: roster.set_level(actor, 0, n),
        lambda roster, actor, n: roster.set_maximum(actor, 0, n),
        lambda roster, actor, n: roster.set_team(actor, n),
        lambda roster, actor, n: roster.set_kind(actor, n),
        lambda roster, actor, n: roster.protect(actor, n),
        lambda roster, actor, n: roster.batch.hit(WORLD, [actor], [n]).dealt[0],
        lambda roster, actor, n: roster.batch.drain(np.array([actor]), 0, n)[0],
    ],
)
@pytest.mark.parametrize("how", ["despawn", "restore"])
def test_an_index_that_removes_the_actor_leaves_a_stale_id(call, how):
    roster = Roster(rules_with("per_actor_max = true\n[kinds.tank]"), 1)
    empty, actor = roster.snapshot(), roster.spawn()
    meddler = Meddler(1, lambda: getattr(roster, how)(actor if how == "despawn" else empty))
    assert not call(roster, actor, meddler)
    assert len(roster) == 0
    assert_sound(roster)


def test_an_index_that_fills_the_roster_makes_a_spawn_fail():
    for spawn in (lambda r, team: r.spawn(team), lambda r, team: r.batch.spawn(1, [team])):
        roster = Roster(rules_with(), 1)
        with pytest.raises(RosterFullError):
            spawn(roster, Meddler(1, roster.spawn))
        assert len(roster) == 1


def test_an_index_that_empties_its_own_list():
    roster, actor, _ = duel()
    amounts = [1, 2, 3]
    amounts[0] = Meddler(1, amounts.clear)
    with contextlib.suppress(ValueError):
        assert roster.batch.drain([actor] * 3, 0, amounts).tolist() == [1, 2, 3]
    assert roster.level(actor, 0) in (94, 100)


def test_an_index_that_spoils_an_array_already_checked():
    roster, a, b = duel(ARMOR + "[damage.fire]")
    targets, types = np.array([a, b]), np.array([0, 1])

    def spoil():
        targets[0], types[1] = a + 0xFFFFF0, 2**40 + 77

    with contextlib.suppress(IndexError):
        roster.batch.hit(WORLD, targets, 5, types, Meddler(1, spoil))
    assert_sound(roster)


def test_an_index_that_changes_counters_is_seen_by_the_call():
    resources, timer = Resources(100), Respawn()
    assert resources.drain(0, Meddler(80, lambda: resources.drain(0, 70))) == 30
    resources[0] = 100
    assert damage(resources, 0, 80, 1, Meddler(2, lambda: resources.drain(0, 70))) == (30, True)
    assert timer.begin(Meddler(9, lambda: timer.begin(4))) is False
    assert (resources[0], timer.remaining) == (0, 4)


@pytest.mark.parametrize("error", [ZeroDivisionError, ValueError])
def test_an_error_in_index_reaches_the_caller_untouched(error):
    def fail():
        raise error("mine")

    roster, actor, _ = duel()
    with refused(roster, error, "^mine$"):
        roster.drain(actor, 0, Meddler(1, fail))
    with refused(roster, error, "^mine$"):
        roster.batch.drain(actor, 0, [1, Meddler(1, fail)])


def test_a_roster_cannot_be_initialised_twice():
    roster, actor, _ = duel()
    batch = roster.batch
    with refused(roster, TypeError, "already initialised"):
        roster.__init__(rules_with(ARMOR), 1)
    with refused(roster, TypeError, "already initialised"):
        roster.drain(actor, 0, Meddler(1, lambda: roster.__init__(rules_with(), 1)))
    assert batch.level(actor, 0).tolist() == [100]


def test_a_batch_keeps_its_roster_alive():
    batch = Roster(rules_with(), 100_000).batch
    assert batch.level(batch.spawn(2), 0).tolist() == [100, 100]


def test_a_roster_made_by_new_alone_raises():
    blank = Roster.__new__(Roster)
    for call in (
        *(blank.spawn, blank.tick, blank.ids, blank.snapshot, blank.checksum),
        *(lambda f=f: f(blank) for f in (len, list, repr, copy.copy, pickle.dumps)),
        lambda: blank.hit(WORLD, 1 << 24, 1),
        lambda: blank.level(1 << 24, "health"),
        lambda: blank.restore(Roster(rules_with(), 1).snapshot()),
        lambda: blank.batch.spawn(1),
        lambda: blank.batch.hit(WORLD, np.array([1 << 24]), 1),
        lambda: Batch.__new__(Batch).level(np.array([1 << 24]), 0),
        *(lambda: blank.batch.tick(), lambda: blank.batch.level(EVERY_ROW, 0)),
        *(lambda: blank.batch.kill(EVERY_ROW), lambda: blank.batch.is_alive(EVERY_ROW)),
        *(lambda: blank.take(EVERY_ROW), lambda: blank.set_allied(1, 2)),
        *(lambda: blank.take([]), lambda: blank.batch.kill([])),
        lambda: Roster(rules_with(), 1).put([], Taken.__new__(Taken)),
        lambda: BatchTick.__new__(BatchTick).pulses.target,
        lambda: Hits.__new__(Hits).dealt,
        lambda: Roster(Rules.__new__(Rules), 1),
    ):
        with pytest.raises((AttributeError, TypeError, ValueError)):
            call()
    blank.__init__(rules_with(), 1)
    assert blank.is_alive(blank.spawn())


@pytest.mark.parametrize("made_by_the_library", [Batch, BatchTick, Hit, Hits, Rules, Taken])
def test_types_that_the_library_makes_cannot_be_called(made_by_the_library):
    with pytest.raises(TypeError):
        made_by_the_library()


def test_an_out_that_misreports_its_type_is_refused():
    class Narrow(np.ndarray):
        dtype = np.dtype(np.float32)

    roster, _, _ = duel()
    with pytest.raises(TypeError, match="out is of type int8"):
        roster.batch.level(EVERY_ROW, 0, out=np.zeros(4, np.int8).view(Narrow))


def test_a_pickled_group_of_the_wrong_size_is_refused():
    roster, a, b = duel()
    make, (rules, origin, numbers, count) = roster.take([a, b]).__reduce__()
    with refused(roster, ValueError, "does not fit these rules"):
        roster.put([a, b], make(rules, origin, numbers[:-1], count))


def test_results_can_be_unpickled_from_unaligned_buffers():
    roster, a, b = duel()
    buffers = []
    data = pickle.dumps(
        (roster.batch.hit(b, a, [5, 6]), roster.take(a)), 5, buffer_callback=buffers.append
    )
    shifted = [memoryview(b"." + buffer.raw())[1:] for buffer in buffers]
    hits, taken = pickle.loads(data, buffers=shifted)
    roster.put(b, taken)
    assert (hits.dealt.tolist(), roster.level(b, 0)) == ([5, 6], 89)


def test_a_tick_can_be_rebuilt_as_any_list_can():
    roster, a, _ = duel("[respawn]\nticks = 1")
    roster.kill(a)
    frame = dataclasses.make_dataclass("Frame", ["returned"])(roster.tick())
    rebuilt = copy.deepcopy(dataclasses.asdict(frame))["returned"]
    assert (rebuilt, rebuilt.pulses, rebuilt.ended) == ([a], [], [])


class Squad(Roster):
    def __init__(self, name):
        super().__init__(rules_with(), 2)
        self.names = [name]

    def kill(self, actor):
        self.names.append("fell")
        return super().kill(actor)


class Wallet(Resources):
    __slots__ = ("owner",)


class Fuse(Respawn):
    pass


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda value: pickle.loads(pickle.dumps(value))])
def test_subclasses_keep_their_type_and_attributes(clone):
    squad, wallet, fuse = Squad("red"), Wallet(5), Fuse(3)
    actor = squad.spawn()
    wallet.owner = fuse.owner = squad.itself = squad
    copied, new_wallet, new_fuse = clone((squad, wallet, fuse))
    assert repr([new_wallet, new_fuse]) == "[Wallet(5, 0, 0, 0), Fuse(3)]"
    assert new_wallet.owner is new_fuse.owner is copied.itself is copied
    with unchanged(squad):
        assert copied.kill(actor) is True
    assert (squad.names, copied.names) == (["red"], ["red", "fell"])
    assert copy.copy(squad).names is squad.names


def test_a_subclass_cannot_mislead_the_kernel():
    class Liar(Roster):
        capacity = 1 << 24

        def __len__(self):
            return -5

    liar = Liar(rules_with(), 2)
    with refused(liar, RosterFullError):
        liar.batch.spawn(3)
    with refused(liar, IndexError):
        liar.set_level((1 << 24) + 2, 0, 1)
    assert copy.copy(liar).ids().tolist() == [0, 0]

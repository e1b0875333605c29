"""Another thread harms no roster, by changing an array, by using its own or by sharing one."""

import contextlib
import copy
import functools
import itertools
import os
import re
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from roster.support.games import ARMOR, rules_with

from tiptap_actors import COMPILED, WORLD, Roster, Rules
from tiptap_actors._kernel import constants
from tiptap_actors.rollback import State, Timeline

RULES = rules_with(f"""
per_actor_max = true
{ARMOR}
[damage.fire]
[kinds.tank]
[attackers]
count = 2
ticks = 9
[teams]
allied = []
[effects]
burn = {{ ticks = 9, pulse = {{ every_ticks = 1, hit = 1 }}, hostile = false }}
calm.ticks = 9
""")
BATCH_FORMS = {
    "hit": "source target amount damage_type source_team",
    "apply": "source target effect ticks amount source_team",
    "relation": "source target source_team",
    "refill": "actor amount ceiling",
    "reset": "actor team kind",
    "set_level": "actor level",
    "set_maximum": "actor maximum",
    "set_team": "actor team",
    "set_kind": "actor kind",
    "spawn": "team kind",
    **dict.fromkeys(("take", "put"), "actors"),
    **dict.fromkeys(("drain", "spend"), "actor amount"),
    **dict.fromkeys(("protect", "begin_respawn"), "actor ticks"),
    **dict.fromkeys(("remove", "remaining", "stacks"), "actor effect"),
    **dict.fromkeys(("despawn", "kill", "revive", "unprotect", "level", "team"), "actor"),
}
TAKE_A_RESOURCE = "refill", "drain", "spend", "level", "set_level", "set_maximum"
ENTRIES = "_each", "rows_of"  # how the names of the kernel's loops end
JUNK = 2**62 - 1, -(2**62) + 70_000, 2**24 + 0xFFFFF0, 70_000
CORES = sorted(os.sched_getaffinity(0)) if sys.platform == "linux" else []
every_array = pytest.mark.parametrize(
    ("call", "name"),
    [(call, name) for call, names in BATCH_FORMS.items() for name in names.split()],
)


def prepare(call):
    """A roster, a batch of one on it, and that batch's arrays by name."""
    roster = Roster(RULES, 4)
    spare, _, target, source = roster.batch.spawn(4)  # a row past the end counts as the last
    roster.despawn(spare)
    if call in ("begin_respawn", "revive"):
        roster.kill(target)
    good = {"source": source, "target": target, "actor": target, "actors": target, "effect": 0}
    if call == "refill":
        good["amount"] = 65535  # so that only the ceiling holds it back
    arrays = {name: np.array([good.get(name, 1)]) for name in BATCH_FORMS[call].split()}
    others = {"count": 1} if call == "spawn" else {"resource": 0} if call in TAKE_A_RESOURCE else {}
    if call == "put":
        others["saved"] = roster.take(source)
    method = getattr(roster if "actors" in arrays else roster.batch, call)
    return roster, functools.partial(method, **arrays, **others), arrays


def attempt(batch, name):
    """The batch applies, or refuses that argument."""
    try:
        batch()
    except (ValueError, IndexError) as error:
        assert re.match(rf"{name}\[0\] is -?\d+[;,] ", str(error))


def assert_possible(roster):
    for _ in range(2):
        copied = Roster(RULES, 4)
        copied.restore(roster.snapshot())  # checks every row, and counts them afresh
        assert list(copied) == list(roster)
        roster.tick()


@pytest.mark.skipif(COMPILED, reason="only Python can be stopped as it enters the kernel")
@every_array
def test_an_array_that_changes_just_after_it_was_checked(call, name):
    for junk in JUNK:
        roster, batch, arrays = prepare(call)

        def spoil(frame, event, _, array=arrays[name], junk=junk):
            in_kernel = "._kernel." in frame.f_globals["__name__"]
            if event == "call" and in_kernel and frame.f_code.co_name.endswith(ENTRIES):
                array[0] = junk

        sys.setprofile(spoil)
        try:
            attempt(batch, name)
        finally:
            sys.setprofile(None)
        assert_possible(roster)
        assert arrays[name][0] == junk


@pytest.mark.skipif(not COMPILED, reason="the test above is the sharper one")
@pytest.mark.skipif(len(CORES) < 2, reason="left to themselves, threads take turns on one core")
@every_array
def test_an_array_that_another_thread_keeps_changing(call, name):
    rosters, batches, arrays = zip(*(prepare(call) for _ in range(48)), strict=True)
    array, done = arrays[0][name], threading.Event()
    good = array.item()
    # NumPy lets go of the interpreter's lock while it writes all these to the one element.
    values = np.tile([good, JUNK[0], good, JUNK[2]], 250)
    element = np.lib.stride_tricks.as_strided(array, (5000, len(values)), (0, 0))

    def scribble():
        os.sched_setaffinity(0, CORES[1:])
        while not done.is_set():
            np.positive(values, out=element)
            array[0] = good

    thread = threading.Thread(target=scribble)
    thread.start()
    try:
        os.sched_setaffinity(0, CORES[:1])
        for batch in batches:
            while array[0] == good and thread.is_alive():  # until it is in the midst of writing
                time.sleep(0)
            attempt(functools.partial(batch, **{name: array}), name)
    finally:
        done.set()
        thread.join()
        os.sched_setaffinity(0, CORES)
    for roster in rosters:
        assert_possible(roster)


@pytest.mark.skipif(COMPILED, reason="a compiled single call never gives way")
def test_a_hit_is_its_own_whenever_another_rosters_cuts_in():
    ours, theirs = (Roster(Rules.loads("resources.health.max = 9000"), 1) for _ in range(2))
    actor, other = ours.spawn(), theirs.spawn()

    def cut_in(frame, event, _):
        theirs.reset(other)
        theirs.hit(WORLD, other, 7 + constants.RECENT_HITS)  # remembered in the same place as 7
        return cut_in

    tracer = sys.gettrace()
    sys.settrace(cut_in)
    try:
        hit = ours.hit(WORLD, actor, 7)
    finally:
        sys.settrace(tracer)
    assert hit.dealt == 7


ACTORS = constants.LONG_BATCH * constants.ROWS_PER_ELEMENT
compiled_only = pytest.mark.skipif(not COMPILED, reason="only compiled loops release the GIL")


def crowd():
    roster = Roster(RULES, ACTORS + 1)
    return roster, roster.batch.spawn(ACTORS)


def lets_another_thread_run(call):
    """With a switch interval this long, only a call that releases the GIL can."""
    turns, done, interval = [], threading.Event(), sys.getswitchinterval()

    def count():
        while not done.wait(0.0001):
            turns.append(None)

    thread = threading.Thread(target=count)
    sys.setswitchinterval(1000)
    try:
        thread.start()
        before, deadline = len(turns), time.thread_time() + 0.3
        while len(turns) == before and time.thread_time() < deadline:
            call()
        return len(turns) > before
    finally:
        sys.setswitchinterval(interval)
        done.set()
        thread.join()


@compiled_only
def test_only_long_batches_and_ticks_release_the_gil():
    roster, ids = crowd()
    batch, few = roster.batch, ids[: constants.LONG_BATCH - 1]
    assert lets_another_thread_run(lambda: batch.hit(WORLD, ids, 0))
    assert lets_another_thread_run(lambda: batch.apply(WORLD, ids, "calm"))
    assert lets_another_thread_run(lambda: batch.level(ids, 0))
    assert lets_another_thread_run(roster.tick)
    assert not lets_another_thread_run(lambda: batch.hit(WORLD, few, 0))


def fight(roster, ids):
    """Each tick's logs outgrow their room, for which the kernel takes the GIL back."""
    for size in (ACTORS // 16, ACTORS // 4, ACTORS):
        roster.batch.revive(ids)
        roster.batch.apply(ids[::-1][:size], ids[:size], "burn")
        roster.batch.hit(ids[::-1], ids, 60)
        roster.batch.tick()
    return roster.checksum()


@compiled_only
def test_rosters_on_threads_of_their_own_end_as_one_alone_does():
    with ThreadPoolExecutor(4) as pool:
        checksums = set(pool.map(lambda _: fight(*crowd()), range(8)))
    assert checksums == {fight(*crowd())}


def race(work, other, seconds=0.2):
    """Repeats both at once, each at least three times."""
    done, interval = threading.Event(), sys.getswitchinterval()

    def repeat():
        while not done.is_set():
            work()

    sys.setswitchinterval(1e-5)
    with ThreadPoolExecutor(1) as pool:
        working = pool.submit(repeat)
        try:
            rounds, deadline = 0, time.monotonic() + seconds
            while (rounds := rounds + 1) <= 3 or time.monotonic() < deadline:
                other()
        finally:
            done.set()
            sys.setswitchinterval(interval)
        working.result()


@compiled_only
def test_no_call_sees_another_threads_batch_half_done():
    roster, ids = crowd()
    levels = itertools.cycle([1, 2])

    def look():
        assert len(set(roster.batch.level(ids[[0, -1]], 0))) == 1
        assert len(set(copy.copy(roster).batch.level(ids[[0, -1]], 0))) == 1

    race(lambda: roster.batch.set_level(ids, 0, next(levels)), look)


def rolling_back(roster, ids):
    def step(inputs):
        roster.batch.despawn(ids[inputs[1] :: 3])

    def misuse():
        timeline = Timeline(State(actors=roster), step, keep=0)
        with contextlib.suppress(RuntimeError):  # it may notice the other thread's changes
            timeline.advance()
            timeline.add_input(1, 0, 1)
            timeline.advance()

    return misuse


def restoring(roster, ids):
    snapshots = itertools.cycle([Roster(RULES, roster.capacity).snapshot(), roster.snapshot()])
    return lambda: roster.restore(next(snapshots))


def logging_in(roster, ids):
    roster.apply(WORLD, ids[0], "burn")
    character = roster.export(ids[0])
    return lambda: roster.despawn(roster.spawn_from(character))


def respawning(roster, ids):
    def misuse():
        roster.batch.despawn(ids)
        ids[:] = roster.batch.spawn(ACTORS)

    return misuse


MISUSES = {
    "batches": lambda roster, ids: lambda: fight(roster, ids),
    "ticks": lambda roster, ids: roster.tick,
    "single calls": lambda roster, ids: lambda: roster.explain(ids[0], ids[1], 5),
    "grow": lambda roster, ids: lambda: roster.grow(roster.capacity + 64),
    "take and put": lambda roster, ids: lambda: roster.put(ids[:9], roster.take(ids[-9:])),
    "restore": restoring,
    "a timeline": rolling_back,
    "spawn_from": logging_in,
    "spawn and despawn": respawning,
}


def assert_valid(roster):
    copied = Roster(RULES, roster.capacity)
    copied.restore(roster.snapshot())
    assert list(copied) == list(roster)
    assert copied.tick() == roster.tick() and copied.checksum() == roster.checksum()


@compiled_only
@pytest.mark.parametrize("misuse", MISUSES)
def test_two_threads_that_share_a_roster_leave_it_valid(misuse):
    roster, ids = crowd()
    other = MISUSES[misuse](roster, ids)
    race(lambda: fight(roster, ids), other)
    if misuse != "spawn_from":  # its several steps may mix with other calls
        assert_valid(roster)
    assert len(roster) == len(list(roster))


@compiled_only
def test_arrays_that_change_while_a_long_batch_runs():
    roster, ids = crowd()
    changing, out = ids.copy(), np.zeros(ACTORS, np.bool_)
    values = itertools.cycle([each for junk in JUNK for each in (junk, ids)])

    def batches():
        with contextlib.suppress(IndexError):
            roster.batch.apply(changing, changing, "burn")
            roster.batch.hit(changing, changing, 9)
            roster.batch.is_alive(changing, out)
            roster.batch.reset(changing)

    race(batches, lambda: np.copyto(changing, next(values)))
    assert_valid(roster)

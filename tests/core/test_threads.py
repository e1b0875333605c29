"""Another thread harms no roster, by changing an array during a batch or by using its own."""

import functools
import os
import re
import sys
import threading
import time

import numpy as np
import pytest
from core.support.games import ARMOR, rules_with

from tiptap_actors import COMPILED, WORLD, Roster, Rules
from tiptap_actors._kernel import bits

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


@pytest.mark.skipif(COMPILED, reason="compiled code never gives way in the middle of a call")
def test_a_hit_is_its_own_whenever_another_rosters_cuts_in():
    ours, theirs = (Roster(Rules.loads("resources.health.max = 9000"), 1) for _ in range(2))
    actor, other = ours.spawn(), theirs.spawn()

    def cut_in(frame, event, _):
        theirs.reset(other)
        theirs.hit(WORLD, other, 7 + bits.RECENT_HITS)  # remembered in the same place as 7
        return cut_in

    tracer = sys.gettrace()
    sys.settrace(cut_in)
    try:
        hit = ours.hit(WORLD, actor, 7)
    finally:
        sys.settrace(tracer)
    assert hit.dealt == 7

"""pip hides that nothing was compiled, so the tools that a game's author runs say it."""

import warnings

from tiptap_actors import COMPILED
from tiptap_actors.rollback import State, sync_test


def test_sync_test_warns_at_the_callers_line_only_when_uncompiled():
    seen = []
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        sync_test(State(seen=seen), lambda inputs: seen.append(inputs[0]), [(1,), (2,)])
    notices = [
        (each.category, each.filename, "running uncompiled" in str(each.message)) for each in caught
    ]
    assert notices == ([] if COMPILED else [(RuntimeWarning, __file__, True)])


def test_a_profile_says_so_only_when_uncompiled():
    heading = str(State(seen=[1, 2]).profile()).splitlines()[0]
    assert ("uncompiled" in heading) is not COMPILED

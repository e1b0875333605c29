"""`roster.column` is a live, read-only view of one resource."""

import numpy as np
import pytest
from roster.support.games import ARMOR, HEALTH, duel, refused

from tiptap_actors import Roster, Rules
from tiptap_actors.rollback import State


@pytest.mark.parametrize(("bits", "dtype"), [(16, np.uint16), (32, np.int32)])
def test_it_follows_changes_and_restores(bits, dtype):
    roster = Roster(Rules.loads(f"bits = {bits}\n{HEALTH}{ARMOR}"), 3)
    health, armor = roster.column("health"), roster.column(1)
    actor, before = roster.spawn(), roster.snapshot()
    roster.drain(actor, "armor", 8)
    assert (health.tolist(), armor.tolist(), armor.dtype) == ([100, 0, 0], [42, 0, 0], dtype)
    roster.restore(before)
    assert armor.tolist() == [50, 0, 0]


def test_it_cannot_be_written():
    roster, _, _ = duel()
    with refused(roster, ValueError, "read-only"):
        roster.column("health")[0] = 1
    with refused(roster, ValueError, "WRITEABLE"):
        roster.column("health").flags.writeable = True
    with refused(roster, KeyError, "Did you mean 'health'"):
        roster.column("helth")


def test_a_roster_grows_only_when_no_view_would_be_left_behind():
    roster, _, _ = duel()
    part = roster.column("health").reshape(2, 2)[0]
    with refused(roster, RuntimeError, "delete the view"):
        roster.grow(5)
    del part
    roster.grow(5)
    assert roster.column("health").tolist() == [100, 100, 0, 0, 0]


def test_a_state_refuses_a_view_that_a_restore_would_turn_into_a_copy():
    roster, _, _ = duel()
    with pytest.raises(TypeError, match="take it where you read it"):
        State(game={"roster": roster, "health": roster.column("health")[:2]}).snapshot()
    assert State(game={"roster": roster, "health": roster.column("health").copy()}).snapshot()

"""When memory runs out, a snapshot is refused, and what had been made from it is freed.

`test_limits.py` runs out of real memory, but which allocation fails there is a matter of chance.
These tests raise the MemoryError themselves, in each phase of a restore.
"""

import weakref

import pytest

from tiptap_actors import SnapshotError
from tiptap_actors.rollback import State, diff
from tiptap_actors.rollback.objects import part
from tiptap_actors.rollback.objects.format import reader


class Key:
    pass


class Exhaustion:
    """A function that makes a cycle of objects, as a plan does, and then runs out of memory."""

    def __call__(self, *_):
        made = Key()
        made.itself = made
        self.made = weakref.ref(made)
        raise MemoryError


@pytest.mark.parametrize(
    ("owner", "function"),
    [(reader, "read_entries"), (part, "plan_restore"), (Key, "__hash__")],
    ids=["reading", "planning", "writing"],
)
def test_a_restore_without_memory_frees_what_it_made(owner, function, monkeypatch):
    game = [set()]
    state = State(game=game)
    game[0].add(Key())
    saved = state.snapshot()
    game[:] = ["later"]

    exhaustion = Exhaustion()
    monkeypatch.setattr(owner, function, exhaustion)
    with pytest.raises(SnapshotError, match="too little memory") as refusal:
        state.restore(saved)

    assert refusal.value.__context__ is None
    assert exhaustion.made() is None
    assert game == ["later"]


def test_a_diff_without_memory_frees_what_it_made(monkeypatch):
    saved = State(game=[1]).snapshot()

    exhaustion = Exhaustion()
    monkeypatch.setattr(reader, "read_entries", exhaustion)
    with pytest.raises(SnapshotError, match="too little memory") as refusal:
        diff(saved, saved)

    assert refusal.value.__context__ is None
    assert exhaustion.made() is None

"""A set's order depends on its whole history, so after each step every set is given the same one.

Even a set with the same members is refilled: a member that came and went leaves a trace in its
table, which changes where later ones go.
"""

from collections.abc import Sequence
from itertools import compress
from operator import eq, is_

from tiptap_actors.rollback.objects.adapters.base import Adapter, Items

_ONE_MEMBER = frozenset([0])
_refill, _pop, _members = set.__init__, set.pop, set.__iter__


class _Handle:
    """A set, with the pattern that it was last refilled from and its order then."""

    __slots__ = ("live", "order", "pattern")

    def __init__(self, live: set[object]) -> None:
        self.live, self.pattern = live, set[object]()
        self.order: list[object] = []


class SetAdapter(Adapter[_Handle]):
    style = "set"

    def handle(self, live: set[object]) -> _Handle:
        return _Handle(live)

    def items(self, handle: _Handle) -> Sequence[object]:
        return list(_members(handle.live))

    def fill(self, handle: _Handle, items: Items) -> None:
        live, order = handle.live, handle.order
        if is_new := len(items) != len(order) or not all(map(is_, items, order)):
            handle.pattern = set(_in_order_of_hashes(items))
        _refill(live, _ONE_MEMBER)
        _pop(live)  # nothing else makes it forget where the next pop() will look
        _refill(live, handle.pattern)
        if is_new:
            handle.order = list(_members(live))

    def tidy(self, handle: _Handle) -> None:
        self.fill(handle, list(_members(handle.live)))


def _in_order_of_hashes(members: list[object]) -> list[object]:
    members = sorted(members, key=hash)
    hashes, end = list(map(hash, members)), 0
    for start in compress(range(len(hashes)), map(eq, hashes, hashes[1:])):  # as for -1 and -2
        if start >= end:
            end = start + 2
            while end < len(hashes) and hashes[end] == hashes[start]:
                end += 1
            members[start:end] = sorted(members[start:end], key=repr)
    return members

"""This adapter is for weak references."""

import weakref
from collections.abc import Sequence

from tiptap_actors.rollback.objects.adapters.base import Adapter, Items


class WeakRefAdapter(Adapter[weakref.ref[object]]):
    """A saved state keeps the target alive, or the two would part by chance."""

    labels, immutable, has_attributes = ("target",), True, False

    def items(self, live: weakref.ref[object]) -> Sequence[object]:
        return (live(),)

    def make(self, cls: type, items: Items) -> object:
        return weakref.ref(Adapter()) if items[0] is None else cls(items[0])

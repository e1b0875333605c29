"""These adapters are for weak references, and the containers that are made of them."""

import weakref
from collections.abc import Sequence
from types import MethodType
from typing import Any, TypeAlias

from tiptap_actors.rollback.objects.adapters.base import Adapter, Items, blank

_Container: TypeAlias = Any  # a WeakSet, WeakKeyDictionary or WeakValueDictionary


class WeakRefAdapter(Adapter[weakref.ref[object]]):
    """The target is saved with it. A new one has no callback."""

    labels, immutable, has_identity, has_attributes = ("target",), True, True, False
    is_weak = True

    def items(self, live: weakref.ref[object]) -> Sequence[object]:
        return (live(),)

    def make(self, cls: type, items: Items) -> object:
        (target,) = items
        if target is None:
            return weakref.ref(Adapter())
        return weakref.WeakMethod(target) if cls is weakref.WeakMethod else blank(cls, target)


class WeakContainerAdapter(Adapter[_Container]):
    """It is walked as any instance is. Its new references need callbacks, to leave it in time."""

    def restored(self, live: _Container) -> None:
        members = list(live if isinstance(live, weakref.WeakSet) else live.items())
        live.data.clear()
        live.update(members)


def owner_of(target: object) -> object:
    """What keeps a weak reference to this alive."""
    return target.__self__ if isinstance(target, MethodType) else target

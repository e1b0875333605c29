"""These adapters are for Python's own containers, and for weak references.

They call the base class's methods, as in `list.copy(live)`, since a game's subclass may have
overridden them.
"""

import contextlib
import weakref
from collections import OrderedDict, defaultdict, deque
from collections.abc import Sequence
from itertools import chain, compress, islice
from operator import eq, is_
from types import MethodType
from typing import Any, TypeAlias, TypeVar

from tiptap_actors.rollback.objects.adapters.base import Adapter, Items, Style, as_pairs, new_bare

_List = TypeVar("_List", bound=list[object])
_Dict = TypeVar("_Dict", bound=dict[object, object])
_WeakContainer: TypeAlias = Any  # a WeakSet, WeakKeyDictionary or WeakValueDictionary

_WHOLE = slice(None)


# Sequences


class ListAdapter(Adapter[_List]):
    """For a list, whose items are its members."""

    style: Style = "list"

    def items(self, live: _List) -> Sequence[object]:
        return list.copy(live)

    def fill(self, live: _List, items: Items) -> None:
        list.__setitem__(live, _WHOLE, items)


class DequeAdapter(Adapter[deque[object]]):
    """For a deque, whose items are its `maxlen` and then its members. `maxlen` cannot change."""

    style = "list"
    labels = ("maxlen",)

    def items(self, live: deque[object]) -> Sequence[object]:
        return [live.maxlen, *deque.__iter__(live)]

    def fill(self, live: deque[object], items: Items) -> None:
        deque.clear(live)
        deque.extend(live, items[1:])

    def fits(self, live: deque[object], items: Items) -> bool:
        return bool(live.maxlen == items[0])

    def make(self, cls: type[deque[object]], items: Items) -> object:
        made = new_bare(cls)
        deque.__init__(made, (), maxlen=items[0])
        return made


class TupleAdapter(Adapter[tuple[object, ...]]):
    """For a tuple that is not an atom: a long one, one that holds objects, or a subclass's."""

    style = "list"
    immutable = True

    def items(self, live: tuple[object, ...]) -> Sequence[object]:
        """Return a plain tuple, which the collector stops reading if it holds only numbers."""
        return tuple.__getitem__(live, _WHOLE)

    def make(self, cls: type, items: Items) -> object:
        return new_bare(cls, items)


class InputsAdapter(TupleAdapter):
    """For a step's `Inputs`, which are saved as a plain tuple, without their commands."""

    has_attributes = False


class NamedTupleAdapter(TupleAdapter):
    """For one class of named tuple, whose fields label its items."""

    has_identity = True

    def __init__(self, fields: tuple[str, ...]) -> None:
        self.labels = fields

    def make(self, cls: type, items: Items) -> object:
        if len(items) != len(self.labels):
            raise ValueError(f"it has {len(items)} fields")
        return new_bare(cls, items)


# Dictionaries


class DictAdapter(Adapter[_Dict]):
    """For a dictionary, whose items are each key followed by its value."""

    style: Style = "dict"

    def items(self, live: _Dict) -> Sequence[object]:
        if not dict.__len__(live):
            return ()
        return list(chain.from_iterable(dict.items(live)))

    def fill(self, live: _Dict, items: Items) -> None:
        dict.clear(live)
        dict.update(live, as_pairs(items))


class DefaultDictAdapter(DictAdapter[defaultdict[object, object]]):
    """For a `defaultdict`, whose first item is its factory."""

    labels = ("default_factory",)

    def items(self, live: defaultdict[object, object]) -> Sequence[object]:
        return [live.default_factory, *super().items(live)]

    def fill(self, live: defaultdict[object, object], items: Items) -> None:
        live.default_factory = items[0]
        super().fill(live, items[1:])


class OrderedDictAdapter(DictAdapter[OrderedDict[object, object]]):
    """For an `OrderedDict`, which keeps an order of its own that `dict`'s methods do not see."""

    def items(self, live: OrderedDict[object, object]) -> Sequence[object]:
        """Return the items in the `OrderedDict`'s own order, or in `dict`'s if that one is lost.

        An `OrderedDict` follows its order by looking each key up. Once a load has changed a key's
        hash, that may raise KeyError, miss keys or never end. Any order will do then, since the
        load goes on to put the saved one back.
        """
        length = dict.__len__(live)
        with contextlib.suppress(KeyError):
            pairs = islice(OrderedDict.items(live), length + 1)
            items = list(chain.from_iterable(pairs))
            if len(items) == 2 * length:
                return items
        return super().items(live)

    def fill(self, live: OrderedDict[object, object], items: Items) -> None:
        OrderedDict.clear(live)
        for key, value in as_pairs(items):
            OrderedDict.__setitem__(live, key, value)


# Sets

_ONE_MEMBER = frozenset([0])
_refill_set = set.__init__  # which empties the set first
_pop_from_set = set.pop
_iterate_set = set.__iter__
_are_equal_sets = set.__eq__  # which uses the hashes that the sets have stored


class _SetHandle:
    """A set, with what `SetAdapter.fill` remembers so that it need not sort the members again."""

    __slots__ = ("live", "order", "pattern")

    def __init__(self, live: set[object]) -> None:
        self.live = live
        self.pattern: set[object] = set()
        """The set from which `live` was last refilled."""
        self.order: list[object] = []
        """The order in which `live` then gave its members."""


class SetAdapter(Adapter[_SetHandle]):
    """For a set, which it refills after every step so that its order follows from its members.

    A set's order depends on its whole history: even a member that came and went leaves a trace in
    its table, which changes where later ones go. So a game that had rolled back would loop over a
    set in another order than one that had not. To erase the history, the set is emptied and filled
    from a *pattern*: a new set that was given the same members in the order of their hashes.
    """

    style = "set"

    def handle(self, live: set[object]) -> _SetHandle:
        return _SetHandle(live)

    def items(self, handle: _SetHandle) -> Sequence[object]:
        return list(_iterate_set(handle.live))

    def fill(self, handle: _SetHandle, items: Items) -> None:
        live = handle.live
        has_same_members = len(items) == len(handle.order) and all(map(is_, items, handle.order))
        # A member that was taken out, changed and put in again has its old hash in the pattern.
        is_as_last_time = has_same_members and _are_equal_sets(live, handle.pattern)
        if not is_as_last_time:
            handle.pattern = set(_sorted_by_hash(items))

        # A set remembers where its next pop() will look, even when it is emptied. Only a pop from
        # a known set puts that back to a known place.
        _refill_set(live, _ONE_MEMBER)
        _pop_from_set(live)

        _refill_set(live, handle.pattern)
        if not is_as_last_time:
            handle.order = list(_iterate_set(live))

    def tidy(self, handle: _SetHandle) -> None:
        self.fill(handle, list(_iterate_set(handle.live)))


def _sorted_by_hash(members: list[object]) -> list[object]:
    """Return the members sorted by hash. Those with one hash, such as -1 and -2, go by `repr`."""
    members = sorted(members, key=hash)
    hashes = list(map(hash, members))

    # These are the positions whose hash equals the next one. They are rare, so they are found in C.
    tie_positions = compress(range(len(hashes)), map(eq, hashes, hashes[1:]))
    end = 0
    for start in tie_positions:
        if start < end:  # it is within the run that was just sorted
            continue
        end = start + 2
        while end < len(hashes) and hashes[end] == hashes[start]:
            end += 1
        members[start:end] = sorted(members[start:end], key=repr)
    return members


class FrozenSetAdapter(Adapter[frozenset[object]]):
    """For a frozenset, which never changes and so needs no refilling."""

    style = "set"
    immutable = True

    def items(self, live: frozenset[object]) -> Sequence[object]:
        return list(frozenset.__iter__(live))

    def make(self, cls: type, items: Items) -> object:
        return new_bare(cls, items)


# Weak references


class _ShortLived:
    """An object that is freed at once, to give a weak reference that is already dead."""


class WeakRefAdapter(Adapter[weakref.ref[object]]):
    """For a weak reference, whose item is its target or None. A restored one has no callback."""

    labels = ("target",)
    immutable = True
    has_identity = True
    has_attributes = False
    is_weak = True

    def items(self, live: weakref.ref[object]) -> Sequence[object]:
        return (live(),)

    def make(self, cls: type, items: Items) -> object:
        """Return a new weak reference to the target, or a dead plain one if the target is None.

        A `WeakValueDictionary`'s references come back without their keys, so
        `WeakContainerAdapter.restored` replaces them.
        """
        (target,) = items
        if target is None:
            return weakref.ref(_ShortLived())
        if issubclass(cls, weakref.WeakMethod):
            # `new_bare` would skip its `__new__`, which refers to the method's instance and
            # function separately. A reference to the bound method itself would die at once.
            return weakref.WeakMethod.__new__(cls, target)
        return new_bare(cls, target)


class WeakContainerAdapter(Adapter[_WeakContainer]):
    """For a `WeakSet` or a weak dictionary. Those are plain Python, so they have no items."""

    def restored(self, live: _WeakContainer) -> None:
        """Add every entry again, to give its reference the callback that removes it on death."""
        entries = list(live if isinstance(live, weakref.WeakSet) else live.items())
        live.data.clear()
        live.update(entries)


def owner_of(target: object) -> object:
    """Return the object whose life keeps a weak reference to `target` alive.

    A `WeakMethod` makes a new bound method each time, and lives as long as the method's instance.
    """
    return target.__self__ if isinstance(target, MethodType) else target

"""These adapters are for Python's own containers, other than `set`.

They call the base class's methods, since a game's subclass may have overridden them.
"""

from collections import OrderedDict, defaultdict, deque
from collections.abc import Sequence
from itertools import chain
from typing import TypeVar

from tiptap_actors.rollback.objects.adapters.base import Adapter, Items, Style, blank, paired

_List = TypeVar("_List", bound=list[object])
_Dict = TypeVar("_Dict", bound=dict[object, object])
_ALL = slice(None)


class ListAdapter(Adapter[_List]):
    style: Style = "list"

    def items(self, live: _List) -> Sequence[object]:
        return list.copy(live)

    def fill(self, live: _List, items: Items) -> None:
        list.__setitem__(live, slice(None), items)


class DequeAdapter(Adapter[deque[object]]):
    style, labels = "list", ("maxlen",)

    def items(self, live: deque[object]) -> Sequence[object]:
        return [live.maxlen, *deque.__iter__(live)]

    def fill(self, live: deque[object], items: Items) -> None:
        deque.clear(live)
        deque.extend(live, items[1:])

    def fits(self, live: deque[object], items: Items) -> bool:
        return bool(live.maxlen == items[0])

    def make(self, cls: type[deque[object]], items: Items) -> object:
        deque.__init__(made := blank(cls), (), items[0])
        return made


class DictAdapter(Adapter[_Dict]):
    style: Style = "dict"

    def items(self, live: _Dict) -> Sequence[object]:
        return list(chain.from_iterable(dict.items(live))) if dict.__len__(live) else ()

    def fill(self, live: _Dict, items: Items) -> None:
        dict.clear(live)
        dict.update(live, paired(items))


class DefaultDictAdapter(DictAdapter[defaultdict[object, object]]):
    labels = ("default_factory",)

    def items(self, live: defaultdict[object, object]) -> Sequence[object]:
        return [live.default_factory, *super().items(live)]

    def fill(self, live: defaultdict[object, object], items: Items) -> None:
        live.default_factory = items[0]
        super().fill(live, items[1:])


class OrderedDictAdapter(DictAdapter[OrderedDict[object, object]]):
    def items(self, live: OrderedDict[object, object]) -> Sequence[object]:
        return list(chain.from_iterable(OrderedDict.items(live)))

    def fill(self, live: OrderedDict[object, object], items: Items) -> None:
        OrderedDict.clear(live)
        for key, value in paired(items):
            OrderedDict.__setitem__(live, key, value)


class TupleAdapter(Adapter[tuple[object, ...]]):
    style, immutable = "list", True

    def items(self, live: tuple[object, ...]) -> Sequence[object]:
        """Return a plain tuple, which the collector stops reading if it holds only numbers."""
        return tuple.__getitem__(live, _ALL)

    def make(self, cls: type, items: Items) -> object:
        return blank(cls, items)


class InputsAdapter(TupleAdapter):
    """A step's inputs count as the plain tuple that they were before they had commands."""

    has_attributes = False


class NamedTupleAdapter(TupleAdapter):
    has_identity = True

    def __init__(self, fields: tuple[str, ...]) -> None:
        self.labels = fields

    def make(self, cls: type, items: Items) -> object:
        if len(items) != len(self.labels):
            raise ValueError(f"it has {len(items)} fields")
        return blank(cls, items)


class FrozenSetAdapter(Adapter[frozenset[object]]):
    style, immutable = "set", True

    def items(self, live: frozenset[object]) -> Sequence[object]:
        return list(frozenset.__iter__(live))

    def make(self, cls: type, items: Items) -> object:
        return blank(cls, items)

"""These adapters are for immutable values, such as enum members, fractions and paths."""

from collections.abc import Callable, Sequence
from datetime import timezone
from enum import Enum, Flag
from operator import attrgetter
from typing import Any

from tiptap_actors.rollback.objects.adapters.base import Adapter, Items, blank
from tiptap_actors.rollback.objects.adapters.classes import lost_member

_MOST_BITS = 1 << 14  # making a Fraction takes time in the square of its length


class EnumAdapter(Adapter[Enum]):
    """Flags can be combined, so they count by number and the others by name.

    A snapshot also lists the members of each flag's class, so that a patch may renumber them.
    """

    style, immutable, has_attributes = "name", True, False

    def items(self, live: Enum) -> Sequence[object]:
        return (live._value_ if isinstance(live, Flag) else live._name_,)

    def make(self, cls: type[Enum], items: Items) -> object:
        (key,) = items
        if issubclass(cls, Flag):
            return cls(int.__index__(key))
        if key not in cls.__members__:
            raise LookupError(lost_member(cls.__qualname__, key))
        return cls.__members__[key]


class RecordAdapter(Adapter[object]):
    """For a value that its class makes from some of its attributes, as `Fraction(1, 3)`."""

    immutable, has_attributes = True, False

    def __init__(self, *labels: str) -> None:
        self.labels = labels

    def items(self, live: object) -> Sequence[object]:
        return tuple(attrgetter(*self.labels)(live))

    def make(self, cls: type, items: Items) -> object:
        if any(type(item) is int and item.bit_length() > _MOST_BITS for item in items):
            raise ValueError(f"it has a number of more than {_MOST_BITS:,} bits")
        return cls(*items)


class ScalarAdapter(Adapter[object]):
    """For a value that its class makes from one plain value, as `Decimal("0.1")`.

    A game's subclass of a built-in type, such as `int`, may also have attributes.
    """

    labels, immutable = ("value",), True

    def __init__(self, to_plain: Callable[[Any], object], is_builtin: bool = False) -> None:
        self.to_plain, self.has_attributes = to_plain, is_builtin

    def items(self, live: object) -> Sequence[object]:
        return (self.to_plain(live),)

    def make(self, cls: type, items: Items) -> object:
        if not self.has_attributes:
            return cls(str.__str__(items[0]))
        return blank(cls, self.to_plain(items[0]))


class TimeAdapter(RecordAdapter):
    """For a `time` or a `datetime`, whose last item is its `fold`."""

    def make(self, cls: type, items: Items) -> object:
        return cls(*items[:-1], fold=items[-1])


class FixedZoneAdapter(Adapter[timezone]):
    """For a `datetime.timezone`: its offset, and its name if it was given one."""

    style, immutable, has_attributes = "list", True, False

    def items(self, live: timezone) -> Sequence[object]:
        return list(live.__getinitargs__())  # type: ignore[attr-defined]

    def make(self, cls: type, items: Items) -> object:
        return cls(*items)

"""These adapters are for immutable values, such as enum members, fractions and paths."""

from collections.abc import Callable, Sequence
from datetime import timezone
from enum import Enum, Flag
from operator import attrgetter
from typing import Any

from tiptap_actors.rollback.objects.adapters.base import Adapter, Items, new_bare
from tiptap_actors.rollback.objects.introspection.classes import lost_member_message

_MOST_BITS = 1 << 14
"""The longest number that a snapshot may put in a value. Making a Fraction takes time in the square
of its length, so a longer one from a stranger could stall the game."""


class EnumAdapter(Adapter[Enum]):
    """For an enum member, whose item is its name. Flags can be combined, so theirs is a number.

    A snapshot also lists the members of each flag's class, so that a patch may renumber them.
    """

    style = "name"
    immutable = True
    has_attributes = False

    def items(self, live: Enum) -> Sequence[object]:
        return (live._value_ if isinstance(live, Flag) else live._name_,)

    def make(self, cls: type[Enum], items: Items) -> object:
        (name_or_number,) = items
        if issubclass(cls, Flag):
            return cls(int.__index__(name_or_number))  # which raises for anything but an int
        if name_or_number not in cls.__members__:
            raise LookupError(lost_member_message(cls.__qualname__, name_or_number))
        return cls.__members__[name_or_number]


class RecordAdapter(Adapter[object]):
    """For a value that its class makes from two or more of its attributes, as `Fraction(1, 3)`."""

    immutable = True
    has_attributes = False

    def __init__(self, *labels: str) -> None:
        """The labels name those attributes, in the order of the class's arguments."""
        self.labels = labels

    def items(self, live: object) -> Sequence[object]:
        return tuple(attrgetter(*self.labels)(live))

    def make(self, cls: type, items: Items) -> object:
        if any(type(item) is int and item.bit_length() > _MOST_BITS for item in items):
            raise ValueError(f"it has a number of more than {_MOST_BITS:,} bits")
        return cls(*items)


class TimeAdapter(RecordAdapter):
    """For a `time` or a `datetime`. Its last item is its `fold`, which must be given by keyword."""

    def make(self, cls: type, items: Items) -> object:
        return cls(*items[:-1], fold=items[-1])


class FixedZoneAdapter(Adapter[timezone]):
    """For a `datetime.timezone`, whose items are its offset, and its name if it was given one."""

    style = "list"
    immutable = True
    has_attributes = False

    def items(self, live: timezone) -> Sequence[object]:
        return list(live.__getinitargs__())  # type: ignore[attr-defined]

    def make(self, cls: type, items: Items) -> object:
        return cls(*items)


class TextValueAdapter(Adapter[object]):
    """For a value that its class makes from one piece of text, as `Decimal("0.1")`."""

    labels = ("value",)
    immutable = True
    has_attributes = False

    def __init__(self, to_text: Callable[[Any], object]) -> None:
        self.to_text = to_text

    def items(self, live: object) -> Sequence[object]:
        return (self.to_text(live),)

    def make(self, cls: type, items: Items) -> object:
        return cls(str.__str__(items[0]))  # which raises for anything but text


class PlainSubclassAdapter(Adapter[object]):
    """For a game's subclass of `int`, `float`, `str` or `bytes`, which may also have attributes."""

    labels = ("value",)
    immutable = True

    def __init__(self, to_plain: Callable[[Any], object]) -> None:
        """`to_plain` gives an instance's value as the built-in type, and raises for other types."""
        self.to_plain = to_plain

    def items(self, live: object) -> Sequence[object]:
        return (self.to_plain(live),)

    def make(self, cls: type, items: Items) -> object:
        return new_bare(cls, self.to_plain(items[0]))

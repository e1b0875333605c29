"""This is the interface that every adapter has, with a few helpers for writing one."""

import ctypes
import functools
import struct
from collections.abc import Callable, Iterable, Sequence
from types import BuiltinFunctionType
from typing import Any, Generic, Literal, TypeAlias, TypeVar

import msgspec

Style: TypeAlias = Literal["object", "list", "dict", "set", "array", "part", "name", "asset"]
Items: TypeAlias = list[Any]
"""What an adapter's `items` gave. Those from a snapshot may be anything, and any error will do."""

Handle = TypeVar("Handle")
Instance = TypeVar("Instance")


class Adapter(Generic[Handle]):
    """Reads and writes a type's *items*: whatever an instance holds besides its attributes.

    This base is for plain instances, which have none. The first items are those that `labels`
    names. A list, dict or set has its members after them.
    """

    style: Style = "object"
    """How a snapshot and `diff` lay the items out."""
    labels: tuple[str, ...] = ()
    immutable = False
    """Whether its items never change. It is then made whole, and counts by value."""
    has_identity = False
    """For an immutable type, whether a game may compare with `is`. A restore keeps those apart."""
    has_attributes = True
    has_slots = False
    """Whether the listed class's own slots are attributes, as its subclasses' always are."""
    is_weak = False
    """Whether its items die with whatever else holds them."""
    is_group = False
    """Whether it lists one game's members, even where a class or a global holds it."""
    groups_at = ""
    """For a sprite, the attribute with the list, set or dictionary of the groups that it is in."""
    caches: tuple[str, ...] = ()
    """Attributes that the engine may add, with values that follow from the others."""
    items_at = ""
    """An attribute that holds a dictionary whose keys are the items. It is quicker to read."""
    tidy: Callable[[Handle], None] | None = None
    """Runs after each step, to remove what could tell a rolled-back game from one that was not."""
    restored: Callable[[Handle], None] | None = None
    """Runs once a restore has filled this object and all the others."""
    rolled_back: Callable[[Handle], None] | None = None
    """Runs once a rollback has changed this object, and has loaded all the others."""

    def handle(self, live: Any) -> Handle:
        """What the other methods are given for this object. TypeError or ValueError refuses it."""
        itself: Handle = live
        return itself

    def items(self, handle: Handle, /) -> Sequence[object]:
        return ()

    def layout(self, cls: type) -> struct.Struct | None:
        """How the items lie at the start of an instance's memory, if they are numbers that do."""
        return None

    def fill(self, handle: Handle, items: Items, /) -> None:
        """Give a mutable object these items, in place."""

    def fits(self, handle: Handle, items: Items, /) -> bool:
        """Whether `fill` can make this object like the one that had these items."""
        return True

    def make(self, cls: type[Any], items: Items) -> object:
        """A new instance. A mutable one is filled later, and its items are not all made yet."""
        return _allocator(cls)(cls)  # type: ignore[arg-type]

    def aliases(self, cls: type) -> dict[str, str]:
        """For attributes that are stored under private names, those by which a game knows them."""
        return {}

    def keeps(self, attribute: str) -> bool:
        """False for an attribute that the adapter looks after itself, or that is only a cache."""
        return True


AnyAdapter: TypeAlias = Adapter[Any]


class Opaque:
    """An item that the walk does not enter, and that gives its own tokens."""

    def for_checksum(self) -> object:
        return None

    def for_snapshot(self) -> object:
        raise NotImplementedError

    def matches(self, saved: Any) -> bool:
        """Whether this one, which is of the live game, equals one of its class from before."""
        return True


_allocate = ctypes.PYFUNCTYPE(ctypes.py_object, ctypes.py_object, ctypes.c_ssize_t)(
    ("PyType_GenericAlloc", ctypes.pythonapi)
)


def blank(cls: type[Instance], *arguments: object) -> Instance:
    """An instance for which none of the game's own code has run."""
    made: Instance = _allocator(cls)(cls, *arguments)  # type: ignore[arg-type]
    return made


@functools.lru_cache(256)
def _allocator(cls: type) -> Callable[..., Any]:
    if issubclass(cls, msgspec.Struct):  # which has no __new__
        return lambda cls: _allocate(cls, 0)
    makers = (vars(base).get("__new__") for base in cls.__mro__)
    return next(new for new in makers if isinstance(new, BuiltinFunctionType))


def paired(items: Iterable[Instance]) -> Iterable[tuple[Instance, Instance]]:
    """Keys and values that alternate, as pairs."""
    each = iter(items)
    return zip(each, each, strict=True)

"""This module has the interface of an adapter, and a few helpers for writing one.

The library calls an adapter at these times:

    When a walk first meets an object   `handle`
    In every walk                       `tidy` if the walk follows a step, and then `items`
    In a rollback                       `fill`, and `rolled_back` once every object is loaded
    In a restore                        `fits` for an object that could be reused, `make` for one
                                        that must be new, `fill`, and at the end `restored`

An immutable object is never filled: `make` builds it whole.
"""

import ctypes
import functools
import struct
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from types import BuiltinFunctionType, ModuleType
from typing import Any, Generic, Literal, TypeAlias, TypeVar

import msgspec

Style: TypeAlias = Literal["object", "list", "dict", "set", "array", "part", "name", "asset"]
"""What follows a type's labelled items. The package `format` specifies each style."""
Items: TypeAlias = list[Any]
"""What an adapter's `items` gave. Those from a damaged snapshot may be anything. An adapter need
not check them, since a restore turns any exception into a SnapshotError."""

Handle = TypeVar("Handle")
Instance = TypeVar("Instance")


class Adapter(Generic[Handle]):
    """Reads and writes a type's *items*: whatever an instance holds besides its attributes.

    This base class serves plain instances, which have no items. Most methods take a *handle*, which
    is the object itself unless the adapter overrides `handle`.
    """

    style: Style = "object"
    """How a snapshot and `diff` lay the items out."""
    labels: tuple[str, ...] = ()
    """The names of the first items. A list, a dict or a set has its members after those."""
    immutable = False
    """Whether an instance's items never change. It is then made whole, and counts by value."""
    has_identity = False
    """For an immutable type, whether a game may compare instances with `is`. If so, two equal
    instances are still two objects after a restore."""
    has_attributes = True
    """Whether an instance's `__dict__` and slots are saved as well as its items."""
    has_slots = False
    """Whether the listed class's own slots are saved, as its subclasses' always are."""
    caches: tuple[str, ...] = ()
    """Attributes that the engine may add, with values that follow from the others. They are still
    saved and counted in checksums, but gaining one does not count as a change to a constant or to
    scenery. To leave an attribute out of the state, use `keeps`."""
    is_weak = False
    """Whether an instance refers to its items weakly."""
    is_group = False
    """Whether it is a sprite group. That is state even where a class or a global holds it."""
    groups_at = ""
    """For a sprite, the attribute with the list, set or dictionary of the groups that it is in."""
    items_at = ""
    """An attribute with a dictionary whose keys are the items. A walk reads that directly, which
    is quicker than calling `items`."""

    # An adapter that needs one of these three defines it as a method. They are None here so that
    # the library can tell, and do no work for the adapters that do not.
    tidy: Callable[[Handle], None] | None = None
    """Runs after each step, to remove what could tell a rolled-back game from one that was not."""
    rolled_back: Callable[[Handle], None] | None = None
    """Runs once a rollback has changed this object, and has loaded all the others."""
    restored: Callable[[Handle], None] | None = None
    """Runs once a restore has filled this object and all the others."""

    def handle(self, live: Any) -> Handle:
        """Return what the other methods are given for this object.

        Raise TypeError or ValueError to refuse the object. The message becomes the reason why it
        cannot be rolled back.
        """
        itself: Handle = live
        return itself

    def items(self, handle: Handle, /) -> Sequence[object]:
        """Return the items that the object has now."""
        return ()

    def fill(self, handle: Handle, items: Items, /) -> None:
        """Give a mutable object these items, in place."""

    def fits(self, handle: Handle, items: Items, /) -> bool:
        """Return whether `fill` can make this object like the one that had these items."""
        return True

    def make(self, cls: type[Any], items: Items) -> object:
        """Return a new instance, without running the game's own `__new__` or `__init__`.

        An immutable one must be complete. A mutable one is filled later, and may rely only on those
        of its items that are atoms, since the others may not have been made yet.
        """
        return _allocator_of(cls)(cls)  # type: ignore[arg-type]

    def layout(self, cls: type) -> struct.Struct | None:
        """Return how the items lie in an instance's memory, if they are C numbers at its start.

        Such a type is compared and loaded by its memory, which is quicker than `items` and `fill`.
        """
        return None

    def aliases(self, cls: type) -> dict[str, str]:
        """Return the public name of each attribute that is stored under a private one."""
        return {}

    def keeps(self, attribute: str) -> bool:
        """Return whether an attribute is part of the state, given its key, such as `_position`.

        Return False for one that the adapter looks after itself, or that is only for drawing or for
        speed. A load leaves that attribute alone, so `fill`, or `rolled_back` and `restored`, must
        bring it up to date. Changing an answer changes checksums, and so breaks old replays.
        """
        return True


AnyAdapter: TypeAlias = Adapter[Any]


class Opaque:
    """An item that a walk does not enter. It says itself how it is hashed, stored and compared."""

    def for_checksum(self) -> object:
        """Return the plain value that a checksum counts for it."""
        return None

    def for_snapshot(self) -> object:
        """Return the plain value that a snapshot stores for it."""
        raise NotImplementedError

    def matches(self, saved: Any) -> bool:
        """Return whether this item of the live game equals a captured one of the same class."""
        return True


@dataclass(frozen=True)
class Engine:
    """All that the library knows of one game engine.

    Types are given by package and name, such as "pygame.Rect", and cover their subclasses.
    """

    adapters: Mapping[str, AnyAdapter] = field(default_factory=dict)
    local: frozenset[str] = frozenset()
    """Types that are skipped. One that also has an adapter may still be a root, as a window may."""
    always_known: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """By module, the classes that a snapshot may hold before the game has had one."""
    prepare: Callable[[], None] = lambda: None
    """Runs whenever a state with objects is made, whether or not the game uses this engine."""
    named_assets: Callable[[], Mapping[str, object]] = dict
    """Gives the assets that the engine itself holds now, by name."""
    module_adapter: Callable[[ModuleType], AnyAdapter | None] = lambda module: None
    """For an engine that keeps its state in a module, gives the adapter if this is that module."""


_generic_alloc = ctypes.PYFUNCTYPE(ctypes.py_object, ctypes.py_object, ctypes.c_ssize_t)(
    ("PyType_GenericAlloc", ctypes.pythonapi)
)


def new_bare(cls: type[Instance], *arguments: object) -> Instance:
    """Return a new instance for which none of the game's own code has run.

    The arguments go to the `__new__` of the nearest base class that is written in C.
    """
    instance: Instance = _allocator_of(cls)(cls, *arguments)  # type: ignore[arg-type]
    return instance


@functools.lru_cache(256)
def _allocator_of(cls: type) -> Callable[..., Any]:
    """Return the nearest `__new__` among a class's bases that is written in C."""
    if issubclass(cls, msgspec.Struct):  # which has no __new__
        return lambda cls: _generic_alloc(cls, 0)
    own_news = (vars(base).get("__new__") for base in cls.__mro__)
    return next(new for new in own_news if isinstance(new, BuiltinFunctionType))


def as_pairs(items: Iterable[Instance]) -> Iterable[tuple[Instance, Instance]]:
    """Return a dictionary's items, in which keys and values alternate, as pairs."""
    iterator = iter(items)
    return zip(iterator, iterator, strict=True)

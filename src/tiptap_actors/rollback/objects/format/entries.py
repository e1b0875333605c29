"""A snapshot has an entry for each of a game's objects and values. These are its records.

The docstring of this package describes the bytes.
"""

from typing import Any, NamedTuple, TypeAlias

import msgspec
import numpy as np
from numpy.typing import NDArray

from tiptap_actors.rollback.objects.adapters.base import Style
from tiptap_actors.rollback.objects.adapters.fingerprints import Fingerprint

MAX_ENTRIES = 1 << 22
MAX_KEY_WEIGHT = 1000
"""How many values a key may have within it. Hashing goes through them all, and by recursion."""
TOO_MANY_ENTRIES = f"there are more than {MAX_ENTRIES:,} objects, which is the limit"

Token: TypeAlias = Any
"""An atom, a `Ref`, or MISSING for an attribute that is not set."""

ORIGIN = np.dtype([("by_key", "<u8"), ("by_position", "<u8"), ("kind", "<u4"), ("is_state", "u1")])
"""Where an original started, as `addresses` explains, and whether it has proved to be state."""
Origins: TypeAlias = NDArray[np.void]


class Ref(int):
    """The place of an entry in its graph."""

    __slots__ = ()


class Shape(msgspec.Struct, array_like=True, frozen=True, forbid_unknown_fields=True):
    """What the entries of one class with the same attributes have in common."""

    style: Style
    module: str
    name: str
    attributes: tuple[str, ...]
    labels: tuple[str, ...]


class Entry(NamedTuple):
    shape: Shape
    attributes: dict[str, Token]
    items: list[Token]

    @property
    def members(self) -> list[Token]:
        """The items that follow the labelled ones."""
        return self.items[len(self.shape.labels) :]

    @property
    def keys(self) -> list[Token]:
        return self.members[:: 2 if self.shape.style == "dict" else 1]

    def links(self) -> list[Ref]:
        return [each for each in (*self.attributes.values(), *self.items) if type(each) is Ref]

    def named(self) -> dict[str, Token]:
        """The attributes and the labelled items."""
        return self.attributes | dict(zip(self.shape.labels, self.items, strict=False))


class View(msgspec.Struct, array_like=True, frozen=True, forbid_unknown_fields=True):
    offset: int
    strides: tuple[int, ...]
    is_packed: bool
    """Whether its elements lie in memory as they do in a snapshot."""


class Memory(msgspec.Struct, array_like=True, forbid_unknown_fields=True):
    """An array that owns its memory, and the entries that view it. It need not be one of them."""

    name: str | None
    size: int
    row: int
    """With a name, the bytes from each row of that array to the next. Otherwise 0."""
    views: dict[int, View]


class AssetClues(msgspec.Struct, array_like=True, frozen=True, forbid_unknown_fields=True):
    """What finds an asset again if its name and its mark do not."""

    first_path: int = 0
    """The hash of its path when the state was made, or 0."""
    content: int = 0
    """The hash of its content, or 0. For scenery, of what that member holds."""
    picture: int | None = None
    """Its place among the snapshot's pictures."""
    kind: int = 0
    """For scenery, a hash of its class and its text. Else of its owner's values at the start."""


class StoredPicture(msgspec.Struct, array_like=True, frozen=True, forbid_unknown_fields=True):
    format: tuple[int, ...]
    size: int
    """Of the pixels, once they are decompressed."""
    compressed: bytes


class GivenAsset(msgspec.Struct, array_like=True, frozen=True, forbid_unknown_fields=True):
    """What a save knows of one thing in `assets=`, as it was when the state was made."""

    checksum: int
    """Of all that it holds, apart from its images and its functions."""
    lengths: dict[str, int] = {}
    """The length of each list or group in it that has scenery."""
    absent_sprites: dict[str, tuple[int, int]] = {}
    """By name, the content and the kind of each of its sprites that has left all its groups."""


class Index(msgspec.Struct, forbid_unknown_fields=True, omit_defaults=True):
    """All that a snapshot says besides its entries and marks. Numbers as keys are entries."""

    roots: dict[str, int]
    shapes: list[Shape]
    names: dict[int, str]
    memories: list[Memory] = []
    assets: dict[int, AssetClues] = {}
    pictures: list[StoredPicture] = []
    functions: dict[int, Fingerprint] = {}
    axes: dict[int, tuple[int, ...]] = {}
    """For an array that is not in C order, its axes from the slowest to the fastest."""
    dicts: dict[int, int] = {}
    """For an object whose `__dict__` is shared, that dictionary or the first object to have it."""
    assigned: dict[str, tuple[str, ...]] = {}
    """By class, the attributes that its `__init__` sets. A patch may have added to them."""
    scenery: dict[str, int] = {}
    """The length of each list or group of sprites in `assets=`, when the state was made."""
    other_names: dict[int, tuple[str, ...]] = {}
    """The further names of a constant. In another launch, its first may lead elsewhere."""
    leftovers: tuple[int, ...] = ()
    """The entries that have their names from a variable that points at one of many."""
    variables: dict[int, tuple[str, ...]] = {}
    """The variables, and the places in tables, that held an original when the state was made."""
    first_attributes: dict[str, tuple[str, ...]] = {}
    """By class, the attributes that its instances had when the state was made."""
    skipped: dict[str, tuple[str, ...]] = {}
    """By class, the attributes that its instances had and that were skipped."""
    flags: dict[int, dict[str, int]] = {}
    """By the number of an `enum.Flag`'s shape, the value that each member had."""
    given: dict[str, GivenAsset] = {}
    """By name, what tells whether a thing in `assets=` is still the same."""

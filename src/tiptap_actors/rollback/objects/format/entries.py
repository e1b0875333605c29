"""The records that make up a snapshot of objects: its entries, their shapes, and its index.

The docstring of this package specifies their bytes. The order of every Struct's fields is part of
the stored format, and so are the names of the fields of `Index`.
"""

from typing import Any, NamedTuple, TypeAlias

import msgspec
import numpy as np
from numpy.typing import NDArray

from tiptap_actors.rollback.objects.adapters.base import Style
from tiptap_actors.rollback.objects.introspection.fingerprints import Fingerprint

MAX_ENTRIES = 1 << 22
"""The most entries that a snapshot may have. The writer and the reader both enforce it.

It must stay below 2^24, because `reader._read_token` reads only three bytes of a link. The limit on
an array of objects in `restore.arrays` follows from it, and `docs/formats.md` states it.
"""
TOO_MANY_ENTRIES = f"there are more than {MAX_ENTRIES:,} objects, which is the limit"

MAX_KEY_WEIGHT = 1000
"""The most that a dictionary's key or a set's member may weigh.

A value's *weight* is the number of values in it, counting itself and every repeat. Python hashes a
key by visiting all of those recursively, so a small snapshot could otherwise hang or crash a game.
"""

Token: TypeAlias = Any
"""A plain value such as `7` or `(1, "a")`, a `Ref`, or MISSING for an attribute that is not set."""

ORIGIN = np.dtype([("by_key", "<u8"), ("by_position", "<u8"), ("kind", "<u4"), ("is_state", "u1")])
"""An original's two addresses and kind (see `identity.addresses`), and whether it is state."""

Origins: TypeAlias = NDArray[np.void]
"""An array of `ORIGIN`."""


class Ref(int):
    """A link: the number of another entry. Its type tells it from a token that is an integer."""

    __slots__ = ()


class Shape(msgspec.Struct, array_like=True, frozen=True, forbid_unknown_fields=True):
    """What the entries of one class with the same attribute names have in common."""

    style: Style
    module: str
    name: str
    """The name of the class."""
    attributes: tuple[str, ...]
    labels: tuple[str, ...]
    """The names of the first items, such as a rectangle's `x`."""


class Entry(NamedTuple):
    """One stored object or value. Its items are whatever it holds besides its attributes."""

    shape: Shape
    attributes: dict[str, Token]
    items: list[Token]

    @property
    def members(self) -> list[Token]:
        """The items that follow the labelled ones. In a dictionary, keys and values alternate."""
        return self.items[len(self.shape.labels) :]

    @property
    def keys(self) -> list[Token]:
        """The keys of a dictionary, or all the members of any other container."""
        return self.members[::2] if self.shape.style == "dict" else self.members

    def links(self) -> list[Ref]:
        """Return the attributes and the items that are links to other entries."""
        return [token for token in (*self.attributes.values(), *self.items) if type(token) is Ref]

    def named_tokens(self) -> dict[str, Token]:
        """Return the attributes and the labelled items, by name."""
        return self.attributes | dict(zip(self.shape.labels, self.items, strict=False))


class View(msgspec.Struct, array_like=True, frozen=True, forbid_unknown_fields=True):
    """Where an array's elements lie within a `Memory`, in bytes."""

    offset: int
    strides: tuple[int, ...]
    is_packed: bool
    """Whether its elements are laid out as in a snapshot: little-endian, with no padding."""


class Memory(msgspec.Struct, array_like=True, forbid_unknown_fields=True):
    """A block of memory that arrays share. The array that owns it need not have an entry."""

    name: str | None
    """The name of an array that uses this memory, such as a constant or another part."""
    size: int
    row: int
    """The bytes from each row of the named array to the next, or 0 if there is no name."""
    views: dict[int, View]
    """By entry number, the arrays that lie in this memory."""


class AssetClues(msgspec.Struct, array_like=True, frozen=True, forbid_unknown_fields=True):
    """What a restore uses to find an asset when its name and its mark are not enough."""

    first_path: int = 0
    """The hash of the asset's path when the State was made, or 0."""
    content: int = 0
    """The asset's content hash, or 0. For scenery, a hash of what that member holds."""
    picture: int | None = None
    """The position of its pixels in `Index.pictures`."""
    kind: int = 0
    """For scenery, a hash of its class and its text. Otherwise, a hash of the numbers and text
    that the instance which holds the asset started with, which shows whether it starts at random.
    That second use is not a kind in the sense of `identity.addresses`."""


class StoredPicture(msgspec.Struct, array_like=True, frozen=True, forbid_unknown_fields=True):
    """The pixels of an image or a mask. Only the image's adapter knows what `format` means."""

    format: tuple[int, ...]
    size: int
    """The number of bytes after decompression."""
    compressed: bytes


class GivenAsset(msgspec.Struct, array_like=True, frozen=True, forbid_unknown_fields=True):
    """What a save knows of one thing in `assets=`, as it was when the State was made."""

    checksum: int
    """The checksum of all that it holds, apart from its images and its functions."""
    lengths: dict[str, int] = {}
    """By name, the length of each list or group in it that holds scenery."""
    absent_sprites: dict[str, tuple[int, int]] = {}
    """By name, the content hash and the kind of each of its sprites that has left all groups."""


class Index(msgspec.Struct, forbid_unknown_fields=True, omit_defaults=True):
    """Everything in a snapshot besides its entries, marks and origins.

    An integer key is an entry's number, except in `flags`. "By class" means by the class's name.
    """

    roots: dict[str, int]
    """The entry of each root, by its name in the State."""
    shapes: list[Shape]
    names: dict[int, str]
    """The best name of each asset and constant."""
    memories: list[Memory] = []
    assets: dict[int, AssetClues] = {}
    pictures: list[StoredPicture] = []
    functions: dict[int, Fingerprint] = {}
    """For each closure, the fingerprint of its code."""
    axes: dict[int, tuple[int, ...]] = {}
    """For an array that is not in C order, its axes from the slowest to the fastest."""
    dicts: dict[int, int] = {}
    """For an object whose `__dict__` is shared, that dictionary or the first object to have it."""
    assigned: dict[str, tuple[str, ...]] = {}
    """By class, the attributes that it declares or sets in `__init__`. A patch may add to them."""
    scenery: dict[str, int] = {}
    """The length of each list or group of sprites in `assets=`, when the State was made."""
    other_names: dict[int, tuple[str, ...]] = {}
    """More names of an asset or a constant. In another launch, its best may lead elsewhere."""
    leftovers: tuple[int, ...] = ()
    """The entries that have their names only from leftover variables, such as a loop's."""
    variables: dict[int, tuple[str, ...]] = {}
    """The variables, and the places in tables, that held an original when the State was made."""
    first_attributes: dict[str, tuple[str, ...]] = {}
    """By class, the attributes that its instances had when the State was made."""
    skipped: dict[str, tuple[str, ...]] = {}
    """By class, the attributes that its instances had and that were skipped."""
    flags: dict[int, dict[str, int]] = {}
    """By the number of an `enum.Flag`'s shape, the value that each member had."""
    given: dict[str, GivenAsset] = {}
    """By name, what shows whether a thing in `assets=` is still the same."""

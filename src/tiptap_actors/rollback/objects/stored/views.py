"""Arrays that share memory, as `self.at = positions[row]` does, must share it after a restore.

A rollback needs none of this, since it brings back the very same arrays.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from tiptap_actors.rollback import stored_arrays
from tiptap_actors.rollback.objects.frames.nodes import Node
from tiptap_actors.rollback.objects.stored.names import NameTable

MAX_NEW_BYTES = 1 << 32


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


def array_of(node: Node) -> NDArray[Any] | None:
    is_array = isinstance(node.live, (np.ndarray, np.void)) and not node.info.is_asset
    return np.asarray(node.live) if is_array else None


def memories(objects: Sequence[Node], names: NameTable) -> list[Memory]:
    """Those that several arrays share, or one array with a constant, an asset or another part."""
    sharing: dict[int, dict[int, NDArray[Any]]] = defaultdict(dict)
    for at, node in enumerate(objects):
        if (array := array_of(node)) is not None and array.size:
            sharing[id(_owner_of(array))][at] = array
    homes, found = _homes(names) if sharing else {}, []
    for key, arrays in sharing.items():
        first = min(arrays)
        owner = _owner_of(arrays[first])
        is_of_another = key in homes and not names.name_of(objects[first].live, False)
        if (len(arrays) > 1 or is_of_another) and _is_dense(owner):
            views = {at: _view(array, owner) for at, array in arrays.items()}
            name = homes.get(key)
            found.append(Memory(name, owner.nbytes, _row(names.find(name or "")), views))
    return found


class Sharing:
    """Chooses the live array for each saved one, so that just those share memory that did.

    `partners` has the live array at each one's place. `is_patched` tells whether a migration
    would fit an entry to its partner.
    """

    def __init__(
        self,
        saved: list[Memory],
        partners: dict[int, NDArray[Any]],
        names: NameTable,
        is_patched: Callable[[int], bool],
    ) -> None:
        self.partners, self.names, self.is_patched = partners, names, is_patched
        self.memory_of = {at: memory for memory in saved for at in memory.views}
        self.dtypes = list(dict.fromkeys(each.dtype for each in partners.values()))
        self._claimed = set(_homes(names)) if partners else set()
        self._new_bytes = 0
        self._grown: dict[int, bool] = {}
        self._owners = {id(memory): self._claim_for(memory) for memory in saved}
        self.free = {
            at for at in self._largest_first(partners.keys() - self.memory_of) if self._claim(at)
        }
        """The entries that shared with none, and whose partners will not either."""

    def is_in_place(self, at: int) -> bool:
        """Whether an entry's partner views what it should."""
        owner, partner = self._owner_for(at), self.partners.get(at)
        return (
            partner is not None
            and _owner_of(partner) is owner
            and _view(partner, owner) == self.memory_of[at].views[at]
        )

    def new_view(self, at: int, items: list[Any]) -> NDArray[Any]:
        owner, view = self._owner_for(at), self.memory_of[at].views[at]
        if owner.dtype.hasobject or len(items) != 3 or type(items[0]) is not str:
            raise ValueError("it is a view of an array of objects; keep an index in its place")
        saved = stored_arrays.unpack(items)
        dtype = saved.dtype if view.is_packed else self._unpacked(saved.dtype, owner)
        reaches = [step * (n - 1) for step, n in zip(view.strides, saved.shape, strict=True)]
        start = view.offset + sum(min(reach, 0) for reach in reaches)
        end = view.offset + sum(max(reach, 0) for reach in reaches) + dtype.itemsize
        if not saved.size or start < 0 or end > owner.nbytes:
            raise ValueError("it lies outside the array that it views")
        memory = np.asarray(owner).ravel("K").view(np.uint8)
        return np.ndarray(saved.shape, dtype, memory, view.offset, view.strides)

    def _unpacked(self, packed: "np.dtype[Any]", owner: NDArray[Any]) -> "np.dtype[Any]":
        for dtype in (owner.dtype, *self.dtypes):
            if not dtype.hasobject and dtype != packed == stored_arrays.stored_as(dtype)[0]:
                return dtype
        raise ValueError("it is a view, and the game has no array with such padding or byte order")

    def _owner_for(self, at: int) -> NDArray[Any]:
        memory = self.memory_of[at]
        owner = self._owners[id(memory)]
        if owner is None:
            self._new_bytes += abs(memory.size)
            if self._new_bytes > MAX_NEW_BYTES:
                raise ValueError("it views more than 4 GiB that the game lacks")
            owner = self._owners[id(memory)] = np.zeros(memory.size, np.uint8)
        elif owner.nbytes != memory.size and not self._has_only_grown(memory, owner):
            raise ValueError("it is a view of an array whose layout has changed")
        return owner

    def _has_only_grown(self, memory: Memory, owner: NDArray[Any]) -> bool:
        """Whether it has gained rows at its end, so that each view still lies where it did."""
        if id(memory) not in self._grown:
            if memory.row:
                is_alike = _row(self.names.find(memory.name or "")) == memory.row
            else:
                patched = filter(self.is_patched, memory.views.keys() & self.partners)
                is_alike = all(
                    _view(self.partners[at], owner) == memory.views[at] for at in patched
                )
            self._grown[id(memory)] = is_alike and owner.nbytes > memory.size and _is_dense(owner)
        return self._grown[id(memory)]

    def _claim_for(self, memory: Memory) -> NDArray[Any] | None:
        if isinstance(home := self.names.find(memory.name or ""), np.ndarray):
            return _owner_of(home)
        for at in self._largest_first(memory.views.keys() & self.partners):
            owner = _owner_of(self.partners[at])
            is_alike = owner.nbytes == memory.size and _is_dense(owner)
            if (is_alike or self.is_patched(at)) and self._claim(at):
                return owner
        return None

    def _claim(self, at: int) -> bool:
        key = id(_owner_of(self.partners[at]))
        is_free = key not in self._claimed
        self._claimed.add(key)
        return is_free

    def _largest_first(self, entries: set[int]) -> list[int]:
        return sorted(entries, key=lambda at: (-self.partners[at].nbytes, at))


def _homes(names: NameTable) -> dict[int, str]:
    """For each owner of a named array's memory, one such name."""
    arrays = (each for each in names.things() if issubclass(type(each), np.ndarray))
    named = ((name, each) for each in arrays if (name := names.name_of(each, False)))
    return {id(_owner_of(each)): name for name, each in reversed(list(named))}


def _owner_of(array: NDArray[Any]) -> NDArray[Any]:
    base: Any = array
    while (base := getattr(base, "base", None)) is not None:
        array = base if isinstance(base, np.ndarray) else array
    return array


def _is_dense(owner: NDArray[Any]) -> bool:
    """Memory that NumPy was lent may have gaps, or run backwards."""
    return bool(np.may_share_memory(owner, np.asarray(owner).ravel("K")))


def _row(home: Any) -> int:
    return home.strides[0] if isinstance(home, np.ndarray) and home.ndim else 0


def _view(array: NDArray[Any], owner: NDArray[Any]) -> View:
    offset = array.__array_interface__["data"][0] - owner.__array_interface__["data"][0]
    is_packed = not array.dtype.hasobject and array.dtype == stored_arrays.stored_as(array.dtype)[0]
    return View(offset, array.strides, is_packed)

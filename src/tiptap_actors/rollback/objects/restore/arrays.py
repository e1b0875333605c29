"""This module gives each saved array its memory, so that just those share any that did.

Memory that belongs to a constant is viewed again but never written.
"""

import contextlib
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import as_strided

from tiptap_actors.errors import SnapshotError
from tiptap_actors.rollback.objects.adapters.arrays import ArrayAdapter
from tiptap_actors.rollback.objects.adapters.base import Items
from tiptap_actors.rollback.objects.capture.nodes import Node, TypeInfo
from tiptap_actors.rollback.objects.capture.walker import new_node
from tiptap_actors.rollback.objects.format.entries import MAX_ENTRIES, Memory, View
from tiptap_actors.rollback.objects.format.views import (
    array_of,
    is_dense,
    named_owners,
    owner_of,
    row_of,
    view_of,
)
from tiptap_actors.rollback.objects.restore.constants import changed_constant
from tiptap_actors.rollback.objects.restore.matches import Matches
from tiptap_actors.rollback.parts.arrays import ArrayPart
from tiptap_actors.rollback.parts.part import Migration
from tiptap_actors.rollback.parts.stored_arrays import Array, DType, leaves, pack, stored_as, unpack

MAX_NEW_BYTES = 1 << 32
_OBJECT = np.dtype(object)


class Placed(NamedTuple):
    node: Node
    items: Items | None
    """What to fill it with, or None if it views a constant."""


class Arrays:
    """A saved array's *partner* is the live one that it may be written into."""

    def __init__(self, matches: Matches, migration: Migration | None) -> None:
        self.game, self.saved, self.migration = matches.game, matches.saved, migration
        self.names, self._new_bytes = self.game.names, 0
        self.memory_of = {at: each for each in self.saved.index.memories for at in each.views}
        self._nodes = {at: node for at, node in matches.own.items() if array_of(node) is not None}
        self._reused = {at: a for at, a in matches.shared.items() if isinstance(a, np.ndarray)}
        self._parts = [
            each for each in self.game.surroundings.parts.values() if isinstance(each, np.ndarray)
        ]
        self._claimed = {
            *named_owners(self.names),
            *(id(owner_of(a)) for a in self._reused.values()),
        }
        named = {at for at, node in self._nodes.items() if self.names.name_of(node.live, False)}
        own = *self._parts, *(np.asarray(self._nodes[at].live) for at in named)
        self._constants = self._claimed - {id(owner_of(array)) for array in own}
        if migration:
            self._nodes = self._copies_at_same_paths() | self._nodes
        self._partners = {at: np.asarray(node.live) for at, node in self._nodes.items()}
        self._owners = {id(each): self._claim_for(each) for each in self.saved.index.memories}
        self._checked: set[int] = set()
        alone = self._largest_first(self._partners.keys() - self.memory_of)
        self._free = {at for at in alone if at in named or self._claim(at)}

    def place(self, at: int, info: TypeInfo) -> Placed:
        node, items = self._nodes.get(at), self.saved.entries[at].items
        fitted = self._fitted(at, node) if node else None
        if (memory := self.memory_of.get(at)) is None:
            if node and fitted and at in self._free:
                return Placed(node, fitted)
            made = info.adapter.make(info.cls, items)
            if (axes := self.saved.index.axes.get(at)) and isinstance(made, np.ndarray):
                made = made.transpose(axes).copy().transpose(np.argsort(axes))
            return Placed(new_node(made, info), items)
        owner = self._owner_for(memory)
        partner = self._partners.get(at)
        is_there = partner is not None and owner_of(partner) is owner
        if not (
            node and fitted and is_there and view_of(self._partners[at], owner) == memory.views[at]
        ):
            node, fitted = new_node(_of_class(self._view(at, owner), info), info), items
        return Placed(node, None if id(owner) in self._constants else fitted)

    def _copies_at_same_paths(self) -> dict[int, Node]:
        """A patch may have given an array more rows or fields, which only the game's can show."""
        copies, owners = {}, {id(owner_of(part)): owner_of(part) for part in self._parts}
        for at, node in self.game.at_same_path.items():
            array = array_of(node)
            if array is not None and array.size and not array.dtype.hasobject:
                owner = owner_of(array)
                if id(owner) not in self._constants and is_dense(owner) and not node.info.by_value:
                    if id(owner) not in owners:
                        owners[id(owner)] = _bytes_of(owner).copy()
                    view = view_of(array, owner)
                    memory = _bytes_of(owners[id(owner)])
                    copy = np.ndarray(array.shape, array.dtype, memory, view.offset, view.strides)
                    copies[at] = new_node(_of_class(copy, node.info), node.info)
        return copies

    def _fitted(self, at: int, node: Node) -> Items | None:
        """The entry's items as they fit its partner, if they do."""
        items, adapter = self.saved.entries[at].items, node.info.adapter
        if not adapter.fits(node.handle, items) and (grown := self._grown(at)) is not None:
            items = list(pack(grown))
        return items if adapter.fits(node.handle, items) else None

    def _grown(self, at: int) -> Array | None:
        """One as long as a roster, or a part that it views, grows with it. New fields stay."""
        entry, live = self.saved.entries[at], self._partners[at]
        if not self.migration or entry.shape.style != "array" or not live.flags.writeable:
            return None
        saved = unpack(entry.items)
        if live.dtype.hasobject or (saved.shape, saved.dtype.names) == (
            live.shape,
            live.dtype.names,
        ):
            return None
        lengths = {roster.capacity for roster in self.game.rosters.values()}
        lengths |= {len(p) for p in self._parts if p.ndim and np.may_share_memory(p, live)}
        if saved.shape == live.shape or (live.ndim and len(live) in lengths):
            with contextlib.suppress(SnapshotError):
                grown: Array = ArrayPart(live).parse(dict(leaves(saved)), self.migration)
                return grown
        return None

    def _claim_for(self, memory: Memory) -> Array | None:
        if isinstance(home := self.names.find(memory.name or ""), np.ndarray):
            if id(owner_of(home)) not in self._claimed:  # it is no longer one that snapshots name
                self._constants.add(id(owner_of(home)))
            return owner_of(home)
        for at in memory.views.keys() & self._reused:
            return owner_of(self._reused[at])
        for at in self._largest_first(memory.views.keys() & self._partners):
            owner = owner_of(self._partners[at])
            is_alike = owner.nbytes == memory.size and is_dense(owner)
            if (is_alike or self._grown(at) is not None) and self._claim(at):
                return owner
        return None

    def _claim(self, at: int) -> bool:
        key = id(owner_of(self._partners[at]))
        is_free = key not in self._claimed
        self._claimed.add(key)
        return is_free

    def _largest_first(self, entries: set[int]) -> list[int]:
        return sorted(entries, key=lambda at: (-self._partners[at].nbytes, at))

    def _owner_for(self, memory: Memory) -> Array:
        owner = self._owners[id(memory)]
        if owner is not None and id(memory) not in self._checked:
            if id(owner) in self._constants and not self._is_as_saved(memory, owner):
                if not self.migration:
                    raise ValueError(f"it is a view, and {changed_constant(memory.name or '')}")
                owner = None
            elif owner.nbytes != memory.size and not self._has_only_grown(memory, owner):
                raise ValueError("it is a view of an array whose layout has changed")
        owner = self._owners[id(memory)] = self._new_memory(memory) if owner is None else owner
        self._checked.add(id(memory))
        return owner

    def _is_as_saved(self, memory: Memory, constant: Array) -> bool:
        if self.game.surroundings.is_within_assets(self.names.find(memory.name or "")):
            return True
        return constant.nbytes == memory.size and (
            constant.dtype.hasobject
            or all(
                list(pack(self._view(at, constant))) == self.saved.entries[at].items
                for at in memory.views
            )
        )

    def _has_only_grown(self, memory: Memory, owner: Array) -> bool:
        """Whether it has gained rows at its end, so that each view still lies where it did."""
        if memory.row:
            is_alike = row_of(self.names.find(memory.name or "")) == memory.row
        else:
            grown = (
                at for at in memory.views.keys() & self._partners if self._grown(at) is not None
            )
            is_alike = all(view_of(self._partners[at], owner) == memory.views[at] for at in grown)
        return is_alike and owner.nbytes > memory.size and is_dense(owner)

    def _new_memory(self, memory: Memory) -> Array:
        holds_objects = self.saved.entries[min(memory.views)].shape.style == "list"
        self._new_bytes += abs(memory.size)
        if self._new_bytes > (MAX_ENTRIES * _OBJECT.itemsize if holds_objects else MAX_NEW_BYTES):
            raise ValueError("it views more memory that the game lacks than the limit allows")
        if holds_objects:
            return np.empty(memory.size // _OBJECT.itemsize, object)
        return np.zeros(memory.size, np.uint8)

    def _view(self, at: int, owner: Array) -> Array:
        entry, view = self.saved.entries[at], self.memory_of[at].views[at]
        if entry.shape.style != ("list" if owner.dtype == _OBJECT else "array"):
            raise ValueError("it views an array of another type")
        if owner.dtype == _OBJECT:
            shape = np.empty(len(entry.members), np.uint8).reshape(entry.items[0]).shape
            _check_within(owner, view, shape, _OBJECT)
            if any(step % _OBJECT.itemsize for step in (view.offset, *view.strides)):
                raise ValueError("it lies between the elements of the array that it views")
            first = owner.ravel("K")[view.offset // _OBJECT.itemsize :]
            return as_strided(first, shape, view.strides)
        saved = unpack(entry.items)
        dtype = saved.dtype if view.is_packed else self._unpacked(saved.dtype, owner)
        _check_within(owner, view, saved.shape, dtype)
        return np.ndarray(saved.shape, dtype, _bytes_of(owner), view.offset, view.strides)

    def _unpacked(self, packed: DType, owner: Array) -> DType:
        held = (array for node in self.game.frame.nodes if (array := array_of(node)) is not None)
        for array in (owner, *self._parts, *held):
            if not array.dtype.hasobject and array.dtype != packed == stored_as(array.dtype)[0]:
                return array.dtype
        raise ValueError("it is a view, and the game has no array with such padding or byte order")


def _bytes_of(owner: Array) -> Array:
    return np.asarray(owner).ravel("K").view(np.uint8)


def _of_class(array: Array, info: TypeInfo) -> object:
    adapter = info.adapter
    return (
        adapter.of_class(array, info.cls)
        if isinstance(adapter, ArrayAdapter)
        else array.view(info.cls)
    )


def _check_within(owner: Array, view: View, shape: tuple[int, ...], dtype: DType) -> None:
    reaches = [step * (length - 1) for step, length in zip(view.strides, shape, strict=True)]
    start = view.offset + sum(min(reach, 0) for reach in reaches)
    end = view.offset + sum(max(reach, 0) for reach in reaches) + dtype.itemsize
    if 0 in shape or start < 0 or end > owner.nbytes or not is_dense(owner):
        raise ValueError("it lies outside the array that it views")

"""Describe which NumPy arrays share memory, so that a restore can make them share it again.

After `self.position = positions[row]`, a write to either array shows in the other. The array whose
memory they use is their *owner*. A snapshot stores each array's elements separately, and a `Memory`
record that says where each lies within the owner.

A rollback needs none of this, since it brings back the very same arrays.
"""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

import numpy as np

from tiptap_actors.rollback.objects.capture.nodes import Node
from tiptap_actors.rollback.objects.format.entries import Memory, View
from tiptap_actors.rollback.objects.format.naming import NameLookup
from tiptap_actors.rollback.parts.stored_arrays import Array, stored_dtype_and_text


def array_of(node: Node) -> Array | None:
    """Return a node's array, or a view of its structured row. Return None for any other node."""
    is_array = isinstance(node.live, (np.ndarray, np.void)) and not node.info.is_asset
    return np.asarray(node.live) if is_array else None


def describe_layouts(
    arrays: Mapping[int, Array], entry_names: Mapping[int, str], names: NameLookup
) -> tuple[list[Memory], dict[int, tuple[int, ...]]]:
    """Return the `memories` and the `axes` of a snapshot's index, given its arrays by entry.

    There is a `Memory` for each owner that several entries share, or that an entry shares with a
    constant, an asset or another part. Any other array has its axes noted if it is not in C order,
    since that order changes the rounding of its sums.
    """
    by_owner: dict[int, dict[int, Array]] = defaultdict(dict)
    for number, array in arrays.items():
        if array.size:
            by_owner[id(owner_of(array))][number] = array
    owner_names = names_by_owner_id(names) if by_owner else {}

    memories: list[Memory] = []
    axes: dict[int, tuple[int, ...]] = {}
    for owner_id, sharers in by_owner.items():
        first_entry = min(sharers)
        owner = owner_of(sharers[first_entry])
        name = owner_names.get(owner_id)
        is_view_of_named_array = name is not None and first_entry not in entry_names
        if (len(sharers) > 1 or is_view_of_named_array) and is_dense(owner):
            views = {number: view_of(array, owner) for number, array in sharers.items()}
            named_array = names.find(name or "")
            memories.append(Memory(name, owner.nbytes, row_stride(named_array), views))
        else:
            for number, array in sharers.items():
                if not array.flags.c_contiguous:
                    axes[number] = _axes_slowest_first(array)
    return memories, axes


def names_by_owner_id(names: NameLookup) -> dict[int, str]:
    """Return, by the id of an owner, the name of the first named array that uses its memory."""
    return {id(owner_of(array)): name for name, array in reversed(names.arrays())}


def owner_of(array: Array) -> Array:
    """Return the last array in an array's chain of bases, which is itself if it is no view."""
    owner = array
    base: Any = getattr(array, "base", None)
    while base is not None:
        if isinstance(base, np.ndarray):
            owner = base
        base = getattr(base, "base", None)
    return owner


def is_dense(owner: Array) -> bool:
    """Return whether an owner's elements fill one block of memory, running forwards.

    That may be false if NumPy got the memory from another library. `ravel` then makes a copy.
    """
    return bool(np.may_share_memory(owner, np.asarray(owner).ravel("K")))


def row_stride(array: object) -> int:
    """Return the bytes from one row of an array to the next, or 0 if it is no array with rows."""
    return array.strides[0] if isinstance(array, np.ndarray) and array.ndim else 0


def view_of(array: Array, owner: Array) -> View:
    """Return the record of where an array lies within its owner's memory."""
    array_start, _ = array.__array_interface__["data"]
    owner_start, _ = owner.__array_interface__["data"]
    is_packed = not array.dtype.hasobject and array.dtype == stored_dtype_and_text(array.dtype)[0]
    return View(array_start - owner_start, array.strides, is_packed)


def _axes_slowest_first(array: Array) -> tuple[int, ...]:
    return tuple(sorted(range(array.ndim), key=lambda axis: -abs(array.strides[axis])))

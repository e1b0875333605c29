"""Arrays may share memory, as after `self.at = positions[row]`, so a snapshot tells which do.

A rollback needs none of this, since it brings back the very same arrays.
"""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

import numpy as np

from tiptap_actors.rollback.objects.capture.nodes import Node
from tiptap_actors.rollback.objects.format.entries import Memory, View
from tiptap_actors.rollback.objects.format.names import Names
from tiptap_actors.rollback.parts.stored_arrays import Array, stored_as


def array_of(node: Node) -> Array | None:
    is_array = isinstance(node.live, (np.ndarray, np.void)) and not node.info.is_asset
    return np.asarray(node.live) if is_array else None


def describe(
    arrays: Mapping[int, Array], named: Mapping[int, str], names: Names
) -> tuple[list[Memory], dict[int, tuple[int, ...]]]:
    """The memories that several arrays share, or one with a constant, an asset or another part.

    Also the axes of each other array that is not in C order, since that changes how it sums.
    """
    sharing: dict[int, dict[int, Array]] = defaultdict(dict)
    for at, array in arrays.items():
        if array.size:
            sharing[id(owner_of(array))][at] = array
    homes = named_owners(names) if sharing else {}
    memories, axes = list[Memory](), dict[int, tuple[int, ...]]()
    for key, group in sharing.items():
        owner = owner_of(group[first := min(group)])
        is_of_another = key in homes and first not in named
        if (len(group) > 1 or is_of_another) and is_dense(owner):
            views = {at: view_of(array, owner) for at, array in group.items()}
            name = homes.get(key)
            memories.append(Memory(name, owner.nbytes, row_of(names.find(name or "")), views))
        else:
            axes |= {at: _axes(each) for at, each in group.items() if not each.flags.c_contiguous}
    return memories, axes


def named_owners(names: Names) -> dict[int, str]:
    """For the owner of each named array's memory, by its id, one such name."""
    return {id(owner_of(array)): name for name, array in reversed(names.arrays())}


def owner_of(array: Array) -> Array:
    base: Any = array
    while (base := getattr(base, "base", None)) is not None:
        array = base if isinstance(base, np.ndarray) else array
    return array


def is_dense(owner: Array) -> bool:
    """Memory that NumPy was lent may have gaps, or run backwards."""
    return bool(np.may_share_memory(owner, np.asarray(owner).ravel("K")))


def row_of(array: object) -> int:
    return array.strides[0] if isinstance(array, np.ndarray) and array.ndim else 0


def view_of(array: Array, owner: Array) -> View:
    offset = array.__array_interface__["data"][0] - owner.__array_interface__["data"][0]
    is_packed = not array.dtype.hasobject and array.dtype == stored_as(array.dtype)[0]
    return View(offset, array.strides, is_packed)


def _axes(array: Array) -> tuple[int, ...]:
    return tuple(sorted(range(array.ndim), key=lambda axis: -abs(array.strides[axis])))

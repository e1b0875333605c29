"""Give each saved NumPy array its memory, so that arrays share memory exactly if they did before.

After `mob.position = game.positions[3]`, a write to either array shows in the other. That must
still be so after a restore, and two arrays that were separate must not end up on the same bytes.

- An *owner* is the array to which some memory belongs, such as `game.positions`.
- A saved `Memory` stands for one owner. It lists the entries that view that owner, each with its
  offset and strides. An entry that shares with nothing is in no `Memory`.
- An entry's *target* is the live array that it may be written into, such as its original.

Each `Memory` is given a live owner: the array that has its name, or the owner of one of its
targets, or else new memory. An entry is written into its target if that lies at the saved place in
this owner. Otherwise it gets a new view of the owner. An owner is *claimed* once it has been given
out, so that it cannot serve twice.

Memory that belongs to a constant is viewed again, but is never written.
"""

import itertools
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import as_strided

from tiptap_actors.errors import SnapshotError
from tiptap_actors.rollback.objects.adapters.arrays import ArrayAdapter
from tiptap_actors.rollback.objects.adapters.base import Items
from tiptap_actors.rollback.objects.capture.nodes import Node, TypeInfo
from tiptap_actors.rollback.objects.capture.walker import new_node
from tiptap_actors.rollback.objects.format.array_views import (
    array_of,
    is_dense,
    names_by_owner_id,
    owner_of,
    row_stride,
    view_of,
)
from tiptap_actors.rollback.objects.format.entries import MAX_ENTRIES, Entry, Memory, View
from tiptap_actors.rollback.objects.restore.constants import changed_constant_message
from tiptap_actors.rollback.objects.restore.matches import Matches
from tiptap_actors.rollback.parts.arrays import ArrayPart
from tiptap_actors.rollback.parts.part import Migration
from tiptap_actors.rollback.parts.stored_arrays import (
    Array,
    DType,
    innermost_fields,
    pack,
    stored_dtype_and_text,
    unpack,
)

_OBJECT_DTYPE = np.dtype(object)
# A few bytes of a snapshot can ask for any amount of new memory, so there are limits. An array of
# objects has a lower one, of as many elements as a snapshot may have entries.
_MAX_NEW_BYTES = 1 << 32
_MAX_NEW_OBJECT_BYTES = MAX_ENTRIES * _OBJECT_DTYPE.itemsize


class PlannedArray(NamedTuple):
    """The array that an entry becomes."""

    node: Node
    items: Items | None
    """What to write into it, or None if it views a constant."""


class ArrayPlanner:
    """Chooses the array for each saved one in a restore plan."""

    def __init__(self, matches: Matches, migration: Migration | None) -> None:
        """Share out the game's live memory among the saved arrays, before any of them is planned.

        The order of the claims decides who gets an owner that several entries want. Named and
        reused arrays come first, then each `Memory`, and then the entries that share with nothing.
        """
        game = matches.game
        self._game = game
        self._saved = matches.saved
        self._migration = migration
        memories = self._saved.index.memories
        self._memories = {number: memory for memory in memories for number in memory.views}
        """The `Memory` of each entry that has one."""
        self._new_bytes = 0
        """The total size of the owners that `_allocate` has made, which it holds to a limit."""
        self._new_object_bytes = 0
        """How much of that is arrays of objects, which have a lower limit."""

        self._part_arrays = [
            part for part in game.surroundings.parts.values() if isinstance(part, np.ndarray)
        ]
        """The arrays that are parts of the State in their own right."""
        self._reused_arrays = {
            number: live for number, live in matches.reused.items() if isinstance(live, np.ndarray)
        }
        self._target_nodes = {
            number: node for number, node in matches.in_place.items() if array_of(node) is not None
        }

        # The memory of an array that has a name, or that is reused, is claimed before any other.
        self._claimed_owner_ids = set(names_by_owner_id(game.names))
        self._claimed_owner_ids.update(id(owner_of(a)) for a in self._reused_arrays.values())

        # That memory is a constant's, unless it belongs to a part or to a target. A target can have
        # a name, as when a global holds an original that started exactly alike in both games.
        named_targets = {
            number: np.asarray(node.live)
            for number, node in self._target_nodes.items()
            if game.has_name(node.live)
        }
        writable_ids = {id(owner_of(a)) for a in (*self._part_arrays, *named_targets.values())}
        self._constant_owner_ids = self._claimed_owner_ids - writable_ids

        if migration:  # an entry gets a copy only if it has no target yet
            self._target_nodes = self._copy_arrays_at_same_paths() | self._target_nodes
        self._targets = {
            number: np.asarray(node.live) for number, node in self._target_nodes.items()
        }

        self._owners = {id(memory): self._claim_live_owner(memory) for memory in memories}
        """The owner for each `Memory`, by its id. It is None while it still needs new memory."""
        self._settled_memory_ids: set[int] = set()
        """The id of each `Memory` whose owner `_settle_owner` has already checked or made."""

        self._may_use_target: set[int] = set()
        """The entries in no `Memory` whose targets' memory is theirs to write."""
        for entry_number in self._largest_first(self._targets.keys() - self._memories):
            # A named target needs no claim here, since its memory was claimed for its name above.
            if entry_number in named_targets or self._claim_owner_of_target(entry_number):
                self._may_use_target.add(entry_number)

    def plan_array(self, entry_number: int, info: TypeInfo) -> PlannedArray:
        """Return the array for an entry and what to write into it, or raise ValueError."""
        in_target = self._plan_in_target(entry_number)
        memory = self._memories.get(entry_number)
        if memory is None:
            if in_target and entry_number in self._may_use_target:
                return in_target
            return self._plan_new_array(entry_number, info)

        owner = self._settle_owner(memory)
        if in_target and self._is_target_at_saved_place(entry_number, owner):
            node, items = in_target
        else:
            node = new_node(_as_class(self._make_view(entry_number, owner), info), info)
            items = self._saved.entries[entry_number].items
        is_constant = id(owner) in self._constant_owner_ids
        return PlannedArray(node, None if is_constant else items)

    def _plan_new_array(self, entry_number: int, info: TypeInfo) -> PlannedArray:
        """Return a new array with memory of its own, whose axes lie in the saved order."""
        items = self._saved.entries[entry_number].items
        array = info.adapter.make(info.cls, items)
        axes = self._saved.index.axes.get(entry_number)
        if axes and isinstance(array, np.ndarray):
            # The order of the axes in memory changes how floats are summed. The copy lays the
            # memory out in the saved order, and the second transpose gives back the array's shape.
            array = array.transpose(axes).copy().transpose(np.argsort(axes))
        return PlannedArray(new_node(array, info), items)

    # Targets.

    def _plan_in_target(self, entry_number: int) -> PlannedArray | None:
        """Return an entry's target and the items to write into it, or None if no target fits.

        A writable target fits if it has the saved shape and dtype. If it does not, a migration may
        convert the saved array to the target's shape and dtype, and that gives the items.

        This method does not ask whether the entry may use the target's memory. `plan_array` decides
        that.
        """
        node = self._target_nodes.get(entry_number)
        if node is None:
            return None
        items = self._saved.entries[entry_number].items
        if not node.info.adapter.fits(node.handle, items):
            migrated = self._migrate_array(entry_number)
            if migrated is None:
                return None
            items = list(pack(migrated))
            if not node.info.adapter.fits(node.handle, items):
                return None
        return PlannedArray(node, items)

    def _is_target_at_saved_place(self, entry_number: int, owner: Array) -> bool:
        """Return whether an entry's target views this owner with the saved offset and strides."""
        target = self._targets[entry_number]
        saved_view = self._memories[entry_number].views[entry_number]
        return owner_of(target) is owner and view_of(target, owner) == saved_view

    def _migrate_array(self, entry_number: int) -> Array | None:
        """Return a saved array in its target's shape and dtype, or None to keep its saved form.

        Only a migration does this, and only for two sorts of patch. An array may have gained
        fields, which then keep the target's values. And an array with a row for each actor, or for
        each row of a part that it views, must grow when that roster or part does. An array of any
        other length may have got its length from play.
        """
        entry = self._saved.entries[entry_number]
        target = self._targets[entry_number]
        if not self._migration or entry.shape.style != "array" or not target.flags.writeable:
            return None
        saved = unpack(entry.items)
        has_same_shape = saved.shape == target.shape
        if target.dtype.hasobject or (has_same_shape and saved.dtype.names == target.dtype.names):
            return None
        if not has_same_shape and not self._is_as_long_as_roster_or_part(target):
            return None

        try:
            migrated: Array = ArrayPart(target).parse(
                dict(innermost_fields(saved)), self._migration
            )
        except SnapshotError:
            return None
        return migrated

    def _is_as_long_as_roster_or_part(self, array: Array) -> bool:
        """Return whether an array has a row for each row of a roster, or of a part it views."""
        lengths = {roster.capacity for roster in self._game.rosters.values()}
        for part in self._part_arrays:
            if part.ndim and np.may_share_memory(part, array):
                lengths.add(len(part))
        return array.ndim > 0 and len(array) in lengths

    def _copy_arrays_at_same_paths(self) -> dict[int, Node]:
        """Return further targets for a migration: copies of the arrays at the entries' paths.

        A patch may have given an array more rows or fields, which only the game's own array can
        show. That array is not known to be the saved one, so it is copied and not written. Copies
        share memory as their sources do. A view of a part stays a view of that very part.
        """
        part_owners = map(owner_of, self._part_arrays)
        new_owners = {id(owner): owner for owner in part_owners}
        copies = {}
        for entry_number, node in self._game.nodes_at_same_path.items():
            array = array_of(node)
            if array is None or not array.size or array.dtype.hasobject or node.info.by_value:
                continue
            owner = owner_of(array)
            if id(owner) in self._constant_owner_ids or not is_dense(owner):
                continue

            if id(owner) not in new_owners:
                new_owners[id(owner)] = _as_bytes(owner).copy()
            buffer = _as_bytes(new_owners[id(owner)])
            view = view_of(array, owner)
            copy = np.ndarray(array.shape, array.dtype, buffer, view.offset, view.strides)
            copies[entry_number] = new_node(_as_class(copy, node.info), node.info)
        return copies

    def _largest_first(self, entry_numbers: set[int]) -> list[int]:
        """Sort entries by their targets' sizes, so that a whole array claims before a slice."""
        return sorted(entry_numbers, key=lambda number: (-self._targets[number].nbytes, number))

    # Owners.

    def _claim_live_owner(self, memory: Memory) -> Array | None:
        """Return the live owner to use for a saved `Memory`, or None if the game has none."""
        named = self._named_array(memory)
        if isinstance(named, np.ndarray):
            owner = owner_of(named)
            if id(owner) not in self._claimed_owner_ids:
                # The name still leads to it, though today's snapshots would not give it a name.
                self._constant_owner_ids.add(id(owner))
            return owner

        reused_views = memory.views.keys() & self._reused_arrays
        if reused_views:
            return owner_of(self._reused_arrays[reused_views.pop()])

        for entry_number in self._largest_first(memory.views.keys() & self._targets):
            owner = owner_of(self._targets[entry_number])
            has_same_layout = owner.nbytes == memory.size and is_dense(owner)
            is_suitable = has_same_layout or self._migrate_array(entry_number) is not None
            if is_suitable and self._claim_owner_of_target(entry_number):
                return owner
        return None

    def _claim_owner_of_target(self, entry_number: int) -> bool:
        """Claim the memory of an entry's target, and return whether it was still free."""
        owner_id = id(owner_of(self._targets[entry_number]))
        was_free = owner_id not in self._claimed_owner_ids
        self._claimed_owner_ids.add(owner_id)
        return was_free

    def _named_array(self, memory: Memory) -> object:
        """Return what the name of a `Memory` leads to in the running game, or None."""
        return self._game.names.find(memory.name or "")

    def _settle_owner(self, memory: Memory) -> Array:
        """Return the owner for a `Memory`. The first call checks the live one or makes a new one.

        This waits until an entry needs the owner, so that an error has that entry's path.
        """
        owner = self._owners[id(memory)]
        if owner is not None and id(memory) in self._settled_memory_ids:
            return owner
        if owner is None or not self._check_live_owner(memory, owner):
            owner = self._allocate(memory)
        self._owners[id(memory)] = owner
        self._settled_memory_ids.add(id(memory))
        return owner

    def _check_live_owner(self, memory: Memory, owner: Array) -> bool:
        """Return whether a live owner can hold the saved views, or raise ValueError to refuse.

        It returns False only in a migration, for a constant that has changed. The saved views then
        get new memory, and the constant is left alone.
        """
        if id(owner) in self._constant_owner_ids and not self._is_constant_as_saved(memory, owner):
            if self._migration:
                return False
            raise ValueError(f"it is a view, and {changed_constant_message(memory.name or '')}")
        if owner.nbytes != memory.size and not self._has_only_gained_rows(memory, owner):
            raise ValueError("it is a view of an array whose layout has changed")
        return True

    def _is_constant_as_saved(self, memory: Memory, constant: Array) -> bool:
        """Return whether each saved view of a constant would show what it showed when saved."""
        if self._game.surroundings.is_within_assets(self._named_array(memory)):
            return True  # what is in `assets=` is taken as it is today
        if constant.nbytes != memory.size:
            return False
        if constant.dtype.hasobject:
            return True  # its elements are not bytes that could be compared
        return all(
            list(pack(self._make_view(number, constant))) == self._saved.entries[number].items
            for number in memory.views
        )

    def _has_only_gained_rows(self, memory: Memory, owner: Array) -> bool:
        """Return whether an owner has grown at its end, so that each view lies where it did."""
        if memory.row:
            keeps_layout = row_stride(self._named_array(memory)) == memory.row
        else:  # the snapshot has the size of a row only for an array with a name
            keeps_layout = all(
                view_of(self._targets[number], owner) == memory.views[number]
                for number in memory.views.keys() & self._targets
                if self._migrate_array(number) is not None
            )
        return keeps_layout and owner.nbytes > memory.size and is_dense(owner)

    def _allocate(self, memory: Memory) -> Array:
        """Return a new owner for a `Memory`, or raise ValueError if that would pass the limit."""
        # An array of objects is stored in the style of a list.
        holds_objects = self._saved.entries[min(memory.views)].shape.style == "list"
        self._new_bytes += abs(memory.size)
        if holds_objects:
            self._new_object_bytes += abs(memory.size)
        if self._new_bytes > _MAX_NEW_BYTES or self._new_object_bytes > _MAX_NEW_OBJECT_BYTES:
            raise ValueError("it views more memory that the game lacks than the limit allows")
        if holds_objects:
            return np.empty(memory.size // _OBJECT_DTYPE.itemsize, object)
        return np.zeros(memory.size, np.uint8)

    # Views.

    def _make_view(self, entry_number: int, owner: Array) -> Array:
        """Return a new view of an owner, at an entry's saved offset and with its saved strides.

        Those numbers may be damaged, so this raises ValueError unless the view is safe.
        """
        entry = self._saved.entries[entry_number]
        view = self._memories[entry_number].views[entry_number]
        holds_objects = owner.dtype == _OBJECT_DTYPE
        if entry.shape.style != ("list" if holds_objects else "array"):
            raise ValueError("it views an array of another type")
        if holds_objects:
            return _make_view_of_objects(entry, view, owner)

        saved = unpack(entry.items)
        dtype = saved.dtype if view.is_packed else self._find_live_dtype(saved.dtype, owner)
        _check_view_is_within(owner, view, saved.shape, dtype)
        return np.ndarray(saved.shape, dtype, _as_bytes(owner), view.offset, view.strides)

    def _find_live_dtype(self, stored_dtype: DType, owner: Array) -> DType:
        """Return the dtype of a view whose elements were padded or big-endian in memory.

        A snapshot stores elements packed and little-endian, and does not say how they lay. So the
        dtype is taken from one of the game's arrays that would be stored in the same way.
        """
        held_arrays = map(array_of, self._game.capture.nodes)
        for array in itertools.chain([owner], self._part_arrays, held_arrays):
            if array is None or array.dtype.hasobject or array.dtype == stored_dtype:
                continue
            if stored_dtype_and_text(array.dtype)[0] == stored_dtype:
                return array.dtype
        raise ValueError("it is a view, and the game has no array with such padding or byte order")


def _make_view_of_objects(entry: Entry, view: View, owner: Array) -> Array:
    """Return a view of an array of objects, or raise ValueError if it would not be safe."""
    # The first item is the shape. Reshaping checks it against the number of elements.
    shape = np.empty(len(entry.members), np.uint8).reshape(entry.items[0]).shape
    _check_view_is_within(owner, view, shape, _OBJECT_DTYPE)
    if any(step % _OBJECT_DTYPE.itemsize for step in (view.offset, *view.strides)):
        raise ValueError("it lies between the elements of the array that it views")
    from_first_element = owner.ravel("K")[view.offset // _OBJECT_DTYPE.itemsize :]
    return as_strided(from_first_element, shape, view.strides)


def _check_view_is_within(owner: Array, view: View, shape: tuple[int, ...], dtype: DType) -> None:
    """Raise ValueError unless a view has elements, and all of them lie in its owner's memory."""
    # How far the last element of each axis lies from the first. A reversed axis goes backwards.
    spans = [stride * (length - 1) for stride, length in zip(view.strides, shape, strict=True)]
    start = view.offset + sum(min(span, 0) for span in spans)
    end = view.offset + sum(max(span, 0) for span in spans) + dtype.itemsize
    if 0 in shape or start < 0 or end > owner.nbytes or not is_dense(owner):
        raise ValueError("it lies outside the array that it views")


def _as_bytes(owner: Array) -> Array:
    """Return a flat view of an owner's memory, as bytes."""
    return np.asarray(owner).ravel("K").view(np.uint8)


def _as_class(array: Array, info: TypeInfo) -> object:
    """Return a plain array as an instance of an entry's class, on the same memory."""
    if isinstance(info.adapter, ArrayAdapter):
        return info.adapter.view_as(array, info.cls)
    return array.view(info.cls)

# cython: boundscheck=False, wraparound=False
"""The walker copies all that the roots reach into a capture.

The capture's list of nodes is also the walker's queue. The walker reads each node in turn, writes
the object's attributes and items to the capture's values, and queues each object among them that
this walk has not yet met. That is a breadth-first search, so no depth of nesting can overflow the
stack. Weak references wait until everything else is read, which shows what only they reach.

Every walk reads every object, since Python gives no notice of a change. It is quick because little
changes from one tick to the next, so the walker guesses and only has to check:

- It overwrites an old capture, where most values are already the right ones.
- A node remembers its key table, so the keys of a `__dict__` are only compared by identity.
- A node remembers its *children*, the nodes that it referred to, in order. The next object that it
  refers to is usually the next of those, which saves a look-up by id.

The compiled build reads values as borrowed references, which cost no reference counting. Such a
value must go through `_arrays.owned` before any Python code runs, since that code could free it.
"""

import sys
from types import ModuleType
from typing import Any

from tiptap_actors import _arrays
from tiptap_actors.rollback.objects.adapters.base import Opaque
from tiptap_actors.rollback.objects.capture import nodes
from tiptap_actors.rollback.objects.capture.nodes import MISSING
from tiptap_actors.rollback.step.commands import Inputs

_NO_ATTRIBUTES: dict[str, object] = {}
_SHARED_KEYS_ARE_SLOW = sys.version_info < (3, 13)
_WALKS_BETWEEN_PURGES = 32


class Walker:
    """Takes captures of the same roots again and again, and keeps its nodes between walks."""

    def __init__(self, roots: list[nodes.Node]) -> None:
        self.roots = roots
        self.has_refused = False
        """Whether the latest walk met an object that cannot be rolled back."""
        self._nodes_by_id = {id(root.live): root for root in roots}
        """The node of each object that a recent walk met, by the id of the object."""
        self._walk_number = 0

        # These are the lists of the capture that is being filled, and how much of each is written.
        # Whatever lies beyond that is left from the capture's previous use.
        self._values: list[Any] = []
        self._value_count = 0
        self._nodes: list[nodes.Node] = []
        self._node_count = 0
        self._waiting_weak: list[nodes.Node] = []
        """The weak references that wait until all that is held strongly has been read."""

        # These are about the node that is being read.
        self._child_count = 0
        """How many of its children have been met."""
        self._child_shift = 0
        """How much further on its remaining children lay in the last walk."""

    def walk(self, capture: nodes.Capture, tidy: bool) -> None:
        """Overwrite the capture with the game as it is now.

        With `tidy`, each object is passed to its adapter's `tidy` before it is read. A refused
        object raises nothing here, so the caller must check `has_refused`.
        """
        self._walk_number += 1
        self.has_refused = False
        self._values = capture.values
        self._value_count = 0
        self._nodes = capture.nodes
        self._node_count = 0

        for node in self.roots:
            self._enqueue(node)
        self._waiting_weak = []
        self._read_queue(0, tidy)

        capture.first_weak = self._node_count
        self._read_weak_references(tidy)

        del capture.values[self._value_count :]
        del capture.nodes[self._node_count :]

        # Dropped objects are not forgotten at once, since a rollback often brings them back.
        unreached = len(self._nodes_by_id) - self._node_count
        is_purge_due = self._walk_number % _WALKS_BETWEEN_PURGES == 0
        if unreached > self._node_count or (unreached and is_purge_due):
            self._forget_unreached()

    def close(self) -> None:
        """Unlink the nodes, so that their objects are freed without waiting for the collector."""
        self._walk_number += 1  # so that every node counts as unreached
        self._forget_unreached()

    def _read_queue(self, position: int, tidy: bool) -> None:
        """Read the queued nodes from this position on, including those that reading them adds."""
        while position < self._node_count:
            node = self._nodes[position]
            if node.info.is_asset and node.table is not None:
                # An asset has nothing to read, so its empty key table is all that is written.
                _put(self._values, self._reserve(1), _arrays.borrowed(node.table))
            else:
                self._read_node(node, tidy)
            if node.info.is_refused:
                self.has_refused = True
            position += 1

    def _read_weak_references(self, tidy: bool) -> None:
        """Read the waiting weak references and their targets, which may hold more of them."""
        while self._waiting_weak:
            first_unread = self._node_count
            for node in self._waiting_weak:
                self._append_node(node)
            self._waiting_weak = []
            self._read_queue(first_unread, tidy)

    def _read_node(self, node: nodes.Node, tidy: bool) -> None:
        """Write one object's key table, attributes and items to the capture."""
        info = node.info
        start = self._value_count
        self._child_count = 0
        self._child_shift = 0
        if tidy and info.is_tidied:
            info.tidy(node.handle)

        if not info.has_dict:
            attributes = _NO_ATTRIBUTES
        elif info.is_class:
            attributes = nodes.attributes_of(node.live)
        else:
            attributes = _arrays.instance_dict(node.live)

        # If the remembered key table does not fit, take back what was written and use another.
        while node.table is None or not self._read_attributes(node, node.table, attributes):
            self._value_count = start
            self._child_count = 0
            node.table = info.table_for(tuple(attributes))

        if info.has_items:
            self._read_items(node)

        if node.children is not None and len(node.children) > self._child_count:
            del node.children[self._child_count :]

    def _read_attributes(
        self, node: nodes.Node, table: nodes.KeyTable, attributes: dict[str, object]
    ) -> bool:
        """Write the key table, the object's slots, and the saved entries of its `__dict__`.

        Return False, with the work half done, if the dictionary's keys are not the table's.
        """
        keys = table.keys
        if len(attributes) != len(keys):
            return False

        values = self._values
        position = self._reserve(1 + table.count)
        _put(values, position, _arrays.borrowed(table))

        slots = node.info.slots
        for index in range(len(slots)):
            position += 1
            value = _arrays.in_slot(_arrays.in_tuple(slots, index), node.live, MISSING)
            self._write_value(node, values, position, value)

        entry = _arrays.before_entries(attributes)
        for index in range(len(keys)):
            entry = _arrays.next_entry(attributes, entry)
            is_same_key = entry.key is _arrays.in_tuple(keys, index)
            if not is_same_key and _arrays.owned(entry.key) != keys[index]:
                return False
            if table.keeps_all or table.kept[index]:
                position += 1
                self._write_value(node, values, position, entry.value)
        return True

    def _read_items(self, node: nodes.Node) -> None:
        """Write the count of an object's items, and the items.

        The commonest containers are read directly, which saves calling their adapters.
        """
        live = node.live
        if type(live) is dict:
            self._read_dictionary(node, live, True)
        elif node.info.items_at is not None:
            self._read_dictionary(node, getattr(live, node.info.items_at), False)
        elif type(live) is list or type(live) is tuple:
            # A list is copied, since a walk may run the game's code, which may change it.
            self._read_tuple(node, tuple(live))
        else:
            self._read_tuple(node, tuple(node.read_items()))

    def _read_dictionary(
        self, node: nodes.Node, entries: dict[Any, Any], with_values: bool
    ) -> None:
        """Write a dictionary's keys as the node's items, each followed by its value if asked."""
        values = self._values
        count = 2 * len(entries) if with_values else len(entries)
        position = self._reserve_items(count)
        end = position + count

        entry = _arrays.before_entries(entries)
        while position < end:
            entry = _arrays.next_entry(entries, entry)
            self._write_value(node, values, position, entry.key)
            position += 1
            if with_values:
                self._write_value(node, values, position, entry.value)
                position += 1

    def _read_tuple(self, node: nodes.Node, items: tuple[Any, ...]) -> None:
        """Write the members of a tuple as the node's items."""
        values = self._values
        first_item = self._reserve_items(len(items))
        for index in range(len(items)):
            self._write_value(node, values, first_item + index, _arrays.in_tuple(items, index))

    def _reserve_items(self, count: int) -> int:
        """Write a count of items, make room for them after it, and return where the first goes."""
        position = self._reserve(1 + count)
        count_as_object: object = count  # only a Python object can be borrowed
        _put(self._values, position, _arrays.borrowed(count_as_object))
        return position + 1

    def _reserve(self, count: int) -> int:
        """Make room for this many more values, and return the position of the first."""
        start = self._value_count
        self._value_count += count
        if self._value_count > len(self._values):
            self._grow(count + start // 8)  # with an eighth to spare, so that it seldom grows
        return start

    def _grow(self, count: int) -> None:
        self._values += [None] * count

    # The next three methods write one value. Each handles the commonest case that is left, and
    # passes the rest on, so that the first is small enough for C to inline in the loops above.

    def _write_value(
        self, parent: nodes.Node, values: list[Any], position: int, value: Any
    ) -> None:
        """Write one attribute or item of `parent` at this position of the capture's values."""
        if value is _arrays.in_list(values, position):
            # It is there from the capture's previous use. It needs no walking, since a capture
            # holds a node in place of any object that does.
            pass
        elif _arrays.is_simple(value):
            _arrays.store(values, position, value)
        else:
            self._write_object(parent, values, position, value)

    def _write_object(
        self, parent: nodes.Node, values: list[Any], position: int, value: Any
    ) -> None:
        """Write a value that is not a number, text or None. Try the parent's next child first."""
        is_next_child = False
        if parent.children is not None and self._child_count < len(parent.children):
            child = parent.children[self._child_count]
            is_next_child = _stands_for(child, value)

        if is_next_child:
            self._link(child, values, position)
        else:
            self._write_unexpected(parent, values, position, _arrays.owned(value))

    def _write_unexpected(
        self, parent: nodes.Node, values: list[Any], position: int, live: Any
    ) -> None:
        """Write a value that is not the child that the parent had here in the last walk."""
        may_be_atom = type(live) is tuple or type(live) is bytes or type(live) is Inputs
        is_atom = may_be_atom and nodes.is_atom(live)
        child = None if is_atom else self._replace_next_child(parent, live)

        if child is None:  # an atom or an `Opaque`, which a capture holds as it is
            _put(values, position, _arrays.borrowed(live))
        else:
            self._link(child, values, position)

    def _replace_next_child(self, parent: nodes.Node, live: Any) -> nodes.Node | None:
        """Make the object's node the parent's next child, and return it. An `Opaque` has none."""
        if parent.children is None:
            parent.children = []
        children = parent.children

        child = self._find_node(parent, children, live)
        if child is None:
            return None

        if self._child_count < len(children):
            _put(children, self._child_count, _arrays.borrowed(child))
        else:
            children.append(child)
        return child

    def _find_node(
        self, parent: nodes.Node, children: list[nodes.Node], live: Any
    ) -> nodes.Node | None:
        """Return the object's node, which is new if need be, or None if the object is `Opaque`."""
        # Once a member has been removed from a list, all the later children lie further on by the
        # same amount. The first of them sets `_child_shift` below, and the rest are found here.
        shifted = self._child_count + self._child_shift
        if shifted < len(children):
            child = children[shifted]
            if _stands_for(child, _arrays.borrowed(live)):
                return child

        known = self._nodes_by_id.get(id(live))
        if known is not None and _stands_for(known, _arrays.borrowed(live)):
            if known.child_position > self._child_count:
                self._child_shift = known.child_position - self._child_count
            return known

        info = parent.info.usual_infos.get(type(live))
        if info is None:
            if isinstance(live, Opaque):
                return None
            info = parent.info.catalog.info_of(live)
        child = new_node(live, info)
        self._nodes_by_id[id(live)] = child
        return child

    def _link(self, child: nodes.Node, values: list[Any], position: int) -> None:
        """Write a child's node as a value, and queue the node if this walk has not yet met it."""
        child.child_position = self._child_count
        self._child_count += 1
        if child.walk_number != self._walk_number:
            self._enqueue(child)
        _put(values, position, _arrays.borrowed(child))

    def _enqueue(self, node: nodes.Node) -> None:
        """Mark a node as met in this walk, and queue it to be read."""
        node.walk_number = self._walk_number
        if node.info.is_weak:
            self._waiting_weak.append(node)
        else:
            self._append_node(node)

    def _append_node(self, node: nodes.Node) -> None:
        """Make a node the capture's next one, over whatever its previous use left there."""
        if self._node_count == len(self._nodes):
            self._nodes.append(node)
        else:
            _put(self._nodes, self._node_count, _arrays.borrowed(node))
        self._node_count += 1

    def _forget_unreached(self) -> None:
        """Drop the nodes that the latest walk did not reach, which keep their objects alive."""
        unreached_ids = []
        for object_id, node in self._nodes_by_id.items():
            if node.walk_number != self._walk_number:
                unreached_ids.append(object_id)
                node.children = None  # or a cycle of nodes would wait for the collector
        for object_id in unreached_ids:
            del self._nodes_by_id[object_id]


def capture_of(roots: list[nodes.Node]) -> nodes.Capture:
    """Return a capture of these roots' objects, with new nodes that no other capture shares.

    It tidies nothing, and raises nothing for an object that is refused.
    """
    walker = Walker([new_node(root.live, root.info) for root in roots])
    capture = nodes.Capture()
    walker.walk(capture, False)
    walker.close()
    return capture


def new_node(live: Any, info: nodes.TypeInfo) -> nodes.Node:
    """Return a new node for an object.

    If the object cannot be rolled back, the node is a refused one, with the reason as its handle.
    """
    if info.is_refused:
        return nodes.Node(live, info, f"it is of type {info.name}")

    is_instance = info.has_dict and not isinstance(live, (type, ModuleType))
    if _SHARED_KEYS_ARE_SLOW and is_instance and not info.by_value:
        _unshare_keys(_arrays.instance_dict(live))

    if not info.has_handle:
        return nodes.Node(live, info, live)
    try:
        return nodes.Node(live, info, info.adapter.handle(live))
    except (TypeError, ValueError) as error:
        return nodes.Node(live, info.catalog.info_of_class(type(live), "refused"), str(error))


def _stands_for(node: nodes.Node, value: Any) -> bool:
    """Return whether a node is this object's, and still has its class, which a game may assign."""
    is_same = _arrays.borrowed(node.live) is value
    return is_same and node.info.cls is type(node.live)


def _put(target: list[Any], position: int, value: Any) -> None:
    """Store a value in a list, unless it is there already, which saves counting references."""
    if _arrays.in_list(target, position) is not value:
        _arrays.store(target, position, value)


def _unshare_keys(attributes: dict[str, object]) -> None:
    """Empty and refill an instance's `__dict__`, so that it has a table of keys of its own.

    CPython shares one table of keys among the instances of a class. Before Python 3.13, once an
    instance's dictionary has been asked for, the game takes up to three times as long to reach its
    attributes unless that sharing ends.
    """
    entries = dict.copy(attributes)
    try:
        dict.clear(attributes)
    finally:
        for key, value in entries.items():
            attributes[key] = value

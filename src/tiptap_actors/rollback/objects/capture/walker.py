# cython: boundscheck=False, wraparound=False
"""The walker copies what the roots reach into a frame, breadth first, so no depth can overflow.

Every save walks everything. It is quick because each node remembers its keys and its children,
which seldom change: most values cost one comparison and one store.
"""

import sys
from types import ModuleType
from typing import Any

from tiptap_actors import _arrays
from tiptap_actors.rollback.objects.adapters.base import Opaque
from tiptap_actors.rollback.objects.capture import nodes
from tiptap_actors.rollback.objects.capture.nodes import MISSING
from tiptap_actors.rollback.step.commands import Inputs


class Walker:
    def __init__(self, roots: list[nodes.Node]) -> None:
        self.roots = roots
        self.has_refused = False
        """Whether the latest walk met an object that cannot be rolled back. Its handle says why."""
        self._by_id = {id(root.live): root for root in roots}
        self._walk_number = 0
        self._values: list[Any] = []
        self._nodes: list[nodes.Node] = []
        self._weak: list[nodes.Node] = []  # these wait until all that is held strongly is read
        self._value_count = self._node_count = self._child_count = self._shift = 0

    def walk(self, frame: nodes.Frame, tidy: bool) -> None:
        """Overwrite the frame. With `tidy`, each object is first given its adapter's `tidy`."""
        self._walk_number += 1
        self._values, self._nodes, self.has_refused = frame.values, frame.nodes, False
        self._value_count = self._node_count = 0
        for node in self.roots:
            self._enqueue(node)
        self._weak = []
        self._read_from(0, tidy)
        frame.first_weak = self._node_count
        while self._weak:
            done, weak, self._weak = self._node_count, self._weak, []
            for node in weak:
                self._append(node)
            self._read_from(done, tidy)
        del frame.values[self._value_count :]
        del frame.nodes[self._node_count :]
        # Not at once, since a rollback often brings them back.
        unreached = len(self._by_id) - self._node_count
        if unreached > self._node_count or (unreached and self._walk_number % 32 == 0):
            self._forget_the_unreached()

    def close(self) -> None:
        """Unlink the nodes, so that their objects are freed without waiting for the collector."""
        self._walk_number += 1
        self._forget_the_unreached()

    def _read_from(self, done: int, tidy: bool) -> None:
        while done < self._node_count:
            node = self._nodes[done]
            if node.info.is_asset and node.table is not None:  # which has nothing to read
                _put(self._values, self._reserve(1), _arrays.borrowed(node.table))
            else:
                self._read(node, tidy)
            self.has_refused |= node.info.is_refused
            done += 1

    def _read(self, node: nodes.Node, tidy: bool) -> None:
        info, start = node.info, self._value_count
        self._child_count = self._shift = 0
        if tidy and info.is_tidied:
            info.tidy(node.handle)
        attributes = _NO_ATTRIBUTES
        if info.is_class and info.has_dict:
            attributes = nodes.attributes_of(node.live)
        elif info.has_dict:
            attributes = _arrays.instance_dict(node.live)
        while node.table is None or not self._read_attributes(node, node.table, attributes):
            self._value_count, self._child_count = start, 0
            node.table = info.table_for(tuple(attributes))
        if info.has_items:
            self._read_items(node)
        if node.children is not None and len(node.children) > self._child_count:
            del node.children[self._child_count :]

    def _read_attributes(
        self, node: nodes.Node, table: nodes.KeyTable, attributes: dict[str, object]
    ) -> bool:
        """Stops and says no at the first key that is not the table's."""
        keys, slots = table.keys, node.info.slots
        if len(attributes) != len(keys):
            return False
        values, at = self._values, self._reserve(1 + table.count)
        _put(values, at, _arrays.borrowed(table))
        for place in range(len(slots)):
            at += 1
            value = _arrays.in_slot(_arrays.in_tuple(slots, place), node.live, MISSING)
            self._take(node, values, at, value)
        entry = _arrays.before_entries(attributes)
        for place in range(len(keys)):
            entry = _arrays.next_entry(attributes, entry)
            is_same = entry.key is _arrays.in_tuple(keys, place)
            if not is_same and _arrays.owned(entry.key) != keys[place]:
                return False
            if table.keeps_all or table.kept[place]:
                at += 1
                self._take(node, values, at, entry.value)
        return True

    def _read_items(self, node: nodes.Node) -> None:
        values, live = self._values, node.live
        if type(live) is dict or node.info.items_at is not None:
            width = 2 if type(live) is dict else 1
            entries = live if width == 2 else getattr(live, node.info.items_at)
            count = width * len(entries)
            at, entry = self._reserve(1 + count), _arrays.before_entries(entries)
            place = at + 1
            while place <= at + count:
                entry = _arrays.next_entry(entries, entry)
                self._take(node, values, place, entry.key)
                if width == 2:
                    self._take(node, values, place + 1, entry.value)
                place += width
        else:
            # A list is copied, since a walk may run the game's code, which may change it.
            items = tuple(live if type(live) is list or type(live) is tuple else node.read_items())
            count = len(items)
            at = self._reserve(1 + count)
            for place in range(count):
                self._take(node, values, at + 1 + place, _arrays.in_tuple(items, place))
        counted: object = count
        _put(values, at, _arrays.borrowed(counted))

    def _reserve(self, count: int) -> int:
        """Room for so many more values, and where it starts."""
        start = self._value_count
        self._value_count += count
        if self._value_count > len(self._values):
            self._grow(count + start // 8)
        return start

    def _grow(self, count: int) -> None:
        self._values += [None] * count

    def _take(self, parent: nodes.Node, values: list[Any], at: int, value: Any) -> None:
        if value is _arrays.in_list(values, at):  # which is never an object that must be walked
            pass
        elif _arrays.is_simple(value):
            _arrays.store(values, at, value)
        else:
            self._take_object(parent, values, at, value)

    def _take_object(self, parent: nodes.Node, values: list[Any], at: int, value: Any) -> None:
        if parent.children is not None and self._child_count < len(parent.children):
            child = parent.children[self._child_count]
            is_same = _stands_for(child, value)
        else:
            is_same = False
        if is_same:
            self._link(child, values, at)
        else:
            self._take_other(parent, values, at, _arrays.owned(value))

    def _take_other(self, parent: nodes.Node, values: list[Any], at: int, live: Any) -> None:
        saved = self._saved_as(parent, live)
        if type(saved) is nodes.Node:
            self._link(saved, values, at)
        else:
            _put(values, at, _arrays.borrowed(saved))

    def _saved_as(self, parent: nodes.Node, live: Any) -> Any:
        """For what its parent did not have at this place in the last walk."""
        may_be_atom = type(live) is tuple or type(live) is bytes or type(live) is Inputs
        if may_be_atom and nodes.is_atom(live):
            return live
        if parent.children is None:
            parent.children = []
        children, at = parent.children, self._child_count
        child = children[at + self._shift] if at + self._shift < len(children) else None
        if child is None or not _stands_for(child, _arrays.borrowed(live)):
            child = self._by_id.get(id(live))
            if child is None or not _stands_for(child, _arrays.borrowed(live)):
                info = parent.info.usual_infos.get(type(live))
                if info is None:
                    if isinstance(live, Opaque):
                        return live
                    info = parent.info.catalog.info_of(live)
                child = self._by_id[id(live)] = new_node(live, info)
            elif child.place > at:  # after a removal, all the rest lie further on
                self._shift = child.place - at
        if at < len(children):
            _put(children, at, _arrays.borrowed(child))
        else:
            children.append(child)
        return child

    def _link(self, child: nodes.Node, values: list[Any], at: int) -> None:
        child.place = self._child_count
        self._child_count += 1
        if child.walk_number != self._walk_number:
            self._enqueue(child)
        _put(values, at, _arrays.borrowed(child))

    def _enqueue(self, node: nodes.Node) -> None:
        node.walk_number = self._walk_number
        if node.info.is_weak:
            self._weak.append(node)
        else:
            self._append(node)

    def _append(self, node: nodes.Node) -> None:
        if self._node_count == len(self._nodes):
            self._nodes.append(node)
        else:
            _put(self._nodes, self._node_count, _arrays.borrowed(node))
        self._node_count += 1

    def _forget_the_unreached(self) -> None:
        unreached = []
        for key, node in self._by_id.items():
            if node.walk_number != self._walk_number:
                unreached.append(key)
                node.children = None  # or a cycle of them would wait for the collector
        for key in unreached:
            del self._by_id[key]


_NO_ATTRIBUTES: dict[str, object] = {}
_SHARED_KEYS_ARE_SLOW = sys.version_info < (3, 13)


def frame_of(roots: list[nodes.Node]) -> nodes.Frame:
    """One walk, by a walker of its own."""
    walker, frame = Walker([new_node(root.live, root.info) for root in roots]), nodes.Frame()
    walker.walk(frame, False)
    walker.close()
    return frame


def _stands_for(node: nodes.Node, value: Any) -> bool:
    is_same = _arrays.borrowed(node.live) is value
    return is_same and node.info.cls is type(node.live)  # __class__ can be assigned


def _put(values: list[Any], at: int, value: Any) -> None:
    if _arrays.in_list(values, at) is not value:
        _arrays.store(values, at, value)


def new_node(live: Any, info: nodes.TypeInfo) -> nodes.Node:
    if info.is_refused:
        return nodes.Node(live, info, f"it is of type {info.name}")
    is_instance = info.has_dict and not isinstance(live, (type, ModuleType))
    if _SHARED_KEYS_ARE_SLOW and is_instance and not info.by_value:
        _give_own_keys(_arrays.instance_dict(live))
    try:
        return nodes.Node(live, info, info.adapter.handle(live) if info.has_handle else live)
    except (TypeError, ValueError) as error:
        return nodes.Node(live, info.catalog.variant(type(live), "refused"), str(error))


def _give_own_keys(attributes: dict[str, object]) -> None:
    """Once its dictionary has been asked for, an instance's attributes take the game up to three
    times as long to reach, unless that stops sharing its keys with the others of the class.
    """
    entries = dict.copy(attributes)
    try:
        dict.clear(attributes)
    finally:
        for key, value in entries.items():
            attributes[key] = value

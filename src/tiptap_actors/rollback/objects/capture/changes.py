# cython: boundscheck=False, wraparound=False
"""This module tells which live objects no longer match a capture.

A timeline asks on every advance, to notice a game that was changed outside its step. So each
comparison first tries identity: in an unchanged object, every attribute and item is the very object
that was captured. Only when that fails does it compare by value, since a number may have been
replaced by an equal one, and an adapter may make its items anew each time.

It never follows a reference. Every object that the capture reached has its own node, and is
compared in its own turn.
"""

from typing import Any

from tiptap_actors import _arrays
from tiptap_actors.rollback.objects.adapters.base import Opaque
from tiptap_actors.rollback.objects.capture import nodes
from tiptap_actors.rollback.objects.capture.nodes import MISSING, attributes_now


def is_unchanged(capture: nodes.Capture) -> bool:
    """Return whether the capture's objects all hold what they did.

    It may say no for a game whose checksum is the same, as when a list was replaced by its copy.
    """
    return not changed_nodes(capture)


def changed_nodes(capture: nodes.Capture) -> list[nodes.Node]:
    """Return the nodes of the objects whose own attributes or items differ from the capture's."""
    values = capture.values
    position = 0
    changed = []
    for node in capture.nodes:
        if node.info.is_asset:
            position += 1  # it has only a key table
            continue

        table: nodes.KeyTable = values[position]
        is_same = _has_attributes(node, table, values, position + 1)
        position += 1 + table.count

        if node.info.has_items:
            start = position + 1
            end = start + _arrays.count_in(values, position)
            position = end
            needs_check = is_same and not node.info.immutable
            if needs_check and not has_identical_items(node, values, start, end):
                is_same = _has_equal_items(node, values[start:end])

        if not is_same:
            changed.append(node)
    return changed


# Attributes


def _has_attributes(node: nodes.Node, table: nodes.KeyTable, values: list[Any], start: int) -> bool:
    """Return whether an object still has its class, and the attributes at `values[start:]`."""
    info = node.info
    live = node.live
    if info.cls is not type(live):
        return False

    position = start
    for index in range(len(info.slots)):
        slot = _arrays.in_tuple(info.slots, index)
        if not _matches_at(_arrays.in_slot(slot, live, MISSING), values, position):
            return False
        position += 1
    if not info.has_dict:
        return True

    attributes = nodes.attributes_of(live) if info.is_class else _arrays.instance_dict(live)
    keys = table.keys
    entry = _arrays.before_entries(attributes)
    for index in range(len(keys)):
        entry = _arrays.next_entry(attributes, entry)
        if entry.key is not _arrays.in_tuple(keys, index):
            return _has_kept_attributes(node, table, values[start : start + table.count])
        if table.keeps_all or table.kept[index]:
            if not _matches_at(entry.value, values, position):
                return False
            position += 1

    if len(attributes) == len(keys):
        return True
    return _has_kept_attributes(node, table, values[start : start + table.count])


def _has_kept_attributes(node: nodes.Node, table: nodes.KeyTable, captured: list[Any]) -> bool:
    """Compare the attributes of an object whose keys are not the key table's, the slow way.

    The object is unchanged if all that it has gained or lost is attributes that are skipped.
    """
    now = attributes_now(node.info, node.live)
    captured_pairs = zip(table.saved_keys, captured, strict=True)
    then = {key: value for key, value in captured_pairs if value is not MISSING}
    return list(now) == list(then) and all(map(matches_captured, now.values(), then.values()))


# Items


def has_identical_items(node: nodes.Node, values: list[Any], start: int, end: int) -> bool:
    """Return whether an object's items are the very objects that `values[start:end]` stand for.

    It is a quick test for the commonest types: those with a layout or `items_at`, and plain lists
    and dictionaries. For any other type it says no, so a no does not prove a change.
    """
    live = node.live
    if node.info.memory_size:
        numbers: tuple[Any, ...] = node.read_items()
        for index in range(end - start):
            if _arrays.in_tuple(numbers, index) is not _arrays.in_list(values, start + index):
                return False
        return True

    if node.info.items_at is not None:
        entries = getattr(live, node.info.items_at)
        return len(entries) == end - start and _has_entries(entries, values, start, end, False)

    return is_plain_container_of(live, values, start, end)


def is_plain_container_of(live: Any, values: list[Any], start: int, end: int) -> bool:
    """Return whether `live` is a list or a dict, and no subclass, of just `values[start:end]`."""
    if type(live) is dict:
        return 2 * len(live) == end - start and _has_entries(live, values, start, end, True)
    return type(live) is list and len(live) == end - start and _has_members(live, values, start)


def _has_members(members: list[Any], values: list[Any], start: int) -> bool:
    """Return whether `values[start:]` begins with these very members, which must fit in it."""
    for index in range(len(members)):
        if not _is_identical_at(_arrays.in_list(members, index), values, start + index):
            return False
    return True


def _has_entries(
    entries: dict[Any, Any], values: list[Any], start: int, end: int, with_values: bool
) -> bool:
    """Return whether `values[start:end]` are a dictionary's keys, each with its value if asked."""
    position = start
    entry = _arrays.before_entries(entries)
    while position < end:
        entry = _arrays.next_entry(entries, entry)
        if not _is_identical_at(entry.key, values, position):
            return False
        position += 1
        if with_values:
            if not _is_identical_at(entry.value, values, position):
                return False
            position += 1
    return True


def _has_equal_items(node: nodes.Node, captured: list[Any]) -> bool:
    """Read an object's items through its adapter, and return whether they match those captured."""
    items = node.read_items()
    if len(items) != len(captured):
        return False
    for index in range(len(captured)):  # noqa: SIM110  # compiled, a loop is quicker than `all`
        if not matches_captured(items[index], captured[index]):
            return False
    return True


# Single values


def _is_identical_at(live: Any, values: list[Any], position: int) -> bool:
    """Return whether `values[position]` is this very object, or is its node."""
    if live is _arrays.in_list(values, position):
        return True
    captured = values[position]
    if type(captured) is not nodes.Node:
        return False
    node: nodes.Node = captured
    return _arrays.borrowed(node.live) is live


def _matches_at(live: Any, values: list[Any], position: int) -> bool:
    """Return whether a live value matches `values[position]`. The cheapest tests come first."""
    if live is _arrays.in_list(values, position) or _is_identical_at(live, values, position):
        return True
    return matches_captured(_arrays.owned(live), values[position])


def matches_captured(live: Any, captured: Any) -> bool:
    """Return whether a live value matches a captured one.

    Atoms, and tuples of atoms, match by value. An `Opaque` decides for itself. Any other object
    matches only if it is the very object that was captured.
    """
    saved = nodes.live_of(captured)
    if live is saved:
        return True
    if type(live) is not type(saved):
        return False

    if type(live) is tuple:  # which an adapter may make anew
        return len(live) == len(saved) and all(map(_is_same_atom, live, saved))
    if isinstance(live, Opaque):
        return bool(live.matches(saved))
    return _is_same_atom(live, saved)


def _is_same_atom(live: Any, saved: Any) -> bool:
    """Return whether two values are one object, or are equal atoms of one type but not tuples."""
    if live is saved:
        return True
    if type(live) is not type(saved) or type(live) is tuple or not nodes.is_atom(live):
        return False
    if live != saved:
        return False
    return bool(live) or repr(live) == repr(saved)  # 0.0 equals -0.0, but a checksum differs

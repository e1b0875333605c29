# cython: boundscheck=False, wraparound=False
"""This module tells quickly that a game still matches a frame. A timeline asks on every advance."""

from typing import Any

from tiptap_actors import _arrays
from tiptap_actors.rollback.objects.adapters.base import Opaque
from tiptap_actors.rollback.objects.capture import nodes
from tiptap_actors.rollback.objects.capture.loader import attributes_now
from tiptap_actors.rollback.objects.capture.nodes import MISSING


def is_unchanged(frame: nodes.Frame) -> bool:
    """Whether the frame's objects hold what they did. It may give a false negative."""
    return not changed_nodes(frame)


def changed_nodes(frame: nodes.Frame) -> list[nodes.Node]:
    values, at, changed = frame.values, 0, []
    for node in frame.nodes:
        if node.info.is_asset:
            at += 1
            continue
        table: nodes.KeyTable = values[at]
        is_same = _has_attributes(node, table, values, at)
        at += 1 + table.count
        if node.info.has_items:
            start, at = at + 1, at + 1 + _arrays.count_in(values, at)
            if is_same and not node.info.immutable and not nodes.has_items(node, values, start, at):
                is_same = _has_equal_items(node, values[start:at])
        if not is_same:
            changed.append(node)
    return changed


def _has_equal_items(node: nodes.Node, saved: list[Any]) -> bool:
    items = node.read_items()
    if len(items) != len(saved):
        return False
    for place in range(len(saved)):  # noqa: SIM110
        if not is_as_saved(items[place], saved[place]):
            return False
    return True


def _has_attributes(node: nodes.Node, table: nodes.KeyTable, values: list[Any], at: int) -> bool:
    info, live, start = node.info, node.live, at + 1
    if info.cls is not type(live):
        return False
    for place in range(len(info.slots)):
        at += 1
        slot = _arrays.in_tuple(info.slots, place)
        if not _holds(_arrays.in_slot(slot, live, MISSING), values, at):
            return False
    if not info.has_dict:
        return True
    attributes = nodes.attributes_of(live) if info.is_class else _arrays.instance_dict(live)
    keys, entry = table.keys, _arrays.before_entries(attributes)
    for place in range(len(keys)):
        entry = _arrays.next_entry(attributes, entry)
        if entry.key is not _arrays.in_tuple(keys, place):
            return _has_kept_attributes(node, table, values[start : start + table.count])
        if table.keeps_all or table.kept[place]:
            at += 1
            if not _holds(entry.value, values, at):
                return False
    is_whole = len(attributes) == len(keys)
    return is_whole or _has_kept_attributes(node, table, values[start : start + table.count])


def _has_kept_attributes(node: nodes.Node, table: nodes.KeyTable, saved: list[Any]) -> bool:
    """The slow way, for an object that may have gained or lost only attributes that are skipped."""
    now = attributes_now(node.info, node.live)
    then = {key: each for key, each in zip(table.stored, saved, strict=True) if each is not MISSING}
    return list(now) == list(then) and all(map(is_as_saved, now.values(), then.values()))


def _holds(value: Any, values: list[Any], at: int) -> bool:
    if value is _arrays.in_list(values, at) or nodes.is_saved_as(value, values, at):
        return True
    return is_as_saved(_arrays.owned(value), values[at])


def is_as_saved(live: Any, value: Any) -> bool:
    saved = nodes.live_of(value)
    if live is saved:
        return True
    if type(live) is not type(saved):
        return False
    if type(live) is tuple:  # which an adapter may make anew
        return len(live) == len(saved) and all(map(_is_same_atom, live, saved))
    return bool(live.matches(saved) if isinstance(live, Opaque) else _is_same_atom(live, saved))


def _is_same_atom(live: Any, saved: Any) -> bool:
    if live is saved:
        return True
    if type(live) is not type(saved) or type(live) is tuple or not nodes.is_atom(live):
        return False
    return bool(live == saved and (live or repr(live) == repr(saved)))  # -0.0 is not 0.0

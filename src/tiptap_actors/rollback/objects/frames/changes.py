"""This module tells quickly that a game still matches a frame. A timeline asks on every advance."""

from typing import Any

from tiptap_actors import _arrays
from tiptap_actors.rollback.objects.adapters.base import Opaque
from tiptap_actors.rollback.objects.frames import nodes
from tiptap_actors.rollback.objects.frames.nodes import MISSING


def is_unchanged(frame: nodes.Frame) -> bool:
    """Whether the frame's objects hold what they did. It may give a false negative."""
    values, at = frame.values, 0
    for node in frame.nodes:
        table: nodes.KeyTable = values[at]
        if not _has_attributes(node, table, values, at):
            return False
        at += 1 + table.count
        if node.info.has_items:
            start = at + 1
            at = start + values[at]
            if node.info.immutable or nodes.has_items(node.live, values, start, at):
                continue
            items = node.info.read(node.ready_handle())
            if len(items) != at - start:
                return False
            for place in range(at - start):
                if not _is_as_saved(items[place], values[start + place]):
                    return False
    return True


def _has_attributes(node: nodes.Node, table: nodes.KeyTable, values: list[Any], at: int) -> bool:
    info, live = node.info, node.live
    if info.cls is not type(live):
        return False
    for place in range(len(info.slots)):
        at += 1
        slot = _arrays.in_tuple(info.slots, place)
        if not _holds(_arrays.in_slot(slot, live, MISSING), values, at):
            return False
    if not info.has_dict:
        return True
    attributes, keys = nodes.attributes_of(live), table.keys
    entry = _arrays.before_entries(attributes)
    for place in range(len(keys)):
        entry = _arrays.next_entry(attributes, entry)
        if entry.key is not _arrays.in_tuple(keys, place):
            return False
        if table.keeps_all or table.kept[place]:
            at += 1
            if not _holds(entry.value, values, at):
                return False
    return len(attributes) == len(keys)


def _holds(value: Any, values: list[Any], at: int) -> bool:
    return value is _arrays.in_list(values, at) or _is_as_saved(_arrays.owned(value), values[at])


def _is_as_saved(live: Any, value: Any) -> bool:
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

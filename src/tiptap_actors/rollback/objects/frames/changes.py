"""This module tells quickly that a game still matches a frame. A timeline asks on every advance."""

from typing import Any

from tiptap_actors import _arrays
from tiptap_actors.rollback.objects.adapters.base import Opaque
from tiptap_actors.rollback.objects.frames import nodes
from tiptap_actors.rollback.objects.frames.loader import attributes_now
from tiptap_actors.rollback.objects.frames.nodes import MISSING


def is_unchanged(frame: nodes.Frame) -> bool:
    """Whether the frame's objects hold what they did. It may give a false negative."""
    values, at = frame.values, 0
    for node in frame.nodes:
        if not _is_unchanged(node, values, at):
            return False
        at = nodes.end_of(node, values, at)
    return True


def changed_nodes(frame: nodes.Frame) -> list[nodes.Node]:
    """Those for which `is_unchanged` says no."""
    values, at, changed = frame.values, 0, []
    for node in frame.nodes:
        if not _is_unchanged(node, values, at):
            changed.append(node)
        at = nodes.end_of(node, values, at)
    return changed


def _is_unchanged(node: nodes.Node, values: list[Any], at: int) -> bool:
    table: nodes.KeyTable = values[at]
    if not _has_attributes(node, table, values, at):
        return False
    if not node.info.has_items or node.info.immutable:
        return True
    start = at + 2 + table.count
    count: int = values[start - 1]
    if nodes.has_items(node.live, values, start, start + count):
        return True
    items = node.info.read(node.ready_handle())
    if len(items) != count:
        return False
    for place in range(count):  # noqa: SIM110
        if not _is_as_saved(items[place], values[start + place]):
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
    attributes, keys = nodes.attributes_of(live), table.keys
    entry = _arrays.before_entries(attributes)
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
    return list(now) == list(then) and all(map(_is_as_saved, now.values(), then.values()))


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

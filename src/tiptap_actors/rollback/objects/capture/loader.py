# cython: boundscheck=False, wraparound=False
"""This module puts objects back to a frame, in place. It leaves whatever is skipped as it is."""

from collections.abc import Iterable, Sequence
from operator import is_
from types import MemberDescriptorType
from typing import Any

from tiptap_actors import _arrays
from tiptap_actors.rollback.objects.capture import nodes
from tiptap_actors.rollback.objects.capture.nodes import MISSING


def load(frame: nodes.Frame) -> None:
    values, at, hashing = frame.values, 0, []
    for node in frame.nodes:
        info, node.start = node.info, at
        table: nodes.KeyTable = values[at]
        if not _load_same_keys(values, node, table):
            put_attributes(info, node.live, table.stored, _lives(frame.contents(node)[1]))
        at += 1 + table.count
        if info.has_items:
            at += 1 + _arrays.count_in(values, at)
            if info.is_hashing:
                hashing.append(node)
            else:
                _load_items(values, node)
    for node in hashing:  # last, since a key's hash may come from its attributes
        _load_items(values, node)


def _lives(values: list[Any]) -> list[Any]:
    return [nodes.live_of(value) for value in values]


def _is_local(info: nodes.TypeInfo, value: object) -> bool:
    if _arrays.is_simple(_arrays.borrowed(value)):
        return False
    registry = info.local_types.get(type(value))
    return bool(info.catalog.is_local(type(value)) if registry is None else registry)


def _replaces(info: nodes.TypeInfo, saved: object, now: object) -> bool:
    return saved is not now and not _is_local(info, now) and not _is_local(info, saved)


def _load_same_keys(values: list[Any], node: nodes.Node, table: nodes.KeyTable) -> bool:
    """Load the attributes, unless the object has gained, lost or moved one."""
    info, live, at = node.info, node.live, node.start
    if info.cls is not type(live) or (info.is_class and info.has_dict):
        return False
    for place in range(len(info.slots)):
        at += 1
        slot = _arrays.in_tuple(info.slots, place)
        if _arrays.in_slot(slot, live, MISSING) is not _arrays.in_list(values, at):
            _put_slot(info, live, _arrays.owned(slot), nodes.live_of(values[at]))
    if not info.has_dict:
        return True
    attributes, keys = _arrays.instance_dict(live), table.keys
    if len(attributes) != len(keys):
        return False
    entry = _arrays.before_entries(attributes)
    for place in range(len(keys)):
        entry = _arrays.next_entry(attributes, entry)
        if entry.key is not _arrays.in_tuple(keys, place):
            return False
        if table.keeps_all or table.kept[place]:
            at += 1
            if entry.value is not _arrays.in_list(values, at):
                saved = nodes.live_of(values[at])
                if _replaces(info, saved, _arrays.owned(entry.value)):
                    attributes[keys[place]] = saved
    return True


def _put_slot(
    info: nodes.TypeInfo, live: object, slot: MemberDescriptorType, saved: object
) -> None:
    now = _slot_value(slot, live)
    if not _replaces(info, saved, now):
        pass
    elif saved is MISSING:
        slot.__delete__(live)
    elif now is MISSING:
        slot.__set__(live, saved)
    else:
        _arrays.store_in_slot(_arrays.borrowed(slot), live, _arrays.borrowed(saved))


def _slot_value(slot: MemberDescriptorType, live: object) -> Any:
    return _arrays.owned(_arrays.in_slot(_arrays.borrowed(slot), live, MISSING))


def put_attributes(
    info: nodes.TypeInfo, live: object, keys: Iterable[str], values: list[Any]
) -> None:
    """Give an object these attributes and no others, in this order. MISSING is no attribute."""
    if type(live) is not info.cls:
        object.__setattr__(live, "__class__", info.cls)
    wanted = dict(zip(keys, values, strict=True))
    for slot in info.slots:
        _put_slot(info, live, slot, wanted.pop(slot.__name__, MISSING))
    if not info.has_dict:
        return
    attributes, present = nodes.attributes_of(live), set()
    for key, now in list(attributes.items()) if attributes else ():
        if key in wanted:
            if _is_local(info, now) or _is_local(info, wanted[key]):
                wanted[key] = now
            del attributes[key]
        elif info.keeps(key) and not _is_local(info, now):
            del attributes[key]
        else:
            continue
        present.add(key)
    for key, value in wanted.items():
        if value is not MISSING and (key in present or not _is_local(info, value)):
            attributes[key] = value
    if isinstance(live, type):
        _write_back(live, attributes)


def attributes_now(info: nodes.TypeInfo, live: object) -> dict[str, object]:
    """Those that the info keeps, by the keys under which they are stored."""
    found = {slot.__name__: _slot_value(slot, live) for slot in info.slots}
    found.update(nodes.attributes_of(live) if info.has_dict else {})
    return {key: each for key, each in found.items() if each is not MISSING and info.keeps(key)}


def _write_back(cls: type, attributes: dict[str, Any]) -> None:
    """A class's dictionary can only be changed through the class."""
    for key in list(vars(cls)):
        if key not in attributes:
            type.__delattr__(cls, key)
    for key, value in attributes.items():
        if vars(cls).get(key, MISSING) is not value:
            type.__setattr__(cls, key, value)


def _load_items(values: list[Any], node: nodes.Node) -> None:
    if node.info.immutable:
        return
    table: nodes.KeyTable = values[node.start]
    start = node.start + 2 + table.count
    end = start + _arrays.count_in(values, start - 1)
    if not nodes.has_items(node, values, start, end):
        put_items(node.info, node.ready_handle(), _lives(values[start:end]))


def put_items(info: nodes.TypeInfo, handle: object, items: list[Any]) -> None:
    if info.is_container:
        if nodes.is_plain_container_of(handle, items, 0, len(items)):
            return
        now = info.read(handle)
        if not info.is_tidied and len(now) == len(items) and all(map(is_, now, items)):
            return
        if _has_local(info, now) or _has_local(info, items):
            items = _with_live_locals(info, items, list(now))
    if info.memory_size:
        _arrays.set_memory(handle, info.pack(*items))
    else:
        info.fill(handle, items)


def _has_local(info: nodes.TypeInfo, items: Sequence[object]) -> bool:
    shared = None  # a type that is known not to be
    for item in items:
        if type(item) is not shared:
            if _is_local(info, item):
                return True
            shared = type(item)
    return False


def _with_live_locals(info: nodes.TypeInfo, saved: list[Any], now: list[Any]) -> list[Any]:
    """The saved entries that are shared, and the live ones that are local at their own places."""
    first, width = len(info.adapter.labels), 2 if info.adapter.style == "dict" else 1
    merged = saved[:first]
    for at in range(first, len(saved), width):
        if not _has_local(info, saved[at : at + width]):
            merged += saved[at : at + width]
    for at in range(first, len(now), width):
        if _has_local(info, now[at : at + width]):
            merged[at:at] = now[at : at + width]
    return merged

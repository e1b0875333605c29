# cython: boundscheck=False, wraparound=False
"""The loader puts live objects back as a capture has them, in place.

It goes through the capture's nodes and writes each object's attributes and items. It makes no new
object and deletes none: an object that the game dropped was kept alive by its node, and one that
the game made since is simply no longer referred to. Most objects have not changed, so the loader
compares before it writes. It writes directly to slots and dictionaries, so that no property or
`__setattr__` of the game's runs.

Whatever is skipped stays as it is now. That goes for skipped attributes, and for local objects
wherever they are: a load neither removes a local object nor brings one back.

A restore writes its objects through `put_attributes` and `put_items` too.
"""

from collections.abc import Iterable, Sequence
from operator import is_
from types import MemberDescriptorType
from typing import Any

from tiptap_actors import _arrays
from tiptap_actors.rollback.objects.capture import changes, nodes
from tiptap_actors.rollback.objects.capture.nodes import MISSING


def load(capture: nodes.Capture, with_own_hashes: list[nodes.Node]) -> None:
    """Give every object of the capture the attributes and items that it had then.

    `with_own_hashes` is what `containers_with_own_hashes` gives. It may be empty if no hash can
    change, because the game has no mutable class with a `__hash__` of its own.
    """
    values = capture.values
    position = 0
    dicts_and_sets = []
    for node in capture.nodes:
        info = node.info
        node.start = position
        table: nodes.KeyTable = values[position]
        if not _load_attributes_quickly(values, node, table):
            _, attributes, _ = capture.contents(node)
            put_attributes(info, node.live, table.saved_keys, _live_values(attributes))
        position += 1 + table.count

        if info.has_items:
            position += 1 + _arrays.count_in(values, position)
            if info.is_hashing:
                dicts_and_sets.append(node)
            else:
                _load_items(values, node)

    # These come last, since the hash of a key may depend on the key's own attributes. It may depend
    # on a dictionary within the key too, so those with such keys go after the rest, deepest first.
    if with_own_hashes:
        postponed = set(with_own_hashes)
        dicts_and_sets = [node for node in dicts_and_sets if node not in postponed]
        dicts_and_sets += reversed(with_own_hashes)
    for node in dicts_and_sets:
        _load_items(values, node)


def containers_with_own_hashes(capture: nodes.Capture) -> list[nodes.Node]:
    """Return the sets and dictionaries with a captured key whose class has its own `__hash__`."""
    capture.index()
    containers = []
    for node in capture.nodes:
        if node.info.is_hashing and _has_key_with_own_hash(capture.values, node):
            containers.append(node)
    return containers


def _has_key_with_own_hash(values: list[Any], node: nodes.Node) -> bool:
    """Return whether any captured key of a container is an object that is not hashed by its id."""
    start, end = _bounds_of_items(values, node)
    position = start + len(node.info.adapter.labels)
    entry_size = 1 if node.info.is_set else 2
    while position < end:
        key = values[position]
        if type(key) is nodes.Node:
            hash_method: object = type(nodes.live_of(key)).__hash__
            if hash_method is not object.__hash__:
                return True
        position += entry_size
    return False


def _bounds_of_items(values: list[Any], node: nodes.Node) -> tuple[int, int]:
    """Return where a node's captured items start and end among the capture's values."""
    table: nodes.KeyTable = values[node.start]
    count_position = node.start + 1 + table.count
    start = count_position + 1
    return start, start + _arrays.count_in(values, count_position)


def _live_values(captured_values: list[Any]) -> list[Any]:
    """Return the captured values with each node replaced by its object."""
    return [nodes.live_of(captured) for captured in captured_values]


def _is_local(info: nodes.TypeInfo, value: object) -> bool:
    """Return whether a live value is of a skipped type. `info` is that of the value's holder."""
    if _arrays.is_simple(_arrays.borrowed(value)):
        return False
    is_local = info.local_types.get(type(value))
    if is_local is None:
        is_local = info.catalog.is_local(type(value))
    return bool(is_local)


def _should_replace(info: nodes.TypeInfo, saved: object, now: object) -> bool:
    """Return whether a saved attribute differs from the live one, and neither is local."""
    return saved is not now and not _is_local(info, now) and not _is_local(info, saved)


# Attributes


def _load_attributes_quickly(values: list[Any], node: nodes.Node, table: nodes.KeyTable) -> bool:
    """Load an object's attributes by position, which works while its keys are the key table's.

    Return False, perhaps with the work half done, if the object has gained, lost or moved an
    attribute, has had its class changed, or is itself a class. `put_attributes` handles those.
    """
    info = node.info
    live = node.live
    if info.cls is not type(live) or (info.is_class and info.has_dict):
        return False

    position = node.start
    for index in range(len(info.slots)):
        position += 1
        slot = _arrays.in_tuple(info.slots, index)
        if _arrays.in_slot(slot, live, MISSING) is not _arrays.in_list(values, position):
            _put_slot(info, live, _arrays.owned(slot), nodes.live_of(values[position]))
    if not info.has_dict:
        return True

    attributes = _arrays.instance_dict(live)
    keys = table.keys
    if len(attributes) != len(keys):
        return False

    entry = _arrays.before_entries(attributes)
    for index in range(len(keys)):
        entry = _arrays.next_entry(attributes, entry)
        if entry.key is not _arrays.in_tuple(keys, index):
            return False
        if table.keeps_all or table.kept[index]:
            position += 1
            if entry.value is not _arrays.in_list(values, position):
                saved = nodes.live_of(values[position])
                if _should_replace(info, saved, _arrays.owned(entry.value)):
                    attributes[keys[index]] = saved
    return True


def put_attributes(
    info: nodes.TypeInfo, live: object, keys: Iterable[str], values: list[Any]
) -> None:
    """Give an object the class of `info`, and these attributes in this order.

    The values are live ones, not nodes, and MISSING stands for an attribute that is not set. Any
    other attribute is deleted, unless it is skipped or holds a local object.
    """
    if type(live) is not info.cls:
        object.__setattr__(live, "__class__", info.cls)

    wanted = dict(zip(keys, values, strict=True))
    for slot in info.slots:
        _put_slot(info, live, slot, wanted.pop(slot.__name__, MISSING))
    if not info.has_dict:
        return

    attributes = nodes.attributes_of(live)
    _refill_attributes(info, attributes, wanted)
    if isinstance(live, type):
        _set_class_attributes(live, attributes)


def _put_slot(
    info: nodes.TypeInfo, live: object, slot: MemberDescriptorType, saved: object
) -> None:
    """Put a saved value in a slot, or empty the slot if the value is MISSING."""
    now = nodes.slot_value(slot, live)
    if _should_replace(info, saved, now):
        if saved is MISSING:
            slot.__delete__(live)
        elif now is MISSING:
            slot.__set__(live, saved)
        else:
            _arrays.store_in_slot(_arrays.borrowed(slot), live, _arrays.borrowed(saved))


def _refill_attributes(
    info: nodes.TypeInfo, attributes: dict[str, Any], wanted: dict[str, Any]
) -> None:
    """Make a `__dict__` hold the wanted attributes, after those that must stay as they are.

    Even an attribute that is wanted is deleted and set again, which restores the order. Where the
    live value or the wanted one is local, the live value is written into `wanted`, and so stays.
    """
    deleted = set()
    for key, now in list(attributes.items()):
        if key in wanted:
            if _is_local(info, now) or _is_local(info, wanted[key]):
                wanted[key] = now
        elif not info.keeps(key) or _is_local(info, now):
            continue
        del attributes[key]
        deleted.add(key)

    for key, value in wanted.items():
        if value is MISSING:
            continue
        # A local object that the game has since removed is not brought back.
        if key in deleted or not _is_local(info, value):
            attributes[key] = value


def _set_class_attributes(cls: type, attributes: dict[str, Any]) -> None:
    """Make a class's dictionary equal to `attributes`.

    A class's dictionary is read-only, so `put_attributes` edits a copy. This function writes that
    copy back through the class.
    """
    for key in list(vars(cls)):
        if key not in attributes:
            type.__delattr__(cls, key)
    for key, value in attributes.items():
        if vars(cls).get(key, MISSING) is not value:
            type.__setattr__(cls, key, value)


# Items


def _load_items(values: list[Any], node: nodes.Node) -> None:
    """Give an object its captured items, unless a quick test shows that it still has them."""
    if node.info.immutable:
        return

    start, end = _bounds_of_items(values, node)
    if not changes.has_identical_items(node, values, start, end):
        put_items(node.info, node.ready_handle(), _live_values(values[start:end]))


def put_items(info: nodes.TypeInfo, handle: object, items: list[Any]) -> None:
    """Give a mutable object these items, which are live values and not nodes.

    A container keeps the local entries that it has now. It is left alone if it already has the
    items, unless its type is tidied: a set must be refilled even then, to forget its history.
    """
    if info.is_container:
        if changes.is_plain_container_of(handle, items, 0, len(items)):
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
    """Return whether any of these live values is of a skipped type."""
    cleared_type = None  # neighbours mostly have one type, which need be looked up only once
    for item in items:
        if type(item) is not cleared_type:
            if _is_local(info, item):
                return True
            cleared_type = type(item)
    return False


def _with_live_locals(info: nodes.TypeInfo, saved: list[Any], now: list[Any]) -> list[Any]:
    """Return a container's saved items, with its present local entries in place of the saved ones.

    Each local entry keeps its present position, as far as the length allows. An entry is one member
    of a list or a set, or a dictionary's key with its value.
    """
    first_entry = len(info.adapter.labels)
    entry_size = 2 if info.adapter.style == "dict" else 1

    merged = saved[:first_entry]
    for start in range(first_entry, len(saved), entry_size):
        entry = saved[start : start + entry_size]
        if not _has_local(info, entry):
            merged += entry

    for start in range(first_entry, len(now), entry_size):
        entry = now[start : start + entry_size]
        if _has_local(info, entry):
            merged[start:start] = entry
    return merged

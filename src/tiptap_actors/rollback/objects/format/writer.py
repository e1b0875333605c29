"""The writer turns a capture into a checksum, or into the entries and the index of a snapshot.

It runs the encoder, and for a snapshot fills in the parts of the index that follow from the objects
themselves: names, closures' fingerprints, shared memory and shared `__dict__`s.
`identity.snapshot_writer` adds the rest.
"""

from collections.abc import Mapping
from itertools import compress, count
from typing import NamedTuple

import numpy as np
from xxhash import xxh3_64_intdigest

from tiptap_actors.errors import SnapshotError
from tiptap_actors.rollback.objects.adapters import roster_results
from tiptap_actors.rollback.objects.adapters.functions import ClosureAdapter
from tiptap_actors.rollback.objects.capture.nodes import (
    Capture,
    Node,
    TypeInfo,
    attributes_of,
    ids_of,
    positions_by_info,
)
from tiptap_actors.rollback.objects.format.array_views import array_of, describe_layouts
from tiptap_actors.rollback.objects.format.encoder import Encoder, Mode
from tiptap_actors.rollback.objects.format.entries import (
    MAX_ENTRIES,
    MAX_KEY_WEIGHT,
    TOO_MANY_ENTRIES,
    Index,
)
from tiptap_actors.rollback.objects.format.graph import Graph, make_fields
from tiptap_actors.rollback.objects.format.naming import NameLookup
from tiptap_actors.rollback.objects.format.packing import array_header, pack
from tiptap_actors.rollback.objects.format.set_order import rank_entries
from tiptap_actors.rollback.objects.introspection.fingerprints import fingerprint_of
from tiptap_actors.rollback.parts.records import Fields
from tiptap_actors.rollback.parts.stored_arrays import Array
from tiptap_actors.roster.roster import Roster
from tiptap_actors.roster.stored_results import came_from

_ARRAY_OF_THREE = array_header(3)


class Draft(NamedTuple):
    """An unfinished snapshot: its entries and the start of its index, with their live objects."""

    index: Index  # type: ignore[assignment]
    encoder: Encoder
    nodes: list[Node]
    """The node of each entry. Where equal values share an entry, this is the first of them."""
    ids: list[int]
    """The id of each entry's object."""
    entries_by_class: dict[TypeInfo, list[int]]
    """The entries that have each type info. A root or a variant has its own info, so one class may
    have several lists."""
    assets: list[int]
    """The entries that are assets."""
    arrays: dict[int, Array]
    """By entry, the NumPy arrays."""

    def fields(self) -> Fields:
        """Return the index as it stands, the objects and the values, as a snapshot's fields."""
        return make_fields(self.index, *self.encoder.arrays())

    def graph(self) -> Graph:
        """Return the draft read back as plain data, to inspect or to compare with a saved graph."""
        return Graph(self.fields(), check_key_weights=False)

    @property
    def has_heavy_value(self) -> bool:
        """Whether some value holds too many others to be allowed as a key."""
        return max(self.encoder.weights, default=0) > MAX_KEY_WEIGHT


class Writer:
    """Writes captures that begin with the same roots."""

    def __init__(self, roots: dict[str, int]) -> None:
        self.roots = roots
        """By name, each root's position among a capture's nodes, which is also its entry number."""

    def checksum(self, capture: Capture, seed: int, mode: Mode = "checksum") -> int:
        """Return the hash of the MessagePack array `[roots, objects, values]`."""
        objects, values = self._encode(capture, mode).arrays()
        data = b"".join([_ARRAY_OF_THREE, pack(self.roots), objects, values])
        return xxh3_64_intdigest(data, seed)

    def write(self, capture: Capture, names: NameLookup) -> Draft:
        """Return a draft of a capture's snapshot. Raise SnapshotError for too many entries."""
        if has_too_many_objects(capture):  # known before the slow work of encoding
            raise SnapshotError(TOO_MANY_ENTRIES)

        with_rosters = _with_source_rosters(capture, names.parts)
        encoder = self._encode(with_rosters, "snapshot")
        nodes = encoder.objects + [equal_nodes[0] for equal_nodes in encoder.values]
        if len(nodes) > MAX_ENTRIES:
            raise SnapshotError(TOO_MANY_ENTRIES)

        ids = ids_of(nodes)
        entries_by_class = positions_by_info(nodes)
        entry_names = _entry_names(nodes, ids, entries_by_class, names)
        index = Index(self.roots, list(encoder.shapes), entry_names)

        assets: list[int] = []
        arrays: dict[int, Array] = {}
        for info, numbers in entries_by_class.items():
            if info.is_asset:
                assets += numbers
            elif isinstance(info.adapter, ClosureAdapter):
                for number in numbers:
                    index.functions[number] = fingerprint_of(nodes[number].live.__code__)
            elif array_of(nodes[numbers[0]]) is not None:  # if one is an array, they all are
                for number in numbers:
                    arrays[number] = np.asarray(nodes[number].live)

        index.memories, index.axes = describe_layouts(arrays, entry_names, names)
        index.dicts = _shared_dicts(nodes, ids, entries_by_class)
        return Draft(index, encoder, nodes, ids, entries_by_class, assets, arrays)

    def _encode(self, capture: Capture, mode: Mode) -> Encoder:
        """Return an encoder that has written the capture, with every set in a reliable order."""
        encoder = self._run_encoder(capture, mode)
        if encoder.has_ties:
            encoder = self._run_encoder(capture, mode, self._rank_nodes(capture))
        return encoder

    def _run_encoder(
        self, capture: Capture, mode: Mode, ranks: dict[Node, int] | None = None
    ) -> Encoder:
        """Return a new encoder that has written the capture once. It may have met ties."""
        encoder = Encoder(capture, mode, ranks)
        root_count = max(self.roots.values()) + 1  # two names may share one root
        encoder.encode(root_count)
        return encoder

    def _rank_nodes(self, capture: Capture) -> dict[Node, int]:
        """Return each node's rank, from a graph that has the capture's sets in any order."""
        encoder = self._run_encoder(capture, "ranks")
        index = Index(self.roots, list(encoder.shapes), names={})
        graph = Graph(make_fields(index, *encoder.arrays()), check_key_weights=False)

        nodes_by_entry = [[node] for node in encoder.objects] + encoder.values
        ranked = zip(rank_entries(graph), nodes_by_entry, strict=True)
        return {node: rank for rank, nodes in ranked for node in nodes}


def has_too_many_objects(capture: Capture) -> bool:
    """Return whether a capture's objects alone exceed the limit on a snapshot's entries.

    Its values are not counted, since only encoding shows how many of them share an entry.
    """
    if len(capture.nodes) <= MAX_ENTRIES:
        return False
    return sum(1 for node in capture.nodes if not node.info.by_value) > MAX_ENTRIES


def _entry_names(
    nodes: list[Node],
    ids: list[int],
    entries_by_class: dict[TypeInfo, list[int]],
    names: NameLookup,
) -> dict[int, str]:
    """Return the name of each asset and constant, by entry. Plain values and roots need none."""
    # This finds the entries with named ids without a Python loop over every entry.
    has_named_id = map(names.named_ids().__contains__, ids)
    candidates = set(compress(count(), has_named_id))
    for info, numbers in entries_by_class.items():
        if info.is_asset:
            candidates.update(numbers)

    entry_names = {}
    for number in sorted(candidates):
        info = nodes[number].info
        is_plain_value = info.by_value and not info.has_identity
        if info.is_root or is_plain_value:
            continue
        if name := names.name_of(nodes[number].live, info.is_asset):
            entry_names[number] = name
    return entry_names


def _shared_dicts(
    nodes: list[Node], ids: list[int], entries_by_class: dict[TypeInfo, list[int]]
) -> dict[int, int]:
    """Return the entry with which each object shares its `__dict__`, as after `__dict__ = self`.

    That is the dictionary's own entry if it has one, and otherwise the first object that uses it.
    """
    dictionaries: list[int] = []
    instances: list[int] = []
    for info, numbers in entries_by_class.items():
        if issubclass(info.cls, dict) and not info.is_asset:
            dictionaries += numbers
        if info.has_dict and not info.is_class:
            instances += numbers

    dict_ids = [id(attributes_of(nodes[number].live)) for number in instances]
    entry_by_dict_id = {ids[number]: number for number in dictionaries}
    are_all_distinct = len(set(dict_ids)) == len(dict_ids)
    if are_all_distinct and entry_by_dict_id.keys().isdisjoint(dict_ids):
        return {}  # a shortcut for nearly every game

    shared = {}
    for number, dict_id in zip(instances, dict_ids, strict=True):
        if dict_id in entry_by_dict_id:
            shared[number] = entry_by_dict_id[dict_id]
        else:
            entry_by_dict_id[dict_id] = number
    return shared


def _with_source_rosters(capture: Capture, parts: Mapping[str, object]) -> Capture:
    """Return the capture, or a copy of it in which each `Taken` says which roster it came from.

    A capture has only a placeholder there. The copy has the roster's node, or its name if it is a
    part, or None if it is outside the State.
    """
    classes = positions_by_info(capture.nodes)
    if not any(isinstance(info.adapter, roster_results.TakenAdapter) for info in classes):
        return capture

    held = [(node, node.live) for node in capture.nodes if not node.info.is_local]
    rosters = [(token, live) for token, live in (*held, *parts.items()) if isinstance(live, Roster)]

    copy = Capture()
    copy.nodes.extend(capture.nodes)
    copy.values.extend(capture.values)
    for position, value in enumerate(capture.values):
        if type(value) is roster_results.TakenSource:
            sources = (token for token, roster in rosters if came_from(value.taken, roster))
            copy.values[position] = next(sources, None)
    return copy

"""The writer turns a frame into a checksum, or into the entries and the index of a snapshot."""

from collections.abc import Mapping
from itertools import compress, count
from typing import NamedTuple

import numpy as np
from xxhash import xxh3_64_intdigest

from tiptap_actors.errors import SnapshotError
from tiptap_actors.rollback.objects.adapters import roster_results
from tiptap_actors.rollback.objects.adapters.fingerprints import fingerprint_of
from tiptap_actors.rollback.objects.adapters.functions import ClosureAdapter
from tiptap_actors.rollback.objects.capture.nodes import (
    Frame,
    Node,
    TypeInfo,
    attributes_of,
    ids_of,
    places_by_info,
)
from tiptap_actors.rollback.objects.format import graph, views
from tiptap_actors.rollback.objects.format.encoder import Encoder, Mode, packed
from tiptap_actors.rollback.objects.format.entries import (
    MAX_ENTRIES,
    MAX_KEY_WEIGHT,
    TOO_MANY_ENTRIES,
    Index,
)
from tiptap_actors.rollback.objects.format.names import Names
from tiptap_actors.rollback.objects.format.ranks import ranks
from tiptap_actors.rollback.parts.records import Fields
from tiptap_actors.rollback.parts.stored_arrays import Array
from tiptap_actors.roster.checked_taken import came_from
from tiptap_actors.roster.roster import Roster

_OF_THREE = b"\x93"  # how MessagePack begins such an array


class Written(NamedTuple):
    """A snapshot's objects, still without their marks and the clues to their assets."""

    index: Index  # type: ignore[assignment]
    encoder: Encoder
    nodes: list[Node]
    """The node of each entry. Equal values may share an entry, which has the first."""
    ids: list[int]
    """The id of each entry's object."""
    places: dict[TypeInfo, list[int]]
    """The entries of each class."""
    assets: list[int]
    arrays: dict[int, Array]

    def fields(self) -> Fields:
        return graph.write(self.index, *self.encoder.arrays())

    def graph(self) -> graph.Graph:
        return graph.Graph(self.fields(), may_be_hashed=False)

    @property
    def has_heavy_value(self) -> bool:
        """Whether a value holds too many others to be a key."""
        return max(self.encoder.weights, default=0) > MAX_KEY_WEIGHT


class Writer:
    def __init__(self, roots: dict[str, int]) -> None:
        """`roots` has each root's place in a frame."""
        self.roots = roots

    def checksum(self, frame: Frame, seed: int, mode: Mode = "checksum") -> int:
        encoder = self._encoded(frame, mode)
        return xxh3_64_intdigest(b"".join([_OF_THREE, packed(self.roots), *encoder.arrays()]), seed)

    def write(self, frame: Frame, names: Names) -> Written:
        if is_too_large(frame):
            raise SnapshotError(TOO_MANY_ENTRIES)
        encoder = self._encoded(_with_sources(frame, names.surroundings.parts), "snapshot")
        nodes = encoder.objects + [group[0] for group in encoder.values]
        if len(nodes) > MAX_ENTRIES:
            raise SnapshotError(TOO_MANY_ENTRIES)
        ids = ids_of(nodes)
        places = places_by_info(nodes)
        index = Index(self.roots, list(encoder.shapes), _entry_names(nodes, ids, places, names))
        assets, arrays = list[int](), dict[int, Array]()
        for info, group in places.items():
            if info.is_asset:
                assets += group
            elif isinstance(info.adapter, ClosureAdapter):
                index.functions |= {at: fingerprint_of(nodes[at].live.__code__) for at in group}
            elif views.array_of(nodes[group[0]]) is not None:
                arrays |= {at: np.asarray(nodes[at].live) for at in group}
        index.memories, index.axes = views.describe(arrays, index.names, names)
        index.dicts = _shared_dicts(nodes, ids, places)
        return Written(index, encoder, nodes, ids, places, assets, arrays)

    def _bare_graph(self, encoder: Encoder) -> graph.Graph:
        index = Index(self.roots, list(encoder.shapes), {})
        fields = graph.write(index, *encoder.arrays())
        return graph.Graph(fields, may_be_hashed=False)

    def _encoded(self, frame: Frame, mode: Mode) -> Encoder:
        encoder = self._run(Encoder(frame, mode))
        return self._run(Encoder(frame, mode, self._ranks(frame))) if encoder.has_ties else encoder

    def _run(self, encoder: Encoder) -> Encoder:
        encoder.encode(max(self.roots.values()) + 1)
        return encoder

    def _ranks(self, frame: Frame) -> dict[Node, int]:
        encoder = self._run(Encoder(frame, "ranks"))
        groups = [[node] for node in encoder.objects] + encoder.values
        ranked = zip(ranks(self._bare_graph(encoder)), groups, strict=True)
        return {node: rank for rank, group in ranked for node in group}


def is_too_large(frame: Frame) -> bool:
    """Whether it surely has too many entries. Values may share theirs, so they are not counted."""
    objects = (node for node in frame.nodes if not node.info.by_value)
    return len(frame.nodes) > MAX_ENTRIES and sum(1 for _ in objects) > MAX_ENTRIES


def _entry_names(
    nodes: list[Node], ids: list[int], places: dict[TypeInfo, list[int]], names: Names
) -> dict[int, str]:
    """Return the name of each asset and constant. Plain values and roots need none."""
    entries = set(compress(count(), map(names.named_ids().__contains__, ids)))
    for info, group in places.items():
        if info.is_asset:
            entries.update(group)
    named = {}
    for at in sorted(entries):
        info = nodes[at].info
        needs_name = not info.is_root and (info.has_identity or not info.by_value)
        if needs_name and (name := names.name_of(nodes[at].live, info.is_asset)):
            named[at] = name
    return named


def _shared_dicts(
    nodes: list[Node], ids: list[int], places: dict[TypeInfo, list[int]]
) -> dict[int, int]:
    """Return the entry with which each object shares its `__dict__`, as after `__dict__ = self`."""
    dictionaries, owners = list[int](), list[int]()
    for info, group in places.items():
        if issubclass(info.cls, dict) and not info.is_asset:
            dictionaries += group
        if info.has_dict and not info.is_class:
            owners += group
    own_dicts = [id(attributes_of(nodes[at].live)) for at in owners]
    firsts = dict(zip(map(ids.__getitem__, dictionaries), dictionaries, strict=True))
    if len(set(own_dicts)) == len(own_dicts) and firsts.keys().isdisjoint(own_dicts):
        return {}
    shared = {}
    for at, own_dict in zip(owners, own_dicts, strict=True):
        if own_dict in firsts:
            shared[at] = firsts[own_dict]
        else:
            firsts[own_dict] = at
    return shared


def _with_sources(frame: Frame, parts: Mapping[str, object]) -> Frame:
    """The frame with each `Taken`'s source: a node, another part's name, or else None."""
    if not any(
        isinstance(i.adapter, roster_results.TakenAdapter) for i in places_by_info(frame.nodes)
    ):
        return frame
    held = *((node, node.live) for node in frame.nodes if not node.info.is_local), *parts.items()
    rosters = [(token, live) for token, live in held if isinstance(live, Roster)]
    linked = Frame()
    linked.nodes.extend(frame.nodes)
    linked.values.extend(frame.values)
    for at, value in enumerate(frame.values):
        if type(value) is roster_results.TakenSource:
            sources = (token for token, roster in rosters if came_from(value.taken, roster))
            linked.values[at] = next(sources, None)
    return linked

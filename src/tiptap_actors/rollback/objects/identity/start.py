"""A `Start` is the game as it was when a State was made. It holds none of the game's objects.

The start is kept as the bytes of a snapshot, with a few facts that could not be learnt from those
later. An original's *number* is that of its entry in this snapshot. Marks and addresses are slow to
compute and many games never save, so a `StartAnalysis` works them out when they are first needed.

The analysis also finds the *leftover* variables. After `for mob in game.mobs: ...` at the top of a
module, the global `mob` holds the last mob. That name is an accident, and may lead to quite another
mob in the next launch, so a restore does not rely on it.
"""

import functools
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest

from tiptap_actors.rollback.objects.adapters.assets import PaintableAdapter, Picture, PictureAdapter
from tiptap_actors.rollback.objects.capture.nodes import MISSING, Capture, Node
from tiptap_actors.rollback.objects.format.array_views import owner_of, view_of
from tiptap_actors.rollback.objects.format.class_notes import sort_attributes
from tiptap_actors.rollback.objects.format.entries import ORIGIN, AssetClues, Origins, Ref, Token
from tiptap_actors.rollback.objects.format.graph import Graph, empty_fields
from tiptap_actors.rollback.objects.format.naming import without_module
from tiptap_actors.rollback.objects.format.writer import Draft
from tiptap_actors.rollback.objects.garbage_collector import collector_paused
from tiptap_actors.rollback.objects.identity.addresses import Addresses
from tiptap_actors.rollback.objects.identity.asset_hashes import hash_content, pixel_digest
from tiptap_actors.rollback.objects.identity.changed_by_play import digest_originals
from tiptap_actors.rollback.objects.identity.marks import (
    compute_marks,
    first_path_hashes,
    hash_token,
    links_with_steps,
)
from tiptap_actors.rollback.objects.identity.names import NameTable
from tiptap_actors.rollback.objects.identity.variables import Variables, find_variables
from tiptap_actors.rollback.parts.records import Fields


@dataclass
class Start:
    """What was recorded when a State was made. Lists and keys go by the originals' numbers."""

    fields: Fields = field(default_factory=empty_fields)
    """The snapshot, without marks, origins or clues."""
    ids: list[int] = field(default_factory=list)
    """The id that each original had, or 0 for a plain value."""
    digests: list[int] = field(default_factory=list)
    """Each original's digest, as `changed_by_play` explains."""
    variables: Variables = field(default_factory=lambda: Variables({}, set()))
    names: dict[int, str] = field(default_factory=dict)
    """The names that pass through no original, without their modules."""
    declared: set[int] = field(default_factory=set)
    """The originals whose names come from `assets=`, a part or an engine."""
    array_views: dict[int, tuple[Token, ...]] = field(default_factory=dict)
    """For each view of a larger array, a hash of that array and the view's offset and strides."""
    content_hashes: dict[int, int] = field(default_factory=dict)
    """The content hash of every asset. It is 0 if there is none, or if the name is enough."""
    pixel_digests: dict[int, int] = field(default_factory=dict)
    """For each image that play may paint on, a quick hash of its pixels."""
    pictures: dict[int, Picture] = field(default_factory=dict)
    """The pixels of those images that have names. A save in which such an image is unpainted has
    no pixels for it, so a restore paints it back from these."""
    older_formats_cache: object = None
    """What the reader of older formats has worked out from this start, kept for its next use."""

    def graph(self) -> Graph:
        """Read the snapshot of the start."""
        return Graph(self.fields, check_key_weights=False)

    @functools.cached_property
    def analysis(self) -> "StartAnalysis":
        with collector_paused():
            return StartAnalysis(self)


def record_start(capture: Capture, draft: Draft, table: NameTable) -> Start:
    """Return the start of a game that is as this capture has it now, given the capture's draft."""
    nodes = draft.nodes
    ids = [id(node.live) if has_identity(node) else 0 for node in nodes]
    start = Start(draft.fields(), ids)
    numbers_by_id = {object_id: number for number, object_id in enumerate(ids) if object_id}

    # A capture has its nodes in another order than a snapshot has its entries.
    digests = dict(zip(capture.nodes, digest_originals(capture, numbers_by_id), strict=True))
    start.digests = [digests[node] for node in nodes]
    start.variables = find_variables(table, numbers_by_id)

    for number in draft.index.names:
        if name := table.direct_name(nodes[number].live):
            start.names[number] = without_module(name.text)
            if not name.is_inferred:
                start.declared.add(number)

    start.array_views = dict(_describe_array_views(draft, table))
    for number in draft.assets:
        _record_asset(start, number, nodes[number], has_name=number in draft.index.names)
    return start


def has_identity(node: Node) -> bool:
    """Return whether a snapshot tells this node's object from an equal one.

    That is so for every mutable object. `TypeInfo.has_identity` speaks only of immutable values.
    """
    return node.info.has_identity or not node.info.by_value


def _record_asset(start: Start, number: int, asset: Node, has_name: bool) -> None:
    """Add an asset's content hash to the start, and its pixels if play may paint on them."""
    adapter = asset.info.adapter
    is_image = isinstance(adapter, PictureAdapter)
    is_name_enough = number in start.declared or (number in start.names and not is_image)
    content_hash = 0 if is_name_enough else hash_content(asset)
    start.content_hashes[number] = content_hash

    if content_hash and isinstance(adapter, PaintableAdapter):
        start.pixel_digests[number] = pixel_digest(asset)
        if has_name:
            start.pictures[number] = adapter.picture(asset.live)


def _describe_array_views(
    draft: Draft, table: NameTable
) -> Iterator[tuple[int, tuple[Token, ...]]]:
    """Yield the number of each view of a larger array, with that array's hash and its place there.

    These count in the view's mark. Otherwise it could match an equal view of another array, or of
    another row, and a restore could write to a constant. An array that is a part has the hash 0.
    """
    parts = table.surroundings.parts.values()
    owner_hashes = {id(owner_of(part)): 0 for part in parts if isinstance(part, np.ndarray)}
    for number, array in draft.arrays.items():
        owner = owner_of(array)
        if owner.nbytes == array.nbytes:
            continue
        if id(owner) not in owner_hashes:
            data = b"" if owner.dtype.hasobject else owner.tobytes()
            owner_hashes[id(owner)] = xxh3_64_intdigest(data)
        yield number, (owner_hashes[id(owner)], view_of(array, owner).offset, array.strides)


class StartAnalysis:
    """All that is worked out from a `Start`. Arrays and keys go by the originals' numbers."""

    def __init__(self, start: Start) -> None:
        graph = start.graph()
        path_hashes = first_path_hashes(graph)
        details = details_for_marks(start, graph, _names_and_content_hashes(start))
        self.marks: NDArray[np.uint64] = np.array(compute_marks(graph, path_hashes, details), "<u8")

        addresses = Addresses(graph, start.names)
        self.origins: Origins = np.zeros(len(graph.entries), ORIGIN)
        self.origins["by_key"] = addresses.by_key
        self.origins["by_position"] = addresses.by_position
        self.origins["kind"] = addresses.kinds
        self.holders = addresses.holders
        """For each original, the one through which it has its address. Holders come first."""

        self.asset_clues = dict(_asset_clues(start, graph, path_hashes, addresses))
        """For each asset, what finds it again, or finds the one that a patch put in its place."""
        self.leftovers = _held_by_leftover_variables(start, graph)
        """The originals that leftover variables hold."""

        attribute_sets: dict[str, list[set[str]]] = defaultdict(list)
        for shape in graph.index.shapes:
            attribute_sets[shape.name].append(set(shape.attributes))
        self.common_attributes = {
            class_name: set.intersection(*sets) for class_name, sets in attribute_sets.items()
        }
        """By class, the attributes that all its instances had."""
        self.attributes = sort_attributes(
            {class_name: set.union(*sets) for class_name, sets in attribute_sets.items()}
        )
        """By class, the attributes that any of its instances had."""


def details_for_marks(
    start: Start, graph: Graph, names_or_hashes: dict[int, Token]
) -> dict[int, Token]:
    """Return what counts in each original's mark besides its entry.

    That is its name or its content hash, and then a closure's fingerprint or the description of an
    array's view. `names_or_hashes` is an argument because version 3 chose those differently.
    """
    details = dict(names_or_hashes)
    for number, fingerprint in graph.index.functions.items():
        details[number] = details.get(number), fingerprint.rough
    for number, view in start.array_views.items():
        details[number] = details.get(number), *view
    return details


def _names_and_content_hashes(start: Start) -> dict[int, Token]:
    """Return the name or content hash that counts in the mark of each asset and declared object.

    An asset counts by its name if it has one, so that new art leaves its holder's mark alone.
    """
    names_or_hashes: dict[int, Token] = {
        number: content_hash
        for number, content_hash in start.content_hashes.items()
        if content_hash
    }
    for number, name in start.names.items():
        is_asset = number in start.content_hashes
        if is_asset or number in start.declared:
            names_or_hashes[number] = name
    return names_or_hashes


def _asset_clues(
    start: Start, graph: Graph, path_hashes: dict[int, int], addresses: Addresses
) -> Iterator[tuple[int, AssetClues]]:
    """Yield the number and the clues of each asset.

    An asset's *owner* is the nearest instance or part that holds it. The clue `first_path` covers
    the owner's kind, unless the owner is a part. So if a bat now starts where a slime did, the
    bat's image is not mistaken for the slime's new art.
    """
    hash_plain_values = functools.cache(functools.partial(_hash_plain_values, graph))
    for number, content_hash in start.content_hashes.items():
        owner = addresses.owner_of(number)
        owner_kind = addresses.kinds[owner] if owner in addresses.holders else 0
        first_path = hash_token((path_hashes[number], owner_kind))
        owner_values = 0 if owner is None else hash_plain_values(owner)
        yield number, AssetClues(first_path, content_hash, picture=None, kind=owner_values)


def _hash_plain_values(graph: Graph, number: int) -> int:
    """Return a 32-bit hash of the numbers and text in an entry, and in those that it links to."""
    values = []
    for nearby in (number, *graph.entries[number].links()):
        entry = graph.entries[nearby]
        for token in (*entry.attributes.values(), *entry.items):
            if type(token) is not Ref and token is not MISSING:
                values.append(token)
    return hash_token(values) >> 32


def _held_by_leftover_variables(start: Start, graph: Graph) -> set[int]:
    """Return the originals that a plain global names, and that have a sibling with no name.

    An object's *siblings* are those of its class in the same container, or in the same attribute of
    another instance. They were probably made by one loop, whose variable still holds the last.
    """
    candidates = {number for number, name in start.names.items() if name.isidentifier()}
    candidates -= start.declared
    if not candidates:
        return set()

    candidate_classes = {graph.entries[number].shape.name for number in candidates}
    sibling_groups: dict[tuple[object, str], set[int]] = defaultdict(set)
    for holder, entry in enumerate(graph.entries):
        for step, held in links_with_steps(entry):
            held_class = graph.entries[held].shape.name
            if held_class in candidate_classes:
                is_attribute = entry.attributes.get(step, MISSING) is held
                location = (entry.shape.name, step) if is_attribute else holder
                sibling_groups[location, held_class].add(held)

    leftovers = set()
    for siblings in sibling_groups.values():
        if not siblings <= start.names.keys():
            leftovers |= siblings & candidates
    return leftovers

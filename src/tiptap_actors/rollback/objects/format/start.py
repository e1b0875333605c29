"""A `Start` is the game as it was when a State was made. It holds none of the game's objects.

It is kept as the bytes of a snapshot, with a few facts that could not be learnt from those later.
Marks and addresses are worked out from it when they are first needed, since many games never
save. An original's *number* is that of its entry here.
"""

import functools
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest

from tiptap_actors.rollback.objects.adapters.assets import PaintableAdapter, Picture, PictureAdapter
from tiptap_actors.rollback.objects.capture.nodes import MISSING, Frame, Node
from tiptap_actors.rollback.objects.format import marks, played, views
from tiptap_actors.rollback.objects.format.addresses import Addresses
from tiptap_actors.rollback.objects.format.class_notes import in_order
from tiptap_actors.rollback.objects.format.contents import content_of, pixel_digest
from tiptap_actors.rollback.objects.format.entries import (
    ORIGIN,
    AssetClues,
    Index,
    Origins,
    Ref,
    Token,
)
from tiptap_actors.rollback.objects.format.graph import NO_TOKENS, Graph, write
from tiptap_actors.rollback.objects.format.names import NameTable, shown
from tiptap_actors.rollback.objects.format.variables import Variables, variables_at_start
from tiptap_actors.rollback.objects.format.writer import Written
from tiptap_actors.rollback.objects.garbage_collector import collector_paused
from tiptap_actors.rollback.parts.records import Fields


@dataclass
class Start:
    fields: Fields = field(default_factory=lambda: write(Index({}, [], {}), NO_TOKENS, NO_TOKENS))
    ids: list[int] = field(default_factory=list)
    """The id that each original had, or 0 for a plain value."""
    digests: list[int] = field(default_factory=list)
    """Each original's digest, as `played` explains."""
    variables: Variables = field(default_factory=lambda: Variables({}, set()))
    names: dict[int, str] = field(default_factory=dict)
    """The names that pass through no original."""
    declared: set[int] = field(default_factory=set)
    """Those of the names that come from `assets=`, a part or an engine."""
    memories: dict[int, tuple[Token, ...]] = field(default_factory=dict)
    """For each view of a larger array, what tells that array and the view's place in it."""
    contents: dict[int, int] = field(default_factory=dict)
    """The content of each asset. It is 0 for one that has none, or that its name alone tells."""
    pixel_digests: dict[int, int] = field(default_factory=dict)
    """For each image that play may paint on, a quick hash of its pixels."""
    pictures: dict[int, Picture] = field(default_factory=dict)
    """The pixels of those of them that have names. A save leaves them out if they are unpainted."""
    as_older_formats_saw_it: object = None
    """What the reader of older formats has worked out from this start, kept for its next use."""

    def graph(self) -> Graph:
        return Graph(self.fields, may_be_hashed=False)

    @functools.cached_property
    def survey(self) -> "Survey":
        with collector_paused():
            return Survey(self)


class Survey:
    """All that is worked out from a `Start`."""

    def __init__(self, start: Start) -> None:
        graph = start.graph()
        paths = marks.first_paths(graph)
        self.marks: NDArray[np.uint64] = np.array(
            marks.marks_of(graph, paths, _details(start, graph)), "<u8"
        )
        addresses = Addresses(graph, start.names)
        self.origins: Origins = np.zeros(len(graph.entries), ORIGIN)
        self.origins["by_key"] = addresses.by_key
        self.origins["by_position"] = addresses.by_position
        self.origins["kind"] = addresses.kinds
        self.holders = addresses.holders
        """For each original, the one from which it has its address. Holders come first."""
        self.asset_clues = dict(_asset_clues(start, graph, paths, addresses))
        """For each asset, what finds it again, or the one that a patch has put in its place."""
        self.leftovers = _leftovers(start, graph)
        """The originals whose variable points at one of many, as one that a loop has left does."""
        self.common_attributes: dict[str, set[str]] = {}
        """By class, the attributes that all its instances had."""
        attributes: dict[str, set[str]] = defaultdict(set)
        for shape in graph.index.shapes:
            attributes[shape.name].update(shape.attributes)
            common = self.common_attributes.setdefault(shape.name, set(shape.attributes))
            common.intersection_update(shape.attributes)
        self.attributes = in_order(attributes)
        """By class, the attributes that any of its instances had."""


def start_of(frame: Frame, written: Written, table: NameTable) -> Start:
    """Return the start of a game that is as this frame has it now."""
    nodes = written.nodes
    start = Start(written.fields(), [id(node.live) if has_identity(node) else 0 for node in nodes])
    numbers = {address: number for number, address in enumerate(start.ids) if address}
    digests = dict(zip(frame.nodes, played.digests_of(frame, numbers), strict=True))
    start.digests = [digests[node] for node in nodes]
    start.variables = variables_at_start(table, numbers)
    for number in written.index.names:
        if name := table.direct_name(nodes[number].live):
            start.names[number] = shown(name.text)
            if not name.is_inferred:
                start.declared.add(number)
    start.memories = dict(_memories(written, table))
    for number in written.assets:
        _note_asset(start, number, nodes[number], number in written.index.names)
    return start


def has_identity(node: Node) -> bool:
    """Return whether a snapshot tells this node's object from an equal one."""
    return node.info.has_identity or not node.info.by_value


def _note_asset(start: Start, number: int, asset: Node, has_name: bool) -> None:
    adapter = asset.info.adapter
    is_told_by_name = number in start.names and not isinstance(adapter, PictureAdapter)
    content = 0 if number in start.declared or is_told_by_name else content_of(asset)
    start.contents[number] = content
    if content and isinstance(adapter, PaintableAdapter):
        start.pixel_digests[number] = pixel_digest(asset)
        if has_name:
            start.pictures[number] = adapter.picture(asset.live)


def _memories(written: Written, table: NameTable) -> Iterator[tuple[int, tuple[Token, ...]]]:
    """Yield what a view's mark must count of its array, or a restore could write to a constant."""
    parts = (part for part in table.surroundings.parts.values() if isinstance(part, np.ndarray))
    digests = {id(views.owner_of(part)): 0 for part in parts}
    for number, array in written.arrays.items():
        owner = views.owner_of(array)
        if owner.nbytes != array.nbytes:
            if id(owner) not in digests:
                data = b"" if owner.dtype.hasobject else owner.tobytes()
                digests[id(owner)] = xxh3_64_intdigest(data)
            yield number, (digests[id(owner)], views.view_of(array, owner).offset, array.strides)


def details_for_marks(start: Start, graph: Graph, labels: dict[int, Token]) -> dict[int, Token]:
    """Return what counts in each mark besides its entry, given the names and contents that do."""
    details = dict(labels)
    for number, fingerprint in graph.index.functions.items():
        details[number] = details.get(number), fingerprint.rough
    for number, memory in start.memories.items():
        details[number] = details.get(number), *memory
    return details


def _details(start: Start, graph: Graph) -> dict[int, Token]:
    """An asset counts by its name if it has one, so that new art leaves its holder's mark alone."""
    labels: dict[int, Token] = {n: content for n, content in start.contents.items() if content}
    for number, name in start.names.items():
        if number in start.contents or number in start.declared:
            labels[number] = name
    return details_for_marks(start, graph, labels)


def _asset_clues(
    start: Start, graph: Graph, paths: dict[int, int], addresses: Addresses
) -> Iterator[tuple[int, AssetClues]]:
    """Yield each asset's clues. Its path counts the kind of its owner, unless that is a part."""
    values_of = functools.cache(functools.partial(_plain_values, graph))
    for number, content in start.contents.items():
        owner = addresses.owner_of(number)
        kind = addresses.kinds[owner] if owner in addresses.holders else 0
        path = marks.hashed((paths[number], kind))
        yield number, AssetClues(path, content, None, 0 if owner is None else values_of(owner))


def _plain_values(graph: Graph, number: int) -> int:
    """Return a hash of the numbers and the text in an entry, and in those that it links to."""
    entries = [graph.entries[near] for near in (number, *graph.entries[number].links())]
    tokens = (token for entry in entries for token in (*entry.attributes.values(), *entry.items))
    return marks.hashed([t for t in tokens if type(t) is not Ref and t is not MISSING]) >> 32


def _leftovers(start: Start, graph: Graph) -> set[int]:
    """Return the originals that have only a variable's name, and a fellow with no name at all.

    Its fellows are the objects of its class in the same container, or in the same attribute of
    another instance. So they were probably made by one loop, whose variable now holds the last.
    """
    suspects = {number for number, name in start.names.items() if name.isidentifier()}
    suspects -= start.declared
    classes = {graph.entries[number].shape.name for number in suspects}
    by_role: dict[tuple[object, ...], set[int]] = defaultdict(set)
    for holder, entry in enumerate(graph.entries if suspects else ()):
        for step, held in marks.steps_of(entry):
            held_class = graph.entries[held].shape.name
            if held_class in classes:
                is_attribute = entry.attributes.get(step, MISSING) is held
                role = (entry.shape.name, step) if is_attribute else holder
                by_role[role, held_class].add(held)
    with_unnamed = (fellows for fellows in by_role.values() if fellows - start.names.keys())
    return suspects & set().union(*with_unnamed)

"""A frame as a checksum, or as the fields of a snapshot. `roots` has each root's place in it."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from xxhash import xxh3_64_intdigest

from tiptap_actors.rollback.objects.adapters import results
from tiptap_actors.rollback.objects.frames.nodes import Frame, Node
from tiptap_actors.rollback.objects.stored import graph, ranks, views
from tiptap_actors.rollback.objects.stored.encoder import Encoder, packed
from tiptap_actors.rollback.objects.stored.names import NameTable
from tiptap_actors.rollback.records import Fields
from tiptap_actors.roster.checked_taken import came_from
from tiptap_actors.roster.roster import Roster


class Written(NamedTuple):
    fields: Fields
    nodes: list[Node]
    """The node of each entry. Equal values share an entry, which has the first."""
    may_pass_a_limit: bool


def checksum(frame: Frame, roots: dict[str, int], names: NameTable, seed: int) -> int:
    encoder = _encoded(frame, roots, None, None)
    if encoder.has_ties:
        encoder = _encoded(frame, roots, None, _ranks(frame, roots, names))
    return xxh3_64_intdigest(packed((roots, encoder.object_tokens, encoder.value_tokens)), seed)


def written(frame: Frame, roots: dict[str, int], names: NameTable) -> Written:
    frame = _with_sources(frame, names.parts)
    encoder = _encoded(frame, roots, shapes := graph.Shapes(), None)
    if encoder.has_ties:
        encoder = _encoded(frame, roots, shapes := graph.Shapes(), _ranks(frame, roots, names))
    return _written(encoder, roots, shapes, names)


def _encoded(frame: Frame, roots: dict[str, int], shapes: Any, ranks: Any) -> Encoder:
    encoder = Encoder(frame, shapes, ranks)
    encoder.encode(max(roots.values()) + 1)
    return encoder


def _ranks(frame: Frame, roots: dict[str, int], names: NameTable) -> dict[Node, int]:
    encoder = _encoded(frame, roots, shapes := graph.Shapes(), None)
    ranked = ranks.ranks(graph.Graph(_written(encoder, roots, shapes, names).fields))
    return {
        node: rank for rank, group in zip(ranked, _groups(encoder), strict=True) for node in group
    }


def _groups(encoder: Encoder) -> list[list[Node]]:
    return [[node] for node in encoder.objects] + encoder.values


def _written(encoder: Encoder, roots: dict[str, int], shapes: Any, names: NameTable) -> Written:
    groups, named = _groups(encoder), {}
    for at, group in enumerate(groups):
        if not group[0].info.immutable and not group[0].info.is_root:
            found = [names.name_of(node.live, node.info.is_asset) for node in group]
            if any(found):
                named[at] = min(filter(None, found))
    memories = views.memories(encoder.objects, names)
    fields = graph.write(
        roots, shapes, named, memories, encoder.object_tokens, encoder.value_tokens
    )
    is_heavy = max(encoder.weights, default=0) > graph.MAX_KEY_WEIGHT
    return Written(
        fields, [group[0] for group in groups], is_heavy or len(groups) > graph.MAX_ENTRIES
    )


def _with_sources(frame: Frame, parts: Mapping[str, object]) -> Frame:
    """The frame with each `Taken`'s source: a node, another part's name, or else None."""
    if not any(type(node.info.adapter) is results.TakenAdapter for node in frame.nodes):
        return frame
    held = *((node, node.live) for node in frame.nodes if not node.info.is_local), *parts.items()
    rosters = [(token, live) for token, live in held if isinstance(live, Roster)]
    linked = Frame()
    linked.nodes.extend(frame.nodes)
    linked.values.extend(frame.values)
    for at, value in enumerate(frame.values):
        if type(value) is results.TakenSource:
            sources = (token for token, roster in rosters if came_from(value.taken, roster))
            linked.values[at] = next(sources, None)
    return linked

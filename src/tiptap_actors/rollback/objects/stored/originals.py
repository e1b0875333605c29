"""An *original* is an object that the game held when its State was made.

Only originals keep their identity through a restore: each is found by its mark, wherever it now
is. A later State over the same parts leaves them the marks that the first one gave.
"""

import functools
import weakref
from collections.abc import Callable, Iterator, Mapping
from types import CellType
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from xxhash import xxh3_64_intdigest

from tiptap_actors.rollback.objects.adapters.assets import AssetAdapter
from tiptap_actors.rollback.objects.frames.nodes import Frame, Node, has_local
from tiptap_actors.rollback.objects.frames.weak_targets import targets_of
from tiptap_actors.rollback.objects.stored import marks, views
from tiptap_actors.rollback.objects.stored.entries import AssetClues, Index, Token
from tiptap_actors.rollback.objects.stored.graph import NO_TOKENS, Graph, write
from tiptap_actors.rollback.objects.stored.names import NameTable
from tiptap_actors.rollback.objects.stored.writer import Writer, Written, is_too_large
from tiptap_actors.rollback.records import Fields

_Parts: TypeAlias = frozenset[tuple[str, int]]
_Reference: TypeAlias = Callable[[], object]


class Start:
    """The game as it was when a State was made. Marks are worked out when first needed."""

    def __init__(self, fields: Fields, details: dict[int, Token], contents: dict[int, int]) -> None:
        self.fields, self.details = fields, details
        self.contents = contents
        """For each asset, the hash of its content or 0."""

    def graph(self) -> Graph:
        return Graph(self.fields, may_be_hashed=False)

    @functools.cached_property
    def _marks_and_clues(self) -> tuple[list[int], dict[int, AssetClues]]:
        paths = marks.first_paths(graph := self.graph())
        clues = {at: AssetClues(paths[at], content) for at, content in self.contents.items()}
        return marks.marks_of(graph, paths, self.details), clues

    @property
    def marks(self) -> list[int]:
        return self._marks_and_clues[0]

    @property
    def clues(self) -> dict[int, AssetClues]:
        return self._marks_and_clues[1]


class _Kept(list[object]):
    """The originals that a State keeps alive, by entry. The others are None here."""


class _Record(NamedTuple):
    """All that is known of one State's originals. It keeps none of them alive."""

    start: Start
    kept: "weakref.ref[_Kept]"
    references: list[_Reference | None]
    earlier: list[tuple[_Reference, int]]
    """Those of earlier States over the same parts, with their marks."""

    def objects(self) -> list[object]:
        kept = self.kept() or [None] * len(self.references)
        return [ref() if ref else each for ref, each in zip(self.references, kept, strict=True)]

    def by_mark(self) -> dict[int, object]:
        objects = self.objects()
        found = dict(zip(self.start.marks, objects, strict=True))
        if self.earlier:
            earlier = {mark: each for ref, mark in self.earlier if (each := ref()) is not None}
            has_one, in_use = set(map(id, earlier.values())), set(map(id, objects))
            found = {mark: each for mark, each in found.items() if id(each) not in has_one}
            # After a new match in the same objects, the last match's give way.
            found |= {m: e for m, e in earlier.items() if id(e) in in_use or found.get(m) is None}
        return {mark: each for mark, each in found.items() if mark and each is not None}


_latest: dict[_Parts, tuple[_Record, list["weakref.ref[Any]"]]] = {}
"""By the names and ids of its parts, the latest State's record. Each lasts as long as those."""


class Originals:
    def __init__(self, start: Start, objects: list[object], is_kept: list[bool]) -> None:
        """`objects` has the object of each entry at the start, or None."""
        self._kept = _Kept(
            each if kept else None for each, kept in zip(objects, is_kept, strict=True)
        )
        references = list(map(_weak_reference, objects))
        self._record = _Record(start, weakref.ref(self._kept), references, [])
        self.start = start

    def __reduce__(self) -> tuple[object, ...]:
        # A closure is never copied, and its variables cannot be.
        objects = [None if type(each) is CellType else each for each in self.objects()]
        return _copied, (self.start, objects)

    def objects(self) -> list[object]:
        """By their entries at the start. One that has been freed is None."""
        return self._record.objects()

    def by_mark(self) -> dict[int, object]:
        return self._record.by_mark()

    def is_of_another_game(self, thing: object) -> bool:
        """Whether it is an original of a State over other parts, and not of this one."""
        records = [record for record, _ in list(_latest.values())]
        owners = [each for each in records if any(one is thing for one in each.objects())]
        return bool(owners) and not any(one is thing for one in self.objects())

    def assets(self) -> Iterator[tuple[object, AssetClues]]:
        objects = self.objects() if self.start.clues else []
        return ((objects[at], clues) for at, clues in self.start.clues.items())

    def follow_earlier(self, roots: Mapping[str, object]) -> None:
        """Take the marks of the last State over these parts, and leave ours for the next."""
        key = frozenset((name, id(root)) for name, root in roots.items())
        if found := _latest.get(key):
            own = {id(each): at for at, each in enumerate(self._kept)}
            for mark, each in found[0].by_mark().items():
                reference = _weak_reference(each)
                if reference is None and id(each) in own:
                    reference = functools.partial(_kept_at, self._record.kept, own[id(each)])
                if reference is not None:
                    self._record.earlier.append((reference, mark))
        # An id names a part only while it lives. Where that cannot be watched, the State is.
        watched = roots.values() if all(map(_weak_reference, roots.values())) else [self._kept]
        _latest[key] = self._record, [weakref.ref(each, _forget(key)) for each in watched]


def originals_of(frame: Frame, writer: Writer) -> Originals:
    """A game too large for any snapshot may still roll back, and has none."""
    if is_too_large(frame):
        return Originals(Start(write(Index({}, [], {}), NO_TOKENS, NO_TOKENS), {}, {}), [], [])
    written, names = writer.write(frame), writer.names
    nodes, index = written.nodes, written.index
    contents = {at: 0 if at in index.names else content_of(nodes[at]) for at in written.assets}
    details: dict[int, Token] = {
        at: name
        for at, name in index.names.items()
        # Of two games in one process, only one has these names.
        if not (nodes[at].info.adapter.is_group or names.is_borrowed(nodes[at].live))
    }
    details |= {at: content for at, content in contents.items() if content}
    details |= {at: (details.get(at), each.rough) for at, each in index.functions.items()}
    details |= {at: (details.get(at), *each) for at, each in _memories(written, names)}
    objects = [n.live if n.info.has_identity or not n.info.by_value else None for n in nodes]
    targets = targets_of(frame)
    frame.index()
    is_kept = [id(node.live) not in targets and _must_be_kept(frame, node) for node in nodes]
    return Originals(Start(written.fields(), details, contents), objects, is_kept)


def content_of(asset: Node) -> int:
    """The hash of what tells an asset from others, or 0."""
    adapter = asset.info.adapter
    try:
        content = adapter.content(asset.live) if isinstance(adapter, AssetAdapter) else None
    except RuntimeError:  # as pygame raises once it has quit
        return 0
    return 0 if content is None else marks.hashed((asset.info.name, content))


def _memories(written: Written, names: NameTable) -> Iterator[tuple[int, tuple[Token, ...]]]:
    """A view's mark counts all that it views, or a restore could write through it to a constant."""
    parts = (each for each in names.parts.values() if isinstance(each, np.ndarray))
    digests = {id(views.owner_of(each)): 0 for each in parts}
    for at, array in written.arrays.items():
        owner = views.owner_of(array)
        if owner.nbytes != array.nbytes:
            if id(owner) not in digests:
                data = b"" if owner.dtype.hasobject else owner.tobytes()
                digests[id(owner)] = xxh3_64_intdigest(data)
            yield at, (digests[id(owner)], views.view_of(array, owner).offset, array.strides)


def _must_be_kept(frame: Frame, node: Node) -> bool:
    """One that the game drops may be freed, unless it could have what a snapshot lacks."""
    if node.info.is_asset or node.info.catalog.skipped_names or node.info.catalog.skipped_types:
        return True
    return not node.info.cls.__weakrefoffset__ or has_local(frame.contents(node)[1])


def _weak_reference(each: object) -> _Reference | None:
    return weakref.ref(each) if type(each).__weakrefoffset__ else None


def _kept_at(kept: "weakref.ref[_Kept]", at: int) -> object:
    objects = kept()
    return objects[at] if objects else None


def _forget(key: _Parts) -> Callable[[object], object]:
    return lambda _: _latest.pop(key, None)


def _copied(start: Start, objects: list[object]) -> Originals:
    return Originals(start, objects, [True] * len(objects))

"""An *original* is an object that the game held when its State was made.

Only originals keep their identity through a restore. A snapshot gives each a mark, which finds it
in a game that started exactly alike, and an origin, which finds it in one that started otherwise.

A game may make a second State over the same parts, say for a timeline. An original of both keeps
the mark and the origin that the first State gave it, so that earlier saves still find it.
"""

import functools
import weakref
from collections.abc import Callable, Mapping
from types import CellType
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from tiptap_actors.rollback.objects.capture.nodes import Frame, Node, has_local, places_by_info
from tiptap_actors.rollback.objects.capture.weak_targets import targets_of
from tiptap_actors.rollback.objects.format import played, views
from tiptap_actors.rollback.objects.format.contents import pixel_digest
from tiptap_actors.rollback.objects.format.entries import Origins
from tiptap_actors.rollback.objects.format.names import NameTable
from tiptap_actors.rollback.objects.format.played import numbers_by_id
from tiptap_actors.rollback.objects.format.start import Start, has_identity, start_of
from tiptap_actors.rollback.objects.format.writer import Writer, is_too_large

_Parts: TypeAlias = frozenset[tuple[str, int]]
_Reference: TypeAlias = Callable[[], object]


class Identities(NamedTuple):
    """The mark and the origin of each original. `is_state` tells what an earlier State saw."""

    marks: NDArray[np.uint64]
    origins: Origins


class _Inherited(NamedTuple):
    """What a State took over from the one before it."""

    numbers: list[int]
    """The number that each has here. Those that the game had dropped come after its own."""
    identities: Identities
    first_start: Start
    """That of the first State over these parts."""
    first_references: list[_Reference | None]
    """The originals of that State, by their numbers there."""


class _Kept(list[object]):
    """The originals that a State keeps alive, by number. The others are None here."""


class _Record:
    """All that is known of one State's originals. It keeps none of them alive."""

    def __init__(self, start: Start, objects: list[object], kept: _Kept) -> None:
        self.start = start
        self.kept = weakref.ref(kept)
        self.freed: list[object] = []
        """It gains an element whenever an original is freed, whose id may then be used again."""
        note_freed = self.freed.append
        self.references = [_weak_reference(thing, note_freed) for thing in objects]
        self.inherited: _Inherited | None = None

    def objects(self) -> list[object]:
        kept: list[object] = self.kept() or []
        unkept = [None] * (len(self.references) - len(kept))
        pairs = zip(self.references, [*kept, *unkept], strict=True)
        return [reference() if reference else thing for reference, thing in pairs]

    @functools.cached_property
    def identities(self) -> Identities:
        survey = self.start.survey
        if self.inherited is None:
            return Identities(survey.marks, survey.origins)
        marks = np.resize(survey.marks, len(self.references))
        origins = np.resize(survey.origins, len(self.references))
        numbers = np.array(self.inherited.numbers, np.intp)
        earlier_marks, earlier_origins = self.inherited.identities
        is_in_use = numbers < len(survey.marks)
        # No mark may stand for two objects. One that the game still has keeps its mark. But after
        # a new match in the same game object, those of the last match give way.
        marks[numbers] = 0
        marks[np.isin(marks, earlier_marks[is_in_use])] = 0
        marks[numbers] = np.where(np.isin(earlier_marks, marks), 0, earlier_marks)
        origins[numbers] = earlier_origins
        return Identities(marks, origins)


_latest: dict[_Parts, tuple[_Record, list["weakref.ref[Any]"]]] = {}
"""By the names and ids of its parts, the latest State's record. Each lasts as long as those."""


class Originals:
    def __init__(self, start: Start, objects: list[object], is_kept: list[bool]) -> None:
        """`objects` has the object of each entry at the start, or None for a plain value."""
        self.start = start
        pairs = zip(objects, is_kept, strict=True)
        self._kept = _Kept(thing if must_keep else None for thing, must_keep in pairs)
        self._record = _Record(start, objects, self._kept)
        self._numbers: dict[int, int] | None = None

    def __reduce__(self) -> tuple[object, ...]:
        # A closure is never copied, and its variables cannot be.
        own = self.objects()[: len(self._kept)]
        return _copied, (self.start, [None if type(thing) is CellType else thing for thing in own])

    def objects(self) -> list[object]:
        """Return the originals by their numbers, with None for one that has been freed."""
        return self._record.objects()

    def numbers(self) -> dict[int, int]:
        """Return the number of each original that is still alive, by its id. Do not change it."""
        if self._numbers is None or self._record.freed:
            self._record.freed.clear()
            self._numbers = numbers_by_id(self.objects())
        return self._numbers

    def identities(self) -> Identities:
        return self._record.identities

    def of_first_state(self) -> tuple[Start, list[object]] | None:
        """Return the start and the originals of the first earlier State over these parts."""
        if (inherited := self._record.inherited) is None:
            return None
        references = inherited.first_references
        return inherited.first_start, [reference and reference() for reference in references]

    def state_in(self, frame: Frame, with_pixels: bool) -> set[int]:
        """Return the ids of all in a frame that has shown itself to be state.

        Images that have been painted on count only `with_pixels`, since a frame does not hold the
        pixels of its own tick.
        """
        return _state_in(self._record, frame, self.numbers(), with_pixels)

    def ids_of_other_games(self) -> set[int]:
        """Return the ids of the originals of States over other parts, less those of this one."""
        records = [record for record, _ in list(_latest.values()) if record is not self._record]
        ids = {id(thing) for record in records for thing in record.objects()}
        return ids.difference(map(id, self.objects()))

    def follow_earlier(self, roots: Mapping[str, object], frame: Frame) -> None:
        """Take over from the last State over these parts, and leave a record for the next."""
        key = frozenset((name, id(root)) for name, root in roots.items())
        if found := _latest.get(key):
            self._inherit(found[0], frame)
        # An id names a part only while it lives. Where that cannot be watched, the State is.
        watched = roots.values() if all(map(_weak_reference, roots.values())) else [self._kept]
        _latest[key] = self._record, [weakref.ref(thing, _forget(key)) for thing in watched]

    def _inherit(self, earlier: _Record, frame: Frame) -> None:
        record = self._record
        own_numbers = numbers_by_id(self.objects())
        earlier_objects = earlier.objects()
        # If the earlier State has been freed, its lists and dictionaries are known only by id.
        earlier_numbers = {address: number for number, address in enumerate(earlier.start.ids)}
        earlier_numbers |= numbers_by_id(earlier_objects)
        state = _state_in(earlier, frame, earlier_numbers, with_pixels=True)
        taken, numbers, is_state = [], [], []
        for earlier_number, thing in enumerate(earlier_objects):
            if id(thing) in own_numbers:
                numbers.append(own_numbers[id(thing)])
            elif reference := _weak_reference(thing, record.freed.append):
                numbers.append(len(record.references))
                record.references.append(reference)
            else:
                continue
            taken.append(earlier_number)
            is_state.append(id(thing) in state)
        identities = Identities(earlier.identities.marks[taken], earlier.identities.origins[taken])
        identities.origins["is_state"] |= np.array(is_state, np.uint8)
        first_start = earlier.start
        first_objects = earlier_objects[: len(first_start.ids)]
        if earlier.inherited is not None:
            first_start = earlier.inherited.first_start
            first_objects = [found and found() for found in earlier.inherited.first_references]
        first_references = [self._reference_to(thing, own_numbers) for thing in first_objects]
        record.inherited = _Inherited(numbers, identities, first_start, first_references)

    def _reference_to(self, thing: object, numbers: Mapping[int, int]) -> _Reference | None:
        """Return a way to reach an object for as long as it lives, which does not keep it alive."""
        if (reference := _weak_reference(thing)) or id(thing) not in numbers:
            return reference
        return functools.partial(_kept_at, self._record.kept, numbers[id(thing)])


def originals_of(frame: Frame, writer: Writer, table: NameTable) -> Originals:
    """Return the originals of a game that starts as this frame has it.

    A game that is too large for any snapshot may still roll back, and has none.
    """
    if is_too_large(frame):
        return Originals(Start(), [], [])
    written = writer.write(frame, table.before_play())
    start = start_of(frame, written, table)
    objects = [node.live if has_identity(node) else None for node in written.nodes]
    targets = targets_of(frame)
    frame.index()
    is_kept = [
        id(node.live) not in targets and _must_be_kept(frame, node) for node in written.nodes
    ]
    return Originals(start, objects, is_kept)


def _state_in(
    record: _Record, frame: Frame, numbers: dict[int, int], with_pixels: bool
) -> set[int]:
    start = record.start
    # One that only an earlier State had has no digest here, so it counts as changed.
    digests = start.digests + [-1] * (len(record.references) - len(start.digests))
    changed = played.changed_originals(frame, numbers, digests)
    if with_pixels and start.pixel_digests:
        changed += _painted(frame, numbers, start)
    if record.inherited is not None:
        was_state = record.identities.origins["is_state"].tolist()
        originals = (node for node in frame.nodes if id(node.live) in numbers)
        changed += (node for node in originals if was_state[numbers[id(node.live)]])
    if start.memories:
        changed += _sharing_memory(frame, changed)
    return played.state_ids(frame, changed, numbers)


def _painted(frame: Frame, numbers: dict[int, int], start: Start) -> list[Node]:
    painted = []
    classes = places_by_info(frame.nodes).items()
    for node in [frame.nodes[at] for info, places in classes if info.is_asset for at in places]:
        first_digest = start.pixel_digests.get(numbers.get(id(node.live), -1))
        if first_digest is not None and pixel_digest(node) != first_digest:
            painted.append(node)
    return painted


def _sharing_memory(frame: Frame, changed: list[Node]) -> list[Node]:
    """Return the arrays that share memory with a changed one, since it is all restored together."""
    arrays = (views.array_of(node) for node in changed)
    owners = {id(views.owner_of(array)) for array in arrays if array is not None}
    pairs = ((node, views.array_of(node)) for node in (frame.nodes if owners else ()))
    return [n for n, array in pairs if array is not None and id(views.owner_of(array)) in owners]


def _must_be_kept(frame: Frame, node: Node) -> bool:
    """Return whether an original must outlive the game's use of it, for what a snapshot lacks."""
    if node.info.is_asset or node.info.catalog.skipped_names or node.info.catalog.skipped_types:
        return True
    return not node.info.cls.__weakrefoffset__ or has_local(frame.contents(node)[1])


def _weak_reference(
    thing: object, when_freed: Callable[[Any], object] | None = None
) -> _Reference | None:
    return weakref.ref(thing, when_freed) if type(thing).__weakrefoffset__ else None


def _kept_at(kept: "weakref.ref[_Kept]", number: int) -> object:
    objects = kept()
    return objects[number] if objects else None


def _forget(key: _Parts) -> Callable[[object], object]:
    return lambda _: _latest.pop(key, None)


def _copied(start: Start, objects: list[object]) -> Originals:
    return Originals(start, objects, [True] * len(objects))

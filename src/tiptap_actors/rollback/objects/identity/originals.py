"""Keep track of the live *originals*: the objects that the game held when its State was made.

Only originals keep their identity through a restore. A snapshot gives each a mark, which finds it
in a game that started exactly alike, and an origin, which finds it in one that started otherwise.

An original is normally held by a weak reference, so that it is freed when the game drops it, and a
restore then makes a new one. It is kept alive if it cannot be held weakly, as a list cannot, or if
a new one would lack something, such as a skipped attribute.

A game may make a second State over the same parts, say for a timeline. By then play has changed the
objects, so marks computed afresh would not match earlier saves. The second State therefore
*inherits* from the one before it: an original of both keeps the mark and the origin that the first
State gave it. For this, each State leaves a `_Record` in `_latest_records`, which may outlive the
State and so must keep no original alive.
"""

import functools
import weakref
from collections.abc import Callable, Mapping
from types import CellType
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from tiptap_actors.rollback.objects.capture.nodes import Capture, Node, has_local, positions_by_info
from tiptap_actors.rollback.objects.capture.refusals import ids_of_weak_targets
from tiptap_actors.rollback.objects.format.array_views import array_of, owner_of
from tiptap_actors.rollback.objects.format.entries import Origins
from tiptap_actors.rollback.objects.format.writer import Writer, has_too_many_objects
from tiptap_actors.rollback.objects.identity.asset_hashes import pixel_digest
from tiptap_actors.rollback.objects.identity.changed_by_play import (
    changed_originals,
    ids_of_all_state,
    index_by_id,
)
from tiptap_actors.rollback.objects.identity.names import NameTable
from tiptap_actors.rollback.objects.identity.start import Start, has_identity, record_start

_PartsKey: TypeAlias = frozenset[tuple[str, int]]
"""The name and the id of each of a State's roots."""

_Reference: TypeAlias = Callable[[], object]
"""Works like a weak reference: it returns an object, or None once that has been freed."""

_DIGEST_THAT_NEVER_MATCHES = -1


class Identities(NamedTuple):
    """The mark and the origin of each original, by its number.

    An origin's `is_state` is set here only if an earlier State saw that original change.
    """

    marks: NDArray[np.uint64]
    origins: Origins


class _Inheritance(NamedTuple):
    """What a State took over from the one before it."""

    numbers: list[int]
    """The number, in this State, of each inherited original. Those that the game had dropped by
    the time that this State was made are numbered after its own."""
    identities: Identities
    """The marks and origins that they had, in the order of `numbers`."""
    first_start: Start
    """The start of the very first State over these parts. Snapshots of version 3 need it."""
    first_references: list[_Reference | None]
    """The originals of that first State, by their numbers there."""


class _KeptAlive(list[object]):
    """By number, the originals that a State keeps alive, with None for the others.

    It is a subclass because a plain list cannot be the target of a weak reference.
    """


class _Record:
    """All that is known of one State's originals. It keeps none of them alive."""

    def __init__(self, start: Start, objects: list[object], kept_alive: _KeptAlive) -> None:
        self.start = start
        self.kept_alive = weakref.ref(kept_alive)
        self.freed: list[object] = []
        """This gains an element whenever an original is freed, since its id may be used again."""
        note_freed = self.freed.append
        self.references = [_weak_reference(live, note_freed) for live in objects]
        """By number, a weak reference to each original, or None if its type allows none."""
        self.inheritance: _Inheritance | None = None

    def objects(self) -> list[object]:
        """Return the originals by their numbers, with None for one that has been freed."""
        kept_alive: list[object] = self.kept_alive() or []
        padding = [None] * (len(self.references) - len(kept_alive))
        pairs = zip(self.references, [*kept_alive, *padding], strict=True)
        return [reference() if reference else kept for reference, kept in pairs]

    @functools.cached_property
    def identities(self) -> Identities:
        """The marks and origins from this State's start, overridden by those that it inherited."""
        analysis = self.start.analysis
        if self.inheritance is None:
            return Identities(analysis.marks, analysis.origins)

        # Every element that the resizing adds is for an inherited original, and is set below.
        marks = np.resize(analysis.marks, len(self.references))
        origins = np.resize(analysis.origins, len(self.references))
        inherited = np.array(self.inheritance.numbers, np.intp)
        earlier_marks, earlier_origins = self.inheritance.identities
        origins[inherited] = earlier_origins

        # No mark may stand for two objects. An inherited original that the game still holds keeps
        # its mark, so a new original with the same mark loses it.
        marks[inherited] = 0
        is_still_held = inherited < len(analysis.marks)
        marks[np.isin(marks, earlier_marks[is_still_held])] = 0
        # An inherited original that the game has dropped loses its mark if a new original has the
        # same one. That happens when a new match is set up in the same game object.
        is_taken = np.isin(earlier_marks, marks)
        marks[inherited] = np.where(is_taken, 0, earlier_marks)
        return Identities(marks, origins)

    def state_ids(
        self, capture: Capture, numbers_by_id: dict[int, int], with_pixels: bool
    ) -> set[int]:
        """Return the ids of all in a capture that is state, by comparing it with the start."""
        start = self.start
        # An original that only an earlier State had has no digest here, so it counts as changed.
        missing_count = len(self.references) - len(start.digests)
        digests = start.digests + [_DIGEST_THAT_NEVER_MATCHES] * missing_count
        changed = changed_originals(capture, numbers_by_id, digests)

        if with_pixels and start.pixel_digests:
            changed += _painted_images(capture, numbers_by_id, start)
        if self.inheritance is not None:
            was_state = self.identities.origins["is_state"].tolist()
            originals = (node for node in capture.nodes if id(node.live) in numbers_by_id)
            changed += (node for node in originals if was_state[numbers_by_id[id(node.live)]])
        if start.array_views:
            changed += _arrays_sharing_memory(capture, changed)
        return ids_of_all_state(capture, changed, numbers_by_id)


_latest_records: dict[_PartsKey, tuple[_Record, list["weakref.ref[Any]"]]] = {}
"""The record of the latest State over each set of parts, with the weak references whose callbacks
remove it when one of those parts is freed."""


class Originals:
    """The originals of one State. `start` is what was recorded of them when it was made."""

    def __init__(self, start: Start, objects: list[object], keep_alive: list[bool]) -> None:
        """`objects` has the object of each entry of the start, or None for a plain value."""
        self.start = start
        pairs = zip(objects, keep_alive, strict=True)
        self._kept_alive = _KeptAlive(live if must_keep else None for live, must_keep in pairs)
        self._record = _Record(start, objects, self._kept_alive)
        self._numbers_by_id: dict[int, int] | None = None

    def __reduce__(self) -> tuple[object, ...]:
        """Copy the originals along with the State, without those that it only inherited."""
        own_objects = self.objects()[: len(self._kept_alive)]
        # A closure is never copied, and the cells that hold its variables cannot be.
        copyable = [None if type(live) is CellType else live for live in own_objects]
        return _rebuild_copy, (self.start, copyable)

    def objects(self) -> list[object]:
        """Return the originals by their numbers, with None for one that has been freed."""
        return self._record.objects()

    def numbers_by_id(self) -> dict[int, int]:
        """Return the number of each original that is still alive, by its id. Do not change it."""
        if self._numbers_by_id is None or self._record.freed:
            self._record.freed.clear()
            self._numbers_by_id = index_by_id(self.objects())
        return self._numbers_by_id

    def identities(self) -> Identities:
        """Return the mark and the origin of each original. The first call computes them."""
        return self._record.identities

    def first_state_originals(self) -> tuple[Start, list[object]] | None:
        """Return the start and the originals of the first State over these parts.

        Return None if this State is the first.
        """
        inheritance = self._record.inheritance
        if inheritance is None:
            return None
        return inheritance.first_start, _follow_references(inheritance.first_references)

    def state_ids(self, capture: Capture, with_pixels: bool) -> set[int]:
        """Return the ids of all in a capture that is state.

        An image that has been painted on counts only `with_pixels`. A capture holds no pixels, so
        pass False unless the capture is of the game as it is now.
        """
        return self._record.state_ids(capture, self.numbers_by_id(), with_pixels)

    def ids_of_other_games(self) -> set[int]:
        """Return the ids of the originals of States over other parts, less those of this one."""
        ids: set[int] = set()
        for record, _ in list(_latest_records.values()):  # a copy, since freeing a part removes one
            if record is not self._record:
                ids.update(map(id, record.objects()))
        return ids.difference(map(id, self.objects()))

    def inherit_from_earlier_state(self, roots: Mapping[str, object], capture: Capture) -> None:
        """Inherit from the last State over these parts, if any, and leave a record for the next."""
        key = frozenset((name, id(root)) for name, root in roots.items())
        if latest := _latest_records.get(key):
            earlier_record, _ = latest
            self._inherit(earlier_record, capture)

        # An id stands for a part only while that lives, so the record must go when the part does.
        # If a part allows no weak reference, the record goes with this State instead.
        can_watch_roots = all(map(_weak_reference, roots.values()))
        watched = roots.values() if can_watch_roots else [self._kept_alive]
        watchers = [weakref.ref(live, _record_remover(key)) for live in watched]
        _latest_records[key] = self._record, watchers

    def _inherit(self, earlier: _Record, capture: Capture) -> None:
        """Take over the marks and origins of an earlier State's originals that are still alive."""
        own_numbers_by_id = index_by_id(self.objects())
        earlier_objects = earlier.objects()

        # If the earlier State has been freed, its lists and dictionaries are known only by id.
        earlier_numbers_by_id = {
            object_id: number for number, object_id in enumerate(earlier.start.ids)
        }
        earlier_numbers_by_id |= index_by_id(earlier_objects)
        state_ids = earlier.state_ids(capture, earlier_numbers_by_id, with_pixels=True)

        record = self._record
        numbers = []
        earlier_numbers = []
        is_state = []
        for earlier_number, live in enumerate(earlier_objects):
            if id(live) in own_numbers_by_id:
                numbers.append(own_numbers_by_id[id(live)])
            elif reference := _weak_reference(live, record.freed.append):
                # The game has dropped it, but it is alive, and an earlier save may bring it back.
                numbers.append(len(record.references))
                record.references.append(reference)
            else:
                continue
            earlier_numbers.append(earlier_number)
            is_state.append(id(live) in state_ids)

        marks = earlier.identities.marks[earlier_numbers]
        origins = earlier.identities.origins[earlier_numbers]
        origins["is_state"] |= np.array(is_state, np.uint8)

        if earlier.inheritance is None:
            first_start = earlier.start
            first_objects = earlier_objects[: len(first_start.ids)]
        else:
            first_start = earlier.inheritance.first_start
            first_objects = _follow_references(earlier.inheritance.first_references)
        first_references = [self._reference_to(live, own_numbers_by_id) for live in first_objects]

        identities = Identities(marks, origins)
        record.inheritance = _Inheritance(numbers, identities, first_start, first_references)

    def _reference_to(self, live: object, numbers_by_id: Mapping[int, int]) -> _Reference | None:
        """Return a way to reach an object that does not keep it alive, or None if there is none.

        An object that allows no weak reference can still be reached if this State keeps it alive.
        """
        if reference := _weak_reference(live):
            return reference
        if id(live) not in numbers_by_id:
            return None
        return functools.partial(_kept_original, self._record.kept_alive, numbers_by_id[id(live)])


def record_originals(capture: Capture, writer: Writer, table: NameTable) -> Originals:
    """Record the start of a game that is as this capture has it, and return its originals.

    A game that is too large for any snapshot may still roll back, and has no originals.
    """
    if has_too_many_objects(capture):
        return Originals(Start(), [], [])
    draft = writer.write(capture, table.names_before_play())
    start = record_start(capture, draft, table)
    objects = [node.live if has_identity(node) else None for node in draft.nodes]

    # Keeping the target of one of the game's weak references alive would change how it plays.
    weak_target_ids = ids_of_weak_targets(capture)
    capture.index()
    keep_alive = [
        id(node.live) not in weak_target_ids and _must_be_kept_alive(capture, node)
        for node in draft.nodes
    ]
    return Originals(start, objects, keep_alive)


def _must_be_kept_alive(capture: Capture, node: Node) -> bool:
    """Return whether an original cannot be held weakly, or may hold what a snapshot lacks."""
    info = node.info
    if info.is_asset or info.catalog.skipped_names or info.catalog.skipped_types:
        return True
    if not info.cls.__weakrefoffset__:
        return True
    _, attributes, _ = capture.contents(node)
    return has_local(attributes)


def _painted_images(capture: Capture, numbers_by_id: dict[int, int], start: Start) -> list[Node]:
    """Return the nodes of the original images whose pixels have changed since the start."""
    painted = []
    for info, positions in positions_by_info(capture.nodes).items():
        if not info.is_asset:
            continue
        for position in positions:
            node = capture.nodes[position]
            number = numbers_by_id.get(id(node.live))
            if number in start.pixel_digests and pixel_digest(node) != start.pixel_digests[number]:
                painted.append(node)
    return painted


def _arrays_sharing_memory(capture: Capture, changed: list[Node]) -> list[Node]:
    """Return the arrays that share memory with a changed one, since it is all restored together."""
    owner_ids = {id(owner_of(array)) for array in map(array_of, changed) if array is not None}
    if not owner_ids:
        return []
    sharing = []
    for node in capture.nodes:
        array = array_of(node)
        if array is not None and id(owner_of(array)) in owner_ids:
            sharing.append(node)
    return sharing


def _weak_reference(
    live: object, when_freed: Callable[[Any], object] | None = None
) -> _Reference | None:
    """Return a weak reference to an object, or None if its type allows none."""
    return weakref.ref(live, when_freed) if type(live).__weakrefoffset__ else None


def _follow_references(references: list[_Reference | None]) -> list[object]:
    return [reference() if reference else None for reference in references]


def _kept_original(kept_alive: "weakref.ref[_KeptAlive]", number: int) -> object:
    """Return the original that a State keeps under this number, or None if the State is gone."""
    objects = kept_alive()
    return objects[number] if objects else None


def _record_remover(key: _PartsKey) -> Callable[[object], object]:
    """Return a callback for a weak reference, which drops the record that has this key."""
    return lambda _: _latest_records.pop(key, None)


def _rebuild_copy(start: Start, objects: list[object]) -> Originals:
    """Return the originals of a copied or unpickled State, which keeps them all alive."""
    return Originals(start, objects, keep_alive=[True] * len(objects))

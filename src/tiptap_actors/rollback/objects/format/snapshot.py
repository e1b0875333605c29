"""This module writes a snapshot: a frame's entries, and all that finds their objects again."""

from collections.abc import Container
from itertools import compress, count, filterfalse, repeat

import numpy as np
from numpy.typing import NDArray

from tiptap_actors.rollback.objects.capture.nodes import Frame
from tiptap_actors.rollback.objects.format import class_notes
from tiptap_actors.rollback.objects.format.asset_clues import ClueWriter
from tiptap_actors.rollback.objects.format.contents import NamedContents
from tiptap_actors.rollback.objects.format.entries import ORIGIN
from tiptap_actors.rollback.objects.format.given import GivenAssets
from tiptap_actors.rollback.objects.format.graph import Graph
from tiptap_actors.rollback.objects.format.names import CurrentNames, NameTable
from tiptap_actors.rollback.objects.format.originals import Originals
from tiptap_actors.rollback.objects.format.writer import Writer, Written
from tiptap_actors.rollback.parts.records import MARKS, ORIGINS, Fields, as_field

_MOST_NAMES = 4


class SnapshotWriter:
    """Writes the snapshots of one State's objects."""

    def __init__(
        self, writer: Writer, table: NameTable, originals: Originals, given: GivenAssets
    ) -> None:
        self.writer = writer
        self.table = table
        self.originals = originals
        self.given = given
        self.contents = NamedContents()
        self._assigned = class_notes.Assigned()

    def fields(self, frame: Frame, is_save: bool) -> Fields:
        """Return the fields of a frame's snapshot.

        A save must open in any launch of the game. A timeline's snapshot is for a game that started
        alike, so it leaves out the pixels of originals and the checks on what is in `assets=`.
        """
        self.table.search(frame)
        start = self.originals.start
        numbers = self.originals.numbers()
        state = self.originals.state_in(frame, with_pixels=is_save)
        names = self.table.during(state)
        written = self.writer.write(frame, names)
        index = written.index
        entry_numbers = np.array(list(map(numbers.get, written.ids, repeat(-1))), np.intp)
        index.other_names = _other_names(written, names)
        index.leftovers = self._leftovers(written, names, numbers)
        index.variables = self._variables(written, entry_numbers)
        index.assigned = self._assigned.by_class(written)
        index.first_attributes = start.survey.attributes
        index.skipped = class_notes.skipped(written)
        index.flags = class_notes.flags(written)
        index.scenery = self.table.surroundings.scenery.sizes
        clues = ClueWriter(written, names, start, numbers)
        if is_save:
            index.assets = clues.for_save(state, set(index.leftovers), self.given, self.contents)
            index.given = self.given.stored(set(index.names.values()))
        else:
            index.assets = clues.for_match()
        index.pictures = clues.pictures.stored
        fields = written.fields() | self._identities(entry_numbers, written.ids, state)
        if written.has_heavy_value:
            Graph(fields)  # raises now, if it would on being opened
        return fields

    def with_state_of(self, fields: Fields, later: Frame) -> Fields:
        """Return a snapshot that also knows which of its originals had changed by a later frame.

        Play has changed nothing yet in a replay's first state. Without this, a hero that starts at
        random and that a global holds would be taken for a constant there.
        """
        objects = self.originals.objects()
        state = self.originals.state_in(later, with_pixels=False)
        is_state = np.fromiter(map(state.__contains__, map(id, objects)), bool, len(objects))
        marks = np.frombuffer(fields[MARKS].tobytes(), "<u8")
        origins = np.frombuffer(fields[ORIGINS].tobytes(), ORIGIN).copy()
        origins["is_state"] |= np.isin(
            marks[marks != 0], self.originals.identities().marks[is_state]
        )
        return fields | {ORIGINS: as_field(origins.tobytes())}

    def _identities(self, numbers: NDArray[np.intp], ids: list[int], state: set[int]) -> Fields:
        """Return the fields of marks and origins, given each entry's original's number or -1."""
        identities = self.originals.identities()
        marks = np.zeros(len(numbers), "<u8")
        marks[numbers >= 0] = identities.marks[numbers[numbers >= 0]]
        marked = np.flatnonzero(marks)
        origins = identities.origins.take(numbers[marked])
        is_state = np.frombuffer(bytes(map(state.__contains__, ids)), np.uint8)
        origins["is_state"] = is_state[marked]
        return {MARKS: as_field(marks.tobytes()), ORIGINS: as_field(origins.tobytes())}

    def _variables(self, written: Written, numbers: NDArray[np.intp]) -> dict[int, tuple[str, ...]]:
        """Return the variables that held each original. A constant's names stand in for them."""
        of_originals = self.originals.start.variables.of_originals
        is_held = map(of_originals.__contains__, numbers.tolist() if of_originals else ())
        entries = filterfalse(written.index.names.__contains__, compress(count(), is_held))
        return {at: of_originals[numbers[at]] for at in entries}

    def _leftovers(
        self, written: Written, names: CurrentNames, numbers: dict[int, int]
    ) -> tuple[int, ...]:
        """Return the entries whose every name begins at a variable that points at one of many."""
        leftovers: Container[int] = self.originals.start.survey.leftovers
        if not leftovers:
            return ()
        entries = []
        for at in written.index.names:
            live = written.nodes[at].live
            starts = ((*name.through, id(live))[0] for name in names.all_names_of(live))
            if all(numbers.get(address) in leftovers for address in starts):
                entries.append(at)
        return tuple(entries)


def _other_names(written: Written, names: CurrentNames) -> dict[int, tuple[str, ...]]:
    """Return a few further names for each entry whose name does not come from `assets=`."""
    table = names.table
    other_names = {}
    for at in written.index.names:
        if written.ids[at] in table.with_several_names:
            live = written.nodes[at].live
            others = [] if table.is_declared(live) else names.all_names_of(live)[1:_MOST_NAMES]
            other_names[at] = tuple(name.text for name in others)
    return {at: others for at, others in other_names.items() if others}

"""Put a snapshot together: a capture's entries, and all that recognises their objects again."""

from collections.abc import Container
from itertools import compress, count, repeat

import numpy as np
from numpy.typing import NDArray

from tiptap_actors.rollback.objects.capture.nodes import Capture
from tiptap_actors.rollback.objects.format import class_notes
from tiptap_actors.rollback.objects.format.entries import ORIGIN
from tiptap_actors.rollback.objects.format.graph import Graph
from tiptap_actors.rollback.objects.format.writer import Draft, Writer
from tiptap_actors.rollback.objects.identity.asset_clues import ClueWriter
from tiptap_actors.rollback.objects.identity.asset_hashes import ContentHashCache
from tiptap_actors.rollback.objects.identity.given_assets import GivenAssets
from tiptap_actors.rollback.objects.identity.lost_attributes import refuse_lost_attributes
from tiptap_actors.rollback.objects.identity.names import NameTable, UsableNames
from tiptap_actors.rollback.objects.identity.originals import Originals
from tiptap_actors.rollback.parts.records import MARKS, ORIGINS, Fields, as_field

_MAX_OTHER_NAMES = 3
_NOT_AN_ORIGINAL = -1


class SnapshotWriter:
    """Writes the snapshots of one State's objects. A restore consults its attributes too."""

    def __init__(
        self, writer: Writer, name_table: NameTable, originals: Originals, given_assets: GivenAssets
    ) -> None:
        self.writer = writer
        self.name_table = name_table
        self.originals = originals
        self.given_assets = given_assets
        self.content_hashes = ContentHashCache()
        self._assigned_attributes = class_notes.AssignedAttributes()

    def fields(self, capture: Capture, is_save: bool) -> Fields:
        """Return the fields of a capture's snapshot. Raise SnapshotError if it could never open.

        A save must open in any launch of the game. A timeline's snapshot is for a game that started
        alike, so it leaves out the pixels of originals and the checks on what is in `assets=`.
        """
        # An object that is state has no name, so the state must be known before the writing.
        self.name_table.search(capture)
        numbers_by_id = self.originals.numbers_by_id()
        state_ids = self.originals.state_ids(capture, with_pixels=is_save)
        names = self.name_table.usable_names(state_ids)
        draft = self.writer.write(capture, names)

        # For each entry, the number of its object among the originals.
        numbers = map(numbers_by_id.get, draft.ids, repeat(_NOT_AN_ORIGINAL))
        original_numbers = np.array(list(numbers), np.intp)

        index = draft.index
        index.other_names = _other_names(draft, names)
        index.leftovers = self._leftover_entries(draft, names, numbers_by_id)
        index.variables = self._variables_by_entry(draft, original_numbers)
        index.scenery = self.name_table.surroundings.scenery.sprite_counts
        self._add_class_notes(draft)

        clues = ClueWriter(draft, names, self.originals.start, numbers_by_id)
        if is_save:
            refuse_lost_attributes(capture, self.writer.roots, names, numbers_by_id)
            leftovers = set(index.leftovers)
            index.assets = clues.for_save(
                state_ids, leftovers, self.given_assets, self.content_hashes
            )
            index.given = self.given_assets.records_for_save(set(index.names.values()))
        else:
            index.assets = clues.for_timeline()
        index.pictures = clues.pictures.stored

        fields = draft.fields() | self._marks_and_origins(draft, original_numbers, state_ids)
        if draft.has_heavy_value:
            Graph(fields)  # if that value is a key, this raises the error that a restore would
        return fields

    def with_later_state(self, fields: Fields, later: Capture) -> Fields:
        """Return a snapshot's fields, with whatever is state in a later capture recorded as state.

        Play has changed nothing yet in a replay's first snapshot. Without this, a hero who starts
        at random and whom a global holds would be taken for a constant there.
        """
        objects = self.originals.objects()
        state_ids = self.originals.state_ids(later, with_pixels=False)
        is_state = np.fromiter(map(state_ids.__contains__, map(id, objects)), bool, len(objects))
        marks_of_state = self.originals.identities().marks[is_state]

        marks = np.frombuffer(fields[MARKS].tobytes(), "<u8")
        origins = np.frombuffer(fields[ORIGINS].tobytes(), ORIGIN).copy()
        origins["is_state"] |= np.isin(marks[marks != 0], marks_of_state)
        return fields | {ORIGINS: as_field(origins.tobytes())}

    def _add_class_notes(self, draft: Draft) -> None:
        """Add to the index the facts about classes by which a restore notices a patch."""
        index = draft.index
        index.assigned = self._assigned_attributes.by_class(draft)
        index.first_attributes = self.originals.start.analysis.attributes
        index.skipped = class_notes.skipped_attributes(draft)
        index.flags = class_notes.flag_members(draft)

    def _marks_and_origins(
        self, draft: Draft, original_numbers: NDArray[np.intp], state_ids: set[int]
    ) -> Fields:
        """Return the fields with a mark for every entry, and an origin for each that is not 0."""
        identities = self.originals.identities()
        is_original = original_numbers != _NOT_AN_ORIGINAL
        marks = np.zeros(len(original_numbers), "<u8")
        marks[is_original] = identities.marks[original_numbers[is_original]]

        marked_entries = np.flatnonzero(marks)
        origins = identities.origins.take(original_numbers[marked_entries])
        is_state = np.frombuffer(bytes(map(state_ids.__contains__, draft.ids)), np.uint8)
        origins["is_state"] = is_state[marked_entries]
        return {MARKS: as_field(marks.tobytes()), ORIGINS: as_field(origins.tobytes())}

    def _variables_by_entry(
        self, draft: Draft, original_numbers: NDArray[np.intp]
    ) -> dict[int, tuple[str, ...]]:
        """Return the variables that held each original. For a constant, its names serve instead."""
        variables = self.originals.start.variables.by_original
        if not variables:
            return {}
        # This finds the entries that have variables without a Python loop over every entry.
        has_variables = map(variables.__contains__, original_numbers.tolist())
        return {
            entry: variables[original_numbers[entry]]
            for entry in compress(count(), has_variables)
            if entry not in draft.index.names
        }

    def _leftover_entries(
        self, draft: Draft, names: UsableNames, numbers_by_id: dict[int, int]
    ) -> tuple[int, ...]:
        """Return the entries whose every name begins at a leftover variable (see `start`)."""
        leftovers: Container[int] = self.originals.start.analysis.leftovers
        if not leftovers:
            return ()
        entries = []
        for entry in draft.index.names:
            live = draft.nodes[entry].live
            # The id of the first original along each name, which may be the object itself.
            first_ids = [
                name.via_originals[0] if name.via_originals else id(live)
                for name in names.all_names_of(live)
            ]
            if all(numbers_by_id.get(first_id) in leftovers for first_id in first_ids):
                entries.append(entry)
        return tuple(entries)


def _other_names(draft: Draft, names: UsableNames) -> dict[int, tuple[str, ...]]:
    """Return a few more names for each named entry. An entry with a declared name needs none."""
    table = names.table
    other_names = {}
    for entry in draft.index.names:
        if draft.ids[entry] not in table.ids_with_several_names:
            continue
        live = draft.nodes[entry].live
        if not table.is_declared(live):
            others = names.all_names_of(live)[1:]
            if others:
                other_names[entry] = tuple(name.text for name in others[:_MAX_OTHER_NAMES])
    return other_names

"""`diff` names the values on which two snapshots disagree. It needs no rules or game code.

Snapshots describe themselves, so parts are paired by name and compared according to their type.
Each `_add_..._differences` function appends to one shared list, so that the limit on its length
holds for the whole comparison. The ordinary objects are the exception: their `Comparison` fills a
list of its own up to the same limit.
"""

from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from tiptap_actors import _container
from tiptap_actors.rollback.objects.diff.comparison import Comparison
from tiptap_actors.rollback.objects.format import graph
from tiptap_actors.rollback.parts import records, rosters
from tiptap_actors.rollback.parts.differences import Difference, add_array_differences
from tiptap_actors.rollback.parts.generators import NUMPY_INTEGER_BYTES
from tiptap_actors.rollback.parts.records import Record, describe_field
from tiptap_actors.roster.memory.columns import Columns
from tiptap_actors.roster.memory.layout import EffectNote, Layout, Notes
from tiptap_actors.roster.saves import snapshots


def diff(snapshot_a: _container.Bytes, snapshot_b: _container.Bytes) -> list[Difference]:
    """Return every difference between two state snapshots, or two roster snapshots.

    Raises SnapshotError if either is damaged. Two rosters alone are the part "roster". The
    comparison of ordinary objects stops at 100,000 differences. Once the list has that many, each
    further field of a roster or an array adds only its first.

    A difference's `field` depends on the sort of part:

    Roster, by row    Each resource, with `RESOURCE.delay`, `.maximum`, `.regen_carry` and
                      `.decay_carry`; `spawned`, `generation`, `team`, `kind`, `countdown` and
                      `protection`; `EFFECT.remaining`, `.stacks`, `.next_pulse`, `.amount`,
                      `.source` and `.source_team`; `attacker.N` and `attacker.N.ticks`, where 0 is
                      the latest.
    Roster, whole     `elapsed`, `next_row`, `allied` by pair of teams, and the keys of its header.
    Array             "", or for a structured one each field, with dots for nested ones. If the
                      types or shapes differ, there is one difference, which shows those.
    Generator         Each field of its state, such as `key` or `position`. A difference here means
                      that one side drew more numbers, or had another seed.
    Ordinary objects  The path from the part, such as `aliens[31].rect.x`. An object that one side
                      lacks differs once, and does not shift those after it.
    Own `snapshot()`  Each key of its dictionary, or "" for bytes, which differ as one value.
    """
    data_a = _container.freeze_bytes(snapshot_a)
    if not data_a.startswith(_container.ROSTER):
        return _compare_states(records.read(data_a), records.read(snapshot_b))

    differences: list[Difference] = []
    left, right = snapshots.read(data_a), snapshots.read(snapshot_b)
    _add_roster_differences("roster", left, right, differences)
    return differences


def _compare_states(left: dict[str, Record], right: dict[str, Record]) -> list[Difference]:
    """Return the differences between the records of two state snapshots, in order of name."""
    # Reading these first refuses a damaged part, even if the other side has nothing to compare.
    left_rosters, right_rosters = rosters.read_rosters(left), rosters.read_rosters(right)
    left_objects, right_objects = graph.read_from_state(left), graph.read_from_state(right)

    differences: list[Difference] = []
    for name in sorted(left | right):
        left_type = left[name].type if name in left else None
        right_type = right[name].type if name in right else None
        types_present = {left_type, right_type} - {None}

        if types_present == {"objects"}:  # a side without that part counts as having no objects
            comparison = Comparison(left_objects, right_objects, _compare_lone_records)
            differences += comparison.differences()
        elif left_type != right_type:
            differences.append(Difference(name, "", None, left_type, right_type))
        elif left_type == "roster":
            _add_roster_differences(name, left_rosters[name], right_rosters[name], differences)
        else:
            _add_record_differences(name, left[name], right[name], differences)
    return differences


def _compare_lone_records(left: Record, right: Record) -> list[Difference]:
    """Return the differences between two rosters, arrays or generators found among the objects."""
    return _compare_states({"": left}, {"": right})


def _add_roster_differences(
    part: str, left: Columns, right: Columns, differences: list[Difference]
) -> None:
    """Compare two rosters: their headers, their whole-roster fields, and the rows that both have.

    A column that only one side has is not listed, since the headers differ already.
    """
    _add_header_differences(part, left.layout, right.layout, differences)

    shared_rows = slice(min(left.layout.capacity, right.layout.capacity))
    for by_row in (False, True):
        selection = shared_rows if by_row else ...
        right_fields = right.fields(by_row)
        for key, left_values in left.fields(by_row).items():
            if key in right_fields:
                _column, field = key
                pair = _at_same_width(left_values[selection], right_fields[key][selection])
                add_array_differences(part, field, *pair, differences)


def _at_same_width(left: NDArray[Any], right: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
    """Return two columns in one type that holds both, since rules may differ in their `bits`."""
    wider = np.promote_types(left.dtype, right.dtype)
    return left.astype(wider, copy=False), right.astype(wider, copy=False)


def _add_header_differences(
    part: str, left: Layout, right: Layout, differences: list[Difference]
) -> None:
    """Append a `Difference` for each key on which the headers of two roster snapshots disagree.

    A header is read as a `Layout`, which explains each key. The key `remainders` never differs
    here, because `snapshots.read` clears it. Remainders are compared by row, like any other column.
    """
    if left.rules == right.rules:  # these are the fingerprints of the rules
        # Before version 3, a header had no notes of the effects and no tick rate. Under the same
        # rules, the lack of those is no difference.
        left, right = left.without_notes(), right.without_notes()

    right_header = msgspec.structs.asdict(right)
    for key, value in msgspec.structs.asdict(left).items():
        if key == "notes":
            _add_note_differences(part, dict(left.notes), dict(right.notes), differences)
        elif value != right_header[key]:
            differences.append(Difference(part, key, None, value, right_header[key]))


def _add_note_differences(
    part: str, left: Notes, right: Notes, differences: list[Difference]
) -> None:
    """Append a `Difference` for each key on which two headers' notes of an effect disagree.

    All the notes together are nested too deeply to print as one value.
    """
    for effect in left | right:
        left_note = msgspec.structs.asdict(left.get(effect, EffectNote()))
        right_note = msgspec.structs.asdict(right.get(effect, EffectNote()))
        for key, value in left_note.items():
            if value != right_note[key]:
                field = f"notes.{effect}.{key}"
                differences.append(Difference(part, field, None, value, right_note[key]))


def _add_record_differences(
    part: str, left: Record, right: Record, differences: list[Difference]
) -> None:
    """Compare two records of one type, other than rosters and objects.

    An array's fields are compared element by element, and any other part's fields whole.
    """
    for name in left.fields | right.fields:
        left_field, right_field = left.fields.get(name), right.fields.get(name)
        left_form = None if left_field is None else describe_field(left_field)
        right_form = None if right_field is None else describe_field(right_field)
        have_same_form = left_form == right_form

        if left.type == "array":
            if have_same_form:
                add_array_differences(
                    part, name, left.fields[name], right.fields[name], differences
                )
            else:
                differences.append(Difference(part, name, None, left_form, right_form))
        elif not have_same_form or left.fields[name].tobytes() != right.fields[name].tobytes():
            left_value = _as_single_value(left, left_field)
            right_value = _as_single_value(right, right_field)
            differences.append(Difference(part, name, None, left_value, right_value))


def _as_single_value(record: Record, field: NDArray[Any] | None) -> Any:
    """Return a whole field as one number or one string of bytes, or None if it is absent."""
    if field is None:
        return None
    if field.ndim == 0:
        return field.item()
    if record.type == "generator" and field.nbytes == NUMPY_INTEGER_BYTES:
        return int.from_bytes(field.tobytes(), "little")
    return field.tobytes()

"""This module restores a snapshot into all of a state's parts, or else into none of them.

A restore has four phases, ordered so that a refusal can always leave the game as it was.

1. **Parse.** Each part checks its record and turns it into a value. Nothing has changed yet, and
   most refusals come here.
2. **Load what may still refuse.** A custom part runs the game's own `restore`, which may raise, so
   each one's old value is kept and put back if need be. The objects part comes next, and undoes its
   own changes if it fails.
3. **Load the other parts,** which cannot fail.
4. **Call `after_load`,** which runs the `__rollback_loaded__` hooks of the game's objects. An
   object may have an attribute that the snapshot lacks, and that its hook is expected to set. If
   the hook does not, the snapshot is refused after all, and every part is put back.
"""

import warnings
from functools import partial
from typing import Any, NamedTuple

from tiptap_actors._container import Bytes
from tiptap_actors.errors import SnapshotError, escape_controls, short_repr
from tiptap_actors.rollback.objects.garbage_collector import collector_paused
from tiptap_actors.rollback.objects.out_of_memory import refuse_if_out_of_memory
from tiptap_actors.rollback.objects.part import ObjectsPart
from tiptap_actors.rollback.objects.restore.restore import Restore
from tiptap_actors.rollback.parts import records
from tiptap_actors.rollback.parts.part import Migration, Part, parse_record
from tiptap_actors.rollback.parts.records import OBJECTS, Record
from tiptap_actors.rollback.state.part_list import PartList

_MAX_REASON_LENGTH = 400


class RestoreWarning(UserWarning):
    """A restore went through, but left something behind. The message says what, and the remedy."""


class _Load(NamedTuple):
    """A part with its name, and a value to load into it."""

    name: str
    part: Part
    value: Any


class _ParsedSnapshot(NamedTuple):
    """The loads that will restore a snapshot. `objects` is None if that part is not to change."""

    plain: list[_Load]
    objects: _Load | None

    def objects_restore(self) -> Restore | None:
        """Return the restore of the snapshot's ordinary objects, or None if it holds none."""
        if self.objects is not None and isinstance(self.objects.value, Restore):
            return self.objects.value
        return None


def restore_parts(
    parts: PartList, data: Bytes, migration: Migration | None, is_replay: bool
) -> None:
    """Put every part back to a snapshot, or raise SnapshotError and change none.

    `is_replay` means that the data is a timeline's snapshot, which begins a replay or a match.
    """
    with collector_paused():
        parse = partial(_parse_snapshot, parts, data, migration, is_replay)
        snapshot = refuse_if_out_of_memory(parse)
        restore = snapshot.objects_restore()

        hooks_may_refuse = restore is not None and restore.depends_on_hooks()
        undo_loads = _save_old_values(snapshot.plain) if hooks_may_refuse else []

        _load_parts_that_may_refuse(snapshot)
        for load in snapshot.plain:
            if load.part.type != "custom":
                load.part.load(load.value)

    if restore is not None and hooks_may_refuse:
        _run_hooks_or_undo(parts, restore, undo_loads)
    else:
        parts.after_load()

    if restore is not None and not is_replay:  # a replay's checksums tell if anything is amiss
        for message in restore.warning_messages():
            warnings.warn(message, RestoreWarning, stacklevel=3)  # at the call of State.restore


def _parse_snapshot(
    parts: PartList, data: Bytes, migration: Migration | None, is_replay: bool
) -> _ParsedSnapshot:
    """Have each part check its record and make a value of it, or raise SnapshotError."""
    plain_loads = []
    objects_load = None
    saved = _read_records(parts, data, migration)
    for name, record in saved.items():
        if name in parts.plain:
            plain_loads.append(_parse_part(name, parts.plain[name], record, migration))
        elif parts.objects is not None:
            objects_load = _parse_objects(parts.objects, saved, migration, is_replay)
    return _ParsedSnapshot(plain_loads, objects_load)


def _read_records(parts: PartList, data: Bytes, migration: Migration | None) -> dict[str, Record]:
    """Return the snapshot's records, or raise SnapshotError if their names are not the parts'.

    In a migration the game may have parts that the snapshot lacks.
    """
    saved = records.read(data)
    if parts.objects is not None and parts.objects.is_optional:
        # The only roots are subclasses of rosters or counters. A snapshot leaves the part out if
        # they had added no attributes.
        saved.setdefault(OBJECTS, Record("objects", {}))

    unknown = saved.keys() - parts.names
    missing = set(parts.names) - saved.keys()
    if unknown or (missing and not migration):
        raise SnapshotError(
            f"the snapshot has the parts {short_repr(sorted(saved))} "
            f"and the game {short_repr(parts.names)}"
        )
    return saved


def _parse_part(name: str, part: Part, record: Record, migration: Migration | None) -> _Load:
    """Parse one part's record, and put the part's name in any refusal."""
    try:
        return _Load(name, part, parse_record(part, record, migration))
    except SnapshotError as error:
        raise SnapshotError(f"part {name!r}: {error}") from None


def _parse_objects(
    part: ObjectsPart, saved: dict[str, Record], migration: Migration | None, is_replay: bool
) -> _Load:
    """Parse the objects part's record. Its refusals begin with a path, and need no part's name."""
    record = saved[OBJECTS]
    if record.type != part.type:  # which `_parse_part` refuses, as it does for any part
        return _parse_part(OBJECTS, part, record, migration)
    return _Load(OBJECTS, part, part.parse(record.fields, migration, is_replay, saved))


def _save_old_values(loads: list[_Load]) -> list[_Load]:
    """Return the loads that would put these parts back as they are at this moment."""
    return [load._replace(value=load.part.save(None)) for load in loads]


def _load_parts_that_may_refuse(snapshot: _ParsedSnapshot) -> None:
    """Load the custom parts and then the objects. If any raises, put the custom parts back."""
    loads = [load for load in snapshot.plain if load.part.type == "custom"]
    undo_loads = [load._replace(value=load.part.current()) for load in loads]
    if snapshot.objects is not None:
        loads.append(snapshot.objects)

    for index, load in enumerate(loads):
        try:
            load.part.load(load.value)
        except BaseException as error:
            for undo in undo_loads[: index + 1]:  # the part that raised may be half loaded
                undo.part.load(undo.value)
            if load is snapshot.objects or not isinstance(error, Exception):
                raise
            reason = escape_controls(f"{type(error).__name__}: {error}"[:_MAX_REASON_LENGTH])
            raise SnapshotError(f"part {load.name!r} refused its data: {reason}") from error


def _run_hooks_or_undo(parts: PartList, restore: Restore, undo_loads: list[_Load]) -> None:
    """Run the hooks. If they leave a new attribute unset, put every part back and refuse."""
    try:
        _run_and_check_hooks(parts, restore)
    except SnapshotError:
        for undo in undo_loads:
            undo.part.load(undo.value)
        if parts.objects is not None:
            parts.objects.undo(restore)
        parts.after_load()
        raise


def _run_and_check_hooks(parts: PartList, restore: Restore) -> None:
    """Run the hooks, and raise SnapshotError if an attribute that was left to them is unset."""
    try:
        parts.after_load()
    except AttributeError:
        # A hook may have read the very attribute that is unset. The refusal explains that better.
        restore.check_hooks_set_attributes()
        raise
    restore.check_hooks_set_attributes()

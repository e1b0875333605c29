"""A restore checks every part of a snapshot before it loads any, so a refusal changes nothing."""

import warnings
from typing import TypeAlias

from tiptap_actors._container import Bytes
from tiptap_actors.errors import SnapshotError, printable, short_repr
from tiptap_actors.rollback.objects.format.graph import TOO_LITTLE_MEMORY
from tiptap_actors.rollback.objects.garbage_collector import collector_paused
from tiptap_actors.rollback.objects.part import ObjectsPart
from tiptap_actors.rollback.objects.restore.restore import Restore
from tiptap_actors.rollback.parts import records
from tiptap_actors.rollback.parts.differences import RestoreWarning
from tiptap_actors.rollback.parts.part import Migration, Part, PartList, parsed
from tiptap_actors.rollback.parts.records import OBJECTS

_MAY_REFUSE = "custom", "objects"


_Load: TypeAlias = tuple[str, Part, object]
"""A part with its name, and the value that it is to be given."""


def restore_parts(
    parts: PartList, data: Bytes, migration: Migration | None, is_replay: bool
) -> None:
    """Put every part back to a snapshot, or raise SnapshotError and change none."""
    with collector_paused():
        by_name = dict(zip(parts.names, parts.parts, strict=True))
        loads = _parse_parts(by_name, data, migration, is_replay)
        objects = next((value for _, _, value in loads if isinstance(value, Restore)), None)
        may_be_undone = objects is not None and objects.waits_for_hooks()
        before = _values_to_undo(loads) if may_be_undone else []
        _load_parts(loads)
    if objects is not None and may_be_undone:
        _run_hooks_or_undo(parts, objects, before)
    else:
        parts.after_load()
    if objects is not None and not is_replay:  # a replay's checksums tell if anything is amiss
        for message in objects.warnings():
            warnings.warn(message, RestoreWarning, stacklevel=3)


def _values_to_undo(loads: list[_Load]) -> list[tuple[Part, object]]:
    return [(part, part.save(None)) for _, part, _ in loads if not isinstance(part, ObjectsPart)]


def _run_hooks_or_undo(
    parts: PartList, objects: Restore, before: list[tuple[Part, object]]
) -> None:
    """Run the hooks, and refuse the snapshot after all if they leave a new attribute unset."""
    try:
        try:
            parts.after_load()
        except AttributeError:  # which the lack of that attribute may well have caused
            objects.check_hooks()
            raise
        objects.check_hooks()
    except SnapshotError:
        for part, value in before:
            part.load(value)
        for part in parts.parts:
            if isinstance(part, ObjectsPart):
                part.undo(objects)
        parts.after_load()
        raise


def _parse_parts(
    parts: dict[str, Part], data: Bytes, migration: Migration | None, is_replay: bool
) -> list[_Load]:
    try:
        saved = records.read(data)
        if isinstance(objects := parts.get(OBJECTS), ObjectsPart) and objects.is_optional:
            saved.setdefault(OBJECTS, records.Record("objects", {}))  # they may have had none
        if saved.keys() - parts or (parts.keys() - saved and not migration):
            both = f"{short_repr(sorted(saved))} and the game {short_repr(list(parts))}"
            raise SnapshotError(f"the snapshot has the parts {both}")
        return [
            (name, parts[name], _parsed(name, parts[name], saved[name], migration, is_replay))
            for name in saved
        ]
    except MemoryError:
        raise SnapshotError(TOO_LITTLE_MEMORY) from None


def _load_parts(loads: list[_Load]) -> None:
    # Only a game's own code and objects can still refuse, so they go first.
    _load_or_undo([load for kind in _MAY_REFUSE for load in loads if load[1].type == kind])
    for _, part, value in loads:
        if part.type not in _MAY_REFUSE:
            part.load(value)


def _parsed(
    name: str, part: Part, record: records.Record, migration: Migration | None, is_replay: bool
) -> object:
    if isinstance(part, ObjectsPart) and record.type == "objects":  # its errors begin with a path
        return part.parse(record.fields, migration, is_replay)
    try:
        return parsed(part, record, migration)
    except SnapshotError as error:
        raise SnapshotError(f"part {name!r}: {error}") from None


def _load_or_undo(loads: list[_Load]) -> None:
    """Objects come last, and undo themselves."""
    before = [(part, part.current()) for _, part, _ in loads if part.type == "custom"]
    for done, (name, part, value) in enumerate(loads):
        try:
            part.load(value)
        except BaseException as error:
            for touched, old in before[: done + 1]:
                touched.load(old)
            if isinstance(error, Exception) and part.type == "custom":
                reason = printable(f"{type(error).__name__}: {error}"[:400])
                raise SnapshotError(f"part {name!r} refused its data: {reason}") from error
            raise

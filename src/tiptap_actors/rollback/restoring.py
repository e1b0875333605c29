"""A restore checks every part of a snapshot before it loads any, so a refusal changes nothing."""

import gc

from tiptap_actors._container import Bytes
from tiptap_actors.errors import SnapshotError, printable, short_repr
from tiptap_actors.rollback import records
from tiptap_actors.rollback.objects.part import ObjectsPart
from tiptap_actors.rollback.objects.stored.graph import TOO_LITTLE_MEMORY
from tiptap_actors.rollback.parts import Migration, Part, PartList, parsed
from tiptap_actors.rollback.records import OBJECTS

_MAY_REFUSE = "custom", "objects"


def restore_parts(
    parts: PartList, data: Bytes, migration: Migration | None, is_replay: bool
) -> None:
    # All that a restore makes is in use, so looking for garbage in it would only take time.
    was_collecting = gc.isenabled()
    gc.disable()
    try:
        _load_parts(dict(zip(parts.names, parts.parts, strict=True)), data, migration, is_replay)
    finally:
        if was_collecting:
            gc.enable()
    parts.after_load()


def _load_parts(
    parts: dict[str, Part], data: Bytes, migration: Migration | None, is_replay: bool
) -> None:
    try:
        saved = records.read(data)
        if isinstance(objects := parts.get(OBJECTS), ObjectsPart) and objects.is_optional:
            saved.setdefault(OBJECTS, records.Record("objects", {}))  # they may have had none
        if saved.keys() - parts or (parts.keys() - saved and not migration):
            both = f"{short_repr(sorted(saved))} and the game {short_repr(list(parts))}"
            raise SnapshotError(f"the snapshot has the parts {both}")
        loads = [
            (name, parts[name], _parsed(name, parts[name], saved[name], migration, is_replay))
            for name in saved
        ]
    except MemoryError:
        raise SnapshotError(TOO_LITTLE_MEMORY) from None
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


def _load_or_undo(loads: list[tuple[str, Part, object]]) -> None:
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

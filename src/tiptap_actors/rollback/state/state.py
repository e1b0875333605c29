"""This module has `State`, and the few further calls on one that timelines and replays need."""

import random
from collections.abc import Mapping
from typing import Any, NamedTuple

from tiptap_actors._container import Bytes
from tiptap_actors._names import NAME_RULE, is_name
from tiptap_actors.errors import short_repr
from tiptap_actors.rollback.objects.options import Objects
from tiptap_actors.rollback.objects.part import ObjectsPart
from tiptap_actors.rollback.parts import part_for, records
from tiptap_actors.rollback.parts.part import Migration, Part
from tiptap_actors.rollback.parts.records import OBJECTS
from tiptap_actors.rollback.state.part_list import PartList
from tiptap_actors.rollback.state.profile import Profile, measure_profile
from tiptap_actors.rollback.state.restoring import restore_parts


class Checkpoint:
    """A state kept in memory, which `State.save` gives for that same state's `load`.

    It may be loaded any number of times.
    """

    __rollback_skip__ = True

    def __init__(self, parts: PartList) -> None:
        self._parts = parts
        self._values = [part.save(None) for part in parts.parts]
        # A roster's value cannot be loaded once the roster has grown, so `load` checks these first.
        self._capacities = [(roster, roster.capacity) for roster in parts.rosters_in(self._values)]

    def __repr__(self) -> str:
        return f"<Checkpoint of {len(self._values)} parts>"


class _Piece(NamedTuple):
    """How one named piece of a game is saved: by a plain part, as a root, or both.

    A game's subclass of a roster or a counter is both. The part saves the base, and the root saves
    the attributes that the subclass adds. `live` is the object itself, or None if it is not known.
    """

    name: str
    live: object
    part: Part | None
    root: Objects | None


class State:
    """A game's parts by name: `State(game=game, rng=random)`.

    A part is any mutable object, with all that it reaches; `Objects` gives one options. It may also
    be a Roster, a NumPy array, a generator, the `random` module, another State, a `Part`, or an
    object with `snapshot()` and `restore(data)`. Parts are restored in place, so the game must
    never replace one.
    """

    # A class with this marker belongs to one machine and is not saved, so a game's objects may hold
    # an instance freely.
    __rollback_skip__ = True

    def __init__(self, /, **parts: object) -> None:
        self._plain_parts: dict[str, Part] = {}
        self._roots: dict[str, Objects] = {}
        # The object that each plain part saves. The objects part must not save it a second time.
        self._live_objects: dict[str, object] = {}
        for name, argument in parts.items():
            for piece in _split_into_pieces(name, argument):
                _check_piece_name(piece.name, self)
                if piece.part is not None:
                    self._plain_parts[piece.name] = piece.part
                    self._live_objects[piece.name] = None if piece.live is random else piece.live
                if piece.root is not None:
                    self._roots[piece.name] = piece.root

        objects = None
        if self._roots:
            if OBJECTS in self._plain_parts:
                raise ValueError(f"a state with objects keeps the name {OBJECTS!r} for them")
            objects = ObjectsPart(self._roots, self._live_objects)
        self._parts = PartList(self._plain_parts, objects)

    def snapshot(self) -> bytes:
        """Return all parts as bytes, which `restore` opens in any launch of the game.

        Raises SnapshotError if the game holds a font or a sound that no launch could find again,
        or a value with an attribute that would be lost, as a subclass of `Decimal` may have.
        """
        return self._parts.write(self._parts.current_for_save())

    def checksum(self) -> int:
        """Return a 64-bit hash of the state that `snapshot` would hold."""
        return self._parts.checksum(self._parts.current())

    def restore(
        self, data: Bytes, migrate: bool = False, renamed: Mapping[str, str | None] | None = None
    ) -> None:
        """Put every part back to a snapshot, or raise SnapshotError and change none.

        With `migrate`, the snapshot may be from before a patch. Rosters then open as in
        `Roster.restore`. A constant that has changed comes back as a copy, and what has changed in
        `assets=` is today's. A new attribute or a new part of objects has the value that the game
        starts with. Other new parts, and new fields of arrays, keep their values. Arrays may have
        grown along their first axis, and new rows are zero.

        `renamed` gives today's names for those in the snapshot, or None to drop them. It serves
        rosters and classes alike: `{"mana": "focus", "Enemy": "Foe", "Player.gold": "coins"}`.

        A `RestoreWarning` names each variable or skipped attribute that the restore leaves behind,
        each constant that it copies, and each asset that it replaces.
        """
        if renamed is not None and not migrate:
            raise ValueError("renamed needs migrate=True")
        migration = Migration(renamed) if migrate else None
        restore_parts(self._parts, data, migration, is_replay=False)

    def save(self) -> Checkpoint:
        """Return a copy of the state in memory, for `load`."""
        return Checkpoint(self._parts)

    def load(self, checkpoint: Checkpoint) -> None:
        """Go back to a checkpoint as a rollback does: the very same objects come back.

        Raises ValueError if the checkpoint is of another State, or a roster has grown since.
        """
        _check_loadable(checkpoint, self._parts)
        for part, value in zip(self._parts.parts, checkpoint._values, strict=True):
            part.load(value)
        self._parts.after_load()

    def profile(self) -> Profile:
        """Return a table of the branches that take most of a tick's time. It changes nothing."""
        return measure_profile(self._parts)

    def __repr__(self) -> str:
        names = sorted({*self._plain_parts, *self._roots})
        return f"<State of {', '.join(names) or 'nothing'}>"


def _check_piece_name(name: str, state: State) -> None:
    """Raise ValueError unless a name is valid, and the state does not have it yet."""
    if not is_name(name):
        raise ValueError(f"a part is named {short_repr(name)}; {NAME_RULE}")
    if name in state._plain_parts or name in state._roots:
        raise ValueError(f"two parts are named {name!r}")


def _split_into_pieces(name: str, argument: Any) -> list[_Piece]:
    """Return how to save one argument of `State`. Only another State gives several pieces."""
    if part_for.inherits_saving_from(argument, State):
        # Its parts join the outer state's, so that `diff` and migration reach each of them.
        return [
            _Piece(
                f"{name}.{inner_name}",
                argument._live_objects.get(inner_name),
                argument._plain_parts.get(inner_name),
                argument._roots.get(inner_name),
            )
            for inner_name in {**argument._plain_parts, **argument._roots}
        ]

    if isinstance(argument, Part):
        return [_Piece(name, live=None, part=argument, root=None)]

    if isinstance(argument, Objects):
        live = argument.root
        part = _built_in_part(name, live) if part_for.may_add_attributes(live) else None
        return [_Piece(name, live, part, root=argument)]

    part = _built_in_part(name, argument)
    needs_root = part is None or part_for.may_add_attributes(argument)
    root = Objects(argument) if needs_root else None
    return [_Piece(name, argument, part, root)]


def _built_in_part(name: str, live: Any) -> Part | None:
    """Call `part_for.built_in_part`, and put the part's name in any error."""
    try:
        return part_for.built_in_part(live)
    except (TypeError, ValueError) as error:
        raise type(error)(f"part {name!r}: {error}") from None


def _check_loadable(checkpoint: Checkpoint, parts: PartList) -> None:
    """Raise TypeError or ValueError unless the checkpoint can be loaded into these parts."""
    if not isinstance(checkpoint, Checkpoint):
        raise TypeError(
            f"checkpoint must be what state.save() gave, not {type(checkpoint).__name__}; "
            "restore opens bytes"
        )
    if checkpoint._parts is not parts:
        raise ValueError("the checkpoint is of another State; use snapshot and restore between two")
    if any(roster.capacity != capacity for roster, capacity in checkpoint._capacities):
        raise ValueError(
            "a roster has grown since the checkpoint; a snapshot would open with migrate=True"
        )


def parts_of(state: State) -> PartList:
    """Return a state's parts. Raises TypeError if it is given anything but a State."""
    if not isinstance(state, State):
        raise TypeError(f"state must be a State, not {type(state).__name__}")
    return state._parts


def live_snapshot(state: State) -> bytes:
    """Return the live game as a timeline's snapshot would have it, to compare it with one."""
    parts = parts_of(state)
    return parts.write(parts.current())


def restore_first_state(state: State, data: Bytes) -> None:
    """Restore a timeline's snapshot, to play a replay or to join a match from there.

    Unlike `State.restore` it gives no warnings, and it accepts a snapshot from a machine with other
    fonts and sounds, since no checksum counts those.
    """
    parts = parts_of(state)
    parts.isolate_global_random()
    restore_parts(parts, data, migration=None, is_replay=True)


def first_state_for_replay(state: State, first_snapshot: bytes, latest_values: list[Any]) -> bytes:
    """Return a match's first snapshot, with a note of which of its objects play has since changed.

    Nothing has changed yet in the first state. Without the note, a restore would mistake some of
    the game's objects for constants. `latest_values` are the parts' values at a later tick.
    """
    parts = parts_of(state)
    if parts.objects is None:
        return first_snapshot
    saved = records.read(first_snapshot)
    if OBJECTS not in saved:
        return first_snapshot

    latest_capture = parts.objects_value(latest_values)
    fields = parts.objects.snapshots.with_later_state(saved[OBJECTS].fields, latest_capture)
    saved[OBJECTS] = records.Record(parts.objects.type, fields)
    return records.write(saved)

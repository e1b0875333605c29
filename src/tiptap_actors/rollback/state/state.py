"""A State holds everything in a game that rolls back, under one set of names."""

import random
from collections.abc import Iterator, Mapping
from typing import Any

from tiptap_actors._container import Bytes
from tiptap_actors._names import NAME_RULE, is_name
from tiptap_actors.errors import short_repr
from tiptap_actors.rollback.objects.options import Objects
from tiptap_actors.rollback.objects.part import ObjectsPart
from tiptap_actors.rollback.parts import part_for, records
from tiptap_actors.rollback.parts.global_random import keep_random_apart
from tiptap_actors.rollback.parts.part import Migration, Part, PartList
from tiptap_actors.rollback.parts.records import OBJECTS
from tiptap_actors.rollback.state.checkpoint import Checkpoint, load_checkpoint
from tiptap_actors.rollback.state.profile import Profile, profile_of
from tiptap_actors.rollback.state.restoring import restore_parts


class State:
    """A game's parts by name: `State(game=game, rng=random)`.

    A part is any mutable object, with all that it reaches; `Objects` gives one options. It may also
    be a Roster, a NumPy array, a generator, the `random` module, another State, a `Part`, or an
    object with `snapshot()` and `restore(data)`. Parts are restored in place, so the game must
    never replace one.
    """

    # Any class with this marker belongs to one machine, so a game's objects may hold one freely.
    __rollback_skip__ = True

    def __init__(self, /, **parts: object) -> None:
        self._plain: dict[str, Part] = {}
        self._roots: dict[str, Objects] = {}
        self._lives: dict[str, object] = {}
        for given, each in parts.items():
            for name, live, part, root in _parts_of(given, each):
                if not is_name(name):
                    raise ValueError(f"a part is named {short_repr(name)}; {NAME_RULE}")
                if name in self._plain or name in self._roots:
                    raise ValueError(f"two parts are named {name!r}")
                if part is not None:
                    self._plain[name], self._lives[name] = part, None if live is random else live
                if root is not None:
                    self._roots[name] = root
        if self._roots and OBJECTS in self._plain:
            raise ValueError(f"a state with objects keeps the name {OBJECTS!r} for them")
        objects = {OBJECTS: ObjectsPart(self._roots, self._lives)} if self._roots else {}
        self._parts = PartList(self._plain | objects)

    def snapshot(self) -> bytes:
        """Return all parts as bytes, which `restore` opens in any launch of the game.

        Raises SnapshotError if the game holds a font or a sound that no launch could find again.
        """
        parts = self._parts.parts
        return self._parts.write(
            [part.to_save() if isinstance(part, ObjectsPart) else part.current() for part in parts]
        )

    def checksum(self) -> int:
        """64 bits over the state that `snapshot` holds."""
        return self._parts.digest(self._parts.current())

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

        A `RestoreWarning` names each variable or skipped attribute that the restore leaves behind.
        """
        if renamed is not None and not migrate:
            raise ValueError("renamed needs migrate=True")
        restore_parts(self._parts, data, Migration(renamed) if migrate else None, is_replay=False)

    def save(self) -> Checkpoint:
        """The state now, kept in memory for `load`."""
        return Checkpoint(self._parts)

    def load(self, checkpoint: Checkpoint) -> None:
        """Go back to a checkpoint as a rollback does: the very same objects come back."""
        load_checkpoint(checkpoint, self._parts)

    def profile(self) -> Profile:
        """Where the time of a tick goes: the heaviest branches, as a table. It changes nothing."""
        return profile_of(self._parts)

    def __repr__(self) -> str:
        return f"<State of {', '.join(sorted({*self._plain, *self._roots})) or 'nothing'}>"


def checked_state(state: object) -> State:
    if not isinstance(state, State):
        raise TypeError(f"state must be a State, not {type(state).__name__}")
    return state


def parts_of(state: State) -> PartList:
    return checked_state(state)._parts


def restore_first_state(state: State, data: Bytes) -> None:
    """A replay may come from a machine with other fonts and sounds, which no checksum counts."""
    keep_random_apart(parts_of(state))
    restore_parts(parts_of(state), data, None, is_replay=True)


def live_snapshot(state: State) -> bytes:
    """Return the state as a timeline's snapshot has it, which is enough to compare it with one."""
    parts = parts_of(state)
    return parts.write(parts.current())


def first_state_of_replay(state: State, first: bytes, last: list[Any]) -> bytes:
    """Return a match's first snapshot, told which originals had changed by the values `last`."""
    parts = parts_of(state)
    for part, value in zip(parts.parts, last, strict=True):
        if isinstance(part, ObjectsPart) and OBJECTS in (saved := records.read(first)):
            fields = part.snapshots.with_state_of(saved[OBJECTS].fields, value)
            return records.write(saved | {OBJECTS: records.Record(part.type, fields)})
    return first


def _parts_of(name: str, live: Any) -> Iterator[tuple[str, Any, Part | None, Objects | None]]:
    """A subclass of a roster is both: a part, and a root for the attributes that it adds."""
    if part_for.saves_as(live, State):  # its parts become ours, so `diff` and migration reach them
        for inner in {**live._plain, **live._roots}:
            found = live._lives.get(inner), live._plain.get(inner), live._roots.get(inner)
            yield f"{name}.{inner}", *found
    elif isinstance(live, Part):
        yield name, None, live, None
    elif isinstance(live, Objects):
        is_both = part_for.may_have_attributes(live.root)
        yield name, live.root, _part(name, live.root) if is_both else None, live
    else:
        part = _part(name, live)
        is_root = part is None or part_for.may_have_attributes(live)
        yield name, live, part, Objects(live) if is_root else None


def _part(name: str, live: Any) -> Part | None:
    try:
        return part_for.built_in_part(live)
    except (TypeError, ValueError) as error:
        raise type(error)(f"part {name!r}: {error}") from None

"""This module defines `Part`, the interface through which rollback reaches a piece of a game."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any, NamedTuple

from xxhash import xxh3_64_intdigest

from tiptap_actors.errors import SnapshotError, short_repr
from tiptap_actors.rollback.parts.records import Fields, PartType, Record, describe_field


class Migration(NamedTuple):
    """Permission to open a save from another version of the game, as `migrate=True` gives.

    `renamed` is the argument of that name to `State.restore`. Without that permission, a part gets
    None in place of a `Migration`.
    """

    renamed: Mapping[str, str | None] | None = None


class Part(ABC):
    """Saves and restores one live object. Subclass it to roll back a type of your own.

    A *value* is the object's state at one tick, in whatever form is cheapest to take and to load.
    A timeline takes a value after every step, but needs `fields` or `digest` far less often.

    Define `save`, `load`, `fields` and `parse`. Override `digest` and `matches` only for speed. The
    methods that are called around steps and after a load run only for a part given to `State`.

    >>> import io
    >>> import numpy as np
    >>> from tiptap_actors import SnapshotError
    >>> from tiptap_actors.rollback import Objects, Part, State
    >>> class LogPart(Part):
    ...     def __init__(self, file):
    ...         self.file = file
    ...     def save(self, buffer):
    ...         return self.file.getvalue()
    ...     def load(self, value):
    ...         self.file.seek(0)
    ...         self.file.truncate()
    ...         self.file.write(value)
    ...     def fields(self, value):
    ...         return {"text": np.frombuffer(value, np.uint8)}
    ...     def parse(self, fields, migration):
    ...         if list(fields) != ["text"]:
    ...             raise SnapshotError("it is not a log")
    ...         return fields["text"].tobytes()
    >>> game = {"log": io.BytesIO(b"start")}
    >>> state = State(game=Objects(game, parts={io.BytesIO: LogPart}))
    >>> saved, _ = state.snapshot(), game["log"].write(b"later")
    >>> state.restore(saved)
    >>> game["log"].getvalue()
    b'start'
    """

    type: PartType = "array"
    """The label that a snapshot stores with the fields. It tells `diff` how to compare them."""

    @abstractmethod
    def save(self, buffer: Any) -> Any:
        """Return the object's value, which later changes to the object must not affect.

        `buffer` is None, or a value that is no longer needed and whose memory may be reused.
        """

    @abstractmethod
    def load(self, value: Any) -> None:
        """Put the live object back to a value, in place. The value may be loaded again later."""

    @abstractmethod
    def fields(self, value: Any) -> Fields:
        """Return a value as NumPy arrays by name, with the same bytes on every machine."""

    @abstractmethod
    def parse(self, fields: Fields, migration: Migration | None) -> Any:
        """Return the value that a snapshot's fields stand for, without changing the live object.

        The fields may come from anyone, so check them, and raise SnapshotError if they are wrong.
        """

    def current(self) -> Any:
        """Return the object's value, for use at once. It may share the live object's memory."""
        return self.save(None)

    def buffers(self, count: int) -> list[Any]:
        """Return buffers for the first `count` calls of `save`, whose values will all be kept."""
        return [None] * count

    def digest(self, value: Any, seed: int) -> int:
        """Return a 64-bit hash of the value's fields and the seed."""
        for name, field in self.fields(value).items():
            seed = xxh3_64_intdigest(name.encode(), seed)
            seed = xxh3_64_intdigest(field.tobytes(), seed)
        return seed

    def v0_2_digest(self, seed: int) -> int:
        """Return the live object's digest as release 0.2 computed it. Only old replays need it."""
        return self.digest(self.current(), seed)

    def matches(self, value: Any) -> bool:
        """Return whether the live object still equals a value, without changing either."""
        return self.digest(self.current(), 0) == self.digest(value, 0)

    def after_load(self) -> None:  # noqa: B027
        """Do any work that must wait until every part of the state has been loaded."""

    def begin_steps(self) -> None:  # noqa: B027
        """Prepare for one or more steps. Any other method may be called until `end_steps`."""

    def after_step(self) -> None:  # noqa: B027
        """Do any work that is due after each step, before its result is saved or hashed."""

    def end_steps(self) -> None:  # noqa: B027
        """Clean up before control goes back to the game. This runs even if a step raised."""


def parse_record(part: Part, record: Record, migration: Migration | None) -> Any:
    """Return the value that a snapshot's record holds for a part, or raise SnapshotError."""
    if record.type != part.type:
        raise SnapshotError(f"it is {record.type} in the snapshot and {part.type} in the game")
    return part.parse(record.fields, migration)


def check_fields_alike(saved: Fields, live: Fields) -> None:
    """Raise SnapshotError unless both sets of fields have the same names, dtypes and shapes."""
    for name in saved | live:
        in_snapshot = describe_field(saved[name]) if name in saved else "absent"
        in_game = describe_field(live[name]) if name in live else "absent"
        if in_snapshot != in_game:
            field = f"field {short_repr(name)}" if name else "the array"
            raise SnapshotError(
                f"{field} is {in_snapshot} in the snapshot and {in_game} in the game"
            )

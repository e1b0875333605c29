"""A State is made of parts. This is what rollback asks of each, and of all of them together."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from xxhash import xxh3_64_intdigest

from tiptap_actors.errors import SnapshotError, short_repr
from tiptap_actors.rollback.parts import records
from tiptap_actors.rollback.parts.records import Fields, PartType, described


class Migration(NamedTuple):
    """What `State.restore` was told, when it may open a save of another version of the game."""

    renamed: Mapping[str, str | None] | None = None


class Part(ABC):
    """Saves and restores one live object. Subclass it to roll back a type of your own.

    A *value* is the object's state at one tick, in whatever form is cheapest to take and to load.
    Every predicted tick takes a value, but only confirmed ones need its `fields` or `digest`.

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

    @abstractmethod
    def save(self, buffer: Any) -> Any:
        """The value now, safe from later changes. `buffer` is a discarded value, or None."""

    @abstractmethod
    def load(self, value: Any) -> None:
        """Put the live object back to a value, in place. The value may be loaded again later."""

    @abstractmethod
    def fields(self, value: Any) -> Fields:
        """A value as NumPy arrays by name, with the same bytes on every machine."""

    @abstractmethod
    def parse(self, fields: Fields, migration: Migration | None) -> Any:
        """The value of fields that came from outside, or SnapshotError. It changes nothing."""

    def current(self) -> Any:
        """The value now, for use at once. It may share the live object's memory."""
        return self.save(None)

    def buffers(self, count: int) -> list[Any]:
        """What to give the first `count` calls of `save`, when that many values will be kept."""
        return [None] * count

    def digest(self, value: Any, seed: int) -> int:
        """64 bits over the value's fields and the seed."""
        for name, field in self.fields(value).items():
            seed = xxh3_64_intdigest(field.tobytes(), xxh3_64_intdigest(name.encode(), seed))
        return seed

    def released_digest(self, seed: int) -> int:
        """The digest of the live object, as version 0.2 counted it. Only old replays need it."""
        return self.digest(self.current(), seed)

    def matches(self, value: Any) -> bool:
        """Whether the live object still equals a value. It changes nothing."""
        return self.digest(self.current(), 0) == self.digest(value, 0)

    def after_load(self) -> None:  # noqa: B027
        """Called once every part of the state has been loaded."""

    def begin_steps(self) -> None:  # noqa: B027
        """Called before one or more steps. Any other method may be called until `end_steps`."""

    def after_step(self) -> None:  # noqa: B027
        """Called after each step, before its result is saved or hashed."""

    def end_steps(self) -> None:  # noqa: B027
        """Called before control goes back to the game, even if a step raised."""


def check_alike(saved: Fields, live: Fields) -> None:
    for name in saved | live:
        was, now = (described(f[name]) if name in f else "absent" for f in (saved, live))
        if was != now:
            field = f"field {short_repr(name)}" if name else "the array"
            raise SnapshotError(f"{field} is {was} in the snapshot and {now} in the game")


def parsed(part: Part, record: records.Record, migration: Migration | None) -> Any:
    if record.type != part.type:
        raise SnapshotError(f"it is {record.type} in the snapshot and {part.type} in the game")
    return part.parse(record.fields, migration)


class PartList:
    """A state's parts in the order of their names: all that the rest of rollback uses of a State.

    `values` always has one value for each of `parts`. Whoever runs steps calls `begin_steps`, then
    `after_step` after each, then `end_steps` in a `finally`; unless `has_hooks`, they do nothing.
    """

    def __init__(self, by_name: Mapping[str, Part]) -> None:
        self.names = sorted(by_name)
        self.parts = [by_name[name] for name in self.names]
        # Objects may be only what a subclass adds, and while it adds none they must not count.
        counted = [name for name in self.names if by_name[name].type != "objects"]
        self.seed = xxh3_64_intdigest("\n".join(counted).encode())
        self._hooked = [part for part in self.parts if has_hooks(part)]
        self.has_hooks = bool(self._hooked)
        self.with_after_load = [p for p in self.parts if type(p).after_load is not Part.after_load]

    def current(self) -> list[Any]:
        return [part.current() for part in self.parts]

    def write(self, values: Sequence[Any]) -> bytes:
        written = {
            name: records.Record(part.type, part.fields(value))
            for name, part, value in zip(self.names, self.parts, values, strict=True)
        }
        return records.write({n: r for n, r in written.items() if r.fields or r.type != "objects"})

    def digest(self, values: Sequence[Any]) -> int:
        checksum = self.seed
        for at, part in enumerate(self.parts):
            checksum = part.digest(values[at], checksum)
        return checksum

    def has_checksum(self, recorded: int) -> bool:
        """Whether the game as it is now agrees with a checksum from a replay of any release."""
        if self.digest(self.current()) == recorded:
            return True
        checksum = without_objects = self.seed
        for part in self.parts:
            checksum = part.released_digest(checksum)
            if part.type != "objects":  # the first release left out what a subclass adds
                without_objects = part.released_digest(without_objects)
        return recorded in (checksum, without_objects)

    def after_load(self) -> None:
        for part in self.with_after_load:
            part.after_load()

    def begin_steps(self) -> None:
        for done, part in enumerate(self._hooked):
            try:
                part.begin_steps()
            except BaseException:
                for begun in reversed(self._hooked[:done]):
                    begun.end_steps()
                raise

    def after_step(self) -> None:
        for part in self._hooked:
            part.after_step()

    def end_steps(self) -> None:
        for part in reversed(self._hooked):
            part.end_steps()


def has_hooks(part: Part) -> bool:
    hooks = "begin_steps", "after_step", "end_steps"
    return any(getattr(type(part), hook) is not getattr(Part, hook) for hook in hooks)

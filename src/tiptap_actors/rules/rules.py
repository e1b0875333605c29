"""`Rules` is the object through which a game loads and reads its rules."""

import json
import os
from collections.abc import Mapping
from typing import Any, Self

from tiptap_actors._names import describe_choices, normalize_name
from tiptap_actors.errors import RulesError, escape_controls, short_repr
from tiptap_actors.rules import merging, parsing, schema, writing
from tiptap_actors.rules.fingerprint import fingerprint
from tiptap_actors.rules.game import GameTable, table_of_kind
from tiptap_actors.rules.model import Model


class Rules:
    """A game's resources, kinds, damage types and effects.

    Make one with `load`, `loads` or `from_dict`. Each raises RulesError for bad rules. Rules are
    immutable, and two are equal if their files resolve to the same values.
    """

    __slots__ = (
        "__weakref__",
        "_fingerprint",
        "_game",
        "_game_by_kind",
        "_model",
    )

    def __init__(self) -> None:
        raise TypeError("make Rules with Rules.load, Rules.loads or Rules.from_dict")

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        """Read a TOML file. Raises OSError if it cannot be opened."""
        file_name = escape_controls(os.fsdecode(path))
        try:
            return cls.loads(parsing.read_text(path))
        except RulesError as error:
            raise RulesError(f"{file_name}: {error}") from None

    @classmethod
    def loads(cls, text: str) -> Self:
        """Read TOML text."""
        if not isinstance(text, str):
            raise TypeError(f"text must be a str, not {type(text).__name__}")
        return cls.from_dict(parsing.parse(text))

    @classmethod
    def from_dict(cls, mapping: Mapping[str, Any]) -> Self:
        """Read the tables of a rule file, given as dictionaries."""
        model = merging.resolve(schema.check_file(mapping))
        rules = cls.__new__(cls)
        rules.__setstate__(model)
        return rules

    @property
    def resources(self) -> tuple[str, ...]:
        """The life resource, then the others in sorted order. A name's position is its number."""
        return self._model.resource_names

    @property
    def kinds(self) -> tuple[str, ...]:
        """The kind "default", then the others in sorted order."""
        return self._model.kind_names

    @property
    def damage_types(self) -> tuple[str, ...]:
        """The damage type "default", then the others in sorted order."""
        return self._model.damage_type_names

    @property
    def effects(self) -> tuple[str, ...]:
        """The effects in sorted order."""
        return self._model.effect_names

    @property
    def stats(self) -> tuple[str, ...]:
        """The stats in sorted order."""
        return self._model.stat_names

    @property
    def clocks(self) -> tuple[str, ...]:
        """The clocks in sorted order."""
        return self._model.clock_names

    @property
    def limit(self) -> int:
        """The largest level, amount or tick count: 65535, or with `bits = 32` 2147483647."""
        return self._model.limit

    @property
    def ticks_per_second(self) -> int | None:
        """The file's `ticks_per_second`, or None if it has none."""
        return self._model.ticks_per_second

    @property
    def game(self) -> Mapping[str, Any]:
        """The file's `[game]` table, read-only throughout: keys are sorted and lists are tuples."""
        return self._game

    def game_of(self, kind: str) -> Mapping[str, Any]:
        """Return `game` with a kind's own `game` table merged over it.

        Raises KeyError for an unknown kind.
        """
        if isinstance(kind, str) and kind in self._game_by_kind:
            return self._game_by_kind[kind]

        kind_number = self._kind_number(kind)
        has_overrides = self._model.kinds[kind_number].game != "{}"
        table = GameTable(table_of_kind(self._model, kind_number)) if has_overrides else self._game
        self._game_by_kind[kind] = table
        return table

    @property
    def fingerprint(self) -> int:
        """A 64-bit hash of the resolved values. It is the same on every machine."""
        return self._fingerprint

    def resolved(self, kind: str = "default") -> dict[str, Any]:
        """Return one kind's rules with defaults filled in, in the shape that `from_dict` takes.

        `spawn` is left out where it follows the actor's maximum. An effect is False if the kind
        is immune to it. Times are in ticks. `bits`, `stats`, `taken`, `group`, `instances`, `per`,
        `healed`, `replaces`, `ends_with`, `max_per_stack`, `clocks`, `clock` and `expires` appear
        only where they are used. Raises KeyError for an unknown kind.
        """
        return writing.write_resolved(self._model, self._kind_number(kind))

    def _kind_number(self, kind: str) -> int:
        """Return a kind's position in `kinds`. Raises KeyError for an unknown kind."""
        if not isinstance(kind, str) or normalize_name(kind) not in self.kinds:
            raise KeyError(f"kind is {short_repr(kind)}; {describe_choices(kind, self.kinds)}")
        return self.kinds.index(normalize_name(kind))

    def __eq__(self, other: object) -> bool:
        return self._model == other._model if isinstance(other, Rules) else NotImplemented

    def __hash__(self) -> int:
        return self._fingerprint

    def __repr__(self) -> str:
        names = f"resources={self.resources} kinds={self.kinds} damage_types={self.damage_types}"
        return f"<Rules {names}>"

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def __getstate__(self) -> Model:
        return self._model

    def __setstate__(self, model: Model) -> None:
        """Give a new object its model. Unpickling calls this, and so does every constructor.

        A second call raises TypeError. A roster checks its rows against these rules, but indexes
        tables that it made at its start, so the rules must never change under it.
        """
        if hasattr(self, "_model"):
            raise TypeError("Rules are immutable")
        self._model: Model = model
        self._fingerprint: int = fingerprint(model)
        self._game_by_kind: dict[str, GameTable] = {}  # filled as `game_of` is called
        self._game: GameTable = GameTable(json.loads(model.game))


def model_of(rules: Rules) -> Model:
    """Return the model inside some rules, for the library's other packages."""
    return rules._model


def rules_of(model: Model) -> Rules:
    """Return the rules for a model that has already been resolved. Nothing is checked."""
    rules = Rules.__new__(Rules)
    rules.__setstate__(model)
    return rules

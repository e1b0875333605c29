"""This part lets a game roll back its draws from the `random` module."""

import random
import threading
from typing import Any

from tiptap_actors.rollback.parts.generators import RandomPart
from tiptap_actors.rollback.parts.part import Migration, Part, PartList
from tiptap_actors.rollback.parts.records import Fields

_MODULES = RandomPart(vars(random)["_inst"])
_IN_STEPS = threading.RLock()  # there is one module, so states in two threads take turns


class GlobalRandomPart(Part):
    """Saves the `random` module's generator, in one of two ways.

    A game that calls its step itself draws from the module, so at first the part saves and loads
    the module's own generator. A timeline needs more, since a draw for screen shake, or by another
    peer in the process, must disturb nothing. So once a timeline, a replay or `sync_test` has the
    state, the part keeps a generator *apart*, which takes the module's place while steps run. That
    one starts as the module's was when the State was made, or was last restored.
    """

    type = "random"

    def __init__(self) -> None:
        self._own = RandomPart(random.Random(0))
        with _IN_STEPS:
            self._own.load(_MODULES.current())
        self.is_apart = False
        self._outside: Any = None  # the module's state, while steps run

    def _in_use(self) -> Part:
        return self._own if self.is_apart and self._outside is None else _MODULES

    def begin_steps(self) -> None:
        _IN_STEPS.acquire()
        self.is_apart = True
        self._outside = _MODULES.current()
        _MODULES.load(self._own.current())

    def end_steps(self) -> None:
        if self._outside is not None:
            self._own.load(_MODULES.current())
            _MODULES.load(self._outside)
            self._outside = None
            _IN_STEPS.release()

    def save(self, buffer: Any) -> Any:
        return self._in_use().save(buffer)

    def load(self, value: Any) -> None:
        self._in_use().load(value)
        if not self.is_apart:
            self._own.load(value)

    def matches(self, value: Any) -> bool:
        return self._in_use().matches(value)

    def digest(self, value: Any, seed: int) -> int:
        return self._own.digest(value, seed)

    def fields(self, value: Any) -> Fields:
        return self._own.fields(value)

    def parse(self, fields: Fields, migration: Migration | None) -> Any:
        return self._own.parse(fields, migration)


def keep_random_apart(parts: PartList) -> None:
    """Tell a state that the library will run its steps from now on, and not the game."""
    for part in parts.parts:
        if isinstance(part, GlobalRandomPart):
            part.is_apart = True

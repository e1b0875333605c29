"""This part lets a game roll back its draws from the `random` module."""

import random
import threading
from typing import Any

from tiptap_actors.rollback.generators import RandomPart
from tiptap_actors.rollback.parts import Migration, Part
from tiptap_actors.rollback.records import Fields

_MODULES = RandomPart(vars(random)["_inst"])
_IN_STEPS = threading.RLock()  # there is one module, so states in two threads take turns


class GlobalRandomPart(Part):
    """It has a generator of its own, which starts as the module's and takes that one's place while
    steps run. So a draw for screen shake, or by another peer in the process, disturbs nothing.
    """

    type = "random"

    def __init__(self) -> None:
        self._own = RandomPart(random.Random(0))
        with _IN_STEPS:
            self._own.load(_MODULES.current())
        self._outside: Any = None  # the module's state, while steps run

    def _in_use(self) -> Part:
        return self._own if self._outside is None else _MODULES

    def begin_steps(self) -> None:
        _IN_STEPS.acquire()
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

    def matches(self, value: Any) -> bool:
        return self._in_use().matches(value)

    def digest(self, value: Any, seed: int) -> int:
        return self._own.digest(value, seed)

    def fields(self, value: Any) -> Fields:
        return self._own.fields(value)

    def parse(self, fields: Fields, migration: Migration | None) -> Any:
        return self._own.parse(fields, migration)

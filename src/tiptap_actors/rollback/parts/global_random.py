"""This module has the part that rolls back the `random` module, as in `State(rng=random)`.

The module has one generator, which the whole process shares. The part treats it in one of two ways.

A game that calls its step itself draws from the module. So at first, the part saves and loads the
module's generator.

A timeline needs more, since a draw for screen shake, or by another peer in the same process, must
not disturb the game. So once a timeline, a replay or `sync_test` has the state, the part is
*isolated*: the game's sequence lives in a private generator. `begin_steps` swaps that sequence into
the module, and `end_steps` swaps it out again. The private generator starts as the module's was
when the State was made, or was last restored.
"""

import random
import threading
from typing import Any

from tiptap_actors.rollback.parts.generators import RandomPart
from tiptap_actors.rollback.parts.part import Migration, Part
from tiptap_actors.rollback.parts.records import Fields

_MODULE_GENERATOR = RandomPart(vars(random)["_inst"])
# This is held while steps run. There is only one module, so states in two threads take turns.
_MODULE_LOCK = threading.RLock()


class GlobalRandomPart(Part):
    """Saves the game's sequence of draws from the `random` module. A value is a `RandomPart`'s."""

    type = "random"

    def __init__(self) -> None:
        self.is_isolated = False
        self._private_generator = RandomPart(random.Random(0))
        with _MODULE_LOCK:
            self._private_generator.load(_MODULE_GENERATOR.current())
        # While steps run, this is the value that the module had before them. Otherwise it is None.
        self._displaced_value: Any = None

    def _active_generator(self) -> Part:
        """Return the part for the generator that holds the game's sequence at this moment."""
        if self.is_isolated and self._displaced_value is None:
            return self._private_generator
        return _MODULE_GENERATOR

    def begin_steps(self) -> None:
        """Set the module's value aside, and put the game's sequence in its place."""
        _MODULE_LOCK.acquire()
        self.is_isolated = True
        self._displaced_value = _MODULE_GENERATOR.current()
        _MODULE_GENERATOR.load(self._private_generator.current())

    def end_steps(self) -> None:
        """Take the game's sequence out of the module, and give the module its own value back."""
        if self._displaced_value is not None:
            self._private_generator.load(_MODULE_GENERATOR.current())
            _MODULE_GENERATOR.load(self._displaced_value)
            self._displaced_value = None
            _MODULE_LOCK.release()

    def save(self, buffer: Any) -> Any:
        return self._active_generator().save(buffer)

    def load(self, value: Any) -> None:
        self._active_generator().load(value)
        if not self.is_isolated:  # a timeline that comes later must start from this value
            self._private_generator.load(value)

    def matches(self, value: Any) -> bool:
        return self._active_generator().matches(value)

    def digest(self, value: Any, seed: int) -> int:
        return self._private_generator.digest(value, seed)

    def fields(self, value: Any) -> Fields:
        return self._private_generator.fields(value)

    def parse(self, fields: Fields, migration: Migration | None) -> Any:
        return self._private_generator.parse(fields, migration)

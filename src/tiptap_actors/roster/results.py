"""What a hit did, and what a batch of hits did."""

from array import array
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tiptap_actors import _kernel


class Hit:
    """The outcome of one hit. True if the target lost anything."""

    __slots__ = ("_outcome",)
    _outcome: int

    @property
    def dealt(self) -> int:
        """All that the target lost, from layers and life."""
        return _kernel.dealt_in(self._outcome)

    @property
    def absorbed(self) -> int:
        """The layers' part of `dealt`."""
        return _kernel.absorbed_in(self._outcome)

    @property
    def overkill(self) -> int:
        """Damage left over once life was empty. It is no part of `dealt`."""
        return _kernel.overkill_in(self._outcome)

    @property
    def killed(self) -> bool:
        """Whether this hit emptied life."""
        return _kernel.killed_in(self._outcome)

    def __bool__(self) -> bool:
        return _kernel.dealt_in(self._outcome) != 0

    def __eq__(self, other: object) -> bool:
        return self.__reduce__() == other.__reduce__() if isinstance(other, Hit) else NotImplemented

    def __hash__(self) -> int:
        return hash(self._outcome)

    def __repr__(self) -> str:
        amounts = f"dealt={self.dealt}, absorbed={self.absorbed}, overkill={self.overkill}"
        return f"Hit({amounts}, killed={self.killed})"

    def __reduce__(self) -> tuple[Any, ...]:
        return new_hit, (self._outcome,)


def new_hit(outcome: int) -> Hit:
    hit = Hit.__new__(Hit)
    hit._outcome = outcome
    return hit


class Hits:
    """The outcomes of a batch, with an array for each field of `Hit`.

    An array is made when it is first read, so the fields that a game ignores cost nothing.
    """

    __slots__ = ("_fields", "_outcomes")
    _fields: dict[int, Any]
    _outcomes: "array[int]"

    @property
    def dealt(self) -> NDArray[np.int32]:
        """All that each target lost, from layers and life."""
        return self._field(0)

    @property
    def absorbed(self) -> NDArray[np.int32]:
        """The layers' part of `dealt`."""
        return self._field(16)

    @property
    def overkill(self) -> NDArray[np.int32]:
        """Damage left over once life was empty."""
        return self._field(32)

    @property
    def killed(self) -> NDArray[np.bool_]:
        """Which hits emptied life."""
        return self._field(48)

    def _field(self, shift: int) -> NDArray[Any]:
        field: NDArray[Any] | None = self._fields.get(shift)
        if field is None:
            field = np.empty(len(self._outcomes), np.bool_ if shift == 48 else np.int32)
            if shift == 48:
                _kernel.unpack_killed(self._outcomes, field.data)
            else:
                _kernel.unpack_amounts(self._outcomes, shift, field.data)
            self._fields[shift] = field
        return field

    def __len__(self) -> int:
        return len(self._outcomes)

    def __repr__(self) -> str:
        amounts = f"dealt={self.dealt}, absorbed={self.absorbed}, overkill={self.overkill}"
        return f"Hits({amounts}, killed={self.killed})"

    def __reduce__(self) -> tuple[Any, ...]:
        return new_hits, (self._outcomes,)


def new_hits(outcomes: "array[int]") -> Hits:
    hits = Hits.__new__(Hits)
    hits._outcomes, hits._fields = outcomes, {}
    return hits

"""These classes report what a tick did, as lists or as arrays."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tiptap_actors import _arrays, _kernel
from tiptap_actors.roster.hit import Pulse
from tiptap_actors.roster.logs import Endings, Pulses

_NO_ENTRIES = np.zeros(0, np.int64)
_new_tuple = tuple.__new__  # a third of the cost of calling a NamedTuple


class Tick(list):  # type: ignore[type-arg]  # a compiled class cannot have a generic base
    """The ids that came back in a tick, and what effects did in it."""

    __slots__ = ("_ended", "_pulses")
    _pulses: list[Pulse] | None
    _ended: list[tuple[int, str]] | None

    def __init__(self, returned: Iterable[int] = ()) -> None:
        """As a list's, since `dataclasses.asdict` and its like rebuild a list by its type."""
        list.__init__(self, returned)
        self._pulses = self._ended = None

    @property
    def pulses(self) -> list[Pulse]:
        """Each pulse that changed a level, by effect and then by row."""
        return self._pulses or []

    @property
    def ended(self) -> list[tuple[int, str]]:
        """`(actor, effect)` for each effect that ran out, in the same order."""
        return self._ended or []

    def __reduce__(self) -> tuple[Any, ...]:
        return new_tick, (list(self), self._pulses, self._ended)


def new_tick(returned: list[int], pulses: Any, ended: Any) -> Tick:
    tick = Tick(returned)
    tick._pulses, tick._ended = pulses, ended
    return tick


def tick_of(rows: _kernel.Rows, effects: tuple[str, ...]) -> Tick:
    """What the roster's latest tick did."""
    tick = Tick.__new__(Tick)
    for at in range(rows.returned.length):
        list.append(tick, rows.returned.values[at])
    tick._pulses = _pulses_in(rows.pulsed, effects) if rows.pulsed.length else None
    tick._ended = _endings_in(rows.ended, effects) if rows.ended.length else None
    return tick


def _pulses_in(log: _kernel.Log, effects: tuple[str, ...]) -> list[Pulse]:
    pulses = []
    for entry in range(log.length // _kernel.PULSED_FIELDS):
        at = entry * _kernel.PULSED_FIELDS
        outcome = log.values[at + _kernel.PULSED_OUTCOME]
        fields = (
            effects[log.values[at + _kernel.PULSED_EFFECT]],
            log.values[at + _kernel.PULSED_SOURCE],
            log.values[at + _kernel.PULSED_TARGET],
            _kernel.pulse_amount_in(outcome),
            _kernel.killed_in(outcome),
        )
        pulse = _new_tuple(Pulse, fields)
        # CPython does this by itself only for plain tuples. With a million pulses, the collector's
        # passes over them would take most of the tick.
        _arrays.untrack(pulse)
        pulses.append(pulse)
    return pulses


def _endings_in(log: _kernel.Log, effects: tuple[str, ...]) -> list[tuple[int, str]]:
    endings = []
    for entry in range(log.length // _kernel.ENDED_FIELDS):
        at = entry * _kernel.ENDED_FIELDS
        effect = effects[log.values[at + _kernel.ENDED_EFFECT]]
        endings.append((log.values[at + _kernel.ENDED_ACTOR], effect))
    return endings


class BatchTick:
    """What `roster.batch.tick()` did, as arrays."""

    __slots__ = ("_effects", "_ended", "_pulsed", "returned")
    returned: NDArray[np.int64]
    """The ids that came back, in row order."""
    _pulsed: NDArray[np.int64]
    _ended: NDArray[np.int64]
    _effects: NDArray[np.str_]

    def __init__(self) -> None:
        raise TypeError("a BatchTick comes from roster.batch.tick")

    @property
    def pulses(self) -> Pulses:
        """The pulses that changed a level, with an array for each field of `Pulse`."""
        return Pulses(self._pulsed, self._effects)

    @property
    def ended(self) -> Endings:
        """The effects that ran out, as the arrays `actor` and `effect`."""
        return Endings(self._ended, self._effects)

    def __repr__(self) -> str:
        return f"BatchTick(returned={self.returned}, pulses={self.pulses}, ended={self.ended})"

    def __reduce__(self) -> tuple[Any, ...]:
        return new_batch_tick, arrays_of(self)


def arrays_of(tick: BatchTick) -> tuple[NDArray[Any], ...]:
    return tick.returned, tick._pulsed, tick._ended, tick._effects


def new_batch_tick(returned: Any, pulsed: Any, ended: Any, effects: Any) -> BatchTick:
    tick = BatchTick.__new__(BatchTick)
    tick.returned, tick._pulsed, tick._ended, tick._effects = returned, pulsed, ended, effects
    return tick


def batch_tick_of(rows: _kernel.Rows, effects: NDArray[np.str_]) -> BatchTick:
    pulsed = rows.pulsed.contents() if rows.pulsed.length else _NO_ENTRIES
    ended = rows.ended.contents() if rows.ended.length else _NO_ENTRIES
    return new_batch_tick(rows.returned.contents(), pulsed, ended, effects)

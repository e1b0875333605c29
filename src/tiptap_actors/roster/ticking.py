"""This module runs a tick for some actors or for a clock, and reports what any tick did.

During a tick the kernel writes three reports into the roster's rows: `returned` has the ids that
respawned, `pulsed` has the pulses, and `ended` has the effects that ran out. Each is a flat run of
integers, with a fixed number of them for each entry. The next tick overwrites them. So
`roster.tick` copies them into a `Tick`, as lists, and `roster.batch.tick` copies them into a
`BatchTick`, as arrays.

Other code depends on what these two results hold, so a new attribute concerns these places too:

- `_numba/hits_and_ticks.py` has the `Tick` that a Numba function sees, and defines each attribute
  again.
- Rollback stores a `Tick` with `TickAdapter`, in `rollback/objects/adapters/roster_results.py`, and
  a `BatchTick` as `stored_results` says. Both are stored formats.
- Pickles call `new_tick` and `new_batch_tick`, so a new parameter of either needs a default.

A property that is worked out from the present contents is not stored, and concerns only Numba.
"""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tiptap_actors import _arguments, _arrays, _kernel
from tiptap_actors.roster import arguments
from tiptap_actors.roster.hit import Pulse
from tiptap_actors.roster.logs import Endings, Pulses
from tiptap_actors.roster.tables import vocabulary as vocabularies

_arrays.import_numpy()

_NO_ENTRIES = np.zeros(0, np.int64)
_int64 = np.int64  # the type of an id that comes out of an array
_new_tuple = tuple.__new__  # a third of the cost of calling a NamedTuple


# Ticking some actors, or one clock


def run_partial_tick(
    rows: _kernel.Rows,
    ids: _arguments.Ids,
    vocabulary: vocabularies.Vocabulary,
    actors: Any,
    clock: Any,
) -> None:
    """Check the arguments of a `tick` that was given `actors`, `clock` or both, and run it."""
    if clock is None:
        if rows.totals.has_steps_by_elapsed:
            vocabulary.refuse_steps_by_elapsed()
        clock_number = _kernel.NONE
    else:
        clock_number = vocabulary.clocks.number(clock, "clock")

    if actors is None:
        _kernel.tick(rows, clock_number)
    elif type(actors) is int or type(actors) is _int64:
        _kernel.tick_actor(rows, ids.number(actors, "actors"), clock_number)
    else:
        _tick_several(rows, ids, actors, clock_number)


def _tick_several(rows: _kernel.Rows, ids: _arguments.Ids, actors: Any, clock: int) -> None:
    """Tick a sequence or array of actors. The kernel passes over repeats and stale ids."""
    call = arguments.new_call(rows)
    actor_ids = call.add(ids, actors, "actors")
    call.broadcast()

    row_numbers = _arrays.new_int64(call.count)
    _kernel.rows_of(rows, actor_ids, _arrays.i64s(row_numbers))
    if not _kernel.is_rising(_arrays.i64s(row_numbers), call.count):
        row_numbers.sort()
    _kernel.tick_listed(rows, call.count, _arrays.i64s(row_numbers), clock)


# A tick's report as lists


class Tick(list):  # type: ignore[type-arg]  # a compiled class cannot have a generic base
    """The result of `roster.tick`: a list of the ids that respawned, in row order.

    Its attributes `pulses` and `ended` say what effects did in the tick.
    """

    __slots__ = ("_ended", "_pulses")
    # Most ticks have neither, and None saves making two empty lists.
    _pulses: list[Pulse] | None
    _ended: list[tuple[int, str]] | None

    def __init__(self, returned: Iterable[int] = ()) -> None:
        # This takes a list's argument, because `dataclasses.asdict` rebuilds a list by its type.
        list.__init__(self, returned)
        self._pulses = None
        self._ended = None

    @property
    def pulses(self) -> list[Pulse]:
        """Each pulse that changed a level or has no action, by effect and then by row."""
        return self._pulses or []

    @property
    def ended(self) -> list[tuple[int, str]]:
        """An `(actor, effect)` for each effect that ran out of time, by effect and then by row."""
        return self._ended or []

    def __reduce__(self) -> tuple[Any, ...]:
        return new_tick, (list(self), self._pulses, self._ended)


def new_tick(returned: list[int], pulses: Any, ended: Any) -> Tick:
    """Return a `Tick` with these contents. Pickles name this function."""
    tick = Tick(returned)
    tick._pulses = pulses
    tick._ended = ended
    return tick


def tick_of(rows: _kernel.Rows, effect_names: tuple[str, ...]) -> Tick:
    """Return what the latest tick of these rows did, as lists."""
    tick = Tick.__new__(Tick)
    for position in range(rows.returned.length):
        list.append(tick, rows.returned.values[position])
    tick._pulses = _pulses_in(rows.pulsed, effect_names) if rows.pulsed.length else None
    tick._ended = _endings_in(rows.ended, effect_names) if rows.ended.length else None
    return tick


def _pulses_in(report: _kernel.ReportBuffer, effect_names: tuple[str, ...]) -> list[Pulse]:
    """Return a `Pulse` for each entry in the kernel's report `pulsed`."""
    pulses = []
    for entry in range(report.length // _kernel.PULSED_FIELDS):
        start = entry * _kernel.PULSED_FIELDS
        outcome = report.values[start + _kernel.PULSED_OUTCOME]
        fields = (
            effect_names[report.values[start + _kernel.PULSED_EFFECT]],
            report.values[start + _kernel.PULSED_SOURCE],
            report.values[start + _kernel.PULSED_TARGET],
            _kernel.pulse_amount_in(outcome),
            _kernel.killed_in(outcome),
        )
        pulse = _new_tuple(Pulse, fields)
        # Hide the pulse from the garbage collector, which CPython does by itself only for plain
        # tuples. With a million pulses, the collector's passes would take most of the tick.
        _arrays.untrack(pulse)
        pulses.append(pulse)
    return pulses


def _endings_in(
    report: _kernel.ReportBuffer, effect_names: tuple[str, ...]
) -> list[tuple[int, str]]:
    """Return an `(actor, effect)` for each entry in the kernel's report `ended`."""
    endings = []
    for entry in range(report.length // _kernel.ENDED_FIELDS):
        start = entry * _kernel.ENDED_FIELDS
        effect = effect_names[report.values[start + _kernel.ENDED_EFFECT]]
        endings.append((report.values[start + _kernel.ENDED_ACTOR], effect))
    return endings


# A tick's report as arrays


class BatchTick:
    """The result of `roster.batch.tick`: what happened in the tick, as arrays.

    returned  The ids that respawned, in row order.
    pulses    The pulses, with an array for each field of `Pulse`.
    ended     The effects that ran out of time, as the arrays `actor` and `effect`.
    """

    __slots__ = ("_effects", "_ended", "_pulsed", "returned")
    returned: NDArray[np.int64]
    # Copies of the kernel's flat reports, and the names of the rules' effects
    _pulsed: NDArray[np.int64]
    _ended: NDArray[np.int64]
    _effects: NDArray[np.str_]

    def __init__(self) -> None:
        raise TypeError("a BatchTick comes from roster.batch.tick")

    @property
    def pulses(self) -> Pulses:
        """The pulses that changed a level or have no action, with an array for each field."""
        return Pulses(self._pulsed, self._effects)

    @property
    def ended(self) -> Endings:
        """The effects that ran out of time, as the arrays `actor` and `effect`."""
        return Endings(self._ended, self._effects)

    def __repr__(self) -> str:
        return f"BatchTick(returned={self.returned}, pulses={self.pulses}, ended={self.ended})"

    def __reduce__(self) -> tuple[Any, ...]:
        return new_batch_tick, arrays_of(self)


def arrays_of(tick: BatchTick) -> tuple[NDArray[Any], ...]:
    """Return the arguments from which `new_batch_tick` makes the tick again."""
    return tick.returned, tick._pulsed, tick._ended, tick._effects


def new_batch_tick(returned: Any, pulsed: Any, ended: Any, effects: Any) -> BatchTick:
    """Return a `BatchTick` with these arrays. Pickles name this function."""
    tick = BatchTick.__new__(BatchTick)
    tick.returned = returned
    tick._pulsed = pulsed
    tick._ended = ended
    tick._effects = effects
    return tick


def batch_tick_of(rows: _kernel.Rows, effect_names: NDArray[np.str_]) -> BatchTick:
    """Return what the latest tick of these rows did, as arrays."""
    pulsed = rows.pulsed.contents() if rows.pulsed.length else _NO_ENTRIES
    ended = rows.ended.contents() if rows.ended.length else _NO_ENTRIES
    return new_batch_tick(rows.returned.contents(), pulsed, ended, effect_names)

"""This module checks the arguments of a `tick` for some actors or for a clock, and runs it."""

from typing import Any

import numpy as np

from tiptap_actors import _arguments, _arrays, _kernel
from tiptap_actors.roster import arguments
from tiptap_actors.roster.tables import vocabulary

_arrays.import_numpy()

_int64 = np.int64  # the type of an id that comes out of an array


def run(
    rows: _kernel.Rows, ids: _arguments.Ids, names: vocabulary.Vocabulary, actors: Any, clock: Any
) -> None:
    """Run a tick for `actors`, `clock` or both, and leave its reports in the logs of the rows."""
    if clock is None:
        if rows.totals.has_steps_by_elapsed:
            names.refuse_steps_by_elapsed()
        clock_number = _kernel.NONE
    else:
        clock_number = names.clocks.number(clock, "clock")
    if actors is None:
        _kernel.tick(rows, clock_number)
    elif type(actors) is int or type(actors) is _int64:
        _kernel.tick_actor(rows, ids.number(actors, "actors"), clock_number)
    else:
        _tick_several(rows, ids, actors, clock_number)


def _tick_several(rows: _kernel.Rows, ids: _arguments.Ids, actors: Any, clock: int) -> None:
    call = arguments.new_call(rows)
    given = call.add(ids, actors, "actors")
    call.settle()
    listed = _arrays.new_int64(call.count)
    _kernel.rows_of(rows, given, _arrays.i64s(listed))
    if not _kernel.is_rising(_arrays.i64s(listed), call.count):
        listed.sort()
    _kernel.tick_listed(rows, call.count, _arrays.i64s(listed), clock)

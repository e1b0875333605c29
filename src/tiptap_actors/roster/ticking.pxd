cimport cython

from tiptap_actors cimport _arguments, _arrays, _kernel
from tiptap_actors._kernel cimport i64
from tiptap_actors.roster cimport arguments
from tiptap_actors.roster.tables cimport vocabulary as vocabularies

cdef object _NO_ENTRIES, _int64, _new_tuple

@cython.locals(clock_number=i64)
cdef int run_partial_tick(
    _kernel.Rows rows, _arguments.Ids ids, vocabularies.Vocabulary vocabulary, actors, clock
) except -1
@cython.locals(call=arguments.Call, actor_ids=_kernel.Argument)
cdef int _tick_several(_kernel.Rows rows, _arguments.Ids ids, actors, i64 clock) except -1


cdef class Tick(list):
    cdef list _pulses, _ended


@cython.locals(tick=Tick)
cpdef Tick new_tick(returned, pulses, ended)
@cython.locals(tick=Tick, position=i64)
cdef Tick tick_of(_kernel.Rows rows, tuple effect_names)
@cython.locals(entry=i64, start=i64, outcome=i64)
cdef list _pulses_in(_kernel.ReportBuffer report, tuple effect_names)
@cython.locals(entry=i64, start=i64)
cdef list _endings_in(_kernel.ReportBuffer report, tuple effect_names)


@cython.freelist(4)
@cython.no_gc
cdef class BatchTick:
    cdef readonly object returned
    cdef object _pulsed, _ended, _effects


@cython.locals(tick=BatchTick)
cpdef BatchTick new_batch_tick(returned, pulsed, ended, effects)
cpdef tuple arrays_of(BatchTick tick)
cdef BatchTick batch_tick_of(_kernel.Rows rows, effect_names)

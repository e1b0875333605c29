cimport cython

from tiptap_actors cimport _arrays, _kernel
from tiptap_actors._kernel cimport i64

cdef object _NO_ENTRIES, _new_tuple


cdef class Tick(list):
    cdef list _pulses, _ended


@cython.locals(tick=Tick)
cpdef Tick new_tick(returned, pulses, ended)
@cython.locals(tick=Tick, at=i64)
cdef Tick tick_of(_kernel.Rows rows, tuple effects)
@cython.locals(entry=i64, at=i64, outcome=i64)
cdef list _pulses_in(_kernel.Log log, tuple effects)
@cython.locals(entry=i64, at=i64)
cdef list _endings_in(_kernel.Log log, tuple effects)


@cython.freelist(4)
@cython.no_gc
cdef class BatchTick:
    cdef readonly object returned
    cdef object _pulsed, _ended, _effects


@cython.locals(tick=BatchTick)
cpdef BatchTick new_batch_tick(returned, pulsed, ended, effects)
cpdef tuple arrays_of(BatchTick tick)
cdef BatchTick batch_tick_of(_kernel.Rows rows, effects)

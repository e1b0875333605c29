cimport cython

from tiptap_actors cimport _arguments, _arrays
from tiptap_actors._kernel cimport i64
from tiptap_actors.rollback.step cimport events
from tiptap_actors.rollback.timeline cimport ring
from tiptap_actors.rollback.step cimport input_queues as queues

cdef i64 _MOST_AHEAD
cdef _arguments.Range _PLAYER_COUNTS, _WINDOWS, _KEEPS, _FIRST_TICKS


cdef class Timeline:
    cdef ring.Ring _ring
    cdef _arguments.Range _players
    cdef object _step, _first_state, _checksums, _parts_with_hooks
    cdef queues.InputQueues _inputs
    cdef list _inputs_used, _events
    cdef i64 _window, _keep, _first_tick, _tick, _confirmed, _recheck_from
    cdef bint _in_steps
    cdef object __weakref__

    cdef _recheck(self, i64 tick)
    cdef _update(self, bint may_step)
    @cython.locals(wrong=i64, resimulated=i64, tick=i64, real=i64, stepped=bint)
    cdef _run_steps(self, bint may_step)
    @cython.locals(tick=i64)
    cdef i64 _first_wrong_step(self) except -2
    @cython.locals(slot=Py_ssize_t, before=tuple, after=tuple)
    cdef _run(self, i64 tick, list new, list cancelled)
    @cython.locals(tick=i64, slot=Py_ssize_t)
    cdef _confirm(self, i64 real, list confirmed)
    cdef _check_idle(self)
    cdef queues.InputQueue _inputs_of(self, player)
    @cython.locals(narrow=i64)
    cdef i64 _confirmed_since(self, i64 oldest, tick) except -2
    @cython.locals(narrow=i64, last=i64)
    cdef i64 _input_tick(self, tick) except -2


cpdef load_kept_state(Timeline timeline, i64 tick)
cpdef unconfirmed_inputs(Timeline timeline, i64 tick)

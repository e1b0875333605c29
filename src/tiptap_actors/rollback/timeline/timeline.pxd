cimport cython

from tiptap_actors cimport _arguments, _arrays
from tiptap_actors._kernel cimport i64
from tiptap_actors.rollback.step cimport events, input_queues
from tiptap_actors.rollback.timeline cimport ring

cdef i64 _MAX_TICKS_AHEAD
cdef _arguments.Range _PLAYER_COUNTS, _WINDOWS, _KEEPS, _FIRST_TICKS


cdef class Timeline:
    cdef ring.Ring _ring
    cdef _arguments.Range _player_numbers
    cdef object _step, _first_state, _checksums, _parts_with_hooks
    cdef input_queues.InputQueues _inputs
    cdef list _inputs_used, _events
    cdef i64 _window, _keep, _first_tick, _tick, _confirmed_tick, _recheck_from
    cdef bint _in_steps
    cdef object __weakref__

    cdef _mark_for_recheck(self, i64 tick)
    cdef _update(self, bint may_step)
    @cython.locals(
        first_wrong=i64, resimulated=i64, tick=i64, first_missing=i64, predicted_steps=i64,
        stepped=bint,
    )
    cdef _run_steps(self, bint may_step)
    @cython.locals(tick=i64, position=Py_ssize_t)
    cdef i64 _first_wrong_step(self) except -2
    @cython.locals(position=Py_ssize_t, old_events=tuple, new_events=tuple)
    cdef _run_step(self, i64 tick, list new, list cancelled)
    @cython.locals(tick=i64, position=Py_ssize_t)
    cdef _confirm_steps(self, i64 first_missing, list confirmed)
    cdef _check_idle(self)
    cdef input_queues.InputQueue _queue_of(self, player)
    @cython.locals(narrowed=i64)
    cdef i64 _checked_confirmed_tick(self, tick, i64 oldest) except -2
    @cython.locals(narrowed=i64, latest=i64)
    cdef i64 _checked_input_tick(self, tick) except -2


cpdef load_kept_state(Timeline timeline, i64 tick)
cpdef unconfirmed_inputs(Timeline timeline, i64 tick)

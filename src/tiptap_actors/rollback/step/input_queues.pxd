cimport cython

from tiptap_actors cimport _arguments, _arrays

cdef long long _NEVER
cdef object Inputs

cpdef checked_input(value, str name)


@cython.final
cdef class InputQueue:
    cdef Py_ssize_t player
    cdef object contiguous, dropped_value
    cdef dict out_of_order, commands
    cdef long long first_tick, dropped_from

    @cython.locals(tick=cython.longlong)
    cdef long long first_missing_tick(self)
    @cython.locals(count=cython.longlong)
    cdef value_at(self, long long tick)
    cdef tuple commands_at(self, long long tick)
    cdef bint is_new(self, long long tick, value, tuple commands) except -1
    cdef add(self, long long tick, value, tuple commands)
    cdef drop(self, long long tick, value, long long confirmed_tick)
    cdef bint _has_arrived(self, long long tick) except -1
    cdef _check_unchanged(self, long long tick, value, tuple commands)


@cython.final
cdef class InputQueues:
    cdef list queues
    cdef bint has_commands

    @cython.locals(queue=InputQueue)
    cdef inputs_at(self, long long tick)
    @cython.locals(queue=InputQueue)
    cdef bint differ_from(self, long long tick, used) except -1
    @cython.locals(queue=InputQueue, earliest=cython.longlong)
    cdef long long first_missing_tick(self)
    @cython.locals(queue=InputQueue, commands=list)
    cdef tuple _commands_at(self, long long tick)

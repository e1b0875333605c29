cimport cython

from tiptap_actors cimport _arguments, _arrays

cdef long long _NEVER
cdef object Inputs

cpdef checked(value, str name)


@cython.final
cdef class InputQueue:
    cdef Py_ssize_t player
    cdef object leading, dropped_value
    cdef dict early, commands
    cdef long long first_tick, dropped_at

    @cython.locals(tick=cython.longlong)
    cdef long long first_missing(self)
    @cython.locals(count=cython.longlong)
    cdef at(self, long long tick)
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
    cdef at(self, long long tick)
    @cython.locals(queue=InputQueue)
    cdef bint differ(self, long long tick, used) except -1
    @cython.locals(queue=InputQueue, first=cython.longlong)
    cdef long long first_missing(self)
    @cython.locals(queue=InputQueue, commands=list)
    cdef tuple _commands_at(self, long long tick)

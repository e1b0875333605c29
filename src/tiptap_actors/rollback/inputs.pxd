cimport cython

from tiptap_actors cimport _arguments

cdef long long _NEVER

cpdef checked(value, str name)


@cython.final
cdef class InputQueue:
    cdef object player, leading, dropped_value
    cdef dict early
    cdef long long dropped_at

    @cython.locals(count=cython.longlong)
    cdef long long real_ticks(self)
    @cython.locals(count=cython.longlong)
    cdef at(self, long long tick)
    cdef bint is_new(self, long long tick, value)
    cdef add(self, long long tick, value)
    cdef drop(self, long long tick, value, long long confirmed_tick)
    cdef _check_unchanged(self, long long tick, value)


@cython.locals(player=InputQueue)
cdef tuple row_at(list players, long long tick)
@cython.locals(player=InputQueue, fewest=cython.longlong)
cdef long long fewest_real_ticks(list players)

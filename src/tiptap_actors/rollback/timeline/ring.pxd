cimport cython

from tiptap_actors._kernel cimport i64
from tiptap_actors.roster cimport roster as rosters


cdef class _Slot:
    cdef readonly object part, value

    cdef save(self)
    cdef load(self)
    cdef bint matches(self) except -1
    cdef digest(self, seed)


cdef class _ArraySlot(_Slot):
    cdef object live_array, raw_dtype, raw_value

    cdef _raw_view(self, array)
    cdef save(self)
    cdef load(self)


cdef class _RosterSlot(_Slot):
    cdef rosters.Roster roster

    cdef save(self)
    cdef load(self)
    cdef bint matches(self) except -1
    cdef digest(self, seed)


@cython.final
cdef class Ring:
    cdef readonly object state
    cdef object seed, roster_history
    cdef i64 size
    cdef list saved_states, with_after_load

    @cython.locals(slot=_Slot)
    cpdef save(self, i64 tick)
    @cython.locals(slot=_Slot)
    cpdef load(self, i64 tick)
    @cython.locals(slot=_Slot)
    cpdef check_unchanged(self, i64 tick)
    @cython.locals(slot=_Slot)
    cpdef checksum(self, i64 tick)
    cpdef snapshot(self, i64 tick)
    @cython.locals(slot=_Slot)
    cpdef list values(self, i64 tick)
    cdef list _slots_at(self, i64 tick)

cimport cython

from tiptap_actors cimport _arguments, _arrays, _kernel
from tiptap_actors._kernel cimport i64, u8, u16

cdef _arguments.Range _SLOTS, _TICKS
cdef list _cached_results

@cython.locals(number=i64)
cdef i64 _check(_arguments.Range allowed, value, name) except -2


cdef class Resources:
    cdef u16 _levels[4]

    @cython.final
    @cython.locals(taken=u16)
    cdef inline u16 _drain(self, i64 slot, u16 amount) noexcept
    @cython.final
    @cython.locals(added=u16)
    cdef inline u16 _refill(self, i64 slot, u16 amount, u16 ceiling) noexcept


cdef class Respawn:
    cdef u8 _remaining


@cython.locals(
    victim=Resources, index=i64, wanted=u16, source_team=i64, target_team=i64, level=u16,
    dealt=u16, killed=bint,
)
cpdef damage(resources, slot, amount, source, target)

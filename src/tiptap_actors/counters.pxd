cimport cython

from tiptap_actors cimport _arguments, _kernel
from tiptap_actors._kernel cimport i64, u8, u16

cdef _arguments.Range _SLOTS, _TICKS


cdef class Resources:
    cdef u16 _levels[4]


cdef class Respawn:
    cdef u8 _remaining


@cython.locals(victim=Resources, at=i64, wanted=u16, attackers=i64, level=u16, dealt=u16)
cpdef damage(resources, slot, amount, source, target)

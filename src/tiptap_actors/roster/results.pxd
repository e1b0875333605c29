cimport cython

from tiptap_actors cimport _arrays, _kernel
from tiptap_actors._kernel cimport i64, u64

cdef object _BOOL, _INT32, _Hit
cdef list _recent_hits
cdef u64 _recent_lows[_kernel.RECENT_HITS]
cdef bint _IS_COMPILED

@cython.locals(slot=size_t)
cdef hit_of(u64 low, u64 high)
cdef _new_hit(u64 low, u64 high)


@cython.freelist(4)
@cython.no_gc
cdef class Hits:
    cdef bytearray _lows, _highs
    cdef object _shape, _dealt, _absorbed, _overkill, _killed

    @cython.final
    @cython.locals(count=i64, lows=cython.p_longlong, out=cython.p_int)
    cdef _unpack_amounts(self, int shift)
    @cython.final
    cdef _reshape(self, flat)


@cython.locals(hits=Hits)
cdef Hits new_hits(bytearray lows, bytearray highs, template)
cpdef tuple arrays_of(Hits hits)
cpdef pulse_amounts_of(words)
cpdef pulse_kills_of(words)
cdef _new_array_for(words, dtype)

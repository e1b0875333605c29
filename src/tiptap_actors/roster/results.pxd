cimport cython

from tiptap_actors cimport _kernel
from tiptap_actors._kernel cimport i64, u64

cdef object _empty, _zeros, _BOOL, _INT32
cdef object _NOTHING
cdef list _recent


@cython.final
@cython.no_gc
cdef class _Made:
    cdef object hit
    cdef u64 outcome


@cython.locals(slot=size_t, made=_Made)
cdef hit_of(u64 outcome)


@cython.freelist(4)
@cython.no_gc
cdef class Hits:
    cdef i64[::1] _outcomes
    cdef i64 _length, _kills
    cdef object _dealt, _absorbed, _overkill, _killed

    cdef _amounts(self, int shift)


@cython.locals(hits=Hits)
cpdef Hits hits_of(outcomes, i64 kills)

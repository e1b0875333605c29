cimport cython

from tiptap_actors cimport _kernel
from tiptap_actors._kernel cimport i64


@cython.final
cdef class Hit:
    cdef i64 _outcome


@cython.final
cdef class Hits:
    cdef object _outcomes
    cdef dict _fields

    cdef _field(self, int shift)


@cython.locals(hit=Hit)
cpdef Hit new_hit(i64 outcome)
@cython.locals(hits=Hits)
cpdef Hits new_hits(outcomes)

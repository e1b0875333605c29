cimport cython


@cython.final
cdef class Ring:
    cdef object state
    cdef long long size
    cdef list parts, frames

    @cython.locals(frame=list, at=Py_ssize_t)
    cpdef save(self, long long tick)
    @cython.locals(frame=list, at=Py_ssize_t)
    cpdef load(self, long long tick)
    cpdef checksum(self, long long tick)
    cpdef snapshot(self, long long tick)

cimport cython

from tiptap_actors cimport _arrays, _kernel
from tiptap_actors.roster cimport numba_access

cdef object xxh3_64_intdigest, _ZERO_COUNT


@cython.final
cdef class Copy:
    cdef readonly object block
    cdef _kernel.Rows source
    cdef Py_ssize_t edits
    cdef list whole, _hot_runs
    cdef object _body, _short_body, _remainder_count

    cdef list hot_runs(self, placement)
    cdef body(self, placement)
    cdef stored_body(self, placement)


@cython.final
cdef class Idle:
    cdef _kernel.Rows rows


@cython.final
cdef class Storage:
    cdef readonly object book, placement, fingerprint
    cdef readonly Copy live
    cdef _kernel.Rows rows
    cdef dict _views
    cdef object _viewed_levels
    cdef readonly numba_access.NumbaAccess numba

    cpdef dict views(self)
    @cython.locals(live=Copy, saved=Copy)
    cpdef grow(self, capacity)
    cdef inline bint _is_outgrown(self, Copy copy) except -1
    cpdef Copy save(self, Copy copy)
    @cython.locals(only_hot=bint)
    cpdef load(self, Copy copy)
    @cython.locals(run=Py_ssize_t, live_runs=list, saved_runs=list)
    cpdef bint matches(self, Copy copy) except -1
    cpdef checksum(self, Copy copy, seed)
    cpdef to_snapshot(self, Copy copy)
    cdef bint _differs_only_where_hot(self, Copy copy) except -1
    @cython.locals(
        run=Py_ssize_t, only_hot=bint, live_runs=list, saved_runs=list, targets=list, sources=list
    )
    cdef bint _transfer(self, Copy copy, bint is_load) except -1

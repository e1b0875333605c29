cimport cython

from tiptap_actors cimport _arrays, _kernel


@cython.final
cdef class Loan:
    cdef object __weakref__, block
    cdef public object handle


@cython.final
cdef class NumbaAccess:
    cdef _kernel.Rows rows
    cdef object roster_type, handle
    cdef Loan _latest_loan
    cdef Py_ssize_t calls
    cdef unsigned long _thread

    @cython.locals(loan=Loan)
    cdef tuple enter(self, handle)
    cdef int drop_unused_handle(self) except -1

cimport cython

from tiptap_actors cimport _arrays, _kernel


@cython.final
cdef class KeepAlive:
    cdef object __weakref__, block
    cdef public object handle


@cython.final
cdef class NumbaAccess:
    cdef _kernel.Rows rows
    cdef object roster_type, handle
    cdef KeepAlive _latest_keep_alive
    cdef Py_ssize_t calls
    cdef unsigned long _thread

    @cython.locals(keep_alive=KeepAlive)
    cdef tuple enter(self, handle)
    cdef int drop_unused_handle(self) except -1

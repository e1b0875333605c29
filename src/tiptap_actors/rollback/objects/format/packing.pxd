cimport cython

from tiptap_actors cimport _arrays

cdef object _encode
cdef int _FIXARRAY, _NIL, _FALSE, _TRUE, _FLOAT_64, _FIXEXT_4
cdef int _UINT_8, _UINT_16, _UINT_32, _UINT_64


@cython.final
cdef class Packer:
    cdef readonly Py_ssize_t count
    cdef Py_ssize_t _size, _capacity
    cdef object _buffer
    cdef unsigned char* _cells
    cdef dict _packed_before

    cpdef int put(self, token) except -1

    cdef int put_unsigned(self, long long number) except -1

    @cython.locals(start=Py_ssize_t, i=int, cells=cython.p_uchar)
    cdef int put_link(self, int extension, Py_ssize_t number) except -1

    @cython.locals(start=Py_ssize_t)
    cdef int put_packed(self, bytes data, Py_ssize_t count) except -1

    cdef Py_ssize_t size(self) noexcept

    cdef bytes take(self)

    @cython.locals(start=Py_ssize_t, number=cython.longlong)
    cdef int _write_value(self, token) except -1

    cdef int _write_unsigned(self, long long number) except -1

    @cython.locals(start=Py_ssize_t, i=int, cells=cython.p_uchar)
    cdef int _write_number(self, int first_byte, long long number, int width) except -1

    @cython.locals(start=Py_ssize_t)
    cdef Py_ssize_t _reserve(self, Py_ssize_t size) except -1

    cdef int _grow(self, Py_ssize_t size) except -1

    cdef _use_buffer(self, buffer)

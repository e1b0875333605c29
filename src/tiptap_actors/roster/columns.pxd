cimport cython

from tiptap_actors cimport _arguments, _kernel
from tiptap_actors._kernel cimport i64

ctypedef i64[::1] Numbers

cdef object _ndarray, _ONE_ZERO
cdef str _INT64_FORMAT

cdef zeros(i64 length)
@cython.locals(column=_kernel.Column, view=memoryview)
cdef _kernel.Column checked(_arguments.Range allowed, value, str name)
cdef _kernel.Column _fill(_kernel.Column column, _arguments.Range allowed, value, str name)
@cython.locals(items=tuple, numbers=Numbers, position=Py_ssize_t)
cdef _kernel.Column _convert_each(_kernel.Column column, _arguments.Range allowed, values, str name)
cdef i64 agreed(i64 length, _kernel.Column column, str name) except -2

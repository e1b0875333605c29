cimport cython

from tiptap_actors cimport _arguments, _kernel
from tiptap_actors._kernel cimport Numbers, i64

cdef object _ndarray, _INT64, _ONE_ZERO

cdef zeros(i64 length)
@cython.locals(column=_kernel.Column)
cdef _kernel.Column checked(_arguments.Range allowed, value, str name)
cdef _kernel.Column unchecked(_arguments.Range allowed, value, str name)
@cython.locals(position=i64)
cdef int check(_arguments.Range allowed, _kernel.Column column, str name) except -1
cdef i64 agreed(i64 length, _kernel.Column column, str name) except -2
@cython.locals(column=_kernel.Column)
cdef _kernel.Column _column(numbers)
cdef _numbers(_arguments.Range allowed, value, str name)
@cython.locals(items=tuple, numbers=Numbers, position=Py_ssize_t)
cdef _each(_arguments.Range allowed, values, str name)

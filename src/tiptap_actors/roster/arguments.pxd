cimport cython

from tiptap_actors cimport _arguments, _arrays, _kernel
from tiptap_actors._kernel cimport i64

cdef object _every_row, _ndarray, _INT64, _SCALAR_TEMPLATE
cdef _kernel.Argument _NONE, _ZERO


@cython.final
@cython.no_gc
@cython.freelist(4)
cdef class Call:
    cdef _kernel.Rows rows
    cdef _kernel.Argument _last_array
    cdef object template
    cdef i64 count

    cdef _kernel.Argument add(self, _arguments.Range allowed, value, str name)
    cdef _kernel.Argument add_unchecked(self, _arguments.Range allowed, value, str name)
    @cython.locals(argument=_kernel.Argument)
    cdef _kernel.Argument _add_array(self, value, str name, bint is_checked)
    cdef int add_every_row(self, str name) except -1
    cdef int _add_shape(self, value, str name) except -1
    @cython.locals(argument=_kernel.Argument)
    cdef int broadcast(self) except -1
    cdef new_result(self, dtype)


@cython.locals(call=Call)
cdef Call new_call(_kernel.Rows rows)
cdef _kernel.Argument of_number(i64 number)
@cython.locals(argument=_kernel.Argument)
cdef _kernel.Argument _new_number(i64 number)
cdef every_id(_kernel.Rows rows)
cdef int check(_arguments.Range allowed, _kernel.Argument argument) except -1
cdef _convert(_arguments.Range allowed, value, str name)
@cython.locals(argument=_kernel.Argument)
cdef _convert_array(_arguments.Range allowed, value, str name)
@cython.locals(items=tuple)
cdef _convert_sequence(_arguments.Range allowed, values, str name)
@cython.locals(items=tuple, numbers=cython.p_longlong, position=Py_ssize_t)
cdef _convert_each(_arguments.Range allowed, values, tuple shape, str name)

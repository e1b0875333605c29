cimport cython

from tiptap_actors cimport _arguments, _arrays, _kernel
from tiptap_actors._kernel cimport i64
from tiptap_actors.roster cimport arguments

cdef object _every_row, _INT64

cdef _kernel.Argument actors_to_read(arguments.Call call, _arguments.Ids ids, actor)
@cython.locals(item_type=int, found=bint)
cdef read(
    arguments.Call call, _arguments.Ids ids, int field, _kernel.Argument actors,
    _kernel.Argument which, dtype, out,
)
cdef rows_of(arguments.Call call, _arguments.Ids ids, _kernel.Argument actors, str name, str lacks)
cdef named(numbers, names, out)
cdef output(shaped, dtype, out)

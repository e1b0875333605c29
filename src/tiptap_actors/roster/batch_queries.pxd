cimport cython

from tiptap_actors cimport _arguments, _arrays, _kernel
from tiptap_actors._kernel cimport i64
from tiptap_actors.roster cimport arguments

cdef object _every_row, _INT64

cdef _kernel.Argument add_actors(arguments.Call call, _arguments.Ids ids, actor)
@cython.locals(item_type=int, found_all=bint)
cdef read(
    arguments.Call call, _arguments.Ids ids, int field, _kernel.Argument actors,
    _kernel.Argument which, dtype, out,
)
cdef rows_of(arguments.Call call, _arguments.Ids ids, _kernel.Argument actors, str name, str wanted)
cdef look_up_names(numbers, names, out)
cdef result_array(template, dtype, out)

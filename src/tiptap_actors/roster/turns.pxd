cimport cython

from tiptap_actors cimport _arguments, _arrays, _kernel
from tiptap_actors._kernel cimport i64
from tiptap_actors.roster cimport arguments
from tiptap_actors.roster.tables cimport vocabulary

cdef object _int64

@cython.locals(clock_number=i64)
cdef int run(
    _kernel.Rows rows, _arguments.Ids ids, vocabulary.Vocabulary names, actors, clock
) except -1
@cython.locals(call=arguments.Call, given=_kernel.Argument)
cdef int _tick_several(_kernel.Rows rows, _arguments.Ids ids, actors, i64 clock) except -1

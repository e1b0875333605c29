cimport cython

from tiptap_actors cimport _arguments, _arrays, _kernel
from tiptap_actors._kernel cimport i64
from tiptap_actors.roster cimport arguments, batch_queries


@cython.final
cdef class Taken:
    cdef object _rules, _origin, _numbers
    cdef i64 _count


@cython.locals(taken=Taken)
cpdef Taken new_taken(rules, origin, numbers, i64 count)
cpdef origin_of(Taken taken)
cpdef rules_of(Taken taken)
cpdef numbers_of(Taken taken)
@cython.locals(count=i64)
cdef Taken take(_kernel.Rows rows, _arguments.Ids ids, rules, actors)
@cython.locals(taken=Taken, count=i64, is_same_roster=bint)
cdef put(_kernel.Rows rows, _arguments.Ids ids, rules, actors, saved)
cdef _distinct_rows(_kernel.Rows rows, _arguments.Ids ids, actors)

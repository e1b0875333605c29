cimport cython

cdef object MISSING, Ref, counted_items, packed, xxh3_64_intdigest

@cython.locals(attributes=dict, items=list, steps=list, first_value=Py_ssize_t, place=Py_ssize_t)
cpdef list steps_of(entry)
@cython.locals(paths=dict, entries=list, reached=list)
cpdef dict first_paths(graph)
@cython.locals(
    entries=list, labels=dict, parts=dict, own=dict, links=dict, tokens=list, own_links=list,
    marks=list, digests=dict, cycle=list, members=list, beyond=set,
)
cpdef list marks_of(graph, dict paths, dict details)
cpdef hashed(token)
@cython.locals(attributes=dict, contents=list, items=list)
cdef list _contents(entry, bint has_details)

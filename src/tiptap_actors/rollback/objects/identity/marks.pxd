cimport cython

cdef object MISSING, Ref, counted_items, pack, xxh3_64_intdigest

cpdef hash_token(token)

@cython.locals(
    attributes=dict, items=list, links=list, is_dict=bint, is_dict_value=bint,
    label_count=Py_ssize_t, position=Py_ssize_t,
)
cpdef list links_with_steps(entry)

@cython.locals(path_hashes=dict, entries=list, queue=list)
cpdef dict first_path_hashes(graph)

@cython.locals(
    entries=list, part_names=dict, link_hashes=dict, own_hashes=dict, links=dict, tokens=list,
    own_links=list, marks=list,
)
cpdef list compute_marks(graph, dict path_hashes, dict details)

@cython.locals(deep_hashes=dict, component=list, hashes_within=list, hashes_beyond=set)
cdef dict _deep_hashes(dict links, dict link_hashes, dict own_hashes)

@cython.locals(attributes=dict, tokens=list, items=list)
cdef list _tokens_for_mark(entry, bint has_details)

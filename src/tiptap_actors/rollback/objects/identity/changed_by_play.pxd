cimport cython

from tiptap_actors cimport _arrays
from tiptap_actors.rollback.objects.capture cimport nodes

cdef object NO_DIGEST
cdef int _IS_STATE

@cython.locals(positions=dict, position=Py_ssize_t)
cpdef dict index_by_id(list objects)

@cython.locals(
    numbers=list, digests=list, changed=list, is_mutable_original=bint, position=Py_ssize_t,
    node=nodes.Node,
)
cpdef list changed_originals(nodes.Capture capture, dict numbers_by_id, list digests_at_start)

@cython.locals(node=nodes.Node, holder=nodes.Node, holders=dict, ids=set, members=list, state=list)
cpdef set ids_of_all_state(nodes.Capture capture, list changed, dict numbers_by_id)

@cython.locals(numbers=list, node=nodes.Node)
cdef list _original_numbers(nodes.Capture capture, dict numbers_by_id)

cdef list _digest_nodes(nodes.Capture capture, list numbers)

@cython.locals(
    captured=list, table=nodes.KeyTable, start=Py_ssize_t, end=Py_ssize_t, position=Py_ssize_t,
    known_holders=list,
)
cdef _note_holder(nodes.Capture capture, nodes.Node holder, dict holders)

@cython.locals(ids=list, sprite=nodes.Node)
cdef list _sprite_ids(list members)

@cython.locals(cached_positions=list, node=nodes.Node, table=nodes.KeyTable, copy=nodes.Capture)
cdef nodes.Capture _without_cached_attributes(nodes.Capture capture)

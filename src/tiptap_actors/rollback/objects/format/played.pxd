cimport cython

from tiptap_actors cimport _arrays
from tiptap_actors.rollback.objects.capture cimport nodes

cdef object UNWANTED

@cython.locals(numbers=dict, number=Py_ssize_t)
cpdef dict numbers_by_id(list objects)
@cython.locals(in_order=list, node=nodes.Node)
cdef list _numbers_of(nodes.Frame frame, dict numbers)
cdef list _digests(nodes.Frame frame, list numbers)
@cython.locals(in_order=list, digests=list, changed=list, can_change=bint, place=Py_ssize_t, node=nodes.Node)
cpdef list changed_originals(nodes.Frame frame, dict numbers, list first_digests)
@cython.locals(node=nodes.Node, holder=nodes.Node, holders=dict, ids=set, state=list)
cpdef set state_ids(nodes.Frame frame, list changed, dict numbers)
@cython.locals(values=list, table=nodes.KeyTable, end=Py_ssize_t, at=Py_ssize_t, known=list)
cdef _note_holder(nodes.Frame frame, nodes.Node holder, dict holders)
@cython.locals(ids=list, sprite=nodes.Node)
cdef list _sprite_ids(list members)
@cython.locals(cached=list, node=nodes.Node, table=nodes.KeyTable, copy=nodes.Frame)
cdef nodes.Frame _without_caches(nodes.Frame frame)

cimport cython

from tiptap_actors cimport _arrays
from tiptap_actors.rollback.objects.capture cimport nodes
from tiptap_actors.rollback.objects.format cimport packing

cdef object MISSING
cdef int _UNNUMBERED, _IN_PROGRESS, _OBJECT, _VALUE

@cython.locals(node=nodes.Node)
cpdef inline bint counts_as_absent(value) except -1

cdef list _sort_tokens(list tokens)


@cython.final
cdef class Encoder:
    cdef readonly dict shapes
    cdef readonly list objects, values, weights
    cdef readonly set local_attributes
    cdef readonly bint has_ties
    cdef nodes.Capture _capture
    cdef bint _is_checksum, _keeps_equal_values_apart, _unifies_nans, _is_making_digests
    cdef dict _ranks, _value_numbers, _shapes_by_table
    cdef packing.Packer _objects_out, _values_out, _value_scratch, _member_scratch

    @cython.locals(written_count=Py_ssize_t)
    cpdef encode(self, Py_ssize_t root_count)

    @cython.locals(
        capture=nodes.Capture, position=Py_ssize_t, node=nodes.Node, ends=list, data=bytes,
        digests=list, start=Py_ssize_t, end=Py_ssize_t,
    )
    cpdef list digests(self, list numbers)

    @cython.locals(
        captured=list, table=nodes.KeyTable, count_position=Py_ssize_t, start=Py_ssize_t,
        end=Py_ssize_t, members=list, unskipped=list,
    )
    cdef int _write_entry(self, nodes.Node node, packing.Packer out) except -1

    @cython.locals(i=Py_ssize_t, position=Py_ssize_t, signature=cython.longlong)
    cdef int _write_checksum_attributes(
        self, nodes.KeyTable table, list captured, Py_ssize_t start, packing.Packer out
    ) except -1

    @cython.locals(attributes=list, unset_count=Py_ssize_t, position=Py_ssize_t, _=Py_ssize_t)
    cdef _write_snapshot_attributes(
        self, nodes.TypeInfo info, nodes.KeyTable table, Py_ssize_t start, packing.Packer out
    )

    cdef _shape_number(self, nodes.TypeInfo info, tuple attributes)

    @cython.locals(position=Py_ssize_t)
    cdef int _write_items(
        self, list items, Py_ssize_t start, Py_ssize_t end, packing.Packer out
    ) except -1

    cdef _write_set(self, list members, packing.Packer out)

    cdef inline int _write_token(self, value, packing.Packer out) except -1

    @cython.locals(has_entry=bint)
    cdef int _write_link(self, nodes.Node node, packing.Packer out) except -1

    @cython.locals(is_simple=bint)
    cdef inline _plain_token(self, value)

    cdef inline int _assign_number(self, nodes.Node node) except -1

    @cython.locals(stack=list, node=nodes.Node, attributes=list, items=list)
    cdef _write_nested_values(self, nodes.Node outermost)

    @cython.locals(node=nodes.Node)
    cdef _push_unwritten_values(self, list contents, list stack)

    @cython.locals(token_count=Py_ssize_t, entry=bytes, may_share_entry=bint)
    cdef _write_value(self, nodes.Node node)

    @cython.locals(inner=nodes.Node, attributes=list, items=list)
    cdef _weight(self, nodes.Node node)

    @cython.locals(plain_members=list, linked_members=list, cache=dict, by_sketch=dict)
    cdef list _order_members(self, list members)

    @cython.locals(
        node=nodes.Node, table=nodes.KeyTable, attributes=list, items=list, item_sketches=list,
        tokens=list,
    )
    cdef _sketch(self, value, int depth, dict cache)

cimport cython

from tiptap_actors cimport _arrays
from tiptap_actors.rollback.objects.frames cimport nodes

cdef object _IN_PROGRESS, _encode
cdef list _object_tokens

cpdef bytes packed(tokens)
cdef _reference(code, number)
cdef list _sorted(list tokens)


@cython.final
cdef class Encoder:
    cdef nodes.Frame frame
    cdef bint for_checksum, keeps_identity, has_one_nan
    cdef readonly dict shapes
    cdef dict ranks, _value_numbers, _shape_numbers
    cdef readonly list objects, values, weights, object_tokens, value_tokens
    cdef readonly bint has_ties

    @cython.locals(done=Py_ssize_t)
    cpdef encode(self, Py_ssize_t roots)
    @cython.locals(node=nodes.Node)
    cdef inline _token(self, value)
    @cython.locals(number=Py_ssize_t)
    cdef _meet(self, nodes.Node node)
    @cython.locals(stack=list, node=nodes.Node, entry=list, attributes=list, items=list)
    cdef _write_values(self, nodes.Node outermost)
    cdef _weight(self, list entry)
    @cython.locals(node=nodes.Node)
    cdef _push_values(self, list contents, list stack)
    @cython.locals(values=list, table=nodes.KeyTable)
    cdef int _write(self, nodes.Node node, list out) except -1
    @cython.locals(start=Py_ssize_t, end=Py_ssize_t, items=list)
    cdef int _write_items(self, nodes.Node node, nodes.KeyTable table, list values, list out) except -1
    @cython.locals(at=Py_ssize_t)
    cdef int _write_tokens(self, list values, Py_ssize_t start, Py_ssize_t end, list out) except -1
    @cython.locals(attributes=list, unset=Py_ssize_t, _=Py_ssize_t)
    cdef _write_stored(self, nodes.TypeInfo info, nodes.KeyTable table, Py_ssize_t start, list out)
    cdef _shape_number(self, nodes.TypeInfo info, tuple attributes)
    @cython.locals(
        values=list, order=list, at=Py_ssize_t, rank=Py_ssize_t, place=Py_ssize_t,
        left_out=cython.longlong,
    )
    cdef int _write_counted(self, nodes.KeyTable table, Py_ssize_t start, list out) except -1
    @cython.locals(atoms=list, others=list, sketches=dict, by_sketch=dict)
    cdef list _in_order(self, list members)
    @cython.locals(
        node=nodes.Node, table=nodes.KeyTable, attributes=list, items=list, inner=list, entry=list
    )
    cdef _sketch(self, value, int depth, dict sketches)

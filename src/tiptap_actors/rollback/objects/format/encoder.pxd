cimport cython

from tiptap_actors cimport _arrays
from tiptap_actors.rollback.objects.capture cimport nodes

cdef object MISSING, _encode
cdef int _UNMET, _IN_PROGRESS, _OBJECT, _VALUE

cpdef bytes packed(tokens)
cdef list _sorted(list tokens)
@cython.locals(node=nodes.Node)
cpdef inline bint counts_as_absent(value) except -1


@cython.final
cdef class Packer:
    cdef readonly Py_ssize_t count
    cdef Py_ssize_t _size, _room
    cdef object _buffer
    cdef unsigned char* _cells
    cdef dict _known

    cpdef int put(self, token) except -1
    cdef inline int put_count(self, long long number) except -1
    @cython.locals(at=Py_ssize_t, place=int, cells=cython.p_uchar)
    cdef inline int put_link(self, int code, Py_ssize_t number) except -1
    @cython.locals(at=Py_ssize_t)
    cdef int put_packed(self, bytes data, Py_ssize_t count) except -1
    cdef inline Py_ssize_t size(self) noexcept
    cdef bytes take(self)
    @cython.locals(at=Py_ssize_t, number=cython.longlong)
    cdef int _put_plain(self, token) except -1
    cdef inline int _put_unsigned(self, long long number) except -1
    @cython.locals(at=Py_ssize_t, place=int, cells=cython.p_uchar)
    cdef inline int _put_code(self, int code, long long number, int width) except -1
    cdef inline Py_ssize_t _reserve(self, Py_ssize_t size) except -1
    cdef int _grow(self, Py_ssize_t size) except -1
    cdef _use(self, buffer)


@cython.final
cdef class Encoder:
    cdef nodes.Frame frame
    cdef bint for_checksum, keeps_identity, has_one_nan, _numbers_values_by_content
    cdef readonly dict shapes
    cdef dict ranks, _value_numbers, _shape_numbers
    cdef readonly list objects, values, weights
    cdef readonly set local_attributes
    cdef readonly bint has_ties
    cdef Packer _objects_out, _values_out, _entry, _member

    @cython.locals(done=Py_ssize_t)
    cpdef encode(self, Py_ssize_t roots)
    @cython.locals(
        frame=nodes.Frame, place=Py_ssize_t, node=nodes.Node, ends=list, data=bytes, digests=list,
        start=Py_ssize_t, end=Py_ssize_t,
    )
    cpdef list digests(self, list numbers)
    cdef inline int _put(self, value, Packer out) except -1
    cdef int _put_node(self, nodes.Node node, Packer out) except -1
    cdef inline _plain_token(self, value)
    cdef inline int _meet(self, nodes.Node node) except -1
    @cython.locals(stack=list, node=nodes.Node, attributes=list, items=list)
    cdef _write_values(self, nodes.Node outermost)
    @cython.locals(inner=nodes.Node, attributes=list, items=list)
    cdef _weight(self, nodes.Node node)
    @cython.locals(node=nodes.Node)
    cdef _push_values(self, list contents, list stack)
    @cython.locals(values=list, table=nodes.KeyTable, start=Py_ssize_t, end=Py_ssize_t, items=list)
    cdef int _write(self, nodes.Node node, Packer out) except -1
    @cython.locals(at=Py_ssize_t)
    cdef int _write_items(self, list values, Py_ssize_t start, Py_ssize_t end, Packer out) except -1
    cdef _write_set(self, list members, Packer out)
    @cython.locals(attributes=list, unset=Py_ssize_t, place=Py_ssize_t, _=Py_ssize_t)
    cdef _write_stored(self, nodes.TypeInfo info, nodes.KeyTable table, Py_ssize_t start, Packer out)
    cdef _shape_number(self, nodes.TypeInfo info, tuple attributes)
    @cython.locals(rank=Py_ssize_t, place=Py_ssize_t, signature=cython.longlong)
    cdef int _write_counted(
        self, nodes.KeyTable table, list values, Py_ssize_t start, Packer out
    ) except -1
    @cython.locals(atoms=list, others=list, sketches=dict, by_sketch=dict)
    cdef list _in_order(self, list members)
    @cython.locals(
        node=nodes.Node, table=nodes.KeyTable, attributes=list, items=list, inner=list, entry=list
    )
    cdef _sketch(self, value, int depth, dict sketches)

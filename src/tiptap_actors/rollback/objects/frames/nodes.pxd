cimport cython

from tiptap_actors cimport _arrays


cdef class KeyTable
cdef class Node


@cython.locals(entries=tuple)
cpdef bint is_atom(value) noexcept
cdef bint _is_plain(value) noexcept
@cython.locals(node=Node)
cdef live_of(value)
@cython.locals(table=KeyTable, end=Py_ssize_t, count=Py_ssize_t)
cdef Py_ssize_t end_of(Node node, list values, Py_ssize_t start) except -1
@cython.locals(entries=dict, place=Py_ssize_t, item=_arrays.Borrowed, is_same=bint)
cdef bint has_items(live, list values, Py_ssize_t at, Py_ssize_t end) except -1
cpdef dict attributes_of(live)
cpdef bint has_local(list values) except -1
@cython.locals(node=Node)
cdef bint _is_local(value) except -1


@cython.final
cdef class TypeInfo:
    cdef public object cls, adapter, catalog, name, module, skipped, expected, none_at_first, read, fill, tidy
    cdef public tuple slots
    cdef public bint has_dict, is_class, has_handle, has_items, is_container, is_asset, is_local, is_tidied
    cdef public bint is_set, is_hashing, is_root, is_refused, immutable, by_value
    cdef public bint has_identity, is_weak, has_hook
    cdef public dict aliases, tables, local_types, usual_infos
    cdef public KeyTable latest

    @cython.locals(found=KeyTable)
    cpdef KeyTable table_for(self, tuple keys)
    @cython.locals(values=dict)
    cpdef tuple stored(self, KeyTable table, list attributes)
    cpdef list shared(self, list items)


@cython.final
cdef class KeyTable:
    cdef readonly tuple keys, kept, stored, names
    cdef readonly Py_ssize_t count
    cdef readonly bint keeps_all
    cdef readonly list order, hashes
    cdef readonly object signature


@cython.final
@cython.trashcan(True)
cdef class Node:
    cdef public object live, handle, items, token
    cdef public TypeInfo info
    cdef KeyTable table
    cdef list children
    cdef Py_ssize_t walk_number, start, place

    cdef ready_handle(self)


@cython.final
cdef class Frame:
    cdef readonly list nodes, values
    cdef public Py_ssize_t first_weak

    @cython.locals(at=Py_ssize_t, node=Node)
    cpdef index(self)
    @cython.locals(table=KeyTable, end=Py_ssize_t, count=Py_ssize_t)
    cpdef tuple contents(self, Node node)

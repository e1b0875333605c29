cimport cython

from tiptap_actors cimport _arrays


cdef class KeyTable
cdef class Node


@cython.locals(entries=tuple)
cpdef bint is_atom(value) noexcept
cdef inline bint _is_plain(value) noexcept
@cython.locals(node=Node)
cdef live_of(value)
@cython.locals(ids=list, node=Node)
cpdef list ids_of(list nodes)
@cython.locals(places=dict, place=Py_ssize_t, node=Node, known=list)
cpdef dict places_by_info(list nodes)
@cython.locals(numbers=tuple, place=Py_ssize_t)
cdef bint has_items(Node node, list values, Py_ssize_t at, Py_ssize_t end) except -1
@cython.locals(place=Py_ssize_t)
cdef bint _has_members(list members, list values, Py_ssize_t at) except -1
cdef bint is_plain_container_of(live, list values, Py_ssize_t at, Py_ssize_t end) except -1
@cython.locals(entry=_arrays.DictCursor)
cdef bint _has_entries(
    dict entries, list values, Py_ssize_t at, Py_ssize_t end, bint with_values
) except -1
@cython.locals(node=Node)
cdef bint is_saved_as(_arrays.Borrowed live, list values, Py_ssize_t at) except -1
@cython.locals(entries=tuple)
cpdef with_one_nan(atom)
cpdef dict attributes_of(live)
cpdef bint has_local(list values) except -1
@cython.locals(node=Node)
cdef bint _is_local(value) except -1


@cython.final
cdef class TypeInfo:
    cdef public object cls, adapter, catalog, name, module, skipped, expected, none_at_first, read, fill, tidy
    cdef public object items_at, pack, unpack, caches
    cdef public Py_ssize_t memory_size
    cdef public tuple slots
    cdef public bint has_dict, is_class, has_handle, has_items, is_container, is_asset, is_local, is_tidied
    cdef public bint is_set, is_hashing, is_root, is_refused, immutable, by_value
    cdef public bint has_identity, is_weak, has_hook, is_group, is_scenery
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
    cdef readonly list order, hashes, cache_places
    cdef readonly long long signature


@cython.final
cdef class Node:
    cdef public object live, handle, items
    cdef public TypeInfo info
    cdef KeyTable table
    cdef list children
    cdef bytes memory
    cdef Py_ssize_t walk_number, start, place, number

    cdef ready_handle(self)
    cdef read_items(self)


@cython.final
cdef class Frame:
    cdef readonly list nodes, values
    cdef public Py_ssize_t first_weak
    cdef public list memberships
    cdef bint has_locals

    @cython.locals(values=list, at=Py_ssize_t, node=Node, table=KeyTable)
    cpdef index(self)
    @cython.locals(table=KeyTable, end=Py_ssize_t, count=Py_ssize_t)
    cpdef tuple contents(self, Node node)

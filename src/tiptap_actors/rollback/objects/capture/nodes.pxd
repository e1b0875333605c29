cimport cython

from tiptap_actors cimport _arrays

cdef Py_ssize_t _LONGEST_ATOM_TUPLE, _MOST_KEY_TABLES

cdef class KeyTable
cdef class Node


@cython.locals(members=tuple)
cpdef bint is_atom(value) noexcept
cdef inline bint _is_plain(value) noexcept
@cython.locals(members=tuple)
cpdef with_one_nan(atom)


@cython.final
cdef class TypeInfo:
    cdef public object cls, adapter, name, module, catalog
    cdef public dict local_types, usual_infos

    cdef public bint is_class, is_asset, is_scenery, is_group, is_weak, is_set, is_hashing
    cdef public bint is_container, immutable, by_value, has_identity
    cdef public bint is_local, is_refused, is_root, has_hook

    cdef public bint has_items, has_handle, is_tidied
    cdef public object read, fill, items_at, tidy, pack, unpack
    cdef public Py_ssize_t memory_size

    cdef public tuple slots
    cdef public bint has_dict
    cdef public dict aliases, tables
    cdef public object skipped, caches, expected, none_at_start
    cdef public KeyTable latest_table

    @cython.locals(values=dict)
    cpdef tuple attributes_for_snapshot(self, KeyTable table, list attributes)
    @cython.locals(kept=list, entry=list)
    cpdef list without_local_entries(self, list items)
    @cython.locals(table=KeyTable)
    cpdef KeyTable table_for(self, tuple keys)


@cython.final
cdef class KeyTable:
    cdef readonly tuple keys, kept, saved_keys, names
    cdef readonly Py_ssize_t count
    cdef readonly bint keeps_all
    cdef readonly list order, hashes, cache_positions
    cdef readonly long long signature


@cython.final
cdef class Node:
    cdef public object live, handle, items
    cdef public TypeInfo info
    cdef KeyTable table
    cdef list children
    cdef bytes memory
    cdef Py_ssize_t walk_number, start, child_position, number

    cdef ready_handle(self)
    cdef read_items(self)


@cython.final
cdef class Capture:
    cdef readonly list nodes, values
    cdef public Py_ssize_t first_weak
    cdef public list memberships
    cdef bint has_locals

    @cython.locals(values=list, position=Py_ssize_t, node=Node, table=KeyTable)
    cpdef index(self)
    @cython.locals(
        table=KeyTable, attributes=list, attributes_end=Py_ssize_t, item_count=Py_ssize_t,
        first_item=Py_ssize_t,
    )
    cpdef tuple contents(self, Node node)


@cython.locals(node=Node)
cdef live_of(captured)
cpdef bint has_local(list captured_values) except -1
@cython.locals(node=Node)
cdef bint _is_local(captured) except -1
@cython.locals(ids=list, node=Node)
cpdef list ids_of(list nodes)
@cython.locals(by_info=dict, position=Py_ssize_t, node=Node, positions=list)
cpdef dict positions_by_info(list nodes)
cpdef dict attributes_of(live)
cdef slot_value(slot, live)

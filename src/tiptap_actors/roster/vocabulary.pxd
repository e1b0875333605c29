cimport cython

from tiptap_actors cimport _arguments


@cython.final
cdef class Vocabulary:
    cdef _arguments.Choice resources, kinds, kinds_or_none, damage_types, effects
    cdef object kind_names, effect_names
    cdef tuple has_own_maximums

    cdef int require_own_maximums(self, Py_ssize_t resource) except -1

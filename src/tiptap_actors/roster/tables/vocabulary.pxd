cimport cython

from tiptap_actors cimport _arguments


@cython.final
cdef class Vocabulary:
    cdef _arguments.Choice resources, kinds, kinds_or_none, damage_types, effects, stats, clocks
    cdef _arguments.Range amounts, amounts_or_none, positive_or_none
    cdef bint any_needs_amount
    cdef object kind_names, model
    cdef readonly object effect_names
    cdef tuple has_own_maximums, needs_amount, takes_amount, has_sources, units

    cdef int require_own_maximums(self, Py_ssize_t resource) except -1
    cdef int check_amount(self, Py_ssize_t effect, bint is_given, bint may_be_unused) except -1
    cdef int require_sources(self, Py_ssize_t effect) except -1
    cdef int refuse_steps_by_elapsed(self) except -1
    cdef Py_ssize_t ticks_in(self, time, Py_ssize_t effect, least) except -1

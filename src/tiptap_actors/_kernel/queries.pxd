cdef inline int read_field(Rows rows, int field, i64 actor, i64 which, int if_stale) noexcept

cdef inline int read_row(Rows rows, int field, i64 row, i64 which) noexcept

cdef int _read_stat_or_base(Rows rows, int field, i64 row, i64 which) noexcept

@cython.locals(start=i64, stop=i64, all_found=cython.bint)
cdef bint read_each(
    Rows rows, i64 count, int field, Argument actors, Argument which, object out, int item_type
) noexcept nogil

cdef bint _read_range(
    Rows rows, int field, Argument actors, Argument which, i64 start, i64 stop, int* out
) noexcept

@cython.locals(actor=i64, which_number=i64)
cdef bint _read_singly(
    Rows rows, int field, Argument actors, Argument which, i64 start, i64 stop, int* out
) noexcept

@cython.locals(id_bits=i64)
cdef inline bint _read_one_field(
    Rows rows, int field, Argument actors, i64 which, i64 start, i64 stop, int* out
) noexcept

@cython.locals(floats=cython.p_float, flags=cython.p_uchar)
cdef void _convert_into(const int* numbers, i64 start, i64 stop, object out, int item_type) noexcept

cdef void relation_each(
    Rows rows, i64 count, Argument sources, Argument targets, Argument teams, int* out
) noexcept nogil

@cython.locals(row=i64, all_bits=i64)
cdef bint rows_of(Rows rows, Argument actors, i64* out) noexcept

@cython.locals(rising=cython.bint)
cdef bint is_rising(const i64* numbers, i64 count) noexcept

cdef void kinds_of_rows(Rows rows, i64* numbers, i64 count) noexcept

@cython.locals(effect=i64)
cdef tuple effects_of(Rows rows, i64 actor, tuple names)

@cython.locals(instance=i64, count=i64, instances=list)
cdef list instances_of(Rows rows, i64 actor, i64 effect, make_instance)

cdef inline i64 id_fault(i64 number, i64 capacity) noexcept

@cython.locals(all_bits=i64, last_row=i32, row=i32, generation=i32, rows_without_generation=i32)
cdef bint all_ids(Argument actors, i64 capacity) noexcept

cdef inline i64 storable_id(Rows rows, i64 actor) noexcept

cdef inline i64 row_of_id(Rows rows, i64 actor) noexcept

cdef inline bint tag_matches(i64 tag, i64 actor) noexcept

cdef inline i64 find_row(Rows rows, i64 actor) noexcept

cdef inline i64 living_row(Rows rows, i64 actor) noexcept

cdef inline i64 dead_row(Rows rows, i64 actor) noexcept

cdef inline i64 is_spawned_at(Rows rows, i64 row) noexcept

cdef inline i64 generation_at(Rows rows, i64 row) noexcept

@cython.locals(actor=i64, spawned_mask=i64)
cdef inline i64 id_at(Rows rows, i64 row) noexcept

cdef void id_of_each_row(Rows rows, i64* out) noexcept

@cython.locals(row=i64)
cdef list spawned_ids(Rows rows)

cdef i64 spawn(Rows rows, i64 team, i64 kind) noexcept

cdef inline i64 occupy_row(Rows rows, i64 row, i64 team, i64 kind) noexcept

cdef inline bint despawn(Rows rows, i64 actor) noexcept

cdef inline bint reset(Rows rows, i64 actor, i64 team, i64 kind) noexcept

cdef inline void _start_afresh(Rows rows, i64 row, i64 kind) noexcept

cdef inline void _clear_row(Rows rows, i64 row) noexcept

cdef inline void unindex_effects(Rows rows, i64 row) noexcept

cdef inline void add_to_spawned_counts(Rows rows, i64 row, int change) noexcept

cdef inline i64 next_free_row(Rows rows) noexcept

cdef inline i64 _free_row_from(Rows rows, i64 row) noexcept

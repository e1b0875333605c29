cdef inline u64 running_among(Rows rows, i64 row, i64 effect_set, i64 word) noexcept

cdef inline bint has_effect(Rows rows, i64 row, i64 effect) noexcept

cdef inline void flip_effect(Rows rows, i64 row, i64 effect) noexcept

cdef inline bint is_in_set(Rows rows, i64 effect_set, i64 effect) noexcept

cdef inline u64 _bit_in_word(i64 bit_number) noexcept

cdef inline i64 first_running(Rows rows, i64 row, i64 effect_set) noexcept

@cython.locals(already_visited=u64)
cdef inline i64 next_running(Rows rows, i64 row, i64 effect_set, i64 effect) noexcept

cdef inline i64 _running_from_word(Rows rows, i64 row, i64 effect_set, i64 first_word) noexcept

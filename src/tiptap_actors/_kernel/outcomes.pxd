@cython.locals(dealt=i64, absorbed=i64, overkill=i64, killed=i64)
cdef inline i64 low_word(Rows rows, Outcome outcome) noexcept

@cython.locals(dealt=i64, absorbed=i64, overkill=i64, _killed=i64)
cdef inline i64 high_word(Outcome outcome) noexcept

cdef inline i64 _pack_amounts(i64 dealt, i64 absorbed, i64 overkill) noexcept

cdef inline void store_outcome(
    Rows rows, i64* lows, i64* highs, i64 position, Outcome outcome
) noexcept

@cython.locals(low_bits=u64, high_bits=u64)
cdef inline int amount_in(u64 low, u64 high, int shift) noexcept

cdef inline bint killed_in(u64 low) noexcept

@cython.locals(dealt=i64, _absorbed=i64, _overkill=i64, killed=i64)
cdef inline i64 pulse_word(Rows rows, Outcome outcome) noexcept

@cython.locals(is_large=i64)
cdef inline int pulse_amount_in(i64 word) noexcept

cdef void unpack_amounts(const i64* lows, i64 count, int shift, int* out) noexcept

cdef void unpack_wide_amounts(
    const i64* lows, const i64* highs, i64 count, int shift, int* out
) noexcept

cdef void unpack_pulse_amounts(const i64* words, i64 count, int* out) noexcept

cdef void unpack_killed(const i64* lows, i64 count, u8* out) noexcept

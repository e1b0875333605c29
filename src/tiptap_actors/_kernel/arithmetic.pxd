cdef int _BIT_NUMBERS[WORD_BITS]

cdef Value taken(Value level, Value amount) noexcept
cdef Value excess(Value level, Value limit) noexcept
cdef Value added(Value level, Value amount, Value ceiling) noexcept
cdef bint affordable(Value level, Value amount) noexcept
cdef bint emptied(i64 level, i64 loss) noexcept
cdef bint friendly(i64 a, i64 b) noexcept
cdef Value begun(Value remaining, Value ticks) noexcept
cdef Value counted_down(Value remaining) noexcept
cdef bint ends_now(Value remaining) noexcept
cdef inline i64 scaled(u64 amount, u64 multiplier, u64 bias) noexcept
cdef inline u64 quotient(u64 numerator, u64 denominator, bint up) noexcept
@cython.locals(size=i64)
cdef inline i64 percent_of(i64 number, i64 percent) noexcept
@cython.locals(pull=i64)
cdef inline i64 mean_towards(i64 new, i64 new_weight, i64 old, i64 old_weight) noexcept

@cython.locals(one=u64)
cdef inline u64 bit(i64 number) noexcept
cdef inline i64 lowest(u64 members) noexcept
@cython.locals(factor=u64)
cdef inline u64 _bit_hash(u64 one_bit) noexcept
cdef inline u64 without_lowest(u64 members) noexcept

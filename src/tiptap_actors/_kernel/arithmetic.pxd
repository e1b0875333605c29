cdef int _BIT_NUMBERS[WORD_BITS]

cdef Value amount_taken(Value level, Value amount) noexcept

cdef Value excess(Value level, Value limit) noexcept

cdef Value amount_added(Value level, Value amount, Value ceiling) noexcept

cdef bint can_afford(Value level, Value amount) noexcept

cdef bint loss_empties(i64 level, i64 loss) noexcept

cdef bint friendly(i64 first_team, i64 second_team) noexcept

cdef Value begin_countdown(Value remaining, Value ticks) noexcept

cdef Value count_down(Value remaining) noexcept

cdef bint ends_now(Value remaining) noexcept

cdef inline i64 scale_in_fixed_point(u64 amount, u64 multiplier, u64 bias) noexcept

cdef inline u64 divide(u64 numerator, u64 denominator, bint rounds_up) noexcept

@cython.locals(size=i64)
cdef inline i64 percent_of(i64 number, i64 percent) noexcept

@cython.locals(distance=i64)
cdef inline i64 mean_towards(i64 new, i64 new_weight, i64 old, i64 old_weight) noexcept

@cython.locals(one=u64)
cdef inline u64 bit(i64 number) noexcept

@cython.locals(only_lowest=u64)
cdef inline i64 lowest_bit(u64 members) noexcept

cdef inline u64 without_lowest_bit(u64 members) noexcept

@cython.locals(de_bruijn=u64)
cdef inline u64 _bit_hash(u64 one_bit) noexcept

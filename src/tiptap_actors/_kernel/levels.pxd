@cython.locals(ends_effects=cython.bint)
cdef inline bint set_level(Rows rows, i64 actor, i64 resource, Value level) noexcept

cdef inline bint kill(Rows rows, i64 actor) noexcept

cdef inline bint is_plain_use(Rows rows, i64 resource) noexcept

cdef inline int drain(Rows rows, i64 actor, i64 resource, Value amount) noexcept

@cython.locals(allowed_amount=Value)
cdef inline int drain_by_rule(Rows rows, i64 actor, i64 resource, bint plain, Value amount) noexcept

cdef inline bint spend(Rows rows, i64 actor, i64 resource, Value amount) noexcept

@cython.locals(can_pay=cython.bint, level=Value)
cdef inline bint spend_by_rule(
    Rows rows, i64 actor, i64 resource, bint plain, Value amount
) noexcept

cdef inline int _lower_level(
    Rows rows, i64 row, i64 resource, ResourceRule rule, bint plain, Value amount
) noexcept

cdef inline void _react_to_use(Rows rows, i64 row, i64 resource) noexcept

cdef inline int refill(Rows rows, i64 actor, i64 resource, Value amount, i64 ceiling) noexcept

@cython.locals(gain=Value, possible_gain=Value)
cdef inline int raise_level(
    Rows rows, i64 row, i64 resource, ResourceRule rule, Value amount, i64 ceiling
) noexcept

cdef inline bint set_level(Rows rows, i64 actor, i64 resource, u16 level) noexcept
cdef inline bint kill(Rows rows, i64 actor) noexcept
cdef inline int drain(Rows rows, i64 actor, i64 resource, u16 amount) noexcept
@cython.locals(paid=bint)
cdef inline bint spend(Rows rows, i64 actor, i64 resource, u16 amount) noexcept
cdef inline int _use(Rows rows, i64 row, i64 resource, ResourceRule rule, u16 amount) noexcept
cdef inline void _after_use(Rows rows, i64 row, i64 resource) noexcept
@cython.locals(gain=u16)
cdef inline int refill(Rows rows, i64 actor, i64 resource, u16 amount, i64 ceiling) noexcept

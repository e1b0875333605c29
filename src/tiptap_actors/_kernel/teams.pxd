cdef inline i64 team_at(Rows rows, i64 row) noexcept

cdef inline i64 team_of(Rows rows, i64 actor) noexcept

cdef inline i64 acting_team(Rows rows, i64 source, i64 source_team) noexcept

@cython.locals(tag_without_team=u32)
cdef inline void put_on_team(Rows rows, i64 row, i64 team) noexcept

cdef inline bint set_team(Rows rows, i64 actor, i64 team) noexcept

cdef inline bint _are_allied(Rows rows, u64 first_team, u64 second_team) noexcept

cdef bint set_allied(Rows rows, i64 first_team, i64 second_team, bint allied) noexcept

cdef void _flip_alliance(Rows rows, u64 pair) noexcept

cdef inline i64 relation_between(
    Rows rows, i64 source, i64 source_team, i64 target, i64 target_team
) noexcept

cdef inline i64 relation(Rows rows, i64 source, i64 target, i64 source_team) noexcept

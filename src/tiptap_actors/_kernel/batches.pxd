cdef inline i64 clamped_index(i64 number, i64 total) noexcept

@cython.locals(i=i64, free_count=i64, group_stop=i64)
cdef void spawn_each(Rows rows, i64 count, Argument teams, Argument kinds, i64* out) noexcept nogil

cdef void despawn_each(Rows rows, i64 count, Argument actors, flag* out) noexcept nogil

cdef void kill_each(Rows rows, i64 count, Argument actors, flag* out) noexcept nogil

cdef void revive_each(Rows rows, i64 count, Argument actors, flag* out) noexcept nogil

cdef void unprotect_each(Rows rows, i64 count, Argument actors, flag* out) noexcept nogil

cdef void protect_each(
    Rows rows, i64 count, Argument actors, Argument ticks, flag* out
) noexcept nogil

cdef void begin_respawn_each(
    Rows rows, i64 count, Argument actors, Argument ticks, flag* out
) noexcept nogil

cdef void set_team_each(
    Rows rows, i64 count, Argument actors, Argument teams, flag* out
) noexcept nogil

cdef void set_kind_each(
    Rows rows, i64 count, Argument actors, Argument kinds, flag* out
) noexcept nogil

cdef void remove_each(
    Rows rows, i64 count, Argument actors, Argument effects, Argument sources, Argument stacks,
    flag* out,
) noexcept nogil

cdef void set_remaining_each(
    Rows rows, i64 count, Argument actors, Argument effects, Argument ticks, flag* out
) noexcept nogil

cdef void set_stat_each(
    Rows rows, i64 count, Argument actors, i64 stat, Argument bases, flag* out
) noexcept nogil

@cython.locals(kind=i64)
cdef void reset_each(
    Rows rows, i64 count, Argument actors, Argument teams, Argument kinds, flag* out
) noexcept nogil

cdef void drain_each(
    Rows rows, i64 count, Argument actors, i64 resource, Argument amounts, int* out
) noexcept nogil

cdef void spend_each(
    Rows rows, i64 count, Argument actors, i64 resource, Argument amounts, flag* out
) noexcept nogil

cdef void set_level_each(
    Rows rows, i64 count, Argument actors, i64 resource, Argument levels, flag* out
) noexcept nogil

cdef void set_maximum_each(
    Rows rows, i64 count, Argument actors, i64 resource, Argument maximums, flag* out
) noexcept nogil

cdef void refill_each(
    Rows rows, i64 count, Argument actors, i64 resource, Argument amounts, Argument ceilings,
    int* out,
) noexcept nogil

@cython.locals(new_stacks=i64)
cdef void apply_each(
    Rows rows, i64 count, Argument sources, Argument targets, Argument effects, Argument ticks,
    Argument amounts, Argument teams, Argument stacks, flag* out,
) noexcept nogil

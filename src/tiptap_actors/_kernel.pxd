cimport cython

ctypedef unsigned char u8
ctypedef unsigned short u16
ctypedef unsigned int u32
ctypedef unsigned long long u64
ctypedef long long i64
ctypedef i64[::1] Numbers

cdef u16 taken(u16 level, u16 amount) noexcept
cdef u16 added(u16 level, u16 amount, u16 ceiling) noexcept
cdef bint affordable(u16 level, u16 amount) noexcept
cdef bint emptied(u16 level, u16 loss) noexcept
cdef bint friendly(i64 a, i64 b) noexcept
cdef u16 begun(u16 remaining, u16 ticks) noexcept
cdef u16 counted_down(u16 remaining) noexcept
cdef bint ends_now(u16 remaining) noexcept
cdef i64 _scaled(u64 amount, u64 multiplier, u64 bias) noexcept
cdef u16 _due(u16 amount, u64 every_ticks, u64 elapsed) noexcept
cdef u16 _drifted(u16 level, u16 maximum, u16 gain, u16 loss) noexcept
cdef u16 _own_or(u16 own_maximum, u16 kinds_maximum) noexcept

cdef bint _holds(i64 tag, i64 actor) noexcept
@cython.locals(too_large=i64, past_last_row=i64, no_generation=i64)
cdef i64 id_fault(i64 number, i64 capacity) noexcept


@cython.final
@cython.freelist(8)
cdef class Column:
    cdef Py_ssize_t length
    cdef i64 scalar
    cdef const i64[::1] values

    cdef inline i64 at(self, i64 position) noexcept
    @cython.locals(faults=i64, position=i64)
    cdef bint all_within(self, i64 low, i64 high) noexcept
    @cython.locals(faults=i64, position=i64)
    cdef bint all_ids(self, i64 capacity) noexcept


cdef int amount_in(i64 outcome, int shift) noexcept
cdef bint killed_in(i64 outcome) noexcept
@cython.locals(i=i64)
cdef int unpack_amounts(i64[::1] outcomes, int shift, object[int, mode="c"] out)
@cython.locals(at=i64)
cdef int unpack_killed(i64[::1] outcomes, i64 kills, object[u8, mode="c", cast=True] out)


@cython.final
cdef class Tables:
    cdef Py_ssize_t resources, kinds, damage_types, delays, columns
    cdef int[::1] keep, delay_column, maximum_column, drifts_by_kind
    cdef int[::1] respawn_ticks, protection_ticks
    cdef int[::1] maximum, spawn, use_delay, regen, regen_every, decay, decay_every
    cdef int[::1] plan_start
    cdef i64[::1] plans


@cython.final
cdef class Rows:
    cdef Tables tables
    cdef Py_ssize_t capacity, timers
    cdef i64 edits
    cdef i64[::1] clock, flag_words
    cdef u32[::1] tags
    cdef u16[::1] cells
    cdef u8[::1] kinds, group_counts, flags
    cdef int[::1] page_counts, total

    cdef i64 elapsed(self) noexcept
    cdef i64 count(self) noexcept

    @cython.locals(row=i64)
    cdef inline i64 find(self, i64 actor) noexcept
    cdef inline i64 _row_in(self, i64 actor) noexcept
    @cython.locals(tag=i64)
    cdef inline i64 id_at(self, i64 row) noexcept
    @cython.locals(row=i64)
    cdef i64 spawn(self, i64 team, i64 kind) noexcept
    @cython.locals(generation=i64)
    cdef inline i64 _occupy(self, i64 row, i64 team, i64 kind) noexcept
    @cython.locals(row=i64, column=i64)
    cdef inline bint despawn(self, i64 actor) noexcept
    @cython.locals(row=i64)
    cdef inline i64 _next_free_row(self) noexcept
    cdef inline i64 _free_row_from(self, i64 row) noexcept
    cdef inline void _count(self, i64 row, int change) noexcept
    @cython.locals(row=i64)
    cdef inline i64 team(self, i64 actor) noexcept
    @cython.locals(row=i64)
    cdef bint set_team(self, i64 actor, i64 team) noexcept
    cdef inline i64 kind_at(self, i64 row) noexcept
    @cython.locals(row=i64)
    cdef bint set_kind(self, i64 actor, i64 kind) noexcept

    @cython.locals(row=i64)
    cdef inline i64 _living_row(self, i64 actor) noexcept
    @cython.locals(row=i64)
    cdef inline i64 _down_row(self, i64 actor) noexcept
    @cython.locals(row=i64)
    cdef inline bint is_alive(self, i64 actor) noexcept
    cdef inline void _fall(self, i64 row) noexcept
    @cython.locals(kind=i64, resource=i64, level=int, delay=i64)
    cdef inline void _stand_up(self, i64 row, bint returning) noexcept
    cdef bint kill(self, i64 actor) noexcept
    @cython.locals(row=i64)
    cdef inline bint revive(self, i64 actor) noexcept
    @cython.locals(row=i64)
    cdef bint begin_respawn(self, i64 actor, u16 ticks) noexcept
    @cython.locals(row=i64)
    cdef bint protect(self, i64 actor, u16 ticks) noexcept
    @cython.locals(row=i64)
    cdef bint unprotect(self, i64 actor) noexcept
    @cython.locals(changed=bint)
    cdef inline bint _set_timer(self, i64 row, u16 ticks) noexcept
    @cython.locals(row=i64)
    cdef int countdown(self, i64 actor) noexcept
    @cython.locals(row=i64)
    cdef int protection(self, i64 actor) noexcept

    @cython.locals(row=i64)
    cdef inline int level(self, i64 actor, i64 resource) noexcept
    @cython.locals(row=i64)
    cdef inline int maximum(self, i64 actor, i64 resource) noexcept
    @cython.locals(column=i64, own=u16)
    cdef inline u16 _maximum_at(self, i64 row, i64 resource) noexcept
    cdef inline int _level_at(self, i64 row, i64 resource) noexcept
    cdef bint has_own_maximums(self, i64 resource) noexcept
    @cython.locals(row=i64)
    cdef bint set_maximum(self, i64 actor, i64 resource, u16 maximum) noexcept
    cdef inline bint _changeable(self, i64 row, i64 resource) noexcept
    @cython.locals(row=i64)
    cdef bint set_level(self, i64 actor, i64 resource, u16 level) noexcept
    @cython.locals(row=i64)
    cdef inline int drain(self, i64 actor, i64 resource, u16 amount) noexcept
    @cython.locals(row=i64, paid=bint)
    cdef inline bint spend(self, i64 actor, i64 resource, u16 amount) noexcept
    @cython.locals(level=u16, loss=u16, delay=int)
    cdef inline int _use(self, i64 row, i64 resource, u16 amount) noexcept
    @cython.locals(row=i64, cell=i64, gain=u16)
    cdef inline int refill(self, i64 actor, i64 resource, u16 amount, i64 ceiling) noexcept

    @cython.locals(row=i64, plan=i64, outcome=i64)
    cdef i64 hit(self, i64 source, i64 target, i64 amount, i64 damage_type, i64 team) noexcept
    cdef inline bint _unguarded(self, i64 row) noexcept
    cdef inline i64 _side(self, i64 source, i64 team) noexcept
    @cython.locals(relation=i64, rules=i64)
    cdef inline i64 _aim(self, i64 source, i64 target, i64 tag, i64 damage_type, i64 team) noexcept
    @cython.locals(
        life=u16, damage=i64, least=i64, flat=i64, layers_end=i64, delays_end=i64, absorbed=i64,
        cell=i64, wanted=i64, leak=i64, soaked=i64, lost=i64, dealt=i64, killed=i64,
    )
    cdef inline i64 _land(self, i64 row, i64 plan, i64 amount) noexcept

    @cython.locals(returned=list, page=i64, first=i64, last=i64)
    cdef list tick(self)
    @cython.locals(delay=i64, column=i64, resource=i64)
    cdef int _tick_rows(self, i64 start, i64 stop, list returned) except -1
    @cython.locals(rule=i64, gain=u16, loss=u16, maximum=u16, own=i64, row=i64)
    cdef void _drift_alike(self, i64 resource, i64 start, i64 stop) noexcept
    @cython.locals(
        gains=cython.ushort[256], losses=cython.ushort[256], anything_due=int, first_rule=i64,
        kind=i64, rule=i64, row=i64, maximum=u16, own=i64,
    )
    cdef void _drift_by_kind(self, i64 resource, i64 start, i64 stop) noexcept
    @cython.locals(delays=i64, delay=u16, own=u16, alive=u16, cell=i64)
    cdef inline void _drift(
        self, i64 row, i64 resource, i64 maximums, u16 maximum, u16 gain, u16 loss
    ) noexcept
    @cython.locals(
        words=cython.ushort[32], rows=cython.ushort[256], base=i64, word_count=i64, row_count=i64,
        word=i64, i=i64, flag=i64, row=i64,
    )
    cdef int _bring_back(self, i64 start, i64 stop, list returned) except -1

    @cython.locals(
        first=i64, end=i64, stop=i64, i=i64, at=i64, row=i64, hit=i64, team=i64, tag=i64,
        damage_type=i64, plan=i64, outcome=i64,
    )
    cdef Py_ssize_t hit_each(
        self, Column sources, Column targets, Column amounts, Column damage_types, Column teams,
        i64[::1] out,
    ) except -1
    @cython.locals(
        free=cython.int[64], length=i64, i=i64, first=i64, count=i64, row=i64, at=i64, kind=i64
    )
    cdef int spawn_each(self, Column teams, Column kinds, object[i64, mode="c"] out)
    @cython.locals(i=i64)
    cdef int despawn_each(self, Column actors, object[u8, mode="c", cast=True] out)
    @cython.locals(i=i64)
    cdef int revive_each(self, Column actors, object[u8, mode="c", cast=True] out)
    @cython.locals(i=i64)
    cdef int drain_each(self, Column actors, i64 resource, Column amounts, object[int, mode="c"] out)
    @cython.locals(i=i64)
    cdef int spend_each(self, Column actors, i64 resource, Column amounts, object[u8, mode="c", cast=True] out)
    @cython.locals(i=i64)
    cdef int refill_each(
        self, Column actors, i64 resource, Column amounts, Column ceilings, object[int, mode="c"] out
    )
    cdef inline i64 _doubt(self, i64 actor) noexcept
    @cython.locals(i=i64, actor=i64, doubts=i64)
    cdef bint level_each(self, Column actors, i64 resource, object[int, mode="c"] out)
    @cython.locals(i=i64, actor=i64, doubts=i64)
    cdef bint maximum_each(self, Column actors, i64 resource, object[int, mode="c"] out)
    @cython.locals(i=i64, actor=i64, doubts=i64)
    cdef bint is_alive_each(self, Column actors, object[u8, mode="c", cast=True] out)
    @cython.locals(i=i64, actor=i64, doubts=i64)
    cdef bint team_each(self, Column actors, object[int, mode="c"] out)
    @cython.locals(i=i64, actor=i64, doubts=i64)
    cdef bint find_each(self, Column actors, object[i64, mode="c"] out)
    @cython.locals(row=i64)
    cdef int id_of_each_row(self, object[i64, mode="c"] out)
    @cython.locals(ids=list, row=i64)
    cdef list spawned_ids(self)


@cython.locals(shift=int, starts=cython.longlong[257], unsorted=Numbers, at=i64, region=i64)
cdef int _sort_by_region(i64[::1] hits, i64 start, i64 stop, i64 capacity) except -1
@cython.locals(cell=i64)
cdef void _count_down(u16[::1] cells, i64 start, i64 stop) noexcept
@cython.locals(any_back=u8, row=i64, timer=u16, back=u8)
cdef bint _run_timers(u16[::1] cells, i64 timers, i64 start, i64 stop, u8[::1] flags) noexcept

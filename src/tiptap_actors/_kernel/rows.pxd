@cython.final
cdef class Tables:
    cdef dict arrays
    cdef const Totals* totals
    cdef const ResourceRule* resources
    cdef const KindRule* kinds
    cdef const EffectRule* effects
    cdef const Bounds* bounds
    cdef const RegenRule* regen_rules
    cdef const int* periods
    cdef const int* kind_rates
    cdef const StatRule* stats
    cdef const Modifier* modifiers
    cdef const u64* sets
    cdef const int* plan_numbers
    cdef const HitPlan* plans
    cdef const LayerRule* layers
    cdef const Pause* pauses
    cdef const Factor* factors


@cython.final
cdef class Rows:
    cdef Tables tables
    cdef Totals totals
    cdef object block, row_shaped
    cdef object scratch_array, long_scratch_array, factors_array, single_row_array
    cdef Py_ssize_t capacity, groups, pages, edits, limit, factor_room, digit_room
    cdef bint is_busy
    cdef int gil_keepers
    cdef unsigned long reserving_thread

    # Saved columns
    cdef i64* elapsed
    cdef i64* next_row
    cdef u64* alliances
    cdef u32* tags
    cdef u8* kinds
    cdef Value* levels
    cdef Value* timers
    cdef Value* delays
    cdef Value* own_maximums
    cdef u16* carries
    cdef int* wide_carries
    cdef Value* effect_ticks
    cdef u8* stacks
    cdef Value* pulse_waits
    cdef Value* amounts
    cdef i64* sources
    cdef u8* pulse_teams
    cdef i64* attackers
    cdef Value* attacker_ticks
    cdef int* own_stats
    cdef u8* has_own_stats
    cdef u8* remainders

    # Derived columns
    cdef int* count
    cdef int* page_counts
    cdef u16* group_counts
    cdef Value* maximums
    cdef Value* kind_rates
    cdef u64* effects
    cdef u64* holders
    cdef int* holder_counts
    cdef i64* remainder_count

    # The same memory, by the size of a cell
    cdef i64* id_cells
    cdef int* int_cells
    cdef u16* short_cells
    cdef u8* byte_cells
    cdef Py_ssize_t id_columns, int_columns, short_columns, byte_columns, first_stack_column

    # Working space, and a tick's reports
    cdef u8* flags
    cdef int* scratch
    cdef u64* long_scratch
    cdef i64* factors
    cdef i64* single_row
    cdef ReportBuffer returned, pulsed, ended
    cdef cython.pymutex lock

    @cython.locals(capacity=i64, page=i64)
    cdef int move_to(self, block, dict spans) except -1
    cdef inline bint must_wait(self) noexcept nogil
    cdef inline i64 cell(self, i64 slot, i64 row) noexcept nogil
    @cython.locals(kind=i64)
    cdef inline i64 kind_at(self, i64 row) noexcept nogil
    cdef inline void put_kind(self, i64 row, i64 kind) noexcept nogil
    cdef inline Bounds bounds_at(self, i64 row, i64 resource) noexcept nogil


cdef inline bint is_alive_at(Rows rows, i64 row) noexcept

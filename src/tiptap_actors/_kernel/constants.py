"""These are the kernel's constants. The build makes each a C constant, so all are below 2**31."""

NONE = -1  # no row, no column, or an argument left at None
WORLD = 0
TEAM_NONE = 0
LIFE = 0  # the first resource, so `levels[row]` is a row's life

NARROW_LIMIT = 0xFFFF  # the largest value of 16 bits
WIDE_LIMIT = 0x7FFFFFFF  # and of 32
MAX_HIT = 0x7FFFFFFF
MAX_STAT = 0x7FFFFFFF
INDEX_MASK = 0xFFFF  # covers the number of any kind, damage type or effect
BYTE_MASK = 0xFF

# An id is `generation << ROW_BITS | row`.
ROW_BITS = 24
ROW_MASK = (1 << ROW_BITS) - 1
FIRST_ID = 1 << ROW_BITS
GENERATION_BITS = 23
GENERATION_MASK = (1 << GENERATION_BITS) - 1
ID_BITS = ROW_BITS + GENERATION_BITS

# A row's tag is `(SPAWNED | generation) << TEAM_BITS | team`.
TEAM_BITS = 8
TEAM_MASK = (1 << TEAM_BITS) - 1
SPAWNED = 1 << GENERATION_BITS
SPAWNED_SHIFT = TEAM_BITS + GENERATION_BITS

# Rows are counted by group and by page, so that sweeps can skip the full and the empty. A group
# has one row for each bit of a word, and a page stays in the processor's cache.
WORD_BYTES = 8
BYTE_BITS = 8
WORD_BITS = WORD_BYTES * BYTE_BITS
WORD_SHIFT = 6
GROUP_BITS = 6
GROUP_ROWS = 1 << GROUP_BITS
PAGE_BITS = 12
PAGE_ROWS = 1 << PAGE_BITS
PAGE_GROUPS = PAGE_ROWS // GROUP_ROWS

CHUNK = 512  # how many elements of a batch go through its stages together
# A hit on its way through those stages is `plan << PLAN_SHIFT | row << POSITION_BITS | position`.
POSITION_BITS = 22
PLAN_SHIFT = ROW_BITS + POSITION_BITS
STAGED_PLANS = 1 << (WORD_BITS - PLAN_SHIFT)  # with more plans, hits go one at a time
LONG_CHUNK = 1 << POSITION_BITS
CACHED_ROWS = 1 << 17  # a larger roster does not fit in the cache
REGIONS = 256  # runs of rows, each of which does

LONG_BATCH = 4096  # from this many elements up, the work outweighs handing the GIL over
ROWS_PER_ELEMENT = 4  # how many rows of a tick count as one

# A packed outcome has 16 bits of each amount; see `outcomes`.
PACKED_BITS = 16
PACKED_MASK = (1 << PACKED_BITS) - 1
DEALT_SHIFT = 0
ABSORBED_SHIFT = 16
OVERKILL_SHIFT = 32
KILLED_SHIFT = 48
LARGE_PULSE_SHIFT = 49
RECENT_HITS = 4093  # how many are remembered; a prime, so that every amount picks the place

FRACTION_BITS = 32  # of a ratio in fixed point
FIXED_POINT_LIMIT = 0xFFFF  # the largest amount for which fixed point is exact
# A term of a product can take one more factor if the two have at most these sizes. That leaves
# room in a signed word to round up.
LONG_TERM_BITS, SHORT_FACTOR_BITS = 45, 17
SHORT_TERM_BITS = 28  # for any factor, which has at most 34
DIGIT_BITS = 24  # of a product too long for that
SPARE_DIGITS = 4  # besides one for each factor: the amount, and a long factor, need them
DIGIT_MASK = (1 << DIGIT_BITS) - 1
SATURATED_BITS = 40  # a hundredth of a number this long is past the limits of any stat

ENEMY, ALLY, SELF, RELATIONS = range(4)
BLOCKED = 0  # the plan of a hit on a stale id
FIRST_OPEN_PLAN = 4  # the plans below it are those of blocked relations
NO_EFFECTS = 0  # the empty set
REGEN, DECAY, DIRECTIONS = range(3)
NO_CARRY, NARROW_CARRY, WIDE_CARRY = range(3)  # how a drift keeps its fractions
PACE_AMOUNT, PACE_NUMERATOR, PACE_COMPLEMENT = range(3)  # columns from `Drift.pace_slot` on
REFRESH, EXTEND, RESTART, IGNORE = range(4)
PULSE_HIT, PULSE_REFILL, PULSE_DRAIN, PULSE_REPORT = range(4)
NO_FILL, FILL_UP, FILL_SHARE = range(3)
LARGER_TOTAL, LARGER_AMOUNT, NEWER = range(3)  # which of two applications stays
BEGINS, CHANGES, ENDS = range(3)  # what happens to an effect

# Why a hit does nothing.
PASSES, NO_AMOUNT, STALE, DOWN, PROTECTED, BY_SOURCE, BY_RELATION, BY_KIND, BY_EFFECT = range(9)

# The fields of each multiplier in `Rows.factors`. Its origin is an effect, or one of two others.
NUMERATOR, DENOMINATOR, ORIGIN, GROUP, FACTOR_FIELDS = range(5)
FROM_KIND, FROM_RESIST = -1, -2

# Where a dry run of a hit leaves its notes in `Rows.scratch`. Those of layers go by resource.
NOTED_DAMAGE, NOTED_FLAT, NOTED_LAYERS = range(3)

# The fields of a tick's entries in its logs.
ENDED_ACTOR, ENDED_EFFECT, ENDED_FIELDS = range(3)
PULSED_EFFECT, PULSED_SOURCE, PULSED_TARGET, PULSED_OUTCOME, PULSED_FIELDS = range(5)

# What can be read of an actor.
LEVEL, MAXIMUM, IS_ALIVE, TEAM, KIND, ROW, COUNTDOWN, PROTECTION, REMAINING, STACKS = range(10)
BASE_MAXIMUM, STAT, BASE_STAT, FIRST_TICKS, FIRST_STACKS = range(10, 15)
INT32, FLOAT32, BOOL = range(3)  # the arrays that a batch can read into

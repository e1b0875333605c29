"""These are the kernel's constants. The build makes each a C constant, so all are below 2**31."""

NONE = -1  # no row, no column, or an argument left at None
WORLD = 0
TEAM_NONE = 0
LIFE = 0  # the first resource, so `levels[row]` is a row's life

MAX_LEVEL = 0xFFFF  # and the mask of a level, an amount or a count of ticks
MAX_HIT = 0x7FFFFFFF
FOREVER = 0xFFFF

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
GROUP_BITS = 6
GROUP_ROWS = 1 << GROUP_BITS
PAGE_BITS = 12
PAGE_ROWS = 1 << PAGE_BITS
PAGE_GROUPS = PAGE_ROWS // GROUP_ROWS

CHUNK = 512  # how many elements of a batch go through its stages together
# A hit on its way through those stages is `plan << PLAN_SHIFT | row << POSITION_BITS | position`.
# That leaves 18 bits for a plan, and 256 damage types for 256 kinds need them all.
POSITION_BITS = 22
PLAN_SHIFT = ROW_BITS + POSITION_BITS
LONG_CHUNK = 1 << POSITION_BITS
CACHED_ROWS = 1 << 17  # a larger roster does not fit in the cache
REGIONS = 256  # runs of rows, each of which does

# The outcome of a hit or a pulse is one integer. Each of its amounts has 16 bits.
DEALT_SHIFT = 0
ABSORBED_SHIFT = 16
OVERKILL_SHIFT = 32
KILLED_SHIFT = 48
RECENT_HITS = 4093  # how many are remembered; a prime, so that every amount picks the place

FRACTION_BITS = 32  # of a ratio in fixed point
PRODUCT_BITS = 46  # a term of this size can take one more factor, of 17 bits
BIT_HASH = 67  # each of a word's bits leaves another remainder

ENEMY, ALLY, SELF, RELATIONS = range(4)
BLOCKED = 0  # as the number of a plan
REGEN, DECAY, DIRECTIONS = range(3)
REFRESH, EXTEND, RESTART, IGNORE = range(4)
PULSE_HIT, PULSE_REFILL, PULSE_DRAIN = range(3)

# The fields of a tick's entries in its logs.
ENDED_ACTOR, ENDED_EFFECT, ENDED_FIELDS = range(3)
PULSED_EFFECT, PULSED_SOURCE, PULSED_TARGET, PULSED_OUTCOME, PULSED_FIELDS = range(5)

# What can be read of an actor.
LEVEL, MAXIMUM, IS_ALIVE, TEAM, KIND, ROW, COUNTDOWN, PROTECTION, REMAINING, STACKS = range(10)

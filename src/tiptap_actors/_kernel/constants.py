"""These are the kernel's constants. The build makes each a C constant, so all are below 2**31.

A *shift* is the position of a field's lowest bit, and a name that ends in `_BITS` is a field's
width. The last name of a `range` often counts the others, as `DIRECTIONS` does.
"""

NONE = -1  # no row, no column, or an argument that was left at None
WORLD = 0  # the id of a source that is no actor, such as lava
TEAM_NONE = 0
LIFE = 0  # the first resource, so `levels[row]` is a row's life

NARROW_LIMIT = 0xFFFF  # the largest value under 16-bit rules
WIDE_LIMIT = 0x7FFFFFFF  # the largest value under 32-bit rules
MAX_HIT = 0x7FFFFFFF  # the largest amount of a hit, at either width
MAX_STAT = 0x7FFFFFFF
MAX_STACKS = 255  # of one instance of an effect
MAX_STACKS_TO_REMOVE = 65535  # in one call, from any number of instances
INDEX_MASK = 0xFFFF  # covers the number of any kind, damage type or effect
BYTE_MASK = 0xFF

# Ids. An id is `generation << ROW_BITS | row`; see `ids`.
ROW_BITS = 24
ROW_MASK = (1 << ROW_BITS) - 1
FIRST_ID = 1 << ROW_BITS  # the lowest id of an actor: generation 1, row 0
GENERATION_BITS = 23
GENERATION_MASK = (1 << GENERATION_BITS) - 1
ID_BITS = ROW_BITS + GENERATION_BITS

# Tags. A row's tag is `(SPAWNED | generation) << TEAM_BITS | team`.
TEAM_BITS = 8
TEAM_MASK = (1 << TEAM_BITS) - 1
SPAWNED = 1 << GENERATION_BITS
SPAWNED_SHIFT = TEAM_BITS + GENERATION_BITS

# Words, which are 64-bit integers.
WORD_BYTES = 8
BYTE_BITS = 8
WORD_BITS = WORD_BYTES * BYTE_BITS
WORD_SHIFT = 6  # shifting right by this divides by WORD_BITS

# Spawned rows are counted by group and by page, so that a loop can skip those that are full or
# empty. A group has one row for each bit of a word, and a page fits in the processor's cache.
GROUP_BITS = 6
GROUP_ROWS = 1 << GROUP_BITS
PAGE_BITS = 12
PAGE_ROWS = 1 << PAGE_BITS
PAGE_GROUPS = PAGE_ROWS // GROUP_ROWS

# Batches. `batch_hits` describes the stages, and packs each hit that is going through them as
# `plan_number << PLAN_SHIFT | row << POSITION_BITS | position`.
CHUNK = 512  # how many elements of a batch go through its stages together
POSITION_BITS = 22
PLAN_SHIFT = ROW_BITS + POSITION_BITS
STAGED_PLANS = 1 << (WORD_BITS - PLAN_SHIFT)  # under rules with more plans, hits go one at a time
CACHED_ROWS = 1 << 17  # a roster with more rows does not fit in the processor's cache
LONG_CHUNK = 1 << POSITION_BITS  # the longest chunk of hits on such a roster
REGIONS = 256  # how many ranges of rows such a roster is split into, so that each does fit

# Releasing the GIL; see `threads`.
LONG_BATCH = 4096  # from this many elements up, the work outweighs handing the GIL over
ROWS_PER_ELEMENT = 4  # ticking this many rows counts as one element of a batch

# Packed outcomes of hits; see `outcomes`.
PACKED_BITS = 16  # how much of each amount a word holds
PACKED_MASK = (1 << PACKED_BITS) - 1
DEALT_SHIFT = 0
ABSORBED_SHIFT = 16
OVERKILL_SHIFT = 32
KILLED_SHIFT = 48
LARGE_PULSE_SHIFT = 49
# The size of the cache of `Hit` objects in `roster.results`, which is indexed by a packed outcome
# modulo this. It is a prime so that every amount in the outcome affects the index.
RECENT_HITS = 4093

# Ratios in fixed point; see `scale_in_fixed_point`.
FRACTION_BITS = 32
FIXED_POINT_LIMIT = 0xFFFF  # the largest amount for which fixed point is exact

# Exact products; see `products`. A *term* is the numerator or the denominator so far. It can take
# one more factor, and leave room in a signed word to round up, if the two have at most these sizes.
SHORT_FACTOR_BITS = 17
LONG_TERM_BITS = 45  # with a short factor
SHORT_TERM_BITS = 28  # with any factor, which has at most 34 bits
DIGIT_BITS = 24  # a product that outgrows a word is worked out in digits of this size
DIGIT_MASK = (1 << DIGIT_BITS) - 1
SPARE_DIGITS = 4  # for the amount and for one long factor, besides a digit for each factor

SATURATED_BITS = 40  # a hundredth of a number this long is past the limits of any stat

# The relation of a hit's source to its target.
ENEMY, ALLY, SELF, RELATIONS = range(4)

# Hit plans with a number below FIRST_OPEN_PLAN belong to blocked relations, and deal no damage.
# `_blocked_plans`, in `roster.tables.hit_plans`, says why there are four. The others are *open*.
BLOCKED = 0  # the plan of a hit on a stale id
FIRST_OPEN_PLAN = 4

NO_EFFECTS = 0  # the empty set of effects

# Regen and decay; see `regen`.
REGEN, DECAY, DIRECTIONS = range(3)
NO_CARRY, NARROW_CARRY, WIDE_CARRY = range(3)  # whether fractions are kept, in 16 bits or in 32
RATE_AMOUNT, RATE_NUMERATOR, RATE_COMPLEMENT = range(3)  # the columns from `rate_slot` on

# The choices in an `EffectRule`.
REFRESH, EXTEND, RESTART, IGNORE = range(4)  # `again`
PULSE_HIT, PULSE_REFILL, PULSE_DRAIN, PULSE_REPORT = range(4)  # `pulse_action`
NO_FILL, FILL_UP, FILL_SHARE = range(3)  # `fill`: in a rule file, false, true and "share"
LARGER_TOTAL, LARGER_AMOUNT, NEWER = range(3)  # `winner`

# What has just happened to an effect, for `update_maximums_for_effect`.
BEGINS, CHANGES, ENDS = range(3)

# Why a hit does nothing, in the order in which the reasons are tested. PASSES means no reason.
PASSES, NO_AMOUNT, STALE, DEAD, PROTECTED, BY_SOURCE, BY_RELATION, BY_KIND, BY_EFFECT = range(9)

# The fields of each multiplier in `Rows.factors`. The origin is the number of the effect that gave
# the multiplier, or one of the two constants below.
NUMERATOR, DENOMINATOR, ORIGIN, GROUP, FACTOR_FIELDS = range(5)
FROM_KIND = -1
FROM_RESIST = -2

# Where a dry run of a hit leaves its notes in `Rows.scratch`: the multiplied damage, what flat
# armour stopped, and at `NOTED_LAYERS + resource` what each layer absorbed.
NOTED_DAMAGE, NOTED_FLAT, NOTED_LAYERS = range(3)

# The fields of each entry in a tick's reports `Rows.ended` and `Rows.pulsed`.
ENDED_ACTOR, ENDED_EFFECT, ENDED_FIELDS = range(3)
PULSED_EFFECT, PULSED_SOURCE, PULSED_TARGET, PULSED_OUTCOME, PULSED_FIELDS = range(5)

# The fields that `queries` can read of an actor. FIRST_TICKS and FIRST_STACKS look only at an
# effect's first instance, which is quicker than REMAINING and STACKS if it can have no other.
LEVEL, MAXIMUM, IS_ALIVE, TEAM, KIND, ROW, COUNTDOWN, PROTECTION, REMAINING, STACKS = range(10)
BASE_MAXIMUM, STAT, BASE_STAT, FIRST_TICKS, FIRST_STACKS = range(10, 15)

# The types of array that a batch can read into.
INT32, FLOAT32, BOOL = range(3)

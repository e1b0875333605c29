"""This module has the table of every column that a roster can have.

A column's entry decides its place in memory and in snapshots, how it is checked and migrated, and
how `diff`, `inspect`, `take`, `put`, despawning and timelines treat it. `Column` explains each
field of an entry.

Stored snapshots depend on the order of `SAVED`, so a new column goes last. Its `slots` must be
empty for rules that do not need it, so that their snapshots stay as they are. Characters do not
follow the table by themselves: give a new column a key in `saves.character_format` too.
"""

import functools
from operator import attrgetter

from tiptap_actors._kernel import constants
from tiptap_actors.roster.memory import fields
from tiptap_actors.roster.memory.columns import CARRY, VALUE, Column, Placement
from tiptap_actors.roster.memory.layout import NEWEST_HEADER_VERSION, Layout, divide_rounding_up
from tiptap_actors.roster.saves import column_migrations, validation

_TEAM_PAIRS = (constants.TEAM_MASK + 1) ** 2


def effect_bits(layout: Layout) -> int:
    """Return the bits in a row's set of effects: a power of two, so small sets can share words."""
    return 1 << (len(layout.effects) - 1).bit_length()


# The lengths of the columns that do not have a value for each row


def _one_value(layout: Layout) -> int:
    return 1


def _group_count(layout: Layout) -> int:
    return divide_rounding_up(layout.capacity, constants.GROUP_ROWS)


def _page_count(layout: Layout) -> int:
    return divide_rounding_up(layout.capacity, constants.PAGE_ROWS)


def _effect_set_words(layout: Layout) -> int:
    return divide_rounding_up(layout.capacity * effect_bits(layout), constants.WORD_BITS)


def _alliance_words(layout: Layout) -> int:
    return _TEAM_PAIRS // constants.WORD_BITS


def _one_slot_if(is_needed: object) -> tuple[str, ...]:
    """Return the slots of a column that a roster has either once or not at all."""
    return ("",) if is_needed else ()


SAVED = (
    # How many ticks have run
    Column("elapsed", "q", length=_one_value, check=validation.check_elapsed_and_next_row),
    # The row after the one that `spawn` last used
    Column("next_row", "q", length=_one_value, changes_often=False),
    # Whether the row is spawned, its generation and its team, packed as `constants` shows
    Column("tags", "I", changes_often=False, check=validation.check_tags, show=fields.show_tags),
    # The kind's number, with a slot for each of its bytes
    Column(
        "kinds",
        "B",
        Layout.kind_slots,
        changes_often=False,
        check=validation.check_kinds,
        migrate=column_migrations.migrate_kinds,
        show=fields.show_kinds,
    ),
    # The level of each resource. Life comes first.
    Column(
        "levels", VALUE, attrgetter("resources"), "{}", migrate=column_migrations.migrate_levels
    ),
    # Ticks of protection for the living, and the countdown to respawning for the dead
    Column("timers", VALUE, show=fields.show_timers, counts_ticks=True),
    # Ticks until a resource's regen goes on
    Column(
        "delays",
        VALUE,
        attrgetter("delays"),
        "{}.delay",
        most=validation.longest_delay,
        noun="a regen delay longer",
        counts_ticks=True,
    ),
    # What `set_maximum` gave. 0 means the kind's maximum.
    Column("own_maximums", VALUE, attrgetter("maximums"), "{}.maximum", changes_often=False),
    # The fraction of a point that a rate has gathered, as a numerator over the rate's denominator
    Column(
        "carries",
        CARRY,
        Layout.carry_slots,
        "{}_carry",
        version=2,
        check=validation.check_carries,
        check_against=validation.check_carries_against_rates,
        migrate=column_migrations.migrate_carries,
    ),
    # Ticks left of an instance of an effect. 0 means not running, and the limit means forever.
    Column(
        "effect_ticks",
        VALUE,
        Layout.tick_slots,
        "{}.remaining",
        version=2,
        counts_ticks=True,
        check=validation.check_instances,
        check_against=validation.check_effects_of_the_dead,
        migrate=column_migrations.migrate_effects,
    ),
    # How many stacks an instance has
    Column(
        "stacks",
        "B",
        Layout.stack_slots,
        "{}.stacks",
        version=2,
        most=validation.most_stacks,
        noun="more stacks",
        check=validation.check_stacks,
        migrate=column_migrations.migrate_stacks,
    ),
    # Ticks until an instance's next pulse
    Column(
        "pulse_waits",
        VALUE,
        Layout.pulse_slots,
        "{}.next_pulse",
        version=2,
        most=validation.longest_pulse_wait,
        noun="a pulse further off",
        counts_ticks=True,
        check=validation.check_pulses,
        migrate=column_migrations.migrate_pulses,
    ),
    # An instance's amount for one stack: the mean of its stacks, rounded down
    Column(
        "amounts",
        VALUE,
        Layout.amount_slots,
        "{}.amount",
        version=2,
        check=validation.check_amounts,
        migrate=column_migrations.migrate_amounts,
    ),
    # The id of the actor that applied an instance
    Column(
        "sources",
        "q",
        Layout.source_slots,
        "{}.source",
        version=2,
        check=validation.check_sources,
        migrate=column_migrations.migrate_sources,
    ),
    # The team for which that source acted
    Column("pulse_teams", "B", Layout.pulse_slots, "{}.source_team", version=2),
    # The ids of recent attackers, latest first
    Column(
        "attackers",
        "q",
        Layout.attacker_slots,
        "attacker.{}",
        version=2,
        check=validation.check_attackers,
    ),
    # Ticks until each of those is forgotten
    Column(
        "attacker_ticks",
        VALUE,
        Layout.attacker_slots,
        "attacker.{}.ticks",
        version=2,
        most=validation.longest_attacker_memory,
        noun="an attacker remembered longer",
        counts_ticks=True,
    ),
    # A bit for each ordered pair of teams, which is set if they are allied
    Column(
        "alliances",
        "Q",
        lambda layout: _one_slot_if(layout.alliances),
        length=_alliance_words,
        version=2,
        changes_often=False,
        check=validation.check_alliances,
        migrate=column_migrations.migrate_alliances,
        show=fields.show_alliances,
    ),
    # The base that `set_stat` gave, or else 0
    Column(
        "own_stats",
        "i",
        attrgetter("stats"),
        version=3,
        changes_often=False,
        check=validation.check_own_stats,
        show=fields.show_own_stats,
    ),
    # 1 where the actor has such a base of its own
    Column(
        "has_own_stats",
        "B",
        attrgetter("stats"),
        version=3,
        changes_often=False,
        show=fields.show_nothing,
    ),
    # What the total of an instance's stacks has beyond `amount * stacks`
    Column(
        "remainders",
        "B",
        Layout.remainder_slots,
        "{}.remainder",
        version=4,
        changes_often=False,
        is_optional=True,
        check=validation.check_remainders,
        migrate=column_migrations.migrate_remainders,
    ),
)
VERSION = max(NEWEST_HEADER_VERSION, *(column.version for column in SAVED))
"""The newest version of the snapshot format."""


def _derived_columns(
    maximum_slots: tuple[str, ...], rate_slots: tuple[str, ...]
) -> tuple[Column, ...]:
    """Return the columns that the kernel keeps for speed, and that a snapshot leaves out."""
    return (
        # Each row's set of running effects, with a bit for each effect
        Column(
            "effects", "Q", lambda layout: _one_slot_if(layout.effects), length=_effect_set_words
        ),
        # For each effect, a bit for each row that has it, and how many rows do
        Column("holders", "Q", attrgetter("effects"), length=_group_count),
        Column("holder_counts", "i", attrgetter("effects"), length=_one_value),
        # How many cells of `remainders` are not 0
        Column(
            "remainder_count",
            "q",
            lambda layout: _one_slot_if(layout.remainder_slots()),
            length=_one_value,
            changes_often=False,
        ),
        # How many rows are spawned: in all, in each page of rows, and in each group of rows
        Column("count", "i", length=_one_value, changes_often=False),
        Column("page_counts", "i", length=_page_count, changes_often=False),
        Column("group_counts", "H", length=_group_count, changes_often=False),
        # Each row's maximum, effects included
        Column("maximums", VALUE, lambda layout: maximum_slots, changes_often=False),
        # Each row's copy of its kind's rates of regen and decay
        Column("kind_rates", VALUE, lambda layout: rate_slots, changes_often=False),
    )


@functools.lru_cache(maxsize=32)
def placement_of(
    layout: Layout, maximum_slots: tuple[str, ...] = (), rate_slots: tuple[str, ...] = ()
) -> Placement:
    """Return where every column lies in a block of this layout.

    The last two arguments are the slots of the two derived columns that depend on more of the rules
    than a layout says. `Rulebook` works them out. To read only saved columns, leave them out.
    """
    return Placement(layout, SAVED, _derived_columns(maximum_slots, rate_slots))

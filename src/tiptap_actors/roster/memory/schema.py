"""This table lists every column of a roster.

A column's entry decides its place in memory and in snapshots, how it is checked and migrated, and
how `diff`, `inspect`, `take`, `put`, despawning and timelines treat it.

Stored snapshots depend on the order, so a new column goes last.
"""

import functools
from operator import attrgetter

from tiptap_actors._kernel import constants
from tiptap_actors.roster.memory import fields
from tiptap_actors.roster.memory.columns import CARRY, VALUE, Column, Placement
from tiptap_actors.roster.memory.layout import NEWEST_VERSION, Layout
from tiptap_actors.roster.saves import column_migrations, validation

_TEAM_PAIRS = (constants.TEAM_MASK + 1) ** 2


def _one(layout: Layout) -> int:
    return 1


def _groups(layout: Layout) -> int:
    return -(-layout.capacity // constants.GROUP_ROWS)


def _pages(layout: Layout) -> int:
    return -(-layout.capacity // constants.PAGE_ROWS)


def effect_bits(layout: Layout) -> int:
    """The room for one row's set of effects: a power of two, so that small sets share words."""
    return 1 << (len(layout.effects) - 1).bit_length()


def _if_remainders(layout: Layout) -> tuple[str, ...]:
    return ("",) if layout.remainder_slots() else ()


def _effect_words(layout: Layout) -> int:
    return -(-layout.capacity * effect_bits(layout) // constants.WORD_BITS)


SAVED = (
    Column("elapsed", "q", length=_one, check=validation.clock),
    # The row after the one last issued
    Column("next_row", "q", length=_one, changes_often=False),
    Column("tags", "I", changes_often=False, check=validation.tags, show=fields.tags),
    Column(
        "kinds",
        "B",
        Layout.kind_bytes,
        changes_often=False,
        check=validation.kinds,
        migrate=column_migrations.kinds,
        show=fields.kinds,
    ),
    # Life comes first
    Column("levels", VALUE, attrgetter("resources"), "{}", migrate=column_migrations.levels),
    # Protection for the living, and the countdown for those down
    Column("timers", VALUE, show=fields.timers, counts_ticks=True),
    Column(
        "delays",
        VALUE,
        attrgetter("delays"),
        "{}.delay",
        most=validation.longest_delay,
        noun="a regen delay longer",
        counts_ticks=True,
    ),
    # 0 is the kind's
    Column("own_maximums", VALUE, attrgetter("maximums"), "{}.maximum", changes_often=False),
    Column(
        "carries",
        CARRY,
        Layout.rates,
        "{}_carry",
        version=2,
        check=validation.carries_are_positive,
        check_against=validation.carries,
        migrate=column_migrations.carries,
    ),
    Column(
        "effect_ticks",
        VALUE,
        Layout.tick_slots,
        "{}.remaining",
        version=2,
        counts_ticks=True,
        check=validation.instances,
        check_against=validation.effects,
        migrate=column_migrations.effects,
    ),
    Column(
        "stacks",
        "B",
        Layout.stack_slots,
        "{}.stacks",
        version=2,
        most=validation.most_stacks,
        noun="more stacks",
        check=validation.stacks,
        migrate=column_migrations.stacks,
    ),
    # Ticks until the next pulse
    Column(
        "pulse_waits",
        VALUE,
        Layout.pulse_slots,
        "{}.next_pulse",
        version=2,
        most=validation.longest_wait,
        noun="a pulse further off",
        counts_ticks=True,
        check=validation.pulses,
        migrate=column_migrations.pulses,
    ),
    # For one stack
    Column(
        "amounts",
        VALUE,
        Layout.amount_slots,
        "{}.amount",
        version=2,
        check=validation.amounts,
        migrate=column_migrations.amounts,
    ),
    Column(
        "sources",
        "q",
        Layout.source_slots,
        "{}.source",
        version=2,
        check=validation.sources,
        migrate=column_migrations.sources,
    ),
    Column("pulse_teams", "B", Layout.pulse_slots, "{}.source_team", version=2),
    Column("attackers", "q", Layout.places, "attacker.{}", version=2, check=validation.attackers),
    Column(
        "attacker_ticks",
        VALUE,
        Layout.places,
        "attacker.{}.ticks",
        version=2,
        most=validation.attacker_ticks,
        noun="an attacker remembered longer",
        counts_ticks=True,
    ),
    # A bit for each ordered pair of teams
    Column(
        "alliances",
        "Q",
        lambda layout: ("",) * layout.alliances,
        length=lambda layout: _TEAM_PAIRS // constants.WORD_BITS,
        version=2,
        changes_often=False,
        check=validation.alliances,
        migrate=column_migrations.alliances,
        show=fields.alliances,
    ),
    Column(
        "own_stats",
        "i",
        attrgetter("stats"),
        version=3,
        changes_often=False,
        check=validation.own_stats,
        show=fields.own_stats,
    ),
    # 1 where the actor has its own base
    Column(
        "has_own_stats",
        "B",
        attrgetter("stats"),
        version=3,
        changes_often=False,
        show=fields.nothing,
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
        check=validation.remainders,
        migrate=column_migrations.remainders,
    ),
)
VERSION = max(NEWEST_VERSION, *(column.version for column in SAVED))


def _derived(varying: tuple[str, ...], paces: tuple[str, ...]) -> tuple[Column, ...]:
    """What the kernel keeps for speed. A snapshot leaves it out."""
    effects = attrgetter("effects")
    return (
        Column("effects", "Q", lambda layout: ("",) * bool(layout.effects), length=_effect_words),
        Column("holders", "Q", effects, length=_groups),
        Column("holder_counts", "i", effects, length=_one),
        Column("remainder_count", "q", _if_remainders, length=_one, changes_often=False),
        Column("count", "i", length=_one, changes_often=False),
        Column("page_counts", "i", length=_pages, changes_often=False),
        Column("group_counts", "H", length=_groups, changes_often=False),
        Column("maximums", VALUE, lambda layout: varying, changes_often=False),
        Column("paces", VALUE, lambda layout: paces, changes_often=False),
    )


@functools.lru_cache(maxsize=32)
def placed(layout: Layout, varying: tuple[str, ...] = (), paces: tuple[str, ...] = ()) -> Placement:
    """Where everything lies. The maximums and the paces that need a column are named."""
    return Placement(layout, SAVED, _derived(varying, paces))

"""This module runs a batch of hits, with the results that single calls would give in order.

A loop of whole hits would stall on cache misses and mispredicted branches. So a *chunk* of the
batch goes through three stages, each a short loop that keeps many fetches from memory under way:

1. `_list_exposed` lists the hits, less those on actors who are dead or protected.
2. `_find_plans` finds each one's hit plan, and drops those that are stale or blocked by relation.
3. `_deal_plain_hits` or `_resolve_hits` applies the rest, by the same code as a single call.

Only the last stage changes anything. Dropping hits early is safe because no hit can let a later one
through: none revives an actor, ends a living one's protection, or changes a team or a kind.

The list is in `entries`. An *entry* packs a hit's plan number, its target's row and its position in
the chunk into one word. In a function here, `start` is the chunk's place in the batch, and `i` is a
hit's place in the batch.

On a roster too large for the processor's cache, the chunk is the whole batch, up to LONG_CHUNK, so
that each stage has the cache to itself. Before stage 3 the hits are then sorted by *region*, a
range of rows that does fit. That takes about a sixth off a rollback frame of a million actors.
"""

from tiptap_actors._arrays import Cells
from tiptap_actors._kernel.batches import clamped_index
from tiptap_actors._kernel.buffers import Argument
from tiptap_actors._kernel.constants import (
    CHUNK,
    FIRST_ID,
    FIRST_OPEN_PLAN,
    ID_BITS,
    LONG_CHUNK,
    MAX_HIT,
    NONE,
    PACKED_MASK,
    PLAN_SHIFT,
    POSITION_BITS,
    REGIONS,
    ROW_MASK,
    STAGED_PLANS,
    WORLD,
)
from tiptap_actors._kernel.deaths import end_effects_at_death
from tiptap_actors._kernel.hits import (
    deal_damage,
    find_plan,
    has_no_timer,
    hit,
    is_plain_between,
    resolve_by_plan,
)
from tiptap_actors._kernel.ids import row_of_id
from tiptap_actors._kernel.outcomes import killed_in, store_outcome
from tiptap_actors._kernel.records import address
from tiptap_actors._kernel.rows import Rows, is_alive_at
from tiptap_actors._kernel.teams import acting_team


def quick_check_hits(rows: Rows, sources: Argument, targets: Argument, amounts: Argument) -> None:
    """Mark a batch's sources, targets and amounts as checked, if one pass shows that all are valid.

    This is only for speed: the caller then skips its full checks, which take a pass for each of the
    three. The quick pass needs arguments of one length. It also fails some valid ids: WORLD, and
    those in the upper half of the generations. If it fails it marks nothing, and the full checks
    decide.
    """
    if not sources.length == targets.length == amounts.length:
        return

    # Each total gathers bits with `|`, so one number that is negative or too large shows in it.
    id_bits = 0  # becomes negative if an id is below FIRST_ID
    rows_to_spare = 0  # becomes negative if an id names a row past the last
    amount_bits = 0
    last_row = rows.capacity - 1
    for i in range(targets.length):
        source = sources.values[i]
        target = targets.values[i]
        id_bits |= (source - FIRST_ID) | (target - FIRST_ID)
        rows_to_spare |= (last_row - (source & ROW_MASK)) | (last_row - (target & ROW_MASK))
        amount_bits |= amounts.values[i]

    # A number just too large for an id would fit in ID_BITS once FIRST_ID was subtracted. So the
    # test allows one bit fewer, which is why it fails the upper half of the generations.
    if id_bits >> (ID_BITS - 1) == 0 and rows_to_spare >= 0 and 0 <= amount_bits <= MAX_HIT:
        sources.is_checked = True
        targets.is_checked = True
        amounts.is_checked = True


def hit_each(
    rows: Rows,
    count: int,
    sources: Argument,
    targets: Argument,
    amounts: Argument,
    types: Argument,
    teams: Argument,
    lows: Cells,
    highs: Cells,
    chunk_length: int,
    entries: Cells,
    spare_entries: Cells,
) -> None:
    """Apply `count` hits, and pack their outcomes into `lows` and, under 32-bit rules, `highs`.

    `entries` has room for `chunk_length` entries. To have the hits sorted by region, pass as much
    room again as `spare_entries`. Otherwise pass `entries` for both.
    """
    if rows.totals.plans > STAGED_PLANS:  # a plan's number would not fit in an entry
        _hit_singly(rows, count, sources, targets, amounts, types, teams, lows, highs)
        return

    has_defaults = types.is_number() and teams.is_always(NONE)
    # Under most rules every dead actor has a countdown, and protection stops every hit. Then a
    # running timer by itself tells stage 1 to drop a hit.
    timers_suffice = not (
        rows.totals.has_manual_respawns or rows.totals.has_hits_through_protection
    )
    # Sorting keeps the order of the hits on each target, but not between targets. That matters if
    # a hit depends on its source, whom an earlier hit may have killed.
    landing_order = entries if rows.totals.has_hits_that_read_sources else spare_entries

    for chunk in range((count + chunk_length - 1) // chunk_length):
        start = chunk * chunk_length
        stop = min(start + chunk_length, count)

        # A hit that is dropped on the way keeps this outcome of nothing.
        for i in range(start, stop):
            lows[i] = 0
        if rows.limit > PACKED_MASK:
            for i in range(start, stop):
                highs[i] = 0

        # The last argument of each stage is a literal, so that each case is compiled by itself.
        if timers_suffice:
            kept = _list_exposed(rows, entries, start, stop, targets, True)
        else:
            kept = _list_exposed(rows, entries, start, stop, targets, False)

        if has_defaults:
            kept = _find_plans(rows, entries, start, kept, sources, targets, types, teams, True)
        else:
            kept = _find_plans(rows, entries, start, kept, sources, targets, types, teams, False)

        if landing_order is not entries:
            _sort_by_region(rows, entries, kept, landing_order)

        if rows.totals.has_only_plain_hits:
            _deal_plain_hits(rows, landing_order, start, kept, amounts, lows, highs)
        else:
            _resolve_hits(rows, landing_order, start, kept, sources, amounts, lows, highs)


def _hit_singly(
    rows: Rows,
    count: int,
    sources: Argument,
    targets: Argument,
    amounts: Argument,
    types: Argument,
    teams: Argument,
    lows: Cells,
    highs: Cells,
) -> None:
    """Apply a batch as single hits, without the stages."""
    for i in range(count):
        damage_type = clamped_index(types.at(i), rows.totals.damage_types)
        amount = amounts.at(i) & MAX_HIT
        low, high = hit(rows, sources.at(i), targets.at(i), amount, damage_type, teams.at(i))
        # The low word goes last, because under 16-bit rules `highs` is the same array as `lows`.
        highs[i] = high
        lows[i] = low


def _list_exposed(
    rows: Rows, entries: Cells, start: int, stop: int, targets: Argument, by_timer: bool
) -> int:
    """Run stage 1: make an entry for each hit that may land, and return how many there are.

    With `by_timer`, this drops hits on rows whose timer is running, which are the dead and the
    protected. Otherwise it drops hits on rows with no life, and leaves protection to stage 3.
    """
    kept = 0
    for position in range(stop - start):
        row = row_of_id(rows, targets.at(start + position))
        entries[kept] = row << POSITION_BITS | position
        kept += has_no_timer(rows, row) if by_timer else is_alive_at(rows, row)
    return kept


def _find_plans(
    rows: Rows,
    entries: Cells,
    start: int,
    count: int,
    sources: Argument,
    targets: Argument,
    types: Argument,
    teams: Argument,
    has_defaults: bool,
) -> int:
    """Run stage 2: add each entry's plan number, drop the blocked, and return how many are left.

    `has_defaults` says that all the hits have one damage type, and their sources' own teams.
    """
    kept = 0
    damage_type = types.at(0)
    given_team = NONE
    for index in range(count):
        entry = entries[index]
        i = start + _position_in(entry)
        row = _row_in(entry)
        if not has_defaults:
            damage_type = clamped_index(types.at(i), rows.totals.damage_types)
            given_team = teams.at(i)

        source = sources.at(i)
        source_team = acting_team(rows, source, given_team)
        plan_number = find_plan(rows, source, source_team, targets.at(i), row, damage_type)
        entries[kept] = plan_number << PLAN_SHIFT | entry
        kept += plan_number >= FIRST_OPEN_PLAN
    return kept


def _sort_by_region(rows: Rows, entries: Cells, count: int, out: Cells) -> None:
    """Copy the entries to `out`, region by region. Those in one region keep their order."""
    # A row's region is `row >> shift`.
    shift = 0
    while rows.capacity >> shift >= REGIONS:
        shift += 1

    # This is a counting sort. Count each region's entries, one cell further on, and then add the
    # counts up, which leaves in each region's own cell the place of its first entry.
    next_places = rows.long_scratch
    for region in range(REGIONS + 1):
        next_places[region] = 0
    for index in range(count):
        next_places[(_row_in(entries[index]) >> shift) + 1] += 1
    for region in range(REGIONS):
        next_places[region + 1] += next_places[region]

    for index in range(count):
        region = _row_in(entries[index]) >> shift
        out[next_places[region]] = entries[index]
        next_places[region] += 1


def _deal_plain_hits(
    rows: Rows, entries: Cells, start: int, count: int, amounts: Argument, lows: Cells, highs: Cells
) -> None:
    """Run stage 3 under rules whose hits are all plain.

    A plain hit reads neither its source nor any effect. So the effects of those killed can end in a
    second loop, which keeps the first one short.
    """
    for index in range(count):
        entry = entries[index]
        i = start + _position_in(entry)
        plan = address(rows.tables.plans[_plan_in(entry)])
        row = _row_in(entry)
        amount = amounts.at(i) & MAX_HIT
        outcome = deal_damage(rows, plan, True, False, WORLD, WORLD, row, amount)
        store_outcome(rows, lows, highs, i, outcome)

    if rows.totals.effects:
        for index in range(count):
            entry = entries[index]
            if killed_in(lows[start + _position_in(entry)]):
                end_effects_at_death(rows, _row_in(entry))


def _resolve_hits(
    rows: Rows,
    entries: Cells,
    start: int,
    count: int,
    sources: Argument,
    amounts: Argument,
    lows: Cells,
    highs: Cells,
) -> None:
    """Run stage 3 under any other rules, by the plain path for each hit that allows it.

    If only effects keep the plans from being plain, a first loop notes in `rows.scratch` which hits
    are between actors that have none of those effects. It can ask ahead of time because a hit may
    end an effect but never begins one, so a hit that is plain now stays plain.
    """
    depends_on_effects = rows.totals.has_nearly_plain_hits
    for part in range((count + CHUNK - 1) // CHUNK):  # `scratch` has room for CHUNK notes
        first = part * CHUNK
        stop = min(first + CHUNK, count)

        if depends_on_effects:
            for index in range(first, stop):
                entry = entries[index]
                i = start + _position_in(entry)
                plan = address(rows.tables.plans[_plan_in(entry)])
                is_plain = is_plain_between(rows, plan, sources.at(i), _row_in(entry))
                rows.scratch[index - first] = is_plain

        for index in range(first, stop):
            entry = entries[index]
            i = start + _position_in(entry)
            plan = address(rows.tables.plans[_plan_in(entry)])
            source = sources.at(i)
            amount = amounts.at(i) & MAX_HIT
            is_plain = (rows.scratch[index - first] if depends_on_effects else plan.is_plain) != 0
            outcome = resolve_by_plan(rows, plan, is_plain, source, source, _row_in(entry), amount)
            store_outcome(rows, lows, highs, i, outcome)


def _position_in(entry: int) -> int:
    return entry % LONG_CHUNK  # the low POSITION_BITS


def _row_in(entry: int) -> int:
    return entry >> POSITION_BITS & ROW_MASK


def _plan_in(entry: int) -> int:
    return entry >> PLAN_SHIFT

"""This module runs a batch of hits, with the results that single calls would give in order.

A chunk of hits goes through each stage in turn, as a list that drops those that stop there. Short
loops with no branch to mispredict keep many fetches from memory under way. Only the last stage
changes anything, and no hit can let a later one through the stages before.

On a roster too large for the cache, the chunk is the whole batch, so that each stage has the cache
to itself. The hits then land region by region, if their order matters only target by target.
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
from tiptap_actors._kernel.ids import row_named
from tiptap_actors._kernel.outcomes import killed_in, store_outcome
from tiptap_actors._kernel.records import address
from tiptap_actors._kernel.rows import Rows, is_alive_at
from tiptap_actors._kernel.teams import acting_team


def quick_check(rows: Rows, sources: Argument, targets: Argument, amounts: Argument) -> None:
    """Marks three arrays of one length as checked, if one quick pass shows them to be sound.

    It does not cover WORLD or the last half of the generations. The full checks then decide.
    """
    if sources.length == targets.length == amounts.length:
        generations = rows_left = sizes = 0
        last_row = rows.capacity - 1
        for i in range(targets.length):
            source, target = sources.values[i], targets.values[i]
            generations |= (source - FIRST_ID) | (target - FIRST_ID)
            rows_left |= (last_row - (source & ROW_MASK)) | (last_row - (target & ROW_MASK))
            sizes |= amounts.values[i]
        if generations >> (ID_BITS - 1) == 0 and rows_left >= 0 and 0 <= sizes <= MAX_HIT:
            sources.is_checked = targets.is_checked = amounts.is_checked = True


def hit_each(
    rows: Rows,
    count: int,
    sources: Argument,
    targets: Argument,
    amounts: Argument,
    types: Argument,
    teams: Argument,
    out: Cells,
    highs: Cells,
    length: int,
    listed: Cells,
    spare: Cells,
) -> None:
    """Fills `out` with the outcomes' low words and, under 32-bit rules, `highs` with the rest.

    `listed` has room for a chunk of `length` hits. If `spare` is another such, it may sort them.
    The compiler makes a loop for each literal below, without what that literal rules out.
    """
    if rows.totals.plans > STAGED_PLANS:
        _hit_singly(rows, count, sources, targets, amounts, types, teams, out, highs)
        return
    has_defaults = types.is_number() and teams.is_always(NONE)
    timers_suffice = not (
        rows.totals.has_manual_respawns or rows.totals.has_hits_through_protection
    )
    ordered = listed if rows.totals.has_hits_that_read_sources else spare

    for chunk in range((count + length - 1) // length):
        start, stop = chunk * length, min(chunk * length + length, count)
        for i in range(start, stop):
            out[i] = 0
        for i in range(start, stop if rows.limit > PACKED_MASK else start):
            highs[i] = 0
        if timers_suffice:
            kept = _list_exposed(rows, listed, start, stop, targets, True)
        else:
            kept = _list_exposed(rows, listed, start, stop, targets, False)
        if has_defaults:
            kept = _find_plans(rows, listed, start, kept, sources, targets, types, teams, True)
        else:
            kept = _find_plans(rows, listed, start, kept, sources, targets, types, teams, False)
        if ordered is not listed:
            _sort_by_region(rows, listed, kept, ordered)
        if rows.totals.has_only_plain_hits:
            _deal_plain_hits(rows, ordered, start, kept, amounts, out, highs)
        else:
            _resolve_hits(rows, ordered, start, kept, sources, amounts, out, highs)


def _hit_singly(
    rows: Rows,
    count: int,
    sources: Argument,
    targets: Argument,
    amounts: Argument,
    types: Argument,
    teams: Argument,
    out: Cells,
    highs: Cells,
) -> None:
    for i in range(count):
        damage_type = clamped_index(types.at(i), rows.totals.damage_types)
        amount = amounts.at(i) & MAX_HIT
        low, high = hit(rows, sources.at(i), targets.at(i), amount, damage_type, teams.at(i))
        highs[i], out[i] = high, low  # in this order, since under 16 bits they are one array


def _list_exposed(
    rows: Rows, hits: Cells, start: int, stop: int, targets: Argument, by_timer: bool
) -> int:
    """Drops hits on actors who are down. By the timer, it drops those on the protected too."""
    kept = 0
    for position in range(stop - start):
        row = row_named(rows, targets.at(start + position))
        hits[kept] = row << POSITION_BITS | position
        kept += has_no_timer(rows, row) if by_timer else is_alive_at(rows, row)
    return kept


def _find_plans(
    rows: Rows,
    hits: Cells,
    start: int,
    count: int,
    sources: Argument,
    targets: Argument,
    types: Argument,
    teams: Argument,
    has_defaults: bool,
) -> int:
    kept, damage_type, team = 0, types.at(0), NONE
    for at in range(count):
        entry = hits[at]
        i, row = start + _position_in(entry), _row_in(entry)
        if not has_defaults:
            damage_type, team = clamped_index(types.at(i), rows.totals.damage_types), teams.at(i)
        source = sources.at(i)
        plan = find_plan(
            rows, source, acting_team(rows, source, team), targets.at(i), row, damage_type
        )
        hits[kept] = plan << PLAN_SHIFT | entry
        kept += plan >= FIRST_OPEN_PLAN
    return kept


def _sort_by_region(rows: Rows, hits: Cells, count: int, out: Cells) -> None:
    """Hits in one region keep their order."""
    shift, starts = 0, rows.long_scratch
    while rows.capacity >> shift >= REGIONS:
        shift += 1
    for region in range(REGIONS + 1):
        starts[region] = 0
    for at in range(count):
        starts[(_row_in(hits[at]) >> shift) + 1] += 1
    for region in range(REGIONS):
        starts[region + 1] += starts[region]
    for at in range(count):
        region = _row_in(hits[at]) >> shift
        out[starts[region]] = hits[at]
        starts[region] += 1


def _deal_plain_hits(
    rows: Rows, hits: Cells, start: int, count: int, amounts: Argument, out: Cells, highs: Cells
) -> None:
    """Plain hits ask nothing about effects, so the effects of those killed can end afterwards."""
    for at in range(count):
        entry = hits[at]
        i, plan = start + _position_in(entry), address(rows.tables.plans[_plan_in(entry)])
        row, amount = _row_in(entry), amounts.at(i) & MAX_HIT
        outcome = deal_damage(rows, plan, True, False, WORLD, WORLD, row, amount)
        store_outcome(rows, out, highs, i, outcome)
    for at in range(count if rows.totals.effects else 0):
        entry = hits[at]
        if killed_in(out[start + _position_in(entry)]):
            end_effects_at_death(rows, _row_in(entry))


def _resolve_hits(
    rows: Rows,
    hits: Cells,
    start: int,
    count: int,
    sources: Argument,
    amounts: Argument,
    out: Cells,
    highs: Cells,
) -> None:
    """A hit can end an effect but never begin one, so one that is plain now stays plain."""
    asks_effects = rows.totals.has_nearly_plain_hits
    for chunk in range((count + CHUNK - 1) // CHUNK):
        first, stop = chunk * CHUNK, min(chunk * CHUNK + CHUNK, count)
        for at in range(first, stop if asks_effects else first):
            entry = hits[at]
            i, plan = start + _position_in(entry), address(rows.tables.plans[_plan_in(entry)])
            rows.scratch[at - first] = is_plain_between(rows, plan, sources.at(i), _row_in(entry))
        for at in range(first, stop):
            entry = hits[at]
            i, plan = start + _position_in(entry), address(rows.tables.plans[_plan_in(entry)])
            source, amount = sources.at(i), amounts.at(i) & MAX_HIT
            plain = (rows.scratch[at - first] if asks_effects else plan.is_plain) != 0
            outcome = resolve_by_plan(rows, plan, plain, source, source, _row_in(entry), amount)
            store_outcome(rows, out, highs, i, outcome)


def _position_in(entry: int) -> int:
    return entry % LONG_CHUNK


def _row_in(entry: int) -> int:
    return entry >> POSITION_BITS & ROW_MASK


def _plan_in(entry: int) -> int:
    return entry >> PLAN_SHIFT
